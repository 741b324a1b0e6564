//! The rows of `trials.csv`, as phosnav wrote them or a spreadsheet saved them.

use serde::Serialize;

use crate::files::{FileError, Row, Source, suggestion};
use crate::lab::record::Outcome;

const REQUIRED: [&str; 9] = [
    "participant",
    "trial",
    "condition",
    "scenario",
    "repetition",
    "outcome",
    "completion_time_s",
    "collisions",
    "path_deviation_mean_m",
];
const OPTIONAL: [&str; 21] = [
    "path_length_m",
    "optimal_path_m",
    "latency_median_ms",
    "latency_p95_ms",
    "dropped_frames",
    "late_frames",
    "attempt",
    "practice",
    "simulated",
    "headset",
    "condition_hash",
    "scenario_hash",
    "duration_s",
    "contact_time_s",
    "least_clearance_m",
    "path_efficiency",
    "edge_pushes",
    "shown_frames",
    "flash_limited_frames",
    "display_period_ms",
    "missed_display_frames",
];
const MAX_COLLISIONS: u32 = 10_000;

/// One attempt. `record::Summary` describes the fields; those that a file lacks are `None`.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[allow(missing_docs)]
pub struct Trial {
    pub participant: String,
    pub trial: u32,
    pub condition: String,
    pub scenario: String,
    pub repetition: u32,
    pub outcome: Outcome,
    pub completion_time_s: Option<f64>,
    pub collisions: Option<u32>,
    pub path_deviation_mean_m: Option<f64>,
    pub path_length_m: Option<f64>,
    pub optimal_path_m: Option<f64>,
    pub latency_median_ms: Option<f64>,
    pub latency_p95_ms: Option<f64>,
    pub dropped_frames: Option<u32>,
    pub late_frames: Option<u32>,
    pub attempt: Option<u32>,
    pub practice: bool,
    pub simulated: Option<bool>,
    pub headset: Option<bool>,
    pub condition_hash: Option<String>,
    pub scenario_hash: Option<String>,
    pub duration_s: Option<f64>,
    pub contact_time_s: Option<f64>,
    pub least_clearance_m: Option<f64>,
    pub path_efficiency: Option<f64>,
    pub edge_pushes: Option<u32>,
    pub shown_frames: Option<u32>,
    pub flash_limited_frames: Option<u32>,
    pub display_period_ms: Option<f64>,
    pub missed_display_frames: Option<u32>,
}

impl Trial {
    /// Reads every row, in order of participant, trial and attempt.
    pub fn read_all(source: &Source) -> Result<Vec<Self>, FileError> {
        let table = source.table(&REQUIRED, &OPTIONAL)?;
        let mut trials: Vec<_> =
            table.rows().map(|row| Self::read(&row)).collect::<Result<_, _>>()?;
        Self::sort(&mut trials);
        Ok(trials)
    }

    /// Puts rows in order of participant, trial and attempt.
    pub(super) fn sort(trials: &mut [Self]) {
        trials.sort_by_cached_key(|row| {
            (row.participant.to_lowercase(), row.participant.clone(), row.trial, row.attempt)
        });
    }

    fn read(row: &Row) -> Result<Self, FileError> {
        let name = |column| row.required(column, row.text(column).map(str::to_owned));
        let count = |column| row.whole(column, 0..=u32::MAX);
        let amount = |column| row.number_within(column, 0.0..=1e6);
        let trial = Self {
            participant: name("participant")?,
            trial: row.required("trial", count("trial")?)?,
            condition: name("condition")?,
            scenario: name("scenario")?,
            repetition: row.required("repetition", row.whole("repetition", 0..=1000)?)?,
            outcome: outcome(row, &name("outcome")?)?,
            completion_time_s: amount("completion_time_s")?,
            collisions: row.whole("collisions", 0..=MAX_COLLISIONS)?,
            path_deviation_mean_m: row.number_within("path_deviation_mean_m", 0.0..=3000.0)?,
            path_length_m: amount("path_length_m")?,
            optimal_path_m: amount("optimal_path_m")?,
            latency_median_ms: amount("latency_median_ms")?,
            latency_p95_ms: amount("latency_p95_ms")?,
            dropped_frames: count("dropped_frames")?,
            late_frames: count("late_frames")?,
            attempt: count("attempt")?,
            practice: row.flag("practice")?.unwrap_or(false),
            simulated: row.flag("simulated")?,
            headset: row.flag("headset")?,
            condition_hash: row.text("condition_hash").map(str::to_lowercase),
            scenario_hash: row.text("scenario_hash").map(str::to_lowercase),
            duration_s: amount("duration_s")?,
            contact_time_s: amount("contact_time_s")?,
            least_clearance_m: amount("least_clearance_m")?,
            path_efficiency: amount("path_efficiency")?,
            edge_pushes: count("edge_pushes")?,
            shown_frames: count("shown_frames")?,
            flash_limited_frames: count("flash_limited_frames")?,
            display_period_ms: amount("display_period_ms")?,
            missed_display_frames: count("missed_display_frames")?,
        };
        if trial.outcome.is_finished() && !trial.practice {
            row.number_within("completion_time_s", 0.001..=36_000.0)?;
        }
        Ok(trial)
    }

    /// Whether its time ran out.
    pub fn is_timeout(&self) -> bool {
        self.outcome == Outcome::Timeout
    }

    /// Whose it is, and which.
    pub fn title(&self) -> String {
        format!("trial {} of {}", self.trial, self.participant)
    }
}

fn outcome(row: &Row, text: &str) -> Result<Outcome, FileError> {
    let all = [Outcome::Completed, Outcome::Timeout, Outcome::Aborted, Outcome::Interrupted];
    all.into_iter().find(|outcome| outcome.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
        let names = all.map(Outcome::name);
        row.unusable("outcome", format!("one of {}{}", names.join(", "), suggestion(text, names)))
    })
}
