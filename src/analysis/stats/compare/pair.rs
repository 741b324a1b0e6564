//! Two conditions: the test of any supposed ratio, and from it the estimate and its interval.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

use super::Observation;
use super::allowance::{Allowance, Tally};
use super::counts::{self, FEW_COUNTS};
use super::student::{Mean, Precision, Share, covariate_spread, mean_covariates};
use crate::analysis::stats::{Family, MIN_GROUPS};

/// Conditions that different people walked are compared if each has at least this many.
pub const MIN_IN_GROUP: usize = 3;
/// A log ratio beyond this is reported as infinite.
const FARTHEST: f64 = 18.0;
/// The end of an interval is looked for in steps of this log ratio.
const STEP: f64 = 0.1;

/// Why two conditions are not compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum NoTest {
    /// Too few walked both, and too few walked one alone.
    #[error(
        "there are too few participants: it needs {MIN_GROUPS} with a value under both \
         conditions, or {MIN_IN_GROUP} under each alone"
    )]
    TooFewParticipants,
    /// The design does not tell the conditions from the scenarios or repetitions.
    #[error(
        "the conditions cannot be told apart from the scenarios or repetitions in which they \
         were walked"
    )]
    Confounded,
    /// Every count is zero.
    #[error("every count is zero")]
    NoCounts,
    /// Every amount is censored.
    #[error("every trial ran out of time")]
    AllCensored,
    /// Everyone has the same contrast.
    #[error("the participants do not differ at all, so the error is unknown")]
    NoScatter,
}

/// What two conditions are compared by.
#[derive(Debug, Clone)]
pub struct Pair {
    family: Family,
    people: People,
    /// The sum of the values under each condition.
    totals: [f64; 2],
    /// The larger of the two conditions' shares of censored values.
    pub(super) censored_share: f64,
}

#[derive(Debug, Clone)]
enum People {
    /// Each participant has a tally under both conditions.
    Paired {
        both: Vec<[Tally; 2]>,
        precision: Precision,
        /// The [`covariate_spread`], kept for tests of the same design.
        spread: Arc<DMatrix<f64>>,
    },
    /// Each condition has participants of its own.
    Apart([(Vec<Tally>, Precision); 2]),
}

impl People {
    /// Pairs the participants who walked both conditions, unless more walked each one alone.
    fn new(
        family: Family,
        observations: &[Observation],
        within: &Allowance,
        conditions: [usize; 2],
        earlier: Option<&Self>,
    ) -> Result<Self, NoTest> {
        let [first, second] = conditions.map(|condition| within.under(condition));
        let both = first
            .iter()
            .filter_map(|(id, tally)| Some([tally.clone(), second.get(id)?.clone()]))
            .collect_vec();
        let fewest_alone = first.len().min(second.len()) - both.len();
        if both.len() >= MIN_GROUPS.max(fewest_alone) {
            return Self::paired(both, within, earlier);
        }
        if fewest_alone < MIN_IN_GROUP {
            return Err(NoTest::TooFewParticipants);
        }
        let is_alone = |one: &&Observation| {
            conditions.contains(&one.cell.condition)
                && first.contains_key(&one.participant) != second.contains_key(&one.participant)
        };
        let alone = observations.iter().filter(is_alone).copied().collect_vec();
        Self::apart(&Allowance::across_participants(family, &alone), conditions)
    }

    fn paired(
        both: Vec<[Tally; 2]>,
        allowance: &Allowance,
        earlier: Option<&Self>,
    ) -> Result<Self, NoTest> {
        let share = |[first, second]: &[Tally; 2]| Share {
            variance: first.trials.recip() + second.trials.recip(),
            covariates: &first.covariates - &second.covariates,
        };
        let shares = both.iter().map(share).collect_vec();
        let imbalance = imbalance(allowance, &mean_covariates(&shares))?;
        let known = earlier.and_then(|earlier| earlier.spread_for(&both));
        let spread = known.unwrap_or_else(|| Arc::new(covariate_spread(&shares)));
        let precision = Precision::new(&shares, &spread, &allowance.covariance, imbalance);
        Ok(Self::Paired { both, precision: precision.ok_or(NoTest::Confounded)?, spread })
    }

    /// The spread of these people's covariates, if it is also that of the `others`.
    fn spread_for(&self, others: &[[Tally; 2]]) -> Option<Arc<DMatrix<f64>>> {
        let Self::Paired { both, spread, .. } = self else { return None };
        let mut tallies = both.as_flattened().iter().zip(others.as_flattened());
        let is_same =
            both.len() == others.len() && tallies.all(|(own, other)| own.has_same_design(other));
        is_same.then(|| Arc::clone(spread))
    }

    fn apart(allowance: &Allowance, conditions: [usize; 2]) -> Result<Self, NoTest> {
        let share = |tally: &Tally| Share {
            variance: tally.trials.recip(),
            covariates: tally.covariates.clone(),
        };
        let tallies = conditions.map(|condition| allowance.under(condition));
        let shares = tallies.map(|tallies| tallies.values().map(share).collect_vec());
        let gap = mean_covariates(&shares[0]) - mean_covariates(&shares[1]);
        let imbalance_each = imbalance(allowance, &gap)? / 2.0;
        let group = |tallies: &BTreeMap<usize, Tally>, shares: &[Share]| {
            let spread = covariate_spread(shares);
            let precision = Precision::new(shares, &spread, &allowance.covariance, imbalance_each);
            Ok((tallies.values().cloned().collect(), precision.ok_or(NoTest::Confounded)?))
        };
        Ok(Self::Apart([group(tallies[0], &shares[0])?, group(tallies[1], &shares[1])?]))
    }

    /// Sums something over the tallies of each condition.
    fn sums(&self, part: fn(&Tally) -> f64) -> [f64; 2] {
        [0, 1].map(|side| match self {
            Self::Paired { both, .. } => both.iter().map(|tallies| part(&tallies[side])).sum(),
            Self::Apart(groups) => groups[side].0.iter().map(part).sum(),
        })
    }
}

/// The variance of the estimated effect of a `gap` between two conditions' covariates.
fn imbalance(allowance: &Allowance, gap: &DVector<f64>) -> Result<f64, NoTest> {
    if !allowance.can_estimate(gap) {
        return Err(NoTest::Confounded);
    }
    Ok(gap.dot(&(&allowance.covariance * gap)))
}

impl Pair {
    /// An `earlier` test of the same conditions changes no result, but may save work.
    pub(super) fn new(
        family: Family,
        observations: &[Observation],
        within: &Allowance,
        conditions: [usize; 2],
        earlier: Option<&Self>,
    ) -> Result<Self, NoTest> {
        let earlier = earlier.map(|pair| &pair.people);
        let people = People::new(family, observations, within, conditions, earlier)?;
        let trials = people.sums(|tally| tally.trials);
        let censored = people.sums(|tally| tally.censored);
        let pair = Self {
            family,
            totals: people.sums(|tally| tally.total),
            censored_share: (censored[0] / trials[0]).max(censored[1] / trials[1]),
            people,
        };
        if pair.totals == [0.0; 2] {
            Err(NoTest::NoCounts)
        } else if censored == trials {
            Err(NoTest::AllCensored)
        } else if !pair.has_few_counts() && pair.mean_contrast(0.0).variance < 1e-18 {
            Err(NoTest::NoScatter)
        } else {
            Ok(pair)
        }
    }

    /// Whether each participant is compared with themselves.
    pub fn is_paired(&self) -> bool {
        matches!(self.people, People::Paired { .. })
    }

    /// How many participants the test uses.
    pub fn participants(&self) -> usize {
        match &self.people {
            People::Paired { both, .. } => both.len(),
            People::Apart([first, second]) => first.0.len() + second.0.len(),
        }
    }

    /// Whether a condition has so few counts that a Poisson test must agree with the t test.
    pub fn has_few_counts(&self) -> bool {
        self.family == Family::NegativeBinomial && self.totals[0].min(self.totals[1]) < FEW_COUNTS
    }

    /// The t statistic against a ratio of 1, and its degrees of freedom.
    pub fn t_and_df(&self) -> (f64, f64) {
        let mean = self.mean_contrast(0.0);
        (mean.value / mean.variance.sqrt(), mean.df)
    }

    /// The variance of one participant's contrast about the estimated ratio.
    pub fn contrast_variance(&self) -> f64 {
        self.mean_contrast(self.log_ratio()).variance * self.participants() as f64
    }

    /// The ratio for a typical participant. It is 0 or infinite if a condition has no counts.
    pub fn ratio(&self) -> f64 {
        unlogged(self.log_ratio())
    }

    fn log_ratio(&self) -> f64 {
        match self.totals {
            [0.0, _] => -FARTHEST,
            [_, 0.0] => FARTHEST,
            _ => boundary(-FARTHEST, FARTHEST, |at| self.mean_contrast(at).value > 0.0),
        }
    }

    /// The mean of the participants' contrasts, which is expected to be zero at the true log ratio.
    fn mean_contrast(&self, log_ratio: f64) -> Mean {
        match &self.people {
            People::Paired { both, precision, .. } => {
                let contrast = |tallies: &[Tally; 2]| match self.family {
                    Family::Gamma => (tallies[0].rate() / tallies[1].rate()).ln() - log_ratio,
                    Family::NegativeBinomial => counts::contrast(tallies, log_ratio),
                };
                Mean::of(&both.iter().map(contrast).collect_vec(), *precision)
            }
            People::Apart([first, second]) => {
                let mean = |(tallies, precision): &(Vec<Tally>, Precision), log_factor: f64| {
                    let value = |tally: &Tally| match self.family {
                        Family::Gamma => tally.rate().ln() + log_factor,
                        Family::NegativeBinomial => tally.rate() * log_factor.exp(),
                    };
                    Mean::of(&tallies.iter().map(value).collect_vec(), *precision)
                };
                mean(first, 0.0).minus(mean(second, log_ratio))
            }
        }
    }

    /// The p-values for a true log ratio below this one, and for one above it.
    fn tails(&self, log_ratio: f64, max_variance: f64) -> [f64; 2] {
        let mut mean = self.mean_contrast(log_ratio);
        mean.variance = mean.variance.min(max_variance);
        let student = mean.tails();
        if !self.has_few_counts() {
            return student;
        }
        let strata = match &self.people {
            People::Paired { both, .. } => {
                let stratum = |tally: &Tally| [tally.total, tally.exposure];
                both.iter().map(|tallies| tallies.each_ref().map(stratum)).collect()
            }
            People::Apart(_) => {
                let exposures = self.people.sums(|tally| tally.exposure);
                vec![[0, 1].map(|side| [self.totals[side], exposures[side]])]
            }
        };
        let poisson = counts::poisson_tails(strata, log_ratio);
        [student[0].max(poisson[0]), student[1].max(poisson[1])]
    }

    /// The two-sided p-value against a ratio of 1.
    pub(super) fn p(&self) -> f64 {
        two_sided(self.tails(0.0, f64::INFINITY))
    }

    /// Two one-sided tests that the ratio lies between 1 / `margin` and `margin`.
    pub(super) fn equivalence_p(&self, margin: f64) -> f64 {
        let [below_margin, _] = self.tails(margin.ln(), f64::INFINITY);
        let [_, above_inverse] = self.tails(-margin.ln(), f64::INFINITY);
        below_margin.max(above_inverse)
    }

    /// The largest variance of the mean contrast that an interval allows at each log ratio.
    ///
    /// Far from the estimate, the contrasts of those who had a count draw away from the zeros of
    /// those who had none. That scatter comes from the supposed ratio, and would save even a ratio
    /// of 0 from rejection. So, beside the scatter that negative binomial counts would have, it may
    /// be twice what it is at the estimate, or else as much as in the test against 1.
    fn variance_cap(&self, estimate: f64) -> impl Fn(f64) -> f64 {
        let both = match &self.people {
            People::Paired { both, .. } if self.family == Family::NegativeBinomial => Some(both),
            _ => None,
        };
        let information = move |at| {
            both.map(|both| both.iter().map(|two| counts::information(two, at)).sum::<f64>())
        };
        let dispersion = |at| self.mean_contrast(at).variance / information(at).unwrap_or(1.0);
        let max_dispersion = dispersion(0.0).max(2.0 * dispersion(estimate));
        move |at| information(at).map_or(f64::INFINITY, |information| max_dispersion * information)
    }

    /// The ratios around the estimate that a test at this `level` does not reject.
    pub(super) fn interval(&self, level: f64) -> [f64; 2] {
        let estimate = self.log_ratio();
        let cap = self.variance_cap(estimate);
        let is_kept = |log_ratio| two_sided(self.tails(log_ratio, cap(log_ratio))) >= level;
        let end = |direction: f64| {
            // With counts, p need not fall steadily. The end that faces a ratio of 1 is sought
            // from there, so that it always agrees with the test.
            let faces_one = estimate * direction < 0.0;
            if faces_one && !is_kept(0.0) {
                return boundary(estimate, 0.0, is_kept);
            }
            let mut kept = if faces_one { 0.0 } else { estimate };
            while kept * direction < FARTHEST {
                let next = kept + direction * STEP;
                if !is_kept(next) {
                    return boundary(kept, next, is_kept);
                }
                kept = next;
            }
            kept
        };
        [-1.0, 1.0].map(|direction| unlogged(end(direction)))
    }
}

fn two_sided([below, above]: [f64; 2]) -> f64 {
    (2.0 * below.min(above)).min(1.0)
}

/// Where something that `holds` at `inside` stops holding, on the way to `outside`.
fn boundary(mut inside: f64, mut outside: f64, holds: impl Fn(f64) -> bool) -> f64 {
    while (inside - outside).abs() > 1e-11 {
        let middle = inside.midpoint(outside);
        if holds(middle) {
            inside = middle;
        } else {
            outside = middle;
        }
    }
    inside
}

fn unlogged(log_ratio: f64) -> f64 {
    if log_ratio.abs() < FARTHEST { log_ratio.exp() } else { (log_ratio * f64::INFINITY).exp() }
}
