//! Walk city streets seeing only what a retinal implant would show.
//!
//! The [`world`] holds a street and the body that walks it. The [`pipeline`] turns each camera
//! [`frame`] into a percept, by way of [`vision`] and [`prosthesis`]. The [`lab`] runs trials and
//! studies and records them, and [`analysis`] takes the records to the numbers of a paper.
//! `docs/architecture.md` says how the parts fit together.

pub mod analysis;
#[cfg(feature = "app")]
mod app;
#[cfg(feature = "app")]
pub mod cli;
pub mod files;
pub mod frame;
pub mod inference;
pub mod lab;
pub mod pipeline;
pub mod prosthesis;
pub mod vision;
pub mod world;
