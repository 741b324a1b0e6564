//! What the body's nearness to obstacles and to the ground's edge adds up to.

use bevy::prelude::*;
use glam::DVec2;

use super::body::{Body, TOUCH_M};
use super::encounters::who_moved;
use super::lookout::Lookout;
use super::scenario::BODY_RADIUS_M;
use super::tick::{
    CurrentTick, Happening, HappeningKind, Happenings, Moved, Place, Tick, TickSystems,
};
use super::traffic::Traffic;

/// An obstacle, or the edge, can count again once the body has been this clear of it.
const REARM_M: f64 = 0.2;

/// A body's contacts so far.
#[derive(Component, Debug, Clone, Default, PartialEq)]
pub struct Contacts {
    /// Whether something is against the body just now.
    pub is_touching: bool,
    /// Onsets of contact with an obstacle.
    pub collisions: u32,
    /// How long it has touched any obstacle.
    pub contact_time_s: f64,
    /// Onsets of pushing against the edge of the ground.
    pub edge_pushes: u32,
    /// The smallest gap between it and an obstacle, if the street has any.
    pub least_clearance_m: Option<f64>,
    /// The obstacles that were hit, and have not been clear since.
    held: Vec<Held>,
    is_edge_held: bool,
    /// The body's velocity (x, z) in the last tick.
    last_velocity_mps: DVec2,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Held {
    obstacle: usize,
    /// Where the body last touched it, if it stays in its place. Until the body has left that spot
    /// it cannot be clear of it, though the terrain finds only the nearest tread of a flight.
    touched_at_m: Option<DVec2>,
}

pub(super) fn plugin(app: &mut App) {
    let systems = (touch_obstacles, push_edge, measure_clearance);
    app.add_systems(Tick, systems.chain().in_set(TickSystems::DetectContacts));
}

/// Contacts come from a query, since the controller knows nothing of a car that strikes a
/// standing body.
fn touch_obstacles(
    mut contacts: Single<&mut Contacts>,
    lookout: Lookout,
    traffic: Query<&Traffic>,
    tick: Res<CurrentTick>,
    place: Res<Place>,
    mut happenings: ResMut<Happenings>,
) {
    let obstacle_of = |thing: &usize| place.course.obstacles.obstacle_of(*thing);
    let Body { position_m, velocity_mps, .. } = *lookout.body();
    if !contacts.held.is_empty() {
        let near = Vec::from_iter(lookout.things_within(REARM_M).iter().map(obstacle_of));
        contacts.held.retain(|held| {
            let has_stayed =
                held.touched_at_m.is_some_and(|at_m| at_m.distance(position_m) < REARM_M);
            has_stayed || near.contains(&held.obstacle)
        });
    }
    let walker_mps =
        [velocity_mps, std::mem::replace(&mut contacts.last_velocity_mps, velocity_mps)];
    let touching = lookout.things_within(-TOUCH_M);
    for thing in &touching {
        let mover = traffic.iter().find(|mover| mover.thing == *thing);
        let obstacle = obstacle_of(thing);
        let touch = Held { obstacle, touched_at_m: mover.is_none().then_some(position_m) };
        if let Some(held) = contacts.held.iter_mut().find(|held| held.obstacle == obstacle) {
            *held = touch;
            continue;
        }
        contacts.held.push(touch);
        contacts.collisions += 1;
        let moved = match mover {
            Some(mover) => who_moved(mover, &place.course.street, &tick, position_m, walker_mps),
            None => Moved::Walker,
        };
        let kind = HappeningKind::Collision(*thing, moved);
        happenings.0.push(Happening { kind, time_s: tick.time_s, at_m: position_m });
    }
    contacts.is_touching = !touching.is_empty();
    if contacts.is_touching {
        contacts.contact_time_s += tick.duration_s;
    }
}

fn push_edge(
    body: Single<(&Body, &mut Contacts)>,
    tick: Res<CurrentTick>,
    place: Res<Place>,
    mut happenings: ResMut<Happenings>,
) {
    let (body, mut contacts) = body.into_inner();
    if body.is_pushing_edge && !contacts.is_edge_held {
        contacts.is_edge_held = true;
        contacts.edge_pushes += 1;
        let kind = HappeningKind::EdgePush;
        happenings.0.push(Happening { kind, time_s: tick.time_s, at_m: body.position_m });
    }
    let (min_m, max_m) = place.course.street.corners_m(BODY_RADIUS_M);
    let from_edge_m = (body.position_m - min_m).min(max_m - body.position_m).min_element();
    contacts.is_edge_held &= from_edge_m < REARM_M;
}

/// Only what is nearer than anything so far needs to be looked for.
fn measure_clearance(mut contacts: Single<&mut Contacts>, lookout: Lookout) {
    let least_m = contacts.least_clearance_m.unwrap_or(f64::INFINITY);
    if least_m > 0.0
        && let Some(gap_m) = lookout.clearance_m(least_m)
    {
        contacts.least_clearance_m = Some(gap_m);
    }
}
