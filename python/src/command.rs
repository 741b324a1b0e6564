//! The `phosnav` command, and what it needs to know of the Python around it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use phosnav::cli::{self, Host};
use pyo3::prelude::*;

use crate::interpreter::Runner;
use crate::release::released;

/// Runs a command line on this thread, as windows require, and returns its exit status.
#[pyfunction]
pub fn run_command(py: Python, words: Vec<OsString>, program: Vec<OsString>) -> PyResult<u8> {
    let host = Host { interpreter: Arc::new(Runner(None)), program };
    released(py, || Ok(cli::run(words, Some(host))))
}

#[pyfunction]
pub fn prefer_runtime(library: PathBuf) {
    phosnav::inference::prefer_runtime(library);
}
