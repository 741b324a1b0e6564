//! A trial on the real clock. Inserting a [`LiveTrial`] starts one, and [`Ended`] reports it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use glam::DVec2;

use super::app::FrameSystems;
use super::controls::{Controls, Head};
use super::display::{Showing, Submitted};
use super::feed::Feed;
use super::render::{Renderer, StreetMesh};
use crate::frame::{Attitude, Pose, ground_direction};
use crate::pipeline::{Condition, Gaze, Stages};
use crate::record::{Equipment, EventKind, FrameRow, Outcome, Settings, Walker};
use crate::report::Map;
use crate::trial::{Finished, Motion, NECK_M, Rig, Trial, TrialSpec, follow_route};

/// From "get ready" to the start signal, or to the end of a pause.
const COUNT_IN: Duration = Duration::from_secs(2);
/// Without a gaze for longer than this, a trial that follows it pauses.
const BLINK: Duration = Duration::from_millis(700);
/// A display frame that takes longer counts as a pause, since the participant could see nothing.
const FROZEN_S: f64 = 0.5;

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
    walk: Option<Walk>,
    /// The message that is showing in place of the street.
    card: Option<(&'static str, &'static str)>,
    /// Whether someone has paused it.
    pub is_held: bool,
    /// Set this to abort it, for this reason.
    pub abort: Option<String>,
}

struct Walk {
    trial: Trial,
    rig: Rig,
    /// When the last frame's pose was read, unless the clock was stopped then.
    last_read_at: Option<Instant>,
    is_paused: bool,
    /// The percept that the last frame brought, whose latency is known once that is submitted.
    unsubmitted: Option<FrameRow>,
}

pub(super) fn plugin(app: &mut App) {
    app.add_message::<Ended>()
        .add_message::<Bumped>()
        .add_systems(Update, run.in_set(FrameSystems::Walk).run_if(resource_exists::<LiveTrial>))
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
        commands.write_message(Ended(live.finish(ending)));
        commands.remove_resource::<LiveTrial>();
    }
}

fn abort_on_exit(live: Option<ResMut<LiveTrial>>) {
    if let Some(Err(error)) =
        live.map(|mut live| live.finish(Ok((Outcome::Aborted, "the window was closed".into()))))
    {
        eprintln!("error: {error:#}");
    }
}

impl LiveTrial {
    /// Loads the street and the pipeline. Nothing is written before the start signal.
    pub fn new(renderer: &Renderer, spec: TrialSpec) -> anyhow::Result<Self> {
        let mesh = Arc::new(StreetMesh::new(renderer, &spec.course.street)?);
        let feed = Feed::new(renderer, mesh.clone(), &spec)?;
        let gpu = renderer.description();
        Ok(Self {
            spec,
            gpu,
            audio: super::sound::device_name(),
            mesh,
            feed,
            ready_since: None,
            walk: None,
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
        self.walk.as_ref().map(|walk| &walk.trial)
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
        self.spec.condition = condition.clone();
        self.feed = Feed::new(renderer, self.mesh.clone(), &self.spec)?;
        if let Some(walk) = &mut self.walk {
            (walk.last_read_at, walk.unsubmitted) = (None, None);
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
        let (hindrance, width_deg) = (self.hindrance(head), self.shown_deg());
        let gaze_deg = head.gaze_deg.filter(|_| self.follows_gaze());
        let is_ready = self.count_in(hindrance, head, showing);
        let Some(walk) = &mut self.walk else {
            return if is_ready { self.start(head).map(|()| None) } else { Ok(None) };
        };
        walk.record_latency(submitted);
        if !is_ready {
            walk.pause(hindrance.unwrap_or_default());
            return Ok(None);
        }
        walk.resume(head);
        walk.trial.gaze_deg = gaze_deg;
        let outcome = walk.advance(controls, head);
        let (trial, settings) = (&walk.trial, &self.spec.settings);
        walk.unsubmitted = self.feed.step(trial)?;
        self.card = None;
        *showing = Showing {
            content: self.feed.content(trial.eye() * eye_in_room(head, &self.spec).inverse()),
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
        if self.card.replace(card) != Some(card) {
            *showing = Showing::card(card.0, card.1);
        }
        false
    }

    fn start(&mut self, head: &mut Head) -> anyhow::Result<()> {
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
        };
        let trial = Trial::start(
            self.spec.clone(),
            equipment,
            rig.feet_from_room() * eye_in_room(head, &self.spec),
        )?;
        self.walk =
            Some(Walk { trial, rig, last_read_at: None, is_paused: false, unsubmitted: None });
        Ok(())
    }

    fn finish(
        &mut self,
        ending: anyhow::Result<(Outcome, String)>,
    ) -> anyhow::Result<Option<Finished>> {
        let Some(Walk { trial, .. }) = self.walk.take() else { return ending.map(|_| None) };
        let finished = trial.end(ending)?;
        Map::save(&self.spec.course, &finished)?;
        Ok(Some(finished))
    }
}

/// The camera sits at the seeing eye, and faces the way the head does.
fn eye_in_room(head: &Head, spec: &TrialSpec) -> Pose {
    head.pose * Pose { rotation: Quat::IDENTITY, ..head.eyes[spec.settings.eye as usize] }
}

impl Walk {
    fn record_latency(&mut self, submitted: &Submitted) {
        if let (Some(row), Some(read_at), Some(submitted_at)) =
            (self.unsubmitted.take(), self.last_read_at, submitted.at())
            && submitted_at > read_at
        {
            self.trial.shown(row, self.trial.time_s() + (submitted_at - read_at).as_secs_f64());
        }
    }

    fn pause(&mut self, reason: &str) {
        if !std::mem::replace(&mut self.is_paused, true) {
            self.trial.log(EventKind::Pause, reason);
            self.last_read_at = None;
        }
    }

    fn resume(&mut self, head: &Head) {
        let frozen_s = self.last_read_at.map_or(0.0, |last| (head.read_at - last).as_secs_f64());
        if frozen_s > FROZEN_S {
            self.pause(&format!("the display froze for {frozen_s:.1} s"));
        }
        if std::mem::take(&mut self.is_paused) {
            self.trial.log(EventKind::Resume, "");
            self.rig.resume(head.pose);
        }
    }

    fn advance(&mut self, controls: &Controls, head: &Head) -> Option<Outcome> {
        let elapsed_s = (head.read_at - self.last_read_at.replace(head.read_at)?).as_secs_f64();
        let time_s = self.trial.time_s() + elapsed_s;
        if self.trial.spec.walker == Walker::Route {
            return self.trial.advance(time_s, &follow_route(&self.trial, time_s));
        }
        if head.was_recentred || self.rig.is_jump(head.pose, elapsed_s) {
            self.rig.recentre(head.pose);
            self.trial.log(EventKind::Recentre, "");
        }
        let step_m = self.rig.follow(head.pose);
        let eye = self.rig.feet_from_room() * eye_in_room(head, &self.trial.spec);
        let ahead = ground_direction(Attitude::of(eye.rotation).heading_deg.into());
        let DVec2 { x: right, y: forward } =
            controls.walk.as_dvec2() * self.trial.spec.settings.speed_mps;
        self.trial.advance(
            time_s,
            &Motion { velocity_mps: ahead * forward + ahead.perp() * right, step_m, eye },
        )
    }
}
