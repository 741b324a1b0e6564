//! `amplitudes.csv.gz`: what drove each electrode, in every frame that the pipeline finished.

use std::fs::File;
use std::io::{BufReader, Write};
use std::path::Path;

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::Recording;
use crate::files::{AtPath, FileError, as_text_cell, csv_bytes};

pub(super) const AMPLITUDES: &str = "amplitudes.csv.gz";

/// A row of `amplitudes.csv.gz`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stimulation {
    /// The frame's number, as in `frames.csv`. A frame that is missing there was dropped.
    pub frame: u64,
    /// When the head pose was read. It is not rounded, so that a replay repeats the flash limiter.
    pub time_s: f64,
    /// One amplitude for each electrode.
    pub amplitudes: Vec<f32>,
}

/// The header line, before it is compressed.
pub(super) fn header(electrodes: &[String]) -> Vec<u8> {
    let mut titles = vec!["frame".to_owned(), "time_s".to_owned()];
    titles.extend(electrodes.iter().map(|name| as_text_cell(name)));
    csv_bytes([titles])
}

/// One gzip member. Members can be appended to one another, and still read as one file.
pub(super) fn compressed(lines: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(lines).and_then(|()| encoder.finish()).expect("memory takes every write")
}

impl Recording {
    /// Reads the amplitudes in the trial's `folder`, in order of frame. There are none if the
    /// condition has no implant, or if the trial's phosnav did not record them.
    pub fn read_stimulations(&self, folder: &Path) -> Result<Vec<Stimulation>, FileError> {
        if self.manifest.condition.prosthesis.is_none() || self.manifest.is_of_first_release() {
            return Ok(Vec::new());
        }
        let path = folder.join(AMPLITUDES);
        let file = MultiGzDecoder::new(BufReader::new(File::open(&path).at_path(&path)?));
        let mut stimulations = Vec::<Stimulation>::new();
        for row in csv::Reader::from_reader(file).records() {
            match row.and_then(|row| row.deserialize(None)) {
                Ok(stimulation) => stimulations.push(stimulation),
                // A power cut can tear the last rows of a trial that never ended.
                Err(_) if !self.has_ended() => break,
                Err(error) => return Err(FileError::at(path, format!("is damaged: {error}"))),
            }
        }
        let last_shown = self.frames.last().map(|row| row.frame);
        let last_recorded = stimulations.last().map(|row| row.frame);
        if self.has_ended() && !self.changes_condition() && last_recorded < last_shown {
            return Err(FileError::at(path, "is damaged: it ends before frames.csv does"));
        }
        Ok(stimulations)
    }
}
