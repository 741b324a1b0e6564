//! Checks of a fit against data simulated from it, after Hartig's DHARMa.

use itertools::Itertools;
use nalgebra::DVector;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::Serialize;
use statrs::distribution::Uniform;
use statrs::stats_tests::NaNPolicy;
use statrs::stats_tests::ks_test::{KSOneSampleAlternativeMethod, ks_onesample};

use super::{Family, Fit, Observations};
use crate::frame::seed::Rng;

const SIMULATIONS: usize = 1000;

/// A statistic of the data over its mean in the simulations.
#[derive(Debug, Clone, Serialize)]
pub struct Discrepancy {
    /// The observed statistic over the expected one.
    pub ratio: f64,
    /// The two-sided p-value.
    pub p: f64,
}

/// How well a model describes its data.
#[derive(Debug, Clone, Serialize)]
pub struct Diagnostics {
    /// How many data sets were simulated, each with new random intercepts.
    pub simulations: usize,
    /// Each response's quantile among its simulations. A right model makes them uniform.
    #[serde(skip)]
    pub residuals: Vec<f64>,
    /// Each response's mean by the fixed effects.
    #[serde(skip)]
    pub predictions: Vec<f64>,
    /// The Kolmogorov-Smirnov test of the residuals' uniformity.
    pub uniformity_p: Option<f64>,
    /// The variance about the predictions.
    pub dispersion: Option<Discrepancy>,
    /// The number of zeros, for counts.
    pub zero_inflation: Option<Discrepancy>,
    /// Responses beyond all their simulations.
    pub outliers: usize,
}

impl Diagnostics {
    /// Whether any of the tests fails, allowing for their number.
    pub fn shows_misfit(&self) -> bool {
        let tests =
            [&self.dispersion, &self.zero_inflation].into_iter().flatten().map(|test| test.p);
        let ps = tests.chain(self.uniformity_p).collect_vec();
        ps.iter().any(|&p| super::bonferroni(p, ps.len()) < super::ALPHA)
    }

    /// Checks a fit of responses that are not censored.
    pub fn of(fit: &Fit, data: &Observations, rng: &mut Rng) -> Self {
        let predictions = (&data.design * &fit.coefficients).map(f64::exp);
        let observed = DVector::from_fn(predictions.len(), |row, _| data.responses[row].value);
        let statistics = |values: &DVector<f64>| {
            [
                (values - &predictions).variance(),
                values.iter().filter(|&&value| value == 0.0).count() as f64,
            ]
        };
        let mut places = vec![[0_usize; 2]; observed.len()];
        let mut simulated = Vec::new();
        for _ in 0..SIMULATIONS {
            let values = simulate(
                fit.family,
                &predictions,
                &data.groups,
                [fit.group_sd, fit.dispersion],
                rng,
            );
            for (row, [below, equal]) in places.iter_mut().enumerate() {
                *below += usize::from(values[row] < observed[row]);
                *equal += usize::from(values[row] == observed[row]);
            }
            simulated.push(statistics(&values));
        }
        let compare = |of: usize| {
            let found = statistics(&observed)[of];
            let mean = simulated.iter().map(|each| each[of]).sum::<f64>() / SIMULATIONS as f64;
            let at_most = simulated.iter().filter(|each| each[of] <= found).count();
            let at_least = simulated.iter().filter(|each| each[of] >= found).count();
            let tail = (at_most.min(at_least) + 1) as f64 / (SIMULATIONS + 1) as f64;
            (mean > 0.0).then(|| Discrepancy { ratio: found / mean, p: (2.0 * tail).min(1.0) })
        };
        // Ties are broken at random, or counts could not look uniform.
        let quantile = |&[below, equal]: &[usize; 2]| {
            (below as f64 + rng.random::<f64>() * (equal + 1) as f64) / (SIMULATIONS + 1) as f64
        };
        let residuals = places.iter().map(quantile).collect_vec();
        let method = KSOneSampleAlternativeMethod::TwoSidedAsymptotic;
        let test = ks_onesample(residuals.clone(), &Uniform::standard(), method, NaNPolicy::Error);
        Self {
            simulations: SIMULATIONS,
            uniformity_p: test.ok().map(|(_, p)| p.clamp(0.0, 1.0)),
            dispersion: compare(0),
            zero_inflation: compare(1).filter(|_| fit.family == Family::NegativeBinomial),
            outliers: places
                .iter()
                .filter(|&&place| place == [0, 0] || place[0] == SIMULATIONS)
                .count(),
            residuals,
            predictions: predictions.as_slice().into(),
        }
    }
}

/// New responses about these means, from new groups.
pub(super) fn simulate(
    family: Family,
    means: &DVector<f64>,
    groups: &[usize],
    [group_sd, dispersion]: [f64; 2],
    rng: &mut Rng,
) -> DVector<f64> {
    let count = groups.iter().max().map_or(0, |last| last + 1);
    let factors =
        (0..count).map(|_| (group_sd * rng.sample::<f64, _>(StandardNormal)).exp()).collect_vec();
    DVector::from_fn(means.len(), |row, _| {
        family.draw(means[row] * factors[groups[row]], dispersion, rng)
    })
}
