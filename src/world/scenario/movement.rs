//! Objects that move. The comments on the file's types become descriptions in its JSON Schema.

use glam::{DVec2, dvec3};
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::limits::{COORDINATE_M, DELAY_S, GOAL_RADIUS_M, MAX_WAYPOINTS, SPEED_MPS};
use super::schema::is_default;
use super::{Object, Route, Street};
use crate::files::require_within;
use crate::frame::{Attitude, Class, Pose, heading_deg_of, seed};

/// How an object moves: from its own place through its waypoints.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Movement {
    /// The places that it goes to in turn.
    pub waypoints: Vec<Waypoint>,
    /// Its speed.
    pub speed_mps: f64,
    /// What it does at the last waypoint.
    #[serde(default, deserialize_with = "crate::files::keyword")]
    pub then: Then,
    /// It waits until the walker enters this circle. Without one it sets off at the start signal.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trigger: Option<Trigger>,
    /// It waits a further time of up to this long, which the trial's seed decides.
    #[serde(default, skip_serializing_if = "is_default")]
    pub random_delay_s: f64,
    /// Whether it can be heard while it moves: an engine for a car, and otherwise footsteps.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sound: bool,
}

/// A place on the ground.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Waypoint {
    /// East of the origin.
    pub x_m: f64,
    /// South of the origin.
    pub z_m: f64,
}

/// A circle on the ground.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Trigger {
    /// East of the origin.
    pub x_m: f64,
    /// South of the origin.
    pub z_m: f64,
    /// Its radius.
    pub radius_m: f64,
}

/// What an object does at its last waypoint.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Then {
    /// It goes straight back to its own place, and round again.
    #[default]
    Loop,
    /// It appears at its own place again, as the next car on a road would.
    Restart,
    /// It stays there.
    Stop,
}

impl Movement {
    /// A loop at the usual speed of a class, with no waypoint yet.
    pub fn usual(class: Class) -> Self {
        let speed_mps = if class == Class::Car { 5.0 } else { 1.2 };
        Self {
            waypoints: Vec::new(),
            speed_mps,
            then: Then::Loop,
            trigger: None,
            random_delay_s: 0.0,
            sound: false,
        }
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        require_within(
            "the number of waypoints",
            self.waypoints.len() as f64,
            1.0..=MAX_WAYPOINTS as f64,
        )?;
        require_within("speed_mps", self.speed_mps, SPEED_MPS)?;
        require_within("random_delay_s", self.random_delay_s, DELAY_S)?;
        self.trigger.iter().try_for_each(|trigger| {
            require_within("trigger.radius_m", trigger.radius_m, GOAL_RADIUS_M)
        })?;
        let places = self
            .waypoints
            .iter()
            .map(|at| [at.x_m, at.z_m])
            .chain(self.trigger.iter().map(|at| [at.x_m, at.z_m]));
        places.flatten().try_for_each(|m| require_within("a coordinate", m, COORDINATE_M))
    }
}

impl Object {
    /// The way that it goes, once round, if it moves.
    pub fn way(&self) -> Option<Route> {
        let movement = self.movement.as_ref()?;
        let home_m = DVec2::new(self.x_m, self.z_m);
        let waypoints = movement.waypoints.iter().map(|at| DVec2::new(at.x_m, at.z_m));
        let back = (movement.then == Then::Loop).then_some(home_m);
        Some(Route { points_m: [home_m].into_iter().chain(waypoints).chain(back).collect() })
    }
}

/// An object on its way.
#[derive(Debug, Clone)]
pub struct Mover {
    /// Its index among the street's things.
    pub thing: usize,
    /// How it moves.
    pub movement: Movement,
    /// When it sets off, once that is known.
    pub sets_off_s: Option<f64>,
    way: Route,
    resting_deg: f64,
    /// It faces along the chord between the places this far behind and ahead, and so rounds corners.
    turn_m: f64,
}

impl Street {
    /// The objects that move, none of which has set off.
    pub fn movers(&self) -> impl Iterator<Item = Mover> {
        (self.scenario.structures.len()..).zip(&self.scenario.objects).filter_map(
            |(thing, object)| {
                let turn_m = if object.class == Class::Car { 2.0 } else { 0.3 };
                Some(Mover {
                    thing,
                    way: object.way()?,
                    movement: object.movement.clone()?,
                    sets_off_s: None,
                    resting_deg: object.heading_deg,
                    turn_m,
                })
            },
        )
    }

    /// The objects that move, as they are at a trial's start signal.
    pub fn movers_at_start(&self, seed: u64) -> Vec<Mover> {
        let mut movers = Vec::from_iter(self.movers());
        for mover in movers.iter_mut().filter(|mover| mover.movement.trigger.is_none()) {
            mover.set_off(0.0, seed);
        }
        movers
    }

    /// Whether a thing moves.
    pub fn moves(&self, thing: usize) -> bool {
        let object = thing
            .checked_sub(self.scenario.structures.len())
            .and_then(|index| self.scenario.objects.get(index));
        object.is_some_and(|object| object.movement.is_some())
    }
}

impl Mover {
    /// Whether it is still waiting, and a walker at this place (x, z) is in its trigger.
    pub fn is_triggered_at(&self, walker_m: DVec2) -> bool {
        let holds_walker = |circle: &Trigger| {
            walker_m.distance(DVec2::new(circle.x_m, circle.z_m)) <= circle.radius_m
        };
        self.sets_off_s.is_none() && self.movement.trigger.as_ref().is_some_and(holds_walker)
    }

    /// Lets it go at `time_s`, after the random delay that the trial's seed gives it.
    pub fn set_off(&mut self, time_s: f64, trial_seed: u64) {
        let share: f64 = seed::rng(trial_seed, "delay", self.thing as u64).random();
        self.sets_off_s = Some(time_s + share * self.movement.random_delay_s);
    }

    fn travelled_m(&self, time_s: f64) -> Option<f64> {
        Some((time_s - self.sets_off_s?) * self.movement.speed_mps)
            .filter(|&m| m > 0.0 && self.way.length_m() > 0.0)
    }

    /// Whether it is under way.
    pub fn is_moving(&self, time_s: f64) -> bool {
        self.travelled_m(time_s)
            .is_some_and(|m| self.movement.then != Then::Stop || m < self.way.length_m())
    }

    /// Its place (x, z) and its heading in degrees.
    pub fn pose(&self, time_s: f64) -> (DVec2, f64) {
        let Some(travelled_m) = self.travelled_m(time_s) else {
            return (self.way.points_m[0], self.resting_deg);
        };
        let length_m = self.way.length_m();
        let then = self.movement.then;
        let along_m =
            if then == Then::Stop { travelled_m.min(length_m) } else { travelled_m % length_m };
        let at = |m: f64| {
            self.way.point_at(if then == Then::Loop {
                m.rem_euclid(length_m)
            } else {
                m.clamp(0.0, length_m)
            })
        };
        (at(along_m), heading_deg_of(at(along_m + self.turn_m) - at(along_m - self.turn_m)))
    }

    /// Places its parts in the world.
    pub fn world_from_thing(&self, street: &Street, time_s: f64) -> Pose {
        let (at_m, heading_deg) = self.pose(time_s);
        let base_m = dvec3(at_m.x, street.floor_height_m(at_m), at_m.y).as_vec3();
        Pose { position_m: base_m, rotation: Attitude::level(heading_deg as f32).rotation() }
    }

    /// The way from a point to the nearest point of its footprints: zero inside it.
    pub fn offset_m(&self, street: &Street, time_s: f64, point_m: DVec2) -> Option<DVec2> {
        use geo::{Closest, ClosestPoint};
        // The footprints lie where it rests, so the point is taken there instead.
        let (at_m, heading_deg) = self.pose(time_s);
        let turn = DVec2::from_angle((heading_deg - self.resting_deg).to_radians());
        let local_m = self.way.points_m[0] + turn.with_y(-turn.y).rotate(point_m - at_m);
        let offsets =
            street.things[self.thing].footprints.iter().filter_map(|outline| {
                match outline.closest_point(&local_m.to_array().into()) {
                    Closest::SinglePoint(nearest) => {
                        Some(turn.rotate(DVec2::from(nearest.x_y()) - local_m))
                    }
                    Closest::Intersection(_) => Some(DVec2::ZERO),
                    Closest::Indeterminate => None,
                }
            });
        offsets.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
    }

    /// The way from a point to its footprints, if they are nearer than `reach_m`.
    pub fn offset_within_m(
        &self,
        street: &Street,
        time_s: f64,
        point_m: DVec2,
        reach_m: f64,
    ) -> Option<DVec2> {
        let (min_m, max_m) = street.things[self.thing].bounds_m;
        let own_radius_m = f64::from(min_m.abs().max(max_m.abs()).length());
        if self.pose(time_s).0.distance(point_m) >= reach_m + own_radius_m {
            return None;
        }
        self.offset_m(street, time_s, point_m).filter(|offset_m| offset_m.length() < reach_m)
    }
}
