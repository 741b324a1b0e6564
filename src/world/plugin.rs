//! The world's plugin, and the two things that are done to it: load a street, and move it on.

use std::sync::Arc;

use bevy::ecs::schedule::{ScheduleLabel, SingleThreadedExecutor};
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::transform::StaticTransformOptimizations;
use bevy_rapier3d::plugin::RapierContextInitialization;
use bevy_rapier3d::plugin::context::DefaultRapierContext;
use bevy_rapier3d::prelude::*;

use super::body::{Body, Head};
use super::contacts::Contacts;
use super::goals::{Goal, Odometer};
use super::moment::{Intent, Moment, Rules};
use super::scenario::Course;
use super::tick::{Happenings, OfStreet, Place, Stride, TICK_S, Tick, TickSystems};
use super::traffic::Traffic;
use super::{contacts, goals, moment, things, traffic, walking};
use crate::frame::Pose;

/// The body moves at most this far in a step, so that no contact or arrival falls between two.
const MAX_STRIDE_M: f64 = 0.02;

/// Rapier's own systems. Nothing in the world is dynamic, so they only keep its queries up to date.
#[derive(ScheduleLabel, Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct UpdateColliders;

/// The systems that move a street's entities. The game and every `Episode` run these same ones.
pub fn plugin(app: &mut App) {
    use TickSystems::*;
    let rapier = RapierPhysicsPlugin::<NoUserData>::default()
        .in_schedule(UpdateColliders)
        .with_custom_initialization(RapierContextInitialization::NoAutomaticRapierContext);
    let update_colliders = (|world: &mut World| world.run_schedule(UpdateColliders))
        .run_if(any_with_component::<Traffic>);
    app.insert_resource(TimestepMode::Fixed { dt: TICK_S as f32, substeps: 1 })
        .init_resource::<Time>()
        .init_resource::<StaticTransformOptimizations>()
        .add_plugins((rapier, traffic::plugin, walking::plugin, contacts::plugin, goals::plugin))
        .configure_sets(Tick, (MoveTraffic, Walk, DetectContacts, ReachGoals).chain())
        .add_systems(Tick, update_colliders.after(MoveTraffic).before(Walk));
    // A step takes microseconds, and handing it to other threads would take longer.
    for label in [Tick.intern(), UpdateColliders.intern()] {
        app.edit_schedule(label, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new());
        });
    }
}

/// Replaces whatever street is loaded, and returns the walk at its start signal. `eye` is measured
/// from the body's feet.
pub fn load(world: &mut World, course: Arc<Course>, rules: Rules, seed: u64, eye: Pose) -> Moment {
    world.run_system_once(unload).expect("it needs nothing that could be missing");
    // A fresh context keeps the last street from affecting the order of Rapier's answers.
    let rapier = (RapierContextSimulation::default(), RapierConfiguration::new(1.0));
    world.spawn((OfStreet, DefaultRapierContext, rapier));
    let place = Place { course, seed };
    let entities = things::spawn(world, &place.course.street);
    traffic::add_to(world, &entities, &place);
    goals::spawn(world, &place.course);

    let position_m = place.course.scenario().start.position_m();
    let floor_m = place.course.street.floor_height_m(position_m);
    let body = Body { position_m, floor_m, eye_base_m: floor_m, ..default() };
    world.spawn((body, Contacts::default(), Odometer::new(position_m), children![Head]));
    world.insert_resource(place);
    world.insert_resource(rules);
    world.insert_resource(Stride::default());
    world.insert_resource(Happenings::default());
    world.run_schedule(UpdateColliders);
    world.run_system_cached_with(turn_head, eye).expect("a street is loaded");
    report(world)
}

/// Moves the loaded street on to `time_s`, or to the moment before then at which the walk ends.
///
/// # Panics
///
/// If no street has been loaded.
pub fn advance(world: &mut World, time_s: f64, intent: &Intent) -> Moment {
    let rules = *world.resource::<Rules>();
    let from_s = world.resource::<Stride>().time_s;
    let to_s = time_s.clamp(from_s, rules.time_limit_s);
    let elapsed_s = to_s - from_s;
    let wanted_m =
        intent.velocity_mps.clamp_length_max(rules.speed_mps) * elapsed_s + intent.step_m;
    let steps = ((elapsed_s / TICK_S).max(wanted_m.length() / MAX_STRIDE_M) - 1e-6).ceil().max(1.0);
    world.run_system_cached_with(turn_head, intent.eye).expect("a street is loaded");
    for step in (1..=steps as u32).map(f64::from) {
        world.insert_resource(Stride {
            time_s: if step == steps { to_s } else { from_s + elapsed_s * step / steps },
            duration_s: elapsed_s / steps,
            wanted_m: wanted_m / steps,
        });
        world.run_schedule(Tick);
        if world.run_system_cached(has_arrived).expect("a street is loaded") {
            break;
        }
    }
    report(world)
}

fn report(world: &mut World) -> Moment {
    world.run_system_cached(moment::report).expect("a street is loaded")
}

fn unload(entities: Query<Entity, With<OfStreet>>, mut commands: Commands) {
    for entity in &entities {
        commands.entity(entity).despawn();
    }
}

fn turn_head(In(eye): In<Pose>, mut head: Single<&mut Transform, With<Head>>) {
    head.translation = eye.position_m;
    head.rotation = eye.rotation;
}

fn has_arrived(goals: Query<&Goal>) -> bool {
    goals.iter().any(|goal| goal.is_reached)
}
