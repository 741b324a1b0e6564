//! The library's errors as Python's own exceptions.

use std::fmt::Display;
use std::path::Path;

use phosnav::files::FileError;
use phosnav::inference::InferenceError;
use phosnav::lab::headless::WorldsError;
use phosnav::lab::trial::TrialError;
use phosnav::pipeline::{CaptureError, FilterError, PipelineError};
use pyo3::exceptions::{
    PyFileNotFoundError, PyOSError, PyPermissionError, PyRuntimeError, PyValueError,
};
use pyo3::prelude::*;

use crate::interpreter::Raised;

pub fn value_error(error: impl Display) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub fn runtime_error(error: impl Display) -> PyErr {
    PyRuntimeError::new_err(error.to_string())
}

pub fn os_error(error: impl Display) -> PyErr {
    PyOSError::new_err(error.to_string())
}

/// The exception for a file that could not be read, or that holds something wrong.
pub fn reading_error(error: FileError) -> PyErr {
    if Path::new(&error.origin).exists() {
        value_error(error)
    } else {
        PyFileNotFoundError::new_err(error.to_string())
    }
}

pub fn pipeline_error(error: PipelineError) -> PyErr {
    match error {
        PipelineError::Filter(FilterError::Python { cause, .. }) => {
            match cause.downcast::<Raised>() {
                Ok(raised) => raised.exception,
                Err(other) => runtime_error(other),
            }
        }
        PipelineError::Filter(FilterError::NotPermitted { .. }) => {
            PyPermissionError::new_err(error.to_string())
        }
        PipelineError::Inference(InferenceError::Runtime(_)) => runtime_error(error),
        _ => value_error(error),
    }
}

pub fn worlds_error(error: WorldsError) -> PyErr {
    match error {
        WorldsError::Setting(_) => value_error(error),
        WorldsError::Trial(
            TrialError::Pipeline(error) | TrialError::Capture(CaptureError::Pipeline(error)),
        ) => pipeline_error(error),
        WorldsError::Trial(TrialError::File(error)) => os_error(error),
        _ => runtime_error(error),
    }
}
