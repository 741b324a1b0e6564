//! The smooth picture that PRIMA's wearers report (Park et al. 2025, arXiv:2503.11677): what the
//! electrodes sample, through a Tukey low-pass at their sampling limit, and then a tone curve.

use std::f32::consts::{PI, TAU};

use garde::Validate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spread::{Kernel, Spread, Weight};
use crate::prosthesis::{Grid, Implant, ProsthesisError};

/// The filter's ripples are cut off this many pitches out.
const REACH_PITCHES: f32 = 6.0;
/// The filter's window is integrated over this many rings.
const RINGS: u8 = 128;
/// The filter's response and the tone curve are looked up in tables of this many steps.
const TABLE_STEPS: f32 = 1024.0;

/// The settings of the smooth model: a low-pass filter and a tone curve.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(default, deny_unknown_fields)]
pub struct Smooth {
    /// The share of the pass band over which the filter falls to nothing: 0 is sharp, and 1 is Hann's.
    #[garde(range(min = 0.0, max = 1.0))]
    pub taper: f32,
    /// The curve by which contrast is lost.
    #[serde(deserialize_with = "crate::files::keyword")]
    #[garde(dive)]
    pub tone: Tone,
}

impl Default for Smooth {
    fn default() -> Self {
        Self { taper: 0.5, tone: Tone::Gamma(1.0) }
    }
}

/// A tone curve that keeps black and white.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Tone {
    /// Each level is raised to this power. 1 changes nothing.
    Gamma(#[garde(range(min = 0.125, max = 10.0))] f32),
    /// A logistic curve.
    Sigmoid {
        /// How steep the curve is.
        #[garde(range(min = 0.5, max = 100.0))]
        gain: f32,
        /// The level at which the curve is steepest.
        #[garde(range(min = 0.0, max = 1.0))]
        midpoint: f32,
    },
}

impl Tone {
    fn apply(self, level: f32) -> f32 {
        match self {
            Self::Gamma(gamma) => level.powf(gamma),
            Self::Sigmoid { gain, midpoint } => {
                let logistic = |level: f32| 1.0 / (1.0 + (gain * (midpoint - level)).exp());
                let black = logistic(0.0);
                let white = logistic(1.0);
                (logistic(level) - black) / (white - black)
            }
        }
    }
}

impl Smooth {
    /// The filter's response to a point, so many pitches away: the Hankel transform of its window.
    fn response(&self, pitches: f32) -> f32 {
        let ring = |step: u8| {
            let share = (f32::from(step) + 0.5) / f32::from(RINGS);
            let fall = ((share - 1.0 + self.taper) / self.taper.max(1e-6)).max(0.0);
            // The sampling limit is half a cycle for each pitch.
            share * (1.0 + (PI * fall).cos()) * libm::j0f(TAU * 0.5 * share * pitches)
        };
        // Cut off sharply, the last ripple would show as a ring.
        let fade = 1.0 - (pitches / REACH_PITCHES).powi(4);
        (0..RINGS).map(ring).sum::<f32>() * fade
    }
}

/// The smooth model of one implant on one grid.
pub(super) struct LowPass {
    spread: Spread,
    /// Each sample's gain, which makes a uniform picture uniform and fades out beyond the electrodes.
    gains: Vec<f32>,
    tone: Tone,
    /// The table of the tone curve.
    tones: Vec<f32>,
}

impl LowPass {
    pub fn new(implant: &Implant, settings: &Smooth, grid: &Grid) -> Result<Self, ProsthesisError> {
        let responses = table(|share| settings.response(REACH_PITCHES * share));
        let reach_um = REACH_PITCHES * implant.pitch_um;
        let weight = |squared_um2: f32| {
            responses[(squared_um2.sqrt() / reach_um * TABLE_STEPS).round() as usize]
        };
        let kernel = Kernel { reach_um, weight };
        let spread = Spread::new(&implant.positions_um, &kernel, &grid.points_um)?;

        let white = kernel.white(&implant.positions_um);
        let gain = |sum: f32| if sum > 0.15 * white { sum.max(0.6 * white).recip() } else { 0.0 };
        let all_on = vec![1.0; implant.names.len()];
        let gains = spread.sum(&all_on).into_iter().map(gain).collect();
        let tone = settings.tone;
        Ok(Self { spread, gains, tone, tones: table(|level| tone.apply(level)) })
    }

    pub fn brightness(&self, amplitudes: &[f32]) -> Vec<f32> {
        self.levels(amplitudes).map(|level| self.tone.apply(level)).collect()
    }

    pub fn tabulated_brightness(&self, amplitudes: &[f32]) -> Vec<f32> {
        let toned = |level: f32| self.tones[(level * TABLE_STEPS + 0.5) as usize];
        self.levels(amplitudes).map(toned).collect()
    }

    /// The model is linear only without a tone curve.
    pub fn weights(&self) -> Option<Vec<Weight>> {
        let gained =
            |weight: Weight| Weight { share: weight.share * self.gains[weight.sample], ..weight };
        let is_linear = self.tone == Tone::Gamma(1.0);
        is_linear.then(|| self.spread.weights().into_iter().map(gained).collect())
    }

    /// Each sample before the tone curve.
    fn levels(&self, amplitudes: &[f32]) -> impl Iterator<Item = f32> {
        let sums = self.spread.sum(amplitudes).into_iter();
        sums.zip(&self.gains).map(|(sum, gain)| (sum * gain).clamp(0.0, 1.0))
    }
}

/// A function's value at each step from 0 to 1.
fn table(function: impl Fn(f32) -> f32) -> Vec<f32> {
    (0..=TABLE_STEPS as u16).map(|step| function(f32::from(step) / TABLE_STEPS)).collect()
}
