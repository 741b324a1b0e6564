//! One world in which the caller walks, from percept to percept.

use std::path::PathBuf;
use std::sync::Arc;

use super::action::Action;
use super::observation::{Observation, Status};
use super::others::Others;
use super::run::{Run, Witness, equipment};
use super::setting::Setting;
use crate::frame::Attitude;
use crate::lab::pictures::Map;
use crate::lab::record::{Equipment, Outcome, Summary, Walker};
use crate::lab::trial::{Meter, Trial, TrialError, TrialSpec};
use crate::pipeline::{Capture, CaptureLoop, PipelineError, Scene};
use crate::world::render::{Renderer, StreetMesh};
use crate::world::scenario::Course;
use crate::world::{Episode, HeadCamera, Probe, Way};

/// What one world is to do.
#[derive(Debug, Clone, Copy)]
pub enum Order {
    /// Begin an episode with this seed, and stand until its first percept has arrived.
    Reset(u64),
    /// Do this until the next percept arrives.
    Act(Action),
}

/// What came of an order.
#[derive(Debug, Clone)]
pub struct Step {
    /// What the agent perceives now.
    pub observation: Observation,
    /// The walk so far.
    pub status: Status,
    /// The usual reward for the action.
    pub reward: f64,
    /// How the episode ended, if it has.
    pub ended: Option<Ended>,
}

/// An episode that is over.
#[derive(Debug, Clone)]
pub struct Ended {
    /// The outcome, and every measure of a trial.
    pub summary: Summary,
    /// The trial's folder, if the episode was recorded.
    pub folder: Option<PathBuf>,
}

/// What an episode is told to: a trial, or else a meter alone.
enum Record {
    Trial(Box<Trial>),
    Meter(Box<Meter>),
}

/// A run, and the episode that is under way in it.
pub(super) struct Agent {
    setting: Arc<Setting>,
    course: Arc<Course>,
    run: Run,
    others: Others,
    equipment: Equipment,
    /// There is none between episodes.
    record: Option<Record>,
    head: Attitude,
    action: Action,
    /// The walk as it stood at the last percept.
    status: Status,
    /// Whether this tick's look has been had, so that its walk is next.
    has_looked: bool,
    outcome: Option<Outcome>,
}

/// Where an agent has stopped.
#[derive(PartialEq, Eq)]
pub(super) enum Stop {
    /// It needs a frame in order to go on.
    ForFrame,
    /// A percept has arrived, or the episode is over.
    Done,
}

impl Agent {
    /// An agent that is between episodes.
    pub fn new(
        renderer: &Renderer,
        setting: Arc<Setting>,
        course: Arc<Course>,
        mesh: Arc<StreetMesh>,
    ) -> Result<Self, TrialError> {
        let pipeline = setting.pipeline(&setting.condition, 0)?;
        Ok(Self {
            equipment: equipment(renderer, &pipeline),
            run: Run {
                episode: Episode::new(course.clone(), setting.settings.rules(), 0),
                camera: camera(renderer, &setting, mesh),
                capture_loop: CaptureLoop::waiting(&setting.condition, pipeline),
            },
            others: Others::new(&setting, 0)?,
            setting,
            course,
            record: None,
            head: Attitude::default(),
            action: Action::default(),
            status: Status::default(),
            has_looked: false,
            outcome: None,
        })
    }

    pub fn electrodes(&self) -> &[String] {
        &self.equipment.electrodes
    }

    pub fn is_under_way(&self) -> bool {
        self.record.is_some()
    }

    /// Gives the start signal. An episode that is still under way is aborted.
    pub fn begin(
        &mut self,
        renderer: &Renderer,
        course: Arc<Course>,
        seed: u64,
    ) -> Result<(), TrialError> {
        self.end(Outcome::Aborted, "reset")?;
        let Setting { condition, settings, .. } = self.setting.as_ref();
        if Arc::ptr_eq(&course, &self.course) {
            self.run.episode.reset(seed);
        } else {
            self.run.camera.mesh = StreetMesh::new(renderer, &course.street, settings.look)?.into();
            self.run.episode = Episode::new(course.clone(), settings.rules(), seed);
            self.course = course;
        }
        if condition.needs_seed() {
            let pipeline = self.setting.pipeline(condition, seed)?;
            self.run.capture_loop = CaptureLoop::waiting(condition, pipeline);
        }
        self.run.capture_loop.rewind();
        self.others.begin(&self.setting, seed)?;
        let record = self.start_record(seed)?;
        self.status = Status::new(seed, record.meter(), &self.course);
        self.record = Some(record);
        self.head = self.status.head;
        self.action = Action::default();
        self.has_looked = false;
        self.outcome = None;
        Ok(())
    }

    fn start_record(&self, seed: u64) -> Result<Record, TrialError> {
        let moment = self.run.episode.moment().clone();
        let Some((results, placement)) = self.setting.record.clone() else {
            let mut meter = Meter::new(moment.clone());
            meter.observe(moment, &self.course.street);
            return Ok(Record::Meter(meter.into()));
        };
        let spec = TrialSpec {
            course: self.course.clone(),
            condition: self.setting.condition.clone(),
            settings: self.setting.settings.clone(),
            walker: Walker::Agent,
            seed,
            participant_seed: 0,
            results,
            placement,
            search: None,
        };
        Ok(Record::Trial(Trial::start(spec, self.equipment.clone(), moment, Vec::new())?.into()))
    }

    /// What lies along each of some bearings, clockwise from the head.
    pub fn survey(&mut self, bearings_deg: &[f64], probe: Probe) -> Vec<Way> {
        let heading_deg = f64::from(self.head.heading_deg);
        let lookout = self.run.episode.lookout();
        bearings_deg.iter().map(|deg| lookout.survey(heading_deg + deg, probe)).collect()
    }

    pub fn act(&mut self, action: Action) {
        self.action = action;
    }

    /// Records the taking of the frame that it has stopped for.
    pub fn expose(&mut self, encoder: &mut wgpu::CommandEncoder) -> Capture {
        self.run.expose(encoder)
    }

    /// Goes on, with the frame that it has stopped for, if it has.
    pub fn advance(&mut self, mut capture: Option<Capture>) -> Result<Stop, TrialError> {
        let Self { setting, run, record: Some(record), .. } = self else { return Ok(Stop::Done) };
        let is_unseen = setting.condition.scene == Scene::Black && !setting.needs_whole_frames();
        while self.outcome.is_none() {
            if std::mem::take(&mut self.has_looked) {
                let intent = self.action.intent(&mut self.head, &setting.settings.rules());
                self.outcome = run.walk(&intent, record.witness());
            } else if run.wants_frame() && capture.is_none() && !is_unseen {
                return Ok(Stop::ForFrame);
            } else {
                self.has_looked = true;
                if run.look(capture.take(), record.witness())? {
                    break;
                }
            }
        }
        Ok(Stop::Done)
    }

    /// What came of the order, once the agent is [done](Stop::Done). There is nothing to tell of an
    /// episode that ended before its first percept.
    pub fn report(&mut self, order: Order) -> Result<Option<Step>, TrialError> {
        let Some((record, stages)) = self.record.as_ref().zip(self.run.capture_loop.showing())
        else {
            return Ok(None);
        };
        let others = self.others.percepts(&self.setting, &stages.frame)?;
        let now = self.run.episode.moment();
        let observation =
            Observation::new(&self.setting, stages, others, now).map_err(PipelineError::from)?;
        let status = Status::new(self.status.seed, record.meter(), &self.course);
        let before = std::mem::replace(&mut self.status, status);
        let mut step = Step { observation, status, reward: 0.0, ended: None };
        if let Order::Act(_) = order {
            step.reward = status.reward_since(&before, self.outcome == Some(Outcome::Completed));
            if let Some(outcome) = self.outcome {
                step.ended = self.end(outcome, "")?;
            }
        }
        Ok(Some(step))
    }

    /// Ends the episode that is under way, if one is.
    pub fn end(&mut self, outcome: Outcome, cause: &str) -> Result<Option<Ended>, TrialError> {
        Ok(match self.record.take() {
            None => None,
            Some(Record::Meter(meter)) => {
                let is_natural = self.setting.condition.scene == Scene::Street;
                let summary =
                    meter.summarise(Summary::default(), outcome, &self.course, is_natural);
                Some(Ended { summary, folder: None })
            }
            Some(Record::Trial(trial)) => {
                let finished = trial.finish(outcome, cause)?;
                Map::save(&self.course, &finished.trail, &finished.folder)?;
                Some(Ended { summary: finished.summary, folder: Some(finished.folder) })
            }
        })
    }
}

impl Record {
    fn witness(&mut self) -> Witness<'_> {
        match self {
            Self::Trial(trial) => Witness::Trial(trial),
            Self::Meter(meter) => Witness::Meter(meter),
        }
    }

    fn meter(&self) -> &Meter {
        match self {
            Self::Trial(trial) => &trial.meter,
            Self::Meter(meter) => meter,
        }
    }
}

fn camera(renderer: &Renderer, setting: &Setting, mesh: Arc<StreetMesh>) -> HeadCamera {
    let Setting { condition, settings, observation_px, .. } = setting;
    let intrinsics = condition.intrinsics(settings.window_deg, *observation_px);
    if setting.needs_whole_frames() {
        let neediest = setting.conditions().find(|it| it.wants_labels()).unwrap_or(condition);
        HeadCamera::new(renderer, mesh, neediest, intrinsics)
    } else {
        HeadCamera::frugal(renderer, mesh, condition, intrinsics)
    }
}
