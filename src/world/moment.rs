//! What goes into the world for one display frame, and what comes out.

use bevy::prelude::*;
use glam::DVec2;

use super::body::{Body, Head};
use super::contacts::Contacts;
use super::goals::{Goal, Odometer};
use super::roadway::RoadUse;
use super::tick::{CurrentTick, Happening, Happenings, Place};
use super::traffic::{Sighting, Sightings};
use crate::frame::{Attitude, Pose, heading_deg_of, wrap_deg};

/// What the walker does during one display frame. Directions are the street's.
#[derive(Debug, Clone, Copy, Default)]
pub struct Intent {
    /// Walking by stick or keys, as (x, z).
    pub velocity_mps: DVec2,
    /// Walking on foot, as (x, z).
    pub on_foot_m: DVec2,
    /// The eye at the frame's end, measured from the body's feet.
    pub eye: Pose,
}

/// The limits on a walk.
#[derive(Resource, Debug, Clone, Copy, PartialEq)]
pub struct Rules {
    /// The fastest walk with stick or keys.
    pub speed_mps: f64,
    /// The eye's height above the floor.
    pub eye_height_m: f64,
    /// When a walk that has not arrived ends.
    pub time_limit_s: f64,
}

impl Rules {
    /// The eye of someone who stands upright, measured from their feet.
    pub fn standing_eye(&self, attitude: Attitude) -> Pose {
        Pose { position_m: Vec3::Y * self.eye_height_m as f32, rotation: attitude.rotation() }
    }
}

/// Why a walk is over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// The body reached a goal.
    Arrived,
    /// The time limit came first.
    OutOfTime,
}

/// The walk as it stands at the end of a display frame.
#[derive(Debug, Clone, PartialEq)]
pub struct Moment {
    /// Since the start signal, without pauses.
    pub time_s: f64,
    /// The body's centre (x, z).
    pub position_m: DVec2,
    /// The height of the floor under the body.
    pub floor_m: f64,
    /// Whether a drop or a rise stopped the body's last step.
    pub is_halted: bool,
    /// The seeing eye, in the street.
    pub eye: Pose,
    /// The direction of the nearest goal or of a search's target, clockwise from the head's heading.
    pub goal_bearing_deg: f64,
    /// The goal that was reached, or else the nearest.
    pub goal: Goal,
    /// The distance walked so far.
    pub walked_m: f64,
    /// The contacts so far.
    pub contacts: Contacts,
    /// The time on roads so far.
    pub road_use: RoadUse,
    /// Where traffic was seen during the frame.
    pub sightings: Vec<Sighting>,
    /// What happened during the frame.
    pub happenings: Vec<Happening>,
    /// Why the walk is over, if it is.
    pub ending: Option<Ending>,
}

impl Moment {
    /// Whether something is against the body, or has stopped its step.
    pub fn feels_something(&self) -> bool {
        self.contacts.is_touching || self.is_halted
    }

    /// The direction of a place (x, z), clockwise from the head's heading.
    pub fn bearing_deg(&self, at_m: DVec2) -> f64 {
        bearing_deg(self.eye, at_m - self.position_m)
    }
}

fn bearing_deg(eye: Pose, offset_m: DVec2) -> f64 {
    wrap_deg(heading_deg_of(offset_m) - f64::from(Attitude::of(eye.rotation).heading_deg))
}

/// Reads the moment off the entities, and takes the happenings and sightings since the last.
pub(super) fn report(
    body: Single<(&Body, &Odometer, &Contacts, &RoadUse)>,
    head: Single<&Transform, With<Head>>,
    goals: Query<&Goal>,
    tick: Res<CurrentTick>,
    place: Res<Place>,
    rules: Res<Rules>,
    (mut happenings, mut sightings): (ResMut<Happenings>, ResMut<Sightings>),
) -> Moment {
    let (body, odometer, contacts, road_use) = *body;
    let circle_of = |goal: &Goal| &place.course.scenario().goals[goal.index];
    let distance_m = |goal: &Goal| circle_of(goal).distance_m(body.position_m);
    let nearest = goals.iter().min_by(|a, b| distance_m(a).total_cmp(&distance_m(b)));
    let nearest = nearest.expect("a course has a goal");
    let reached = goals.iter().find(|goal| goal.is_reached);
    let goal_m = place.course.target.map_or(circle_of(nearest).position_m(), |it| it.centre_m());
    let eye =
        body.street_from_feet() * Pose { position_m: head.translation, rotation: head.rotation };
    Moment {
        time_s: tick.time_s,
        position_m: body.position_m,
        floor_m: body.floor_m,
        is_halted: body.is_halted(),
        eye,
        goal_bearing_deg: bearing_deg(eye, goal_m - body.position_m),
        goal: reached.unwrap_or(nearest).clone(),
        walked_m: odometer.walked_m,
        contacts: contacts.clone(),
        road_use: road_use.clone(),
        sightings: std::mem::take(&mut sightings.0),
        happenings: std::mem::take(&mut happenings.0),
        ending: match reached {
            Some(_) => Some(Ending::Arrived),
            None => (tick.time_s >= rules.time_limit_s).then_some(Ending::OutOfTime),
        },
    }
}
