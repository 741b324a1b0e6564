//! What trials left on a disk, read with the checks that a replay makes.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArrayDyn};
use phosnav::files::csv_table;
use phosnav::lab::record::{self, Results};
use pyo3::prelude::*;

use crate::arrays::shaped;
use crate::errors::{reading_error, value_error};
use crate::release::released;

/// What `trials.csv` should hold, from the trials' own folders.
#[pyfunction]
pub fn trials_csv(py: Python, path: PathBuf) -> PyResult<String> {
    released(py, || Ok(Results { path }.rebuilt_index().map_err(reading_error)?.text))
}

#[pyfunction]
pub fn trial_folder(path: PathBuf, participant: &str, trial: u32, attempt: u32) -> PathBuf {
    Results { path }.folder(participant, trial, attempt)
}

#[pyclass(frozen, module = "phosnav._native")]
pub struct Recording {
    folder: PathBuf,
    recording: record::Recording,
}

/// Each frame's number, its time, and its amplitudes.
type Stimulations<'py> = (Vec<u64>, Vec<f64>, Bound<'py, PyArrayDyn<f32>>);

#[pymethods]
impl Recording {
    #[new]
    fn new(py: Python, folder: PathBuf) -> PyResult<Self> {
        let recording = released(py, || record::Recording::read(&folder).map_err(reading_error))?;
        Ok(Self { folder, recording })
    }

    fn manifest_json(&self) -> String {
        serde_json::json!(self.recording.manifest).to_string()
    }

    fn samples_csv(&self) -> Vec<u8> {
        csv_table(&self.recording.samples)
    }

    fn events_csv(&self) -> Vec<u8> {
        csv_table(&self.recording.events)
    }

    fn frames_csv(&self) -> Vec<u8> {
        csv_table(&self.recording.frames)
    }

    fn stimulations<'py>(&self, py: Python<'py>) -> PyResult<Stimulations<'py>> {
        let read = || self.recording.read_stimulations(&self.folder).map_err(reading_error);
        let rows = released(py, read)?;
        let Some(first) = rows.first() else {
            return Err(value_error(format!("{} has no amplitudes", self.folder.display())));
        };
        let shape = [rows.len(), first.amplitudes.len()];
        let amplitudes = rows.iter().flat_map(|row| row.amplitudes.iter().copied()).collect();
        let frames = rows.iter().map(|row| row.frame).collect();
        let times_s = rows.iter().map(|row| row.time_s).collect();
        Ok((frames, times_s, shaped(&shape, amplitudes).into_pyarray(py)))
    }
}
