//! A trial read back from its folder.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::{Event, FrameRow, Manifest, Sample};
use crate::files::{AtPath, FileError, read_record};

/// All that a trial left, even one that was cut off.
#[derive(Debug, Clone)]
pub struct Recording {
    /// What was run.
    pub manifest: Manifest,
    /// The poses, in order of time. There is at least one.
    pub samples: Vec<Sample>,
    /// What happened.
    pub events: Vec<Event>,
    /// The percepts that were shown.
    pub frames: Vec<FrameRow>,
}

impl Recording {
    /// Reads a trial's folder.
    pub fn read(folder: &Path) -> Result<Self, FileError> {
        let manifest = folder.join("manifest.json");
        if !manifest.exists() {
            return Err(FileError::at(
                folder,
                "has no manifest.json; name a trial's folder, such as results/P01/trial-01",
            ));
        }
        let path = folder.join("samples.csv");
        let samples: Vec<Sample> = read_rows(&path)?;
        let is_sound = |sample: &Sample| {
            (0.0..1e6).contains(&sample.time_s)
                && sample.body_m().abs().max_element() < 1e6
                && sample.eye().position_m.is_finite()
                && sample.eye().rotation.is_finite()
        };
        if samples.is_empty()
            || !samples.iter().all(is_sound)
            || !samples.is_sorted_by_key(|sample| sample.time_s)
        {
            return Err(FileError::at(
                path,
                "must hold at least one pose, with finite numbers, in order of time",
            ));
        }
        Ok(Self {
            manifest: read_record(&manifest)?,
            samples,
            events: read_rows(&folder.join("events.csv"))?,
            frames: read_rows(&folder.join("frames.csv"))?,
        })
    }

    /// The time of the last pose.
    pub fn duration_s(&self) -> f64 {
        self.samples.last().map_or(0.0, |sample| sample.time_s)
    }

    /// The poses up to a moment. Times in the files are rounded to a tenth of a millisecond.
    pub fn samples_until(&self, time_s: f64) -> &[Sample] {
        &self.samples
            [..self.samples.partition_point(|sample| sample.time_s <= time_s + 5e-5).max(1)]
    }

    /// The latest gaze at a moment. It holds through a blink, and is straight ahead if none was followed.
    pub fn gaze_at(&self, time_s: f64) -> glam::Vec2 {
        let followed = self.manifest.condition.gaze == crate::pipeline::Gaze::Live;
        let mut samples = self.samples_until(time_s).iter().rev().take_while(|_| followed);
        samples
            .find_map(|sample| sample.gaze_x_deg.zip(sample.gaze_y_deg))
            .unwrap_or_default()
            .into()
    }

    /// The latest pose at a moment.
    pub fn sample_at(&self, time_s: f64) -> &Sample {
        self.samples_until(time_s).last().expect("there is at least one")
    }
}

/// The rows of one of a trial's files.
pub(crate) fn read_rows<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>, FileError> {
    let mut rows: Vec<_> = csv::Reader::from_path(path).at_path(path)?.into_deserialize().collect();
    // A power cut can tear the last row.
    if rows.len() > 1 {
        rows.pop_if(|last| last.is_err());
    }
    rows.into_iter().collect::<Result<_, _>>().at_path(path)
}
