//! One Gaussian blob in each electrode's cell, which is the part of the retina nearest to it.

use garde::Validate;
use glam::Vec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spread::Weight;
use crate::prosthesis::Grid;
use crate::prosthesis::nearest::Nearest;

/// The settings of the blob model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(default, deny_unknown_fields)]
pub struct Blobs {
    /// The size of the dimmest blob, as a share of the brightest's.
    #[garde(range(min = 0.125, max = 1.0))]
    pub dim_size: f32,
}

impl Default for Blobs {
    fn default() -> Self {
        Self { dim_size: 0.5 }
    }
}

/// The cell in which each sample of a grid lies.
pub(super) struct Cells {
    samples: Vec<Sample>,
    dim_size: f32,
}

struct Sample {
    electrode: usize,
    /// The exponent of the brightest blob's Gaussian at this sample.
    exponent: f32,
}

impl Cells {
    pub fn new(positions_um: &[Vec2], rho_um: f32, settings: &Blobs, grid: &Grid) -> Self {
        let electrodes = Nearest::new(positions_um);
        let sample = |&at_um: &Vec2| {
            let electrode = electrodes.index(at_um).unwrap_or_default();
            let squared_um2 = at_um.distance_squared(positions_um[electrode]);
            Sample { electrode, exponent: squared_um2 / (-2.0 * rho_um * rho_um) }
        };
        Self { samples: grid.points_um.iter().map(sample).collect(), dim_size: settings.dim_size }
    }

    /// The model is linear only if dim blobs are as large as bright ones.
    pub fn weights(&self) -> Option<Vec<Weight>> {
        let weight = |(sample, &Sample { electrode, exponent }): (usize, &Sample)| Weight {
            electrode,
            sample,
            share: exponent.exp(),
        };
        (self.dim_size == 1.0).then(|| self.samples.iter().enumerate().map(weight).collect())
    }

    pub fn brightness(&self, amplitudes: &[f32]) -> Vec<f32> {
        let size = |amplitude: &f32| self.dim_size + (1.0 - self.dim_size) * amplitude;
        let narrowing = Vec::from_iter(amplitudes.iter().map(|amplitude| size(amplitude).powi(-2)));
        let blob = |&Sample { electrode, exponent }: &Sample| match amplitudes[electrode] {
            0.0 => 0.0,
            amplitude => amplitude * (exponent * narrowing[electrode]).exp(),
        };
        self.samples.iter().map(blob).collect()
    }
}
