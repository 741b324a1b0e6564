//! A condition that has been read and checked.

use std::collections::HashMap;
use std::sync::Arc;

use phosnav::pipeline::{self, BUNDLED, Contents, Permit};
use pyo3::prelude::*;

use crate::errors::value_error;
use crate::input::Document;
use crate::interpreter::Runner;
use crate::release::released;

#[pyclass(frozen, module = "phosnav._native")]
pub struct Condition(pub pipeline::Condition);

#[pymethods]
impl Condition {
    /// `given` has the source and the object of each filter that is no file, by its made-up path.
    #[new]
    fn new(
        py: Python,
        document: Document,
        mut given: HashMap<String, (String, Py<PyAny>)>,
        allow_python: bool,
    ) -> PyResult<Self> {
        let sources = given.iter().map(|(path, (text, _))| (path.clone(), text.as_bytes().into()));
        let sources = Contents::from_iter(sources);
        let mut condition = released(py, || {
            pipeline::Condition::checked_with(&document.source(&BUNDLED)?, &sources)
                .map_err(value_error)
        })?;
        for filter in &mut condition.filters {
            let object = given.remove(&filter.file).map(|(_, object)| object);
            if object.is_some() || allow_python {
                filter.permit = Permit(Some(Arc::new(Runner(object))));
            }
        }
        Ok(Self(condition))
    }

    #[staticmethod]
    fn bundled() -> Vec<&'static str> {
        BUNDLED.names()
    }

    fn json(&self) -> String {
        serde_json::json!(self.0).to_string()
    }

    #[getter]
    fn may_show_colour(&self) -> bool {
        self.0.may_show_colour()
    }
}
