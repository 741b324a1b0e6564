//! The rank tests of a measure: between conditions, and between repetitions.

use itertools::Itertools;
use serde::Serialize;

use super::{Dataset, Measure, Trial};
use crate::analysis::stats::ranks::{Friedman, SignedRank, friedman, holm, signed_rank};

/// With fewer pairs, no signed-rank test can reach p < 0.05.
const FEWEST_TO_DIFFER: usize = 6;

/// The compared conditions in one repetition.
#[derive(Debug, Serialize)]
pub struct RankTests {
    /// The repetition's number.
    pub repetition: u32,
    /// The participants with a value under every condition.
    pub n_participants: usize,
    /// The participants who lack a value under some condition.
    pub excluded: Vec<String>,
    /// The test over all conditions.
    pub friedman: Option<Friedman>,
    /// The test of each pair.
    pub wilcoxon: Vec<Pair>,
    /// Why a test is missing or powerless.
    pub warnings: Vec<&'static str>,
}

/// Two conditions, first minus second.
#[derive(Debug, Serialize)]
pub struct Pair {
    /// The condition before the minus sign.
    pub first: String,
    /// The condition after the minus sign.
    pub second: String,
    /// The test of the differences.
    #[serde(flatten)]
    pub test: SignedRank,
    /// The p-value after Holm's adjustment over all pairs.
    pub p_holm: f64,
}

/// The first repetition minus the last.
#[derive(Debug, Serialize)]
pub struct RepetitionTest {
    /// The condition. Without one, each participant's mean over the compared conditions is tested.
    pub condition: Option<String>,
    /// The participants' mean difference.
    pub mean_difference: f64,
    /// The test.
    #[serde(flatten)]
    pub test: SignedRank,
    /// The p-value after Holm's adjustment over the single conditions.
    pub p_holm: Option<f64>,
}

/// A participant's value. Several scenarios give their mean, if none of them lacks one.
fn value(visit: &[Trial], measure: Measure, condition: &str, repetition: u32) -> Option<f64> {
    let trials =
        visit.iter().filter(|trial| trial.repetition == repetition && trial.condition == condition);
    mean(&trials.map(|trial| measure.of(trial)).collect::<Option<Vec<_>>>()?)
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

impl RankTests {
    pub(super) fn new(data: &Dataset, measure: Measure, repetition: u32) -> Self {
        let row = |visit: &[Trial]| {
            let values = data.compared.iter().map(|name| value(visit, measure, name, repetition));
            values.collect::<Option<Vec<_>>>().ok_or_else(|| visit[0].participant.clone())
        };
        let (rows, excluded): (Vec<_>, _) = data.visits().map(row).partition_result();
        let mut tests = Self {
            repetition,
            n_participants: rows.len(),
            excluded,
            friedman: None,
            wilcoxon: Vec::new(),
            warnings: Vec::new(),
        };
        if rows.len() < 2 || data.compared.len() < 2 {
            tests.warnings.push(
                "There are no rank tests: they need two participants with values under two \
                 conditions or more.",
            );
            return tests;
        }
        tests.friedman = friedman(&rows);
        if tests.friedman.is_none() {
            tests
                .warnings
                .push("There is no Friedman test: nobody's values differ between the conditions.");
        }
        if rows.len() < FEWEST_TO_DIFFER {
            tests.warnings.push(
                "With under six participants no exact Wilcoxon test can reach p < 0.05, and the \
                 other p-values are rough.",
            );
        }
        let pairs = (0..data.compared.len()).array_combinations().collect_vec();
        let found = pairs
            .iter()
            .map(|&[a, b]| signed_rank(rows.iter().map(|row| row[a] - row[b])))
            .collect_vec();
        let adjusted = holm(&found.iter().map(|test| test.p).collect_vec());
        for (pair, test, p_holm) in itertools::izip!(pairs, found, adjusted) {
            let [first, second] = pair.map(|level| data.compared[level].clone());
            tests.wilcoxon.push(Pair { first, second, test, p_holm });
        }
        tests
    }
}

impl RepetitionTest {
    /// The compared conditions together, then each condition alone.
    pub(super) fn all(data: &Dataset, measure: Measure) -> Vec<Self> {
        let [first, last] = data.repetitions();
        let test = |conditions: &[String], condition: Option<&String>| {
            // One value for each participant, or their pairs would count as independent.
            let change = |visit| {
                let difference = |name: &String| {
                    Some(value(visit, measure, name, first)? - value(visit, measure, name, last)?)
                };
                mean(&conditions.iter().filter_map(difference).collect_vec())
            };
            let differences = data.visits().filter_map(change).collect_vec();
            let mean_difference =
                mean(&differences).filter(|_| first < last && differences.len() > 1)?;
            Some(Self {
                condition: condition.cloned(),
                mean_difference,
                test: signed_rank(differences),
                p_holm: None,
            })
        };
        let mut each = data
            .conditions
            .iter()
            .filter_map(|name| test(std::slice::from_ref(name), Some(name)))
            .collect_vec();
        let adjusted = holm(&each.iter().map(|one| one.test.p).collect_vec());
        for (one, p) in each.iter_mut().zip(adjusted) {
            one.p_holm = Some(p);
        }
        test(&data.compared, None).into_iter().chain(each).collect()
    }
}
