//! Where the eye looks. Angles are to the right of and above the head's straight ahead.

use glam::{Vec2, vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::{FileError, Source};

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

/// Each gaze holds until the next, and the last for ever.
pub(super) struct GazeRecording(Vec<(f64, Vec2)>);

impl GazeRecording {
    /// Rows without a gaze, as in a blink, are passed over.
    pub fn read(source: &Source) -> Result<Self, FileError> {
        let (table, mut gazes) =
            (source.table(&["time_s", "gaze_x_deg", "gaze_y_deg"], &[])?, Vec::new());
        for row in table.rows() {
            let time_s = row.required("time_s", row.number_within("time_s", -1e6..=1e6)?)?;
            if gazes.last().is_some_and(|&(last_s, _)| time_s < last_s) {
                return Err(row.error("time_s goes back; sort the rows by it"));
            }
            let angle_deg = |column| row.number_within(column, -80.0..=80.0);
            let angles_deg = angle_deg("gaze_x_deg")?.zip(angle_deg("gaze_y_deg")?);
            gazes.extend(angles_deg.map(|(x, y)| (time_s, vec2(x as f32, y as f32))));
        }
        match gazes.first() {
            None => Err(source.error("has no row with a gaze")),
            Some((first_s, _)) if *first_s > 5.0 => {
                Err(source
                    .error(format!("begins at {first_s} s; count time_s from the start signal")))
            }
            Some(_) => Ok(Self(gazes)),
        }
    }

    pub fn at(&self, time_s: f64) -> Vec2 {
        // Times in files are rounded to a tenth of a millisecond.
        self.0[self.0.partition_point(|&(from_s, _)| from_s <= time_s + 5e-5).saturating_sub(1)].1
    }
}
