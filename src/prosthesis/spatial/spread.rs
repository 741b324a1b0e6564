//! A sum of one round kernel for each electrode, at any points of the retina.

use glam::Vec2;

use crate::frame::Rect;

/// A Gaussian ends where it falls below this share of its peak. For PRIMA at the default rho, all
/// that is left out adds up to less than 1e-5 of the brightest percept.
const CUTOFF: f32 = 1e-6;
/// Half a gigabyte.
const MAX_WEIGHTS: usize = 1 << 27;
/// Points are tested for being in reach this many at a time, and then 64 times as many.
const BLOCK: usize = 32;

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

/// The weights of one electrode, on runs of neighbouring points.
#[derive(Default)]
struct Phosphene {
    /// Each run's first point, and its length.
    runs: Vec<(u32, u32)>,
    weights: Vec<f32>,
}

/// All the weights, worked out once for many frames.
pub(super) struct Spread {
    phosphenes: Vec<Phosphene>,
    points: usize,
}

impl Spread {
    pub fn new(
        positions_um: &[Vec2],
        kernel: &Kernel<impl Fn(f32) -> f32>,
        points_um: &[Vec2],
    ) -> Result<Self, String> {
        let mut weights = 0;
        let within_limit = |phosphene: Phosphene| {
            weights += phosphene.weights.len();
            (weights <= MAX_WEIGHTS).then_some(phosphene).ok_or(
                "the phosphenes overlap past the limit of half a gigabyte; use a smaller rho",
            )
        };
        let phosphenes = phosphenes(positions_um, kernel, points_um)
            .map(within_limit)
            .collect::<Result<_, _>>()?;
        Ok(Self { phosphenes, points: points_um.len() })
    }

    /// The sum at each point, in the units of the amplitudes.
    pub fn sum(&self, amplitudes: &[f32]) -> Vec<f32> {
        let mut sums = vec![0.0; self.points];
        for (phosphene, &amplitude) in
            self.phosphenes.iter().zip(amplitudes).filter(|(_, a)| **a != 0.0)
        {
            add(phosphene, amplitude, &mut sums);
        }
        sums
    }

    /// The same for a single frame, holding only one phosphene in memory at a time.
    pub fn sum_once(
        positions_um: &[Vec2],
        kernel: &Kernel<impl Fn(f32) -> f32>,
        points_um: &[Vec2],
        amplitudes: &[f32],
    ) -> Vec<f32> {
        let mut sums = vec![0.0; points_um.len()];
        for (phosphene, &amplitude) in phosphenes(positions_um, kernel, points_um).zip(amplitudes) {
            add(&phosphene, amplitude, &mut sums);
        }
        sums
    }
}

fn phosphenes(
    positions_um: &[Vec2],
    kernel: &Kernel<impl Fn(f32) -> f32>,
    points_um: &[Vec2],
) -> impl Iterator<Item = Phosphene> {
    let bounds = |count| {
        Vec::from_iter(points_um.chunks(count).map(|block| Rect::bounding(block.iter().copied())))
    };
    let (blocks, groups) = (bounds(BLOCK), bounds(64 * BLOCK));
    positions_um.iter().map(move |&centre_um| {
        let is_near =
            |point_um: Vec2| point_um.distance_squared(centre_um) < kernel.reach_um.powi(2);
        let reaches = |bounds: &Rect| is_near(centre_um.clamp(bounds.min, bounds.max));
        let within =
            |outer: usize, count: usize, all: usize| outer * count..all.min((outer + 1) * count);
        let near = (0..groups.len())
            .filter(|&group| reaches(&groups[group]))
            .flat_map(|group| within(group, 64, blocks.len()))
            .filter(|&block| reaches(&blocks[block]))
            .flat_map(|block| within(block, BLOCK, points_um.len()))
            .filter(|&point| is_near(points_um[point]));
        // Whole vectors are quicker than exact runs, so zeros fill them up.
        let mut phosphene = Phosphene::default();
        for point in near {
            match phosphene.runs.last_mut() {
                Some((first, length)) if point < (*first + *length) as usize => {}
                Some((first, length)) if point == (*first + *length) as usize => {
                    *length += LANES as u32
                }
                _ => phosphene.runs.push((point as u32, LANES as u32)),
            }
        }
        for (first, length) in &mut phosphene.runs {
            *length = (*length).min(points_um.len() as u32 - *first);
            let run = points_um[*first as usize..][..*length as usize].iter();
            let weight = |&point_um: &Vec2| {
                if is_near(point_um) {
                    (kernel.weight)(point_um.distance_squared(centre_um))
                } else {
                    0.0
                }
            };
            phosphene.weights.extend(run.map(weight));
        }
        phosphene
    })
}

const LANES: usize = 8;

#[multiversion::multiversion(targets = "simd")]
fn add(phosphene: &Phosphene, amplitude: f32, sums: &mut [f32]) {
    let mut weights = phosphene.weights.as_slice();
    for &(first, length) in &phosphene.runs {
        let run;
        (run, weights) = weights.split_at(length as usize);
        let ((vectors, rest), (sums, rest_sums)) = (
            run.as_chunks::<LANES>(),
            sums[first as usize..][..run.len()].as_chunks_mut::<LANES>(),
        );
        for (sums, vector) in sums.iter_mut().zip(vectors) {
            *sums = std::array::from_fn(|lane| sums[lane] + amplitude * vector[lane]);
        }
        rest_sums.iter_mut().zip(rest).for_each(|(sum, weight)| *sum += amplitude * weight);
    }
}
