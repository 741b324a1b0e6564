//! A world of its own, with no window and no disk.

use std::sync::Arc;

use bevy::ecs::system::SystemState;
use bevy::prelude::*;

use super::lookout::Lookout;
use super::moment::{Intent, Moment, Rules};
use super::plugin::{advance, load, plugin};
use super::scenario::Course;
use super::tick::TICK_S;
use crate::frame::Attitude;

/// One walk through a street, in simulated time. Any number can run in one process.
///
/// ```
/// use phosnav::world::scenario::Course;
/// use phosnav::world::{Ending, Episode, Rules, follow_route};
///
/// let rules = Rules { speed_mps: 1.2, eye_height_m: 1.65, time_limit_s: 60.0 };
/// let mut episode = Episode::new(Course::load("practice".as_ref())?.into(), rules, 0);
/// while episode.moment().ending.is_none() {
///     let intent = follow_route(episode.course(), &rules, episode.moment(), episode.next_time_s());
///     episode.step(&intent);
/// }
/// assert_eq!(episode.moment().ending, Some(Ending::Arrived));
/// # Ok::<(), phosnav::files::FileError>(())
/// ```
pub struct Episode {
    world: World,
    lookout: SystemState<Lookout<'static, 'static>>,
    course: Arc<Course>,
    rules: Rules,
    moment: Moment,
}

impl Episode {
    /// A walk at its start signal. The seed decides the random delays of traffic.
    pub fn new(course: Arc<Course>, rules: Rules, seed: u64) -> Self {
        let mut app = App::empty();
        app.init_resource::<AppTypeRegistry>().add_plugins(plugin);
        let mut world = std::mem::take(app.world_mut());
        let moment = start(&mut world, &course, rules, seed);
        Self { lookout: SystemState::new(&mut world), world, course, rules, moment }
    }

    /// Goes back to the start signal, with another seed.
    pub fn reset(&mut self, seed: u64) -> &Moment {
        self.moment = start(&mut self.world, &self.course, self.rules, seed);
        &self.moment
    }

    /// Moves on to the next multiple of [`TICK_S`].
    pub fn step(&mut self, intent: &Intent) -> &Moment {
        self.step_to(self.next_time_s(), intent)
    }

    /// Moves on to any later time, as a display frame does.
    pub fn step_to(&mut self, time_s: f64, intent: &Intent) -> &Moment {
        self.moment = advance(&mut self.world, time_s, intent);
        // In an app, each frame does this. Without it, Bevy's lists of removals would only grow.
        self.world.clear_trackers();
        &self.moment
    }

    /// When the next [`step`](Self::step) will end.
    pub fn next_time_s(&self) -> f64 {
        // Counting ticks, rather than adding them up, keeps a long walk's times exact.
        let ticks_done = (self.moment.time_s / TICK_S + 1e-6).floor();
        (ticks_done + 1.0) * TICK_S
    }

    /// The walk as it stands.
    pub fn moment(&self) -> &Moment {
        &self.moment
    }

    /// The street and its routes.
    pub fn course(&self) -> &Course {
        &self.course
    }

    /// What lies around the body.
    pub fn lookout(&mut self) -> Lookout<'_, '_> {
        self.lookout.get(&self.world).expect("a street is loaded")
    }
}

fn start(world: &mut World, course: &Arc<Course>, rules: Rules, seed: u64) -> Moment {
    let eye = rules.standing_eye(Attitude::level(course.scenario().start.heading_deg as f32));
    load(world, course.clone(), rules, seed, eye)
}
