//! What truly lies along straight ways from the body, for a planner that teaches.

use bevy::prelude::*;
use bevy_rapier3d::prelude::{Group, ShapeCastOptions};
use glam::DVec2;

use super::Lookout;
use crate::frame::ground_direction;
use crate::world::body::{Body, level};
use crate::world::scenario::{BODY_RADIUS_M, Footing};
use crate::world::things::{FIXED, MOVING, among};

/// The floors are tried in strides of this length, which is shorter than a stair's tread.
const STRIDE_M: f64 = 0.15;
/// Someone who is beside the optimal path rejoins it this far on. If the way straight back to it
/// counted, every berth would cost as much as its width.
const REJOINING_M: f64 = 3.0;

/// An upright cylinder of the body's height, which is sent along a way.
#[derive(Debug, Clone, Copy)]
pub struct Probe {
    /// The cylinder's radius.
    pub radius_m: f64,
    /// How far it is sent.
    pub reach_m: f64,
    /// How fast it goes, which decides the traffic that it meets.
    pub speed_mps: f64,
}

/// What a probe finds along one way. No distance is more than its reach.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Way {
    /// The distance to the first thing that stays in its place, and would stop or trip a walker.
    pub fixed_m: f64,
    /// That distance, counting the traffic too, as it stands now.
    pub present_m: f64,
    /// The distance at which the probe would meet traffic that keeps on as it is going.
    pub traffic_m: f64,
    /// How much shorter the way to the goal is from the end of `fixed_m`.
    pub gained_m: f64,
}

impl Lookout<'_, '_> {
    /// Sends a probe from the body along a compass heading.
    pub fn survey(&self, heading_deg: f64, probe: Probe) -> Way {
        let direction = ground_direction(heading_deg);
        let reach_m = self.cast_m(direction, probe, FIXED);
        let (fixed_m, end) = self.tread_toward(direction, Probe { reach_m, ..probe });
        let velocity_mps = direction * probe.speed_mps;
        let met =
            self.first_mover_met(velocity_mps, probe.radius_m, probe.reach_m / probe.speed_mps);
        let remaining_m =
            |from: Footing| self.place.course.remaining_m(from.at_m, from.floor_m, REJOINING_M);
        Way {
            fixed_m,
            present_m: fixed_m.min(self.cast_m(direction, probe, MOVING)),
            traffic_m: met.map_or(probe.reach_m, |(_, ahead_s)| ahead_s * probe.speed_mps),
            gained_m: remaining_m(self.body.footing()) - remaining_m(end),
        }
    }

    /// How far a probe goes among the things of some groups. It may leave one that it starts in.
    fn cast_m(&self, direction: DVec2, probe: Probe, groups: Group) -> f64 {
        let options = ShapeCastOptions {
            stop_at_penetration: false,
            ..ShapeCastOptions::with_max_time_of_impact(probe.reach_m as f32)
        };
        let shape = Body::shape(probe.radius_m - BODY_RADIUS_M);
        let middle_m = self.body.middle_m();
        let hit = self.rapier().cast_shape(
            middle_m,
            Quat::IDENTITY,
            level(direction),
            &shape,
            options,
            among(groups),
        );
        hit.map_or(probe.reach_m, |(_, hit)| f64::from(hit.time_of_impact).min(probe.reach_m))
    }

    /// How far the floors and the ground's edge let a probe go, and where that leaves it.
    fn tread_toward(&self, direction: DVec2, probe: Probe) -> (f64, Footing) {
        let start = self.body.footing();
        let (min_m, max_m) = self.place.course.street.corners_m(0.0);
        // A probe that is wider than the body would be stuck beside every wall.
        let radius_m = probe.radius_m.min(BODY_RADIUS_M - 0.01);
        let mut last = start;
        let mut gone_m = 0.0;
        while gone_m < probe.reach_m {
            let next_m = probe.reach_m.min(gone_m + STRIDE_M);
            let at_m = start.at_m + direction * next_m;
            let is_on_ground =
                at_m.cmpge(min_m + radius_m).all() && at_m.cmple(max_m - radius_m).all();
            match self.terrain().step(&last, at_m, radius_m) {
                Ok(next) if is_on_ground && (!next.is_hazard() || last.is_hazard()) => last = next,
                _ => break,
            }
            gone_m = next_m;
        }
        (gone_m, last)
    }
}
