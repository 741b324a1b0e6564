//! The simulator: rendering, windows and headsets.

pub mod app;
pub mod background;
pub mod controls;
pub mod dataset;
pub mod display;
mod feed;
pub mod headless;
pub mod headset;
pub mod live;
pub mod render;
pub mod replay;
pub mod sound;
