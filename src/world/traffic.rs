//! The things that move. Where each is follows from the time, the seed and when it was set off.

use bevy::prelude::*;

use super::body::Body;
use super::scenario::Mover;
use super::tick::{CurrentTick, Happening, HappeningKind, Happenings, Place, Tick, TickSystems};
use crate::files::rounded;

/// A thing that is on its way, or waits for its trigger.
#[derive(Component, Debug, Clone, Deref, DerefMut)]
pub struct Traffic(pub Mover);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Tick, (trigger, travel).chain().in_set(TickSystems::MoveTraffic));
}

/// Gives each moving thing its way, and sets off those that wait for nothing.
pub(super) fn add_to(world: &mut World, things: &[Entity], place: &Place) {
    for mover in place.course.street.movers_at_start(place.seed) {
        world.entity_mut(things[mover.thing]).insert(Traffic(mover));
    }
}

fn trigger(
    mut traffic: Query<&mut Traffic>,
    body: Single<&Body>,
    tick: Res<CurrentTick>,
    place: Res<Place>,
    mut happenings: ResMut<Happenings>,
) {
    for mut mover in traffic.iter_mut().filter(|mover| mover.is_triggered_at(body.position_m)) {
        // Rounded as in `events.csv`, so that a replay moves it the same.
        mover.set_off(rounded(tick.time_s, 4), place.seed);
        let kind = HappeningKind::Trigger(mover.thing);
        happenings.0.push(Happening { kind, time_s: tick.time_s, at_m: body.position_m });
    }
}

fn travel(
    mut traffic: Query<(&Traffic, &mut Transform)>,
    tick: Res<CurrentTick>,
    place: Res<Place>,
) {
    for (mover, mut transform) in &mut traffic {
        let pose = mover.world_from_thing(&place.course.street, tick.time_s);
        transform
            .set_if_neq(Transform::from_translation(pose.position_m).with_rotation(pose.rotation));
    }
}
