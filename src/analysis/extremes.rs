//! Trials whose values lie far from the others under their condition.

use itertools::Itertools;

use super::Measure;
use super::stats::compare::Observation;
use crate::frame::quantile;

/// Tukey's "far out" values lie more than this many interquartile ranges beyond a quartile.
const FAR_OUT: f64 = 3.0;
/// Each extreme trial costs a whole analysis, so only the furthest are tried.
const MOST_TRIED: usize = 20;

/// The places of the far-out values, furthest first.
pub(super) fn extreme_trials(measure: Measure, observations: &[Observation]) -> Vec<usize> {
    let value = |place: usize| observations[place].response.value;
    let conditions =
        (0..observations.len()).into_group_map_by(|&place| observations[place].cell.condition);
    let mut extremes = Vec::new();
    for places in conditions.values() {
        let values = places.iter().map(|&place| value(place)).collect_vec();
        let Some(lower) = quantile(&values, 0.25) else { continue };
        let Some(upper) = quantile(&values, 0.75) else { continue };
        for &place in places {
            let ranges = ranges_beyond(measure, value(place), [lower, upper]);
            if ranges > FAR_OUT {
                extremes.push((ranges, place));
            }
        }
    }
    extremes.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    extremes.into_iter().take(MOST_TRIED).map(|(_, place)| place).collect()
}

/// How many interquartile ranges a value lies beyond the nearer quartile.
fn ranges_beyond(measure: Measure, value: f64, [lower, upper]: [f64; 2]) -> f64 {
    // Where most counts are equal, one more is not extreme.
    let unit = if measure.is_count() { 1.0 } else { 0.0 };
    let above = (value - upper) / (upper - lower).max(unit);
    // No value is below zero, so low ones are judged by their logs.
    let log = |value: f64| (value + unit).ln();
    let below = (log(lower) - log(value)) / (log(upper.max(lower + unit)) - log(lower));
    above.max(below)
}
