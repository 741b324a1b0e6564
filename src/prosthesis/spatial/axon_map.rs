//! The axon map model (Beyeler et al. 2019): a cell also fires when its axon passes an electrode.
//!
//! A sample's brightness is the largest w F along its axon, where F is the scoreboard and w a
//! Gaussian of the path's length. In logarithms each point of a bundle is a straight line in the
//! sample's place along it, so one pass over their upper envelope serves all the bundle's samples.

use glam::{DVec2, Vec2};
use rayon::prelude::*;

use super::super::Grid;
use super::super::implant::index_of;
use super::bundles::bundle_deg;
use super::spread::{Spread, gaussian};
use crate::frame::Eye;

const BUNDLES: u32 = 1000;
/// Points of an axon with less weight than this are left out. A few stay in for other samples'
/// sake, and each adds less than this share of its own brightness.
const MIN_WEIGHT: f64 = 1e-3;

/// One sample of the grid, and the nearest point of any bundle.
struct Cell {
    sample: u32,
    point: u32,
    /// From the start of its strand, in units of lambda.
    along: f32,
}

pub(super) struct AxonMap {
    spread: Spread,
    /// For each point, from the start of its strand, in units of lambda.
    along: Vec<f32>,
    /// In the order of their points.
    cells: Vec<Cell>,
    /// The first point of each used piece of a bundle, and its number of cells.
    strands: Vec<(usize, usize)>,
    samples: usize,
}

impl AxonMap {
    pub fn new(
        positions_um: &[Vec2],
        [rho_um, lambda_um]: [f32; 2],
        eye: Eye,
        grid: &Grid,
    ) -> Result<Self, String> {
        let (points_um, paths_um) = bundles_um(eye, grid);
        if points_um.is_empty() {
            return Err("no nerve fibre runs through that part of the visual field".into());
        }
        let index = index_of(&points_um);
        let nearest = |(sample, at_um): (usize, &Vec2)| {
            let point = index.nearest_neighbor(at_um.to_array()).expect("there are points").data;
            (point, sample as u32, paths_um[point] + f64::from(at_um.distance(points_um[point])))
        };
        let mut ends = Vec::from_par_iter(grid.points_um.par_iter().enumerate().map(nearest));
        ends.sort_unstable_by_key(|&(point, sample, _)| (point, sample));

        let (lambda_um, kernel) = (f64::from(lambda_um), gaussian(rho_um));
        let (longest_um, electrodes) =
            (lambda_um * (-2.0 * MIN_WEIGHT.ln()).sqrt(), index_of(positions_um));
        let is_reached = |at_um: &Vec2| {
            electrodes
                .nearest_neighbor(at_um.to_array())
                .is_some_and(|near| at_um.distance((*near.geom()).into()) < kernel.reach_um)
        };
        let (mut used_um, mut along, mut cells, mut strands) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        ends.retain(|&(point, _, path_um)| path_um - paths_um[point] < longest_um);
        for strand in ends
            .chunk_by(|a, b| paths_um[b.0] - paths_um[a.0] < longest_um.min(BUNDLE_GAP_UM / 2.0))
        {
            let (head, last) = (strand[0].0, strand[strand.len() - 1].0);
            let first = paths_um.partition_point(|&path_um| {
                path_um < paths_um[head] - longest_um.min(BUNDLE_GAP_UM / 2.0)
            });
            let kept =
                Vec::from_iter((first..=last).filter(|&point| is_reached(&points_um[point])));
            let in_lambdas = |path_um: f64| ((path_um - paths_um[head]) / lambda_um) as f32;
            let before = cells.len();
            cells.extend(strand.iter().filter_map(|&(point, sample, path_um)| {
                let nearest = kept.partition_point(|&other| other <= point).checked_sub(1)?;
                (path_um - paths_um[kept[nearest]] < longest_um).then(|| Cell {
                    sample,
                    point: (used_um.len() + nearest) as u32,
                    along: in_lambdas(path_um),
                })
            }));
            strands.push((used_um.len(), cells.len() - before));
            used_um.extend(kept.iter().map(|&point| points_um[point]));
            along.extend(kept.iter().map(|&point| in_lambdas(paths_um[point])));
        }
        let spread = Spread::new(positions_um, &kernel, &used_um)?;
        Ok(Self { spread, along, cells, strands, samples: grid.points_um.len() })
    }

    /// The amplitudes must not be negative.
    pub fn brightness(&self, amplitudes: &[f32]) -> Vec<f32> {
        let mut logs = self.spread.sum(amplitudes);
        ln_each(&mut logs);
        let (mut found, mut cells, mut hull) =
            (vec![DARK; self.samples], self.cells.as_slice(), Vec::new());
        for &(first, count) in &self.strands {
            let own;
            (own, cells) = cells.split_at(count);
            sweep(first, own, (&self.along, &logs), &mut hull, &mut found);
        }
        exp_each(&mut found);
        found
    }
}

/// Far more than any bundle's length, so that one rising scale holds them all apart.
const BUNDLE_GAP_UM: f64 = 1e6;
/// The logarithm of what counts as no light.
const DARK: f32 = -60.0;

/// The points of all bundles that come near the grid, and the length of the path to each.
fn bundles_um(eye: Eye, grid: &Grid) -> (Vec<Vec2>, Vec<f64>) {
    let [a, b] = grid.corners_deg;
    let (mut points_um, mut paths_um) = (Vec::new(), Vec::new());
    for number in 0..BUNDLES {
        let bundle = bundle_deg(-180.0 + 360.0 * f64::from(number) / f64::from(BUNDLES - 1), eye);
        let (min, max) = bundle
            .iter()
            .fold((DVec2::MAX, DVec2::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        if bundle.len() > 10 && max.cmpge(a.min(b)).all() && min.cmple(a.max(b)).all() {
            let (mut path_um, mut last_um) = (f64::from(number) * BUNDLE_GAP_UM, None);
            for at_um in bundle.into_iter().map(|at_deg| grid.retinotopy.to_um(at_deg)) {
                path_um += last_um.replace(at_um).map_or(0.0, |last_um| at_um.distance(last_um));
                points_um.push(at_um.as_vec2());
                paths_um.push(path_um);
            }
        }
    }
    (points_um, paths_um)
}

/// A point that is the brightest for some cells.
#[derive(Clone, Copy)]
struct Peak {
    along: f32,
    log: f32,
    /// From here on it outshines the peak before it.
    from: f32,
}

/// Gives each cell of a strand the logarithm of its brightness.
#[inline]
fn sweep(
    first: usize,
    cells: &[Cell],
    (along, logs): (&[f32], &[f32]),
    hull: &mut Vec<Peak>,
    found: &mut [f32],
) {
    hull.clear();
    let (mut next, mut best) = (first, 0);
    for cell in cells {
        while next <= cell.point as usize {
            let mut peak = Peak { along: along[next], log: logs[next], from: f32::NEG_INFINITY };
            while let Some(top) = hull.last() {
                peak.from = 0.5 * (top.along + peak.along)
                    + (top.log - peak.log) / (peak.along - top.along);
                if peak.from > top.from {
                    break;
                }
                hull.pop();
                peak.from = f32::NEG_INFINITY;
            }
            hull.push(peak);
            next += 1;
        }
        best = best.min(hull.len() - 1);
        while hull.get(best + 1).is_some_and(|later| later.from <= cell.along) {
            best += 1;
        }
        while hull[best].from > cell.along {
            best -= 1;
        }
        found[cell.sample as usize] =
            hull[best].log - 0.5 * (cell.along - hull[best].along).powi(2);
    }
}

#[multiversion::multiversion(targets = "simd")]
fn ln_each(values: &mut [f32]) {
    use std::f32::consts::{FRAC_1_SQRT_2, LN_2};
    // The standard library's logarithm does not vectorise. This series is good to 1e-7.
    for value in values {
        let shifted = value.max(DARK.exp()).to_bits() as i32 - FRAC_1_SQRT_2.to_bits() as i32;
        let mantissa = f32::from_bits((shifted & 0x7f_ffff) as u32 + FRAC_1_SQRT_2.to_bits());
        let ratio = (mantissa - 1.0) / (mantissa + 1.0);
        let square = ratio * ratio;
        *value = (shifted >> 23) as f32 * LN_2
            + 2.0 * ratio * (1.0 + square * (1.0 / 3.0 + square * (0.2 + square / 7.0)));
    }
}

#[multiversion::multiversion(targets = "simd")]
fn exp_each(values: &mut [f32]) {
    use std::f32::consts::{LN_2, LOG2_E};
    /// Adding this leaves a small number, rounded, in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    for value in values {
        let rounded = *value * LOG2_E + ROUNDER;
        let rest = *value - (rounded - ROUNDER) * LN_2;
        let series = [6.0, 5.0, 4.0, 3.0, 2.0, 1.0]
            .into_iter()
            .fold(1.0, |sum, term: f32| 1.0 + sum * rest * term.recip());
        let power = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
        *value = if *value > DARK { series * power } else { 0.0 };
    }
}

/// Blurs the columns near the horizontal meridian, where the bundles' seam would show as a line.
pub(super) fn blend_meridian(
    brightness: &mut [f32],
    [top_deg, bottom_deg]: [f64; 2],
    columns: usize,
    width_deg: f64,
) {
    let rows = brightness.len() / columns;
    if width_deg == 0.0 || rows < 2 {
        return;
    }
    let step_deg = (top_deg - bottom_deg) / (rows - 1) as f64;
    let gaussian = |deg: f64| (-0.5 * (deg / width_deg).powi(2)).exp();
    let reach = (4.0 * width_deg / step_deg).round() as isize;
    // Beyond the grid its edge rows repeat.
    let taps = (-reach..=reach).map(|offset| (offset, gaussian(offset as f64 * step_deg)));
    let (sharp, total) = (brightness.to_vec(), taps.clone().map(|(_, tap)| tap).sum::<f64>());
    for (y, row) in brightness.chunks_exact_mut(columns).enumerate() {
        let share = gaussian(top_deg - y as f64 * step_deg);
        if share < 1e-5 {
            continue;
        }
        let mut weights = vec![0.0; rows];
        weights[y] = 1.0 - share;
        taps.clone().for_each(|(offset, tap)| {
            weights[y.saturating_add_signed(offset).min(rows - 1)] += share * tap / total
        });
        row.fill(0.0);
        for (other, weight) in
            sharp.chunks_exact(columns).zip(weights).filter(|(_, weight)| *weight > 0.0)
        {
            row.iter_mut().zip(other).for_each(|(sum, value)| *sum += weight as f32 * value);
        }
    }
}
