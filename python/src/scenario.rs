//! A place that is known to be walkable.

use std::path::PathBuf;
use std::sync::Arc;

use phosnav::lab::headless::{NO_TRAFFIC, Places};
use phosnav::world::scenario::{BUNDLED, Course};
use pyo3::exceptions::PyFileExistsError;
use pyo3::prelude::*;

use crate::errors::{os_error, value_error};
use crate::input::{Document, word};
use crate::release::released;

#[pyclass(frozen, module = "phosnav._native")]
pub struct Scenario(pub Arc<Course>);

#[pymethods]
impl Scenario {
    #[new]
    fn new(py: Python, document: Document) -> PyResult<Self> {
        released(py, || {
            let course = Course::parse(&document.source(&BUNDLED)?).map_err(value_error)?;
            Ok(Self(course.into()))
        })
    }

    #[staticmethod]
    fn generate(py: Python, seed: u64, layout: &str, has_traffic: bool) -> PyResult<Self> {
        let places = Places::Generated { layout: word("layout", layout)?, has_traffic };
        released(py, || places.course(seed).map(Self).ok_or_else(|| value_error(NO_TRAFFIC)))
    }

    #[staticmethod]
    fn bundled() -> Vec<&'static str> {
        BUNDLED.names()
    }

    fn json(&self) -> String {
        serde_json::json!(self.0.scenario()).to_string()
    }

    fn save(&self, path: PathBuf, force: bool) -> PyResult<()> {
        if self.0.scenario().save(&path, force).map_err(os_error)? {
            return Ok(());
        }
        let path = path.display();
        Err(PyFileExistsError::new_err(format!("{path} exists already; force=True replaces it")))
    }

    #[getter]
    fn route_m(&self) -> Vec<[f64; 2]> {
        self.0.shortest_route().points_m.iter().map(|point_m| point_m.to_array()).collect()
    }

    #[getter]
    fn route_length_m(&self) -> f64 {
        self.0.shortest_route().length_m()
    }
}
