//! What can stop a trial, or its replay.

use crate::files::FileError;
use crate::pipeline::{CaptureError, PipelineError};
use crate::world::render::RenderError;

/// Why a trial could not be run, or shown again.
#[derive(Debug, thiserror::Error)]
pub enum TrialError {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The condition's pipeline could not be built, or failed on a frame.
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
    /// The street could not be drawn.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// A frame did not become a percept.
    #[error(transparent)]
    Capture(#[from] CaptureError),
    /// A replay was asked for under a condition that needs a gaze.
    #[error("{condition} follows the eye, but no gaze was recorded in this walk")]
    NoGaze {
        /// That condition's name.
        condition: String,
    },
}
