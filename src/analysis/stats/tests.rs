//! The fits are also held to glmmTMB's, in `tests/program/analysis.rs`.

use itertools::iproduct;
use nalgebra::DVector;

use super::laplace::Laplace;
use super::power::{Plan, wilson_interval};
use super::residuals::simulate;
use super::*;
use crate::frame::seed;

/// Two conditions with means of 10 and 20, twice each. Values past the limit are censored.
fn study(family: Family, participants: usize, truth: [f64; 2], limit: f64) -> Observations {
    let (groups, cells): (Vec<_>, Vec<_>) = iproduct!(0..participants, 0..2, 1..=2)
        .map(|(group, condition, repetition)| (group, Cell { condition, scenario: 0, repetition }))
        .unzip();
    let means = DVector::from_fn(cells.len(), |row, _| [10.0, 20.0][cells[row].condition]);
    let values = simulate(family, &means, &groups, truth, &mut seed::rng(1, "test", 0));
    let responses = values
        .iter()
        .map(|&value| Response { value: value.min(limit), is_censored: value > limit });
    Observations {
        design: Design::new(&cells, false).unwrap().matrix,
        groups,
        responses: responses.collect(),
    }
}

#[test]
fn the_gradient_is_the_slope_of_the_likelihood() {
    let cases = [(Family::NegativeBinomial, 1e9), (Family::Gamma, 1e9), (Family::Gamma, 18.0)];
    for ((family, limit), point) in iproduct!(cases, [[2.0, 0.5, 0.7, 0.9], [2.5, 1.0, -0.1, 1e-4]])
    {
        let data = study(family, 8, [0.4, 3.0], limit);
        let laplace = Laplace::new(family, &data);
        for (at, slope) in laplace.evaluate(&point).1.into_iter().enumerate() {
            let [below, above] = [-1e-5, 1e-5].map(|step| {
                let mut moved = point;
                moved[at] += step;
                laplace.evaluate(&moved).0
            });
            assert!(
                (slope - (above - below) / 2e-5).abs() < 1e-4,
                "{family:?} {limit} {point:?} {at}"
            );
        }
    }
}

#[test]
fn censoring_recovers_the_ratio_that_dropping_timeouts_flatters() {
    let data = study(Family::Gamma, 400, [0.2, 6.0], 20.0);
    let fit = Fit::new(Family::Gamma, &data).unwrap();
    assert!(
        (fit.coefficients[1] - 2_f64.ln()).abs() < 0.06 && (fit.dispersion - 6.0).abs() < 0.8,
        "{fit:?}"
    );
    let rows = Vec::from_iter((0..1600).filter(|&row| !data.responses[row].is_censored));
    let (groups, responses) =
        rows.iter().map(|&row| (data.groups[row], data.responses[row])).unzip();
    let completed = Observations { design: data.design.select_rows(&rows), groups, responses };
    assert!(Fit::new(Family::Gamma, &completed).unwrap().coefficients[1] < 1.6_f64.ln());
}

#[test]
fn data_that_cannot_carry_a_model_get_a_reason() {
    let error = |family, data: &Observations| Fit::new(family, data).unwrap_err();
    assert_eq!(
        error(Family::Gamma, &study(Family::Gamma, 4, [0.2, 6.0], 1e9)),
        FitError::TooFewGroups(4)
    );
    let mut data = study(Family::Gamma, 8, [0.3, f64::INFINITY], 1e9);
    assert_eq!(error(Family::Gamma, &data), FitError::NoScatter);
    for row in 0..32 {
        data.responses[row] = (data.design[(row, 1)] * (row % 5) as f64).into();
    }
    assert_eq!(error(Family::NegativeBinomial, &data), FitError::NotConverged);
}

#[test]
fn a_condition_with_a_scenario_of_its_own_has_no_design() {
    let cells = |scenario: fn(usize, usize) -> usize| {
        let cell = |(condition, turn)| Cell {
            condition,
            scenario: scenario(condition, turn),
            repetition: turn as u32,
        };
        Design::new(&Vec::from_iter(iproduct!(0..2, 0..2).map(cell)), true)
            .map(|design| design.terms)
    };
    assert_eq!(cells(|condition, _| condition), None);
    assert_eq!(
        cells(|_, turn| turn),
        Some(vec![Term::Intercept, Term::Condition(1), Term::Repetition])
    );
}

#[test]
fn diagnostics_pass_a_right_model_and_catch_surplus_zeros() {
    let check = |data: &Observations| {
        let fit = Fit::new(Family::NegativeBinomial, data).unwrap();
        let found = Diagnostics::of(&fit, data, &mut seed::rng(2, "test", 0));
        [found.uniformity_p.unwrap(), found.zero_inflation.unwrap().p]
    };
    let mut data = study(Family::NegativeBinomial, 100, [0.2, 4.0], 1e9);
    assert!(check(&data).iter().all(|&p| p > 0.05));
    for response in data.responses.iter_mut().step_by(5) {
        response.value = 0.0;
    }
    assert!(check(&data).iter().all(|&p| p < 0.01));
}

#[test]
fn power_agrees_with_that_of_a_t_test() {
    // A log ratio over 50 pairs of shape 25 has an error of sqrt(2 / 50 / 25) = 0.04, and
    // 2.92 errors give a t test with 24 degrees of freedom a power of 80%.
    let plan = |ratio: f64, margin| Plan {
        family: Family::Gamma,
        means: vec![30.0, 30.0 * ratio],
        participant_sd: 0.2,
        participant_condition_sd: 0.0,
        dispersion: 25.0,
        repetitions: 2,
        scenarios: 1,
        limit: None,
        contrast: [0, 1],
        margin,
    };
    let power = |plan: Plan| plan.power(25, 2000, 0).power;
    assert!((power(plan(0.117_f64.exp(), None)) - 0.8).abs() < 0.03);
    assert!((power(plan(1.0, None)) - 0.05).abs() < 0.02);
    // Equivalence needs 1.711 + 1.318 errors.
    assert!((power(plan(1.0, Some(0.121_f64.exp()))) - 0.8).abs() < 0.03);
    // An SD of 0.3 under each condition gives a contrast a variance of 0.04 + 2 * 0.09 = 0.22,
    // and the mean of 25 an error of 0.0938.
    let differing = Plan { participant_condition_sd: 0.3, ..plan(0.274_f64.exp(), None) };
    assert!((differing.matching_sd(0.22) - 0.3).abs() < 0.03);
    assert_eq!(differing.matching_sd(0.03), 0.0);
    assert!((power(differing) - 0.8).abs() < 0.03);
}

#[test]
fn small_cases_match_the_tables() {
    // The 5% point of the range of four normal means is 3.633 (Pearson and Hartley, table 29).
    assert!((tukey_p(3.633 / 2_f64.sqrt(), 4) - 0.05).abs() < 1e-4);
    // Only one of the 32 signs of five ranks is as extreme, on each side.
    assert_eq!(ranks::signed_rank([1.0, 2.0, 3.0, 4.0, 5.0]).p, 2.0 / 32.0);
    assert_eq!(ranks::signed_rank([0.0, 0.0]).p, 1.0);
    assert_eq!(
        ranks::friedman(&[vec![1.0, 2.0, 3.0], vec![4.0, 5.0, 9.0]]).unwrap().kendall_w,
        1.0
    );
    assert!(ranks::friedman(&[vec![0.0; 3], vec![1.0; 3]]).is_none());
    assert_eq!(ranks::holm(&[0.25, 0.125, 0.1875]), [0.375; 3]);
    // With no successes in ten, the upper end is z^2 / (10 + z^2).
    assert!((wilson_interval(0.0, 10)[1] - 3.8415 / 13.8415).abs() < 1e-4);
}
