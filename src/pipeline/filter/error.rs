//! What can go wrong with a filter. Each message includes its cause.

use super::{Input, ScriptError};
use crate::files::FileError;
use crate::inference::InferenceError;

/// Why a filter could not be loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum FilterError {
    /// A network could not be loaded or run.
    #[error(transparent)]
    Inference(#[from] InferenceError),
    /// A filter's file is not text.
    #[error(transparent)]
    File(#[from] FileError),
    /// Nobody has said that the condition's Python may run.
    #[error(
        "{file} is Python, which can do all that you can on this computer. If you trust it, add \
         --allow-python, or in Python allow_python=True"
    )]
    NotPermitted {
        /// The filter's file.
        file: String,
    },
    /// A recorded filter was a function in a script, which is kept only to be read.
    #[error(
        "the filter {file} was part of a script, which is never run again. Put it in a file of \
         its own, and name a condition with that under --condition"
    )]
    PartOfAScript {
        /// The filter's made-up path.
        file: String,
    },
    /// The researcher's Python raised an exception, or gave something that cannot be shown.
    #[error("the filter {file} failed:\n{cause}")]
    Python {
        /// The filter's file.
        file: String,
        /// The exception, with its traceback.
        cause: ScriptError,
    },
    /// A frame lacks one of a filter's inputs.
    #[error(
        "a filter takes {0}, which these frames do not have. Those of a trial or of the \
         environment have every input"
    )]
    FrameLacks(Input),
    /// A network has an input that nothing would feed.
    #[error("{file} has the input {name:?}; name each input one of: {known}")]
    UnknownInput {
        /// The filter's file.
        file: String,
        /// The input's name.
        name: String,
        /// The names that would work.
        known: String,
    },
    /// A filter that should give a picture gave amplitudes.
    #[error(
        "{file} gave amplitudes in place of a picture. Only the last filter can, and only with \
         \"prosthesis\": {{\"encoder\": \"filter\"}}"
    )]
    NotAPicture {
        /// The filter's file.
        file: String,
    },
    /// The filter that stands for the encoder gave something else.
    #[error(
        "the encoder is \"filter\", so {file} must give {count} amplitudes, one for each electrode"
    )]
    NotAmplitudes {
        /// The filter's file.
        file: String,
        /// The number of the implant's electrodes.
        count: usize,
    },
}
