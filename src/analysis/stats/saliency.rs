//! How well a saliency map predicts fixations: the eight metrics of Bylinskii et al. (2019).

use std::collections::HashSet;

use glam::{DVec2, UVec2};
use serde::Serialize;

use super::transport::earth_movers_distance;

/// For the earth mover's distance, larger maps are summed into blocks until no side is longer.
const EMD_CELLS: u32 = 32;

/// Where people looked in one picture.
pub struct Fixations {
    /// The picture's width and height.
    pub size_px: UVec2,
    /// The pixel of each fixation.
    pub own_px: Vec<UVec2>,
    /// The pixel of each fixation that was made on another picture.
    pub others_px: Vec<UVec2>,
    /// The sum of a Gaussian around each of the picture's own fixations, row by row.
    pub density: Vec<f64>,
}

/// A map's scores. Higher is better, but for `kl` and `emd`. The three AUC scores compare fixations
/// with every other pixel, not with a random sample, so they are the same in each run.
#[derive(Debug, Clone, Default, Serialize)]
pub struct SaliencyScores {
    /// The area under the curve whose thresholds are the values at the fixations.
    pub auc_judd: f64,
    /// The chance that a fixation is more salient than any pixel.
    pub auc_borji: f64,
    /// The chance that a fixation is more salient than another picture's, which a centre bias does
    /// not help with.
    pub auc_shuffled: Option<f64>,
    /// The mean z-score at the fixations.
    pub nss: f64,
    /// The map's correlation with the density of the fixations.
    pub cc: f64,
    /// The map's overlap with the density of the fixations.
    pub sim: f64,
    /// The map's divergence from the density of the fixations, in nats.
    pub kl: f64,
    /// The earth mover's distance from the map to the density of the fixations, in pixels.
    pub emd: f64,
}

impl Fixations {
    /// The picture must have at least one fixation of its own, and all must lie in it.
    pub fn new(size_px: UVec2, own_px: Vec<UVec2>, others_px: Vec<UVec2>, sigma_px: f64) -> Self {
        let mut density = vec![0.0; size_px.element_product() as usize];
        for at_px in &own_px {
            let across = gaussian(size_px.x, at_px.x, sigma_px);
            let down = gaussian(size_px.y, at_px.y, sigma_px);
            let rows = density.chunks_exact_mut(across.len()).zip(down);
            for (row, down) in rows.filter(|(_, down)| *down > 1e-30) {
                for (sum, across) in row.iter_mut().zip(&across) {
                    *sum += down * across;
                }
            }
        }
        Self { size_px, own_px, others_px, density }
    }

    /// Scores a map that is nowhere negative. A flat one has no correlation, and an NSS of 0.
    pub fn score(&self, saliency: &[f64]) -> SaliencyScores {
        let index = |at_px: &UVec2| (at_px.y * self.size_px.x + at_px.x) as usize;
        let at = |places_px: &[UVec2]| sorted(places_px.iter().map(|at_px| saliency[index(at_px)]));
        let positives = at(&self.own_px);
        let fixated: HashSet<_> = self.own_px.iter().map(index).collect();
        let others = (0..saliency.len()).filter(|pixel| !fixated.contains(pixel));
        let unfixated = sorted(others.map(|pixel| saliency[pixel]));
        let own_z = z_scores(saliency);
        let true_z = z_scores(&self.density);
        let own = shares(saliency);
        let truth = shares(&self.density);
        let pairs = own.iter().zip(&truth);
        SaliencyScores {
            auc_judd: auc_judd(&positives, &unfixated),
            auc_borji: chance_of_exceeding(&positives, &sorted(saliency.iter().copied())),
            auc_shuffled: (!self.others_px.is_empty())
                .then(|| chance_of_exceeding(&positives, &at(&self.others_px))),
            nss: self.own_px.iter().map(|at_px| own_z[index(at_px)]).sum::<f64>()
                / positives.len() as f64,
            cc: own_z.iter().zip(&true_z).map(|(a, b)| a * b).sum::<f64>() / own_z.len() as f64,
            sim: pairs.clone().map(|(own, truth)| own.min(*truth)).sum(),
            kl: pairs
                .clone()
                .map(|(own, truth)| truth * (f64::EPSILON + truth / (own + f64::EPSILON)).ln())
                .sum(),
            emd: self.emd(pairs.map(|(own, truth)| own - truth)),
        }
    }

    fn emd(&self, surpluses: impl Iterator<Item = f64>) -> f64 {
        let block_px = self.size_px.max_element().div_ceil(EMD_CELLS);
        let cells = self.size_px.map(|px| px.div_ceil(block_px));
        let mut masses = vec![(DVec2::ZERO, 0.0); cells.element_product() as usize];
        for (pixel, surplus) in (0..).zip(surpluses) {
            let cell = UVec2::new(pixel % self.size_px.x, pixel / self.size_px.x) / block_px;
            let (at_px, mass) = &mut masses[(cell.y * cells.x + cell.x) as usize];
            *at_px = (cell * block_px).as_dvec2();
            *mass += surplus;
        }
        earth_movers_distance(&masses)
    }
}

/// A Gaussian with a peak of 1, at each pixel of one side of a picture.
fn gaussian(side_px: u32, centre_px: u32, sigma_px: f64) -> Vec<f64> {
    let sigmas_away = |px: u32| f64::from(px.abs_diff(centre_px)) / sigma_px;
    (0..side_px).map(|px| (-0.5 * sigmas_away(px).powi(2)).exp()).collect()
}

fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable_by(f64::total_cmp);
    values
}

fn z_scores(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let sd = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64)
        .sqrt();
    values.iter().map(|value| if sd > 1e-9 * mean { (value - mean) / sd } else { 0.0 }).collect()
}

fn shares(values: &[f64]) -> Vec<f64> {
    let total: f64 = values.iter().sum();
    values
        .iter()
        .map(|value| if total > 0.0 { value / total } else { 1.0 / values.len() as f64 })
        .collect()
}

/// Ties count half.
fn chance_of_exceeding(positives: &[f64], sorted_negatives: &[f64]) -> f64 {
    let halves = |value: &f64| {
        sorted_negatives.partition_point(|other| other < value)
            + sorted_negatives.partition_point(|other| other <= value)
    };
    positives.iter().map(halves).sum::<usize>() as f64
        / (2 * positives.len() * sorted_negatives.len()) as f64
}

fn auc_judd(sorted_positives: &[f64], sorted_negatives: &[f64]) -> f64 {
    let reaching = |values: &[f64], threshold: &f64| {
        1.0 - values.partition_point(|value| value < threshold) as f64 / values.len().max(1) as f64
    };
    let curve = sorted_positives.iter().rev().map(|threshold| {
        DVec2::new(reaching(sorted_negatives, threshold), reaching(sorted_positives, threshold))
    });
    let curve = Vec::from_iter([DVec2::ZERO].into_iter().chain(curve).chain([DVec2::ONE]));
    curve.array_windows().map(|[from, to]| (to.x - from.x) * from.y.midpoint(to.y)).sum()
}
