//! A participant's visit: the cards that they see, and the researcher's dashboard.

mod cards;
mod dashboard;
mod saving;

use std::time::Instant;

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::window::{PresentMode, PrimaryWindow, WindowClosed, WindowRef};
use bevy_egui::{EguiPrimaryContextPass, PrimaryEguiContext};

use self::cards::Card;
use self::saving::{Saved, Saving};
use crate::app::game::controls::{Controls, Head, MouseLook};
use crate::app::game::display::{Content, Monitor, Showing};
use crate::app::game::launch::{self, Display, FrameSystems};
use crate::app::game::live::{Ended, LiveTrial};
use crate::files::rounded;
use crate::lab::study::{Answer, NoteKind, Prompt, Reply, Stage, Visit};
use crate::lab::trial::Finished;
use crate::world::render::Renderer;

/// What the researcher or the participant asks for.
enum Request {
    Confirm,
    Back,
    Note(NoteKind, Option<u32>),
    /// Take account of a trial that has ended.
    Refresh,
}

#[derive(Resource)]
struct Session {
    visit: Visit,
    saving: Saving,
    /// The stage that `since`, `chosen` and `typed` belong to.
    stage: Stage,
    since: Instant,
    chosen: Option<usize>,
    typed: String,
    /// Whether the stick has been let go since the last walk, so that pushing it is an answer.
    is_stick_free: bool,
    /// A note or a reason, as far as it has been typed.
    note: String,
    /// The note that is being saved. It is put back if that fails.
    unsaved_note: String,
    requests: Vec<Request>,
    /// Why the last request or trial failed.
    problem: Option<String>,
    last_trial: Option<Finished>,
    /// What the last practice walk showed, until the next walk starts.
    coaching: String,
    showing: Option<Card>,
    /// When the stimulus that is showing was put up.
    looking_since: Option<Instant>,
}

/// Runs the visit until a window is closed.
pub fn run(visit: Visit, display: Display) -> anyhow::Result<()> {
    let session = Session {
        stage: visit.stage().clone(),
        visit,
        saving: Saving::default(),
        unsaved_note: String::new(),
        since: Instant::now(),
        chosen: None,
        typed: String::new(),
        is_stick_free: true,
        note: String::new(),
        requests: Vec::new(),
        problem: None,
        last_trial: None,
        coaching: String::new(),
        showing: None,
        looking_since: None,
    };
    launch::run("phosnav dashboard", display, |app| {
        let exit = |mut exit: MessageWriter<AppExit>| {
            exit.write(AppExit::Success);
        };
        app.add_plugins(super::egui_plugin)
            .insert_resource(session)
            .add_systems(Startup, open_windows)
            .add_systems(Update, (take_in_trials, direct).chain().in_set(FrameSystems::Direct))
            .add_systems(Update, exit.run_if(on_message::<WindowClosed>))
            .add_systems(EguiPrimaryContextPass, dashboard::show);
    })
}

/// Without a headset the participant gets a window of their own, away from the map.
fn open_windows(
    head: Res<Head>,
    mut dashboard: Single<&mut Window, With<PrimaryWindow>>,
    mut commands: Commands,
) {
    dashboard.present_mode = PresentMode::AutoNoVsync;
    commands.spawn((
        Monitor { area_px: None, is_mirror: true },
        Camera { order: 1, ..default() },
        PrimaryEguiContext,
    ));
    if head.headset.is_none() {
        let window = commands
            .spawn((
                Window { resolution: (720, 720).into(), ..launch::window("phosnav participant") },
                MouseLook,
            ))
            .id();
        commands.spawn((Monitor::default(), RenderTarget::Window(WindowRef::Entity(window))));
    }
}

fn take_in_trials(
    mut session: ResMut<Session>,
    mut endings: ResMut<Messages<Ended>>,
    mut controls: ResMut<Controls>,
) {
    for Ended(ending) in endings.drain() {
        // A button that went down during the walk does not answer what follows it.
        *controls = Controls { walk: controls.walk, ..default() };
        session.requests.insert(0, Request::Refresh);
        session.showing = None;
        session.last_trial = ending.as_ref().ok().cloned().flatten();
        session.coaching = session.last_trial.as_ref().map(cards::coaching).unwrap_or_default();
        session.report(ending.map(drop));
    }
}

fn direct(
    mut session: ResMut<Session>,
    (controls, head, renderer): (Res<Controls>, Res<Head>, Res<Renderer>),
    live: Option<Res<LiveTrial>>,
    mut showing: ResMut<Showing>,
    mut commands: Commands,
) {
    session.take_in_saved();
    session.follow_stage();
    let mut is_walking = live.is_some();
    session.is_stick_free = !is_walking && (session.is_stick_free || controls.walk == Vec2::ZERO);
    if session.is_stick_free {
        session.choose(controls.choose);
        // What is typed is sent from the dashboard, so that a stray trigger cannot skip it.
        if controls.confirm && !session.wants_typing() {
            session.requests.push(Request::Confirm);
        }
    }
    if session
        .looked_s()
        .is_some_and(|(looked_s, limit_s)| looked_s >= limit_s || head.hindrance.is_some())
    {
        // A press in this very frame must not start the next stimulus too.
        session.requests.retain(|request| !matches!(request, Request::Confirm));
        session.requests.push(Request::Confirm);
    }
    for request in std::mem::take(&mut session.requests) {
        let is_saving = session.saving.is_busy();
        let result = match (request, session.stage.clone()) {
            (request @ (Request::Note(..) | Request::Refresh), _) if is_saving => {
                session.requests.push(request);
                continue;
            }
            (Request::Refresh, _) => {
                session.save(|visit| Ok(visit.refresh()?));
                continue;
            }
            (Request::Note(kind, trial), _) => {
                session.add_note(kind, trial);
                Ok(())
            }
            // A press while an answer is being saved must not answer the next question too.
            _ if is_walking || is_saving => continue,
            (Request::Back, _) if session.looking_since.is_some() => continue,
            (Request::Confirm, Stage::Prompt(Prompt { reply: Reply::Look { number, .. }, .. }))
                if session.looking_since.is_none() =>
            {
                head.hindrance
                    .map_or_else(
                        || session.visit.stimulus(number),
                        |reason| Err(anyhow::anyhow!("the picture cannot be shown: {reason}")),
                    )
                    .map(|(picture, width_deg)| {
                        let eye = Some(session.visit.protocol.study().settings.eye);
                        *showing = Showing {
                            content: Content::Picture(picture.into()),
                            width_deg,
                            eye,
                            tick_deg: None,
                        };
                        (session.looking_since, session.showing) = (Some(Instant::now()), None);
                    })
            }
            (Request::Back, _) => {
                session.save(Visit::go_back);
                Ok(())
            }
            (Request::Confirm, Stage::Prompt(prompt)) => session.reply(&prompt.reply, &head),
            (Request::Confirm, Stage::Ready(trial)) => {
                LiveTrial::new(&renderer, session.visit.spec(&trial)).map(|live| {
                    commands.insert_resource(live);
                    (is_walking, session.last_trial) = (true, None);
                })
            }
            (Request::Confirm, _) => continue,
        };
        session.report(result);
    }
    let card = Card::of(&session, &head);
    let is_between_steps = is_walking || session.saving.is_busy();
    if !is_between_steps
        && session.looking_since.is_none()
        && session.showing.as_ref() != Some(&card)
    {
        *showing = session.showing.insert(card).showing();
    }
}

impl Session {
    fn save(&mut self, change: impl FnOnce(&mut Visit) -> anyhow::Result<()> + Send + 'static) {
        self.saving.start(&self.visit, change);
    }

    fn take_in_saved(&mut self) {
        let Some(Saved { visit, result }) = self.saving.take_saved() else { return };
        self.visit = visit;
        let unsaved_note = std::mem::take(&mut self.unsaved_note);
        if result.is_err() {
            self.note.insert_str(0, &unsaved_note);
            self.report(result);
        }
    }

    fn follow_stage(&mut self) {
        if self.stage != *self.visit.stage() {
            (self.stage, self.since, self.chosen) =
                (self.visit.stage().clone(), Instant::now(), None);
            self.typed.clear();
            self.looking_since = None;
        }
    }

    /// How long a stimulus has been up, and how long it may be.
    fn looked_s(&self) -> Option<(f64, f64)> {
        let Stage::Prompt(Prompt { reply: Reply::Look { limit_s, .. }, .. }) = self.stage else {
            return None;
        };
        Some((self.looking_since?.elapsed().as_secs_f64(), limit_s))
    }

    fn answer(&self) -> Option<&Answer> {
        match &self.stage {
            Stage::Prompt(Prompt { reply: Reply::Answer(answer), .. }) => Some(answer),
            _ => None,
        }
    }

    fn options(&self) -> Vec<String> {
        self.answer().map(Answer::options).unwrap_or_default()
    }

    fn wants_typing(&self) -> bool {
        self.answer().is_some_and(|answer| answer.options().is_empty())
    }

    /// Nothing is marked at first, so that no answer is suggested. The first step usually starts from the
    /// middle: on it if there is an option there, and otherwise toward the side that was pushed.
    fn choose(&mut self, steps: i32) {
        let count = self.options().len() as i32;
        if steps != 0 && count > 0 {
            let starts_low = matches!(self.answer(), Some(Answer::Scale { starts_low: true, .. }));
            let entry = if starts_low {
                -1
            } else if steps > 0 {
                count / 2 - 1
            } else {
                (count + 1) / 2
            };
            self.chosen = Some(
                (self.chosen.map_or(entry, |chosen| chosen as i32) + steps).clamp(0, count - 1)
                    as usize,
            );
        }
    }

    fn reply(&mut self, reply: &Reply, head: &Head) -> anyhow::Result<()> {
        let value = match reply {
            Reply::Answer(_) => {
                self.chosen.map_or(self.typed.clone(), |chosen| self.options().swap_remove(chosen))
            }
            Reply::Wait(_) => rounded(self.since.elapsed().as_secs_f64(), 1).to_string(),
            Reply::Look { .. } if head.hindrance.is_some() => crate::lab::study::UNSEEN.into(),
            Reply::Look { .. } => self
                .looked_s()
                .filter(|(looked_s, limit_s)| looked_s < limit_s)
                .map_or(String::new(), |(looked_s, _)| rounded(looked_s, 3).to_string()),
            Reply::EyeHeight if head.headset.is_none() => String::new(),
            Reply::EyeHeight => match head.hindrance {
                Some(reason) => anyhow::bail!("the eye's height cannot be measured: {reason}"),
                None => rounded(head.pose.position_m.y, 3).to_string(),
            },
        };
        self.save(move |visit| visit.reply(&value));
        Ok(())
    }

    fn add_note(&mut self, kind: NoteKind, trial: Option<u32>) {
        let text = std::mem::take(&mut self.note);
        self.unsaved_note = text.clone();
        self.save(move |visit| visit.note(kind, trial, &text));
    }

    fn report(&mut self, result: anyhow::Result<()>) {
        self.problem = result.err().map(|error| format!("{error:#}"));
        self.problem.as_ref().inspect(|problem| eprintln!("error: {problem}"));
    }
}
