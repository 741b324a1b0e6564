//! Where the eye looks. Angles are to the right of and above the head's straight ahead.

use glam::{Vec2, vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::PipelineError;
use crate::files::{FileError, Source};
use crate::frame::Frame;
use crate::inference::Library;

/// A recording that begins later than this was probably timed from something else.
const LATEST_START_S: f64 = 5.0;
/// Times in files are rounded to a tenth of a millisecond.
const ROUNDING_S: f64 = 5e-5;

/// Where the gaze comes from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Gaze {
    /// The eye is taken to look straight ahead.
    #[default]
    Fixed,
    /// The headset's eye tracker, or without a headset the mouse.
    Live,
    /// A CSV with the columns time_s,gaze_x_deg,gaze_y_deg, such as a trial's samples.csv, by its
    /// path from the condition's folder.
    Recording(String),
}

/// A condition's gaze, ready to be asked for each frame's.
pub(super) enum GazeReader {
    Fixed,
    Live,
    Recorded(Recording),
}

impl GazeReader {
    pub fn new(gaze: &Gaze, library: Library) -> Result<Self, FileError> {
        Ok(match gaze {
            Gaze::Fixed => Self::Fixed,
            Gaze::Live => Self::Live,
            Gaze::Recording(path) => Self::Recorded(Recording::read(&library.text(path)?)?),
        })
    }

    /// Where the eye looks in a frame, if the condition follows the eye.
    pub fn gaze_deg(&self, frame: &Frame) -> Result<Option<Vec2>, PipelineError> {
        match self {
            Self::Fixed => Ok(None),
            Self::Live => frame.gaze_deg.map(Some).ok_or(PipelineError::NoGaze),
            Self::Recorded(recording) => Ok(Some(recording.gaze_deg_at(frame.stamp.time_s))),
        }
    }
}

/// Each gaze holds until the next, and the last for ever. There is at least one.
pub(super) struct Recording(Vec<Sample>);

struct Sample {
    time_s: f64,
    gaze_deg: Vec2,
}

impl Recording {
    /// Rows without a gaze, as in a blink, are passed over.
    fn read(source: &Source) -> Result<Self, FileError> {
        let table = source.table(&["time_s", "gaze_x_deg", "gaze_y_deg"], &[])?;
        let mut samples = Vec::<Sample>::new();
        for row in table.rows() {
            let time_s = row.required("time_s", row.number_within("time_s", -1e6..=1e6)?)?;
            if samples.last().is_some_and(|last| time_s < last.time_s) {
                return Err(row.error("time_s goes back; sort the rows by it"));
            }
            let angle_deg = |column| row.number_within(column, -80.0..=80.0);
            if let Some((x_deg, y_deg)) = angle_deg("gaze_x_deg")?.zip(angle_deg("gaze_y_deg")?) {
                samples.push(Sample { time_s, gaze_deg: vec2(x_deg as f32, y_deg as f32) });
            }
        }
        let first_s = samples.first().ok_or_else(|| source.error("has no row with a gaze"))?.time_s;
        if first_s > LATEST_START_S {
            let problem = format!("begins at {first_s} s; count time_s from the start signal");
            return Err(source.error(problem));
        }
        Ok(Self(samples))
    }

    fn gaze_deg_at(&self, time_s: f64) -> Vec2 {
        let begun = self.0.partition_point(|sample| sample.time_s <= time_s + ROUNDING_S);
        self.0[begun.saturating_sub(1)].gaze_deg
    }
}
