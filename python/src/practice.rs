//! The ways of seeing that a learned participant has to practise.

use std::path::PathBuf;

use phosnav::lab::headless;
use phosnav::lab::record::Settings;
use phosnav::lab::study::Protocol;
use pyo3::prelude::*;

use crate::condition::Condition;
use crate::errors::{reading_error, value_error};
use crate::input::parsed;
use crate::release::released;

#[pyclass(frozen, module = "phosnav._native")]
pub struct Practice {
    practice: headless::Practice,
    settings: Settings,
}

#[pymethods]
impl Practice {
    #[new]
    fn new(condition: &Condition, settings_json: &str) -> PyResult<Self> {
        let settings: Settings = parsed("settings", settings_json)?;
        settings.validate().map_err(value_error)?;
        Ok(Self { practice: headless::Practice::of(&condition.0, &settings), settings })
    }

    /// One for each condition that is walked in a study.
    #[staticmethod]
    fn of_study(py: Python, study: PathBuf, allow_python: bool) -> PyResult<Vec<Self>> {
        let protocol = released(py, || Protocol::load(&study).map_err(reading_error))?;
        let mut all = Vec::<Self>::new();
        for (condition, settings) in protocol.ways_of_seeing() {
            let condition =
                Condition::permitted(condition.clone(), Default::default(), allow_python);
            let practice = headless::Practice::of(&condition.0, &settings);
            if all.iter().all(|other| other.practice.key != practice.key) {
                all.push(Self { practice, settings });
            }
        }
        Ok(all)
    }

    #[getter]
    fn condition(&self) -> Condition {
        Condition(self.practice.condition.clone())
    }

    #[getter]
    fn settings_json(&self) -> String {
        serde_json::json!(self.settings).to_string()
    }

    #[getter]
    fn key(&self) -> &str {
        &self.practice.key
    }

    #[getter]
    fn width_deg(&self) -> f32 {
        self.practice.width_deg
    }

    #[getter]
    fn pitch_deg(&self) -> f32 {
        self.practice.pitch_deg
    }

    fn shares_walks_with(&self, other: &Self) -> bool {
        self.settings_json() == other.settings_json()
            && self.practice.shares_walks_with(&other.practice, self.settings.window_deg)
    }

    fn file_name(&self, seed: u64) -> String {
        self.practice.file_name(seed)
    }
}
