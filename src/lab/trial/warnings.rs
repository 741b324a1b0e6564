//! How steady a selection of obstacles is, and whether it warns in time, judged against the world.

use std::collections::{BTreeMap, BTreeSet};

use super::Trial;

/// An obstacle is on the walker's course once it would be hit within this time.
const COURSE_S: f64 = 2.0;
/// It is shown in time if it is in the window at some moment this long before that hit.
const LEAD_S: std::ops::RangeInclusive<f64> = 1.0..=4.0;

#[derive(Debug, Default)]
pub(super) struct Warnings {
    /// Each set of things that was shown, and from when.
    shown: Vec<(f64, BTreeSet<usize>)>,
    /// When each obstacle would have been hit, the first time that it came onto the course.
    hits_s: BTreeMap<usize, f64>,
}

impl Warnings {
    /// Notes what a percept shows.
    pub fn show(&mut self, things: BTreeSet<usize>, time_s: f64) {
        if self.shown.last().is_none_or(|(_, before)| *before != things) {
            self.shown.push((time_s, things));
        }
    }

    /// Notes that a thing would be hit at `hit_s`.
    pub fn foresee(&mut self, thing: usize, hit_s: f64) {
        self.hits_s.entry(thing).or_insert(hit_s);
    }

    /// The changes of the shown set, the obstacles that came onto the course, and those of them
    /// that were shown in time. A condition that selects nothing has none of these.
    pub fn counts(&self) -> Option<[u32; 3]> {
        let was_in_time = |(thing, hit_s): &(&usize, &f64)| {
            let showing_at =
                |lead_s: &f64| self.shown.partition_point(|(from_s, _)| *from_s <= *hit_s - lead_s);
            let sets =
                &self.shown[showing_at(LEAD_S.end()).saturating_sub(1)..showing_at(LEAD_S.start())];
            sets.iter().any(|(_, things)| things.contains(thing))
        };
        let changes = self.shown.len().checked_sub(1)?;
        Some(
            [changes, self.hits_s.len(), self.hits_s.iter().filter(was_in_time).count()]
                .map(|count| count as u32),
        )
    }
}

impl Trial {
    /// Finds the things that a percept of `seen_s` shows, and the one that the walker is heading into.
    pub(super) fn judge(&mut self, anchors_m: &[glam::Vec2], seen_s: f64) {
        const ANCHOR_WITHIN_M: f64 = 0.5;
        let street = &self.spec.course.street;
        let thing_at = |at_m| Some(self.nearest_thing(at_m, seen_s, ANCHOR_WITHIN_M)?.0);
        // A shape that lies on nothing still comes and goes. It gets a number that no thing has.
        let mut phantoms = street.things.len()..;
        let things = anchors_m
            .iter()
            .filter_map(|at_m| thing_at(at_m.as_dvec2()).or_else(|| phantoms.next()))
            .collect();
        self.warnings.show(things, self.time_s);
        let (at_m, velocity_mps) = (self.body.position_m, self.body.velocity_mps);
        if velocity_mps.length() < 0.2 {
            return;
        }
        let moving = (0..=20).map(|step| COURSE_S * f64::from(step) / 20.0).find_map(|ahead_s| {
            let near = self.traffic.near(
                street,
                self.time_s + ahead_s,
                at_m + velocity_mps * ahead_s,
                crate::world::scenario::BODY_RADIUS_M,
            );
            // What comes from behind is not on the walker's course.
            near.into_iter()
                .find(|(_, offset_m)| offset_m.dot(velocity_mps) >= 0.0)
                .map(|(thing, _)| (thing, ahead_s))
        });
        let first = moving
            .into_iter()
            .chain(self.body.first_in_the_way(COURSE_S))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        first.inspect(|&(thing, ahead_s)| self.warnings.foresee(thing, self.time_s + ahead_s));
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
        (1..=4).for_each(|thing| warnings.foresee(thing, 10.0));
        assert_eq!(warnings.counts(), Some([3, 4, 1]));
    }
}
