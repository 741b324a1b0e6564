//! The kinds of measure, and the scale on which each one's effects add up.

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::Serialize;

use crate::analysis::stats::Family;
use crate::frame::seed::Rng;

/// What a measure's values are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Whole numbers from zero up. Effects are ratios.
    Count,
    /// Amounts above zero, such as times. Effects are ratios.
    Positive,
    /// 0 or 1. Effects are odds ratios.
    Binary,
    /// Any numbers, such as ratings. Effects are differences.
    Continuous,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Count, Self::Positive, Self::Binary, Self::Continuous];

    /// The word by which users name the kind.
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::Positive => "positive",
            Self::Binary => "binary",
            Self::Continuous => "continuous",
        }
    }

    /// What a comparison of two levels gives.
    pub fn effect(self) -> &'static str {
        match self {
            Self::Count | Self::Positive => "ratio",
            Self::Binary => "odds ratio",
            Self::Continuous => "difference",
        }
    }

    /// Takes a mean to the scale on which effects add up.
    pub fn link(self, mean: f64) -> f64 {
        match self {
            Self::Count | Self::Positive => mean.ln(),
            Self::Binary => (mean / (1.0 - mean)).ln(),
            Self::Continuous => mean,
        }
    }

    /// The inverse of [`Self::link`].
    pub fn mean(self, linked: f64) -> f64 {
        match self {
            Self::Count | Self::Positive => linked.exp(),
            Self::Binary => 1.0 / (1.0 + (-linked).exp()),
            Self::Continuous => linked,
        }
    }

    /// The [`Self::effect`] that a difference of linked means stands for.
    pub(super) fn effect_of(self, difference: f64) -> f64 {
        if self == Self::Continuous { difference } else { difference.exp() }
    }

    /// The distribution of the values, if it is one with a log link.
    pub(super) fn family(self) -> Option<Family> {
        match self {
            Self::Count => Some(Family::NegativeBinomial),
            Self::Positive => Some(Family::Gamma),
            Self::Binary | Self::Continuous => None,
        }
    }

    /// A random value. The dispersion is theta, the Gamma shape or the standard deviation.
    pub(super) fn draw(self, mean: f64, dispersion: f64, rng: &mut Rng) -> f64 {
        match self.family() {
            Some(family) => family.draw(mean, dispersion, rng),
            None if self == Self::Binary => f64::from(rng.random::<f64>() < mean),
            None => mean + dispersion * rng.sample::<f64, _>(StandardNormal),
        }
    }
}
