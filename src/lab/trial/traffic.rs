//! The moving objects of one trial.

use glam::{Affine3A, DVec2};
use rand::RngExt;

use crate::files::{as_text_cell, rounded};
use crate::lab::record::{Event, EventKind};
use crate::world::scenario::{Mover, Street};

/// Where each moving object is follows from the time, the seed and when it was triggered.
#[derive(Debug, Clone)]
pub struct Traffic {
    /// The objects.
    pub movers: Vec<Mover>,
    seed: u64,
}

impl Traffic {
    /// The traffic at the start signal.
    pub fn new(street: &Street, seed: u64) -> Self {
        let mut traffic = Self { movers: street.movers().collect(), seed };
        traffic.release(0.0, |mover| mover.movement.trigger.is_none());
        traffic
    }

    /// The traffic of a recorded trial.
    pub fn replayed(street: &Street, seed: u64, events: &[Event]) -> Self {
        let mut traffic = Self::new(street, seed);
        for event in events.iter().filter(|event| event.event == EventKind::Trigger) {
            traffic.release(event.time_s, |mover| {
                as_text_cell(&street.things[mover.thing].name) == event.detail
            });
        }
        traffic
    }

    /// Releases the objects whose trigger the walker has entered, and returns their things.
    pub(super) fn trigger(&mut self, time_s: f64, walker_m: DVec2) -> Vec<usize> {
        // Rounded as in `events.csv`, so that a replay moves them the same.
        self.release(rounded(time_s, 4), |mover| {
            mover.movement.trigger.as_ref().is_some_and(|circle| {
                walker_m.distance((circle.x_m, circle.z_m).into()) <= circle.radius_m
            })
        })
    }

    fn release(&mut self, time_s: f64, is_due: impl Fn(&Mover) -> bool) -> Vec<usize> {
        let due =
            self.movers.iter_mut().filter(|mover| mover.sets_off_s.is_none() && is_due(mover));
        let release = |mover: &mut Mover| {
            let share: f64 =
                crate::frame::seed::rng(self.seed, "delay", mover.thing as u64).random();
            mover.sets_off_s = Some(time_s + share * mover.movement.random_delay_s);
            mover.thing
        };
        due.map(release).collect()
    }

    /// Each object's thing and its place in the world.
    pub fn placements<'a>(
        &'a self,
        street: &'a Street,
        time_s: f64,
    ) -> impl Iterator<Item = (usize, Affine3A)> + 'a {
        self.movers.iter().map(move |mover| (mover.thing, mover.world_from_thing(street, time_s)))
    }

    /// The things within `reach_m` of a point, each with the way to its nearest part.
    pub(super) fn near(
        &self,
        street: &Street,
        time_s: f64,
        point_m: DVec2,
        reach_m: f64,
    ) -> Vec<(usize, DVec2)> {
        let near =
            self.movers.iter().filter(|mover| mover.may_be_near(street, time_s, point_m, reach_m));
        let offsets =
            near.filter_map(|mover| Some((mover.thing, mover.offset_m(street, time_s, point_m)?)));
        offsets.filter(|(_, offset_m)| offset_m.length() < reach_m).collect()
    }
}
