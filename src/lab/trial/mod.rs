//! One trial from its start signal to its end, the same with a window and without.
//!
//! The world does the walking. A [`Trial`] watches it, measures it and records it. In a real place
//! a [`RealTrial`] records what the researcher marks.

mod error;
mod film;
mod logbook;
mod meter;
mod real;
mod running;
mod spec;
mod warnings;

pub use error::TrialError;
pub use meter::Meter;
pub use real::{RealSpec, RealTrial};
pub use running::{Finished, Trial};
pub use spec::{NO_EYES, TrialSpec};

#[cfg(test)]
mod tests;
