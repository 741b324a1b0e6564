//! The smooth picture that PRIMA's wearers report (Park et al. 2025, arXiv:2503.11677): what the
//! electrodes sample, through a Tukey low-pass at their sampling limit, and then a tone curve.

use std::f32::consts::{PI, TAU};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::super::{Grid, Implant};
use super::spread::{Kernel, Spread};
use crate::files::require_within;

/// The filter's ripples are cut off this many pitches out.
const REACH: f32 = 6.0;

/// A low-pass filter and a tone curve.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Smooth {
    /// The share of the pass band over which the filter falls to nothing: 0 is sharp, and 1 is Hann's.
    pub taper: f32,
    /// The loss of contrast.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub tone: Tone,
}

impl Default for Smooth {
    fn default() -> Self {
        Self { taper: 0.5, tone: Tone::Gamma(1.0) }
    }
}

/// A curve that keeps black and white.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Tone {
    /// The level to this power. 1 changes nothing.
    Gamma(f32),
    /// A logistic curve.
    Sigmoid {
        /// How steep it is.
        gain: f32,
        /// The level, from 0 to 1, at which it is steepest.
        midpoint: f32,
    },
}

impl Tone {
    fn of(self, level: f32) -> f32 {
        match self {
            Self::Gamma(gamma) => level.powf(gamma),
            Self::Sigmoid { gain, midpoint } => {
                let [black, own, white] =
                    [0.0, level, 1.0].map(|level| 1.0 / (1.0 + (gain * (midpoint - level)).exp()));
                (own - black) / (white - black)
            }
        }
    }
}

impl Smooth {
    pub(super) fn validate(&self) -> Result<(), String> {
        require_within("taper", self.taper.into(), 0.0..=1.0)?;
        match self.tone {
            Tone::Gamma(gamma) => require_within("gamma", gamma.into(), 0.125..=10.0),
            Tone::Sigmoid { gain, midpoint } => require_within("gain", gain.into(), 0.5..=100.0)
                .and(require_within("midpoint", midpoint.into(), 0.0..=1.0)),
        }
    }

    /// The filter's response to a point, so many pitches away: the Hankel transform of its window.
    fn response(&self, pitches: f32) -> f32 {
        let ring = |step: u8| {
            let share = (f32::from(step) + 0.5) / 128.0;
            let fall = ((share - 1.0 + self.taper) / self.taper.max(1e-6)).max(0.0);
            // The sampling limit is half a cycle for each pitch.
            share * (1.0 + (PI * fall).cos()) * libm::j0f(TAU * 0.5 * share * pitches)
        };
        // Cut off sharply, the last ripple would show as a ring.
        (0..128).map(ring).sum::<f32>() * (1.0 - (pitches / REACH).powi(4))
    }
}

pub(super) struct LowPass {
    spread: Spread,
    /// For each sample. It makes a uniform picture uniform, and fades out beyond the electrodes.
    gains: Vec<f32>,
    tones: Vec<f32>,
}

const TABLE: f32 = 1024.0;

impl LowPass {
    pub fn new(implant: &Implant, settings: &Smooth, grid: &Grid) -> Result<Self, String> {
        let shares = || (0..=TABLE as u16).map(|step| f32::from(step) / TABLE);
        let (reach_um, responses) = (
            REACH * implant.pitch_um,
            Vec::from_iter(shares().map(|share| settings.response(REACH * share))),
        );
        let weight =
            |squared_um2: f32| responses[(squared_um2.sqrt() / reach_um * TABLE).round() as usize];
        let (kernel, all_on) = (Kernel { reach_um, weight }, vec![1.0; implant.names.len()]);
        let spread = Spread::new(&implant.positions_um, &kernel, &grid.points_um)?;
        let white =
            Spread::sum_once(&implant.positions_um, &kernel, &implant.positions_um, &all_on)
                .into_iter()
                .fold(0.0, f32::max);
        let gain = |sum: f32| if sum > 0.15 * white { sum.max(0.6 * white).recip() } else { 0.0 };
        let gains = spread.sum(&all_on).into_iter().map(gain).collect();
        Ok(Self { spread, gains, tones: shares().map(|level| settings.tone.of(level)).collect() })
    }

    pub fn brightness(&self, amplitudes: &[f32]) -> Vec<f32> {
        let toned = |(sum, gain): (f32, &f32)| {
            self.tones[((sum * gain).clamp(0.0, 1.0) * TABLE + 0.5) as usize]
        };
        self.spread.sum(amplitudes).into_iter().zip(&self.gains).map(toned).collect()
    }
}
