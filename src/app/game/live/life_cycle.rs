//! From inserting a live trial to its start signal, and from its end to the report of it.

use std::time::{Duration, Instant};

use bevy::prelude::*;

use super::trial::{Ended, LiveTrial, RunningWalk, TrialState};
use crate::app::game::background::Background;
use crate::app::game::controls::Controls;
use crate::app::game::display::Showing;
use crate::app::game::failure::cause_of_exit;
use crate::app::game::head::TrackedHead;
use crate::app::game::order::FrameSystems;
use crate::app::game::sound_device;
use crate::frame::Pose;
use crate::lab::record::{Equipment, EventKind, Outcome};
use crate::lab::trial::Trial;
use crate::world::render::Renderer;
use crate::world::{self, NECK_M, Rig};

/// From "get ready" to the start signal, or to the end of a pause.
const COUNT_IN: Duration = Duration::from_secs(2);

/// The card that is up while a trial is counted in.
#[derive(Resource, Default)]
struct CountIn {
    card: Option<(&'static str, &'static str)>,
    /// Since when nothing has hindered the trial.
    ready_since: Option<Instant>,
}

pub(super) fn plugin(app: &mut App) {
    use TrialState::*;
    let before_walking = (
        begin.run_if(in_state(Idle)),
        obey_buttons,
        await_pipeline.run_if(in_state(Loading)),
        reload.run_if(in_state(CountingIn)),
        (count_in, calibrate_and_make_folder).chain().run_if(in_state(CountingIn)),
        await_folder.run_if(in_state(Starting)),
    );
    let after_walking = (wind_up, report_end.run_if(in_state(Finishing)));
    let is_live = resource_exists::<LiveTrial>;
    app.init_state::<TrialState>()
        .add_systems(OnEnter(Loading), load_street)
        .add_systems(OnEnter(CountingIn), |mut commands: Commands| {
            commands.insert_resource(CountIn::default())
        })
        .add_systems(Update, before_walking.chain().in_set(FrameSystems::Prepare).run_if(is_live))
        .add_systems(Update, after_walking.chain().in_set(FrameSystems::Conclude).run_if(is_live))
        .add_systems(
            Last,
            abort_on_exit.after(bevy::window::ExitSystems).run_if(on_message::<AppExit>),
        );
}

fn begin(mut state: ResMut<NextState<TrialState>>, mut showing: ResMut<Showing>) {
    *showing = Showing::card("Get ready", "The condition is loading.");
    state.set(TrialState::Loading);
}

fn load_street(world: &mut World) {
    let spec = world.resource::<LiveTrial>().spec.clone();
    world::load(world, spec.course, spec.settings.rules(), spec.seed, Pose::default());
}

fn obey_buttons(
    mut live: ResMut<LiveTrial>,
    controls: Res<Controls>,
    keys: Res<ButtonInput<KeyCode>>,
) {
    live.is_held ^= controls.pause;
    if let Some(reason) = live.abort.take().or(controls.stopper(&keys).map(String::from)) {
        live.finish(Ok((Outcome::Aborted, reason)));
    }
}

fn await_pipeline(mut live: ResMut<LiveTrial>, mut state: ResMut<NextState<TrialState>>) {
    match live.feed.is_ready() {
        Ok(true) => state.set(TrialState::CountingIn),
        Ok(false) => {}
        Err(error) => live.finish(Err(error.into())),
    }
}

/// In the demo, the condition can be changed while a card is up. The count waits for the new one.
fn reload(mut live: ResMut<LiveTrial>, mut count: ResMut<CountIn>) {
    match live.feed.is_ready() {
        Ok(true) => {}
        Ok(false) => count.ready_since = None,
        Err(error) => live.finish(Err(error.into())),
    }
}

/// Shows a card until nothing has hindered the trial for a while. After a pause, the walk goes on.
fn count_in(
    mut live: ResMut<LiveTrial>,
    head: Res<TrackedHead>,
    mut count: ResMut<CountIn>,
    mut showing: ResMut<Showing>,
    mut state: ResMut<NextState<TrialState>>,
) {
    let hindrance = live.hindrance(&head);
    count.ready_since = hindrance.is_none().then(|| count.ready_since.unwrap_or(head.read_at));
    let keys = "W A S D walk. The arrow keys look around, or the mouse after a click.\nP pauses and Esc stops.";
    let advice = if head.headset.is_some() { "Look straight ahead." } else { keys };
    let card = hindrance.map_or(("Get ready", advice), |reason| ("Paused", reason));
    if count.card.replace(card) != Some(card) {
        // A hasty press can skip the card that named the target, so it is named again.
        let target = live.spec.search.as_ref().map(|quest| format!("Find: {}\n\n", quest.called));
        *showing = Showing::card(card.0, &(target.unwrap_or_default() + card.1));
    }
    if count.is_over(&head)
        && let Some(walk) = &mut live.walk
    {
        walk.is_paused = false;
        walk.trial.log(EventKind::Resume, "");
        state.set(TrialState::Walking);
    }
}

impl CountIn {
    fn is_over(&self, head: &TrackedHead) -> bool {
        self.ready_since.is_some_and(|since| head.read_at - since >= COUNT_IN)
    }
}

/// Ties the room to the street, and begins to make the trial's folder.
fn calibrate_and_make_folder(world: &mut World) {
    let live = world.resource::<LiveTrial>();
    let is_unstarted = live.walk.is_none() && live.finishing.is_none();
    if !is_unstarted || !world.resource::<CountIn>().is_over(world.resource::<TrackedHead>()) {
        return;
    }
    let spec = world.resource::<LiveTrial>().spec.clone();
    let mut head = world.resource_mut::<TrackedHead>();
    if head.headset.is_none() {
        head.pose = Pose::default();
    }
    let neck_m = if head.headset.is_some() { NECK_M } else { Vec3::ZERO };
    let heading_deg = spec.course.scenario().start.heading_deg;
    let rig = Rig::calibrated(head.pose, neck_m, heading_deg, spec.settings.eye_height_m);
    let eye = rig.feet_from_room() * head.seeing_eye(Some(spec.settings.eye));
    let moment = world::look(world, eye);
    let equipment = equipment(world);
    let sinks = std::mem::take(&mut world.resource_mut::<LiveTrial>().sinks);
    let making = Background::start(move || Trial::start(spec, equipment, moment, sinks));
    world.resource_mut::<LiveTrial>().starting = Some((making, rig));
    world.resource_mut::<NextState<TrialState>>().set(TrialState::Starting);
}

fn equipment(world: &World) -> Equipment {
    let feed = &world.resource::<LiveTrial>().feed;
    Equipment {
        gpu: world.resource::<Renderer>().description(),
        headset: world.resource::<TrackedHead>().headset.clone(),
        audio: sound_device::name(),
        headless: false,
        networks: feed.networks.clone(),
        walker: None,
        electrodes: feed.electrodes.clone(),
    }
}

fn await_folder(mut live: ResMut<LiveTrial>, mut state: ResMut<NextState<TrialState>>) {
    let Some((making, rig)) = live.starting.take_if(|(making, _)| making.is_done()) else { return };
    match making.wait() {
        Ok(trial) => {
            live.walk = Some(RunningWalk {
                trial,
                rig,
                clock: default(),
                is_paused: false,
                unsubmitted: None,
            });
            state.set(TrialState::Walking);
        }
        Err(error) => live.finish(Err(error.into())),
    }
}

/// Whatever state the trial has ended in, the view goes black at once.
fn wind_up(
    live: Res<LiveTrial>,
    now: Res<State<TrialState>>,
    mut state: ResMut<NextState<TrialState>>,
    mut showing: ResMut<Showing>,
) {
    if live.finishing.is_some() && *now != TrialState::Finishing {
        *showing = Showing::default();
        state.set(TrialState::Finishing);
    }
}

fn report_end(
    mut live: ResMut<LiveTrial>,
    mut state: ResMut<NextState<TrialState>>,
    mut commands: Commands,
) {
    if let Some(writing) = live.finishing.take_if(|writing| writing.is_done()) {
        commands.write_message(Ended(writing.wait()));
        commands.remove_resource::<LiveTrial>();
        state.set(TrialState::Idle);
    }
}

fn abort_on_exit(live: Option<ResMut<LiveTrial>>, mut exits: MessageReader<AppExit>) {
    let Some(mut live) = live else { return };
    live.finish(Ok((Outcome::Aborted, cause_of_exit(exits.read()).into())));
    if let Some(Err(error)) = live.finishing.take().map(Background::wait) {
        eprintln!("error: {error:#}");
    }
}
