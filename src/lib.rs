//! Walk city streets seeing only what a retinal implant would show.
//!
//! A [`scenario`] is built into solids and drawn by `sim`. The [`pipeline`] turns each camera
//! [`frame`] into a percept, by way of [`vision`] and [`prosthesis`]. A [`trial`] moves the body and
//! leaves its [`record`], which [`analysis`] takes to [`stats`].
//! `docs/architecture.md` says how the parts fit together.

pub mod analysis;
#[cfg(feature = "sim")]
pub mod cli;
pub mod editor;
pub mod files;
pub mod frame;
pub mod inference;
pub mod photo;
pub mod pipeline;
pub mod prosthesis;
pub mod record;
pub mod report;
pub mod scenario;
pub mod seed;
#[cfg(feature = "sim")]
pub mod sim;
pub mod stats;
pub mod study;
pub mod trial;
#[cfg(feature = "sim")]
pub mod ui;
pub mod vision;
pub mod walker;
