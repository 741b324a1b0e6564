//! The rows of a trial's CSV files. Each field is a column.

use glam::{DVec2, Vec2, dvec3};
use serde::{Deserialize, Serialize};

use super::{Levels, Searched, Summary};
use crate::files::{Versioned, rounded};
use crate::frame::{Attitude, Percept, Pose};
use crate::pipeline::{Arrival, Stages};
use crate::world::{Ending, Moment, Roadway};

/// A row of `samples.csv`: the body and the eye at one display frame.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Sample {
    /// The time since the start signal, without pauses.
    pub time_s: f64,
    /// The body's centre, east.
    pub x_m: f64,
    /// The body's centre, south.
    pub z_m: f64,
    /// The eye, east.
    pub eye_x_m: f64,
    /// The eye, up.
    pub eye_y_m: f64,
    /// The eye, south.
    pub eye_z_m: f64,
    /// The head, clockwise from north.
    pub heading_deg: f64,
    /// The head, up from the horizon.
    pub pitch_deg: f64,
    /// The head, toward the right shoulder.
    pub roll_deg: f64,
    /// The goal cue: the nearest goal, clockwise from the head's heading. In a search it is the
    /// target, and no cue shows it.
    pub goal_bearing_deg: f64,
    /// The gaze, to the right of straight ahead. Empty unless the eye is being followed.
    pub gaze_x_deg: Option<f32>,
    /// The gaze, above straight ahead. Empty unless the eye is being followed.
    pub gaze_y_deg: Option<f32>,
    /// The height of the floor under the body. Trials before 0.3.0 lack it.
    pub floor_y_m: Option<f64>,
    /// The part of a road that the body is on, if any.
    pub roadway: Option<Roadway>,
}

impl Sample {
    /// A row, to a tenth of a millimetre and a thousandth of a degree.
    pub fn new(moment: &Moment, gaze_deg: Option<Vec2>) -> Self {
        let Moment { time_s, position_m: body_m, floor_m, eye, goal_bearing_deg, .. } = *moment;
        let Attitude { heading_deg, pitch_deg, roll_deg } = Attitude::of(eye.rotation);
        Self {
            time_s: rounded(time_s, 4),
            x_m: rounded(body_m.x, 4),
            z_m: rounded(body_m.y, 4),
            eye_x_m: rounded(eye.position_m.x, 4),
            eye_y_m: rounded(eye.position_m.y, 4),
            eye_z_m: rounded(eye.position_m.z, 4),
            heading_deg: rounded(heading_deg, 3),
            pitch_deg: rounded(pitch_deg, 3),
            roll_deg: rounded(roll_deg, 3),
            goal_bearing_deg: rounded(goal_bearing_deg, 3),
            gaze_x_deg: gaze_deg.map(|deg| deg.x),
            gaze_y_deg: gaze_deg.map(|deg| deg.y),
            floor_y_m: Some(rounded(floor_m, 4)),
            roadway: moment.road_use.roadway,
        }
    }

    /// The body's centre (x, z).
    pub fn body_m(&self) -> DVec2 {
        DVec2::new(self.x_m, self.z_m)
    }

    /// The eye's pose.
    pub fn eye(&self) -> Pose {
        let attitude = Attitude {
            heading_deg: self.heading_deg as f32,
            pitch_deg: self.pitch_deg as f32,
            roll_deg: self.roll_deg as f32,
        };
        Pose {
            position_m: dvec3(self.eye_x_m, self.eye_y_m, self.eye_z_m).as_vec3(),
            rotation: attitude.rotation(),
        }
    }
}

/// A row of `frames.csv`: one percept that was shown.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct FrameRow {
    /// The percept's number. A gap is a dropped frame.
    pub frame: u64,
    /// When the percept's head pose was read, or a real camera's picture arrived.
    pub time_s: f64,
    /// The time from the reading of the head pose to the percept's submission to the display.
    pub latency_ms: f64,
    /// From frame to percept, on the wall clock. Empty if no pipeline ran.
    pub pipeline_ms: Option<f64>,
    /// The share of electrodes that were on. Empty without an implant.
    pub active_share: Option<f64>,
    /// How many display frames after its pose the percept was shown.
    pub display_frames: u64,
    /// Whether the flash limiter changed the percept.
    pub flash_limited: bool,
    /// Whether the percept missed the display frame at which the display delay was over.
    pub late: bool,
    /// The percept's gaze, to the right of straight ahead. Empty unless the condition follows one.
    pub gaze_x_deg: Option<f32>,
    /// The percept's gaze, above straight ahead. Empty unless the condition follows one.
    pub gaze_y_deg: Option<f32>,
    /// A point (x, z) on each obstacle that the percept shows, if the condition selects any.
    #[serde(skip)]
    pub anchors_m: Option<Vec<Vec2>>,
}

impl FrameRow {
    /// The row of a percept that has just arrived, before its latency is known.
    pub fn new(stages: &Stages, arrival: Arrival) -> Self {
        let Percept { stamp, active_share, gaze_deg, is_flash_limited, .. } = stages.percept;
        Self {
            frame: stamp.frame,
            time_s: stamp.time_s,
            latency_ms: 0.0,
            pipeline_ms: Some(rounded(stages.pipeline_ms, 3)),
            active_share: active_share.map(|share| rounded(share, 4)),
            display_frames: arrival.display_frames,
            flash_limited: is_flash_limited,
            late: arrival.is_late,
            gaze_x_deg: gaze_deg.map(|deg| deg.x),
            gaze_y_deg: gaze_deg.map(|deg| deg.y),
            anchors_m: stages
                .understanding
                .as_ref()
                .map(|(_, selection)| selection.anchors_m.clone()),
        }
    }

    /// The row as it is written, once its latency is known.
    pub fn with_latency(self, latency_s: f64) -> Self {
        Self { time_s: rounded(self.time_s, 4), latency_ms: rounded(latency_s * 1000.0, 3), ..self }
    }
}

/// How a trial ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The body reached a goal, or the target of a search was found.
    Completed,
    /// The time ran out.
    Timeout,
    /// Someone stopped it.
    Aborted,
    /// The program or the equipment failed, or the trial is still running.
    #[default]
    Interrupted,
}

impl From<Ending> for Outcome {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Arrived => Self::Completed,
            Ending::OutOfTime => Self::Timeout,
        }
    }
}

impl Outcome {
    /// Whether the trial ran to its natural end: the goal, or the time limit.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Completed | Self::Timeout)
    }

    /// The detail of a trial's last event.
    pub(crate) fn with_cause(self, cause: &str) -> String {
        let separator = if cause.is_empty() { "" } else { ": " };
        format!("{}{separator}{cause}", self.name())
    }

    /// The name used in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Timeout => "timeout",
            Self::Aborted => "aborted",
            Self::Interrupted => "interrupted",
        }
    }
}

/// The contents of `result.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct ResultFile {
    pub version: u32,
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(default, skip_serializing_if = "Levels::is_empty")]
    pub levels: Levels,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<Searched>,
}

impl Versioned for ResultFile {
    const VERSION: u32 = super::Manifest::VERSION;
}

/// One line for people.
impl std::fmt::Display for Summary {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let simulated = if self.simulated { " (simulated walker)" } else { "" };
        write!(
            formatter,
            "{} in {}{simulated}: {}",
            self.condition,
            self.scenario,
            self.outcome.name()
        )?;
        if let Some(duration_s) = self.duration_s
            && let Some(collisions) = self.collisions
        {
            write!(formatter, " after {duration_s:.1} s, collisions: {collisions}")?;
        }
        if let Some(Searched { target, errors: Some(errors), .. }) = &self.search {
            write!(formatter, ", wrong presses in the search for {target}: {errors}")?;
        }
        if let Some(deviation_m) = self.path_deviation_mean_m {
            write!(formatter, ", mean deviation {deviation_m:.2} m")?;
        }
        Ok(())
    }
}
