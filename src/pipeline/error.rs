//! What can go wrong with a condition and its pipeline. Each message includes its cause.

use super::FilterError;
use crate::files::FileError;
use crate::inference::InferenceError;
use crate::prosthesis::ProsthesisError;
use crate::vision::{SettingError, VisionError};

/// Why a condition's settings are refused.
#[derive(Debug, thiserror::Error)]
pub enum ConditionError {
    /// Results could not tell the condition from others.
    #[error("name is empty; results need one")]
    NoName,
    /// A value is out of its range. The text names the key, the value and the limit.
    #[error("{0}")]
    OutOfRange(String),
    /// The scene's settings do not go together.
    #[error(transparent)]
    Scene(#[from] SettingError),
    /// The prosthesis's settings are refused.
    #[error(transparent)]
    Prosthesis(#[from] ProsthesisError),
    /// Only an implant of the true geometry moves with the eye.
    #[error("gaze and periphery have no effect unless the prosthesis has \"geometry\": \"true\"")]
    NeedsTrueGeometry,
    /// The sparse encoder would be given a simplified image.
    #[error("the encoder \"sparse\" was trained on the camera's crop; use the scene \"camera\"")]
    SparseNeedsCamera,
    /// No filter would give the amplitudes.
    #[error("the encoder \"filter\" needs a filter that gives amplitudes; add one under filters")]
    NoFilter,
    /// A filter has a key that cannot work.
    #[error("the filter {file}: {problem}")]
    Filter {
        /// The filter's file.
        file: String,
        /// The key, and what would work.
        problem: &'static str,
    },
    /// The retina filters colours that the scene does not look at.
    #[error("retina has no effect on depth; unset it")]
    UnusedRetina,
    /// A key is set for a scene that uses no camera.
    #[error("{key} has no effect on this scene; unset it, or use the scene \"camera\"")]
    UnusedKey {
        /// The key in the condition's file.
        key: &'static str,
    },
}

/// Why a pipeline could not be built, or could not make a percept.
#[derive(Debug, thiserror::Error)]
pub enum PipelineError {
    /// The scene failed.
    #[error(transparent)]
    Vision(#[from] VisionError),
    /// The prosthesis failed.
    #[error(transparent)]
    Prosthesis(#[from] ProsthesisError),
    /// A filter could not be loaded or run.
    #[error(transparent)]
    Filter(#[from] FilterError),
    /// A picture could not be resized.
    #[error(transparent)]
    Inference(#[from] InferenceError),
    /// The recording of a gaze was refused.
    #[error(transparent)]
    File(#[from] FileError),
    /// An implant of the true geometry is wider than the view.
    #[error(
        "{condition}: at its true size the implant reaches past the window of {window_deg} \
         degrees; make --window-deg, or a study's settings.window_deg, {needed_deg} or more"
    )]
    ImplantTooWide {
        /// The condition's name.
        condition: String,
        /// The width of the view.
        window_deg: f32,
        /// The least width that would hold the implant.
        needed_deg: f32,
    },
    /// A provider is named, but there is nothing for it to run.
    #[error("{condition} has no network, so its provider has no effect; unset it")]
    UnusedProvider {
        /// The condition's name.
        condition: String,
    },
    /// The condition follows the eye, but a frame does not say where that looked.
    #[error("the gaze \"live\" needs frames with a gaze")]
    NoGaze,
    /// Amplitudes were given to a condition without a prosthesis.
    #[error("amplitudes need an implant")]
    NoImplant,
    /// The amplitudes are not one for each electrode.
    #[error("there are {amplitudes} amplitudes for {electrodes} electrodes")]
    AmplitudeCount {
        /// The number of amplitudes that were given.
        amplitudes: usize,
        /// The number of the implant's electrodes.
        electrodes: usize,
    },
}
