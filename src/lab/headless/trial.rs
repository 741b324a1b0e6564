//! A whole trial, walked by one of phosnav's own walkers.

use super::learned::Policy;
use super::run::{Run, Witness, equipment};
use crate::lab::pictures::{Album, Map};
use crate::lab::record::{Outcome, Walker};
use crate::lab::trial::{Finished, Trial, TrialError, TrialSpec};
use crate::pipeline::{CaptureLoop, PipelineError, Scene};
use crate::world::render::{Renderer, StreetMesh};
use crate::world::walker::{LearnedWalker, PerceptWalker, Senses};
use crate::world::{Episode, HeadCamera, Intent, follow_route, take_stride};

/// The side of the picture of the street itself, which has no camera of its own.
const STREET_PX: u32 = 256;

/// Runs a trial with a simulated walker, who is a learned one if there is a `policy`. It leaves a
/// map in its folder, and pictures of its stages if it `keeps_pictures`.
pub fn run_headless(
    renderer: &Renderer,
    spec: TrialSpec,
    policy: Option<&Policy>,
    keeps_pictures: bool,
) -> Result<Finished, TrialError> {
    let course = spec.course.clone();
    let mut walk = Walk::start(renderer, spec, policy, keeps_pictures)?;
    let ending = walk.walk_to_end();
    let finished = walk.trial.end(ending.map(|outcome| (outcome, String::new())))?;
    if let Some(album) = walk.album {
        album.save(&finished.folder)?;
    }
    Map::save(&course, &finished.trail, &finished.folder)?;
    Ok(finished)
}

/// A run, its walker, and the trial that records them.
struct Walk<'a> {
    renderer: &'a Renderer,
    run: Run,
    steering: Steering,
    trial: Trial,
    album: Option<Album>,
}

enum Steering {
    Route,
    Percept(Box<PerceptWalker>),
    Learned(Box<LearnedWalker>),
}

impl<'a> Walk<'a> {
    fn start(
        renderer: &'a Renderer,
        mut spec: TrialSpec,
        policy: Option<&Policy>,
        keeps_pictures: bool,
    ) -> Result<Self, TrialError> {
        let pipeline = spec.pipeline()?;
        let mesh = StreetMesh::new(renderer, &spec.course.street, spec.settings.look)?;
        let intrinsics = spec.condition.intrinsics(spec.settings.window_deg, STREET_PX);
        let mut equipment = equipment(renderer, &pipeline);
        let run = Run {
            episode: Episode::new(spec.course.clone(), spec.settings.rules(), spec.seed),
            camera: HeadCamera::new(renderer, mesh.into(), &spec.condition, intrinsics),
            capture_loop: CaptureLoop::waiting(&spec.condition, pipeline),
        };
        let steering = if let Some(policy) = policy {
            let walker = policy.walker(&spec).map_err(PipelineError::from)?;
            spec.walker = Walker::Learned;
            equipment.walker = Some(walker.provenance().clone());
            Steering::Learned(walker.into())
        } else if spec.walker == Walker::Percept {
            let speed_mps = spec.settings.speed_mps;
            Steering::Percept(
                PerceptWalker::new(spec.participant_seed, spec.seed, speed_mps).into(),
            )
        } else {
            Steering::Route
        };
        Ok(Self {
            renderer,
            steering,
            trial: Trial::start(spec, equipment, run.episode.moment().clone(), Vec::new())?,
            run,
            album: keeps_pictures.then(Album::default),
        })
    }

    fn walk_to_end(&mut self) -> Result<Outcome, TrialError> {
        loop {
            self.look()?;
            let intent = self.decide()?;
            if let Some(outcome) = self.run.walk(&intent, Witness::Trial(&mut self.trial)) {
                return Ok(outcome);
            }
        }
    }

    /// Takes a frame if one is due, and records a percept that arrives.
    fn look(&mut self) -> Result<(), TrialError> {
        let is_black = self.trial.spec.condition.scene == Scene::Black;
        let is_unseen = is_black && !self.album.as_ref().is_some_and(Album::wants_next);
        let mut capture = None;
        if self.run.wants_frame() && !is_unseen {
            capture = Some(self.renderer.submit(|encoder| self.run.expose(encoder)));
        }
        let has_arrived = self.run.look(capture, Witness::Trial(&mut self.trial))?;
        if has_arrived
            && let Some((album, stages)) = self.album.as_mut().zip(self.run.capture_loop.showing())
        {
            album.offer(stages);
        }
        Ok(())
    }

    fn decide(&mut self) -> Result<Intent, TrialError> {
        let settings = &self.trial.spec.settings;
        let Run { episode, capture_loop, .. } = &self.run;
        let course = episode.course();
        let now = episode.moment();
        let time_s = episode.next_time_s();
        // This is all that passes from the trial to a simulated participant.
        let senses = Senses {
            time_s,
            window: capture_loop.showing().map(|stages| &stages.percept.picture),
            goal_bearing_deg: settings.has_goal_cue().then_some(now.goal_bearing_deg),
            is_touching: now.feels_something(),
        };
        let stride = match &mut self.steering {
            Steering::Route => return Ok(follow_route(course, &settings.rules(), now, time_s)),
            Steering::Percept(walker) => walker.stride(&senses),
            Steering::Learned(walker) => walker.stride(&senses).map_err(PipelineError::from)?,
        };
        Ok(take_stride(course, &settings.rules(), &stride))
    }
}
