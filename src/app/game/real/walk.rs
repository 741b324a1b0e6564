//! The life of a walk by a live camera: rehearsal, the researcher's marks, and the end.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bevy::prelude::Resource;

use super::under_way::UnderWay;
use super::worn::WornCamera;
use crate::app::game::background::Background;
use crate::app::game::display::Showing;
use crate::app::game::head::TrackedHead;
use crate::app::game::sound_device;
use crate::files::FileError;
use crate::lab::record::{Equipment, Outcome};
use crate::lab::trial::{Finished, RealSpec, RealTrial};
use crate::pipeline::Stages;
use crate::pipeline::live::{Hookup, LiveError, Rehearsed};

/// If nobody has to take it down, the last card stays for this long.
const LAST_CARD: Duration = Duration::from_secs(4);

/// What the researcher says, by a key or a button.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    /// The walk begins.
    Start,
    /// The participant has touched an obstacle.
    Collision,
    /// The participant has arrived.
    End,
    /// The walk is stopped, by whoever is named.
    Abort(&'static str),
    /// The participant is safe, and the last card may come down.
    GoOn,
}

/// What a walk leaves to the researcher.
#[derive(Debug, Clone, Copy)]
pub struct Staffing {
    /// Whether it waits for [`Mark::Start`]. Otherwise it begins as soon as it can.
    pub marks_start: bool,
    /// Whether its last card waits for [`Mark::GoOn`].
    pub marks_going_on: bool,
    /// Whether it is refused if the camera is slower than its condition.
    pub is_of_study: bool,
}

impl Staffing {
    /// In a study, nothing happens without the researcher.
    pub const IN_STUDY: Self = Self { marks_start: true, marks_going_on: true, is_of_study: true };
}

/// How far a walk has come, for the researcher's window.
pub enum Status<'a> {
    /// The condition is being tried on the camera.
    Rehearsing,
    /// It waits for its start.
    Ready,
    /// The clock runs.
    Walking(&'a RealTrial),
    /// It has ended, as these words say.
    Over(&'a str),
}

/// How a walk has ended on disk. One that was stopped before its start has left nothing.
pub(super) type Ending = anyhow::Result<Option<Finished>>;

enum Phase {
    Rehearsing(Background<Result<Rehearsed, LiveError>>),
    Ready(Box<Rehearsed>),
    /// The trial's folder is being made.
    Starting(Box<Rehearsed>, Background<Result<RealTrial, FileError>>),
    Walking(Box<UnderWay>),
    Over(Over),
    /// The ending has been handed on.
    Reported,
}

struct Over {
    since: Instant,
    /// The outcome and its cause.
    words: String,
    /// Whether it had started, so that the participant may be on the move.
    had_started: bool,
    is_alarming: bool,
    may_go_on: bool,
    writing: Background<Ending>,
}

/// Why a walk ends.
enum Stop {
    With(Outcome, &'static str),
    Failure(anyhow::Error),
}

/// What a display frame brings to a walk.
pub(super) struct Circumstances<'a> {
    pub head: &'a TrackedHead,
    /// When the last display frame was submitted.
    pub submitted_at: Option<Instant>,
    pub describe_gpu: &'a dyn Fn() -> String,
}

/// The walk that is being prepared, walked or ended.
#[derive(Resource)]
pub struct CameraWalk {
    /// What is being run.
    pub spec: RealSpec,
    /// What the researcher has said since the last display frame.
    pub marks: Vec<Mark>,
    hookup: Arc<Hookup>,
    staffing: Staffing,
    phase: Phase,
    /// What goes up in this display frame, if anything new does.
    pub(super) next_showing: Option<Showing>,
    /// It is drawn in advance, so that it can go up at once.
    stand_still: Showing,
}

impl CameraWalk {
    /// Begins to try the condition on the camera. Nothing is written before the start signal.
    pub fn new(camera: &WornCamera, spec: &RealSpec, staffing: Staffing) -> Self {
        let spec = RealSpec { settings: camera.settings(&spec.settings), ..spec.clone() };
        let viewer = spec.settings.viewer(spec.placement.participant(), spec.seed);
        let limits_flashes = spec.settings.flash_limiter;
        let hookup = camera.hookup.clone();
        let condition = spec.condition.clone();
        let rehearse = move || {
            let rehearsed = hookup.rehearse(&condition, &viewer, limits_flashes)?;
            // A camera slows down in dim light, and a study's trials must all have their rate.
            if staffing.is_of_study {
                rehearsed.pace.require_rate(&condition)?;
            }
            Ok(rehearsed)
        };
        Self {
            spec,
            marks: Vec::new(),
            hookup: camera.hookup.clone(),
            staffing,
            phase: Phase::Rehearsing(Background::start(rehearse)),
            next_showing: Some(Showing::card(
                "Get ready",
                "Stay where you are until the picture appears.",
            )),
            stand_still: Showing::card("STAND STILL", "Wait for the researcher."),
        }
    }

    /// How far it has come.
    pub fn status(&self) -> Status<'_> {
        match &self.phase {
            Phase::Rehearsing(_) => Status::Rehearsing,
            Phase::Ready(_) | Phase::Starting(..) => Status::Ready,
            Phase::Walking(walk) => Status::Walking(&walk.trial),
            Phase::Over(over) => Status::Over(&over.words),
            Phase::Reported => Status::Over(""),
        }
    }

    /// The stages of the percept that is showing.
    pub fn stages(&self) -> Option<&Stages> {
        let Phase::Walking(walk) = &self.phase else { return None };
        walk.percepts.stages()
    }

    /// The time since the walk ended, unless the researcher saw it to its goal.
    pub fn alarmed_s(&self) -> Option<f64> {
        let Phase::Over(over) = &self.phase else { return None };
        over.is_alarming.then(|| over.since.elapsed().as_secs_f64())
    }

    /// Moves on by one display frame, and returns the ending once all is over.
    pub(super) fn advance(&mut self, now: &Circumstances) -> Option<Ending> {
        let marks = std::mem::take(&mut self.marks);
        if let Err(stop) = self.watch(&marks, now) {
            self.stop(stop);
        }
        self.phase = match std::mem::replace(&mut self.phase, Phase::Reported) {
            Phase::Rehearsing(job) if job.is_done() => match job.wait() {
                Ok(rehearsed) => Phase::Ready(rehearsed.into()),
                Err(error) => return Some(Err(error.into())),
            },
            Phase::Ready(rehearsed) if self.may_start(&marks, now.head) => {
                let making = self.make_folder(&rehearsed, now);
                Phase::Starting(rehearsed, making)
            }
            Phase::Starting(rehearsed, making) if making.is_done() => match making.wait() {
                Ok(trial) => {
                    let stall_s = self.hookup.settings.stall_s;
                    Phase::Walking(UnderWay::new(&self.spec, *rehearsed, trial, stall_s).into())
                }
                Err(error) => return Some(Err(error.into())),
            },
            Phase::Over(over) if self.may_go_on(&over) => return Some(over.writing.wait()),
            unchanged => unchanged,
        };
        None
    }

    /// Ends the walk at once, and waits until it is on disk.
    pub(super) fn cut_off(&mut self, cause: &'static str) -> Ending {
        self.stop(Stop::With(Outcome::Aborted, cause));
        match std::mem::replace(&mut self.phase, Phase::Reported) {
            Phase::Over(over) => over.writing.wait(),
            _ => Ok(None),
        }
    }

    /// Does the work of the phase that the walk is in, and says if the walk has to end.
    fn watch(&mut self, marks: &[Mark], now: &Circumstances) -> Result<(), Stop> {
        let failure = |error: LiveError| Stop::Failure(error.into());
        match &mut self.phase {
            Phase::Ready(rehearsed) | Phase::Starting(rehearsed, _) => {
                rehearsed.tap.look().map_err(failure)?;
            }
            Phase::Walking(walk) => {
                let limit_s = self.spec.settings.time_limit_s;
                walk.keep_time(now.head, limit_s);
                walk.record_latency(now.submitted_at);
                for _ in marks.iter().filter(|&&mark| mark == Mark::Collision) {
                    walk.trial.mark_collision();
                }
                self.next_showing = Some(walk.step(&self.spec).map_err(failure)?);
                if let Some(reason) = now.head.blindness() {
                    return Err(Stop::Failure(anyhow::anyhow!(reason)));
                } else if walk.trial.has_failed() {
                    return Err(Stop::With(Outcome::Interrupted, "its files cannot be written"));
                } else if walk.trial.time_s >= limit_s {
                    return Err(Stop::With(Outcome::Timeout, ""));
                } else if marks.contains(&Mark::End) {
                    return Err(Stop::With(Outcome::Completed, ""));
                }
            }
            Phase::Over(over) => over.may_go_on |= marks.contains(&Mark::GoOn),
            Phase::Rehearsing(_) | Phase::Reported => {}
        }
        marks.iter().try_for_each(|mark| match mark {
            Mark::Abort(by) => Err(Stop::With(Outcome::Aborted, by)),
            _ => Ok(()),
        })
    }

    fn may_start(&self, marks: &[Mark], head: &TrackedHead) -> bool {
        head.blindness().is_none() && (marks.contains(&Mark::Start) || !self.staffing.marks_start)
    }

    fn may_go_on(&self, over: &Over) -> bool {
        let has_stood = !self.staffing.marks_going_on && over.since.elapsed() >= LAST_CARD;
        over.writing.is_done() && (over.may_go_on || has_stood || !over.had_started)
    }

    fn make_folder(
        &self,
        rehearsed: &Rehearsed,
        now: &Circumstances,
    ) -> Background<Result<RealTrial, FileError>> {
        let equipment = Equipment {
            gpu: (now.describe_gpu)(),
            headset: now.head.headset.clone(),
            audio: sound_device::name(),
            headless: false,
            networks: rehearsed.pipeline.networks(),
            walker: None,
            electrodes: rehearsed.pipeline.electrodes().unwrap_or_default().to_vec(),
        };
        let spec = self.spec.clone();
        let real = spec.described(&self.hookup, rehearsed.pace.clone());
        Background::start(move || RealTrial::start(&spec, real, equipment))
    }

    /// Tells the participant to stand still, and begins to write the result, unless that has begun.
    fn stop(&mut self, stop: Stop) {
        if matches!(self.phase, Phase::Over(_) | Phase::Reported) {
            return;
        }
        let (outcome, cause, failure) = match stop {
            Stop::With(outcome, cause) => (outcome, cause.to_owned(), None),
            Stop::Failure(error) => (Outcome::Interrupted, format!("{error:#}"), Some(error)),
        };
        let words = outcome.with_cause(&cause);
        let ended = std::mem::replace(&mut self.phase, Phase::Reported);
        let had_started = matches!(ended, Phase::Starting(..) | Phase::Walking(_));
        let write = move || {
            let trial = match ended {
                Phase::Starting(_, making) => Some(making.wait()?),
                Phase::Walking(walk) => Some(walk.trial),
                _ => None,
            };
            let finished = trial.map(|trial| trial.finish(outcome, &cause)).transpose()?;
            failure.map_or(Ok(finished), Err)
        };
        self.next_showing = Some(self.stand_still.clone());
        self.phase = Phase::Over(Over {
            since: Instant::now(),
            words,
            had_started,
            is_alarming: had_started && outcome != Outcome::Completed,
            may_go_on: false,
            writing: Background::start(write),
        });
    }
}
