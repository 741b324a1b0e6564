//! From recorded trials to the numbers of a paper. `report` puts them on a page.

mod absences;
mod apparatus;
pub mod bids;
mod confounds;
mod dataset;
mod display;
mod extremes;
mod findings;
pub mod fixations;
mod ids;
mod measure;
mod model;
mod rank_tests;
mod recognition;
pub mod report;
mod selection;
pub mod stats;
mod summaries;
mod tidy;
mod trial;
mod walks;

use serde::Serialize;

pub use absences::Absence;
pub use dataset::{Dataset, Options};
pub use findings::{DecisiveTrial, Finding, Findings, LEAST_DEVIATION_M};
pub use measure::{Measure, PerMeasure};
pub use model::{Coefficient, Contrast, Fitted, Model, PAPERS_METHOD};
pub use rank_tests::{RankTests, RepetitionTest};
pub use recognition::{NO_ANSWER, RecognitionSummary};
pub use selection::Exclusion;
pub use summaries::{ConditionSummary, ItemSummary};
pub use trial::Trial;
pub use walks::Walk;

use crate::lab::study::Margins;

/// The contents of `results.json`.
#[derive(Debug, Serialize)]
pub struct Analysis {
    /// The format's version.
    pub version: u32,
    /// The name of the file or folder.
    pub data: String,
    /// Whether the participants were programs, if that is known.
    pub simulated: Option<bool>,
    /// The same in words.
    pub note: &'static str,
    /// What made these results.
    pub versions: serde_json::Value,
    /// The trials that count.
    pub n_rows: usize,
    /// Those who walked them.
    pub n_participants: usize,
    /// The trials that ran out of time.
    pub n_timeouts: usize,
    /// The margins of the equivalence tests.
    pub equivalence_margins: Margins,
    /// Every pair of conditions that was compared, in each measure.
    pub findings: Vec<Finding>,
    /// What a reader must know about each measure's findings, and about the pairs that have none.
    pub finding_notes: PerMeasure<Vec<String>>,
    /// Each condition in numbers.
    pub descriptives: Vec<ConditionSummary>,
    /// The paper's mixed models of all repetitions.
    #[serde(flatten)]
    pub models: PerMeasure<Model>,
    /// The model of time in which a timeout means "at least the limit".
    pub completion_time_censored_s: Model,
    /// The models of the last repetition alone, if there are several.
    pub last_repetition: Option<LastRepetition>,
    /// The rank tests of the last repetition.
    pub rank_tests: PerMeasure<RankTests>,
    /// The first repetition against the last.
    pub repetition_tests: PerMeasure<Vec<RepetitionTest>>,
    /// The answers to the study's questionnaires.
    pub questionnaires: Vec<ItemSummary>,
    /// What the design leaves mixed up with the conditions.
    pub confounds: Vec<String>,
    /// Where the display or the percepts fell behind.
    pub warnings: Vec<String>,
    /// What else a reader should know about the data.
    pub notes: Vec<String>,
    /// The trials that do not count.
    pub excluded: Vec<Exclusion>,
    /// The folders, trials and people that the study should have, and that have no row.
    pub left_out: Vec<Absence>,
    /// The trials that count, but whose recordings are damaged or missing.
    pub damaged: Vec<Absence>,
    /// The trials that are left out of one measure, because its cell is empty.
    pub missing_values: Vec<MissingValue>,
}

/// An empty cell in a trial that counts.
#[derive(Debug, Serialize)]
pub struct MissingValue {
    /// Who walked the trial.
    pub participant: String,
    /// The trial's number.
    pub trial: u32,
    /// The trial's condition.
    pub condition: String,
    /// The measure that it lacks.
    pub measure: Measure,
}

impl MissingValue {
    fn all(data: &Dataset) -> Vec<Self> {
        let cells = itertools::iproduct!(&data.trials, Measure::ALL);
        let empty = cells.filter(|&(trial, measure)| data.compared_value(trial, measure).is_none());
        let missing = empty.map(|(trial, measure)| Self {
            participant: trial.participant.clone(),
            trial: trial.trial,
            condition: trial.condition.clone(),
            measure,
        });
        missing.collect()
    }
}

/// Models of one repetition.
#[derive(Debug, Serialize)]
pub struct LastRepetition {
    /// Which.
    pub repetition: u32,
    /// The models.
    #[serde(flatten)]
    pub models: PerMeasure<Model>,
    /// That of time with timeouts as censored.
    pub completion_time_censored_s: Model,
}

impl Analysis {
    /// Runs every test and fit. What the data cannot carry is stated, and is never an error.
    pub fn of(data: &Dataset) -> Self {
        let ([first, last], all) = (data.repetitions(), Vec::from_iter(&data.trials));
        let models_of = |trials: &[&Trial]| {
            let models = PerMeasure::from_fn(|measure| Model::new(data, trials, measure));
            (models, Model::censored(data, trials))
        };
        let (models, completion_time_censored_s) = models_of(&all);
        let last_repetition = (first < last).then(|| {
            let trials = data.trials.iter().filter(|trial| trial.repetition == last);
            let (models, completion_time_censored_s) = models_of(&Vec::from_iter(trials));
            LastRepetition { repetition: last, models, completion_time_censored_s }
        });
        let findings = PerMeasure::from_fn(|measure| Findings::new(data, measure));
        Self {
            version: 1,
            data: data.name.clone(),
            simulated: data.simulated,
            note: match data.simulated {
                Some(true) => {
                    "Simulated data: the participants were programs, and are no evidence about people."
                }
                Some(false) => "The participants were people.",
                None => {
                    "The file has no column called simulated, so it is not known whether the participants were people."
                }
            },
            versions: serde_json::json!({"phosnav": env!("CARGO_PKG_VERSION")}),
            n_rows: all.len(),
            n_participants: data.participants.len(),
            n_timeouts: all.iter().filter(|trial| trial.is_timeout()).count(),
            equivalence_margins: data.margins.clone(),
            findings: Measure::ALL.map(|measure| findings[measure].pairs.clone()).concat(),
            finding_notes: PerMeasure::from_fn(|measure| findings[measure].notes.clone()),
            descriptives: summaries::conditions(data),
            models,
            completion_time_censored_s,
            last_repetition,
            rank_tests: PerMeasure::from_fn(|measure| RankTests::new(data, measure, last)),
            repetition_tests: PerMeasure::from_fn(|measure| RepetitionTest::all(data, measure)),
            questionnaires: summaries::questionnaires(data),
            confounds: confounds::find(data),
            warnings: display::warnings(data),
            notes: data.notes.clone(),
            excluded: data.excluded.clone(),
            left_out: data.left_out.clone(),
            damaged: data.damaged.clone(),
            missing_values: MissingValue::all(data),
        }
    }

    /// The pairs that were compared in one measure.
    pub fn findings_of(&self, measure: Measure) -> impl Iterator<Item = &Finding> + Clone {
        self.findings.iter().filter(move |finding| finding.measure == measure)
    }
}

#[cfg(test)]
mod tests;
