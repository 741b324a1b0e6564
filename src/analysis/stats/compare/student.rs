//! The second stage: Student's t test of one value for each participant.

use nalgebra::{DMatrix, DVector};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// How one participant's value was made from their trials.
pub(super) struct Share {
    /// The value's variance, if each trial had a variance of 1.
    pub variance: f64,
    /// The scenarios and repetitions whose estimated effects were taken out of it.
    pub covariates: DVector<f64>,
}

/// The mean of the participants' covariates.
pub(super) fn mean_covariates(shares: &[Share]) -> DVector<f64> {
    let sum: DVector<f64> = shares.iter().map(|share| &share.covariates).sum();
    sum / shares.len() as f64
}

/// The weighted sums of squares and products of the participants' covariates about their centre.
/// With many scenarios this is the costliest part of a test.
pub(super) fn covariate_spread(shares: &[Share]) -> DMatrix<f64> {
    let weight: f64 = shares.iter().map(|share| share.variance.recip()).sum();
    let weighted: DVector<f64> =
        shares.iter().map(|share| &share.covariates / share.variance).sum();
    let centre = weighted / weight;
    let mut spread = DMatrix::zeros(centre.len(), centre.len());
    for share in shares {
        let offset = &share.covariates - &centre;
        spread.ger(share.variance.recip(), &offset, &offset, 1.0);
    }
    spread
}

/// How the scatter of a group's values gives the error of their mean.
///
/// Effects that were estimated from the same trials take some of the scatter away, and add an
/// error of their own. Both are allowed for. Without such effects this is the plain t test, and
/// if they come from these values alone it is the analysis of covariance.
#[derive(Debug, Clone, Copy)]
pub(super) struct Precision {
    /// The variance of the mean, over the values' sum of squares.
    variance_per_square: f64,
    /// Satterthwaite's degrees of freedom: one less than the participants, or fewer.
    df: f64,
}

impl Precision {
    /// `spread` is the shares' [`covariate_spread`], `covariance` is that of the estimated effects,
    /// and `imbalance` is the variance that those add to the mean. There is no precision if they
    /// leave under one degree of freedom.
    pub fn new(
        shares: &[Share],
        spread: &DMatrix<f64>,
        covariance: &DMatrix<f64>,
        imbalance: f64,
    ) -> Option<Self> {
        let count = shares.len() as f64;
        let leverage = covariance * spread;
        let free = count - 1.0 - leverage.trace();
        let squared = count - 1.0 - 2.0 * leverage.trace() + leverage.tr_dot(&leverage);
        let mean_variance = shares.iter().map(|share| share.variance).sum::<f64>() / count;
        (free > 0.999).then(|| Self {
            variance_per_square: (count.recip() + imbalance / mean_variance) / free,
            df: free * free / squared,
        })
    }
}

/// A mean with its error.
#[derive(Debug, Clone, Copy)]
pub(super) struct Mean {
    pub value: f64,
    /// The square of its standard error.
    pub variance: f64,
    pub df: f64,
}

impl Mean {
    pub fn of(values: &[f64], precision: Precision) -> Self {
        Self {
            value: values.iter().sum::<f64>() / values.len() as f64,
            variance: sum_of_squares(values) * precision.variance_per_square,
            df: precision.df,
        }
    }

    /// The difference from another group's mean, with Welch's degrees of freedom.
    pub fn minus(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let uncertainty = self.variance.powi(2) / self.df + other.variance.powi(2) / other.df;
        let df = if uncertainty > 0.0 { variance.powi(2) / uncertainty } else { self.df };
        Self { value: self.value - other.value, variance, df }
    }

    /// The chances of so low and of so high a mean, if the true one is zero.
    pub fn tails(self) -> [f64; 2] {
        let t = self.value / self.variance.sqrt();
        match StudentsT::new(0.0, 1.0, self.df) {
            Ok(student) if !t.is_nan() => [student.cdf(t), student.sf(t)],
            _ => [0.5; 2],
        }
    }
}

/// The sum of the values' squared distances from their mean.
pub(super) fn sum_of_squares(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().map(|value| (value - mean).powi(2)).sum()
}
