//! A sum of one round kernel for each electrode, at any points of the retina.

use std::ops::Range;

use glam::Vec2;

use crate::frame::Rect;
use crate::prosthesis::ProsthesisError;

/// A Gaussian ends where it falls below this share of its peak. For PRIMA at the default rho, all
/// that is left out adds up to less than 1e-5 of the brightest percept.
const CUTOFF: f32 = 1e-6;
/// This many weights take half a gigabyte.
const MAX_WEIGHTS: usize = 1 << 27;
/// Points are tested for being in reach a block at a time, and blocks a group at a time.
const POINTS_PER_BLOCK: usize = 32;
const BLOCKS_PER_GROUP: usize = 64;
/// The floats in one of the processor's vectors.
const LANES: usize = 8;

/// A weight for each squared distance within a reach.
pub(super) struct Kernel<F: Fn(f32) -> f32> {
    pub reach_um: f32,
    pub weight: F,
}

/// The scoreboard model's phosphene (Beyeler et al. 2019). `rho_um` is its standard deviation.
pub(super) fn gaussian(rho_um: f32) -> Kernel<impl Fn(f32) -> f32> {
    Kernel {
        reach_um: rho_um * (-2.0 * CUTOFF.ln()).sqrt(),
        weight: move |squared_um2: f32| (squared_um2 / (-2.0 * rho_um * rho_um)).exp(),
    }
}

impl<F: Fn(f32) -> f32> Kernel<F> {
    /// The sum at each point for a single frame, holding only one phosphene in memory at a time.
    pub fn sum_once(
        &self,
        positions_um: &[Vec2],
        points_um: &[Vec2],
        amplitudes: &[f32],
    ) -> Vec<f32> {
        let points = Points::new(points_um);
        let mut sums = vec![0.0; points_um.len()];
        for (&centre_um, &amplitude) in positions_um.iter().zip(amplitudes) {
            if amplitude != 0.0 {
                add(&self.phosphene(centre_um, &points), amplitude, &mut sums);
            }
        }
        sums
    }

    /// The sum at the brightest electrode when all are at 1.
    pub fn white(&self, positions_um: &[Vec2]) -> f32 {
        let all_on = vec![1.0; positions_um.len()];
        self.sum_once(positions_um, positions_um, &all_on).into_iter().fold(0.0, f32::max)
    }

    fn phosphene(&self, centre_um: Vec2, points: &Points) -> Phosphene {
        let is_near = |at_um: Vec2| at_um.distance_squared(centre_um) < self.reach_um.powi(2);
        let reaches = |bounds: &Rect| is_near(centre_um.clamp(bounds.min, bounds.max));
        let near_points = (0..points.groups.len())
            .filter(|&group| reaches(&points.groups[group]))
            .flat_map(|group| members(group, BLOCKS_PER_GROUP, points.blocks.len()))
            .filter(|&block| reaches(&points.blocks[block]))
            .flat_map(|block| members(block, POINTS_PER_BLOCK, points.all_um.len()))
            .filter(|&point| is_near(points.all_um[point]));
        let runs = runs_over(near_points, points.all_um.len());
        let weight = |&at_um: &Vec2| {
            if is_near(at_um) { (self.weight)(at_um.distance_squared(centre_um)) } else { 0.0 }
        };
        let mut weights = Vec::new();
        for run in &runs {
            let run_um = &points.all_um[run.first as usize..][..run.length as usize];
            weights.extend(run_um.iter().map(weight));
        }
        Phosphene { runs, weights }
    }
}

/// Points of the retina, with the boxes around their blocks and groups.
struct Points<'a> {
    all_um: &'a [Vec2],
    blocks: Vec<Rect>,
    groups: Vec<Rect>,
}

impl<'a> Points<'a> {
    fn new(all_um: &'a [Vec2]) -> Self {
        let boxes = |count: usize| -> Vec<Rect> {
            all_um.chunks(count).map(|chunk| Rect::bounding(chunk.iter().copied())).collect()
        };
        let blocks = boxes(POINTS_PER_BLOCK);
        let groups = boxes(BLOCKS_PER_GROUP * POINTS_PER_BLOCK);
        Self { all_um, blocks, groups }
    }
}

/// The indices in one chunk, when `total` things are cut into chunks of `size`.
fn members(chunk: usize, size: usize, total: usize) -> Range<usize> {
    chunk * size..total.min((chunk + 1) * size)
}

/// Points that follow each other.
#[derive(Clone, Copy)]
struct Run {
    first: u32,
    length: u32,
}

/// Runs that cover some of `total` points. Whole vectors are quicker than exact runs, so each run
/// is a multiple of [`LANES`] long, unless it ends with the last point.
fn runs_over(rising_points: impl Iterator<Item = usize>, total: usize) -> Vec<Run> {
    let mut runs = Vec::<Run>::new();
    for point in rising_points {
        let point = point as u32;
        match runs.last_mut() {
            Some(run) if point < run.first + run.length => {}
            Some(run) if point == run.first + run.length => run.length += LANES as u32,
            _ => runs.push(Run { first: point, length: LANES as u32 }),
        }
    }
    if let Some(run) = runs.last_mut() {
        run.length = run.length.min(total as u32 - run.first);
    }
    runs
}

/// The weights of one electrode, for each point of each of its runs.
struct Phosphene {
    runs: Vec<Run>,
    weights: Vec<f32>,
}

/// The share of one electrode's amplitude that reaches one sample.
#[derive(Debug, Clone, Copy)]
pub struct Weight {
    /// The electrode's index.
    pub electrode: usize,
    /// The sample's index, counting row by row.
    pub sample: usize,
    /// The brightness that an amplitude of 1 adds.
    pub share: f32,
}

/// The weights of all electrodes, worked out once for many frames.
pub(super) struct Spread {
    phosphenes: Vec<Phosphene>,
    point_count: usize,
}

impl Spread {
    pub fn new(
        positions_um: &[Vec2],
        kernel: &Kernel<impl Fn(f32) -> f32>,
        points_um: &[Vec2],
    ) -> Result<Self, ProsthesisError> {
        let points = Points::new(points_um);
        let mut phosphenes = Vec::new();
        let mut weight_count = 0;
        for &centre_um in positions_um {
            let phosphene = kernel.phosphene(centre_um, &points);
            weight_count += phosphene.weights.len();
            if weight_count > MAX_WEIGHTS {
                return Err(ProsthesisError::TooMuchOverlap);
            }
            phosphenes.push(phosphene);
        }
        Ok(Self { phosphenes, point_count: points_um.len() })
    }

    pub fn weights(&self) -> Vec<Weight> {
        let mut weights = Vec::new();
        for (electrode, phosphene) in self.phosphenes.iter().enumerate() {
            let samples = phosphene.runs.iter().flat_map(|run| run.first..run.first + run.length);
            for (sample, &share) in samples.zip(&phosphene.weights) {
                weights.push(Weight { electrode, sample: sample as usize, share });
            }
        }
        weights
    }

    /// The sum at each point, in the units of the amplitudes.
    pub fn sum(&self, amplitudes: &[f32]) -> Vec<f32> {
        let mut sums = vec![0.0; self.point_count];
        for (phosphene, &amplitude) in self.phosphenes.iter().zip(amplitudes) {
            if amplitude != 0.0 {
                add(phosphene, amplitude, &mut sums);
            }
        }
        sums
    }
}

#[multiversion::multiversion(targets = "simd")]
fn add(phosphene: &Phosphene, amplitude: f32, sums: &mut [f32]) {
    let mut later_weights = phosphene.weights.as_slice();
    for &Run { first, length } in &phosphene.runs {
        let (weights, later) = later_weights.split_at(length as usize);
        later_weights = later;
        let sums = &mut sums[first as usize..][..weights.len()];
        let (weight_vectors, odd_weights) = weights.as_chunks::<LANES>();
        let (sum_vectors, odd_sums) = sums.as_chunks_mut::<LANES>();
        for (sums, weights) in sum_vectors.iter_mut().zip(weight_vectors) {
            *sums = std::array::from_fn(|lane| sums[lane] + amplitude * weights[lane]);
        }
        for (sum, weight) in odd_sums.iter_mut().zip(odd_weights) {
            *sum += amplitude * weight;
        }
    }
}
