//! The scoreboard model (Beyeler et al. 2019): each electrode makes a round Gaussian phosphene.

use glam::Vec2;

use super::Grid;
use crate::frame::Rect;

/// A phosphene ends where it falls below this share of its peak. For PRIMA at the default rho, all
/// that is left out adds up to less than 1e-5 of the brightest percept.
const CUTOFF: f32 = 1e-6;

/// The weights of one phosphene, on runs of neighbouring samples.
struct Phosphene {
    /// Each run's first sample, and its length.
    runs: Vec<(u32, u32)>,
    weights: Vec<f32>,
}

/// The phosphenes of an implant on a grid, worked out once for many frames.
pub struct Scoreboard {
    phosphenes: Vec<Phosphene>,
    samples: usize,
}

impl Scoreboard {
    /// `rho_um` is the phosphenes' standard deviation.
    pub fn new(positions_um: &[Vec2], rho_um: f32, grid: &Grid) -> Self {
        Self {
            phosphenes: phosphenes(positions_um, rho_um, grid).collect(),
            samples: grid.points_um.len(),
        }
    }

    /// The brightness that is shown as white: that of the brightest electrode when all are at 1.
    pub fn white(positions_um: &[Vec2], rho_um: f32) -> f32 {
        let electrodes = Grid {
            size: glam::uvec2(positions_um.len() as u32, 1),
            points_um: positions_um.to_vec(),
        };
        let all_on = vec![1.0; positions_um.len()];
        Self::brightness_once(positions_um, rho_um, &electrodes, &all_on)
            .into_iter()
            .fold(0.0, f32::max)
    }

    /// The brightness at each sample, in the units of the amplitudes. Neighbours add up.
    pub fn brightness(&self, amplitudes: &[f32]) -> Vec<f32> {
        let mut brightness = vec![0.0; self.samples];
        for (phosphene, &amplitude) in
            self.phosphenes.iter().zip(amplitudes).filter(|(_, a)| **a != 0.0)
        {
            add(phosphene, amplitude, &mut brightness);
        }
        brightness
    }

    /// The same for a single frame, holding only one phosphene in memory at a time.
    pub fn brightness_once(
        positions_um: &[Vec2],
        rho_um: f32,
        grid: &Grid,
        amplitudes: &[f32],
    ) -> Vec<f32> {
        let mut brightness = vec![0.0; grid.points_um.len()];
        for (phosphene, &amplitude) in phosphenes(positions_um, rho_um, grid).zip(amplitudes) {
            add(&phosphene, amplitude, &mut brightness);
        }
        brightness
    }
}

fn phosphenes(positions_um: &[Vec2], rho_um: f32, grid: &Grid) -> impl Iterator<Item = Phosphene> {
    let reach_um = rho_um * (-2.0 * CUTOFF.ln()).sqrt();
    let rows = grid.points_um.chunks_exact(grid.size.x as usize);
    let row_bounds: Vec<_> = rows.clone().map(|row| Rect::bounding(row.iter().copied())).collect();
    positions_um.iter().map(move |&centre_um| {
        let is_near = |point_um: &Vec2| point_um.distance_squared(centre_um) < reach_um * reach_um;
        let mut phosphene = Phosphene { runs: Vec::new(), weights: Vec::new() };
        for ((y, row), bounds) in (0..).zip(rows.clone()).zip(&row_bounds) {
            if is_near(&centre_um.clamp(bounds.min, bounds.max))
                && let Some(first) = row.iter().position(is_near)
                && let Some(last) = row.iter().rposition(is_near)
            {
                phosphene.runs.push((y * grid.size.x + first as u32, (last + 1 - first) as u32));
                let weight = |point_um: &Vec2| {
                    (point_um.distance_squared(centre_um) / (-2.0 * rho_um * rho_um)).exp()
                };
                phosphene.weights.extend(row[first..=last].iter().map(weight));
            }
        }
        phosphene
    })
}

#[multiversion::multiversion(targets = "simd")]
fn add(phosphene: &Phosphene, amplitude: f32, brightness: &mut [f32]) {
    let mut weights = phosphene.weights.as_slice();
    for &(first, length) in &phosphene.runs {
        let run;
        (run, weights) = weights.split_at(length as usize);
        for (sum, weight) in brightness[first as usize..].iter_mut().zip(run) {
            *sum += amplitude * weight;
        }
    }
}
