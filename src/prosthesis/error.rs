//! What can go wrong with a prosthesis.

use crate::files::FileError;
use crate::inference::InferenceError;

/// Why a prosthesis could not be built, or could not encode a picture.
#[derive(Debug, thiserror::Error)]
pub enum ProsthesisError {
    /// A setting is out of range, or does not go with another. The text names its key.
    #[error("{0}")]
    Setting(String),
    /// The table of an implant's electrodes was refused.
    #[error(transparent)]
    File(#[from] FileError),
    /// The encoder's network could not be loaded or run.
    #[error(transparent)]
    Network(#[from] InferenceError),
    /// The grid has too many samples.
    #[error(
        "a grid of {columns} by {rows} is past the limit of {limit} samples; use a larger step"
    )]
    TooManySamples {
        /// The number of samples across.
        columns: u32,
        /// The number of samples down.
        rows: u32,
        /// The most samples that a grid may have.
        limit: usize,
    },
    /// The phosphenes' weights would not fit in memory.
    #[error("the phosphenes overlap past the limit of half a gigabyte; use a smaller rho")]
    TooMuchOverlap,
    /// The axon map has nothing to draw on the grid.
    #[error("no nerve fibre runs through that part of the visual field")]
    NoNerveFibre,
}
