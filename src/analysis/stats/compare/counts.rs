//! Contrasts of counts, which are often zero and so have no logarithm.

use statrs::distribution::{ContinuousCDF, Normal};

use super::allowance::Tally;

/// Contrasts are weighted as would be best for negative binomial counts with this theta. The tests
/// hold their level whatever the true theta is.
pub const WORKING_THETA: f64 = 2.0;
/// With fewer counts than this under a condition, the participants' scatter may understate chance.
pub const FEW_COUNTS: f64 = 10.0;

/// How far one participant's two counts lie from a supposed ratio.
///
/// At a ratio of 1, with equally many and equally hard trials, this is the difference between the
/// two values of log(mean + theta). Averaging that difference would shrink the ratio toward 1.
/// This is instead centred on zero at the true ratio, for low counts as for high ones: it is an
/// odd function of the negative binomial score, with the participant's own level fitted.
pub(super) fn contrast(tallies: &[Tally; 2], log_ratio: f64) -> f64 {
    let [first, second] = tallies;
    let [mean, _] = fitted_means(tallies, log_ratio);
    let score = (first.total - mean) / (1.0 + mean / theta(first));
    2.0 * (score / theta(first).max(theta(second))).atanh()
}

/// The variance of the score behind [`contrast`], if the working theta were the true one.
pub(super) fn information(tallies: &[Tally; 2], log_ratio: f64) -> f64 {
    let means = fitted_means(tallies, log_ratio);
    let variances = tallies.iter().zip(means).map(|(tally, mean)| 1.0 / mean + 1.0 / theta(tally));
    variances.sum::<f64>().recip()
}

/// The working theta of a total.
fn theta(tally: &Tally) -> f64 {
    WORKING_THETA * tally.trials
}

/// The likeliest means of one participant's two totals, given their ratio.
fn fitted_means([first, second]: &[Tally; 2], log_ratio: f64) -> [f64; 2] {
    // The second total's mean is this multiple of the first's.
    let multiple = second.exposure / first.exposure * (-log_ratio).exp();
    // The two scores cancel at the positive root of a quadratic in the first total's mean.
    let square = multiple * (theta(first).recip() + theta(second).recip());
    let linear =
        1.0 + multiple - first.total * multiple / theta(second) - second.total / theta(first);
    let total = first.total + second.total;
    let root = (linear * linear + 4.0 * square * total).sqrt();
    let mean =
        if linear > 0.0 { 2.0 * total / (root + linear) } else { (root - linear) / (2.0 * square) };
    [mean, mean * multiple]
}

/// The chances of so low and of so high a first count, if counts scattered only as Poisson's do.
/// Each stratum is a total and an exposure under each of the two conditions.
pub(super) fn poisson_tails(
    strata: impl IntoIterator<Item = [[f64; 2]; 2]>,
    log_ratio: f64,
) -> [f64; 2] {
    let mut excess = 0.0;
    let mut variance = 0.0;
    for [[first, first_exposure], [second, second_exposure]] in strata {
        let odds = first_exposure / second_exposure * log_ratio.exp();
        let share = odds / (1.0 + odds);
        excess += first - share * (first + second);
        variance += (first + second) * share / (1.0 + odds);
    }
    let z = excess / variance.sqrt();
    [Normal::standard().cdf(z), Normal::standard().sf(z)]
}
