//! The first stage: each participant's total under each condition, and how hard those trials were.
//!
//! People meet different scenarios under different conditions, and may lack a repetition. So a
//! log-linear model with a fixed effect for each participant, condition and scenario, and a slope
//! for the repetition, gives each trial a relative difficulty.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct, izip};
use nalgebra::{DMatrix, DVector};

use super::Observation;
use crate::analysis::stats::Family;

/// Each count is raised by this share of the mean count, so that a scenario in which nobody
/// collided has a finite effect.
const ADDED_SHARE: f64 = 0.01;
const MAX_ITERATIONS: usize = 50;

/// One participant's trials under one condition.
#[derive(Debug, Clone)]
pub(super) struct Tally {
    /// The sum of the trials' values.
    pub total: f64,
    /// The sum of the trials' difficulties, to which the total is expected to be proportional.
    pub exposure: f64,
    /// The number of trials.
    pub trials: f64,
    /// The number of censored trials.
    pub censored: f64,
    /// The trials' mean in each of the model's columns for scenarios and the repetition.
    pub covariates: DVector<f64>,
}

impl Tally {
    /// The mean value, had the trials been equally hard.
    pub fn rate(&self) -> f64 {
        self.total / self.exposure
    }

    /// Whether two tallies are of the same scenarios and repetitions, whatever their values.
    pub fn has_same_design(&self, other: &Self) -> bool {
        self.trials == other.trials && self.covariates == other.covariates
    }
}

/// The tallies, and what is known of the effects that they allow for.
pub(super) struct Allowance {
    /// By condition, then by participant.
    tallies: BTreeMap<usize, BTreeMap<usize, Tally>>,
    /// The model's normal matrix with equal weights.
    information: DMatrix<f64>,
    /// The covariance of the model's effects, if each trial had a variance of 1.
    pub covariance: DMatrix<f64>,
}

impl Allowance {
    /// Estimates the difficulties from differences between each participant's own trials.
    pub fn within_participants(family: Family, observations: &[Observation]) -> Self {
        Self::new(family, observations, |one| one.participant)
    }

    /// Estimates the difficulties from all differences, for conditions that different people
    /// walked.
    pub fn across_participants(family: Family, observations: &[Observation]) -> Self {
        Self::new(family, observations, |_| 0)
    }

    fn new(family: Family, observations: &[Observation], block: fn(&Observation) -> usize) -> Self {
        let model = Model::new(observations, block);
        let values = observations.iter().map(|one| one.response.value).collect_vec();
        let logs = values.iter().map(|value| value.ln()).collect_vec();
        let equal = vec![1.0; values.len()];
        let information = model.information(&equal);
        let covariance = pseudo_inverse(&information, &equal);
        let effects = match family {
            Family::Gamma => &covariance * model.score(&equal, &logs),
            Family::NegativeBinomial => model.poisson_effects(&values),
        };

        let mut tallies = BTreeMap::<_, BTreeMap<_, _>>::new();
        let mut adjusted_logs = BTreeMap::<_, Vec<_>>::new();
        for (one, row, log) in izip!(observations, &model.rows, logs) {
            let [_condition, covariates @ ..] = row;
            let log_difficulty = dot(covariates, &effects);
            let under_condition = tallies.entry(one.cell.condition).or_default();
            let tally = under_condition.entry(one.participant).or_insert_with(|| Tally {
                total: 0.0,
                exposure: 0.0,
                trials: 0.0,
                censored: 0.0,
                covariates: DVector::zeros(model.columns),
            });
            tally.total += one.response.value;
            tally.exposure += log_difficulty.exp();
            tally.trials += 1.0;
            tally.censored += f64::from(one.response.is_censored);
            add(&mut tally.covariates, covariates, 1.0);
            let cell = (one.cell.condition, one.participant);
            adjusted_logs.entry(cell).or_default().push(log - log_difficulty);
        }
        let log_variance = match family {
            Family::Gamma => pooled_variance(adjusted_logs.values()),
            Family::NegativeBinomial => 0.0,
        };
        for tally in tallies.values_mut().flat_map(BTreeMap::values_mut) {
            tally.covariates /= tally.trials;
            // The log of a mean of few amounts falls short by about this much, which would
            // otherwise favour the condition with fewer trials.
            tally.exposure *= (-log_variance / (2.0 * tally.trials)).exp();
        }
        Self { tallies, information, covariance }
    }

    /// Each participant's tally under a condition that has observations.
    pub fn under(&self, condition: usize) -> &BTreeMap<usize, Tally> {
        &self.tallies[&condition]
    }

    /// Whether the design tells the effect of these covariates from the effects of the conditions.
    pub fn can_estimate(&self, covariates: &DVector<f64>) -> bool {
        let projected = &self.information * (&self.covariance * covariates);
        (projected - covariates).norm() < 1e-6
    }
}

/// A column of the model, and a trial's value in it.
type Entry = (usize, f64);

fn dot(entries: &[Entry], effects: &DVector<f64>) -> f64 {
    entries.iter().map(|&(column, value)| value * effects[column]).sum()
}

fn add(sum: &mut DVector<f64>, entries: &[Entry], weight: f64) {
    for &(column, value) in entries {
        sum[column] += weight * value;
    }
}

/// A linear model in which each block of rows has an intercept of its own. The intercepts are
/// absorbed by centring, so their number costs nothing.
struct Model {
    /// Each trial's condition, scenario and repetition.
    rows: Vec<[Entry; 3]>,
    /// The rows of each block.
    blocks: Vec<Vec<usize>>,
    columns: usize,
}

impl Model {
    fn new(observations: &[Observation], block: fn(&Observation) -> usize) -> Self {
        let cells = || observations.iter().map(|one| one.cell);
        let conditions = cells().map(|cell| cell.condition + 1).max().unwrap_or(0);
        let scenarios = cells().map(|cell| cell.scenario + 1).max().unwrap_or(0);
        let last_repetition = cells().map(|cell| cell.repetition).fold(1, u32::max);
        let rows = cells().map(|cell| {
            [
                (cell.condition, 1.0),
                (conditions + cell.scenario, 1.0),
                (conditions + scenarios, f64::from(cell.repetition) / f64::from(last_repetition)),
            ]
        });
        let mut blocks = BTreeMap::<_, Vec<_>>::new();
        for (row, one) in observations.iter().enumerate() {
            blocks.entry(block(one)).or_default().push(row);
        }
        Self {
            rows: rows.collect(),
            blocks: blocks.into_values().collect(),
            columns: conditions + scenarios + 1,
        }
    }

    /// The left side of the normal equations.
    fn information(&self, weights: &[f64]) -> DMatrix<f64> {
        let mut information = DMatrix::zeros(self.columns, self.columns);
        for block in &self.blocks {
            let mut sum = DVector::zeros(self.columns);
            for &row in block {
                let entries = &self.rows[row];
                add(&mut sum, entries, weights[row]);
                for (&(down, left), &(across, right)) in iproduct!(entries, entries) {
                    information[(down, across)] += weights[row] * left * right;
                }
            }
            let weight: f64 = block.iter().map(|&row| weights[row]).sum();
            information.ger(-1.0 / weight, &sum, &sum, 1.0);
        }
        information
    }

    /// The right side of the normal equations.
    fn score(&self, weights: &[f64], values: &[f64]) -> DVector<f64> {
        let mut score = DVector::zeros(self.columns);
        for (row, centred) in self.centred(weights, values).into_iter().enumerate() {
            add(&mut score, &self.rows[row], weights[row] * centred);
        }
        score
    }

    /// Each value less the weighted mean of its block.
    fn centred(&self, weights: &[f64], values: &[f64]) -> Vec<f64> {
        let mut centred = values.to_vec();
        for block in &self.blocks {
            let weight: f64 = block.iter().map(|&row| weights[row]).sum();
            let total: f64 = block.iter().map(|&row| weights[row] * values[row]).sum();
            for &row in block {
                centred[row] -= total / weight;
            }
        }
        centred
    }

    /// Poisson regression, by iteratively reweighted least squares.
    fn poisson_effects(&self, counts: &[f64]) -> DVector<f64> {
        let mean_count = counts.iter().sum::<f64>() / counts.len() as f64;
        let mut effects = DVector::zeros(self.columns);
        if counts.iter().all(|&count| count == 0.0) {
            return effects;
        }
        let raised = counts.iter().map(|count| count / mean_count + ADDED_SHARE).collect_vec();
        let mut means = raised.iter().map(|count| count.midpoint(1.0)).collect_vec();
        for _ in 0..MAX_ITERATIONS {
            let working =
                izip!(&raised, &means).map(|(count, mean)| mean.ln() + count / mean - 1.0);
            let working = working.collect_vec();
            let inverse = pseudo_inverse(&self.information(&means), &means);
            let next = inverse * self.score(&means, &working);
            let has_settled = (&next - &effects).amax() < 1e-7;
            effects = next;
            if has_settled {
                break;
            }
            let unexplained =
                izip!(&working, &self.rows).map(|(log, row)| log - dot(row, &effects));
            let residuals = self.centred(&means, &unexplained.collect_vec());
            means = izip!(working, residuals).map(|(log, rest)| (log - rest).exp()).collect();
        }
        effects
    }
}

/// Inverts a normal matrix in the directions that the design informs, and gives zero in the others.
fn pseudo_inverse(information: &DMatrix<f64>, weights: &[f64]) -> DMatrix<f64> {
    let negligible = 1e-11 * weights.iter().sum::<f64>();
    let mut eigen = information.clone().symmetric_eigen();
    for value in &mut eigen.eigenvalues {
        *value = if *value > negligible { value.recip() } else { 0.0 };
    }
    eigen.recompose()
}

/// The variance of values about the mean of their own cell, or 0 if no cell has two.
fn pooled_variance<'a>(cells: impl Iterator<Item = &'a Vec<f64>>) -> f64 {
    let mut squares = 0.0;
    let mut df = 0;
    for values in cells {
        squares += super::student::sum_of_squares(values);
        df += values.len() - 1;
    }
    squares / df.max(1) as f64
}
