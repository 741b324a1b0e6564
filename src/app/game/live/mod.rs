//! A trial on the real clock. Inserting a [`LiveTrial`] starts one, and [`Ended`] reports it.

mod walk;

use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::prelude::*;

use self::walk::Walk;
use super::background::Background;
use super::controls::{Controls, Head};
use super::display::{Showing, Submitted};
use super::feed::Feed;
use super::launch::{FrameSystems, is_ctrl_c};
use crate::files::FileError;
use crate::frame::Pose;
use crate::lab::pictures::Map;
use crate::lab::record::{Equipment, Outcome, Settings};
use crate::lab::trial::{Finished, NECK_M, Rig, Trial, TrialSpec};
use crate::pipeline::{Condition, Gaze, Stages};
use crate::world::render::{Renderer, StreetMesh};

/// From "get ready" to the start signal, or to the end of a pause.
const COUNT_IN: Duration = Duration::from_secs(2);
/// Without a gaze for longer than this, a trial that follows it pauses.
const BLINK: Duration = Duration::from_millis(700);

/// A trial is over. One that was stopped before its start signal has left nothing.
#[derive(Message)]
pub struct Ended(pub anyhow::Result<Option<Finished>>);

/// The body has just collided with something, in a trial with these settings.
#[derive(Message)]
pub(super) struct Bumped(pub Settings);

/// The trial that is being counted in, or walked.
#[derive(Resource)]
pub struct LiveTrial {
    spec: TrialSpec,
    gpu: String,
    audio: Option<String>,
    mesh: Arc<StreetMesh>,
    feed: Feed,
    ready_since: Option<Instant>,
    phase: Phase,
    /// The message that is showing in place of the street.
    card: Option<(&'static str, &'static str)>,
    /// Whether someone has paused it.
    pub is_held: bool,
    /// Set this to abort it, for this reason.
    pub abort: Option<String>,
}

/// How far a live trial has come. Whatever touches the disk runs in the background.
#[derive(Default)]
enum Phase {
    /// Nothing has been written.
    #[default]
    Unstarted,
    /// Its folder is being made.
    Starting(Background<Result<Trial, FileError>>, Rig),
    Walking(Box<Walk>),
    /// Its result is being written.
    Finishing(Background<anyhow::Result<Option<Finished>>>),
}

pub(super) fn plugin(app: &mut App) {
    app.add_message::<Ended>()
        .add_message::<Bumped>()
        .add_systems(
            Update,
            (run, report_end)
                .chain()
                .in_set(FrameSystems::Walk)
                .run_if(resource_exists::<LiveTrial>),
        )
        .add_systems(
            Last,
            abort_on_exit.after(bevy::window::ExitSystems).run_if(on_message::<AppExit>),
        );
}

fn run(
    mut live: ResMut<LiveTrial>,
    (controls, mut head, submitted): (Res<Controls>, ResMut<Head>, Res<Submitted>),
    (mut showing, keys): (ResMut<Showing>, Res<ButtonInput<KeyCode>>),
    mut commands: Commands,
) {
    if matches!(live.phase, Phase::Finishing(_)) {
        return;
    }
    live.is_held ^= controls.pause;
    let collisions =
        |live: &LiveTrial| live.trial().map_or(0, |trial| trial.trail.collisions_m.len());
    let collisions_before = collisions(&live);
    let stopper = if keys.just_pressed(KeyCode::Escape) {
        "the Esc key"
    } else {
        "the participant's stop button"
    };
    let ending = match live.abort.take().or(controls.stop.then(|| stopper.into())) {
        Some(reason) => Ok(Some((Outcome::Aborted, reason))),
        None => live
            .step(&controls, &mut head, &submitted, &mut showing)
            .map(|outcome| outcome.map(|outcome| (outcome, String::new()))),
    };
    if collisions(&live) > collisions_before {
        commands.write_message(Bumped(live.spec.settings.clone()));
    }
    if let Some(ending) = ending.transpose() {
        *showing = Showing::default();
        live.finish(ending);
    }
}

fn report_end(mut live: ResMut<LiveTrial>, mut commands: Commands) {
    if matches!(&live.phase, Phase::Finishing(writing) if writing.is_done()) {
        commands.write_message(Ended(live.wait_for_result()));
        commands.remove_resource::<LiveTrial>();
    }
}

fn abort_on_exit(live: Option<ResMut<LiveTrial>>, mut exits: MessageReader<AppExit>) {
    let Some(mut live) = live else { return };
    let cause = if exits.read().any(is_ctrl_c) { "Ctrl+C" } else { "the window was closed" };
    live.finish(Ok((Outcome::Aborted, cause.into())));
    if let Err(error) = live.wait_for_result() {
        eprintln!("error: {error:#}");
    }
}

impl LiveTrial {
    /// Loads the street and the pipeline. Nothing is written before the start signal.
    pub fn new(renderer: &Renderer, spec: TrialSpec) -> anyhow::Result<Self> {
        let mesh = Arc::new(StreetMesh::new(renderer, &spec.course.street)?);
        let feed = Feed::new(renderer, mesh.clone(), &spec);
        let gpu = renderer.description();
        Ok(Self {
            spec,
            gpu,
            audio: super::sound::device_name(),
            mesh,
            feed,
            ready_since: None,
            phase: Phase::Unstarted,
            card: None,
            is_held: false,
            abort: None,
        })
    }

    /// What is being run.
    pub fn spec(&self) -> &TrialSpec {
        &self.spec
    }

    /// The trial, once the start signal has been given.
    pub fn trial(&self) -> Option<&Trial> {
        match &self.phase {
            Phase::Walking(walk) => Some(&walk.trial),
            _ => None,
        }
    }

    /// The trial, while its clock runs.
    pub fn running(&self) -> Option<&Trial> {
        self.trial().filter(|_| self.card.is_none())
    }

    /// Why it is paused or waiting, if it is.
    pub fn hindrance(&self, head: &Head) -> Option<&'static str> {
        let has_no_gaze =
            self.follows_gaze() && head.gazed_at.is_none_or(|at| head.read_at - at > BLINK);
        let no_gaze = if head.headset.is_some() {
            "the eye tracker has lost the eyes"
        } else {
            "the mouse is the gaze: move it over the picture"
        };
        head.hindrance
            .or(self.is_held.then_some("the trial is on hold"))
            .or(has_no_gaze.then_some(no_gaze))
    }

    /// Whether the eye tracker, or the mouse, moves the implant.
    pub fn follows_gaze(&self) -> bool {
        self.spec.condition.gaze == Gaze::Live
    }

    /// The angle that the window's picture covers.
    pub fn shown_deg(&self) -> f32 {
        self.spec.condition.shown_deg(self.spec.settings.window_deg)
    }

    /// The stages of the percept that is showing.
    pub fn stages(&self) -> Option<&Stages> {
        self.feed.latest.as_ref()
    }

    /// Carries on from the same place under another condition.
    pub fn change_condition(
        &mut self,
        renderer: &Renderer,
        condition: Condition,
    ) -> anyhow::Result<()> {
        self.await_start()?;
        self.spec.condition = condition.clone();
        self.feed = Feed::new(renderer, self.mesh.clone(), &self.spec);
        if let Phase::Walking(walk) = &mut self.phase {
            walk.unsubmitted = None;
            walk.trial.change_condition(condition)?;
        }
        Ok(())
    }

    fn step(
        &mut self,
        controls: &Controls,
        head: &mut Head,
        submitted: &Submitted,
        showing: &mut Showing,
    ) -> anyhow::Result<Option<Outcome>> {
        let hindrance = self.hindrance(head);
        let width_deg = self.shown_deg();
        let gaze_deg = head.gaze_deg.filter(|_| self.follows_gaze());
        if matches!(self.phase, Phase::Unstarted) && !self.feed.is_ready()? {
            self.show_card(("Get ready", "The condition is loading."), showing);
            return Ok(None);
        }
        let is_ready = self.count_in(hindrance, head, showing);
        match &mut self.phase {
            Phase::Unstarted if is_ready => self.start(head),
            Phase::Starting(making, rig) => {
                // The head goes on moving while the folder is made.
                rig.resume(head.pose);
                if making.is_done() {
                    self.await_start()?;
                }
            }
            _ => {}
        }
        let Phase::Walking(walk) = &mut self.phase else { return Ok(None) };
        walk.record_latency(submitted);
        if !is_ready {
            walk.pause(hindrance.unwrap_or_default());
            return Ok(None);
        }
        walk.resume(head);
        walk.trial.gaze_deg = gaze_deg;
        let outcome = walk.advance(controls, head);
        let trial = &walk.trial;
        let settings = &self.spec.settings;
        walk.unsubmitted = self.feed.step(trial)?;
        self.card = None;
        *showing = Showing {
            content: self.feed.content(trial.eye() * head.seeing_eye(Some(settings.eye)).inverse()),
            width_deg,
            eye: Some(settings.eye),
            tick_deg: settings.goal_tick.then(|| trial.goal_bearing_deg() as f32),
        };
        Ok(outcome)
    }

    /// Shows a card until nothing has hindered the trial for a while, and says whether that is so.
    fn count_in(
        &mut self,
        hindrance: Option<&'static str>,
        head: &Head,
        showing: &mut Showing,
    ) -> bool {
        self.ready_since = self.ready_since.or(Some(head.read_at)).filter(|_| hindrance.is_none());
        if self.ready_since.is_some_and(|since| head.read_at - since >= COUNT_IN) {
            return true;
        }
        let keys = "W A S D walk. The arrow keys look around, or the mouse after a click.\nP pauses and Esc stops.";
        let advice = if head.headset.is_some() { "Look straight ahead." } else { keys };
        let card = hindrance.map_or(("Get ready", advice), |reason| ("Paused", reason));
        self.show_card(card, showing);
        false
    }

    fn show_card(&mut self, card: (&'static str, &'static str), showing: &mut Showing) {
        if self.card.replace(card) != Some(card) {
            *showing = Showing::card(card.0, card.1);
        }
    }

    fn start(&mut self, head: &mut Head) {
        if head.headset.is_none() {
            head.pose = Pose::default();
        }
        let neck_m = if head.headset.is_some() { NECK_M } else { Vec3::ZERO };
        let heading_deg = self.spec.course.scenario().start.heading_deg;
        let rig = Rig::calibrated(head.pose, neck_m, heading_deg, self.spec.settings.eye_height_m);
        let equipment = Equipment {
            gpu: self.gpu.clone(),
            headset: head.headset.clone(),
            audio: self.audio.clone(),
            headless: false,
            networks: self.feed.networks.clone(),
            electrodes: self.feed.electrodes.clone(),
        };
        let eye = rig.feet_from_room() * head.seeing_eye(Some(self.spec.settings.eye));
        let spec = self.spec.clone();
        self.phase =
            Phase::Starting(Background::start(move || Trial::start(spec, equipment, eye)), rig);
    }

    /// Makes a trial that is starting into one that is being walked.
    fn await_start(&mut self) -> Result<(), FileError> {
        self.phase = match std::mem::take(&mut self.phase) {
            Phase::Starting(making, rig) => Phase::Walking(Walk::new(making.wait()?, rig).into()),
            other => other,
        };
        Ok(())
    }

    /// Begins to write the result, unless that has begun already.
    fn finish(&mut self, ending: anyhow::Result<(Outcome, String)>) {
        let course = self.spec.course.clone();
        let phase = std::mem::take(&mut self.phase);
        let write = move || {
            let trial = match phase {
                Phase::Unstarted => return ending.map(|_| None),
                Phase::Starting(making, _) => making.wait()?,
                Phase::Walking(walk) => walk.trial,
                Phase::Finishing(writing) => return writing.wait(),
            };
            let finished = trial.end(ending)?;
            Map::save(&course, &finished.trail, &finished.folder)?;
            Ok(Some(finished))
        };
        self.phase = Phase::Finishing(Background::start(write));
    }

    fn wait_for_result(&mut self) -> anyhow::Result<Option<Finished>> {
        match std::mem::take(&mut self.phase) {
            Phase::Finishing(writing) => writing.wait(),
            _ => Ok(None),
        }
    }
}
