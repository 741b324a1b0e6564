//! Tests and intervals for an estimate that is normally distributed.

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

/// The level of every test.
pub const ALPHA: f64 = 0.05;

/// An estimate on the log scale.
#[derive(Debug, Clone, Copy)]
pub struct Estimate {
    /// The estimated value.
    pub value: f64,
    /// The value's standard error.
    pub se: f64,
}

impl Estimate {
    /// The value in standard errors.
    pub fn z(self) -> f64 {
        self.value / self.se
    }

    /// The two-sided p-value against zero.
    pub fn p(self) -> f64 {
        2.0 * Normal::standard().sf(self.z().abs())
    }

    /// The ratio's 95% interval, widened for a family of `tests`.
    pub fn ratio_interval(self, tests: usize) -> [f64; 2] {
        let reach = Normal::standard().inverse_cdf(ALPHA / 2.0 / tests as f64) * self.se;
        [reach, -reach].map(|reach| (self.value + reach).exp())
    }

    /// Two one-sided tests that the ratio lies between 1 / `margin` and `margin`.
    pub fn equivalence_p(self, margin: f64) -> f64 {
        Normal::standard().sf((margin.ln() - self.value.abs()) / self.se)
    }
}

/// A p-value adjusted for a family of `tests`.
pub fn bonferroni(p: f64, tests: usize) -> f64 {
    (p * tests as f64).min(1.0)
}

/// The chance that some pair of so many `means` differs by `z` standard errors or more.
pub fn tukey_p(z: f64, means: usize) -> f64 {
    const STEP: f64 = 0.05;
    let normal = Normal::standard();
    let range = z.abs() * 2_f64.sqrt();
    let others = means as f64 - 1.0;
    // The largest mean is at x, and not all the others are within the range below it.
    let density = |x: f64| {
        let all_within = others * (-normal.cdf(x - range) / normal.cdf(x)).ln_1p();
        means as f64 * normal.pdf(x) * normal.cdf(x).powf(others) * -all_within.exp_m1()
    };
    (-180..=800).map(|step| density(f64::from(step) * STEP) * STEP).sum::<f64>().min(1.0)
}
