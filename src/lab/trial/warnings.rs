//! How steady a selection of obstacles is, and whether it warns in time, judged against the world.

use std::collections::{BTreeMap, BTreeSet};

use crate::lab::record::measures::ShownCounts;
use crate::world::Lookout;

/// An obstacle is on the walker's course once it would be hit within this time.
const COURSE_S: f64 = 2.0;
/// An obstacle is shown in time if it is in the window at some moment this long before its hit.
const LEAD_S: std::ops::RangeInclusive<f64> = 1.0..=4.0;

/// A shown shape lies on a thing if that is this near to its anchor.
const ANCHOR_WITHIN_M: f64 = 0.5;
/// Someone who goes slower than this has no course.
const SLOWEST_MPS: f64 = 0.2;

/// What a condition that selects obstacles has shown, and what it should have.
#[derive(Debug, Default)]
pub(super) struct Warnings {
    /// Each set of things that was shown, and from when.
    shown: Vec<(f64, BTreeSet<usize>)>,
    /// When each obstacle would have been hit, the first time that it came onto the course.
    hits_s: BTreeMap<usize, f64>,
}

impl Warnings {
    /// Notes what a percept shows.
    fn show(&mut self, things: BTreeSet<usize>, time_s: f64) {
        if self.shown.last().is_none_or(|(_, before)| *before != things) {
            self.shown.push((time_s, things));
        }
    }

    /// Notes that a thing would be hit at `hit_s`.
    fn foresee(&mut self, thing: usize, hit_s: f64) {
        self.hits_s.entry(thing).or_insert(hit_s);
    }

    /// The counts so far. A condition that selects no obstacles has none.
    pub fn counts(&self) -> Option<ShownCounts> {
        let changes = self.shown.len().checked_sub(1)?;
        let in_time = self.hits_s.iter().filter(|&(&thing, &hit_s)| self.was_in_time(thing, hit_s));
        Some(ShownCounts {
            changes: changes as u32,
            on_course: self.hits_s.len() as u32,
            shown_in_time: in_time.count() as u32,
        })
    }

    /// Whether a thing was shown at some moment within [`LEAD_S`] of its hit.
    fn was_in_time(&self, thing: usize, hit_s: f64) -> bool {
        let sets_by = |time_s: f64| self.shown.partition_point(|(from_s, _)| *from_s <= time_s);
        let first = sets_by(hit_s - LEAD_S.end()).saturating_sub(1);
        let end = sets_by(hit_s - LEAD_S.start());
        self.shown[first..end].iter().any(|(_, things)| things.contains(&thing))
    }

    /// Finds the things that a percept of `seen_s` shows at `now_s`, and the one that the walker is
    /// heading into.
    pub fn judge(&mut self, lookout: &Lookout, anchors_m: &[glam::Vec2], seen_s: f64, now_s: f64) {
        // A shape that lies on nothing still comes and goes. It gets a number that no thing has.
        let mut phantoms = usize::MAX / 2..;
        let thing_at = |anchor_m: &glam::Vec2| {
            lookout
                .thing_at(anchor_m.as_dvec2(), seen_s, ANCHOR_WITHIN_M)
                .or_else(|| phantoms.next())
        };
        self.show(anchors_m.iter().filter_map(thing_at).collect(), now_s);
        if lookout.body().velocity_mps.length() >= SLOWEST_MPS
            && let Some((thing, ahead_s)) = lookout.first_on_course(COURSE_S)
        {
            self.foresee(thing, now_s + ahead_s);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_showing_from_one_to_four_seconds_before_the_hit_is_in_time() {
        let mut warnings = Warnings::default();
        assert_eq!(warnings.counts(), None);
        for (time_s, things) in
            [(0.0, vec![1]), (5.0, vec![2]), (6.0, vec![2]), (7.0, vec![]), (9.5, vec![3])]
        {
            warnings.show(things.into_iter().collect(), time_s);
        }
        for thing in 1..=4 {
            warnings.foresee(thing, 10.0);
        }
        let expected = ShownCounts { changes: 3, on_course: 4, shown_in_time: 1 };
        assert_eq!(warnings.counts(), Some(expected));
    }
}
