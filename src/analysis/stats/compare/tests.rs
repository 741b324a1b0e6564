//! The level, power, bias and coverage of the comparisons, in simulated studies.
//!
//! The studies are drawn here, by code that shares nothing with `power`. Run these tests with
//! `--nocapture` to see the figures of `docs/analysis.md`.

use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::{Gamma, Poisson, StandardNormal};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::*;
use crate::frame::quantile;

const STUDIES: usize = 2000;
const SIZES: [usize; 3] = [6, 12, 24];

/// The truth about a study of four conditions on three scenarios.
#[derive(Debug, Clone, Copy)]
struct Truth {
    family: Family,
    mean: f64,
    /// The first condition's mean over the others', for a typical participant.
    ratio: f64,
    /// The Gamma shape of one trial's scatter.
    shape: f64,
    participant_sd: f64,
    /// The standard deviation, in logs, of how each condition suits a participant.
    suitability_sds: [f64; 4],
    difficulties: [f64; 3],
    /// Each repetition's mean over the one before.
    learning: f64,
    repetitions: [u32; 4],
    limit: f64,
    missing_share: f64,
    /// Whether the scenarios are drawn at random, and so are not balanced over the conditions.
    is_haphazard: bool,
    /// Whether each condition has participants of its own.
    is_between: bool,
}

const COLLISIONS: Truth = Truth {
    family: Family::NegativeBinomial,
    mean: 3.0,
    ratio: 1.0,
    shape: 1.5,
    participant_sd: 0.54,
    suitability_sds: [0.0; 4],
    difficulties: [1.0; 3],
    learning: 1.0,
    repetitions: [2; 4],
    limit: f64::INFINITY,
    missing_share: 0.0,
    is_haphazard: false,
    is_between: false,
};
const TIME: Truth =
    Truth { family: Family::Gamma, mean: 120.0, shape: 7.0, participant_sd: 0.12, ..COLLISIONS };
const DEVIATION: Truth = Truth { mean: 0.8, shape: 3.0, participant_sd: 0.3, ..TIME };
const MEASURES: [(&str, Truth); 3] =
    [("collisions", COLLISIONS), ("time", TIME), ("deviation", DEVIATION)];

impl Truth {
    fn with_equal_differences(self) -> Self {
        Self { suitability_sds: [0.3; 4], ..self }
    }

    fn with_unequal_differences(self) -> Self {
        Self { suitability_sds: [0.0, 0.15, 0.3, 0.6], ..self }
    }

    /// Scenarios that differ, learning, and for time a limit that about a sixth of trials reach.
    fn with_nuisances(self) -> Self {
        let limit = if self.mean == TIME.mean { 180.0 } else { self.limit };
        Self {
            difficulties: [0.7, 1.0, 1.5],
            learning: 0.8,
            limit,
            ..self.with_equal_differences()
        }
    }

    fn draw(&self, participants: usize, study: usize) -> Vec<Observation> {
        let mut rng = crate::frame::seed::rng(participants as u64, "comparisons", study as u64);
        let scatter = Gamma::new(self.shape, self.shape.recip()).unwrap();
        let mut first_scenarios = [0, 1, 2, 0];
        first_scenarios.shuffle(&mut rng);
        let mut observations = Vec::new();
        for person in 0..participants {
            let mut ability = 0.0;
            for (condition, suitability_sd) in self.suitability_sds.into_iter().enumerate() {
                if condition == 0 || self.is_between {
                    ability = self.participant_sd * rng.sample::<f64, _>(StandardNormal);
                }
                let suitability = suitability_sd * rng.sample::<f64, _>(StandardNormal);
                let ratio = if condition == 0 { self.ratio } else { 1.0 };
                let own_mean = self.mean * ratio * (ability + suitability).exp();
                for repetition in 1..=self.repetitions[condition] {
                    let scenario = match self.is_haphazard {
                        true => rng.random_range(0..3),
                        false => (person + first_scenarios[condition] + repetition as usize) % 3,
                    };
                    let practice = self.learning.powi(repetition as i32 - 1);
                    let amount =
                        own_mean * self.difficulties[scenario] * practice * rng.sample(scatter);
                    let value = match self.family {
                        Family::Gamma => amount.min(self.limit),
                        Family::NegativeBinomial => rng.sample(Poisson::new(amount).unwrap()),
                    };
                    if rng.random_bool(self.missing_share) {
                        continue;
                    }
                    observations.push(Observation {
                        participant: if self.is_between { 4 * person + condition } else { person },
                        cell: Cell { condition, scenario, repetition },
                        response: Response { value, is_censored: value == self.limit },
                    });
                }
            }
        }
        observations
    }

    /// The percentage of studies of which something holds.
    fn percent(&self, participants: usize, holds: impl Fn(&[Observation]) -> bool + Sync) -> f64 {
        let studies = (0..STUDIES).into_par_iter();
        let count = studies.filter(|&study| holds(&self.draw(participants, study))).count();
        100.0 * count as f64 / STUDIES as f64
    }

    fn assert_level(&self, name: &str) {
        let levels = SIZES.map(|participants| {
            self.percent(participants, |observations| {
                let found = Comparisons::of(self.family, observations, None);
                found.tested.iter().any(Comparison::differs)
            })
        });
        println!("false findings, {name}: {levels:.1?}");
        assert!(levels.iter().all(|&level| level <= 6.5), "{name}: {levels:?}");
    }
}

#[test]
fn a_true_null_gives_a_finding_in_at_most_one_study_of_fifteen() {
    for (name, truth) in MEASURES {
        truth.assert_level(&format!("{name}, no differences"));
        truth.with_equal_differences().assert_level(&format!("{name}, equal differences"));
        truth.with_unequal_differences().assert_level(&format!("{name}, unequal differences"));
        truth.with_nuisances().assert_level(&format!("{name}, nuisances"));
    }
}

#[test]
fn the_level_holds_in_untidy_designs_and_for_rare_collisions() {
    for (name, truth) in MEASURES {
        let truth = truth.with_nuisances();
        let untidy = Truth { missing_share: 0.1, is_haphazard: true, ..truth };
        untidy.assert_level(&format!("{name}, untidy"));
        Truth { repetitions: [1; 4], ..truth }.assert_level(&format!("{name}, one repetition"));
        Truth { repetitions: [1, 3, 3, 3], ..truth }.assert_level(&format!("{name}, uneven"));
        Truth { is_between: true, ..truth }.assert_level(&format!("{name}, between"));
    }
    Truth { mean: 0.3, ..COLLISIONS.with_nuisances() }.assert_level("rare collisions");
    Truth { mean: 15.0, ..COLLISIONS.with_nuisances() }.assert_level("many collisions");
}

/// Whether plain paired t tests of each participant's mean, with Holm's adjustment, tell the first
/// condition from the second.
fn paired_tests_differ(observations: &[Observation], scale: impl Fn(f64) -> f64) -> bool {
    let cells = observations.chunk_by(|a, b| a.cell.condition == b.cell.condition);
    let means = cells.map(|cell| scale(cell.iter().map(|one| one.response.value).mean()));
    let means = means.collect_vec();
    let p = |[first, second]: [usize; 2]| {
        let differences = means.chunks(4).map(|own| own[first] - own[second]).collect_vec();
        let count = differences.len() as f64;
        let t = differences.iter().mean() / differences.iter().std_dev() * count.sqrt();
        let student = StudentsT::new(0.0, 1.0, count - 1.0).unwrap();
        if t.is_nan() { 1.0 } else { 2.0 * student.sf(t.abs()) }
    };
    holm(&(0..4).array_combinations().map(p).collect_vec())[0] < ALPHA
}

#[test]
fn power_at_a_ratio_of_one_and_a_half_is_within_two_points_of_paired_tests() {
    for ((name, truth), participants) in iproduct!(MEASURES, SIZES) {
        let added = if truth.family == Family::Gamma { 0.0 } else { 0.5 };
        let kinds = [
            ("no differences", truth),
            ("equal differences", truth.with_equal_differences()),
            ("unequal differences", truth.with_unequal_differences()),
            ("nuisances", truth.with_nuisances()),
        ];
        for (kind, truth) in kinds {
            let truth = Truth { ratio: 1.5, ..truth };
            let ours = truth.percent(participants, |observations| {
                let found = Comparisons::of(truth.family, observations, None);
                found.between(0, 1).is_some_and(Comparison::differs)
            });
            let raw = truth.percent(participants, |all| paired_tests_differ(all, |mean| mean));
            let logged = truth
                .percent(participants, |all| paired_tests_differ(all, |mean| (mean + added).ln()));
            let figures = format!(
                "power, {name}, {kind}, {participants}: {ours:.1}, raw {raw:.1}, logged {logged:.1}"
            );
            println!("{figures}");
            assert!(ours >= raw.max(logged) - 2.0, "{figures}");
        }
    }
}

#[test]
fn the_ratio_is_centred_on_the_truth_and_its_interval_covers_it_and_agrees_with_p() {
    let rare = Truth { mean: 0.3, ..COLLISIONS };
    let truths = MEASURES.map(|measure| (measure, 6)).into_iter();
    let truths = truths.chain(MEASURES.map(|measure| (measure, 24)));
    let truths = truths.chain([12, 24].map(|size| (("rare collisions", rare), size)));
    for (((name, truth), participants), ratio) in iproduct!(truths, [0.5, 1.5, 4.0]) {
        let truth = Truth { ratio, limit: f64::INFINITY, ..truth.with_nuisances() };
        let estimate = |study| {
            let mut observations = truth.draw(participants, study);
            // With one pair, no adjustment widens the interval.
            observations.retain(|one| one.cell.condition < 2);
            let found = Comparisons::of(truth.family, &observations, None).tested.pop()?;
            let [low, high] = found.interval();
            assert_eq!(found.differs(), low > 1.0 || high < 1.0);
            assert!((low..=high).contains(&found.pair.ratio()));
            Some((found.pair.ratio(), f64::from((low..=high).contains(&ratio))))
        };
        let (ratios, covered): (Vec<_>, Vec<_>) =
            (0..STUDIES).into_par_iter().filter_map(estimate).unzip();
        let median = quantile(&ratios, 0.5).unwrap();
        let coverage = 100.0 * covered.mean();
        let figures = format!(
            "{name}, {participants}, a ratio of {ratio}: {median:.2}, covered in {coverage:.1}%"
        );
        println!("{figures}");
        assert!((median / ratio - 1.0).abs() < 0.07 && coverage >= 93.5, "{figures}");
    }
}

#[test]
fn adjusted_intervals_leave_out_one_exactly_when_the_pair_differs() {
    for (study, mean) in iproduct!(0..100, [0.2, 3.0]) {
        let truth = Truth { ratio: 4.0, mean, ..COLLISIONS.with_nuisances() };
        for found in Comparisons::of(truth.family, &truth.draw(9, study), None).tested {
            let [low, high] = found.interval();
            assert_eq!(found.differs(), low > 1.0 || high < 1.0, "{study} {mean}");
            // One collision refutes a ratio of zero.
            assert_eq!(low > 0.0, found.pair.ratio() > 0.0, "{study} {mean}");
        }
    }
}

#[test]
fn a_ratio_on_the_margin_is_seldom_called_equivalent() {
    for (name, truth) in MEASURES {
        let truth = Truth { ratio: 2.0, ..truth.with_equal_differences() };
        let level = truth.percent(24, |observations| {
            let pair = observations.iter().filter(|one| one.cell.condition < 2);
            let found = Comparisons::of(truth.family, &pair.copied().collect_vec(), Some(2.0));
            found.tested[0].is_equivalent()
        });
        println!("false equivalence, {name}: {level:.1}");
        assert!((3.0..=6.5).contains(&level), "{name}: {level}");
    }
}

#[test]
fn conditions_that_both_reach_the_limit_are_not_called_equivalent() {
    let truth = Truth { ratio: 2.0, limit: 70.0, ..TIME };
    let found = Comparisons::of(truth.family, &truth.draw(24, 0), Some(1.25));
    assert_eq!(found.between(0, 1).unwrap().p_equivalence, None);
}

/// One trial for each participant and condition, all on one scenario.
fn table(columns: [&[f64]; 2], is_between: bool) -> Vec<Observation> {
    let mut observations = Vec::new();
    for (condition, values) in columns.into_iter().enumerate() {
        for (person, &value) in values.iter().enumerate() {
            observations.push(Observation {
                participant: if is_between { 2 * person + condition } else { person },
                cell: Cell { condition, scenario: 0, repetition: 1 },
                response: value.into(),
            });
        }
    }
    observations
}

#[test]
fn plain_tables_give_the_figures_of_rs_t_test() {
    let first = [12.0, 7.0, 30.0, 9.0, 15.0, 4.0, 21.0];
    let second = [8.0, 6.0, 11.0, 10.0, 5.0, 3.0, 9.0];
    let figures = |family, is_between| {
        let found = Comparisons::of(family, &table([&first, &second], is_between), None);
        let found = &found.tested[0];
        let (t, df) = found.pair.t_and_df();
        let [low, high] = found.interval();
        vec![t, df, found.p, found.pair.ratio(), low, high]
    };
    let assert_near = |ours: Vec<f64>, theirs: &[f64]| {
        assert!(ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-5), "{ours:?}");
    };
    // t.test(log(first), log(second), paired = TRUE), and exp() of its estimate and interval.
    assert_near(
        figures(Family::Gamma, false),
        &[3.035826, 6.0, 0.022926, 1.694363, 1.107706, 2.591723],
    );
    // t.test(log(first), log(second))
    assert_near(
        figures(Family::Gamma, true),
        &[1.700217, 10.527211, 0.118401, 1.694363, 0.852938, 3.365855],
    );
    // t.test(log(first + 2), log(second + 2), paired = TRUE)
    assert_near(figures(Family::NegativeBinomial, false), &[2.906376, 6.0, 0.027108]);
    // t.test(first, second), and the ratio of the means.
    assert_near(figures(Family::NegativeBinomial, true), &[1.843444, 7.219717, 0.106511, 1.884615]);

    // With scenarios that only these contrasts inform, it is the analysis of covariance:
    // lm(log(first / second) ~ c(1, 1, 1, 1, 1, -1, -1)).
    let mut observations = table([&first, &second], false);
    for one in &mut observations {
        one.cell.scenario = usize::from((one.participant < 5) == (one.cell.condition == 0));
    }
    let found = &Comparisons::of(Family::Gamma, &observations, None).tested[0];
    let (t, df) = found.pair.t_and_df();
    assert_near(vec![t, df, found.p, found.pair.ratio()], &[2.565731, 5.0, 0.050295, 1.714912]);
}

#[test]
fn a_condition_without_a_count_has_a_ratio_of_zero_and_wilsons_upper_end() {
    let some = [2.0, 3.0, 2.0, 4.0, 3.0, 2.0, 3.0, 1.0];
    let observations = table([&[0.0; 8], &some], false);
    let found = &Comparisons::of(Family::NegativeBinomial, &observations, None).tested[0];
    let [low, high] = found.interval();
    assert!(found.differs() && found.pair.ratio() == 0.0 && low == 0.0);
    // For none of 20, Wilson's interval ends at odds of z^2 / 20.
    assert!((high - 3.8415 / 20.0).abs() < 1e-4, "{high}");
}

#[test]
fn what_cannot_be_tested_gets_a_reason() {
    let reason = |family, all: &[Observation]| Comparisons::of(family, all, None).untested[0].1;
    let some = [1.0, 2.0, 3.0, 5.0, 8.0];
    let few = table([&some[..4], &some[1..]], false);
    assert_eq!(reason(Family::Gamma, &few), NoTest::TooFewParticipants);
    assert_eq!(reason(Family::NegativeBinomial, &table([&[0.0; 5]; 2], false)), NoTest::NoCounts);
    let mut doubled = table([&some, &some.map(|value| 2.0 * value)], false);
    assert_eq!(reason(Family::Gamma, &doubled), NoTest::NoScatter);
    for one in &mut doubled {
        one.cell.scenario = one.cell.condition;
    }
    assert_eq!(reason(Family::Gamma, &doubled), NoTest::Confounded);
}

#[test]
fn leaving_a_trial_out_gives_exactly_what_starting_afresh_does() {
    for (truth, is_between) in iproduct!([COLLISIONS, TIME], [false, true]) {
        let truth = Truth { is_between, is_haphazard: true, ..truth.with_nuisances() };
        let observations = truth.draw(8, 0);
        let all = Comparisons::of(truth.family, &observations, Some(1.5));
        assert_eq!(all.tested.len(), 6);
        for place in (0..observations.len()).step_by(5) {
            let mut others = observations.clone();
            others.remove(place);
            let afresh = Comparisons::of(truth.family, &others, Some(1.5));
            let reused = all.without(place, truth.family, &observations, Some(1.5));
            assert_eq!(format!("{reused:?}"), format!("{afresh:?}"));
        }
    }
}
