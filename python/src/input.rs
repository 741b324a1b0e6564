//! Arguments that stand for files, or for parts of them.

use std::path::PathBuf;

use phosnav::files::{Bundle, Source};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::errors::{reading_error, value_error};

/// A scenario or a condition, as the package hands it over.
#[derive(FromPyObject)]
pub enum Document {
    /// What to call it in errors, and its JSON.
    Text(String, String),
    /// A path, or a bundled name.
    Named(PathBuf),
}

impl Document {
    pub fn source(self, bundle: &Bundle) -> PyResult<Source> {
        match self {
            Self::Text(origin, text) => Ok(Source { origin, text }),
            Self::Named(name) => bundle.resolve(&name).map_err(reading_error),
        }
    }
}

/// Reads an argument's JSON as a file's would be read.
pub fn parsed<T: DeserializeOwned>(argument: &str, json: &str) -> PyResult<T> {
    Source { origin: argument.into(), text: json.into() }.json().map_err(value_error)
}

/// Reads an argument that is one of an enum's words.
pub fn word<T: DeserializeOwned>(argument: &str, word: &str) -> PyResult<T> {
    let word = serde_json::Value::from(word);
    phosnav::files::keyword(word).map_err(|error| value_error(format!("{argument}: {error}")))
}
