//! Power, by simulating whole studies and fitting each as `analyze` would.

use itertools::{Itertools, iproduct};
use nalgebra::DVector;
use rayon::prelude::*;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

use super::residuals::simulate;
use super::{ALPHA, Cell, Design, Family, Fit, Observations, Response, bonferroni};

/// A study in which everyone walks every condition, and the truth about it.
#[derive(Debug, Clone, Serialize)]
pub struct Plan {
    /// The distribution of the measure.
    #[serde(skip)]
    pub family: Family,
    /// A typical participant's mean under each condition.
    pub means: Vec<f64>,
    /// The standard deviation of the participants' log means.
    pub participant_sd: f64,
    /// Theta, or the shape. In JSON an infinite theta is null.
    pub dispersion: f64,
    /// Trials under each condition.
    pub repetitions: u32,
    /// Layouts, which are taken in rotation and are equally hard.
    pub scenarios: usize,
    /// Larger values are censored here.
    pub limit: Option<f64>,
    /// The two conditions that are compared.
    #[serde(skip)]
    pub contrast: [usize; 2],
    /// With a margin, success is to show equivalence rather than a difference.
    pub margin: Option<f64>,
}

/// The power of one size of study.
#[derive(Debug, Clone, Serialize)]
pub struct Power {
    /// Its participants.
    pub participants: usize,
    /// The share of studies that succeeded, after Bonferroni's adjustment over all pairs.
    pub power: f64,
    /// Wilson's 95% interval for that share.
    pub power_ci95: [f64; 2],
    /// The share that succeeded without the adjustment.
    pub power_unadjusted: f64,
    /// The share in which any pair differed, after the adjustment.
    pub any_pair_differs: f64,
    /// Studies without a fit. They count as failures.
    pub studies_without_fit: usize,
}

impl Plan {
    /// Simulates so many `studies`. The result does not depend on the number of threads.
    pub fn power(&self, participants: usize, studies: usize, seed: u64) -> Power {
        let (groups, cells) = self.schedule(participants);
        let design = Design::new(&cells, self.family == Family::NegativeBinomial);
        let means = DVector::from_fn(cells.len(), |row, _| self.means[cells[row].condition]);
        let study = |index: usize| {
            let mut rng = crate::seed::rng(seed, "power", (participants << 32 | index) as u64);
            let values = simulate(
                self.family,
                &means,
                &groups,
                [self.participant_sd, self.dispersion],
                &mut rng,
            );
            let limit = self.limit.unwrap_or(f64::INFINITY);
            let responses = values
                .iter()
                .map(|&value| Response { value: value.min(limit), is_censored: value > limit });
            self.judge(design.as_ref()?, &cells, &groups, responses.collect())
        };
        let verdicts: Vec<_> = (0..studies).into_par_iter().filter_map(study).collect();
        let [power, power_unadjusted, any_pair_differs] = [0, 1, 2].map(|of| {
            verdicts.iter().filter(|verdict| verdict[of]).count() as f64 / studies as f64
        });
        Power {
            participants,
            power,
            power_ci95: wilson_interval(power, studies),
            power_unadjusted,
            any_pair_differs,
            studies_without_fit: studies - verdicts.len(),
        }
    }

    fn schedule(&self, participants: usize) -> (Vec<usize>, Vec<Cell>) {
        let trials = iproduct!(0..participants, 0..self.means.len(), 1..=self.repetitions);
        trials
            .map(|(participant, condition, repetition)| {
                let place =
                    participant + condition * self.repetitions as usize + repetition as usize;
                (participant, Cell { condition, scenario: place % self.scenarios, repetition })
            })
            .unzip()
    }

    /// Whether the contrast succeeds with and without adjustment, and whether any pair differs.
    fn judge(
        &self,
        design: &Design,
        cells: &[Cell],
        groups: &[usize],
        responses: Vec<Response>,
    ) -> Option<[bool; 3]> {
        // As in `analyze`, a condition without a single collision is fitted no ratio.
        let informed = (0..cells.len()).filter(|&row| !self.family.is_one_sided(responses[row]));
        let conditions = informed.map(|row| cells[row].condition).sorted().dedup().collect_vec();
        if !self.contrast.iter().all(|condition| conditions.contains(condition)) {
            return None;
        }
        let rows = (0..cells.len())
            .filter(|&row| conditions.contains(&cells[row].condition))
            .collect_vec();
        let design = match rows.len() == cells.len() {
            true => design.clone(),
            false => Design::new(
                &rows.iter().map(|&row| cells[row]).collect_vec(),
                self.family == Family::NegativeBinomial,
            )?,
        };
        let (groups, responses) = rows.iter().map(|&row| (groups[row], responses[row])).unzip();
        let data = Observations { design: design.matrix.clone(), groups, responses };
        let fit = Fit::new(self.family, &data).ok()?;
        let estimate = |[first, second]: [usize; 2]| fit.estimate(&design.contrast(first, second));
        let tests = self.means.len() * (self.means.len() - 1) / 2;
        let wanted = estimate(self.contrast);
        let p = self.margin.map_or(wanted.p(), |margin| wanted.equivalence_p(margin));
        let differs = |pair| bonferroni(estimate(pair).p(), tests) < ALPHA;
        Some([
            bonferroni(p, tests) < ALPHA,
            p < ALPHA,
            conditions.into_iter().array_combinations().any(differs),
        ])
    }
}

/// Wilson's 95% interval for a `share` of `count`.
pub fn wilson_interval(share: f64, count: usize) -> [f64; 2] {
    let pull = Normal::standard().inverse_cdf(ALPHA / 2.0).powi(2) / count as f64;
    let reach = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    [-reach, reach].map(|reach| ((share + pull / 2.0 + reach) / (1.0 + pull)).clamp(0.0, 1.0))
}
