//! A condition that has been read and checked.

use std::collections::HashMap;
use std::sync::Arc;

use phosnav::pipeline::{self, BUNDLED, Contents, Permit};
use pyo3::prelude::*;

use crate::errors::value_error;
use crate::input::Document;
use crate::interpreter::Runner;
use crate::release::released;

/// The source and the object of each filter that is no file, by its made-up path.
type Given = HashMap<String, (String, Py<PyAny>)>;

#[pyclass(frozen, module = "phosnav._native")]
pub struct Condition(pub pipeline::Condition);

#[pymethods]
impl Condition {
    #[new]
    fn new(py: Python, document: Document, given: Given, allow_python: bool) -> PyResult<Self> {
        let sources = given.iter().map(|(path, (text, _))| (path.clone(), text.as_bytes().into()));
        let sources = Contents::from_iter(sources);
        let condition = released(py, || {
            pipeline::Condition::checked_with(&document.source(&BUNDLED)?, &sources)
                .map_err(value_error)
        })?;
        Ok(Self::permitted(condition, given, allow_python))
    }

    #[staticmethod]
    fn bundled() -> Vec<&'static str> {
        BUNDLED.names()
    }

    /// A copy of the condition that has leave to run all of its Python.
    fn allowed(&self) -> Self {
        Self::permitted(self.0.clone(), Given::new(), true)
    }

    fn json(&self) -> String {
        serde_json::json!(self.0).to_string()
    }

    #[getter]
    fn may_show_colour(&self) -> bool {
        self.0.may_show_colour()
    }
}

impl Condition {
    /// Lets the filters run that were given as objects, and the others too if that is allowed.
    pub fn permitted(
        mut condition: pipeline::Condition,
        mut given: Given,
        allow_python: bool,
    ) -> Self {
        for filter in &mut condition.filters {
            let object = given.remove(&filter.file).map(|(_, object)| object);
            if filter.permit.0.is_none() && (object.is_some() || allow_python) {
                filter.permit = Permit(Some(Arc::new(Runner(object))));
            }
        }
        Self(condition)
    }
}
