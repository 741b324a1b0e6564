//! The simulator: rendering, windows and headsets.

pub mod dataset;
pub mod render;
