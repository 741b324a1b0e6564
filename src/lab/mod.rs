//! Running people and simulated walkers through trials and studies, and recording what they do.

pub mod dataset;
pub mod headless;
pub mod pictures;
pub mod record;
pub mod replay;
pub mod study;
pub mod tasks;
pub mod trial;
