//! The axon map model (Beyeler et al. 2019): a cell also fires when its axon passes an electrode.
//!
//! A sample's brightness is the largest w F along its axon, where F is the scoreboard and w a
//! Gaussian of the path's length. In logarithms each point of a bundle is a straight line in the
//! sample's place along it, so one pass over their upper envelope serves all the bundle's samples.

use garde::Validate;
use glam::{DVec2, Vec2};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bundles::bundle_deg;
use super::meridian::MeridianBlend;
use super::spread::{Spread, gaussian};
use crate::frame::Eye;
use crate::prosthesis::nearest::Nearest;
use crate::prosthesis::{Grid, ProsthesisError};

const BUNDLES: u32 = 1000;
/// Far more than any bundle's length, so that one rising scale of paths holds all bundles apart.
const BUNDLE_GAP_UM: f64 = 1e6;
/// Points of an axon with less weight than this are left out. A few stay in for other samples'
/// sake, and each adds less than this share of its own brightness.
const MIN_WEIGHT: f64 = 1e-3;
/// The logarithm of what counts as no light.
const DARK: f32 = -60.0;

/// The settings of the axon map.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(default, deny_unknown_fields)]
pub struct Axons {
    /// The standard deviation of a streak, along the fibre.
    #[garde(range(min = 10.0, max = 10_000.0))]
    pub lambda_um: f32,
    /// The width of the blur over the horizontal meridian, or 0 for none.
    #[garde(range(min = 0.0, max = 10.0))]
    pub meridian_blend_deg: f32,
}

impl Default for Axons {
    fn default() -> Self {
        Self { lambda_um: 500.0, meridian_blend_deg: 0.0 }
    }
}

/// The points of all bundles that come near a grid, each bundle from the optic disc outward.
struct Bundles {
    points_um: Vec<Vec2>,
    /// The length of the path to each point, plus [`BUNDLE_GAP_UM`] for each earlier bundle.
    paths_um: Vec<f64>,
}

/// Where the axon of one sample's cell joins a bundle.
struct Junction {
    sample: u32,
    /// The nearest point of any bundle.
    point: usize,
    /// The length of the path to the cell, on the scale of [`Bundles::paths_um`].
    path_um: f64,
}

impl Bundles {
    fn near(grid: &Grid, eye: Eye) -> Self {
        let [top_left, bottom_right] = grid.corners_deg;
        let grid_min = top_left.min(bottom_right);
        let grid_max = top_left.max(bottom_right);
        let mut bundles = Self { points_um: Vec::new(), paths_um: Vec::new() };
        for number in 0..BUNDLES {
            let start_deg = -180.0 + 360.0 * f64::from(number) / f64::from(BUNDLES - 1);
            let bundle = bundle_deg(start_deg, eye);
            let min = bundle.iter().copied().fold(DVec2::MAX, DVec2::min);
            let max = bundle.iter().copied().fold(DVec2::MIN, DVec2::max);
            let is_near = max.cmpge(grid_min).all() && min.cmple(grid_max).all();
            if bundle.len() <= 10 || !is_near {
                continue;
            }
            let mut path_um = f64::from(number) * BUNDLE_GAP_UM;
            let mut last_um = grid.retinotopy.to_um(bundle[0]);
            for at_deg in bundle {
                let at_um = grid.retinotopy.to_um(at_deg);
                path_um += at_um.distance(last_um);
                last_um = at_um;
                bundles.points_um.push(at_um.as_vec2());
                bundles.paths_um.push(path_um);
            }
        }
        bundles
    }

    /// The junctions of the samples that lie within `reach_um` of a bundle, in the order of their
    /// points.
    fn junctions(&self, grid: &Grid, reach_um: f64) -> Vec<Junction> {
        let nearest = Nearest::new(&self.points_um);
        let junction = |(sample, &at_um): (usize, &Vec2)| {
            let point = nearest.index(at_um).expect("there are points");
            let path_um = self.paths_um[point] + f64::from(at_um.distance(self.points_um[point]));
            Junction { sample: sample as u32, point, path_um }
        };
        let mut junctions = Vec::from_par_iter(grid.points_um.par_iter().enumerate().map(junction));
        junctions.sort_unstable_by_key(|junction| (junction.point, junction.sample));
        junctions.retain(|junction| junction.path_um - self.paths_um[junction.point] < reach_um);
        junctions
    }
}

/// The ganglion cell at one sample of the grid.
struct Cell {
    sample: u32,
    /// The last of the used points that the cell's axon passes, counting from the optic disc.
    point: u32,
    /// The distance from the head of the cell's strand, in units of lambda.
    along: f32,
}

/// A piece of a bundle whose cells are near enough to share points.
struct Strand {
    first_point: usize,
    cell_count: usize,
}

/// The axon map of one implant on one grid. It uses only the points that an electrode reaches.
pub(super) struct AxonMap {
    /// The scoreboard at each used point.
    spread: Spread,
    /// Each used point's distance from the head of its strand, in units of lambda.
    along: Vec<f32>,
    /// The cells, in the order of their points.
    cells: Vec<Cell>,
    strands: Vec<Strand>,
    sample_count: usize,
    meridian_blend: MeridianBlend,
}

impl AxonMap {
    pub fn new(
        positions_um: &[Vec2],
        rho_um: f32,
        settings: &Axons,
        eye: Eye,
        grid: &Grid,
    ) -> Result<Self, ProsthesisError> {
        let bundles = Bundles::near(grid, eye);
        let Bundles { points_um, paths_um } = &bundles;
        if points_um.is_empty() {
            return Err(ProsthesisError::NoNerveFibre);
        }
        let lambda_um = f64::from(settings.lambda_um);
        let longest_um = lambda_um * (-2.0 * MIN_WEIGHT.ln()).sqrt();
        let kernel = gaussian(rho_um);
        let electrodes = Nearest::new(positions_um);
        let is_reached = |&point: &usize| {
            let at_um = points_um[point];
            let nearest = electrodes.index(at_um);
            nearest.is_some_and(|index| at_um.distance(positions_um[index]) < kernel.reach_um)
        };
        let share_points =
            |a: &Junction, b: &Junction| paths_um[b.point] - paths_um[a.point] < longest_um;

        let mut used_um = Vec::new();
        let mut along = Vec::new();
        let mut cells = Vec::new();
        let mut strands = Vec::new();
        for junctions in bundles.junctions(grid, longest_um).chunk_by(share_points) {
            let head_um = paths_um[junctions[0].point];
            let in_lambdas = |path_um: f64| ((path_um - head_um) / lambda_um) as f32;
            let first = paths_um.partition_point(|&path_um| path_um < head_um - longest_um);
            let last = junctions[junctions.len() - 1].point;
            let used = Vec::from_iter((first..=last).filter(is_reached));

            let first_point = used_um.len();
            let first_cell = cells.len();
            for &Junction { sample, point, path_um } in junctions {
                let passed = used.partition_point(|&other| other <= point);
                if passed > 0 && path_um - paths_um[used[passed - 1]] < longest_um {
                    let point = (first_point + passed - 1) as u32;
                    cells.push(Cell { sample, point, along: in_lambdas(path_um) });
                }
            }
            strands.push(Strand { first_point, cell_count: cells.len() - first_cell });
            used_um.extend(used.iter().map(|&point| points_um[point]));
            along.extend(used.iter().map(|&point| in_lambdas(paths_um[point])));
        }
        Ok(Self {
            spread: Spread::new(positions_um, &kernel, &used_um)?,
            along,
            cells,
            strands,
            sample_count: grid.points_um.len(),
            meridian_blend: MeridianBlend::new(settings.meridian_blend_deg, grid),
        })
    }

    /// The brightness at each sample. The amplitudes must not be negative.
    pub fn brightness(&self, amplitudes: &[f32]) -> Vec<f32> {
        let mut logs = self.spread.sum(amplitudes);
        ln_each(&mut logs);
        let mut found = vec![DARK; self.sample_count];
        let mut hull = Vec::new();
        let mut later_cells = self.cells.as_slice();
        for strand in &self.strands {
            let (cells, later) = later_cells.split_at(strand.cell_count);
            later_cells = later;
            sweep(strand.first_point, cells, &self.along, &logs, &mut hull, &mut found);
        }
        exp_each(&mut found);
        self.meridian_blend.apply(&mut found);
        found
    }
}

/// A point that is the brightest for some cells.
#[derive(Clone, Copy)]
struct Peak {
    along: f32,
    log: f32,
    /// The place along the strand from which this peak outshines the one before it.
    from: f32,
}

/// Gives each cell of a strand the logarithm of its brightness. `hull` is room for the peaks of
/// the upper envelope, which grows as the sweep passes each point.
#[inline]
fn sweep(
    first_point: usize,
    cells: &[Cell],
    along: &[f32],
    logs: &[f32],
    hull: &mut Vec<Peak>,
    found: &mut [f32],
) {
    hull.clear();
    let mut next = first_point;
    let mut best = 0;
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
