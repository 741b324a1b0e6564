//! Descriptives of the conditions and the questionnaires.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::{Dataset, PerMeasure, Trial};
use crate::analysis::stats::Description;
use crate::lab::study::Rating;

/// The trials under one condition.
#[derive(Debug, Serialize)]
pub struct ConditionSummary {
    /// Its name.
    pub condition: String,
    /// The trials that count.
    pub n_trials: usize,
    /// Those that ran out of time.
    pub n_timeouts: usize,
    /// The share that reached a goal.
    pub success_rate: f64,
    /// Those without a collision.
    pub n_collision_free: usize,
    /// The measures. Time is of completed trials.
    #[serde(flatten)]
    pub measures: PerMeasure<Option<Description>>,
    /// The distance walked over the optimal one, in completed trials.
    pub path_length_ratio: Option<Description>,
    /// How long the body touched an obstacle.
    pub contact_time_s: Option<Description>,
    /// The smallest gap to an obstacle.
    pub least_clearance_m: Option<Description>,
    /// The optimal distance over the one walked, in completed trials.
    pub path_efficiency: Option<Description>,
    /// How often the body pushed against the edge of the ground.
    pub edge_pushes: Option<Description>,
    /// The trials' median latencies.
    pub latency_median_ms: Option<Description>,
    /// Their 95th percentiles.
    pub latency_p95_ms: Option<Description>,
    /// Their dropped frames.
    pub dropped_frames: Option<Description>,
    /// Their late frames.
    pub late_frames: Option<Description>,
}

impl ConditionSummary {
    /// The column, label and values of each measure that is described but not tested.
    pub fn further_measures(&self) -> [(&'static str, &'static str, Option<&Description>); 4] {
        [
            ("contact_time_s", "Contact time (s)", self.contact_time_s.as_ref()),
            ("least_clearance_m", "Least clearance (m)", self.least_clearance_m.as_ref()),
            ("path_efficiency", "Path efficiency", self.path_efficiency.as_ref()),
            ("edge_pushes", "Pushes against the edge", self.edge_pushes.as_ref()),
        ]
    }
}

/// The answers to one item, after one condition or after all.
#[derive(Debug, Serialize)]
pub struct ItemSummary {
    /// Its questionnaire.
    pub questionnaire: String,
    /// The item or score.
    pub item: String,
    /// The condition that it followed.
    pub condition: Option<String>,
    /// The participants who answered.
    pub n_participants: usize,
    /// For numbers: each participant's mean.
    pub values: Option<Description>,
    /// For choices: how often each was picked. Free text is in neither.
    pub choices: BTreeMap<String, usize>,
}

pub(super) fn conditions(data: &Dataset) -> Vec<ConditionSummary> {
    let summary = |name: &String| {
        let describe = |value: &dyn Fn(&Trial) -> Option<f64>| {
            Description::of(data.under(name).filter_map(value))
        };
        let (n_trials, n_timeouts) =
            (data.under(name).count(), data.under(name).filter(|trial| trial.is_timeout()).count());
        ConditionSummary {
            condition: name.clone(),
            n_trials,
            n_timeouts,
            success_rate: (n_trials - n_timeouts) as f64 / n_trials as f64,
            n_collision_free: data.under(name).filter(|trial| trial.collisions == Some(0)).count(),
            measures: PerMeasure::from_fn(|measure| describe(&|trial| measure.of(trial))),
            path_length_ratio: describe(&|trial| {
                Some(trial.path_length_m? / trial.optimal_path_m?)
                    .filter(|ratio| ratio.is_finite() && !trial.is_timeout())
            }),
            contact_time_s: describe(&|trial| trial.contact_time_s),
            least_clearance_m: describe(&|trial| trial.least_clearance_m),
            path_efficiency: describe(&|trial| trial.path_efficiency),
            edge_pushes: describe(&|trial| trial.edge_pushes.map(f64::from)),
            latency_median_ms: describe(&|trial| trial.latency_median_ms),
            latency_p95_ms: describe(&|trial| trial.latency_p95_ms),
            dropped_frames: describe(&|trial| trial.dropped_frames.map(f64::from)),
            late_frames: describe(&|trial| trial.late_frames.map(f64::from)),
        }
    };
    data.conditions.iter().map(summary).collect()
}

pub(super) fn questionnaires(data: &Dataset) -> Vec<ItemSummary> {
    let ratings = data.records.iter().flat_map(|records| &records.ratings);
    let ratings = ratings.filter(|rating| data.participants.contains(&rating.participant));
    let items = ratings.clone().map(|rating| (&rating.questionnaire, &rating.item)).unique();
    let by_cell = ratings.into_group_map_by(|rating| {
        (&rating.questionnaire, &rating.item, rating.condition.as_ref())
    });
    let conditions = data.conditions.iter().map(Some).chain([None]);
    let cells = items.cartesian_product(conditions);
    cells
        .filter_map(|((form, item), condition)| by_cell.get(&(form, item, condition)))
        .map(|ratings| summarise(ratings))
        .collect()
}

fn summarise(ratings: &[&Rating]) -> ItemSummary {
    let each = ratings.chunk_by(|a, b| a.participant == b.participant);
    let own_mean = |own: &[&Rating]| {
        Some(Description::of(own.iter().filter_map(|rating| rating.number))?.mean)
    };
    ItemSummary {
        questionnaire: ratings[0].questionnaire.clone(),
        item: ratings[0].item.clone(),
        condition: ratings[0].condition.clone(),
        n_participants: each.clone().count(),
        values: Description::of(each.filter_map(own_mean)),
        choices: ratings
            .iter()
            .filter_map(|rating| rating.choice.clone())
            .counts()
            .into_iter()
            .collect(),
    }
}
