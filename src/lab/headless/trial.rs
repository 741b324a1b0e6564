//! A whole trial, walked by one of phosnav's own walkers.

use super::run::{Run, Witness, equipment};
use crate::lab::pictures::{Album, Map};
use crate::lab::record::{Outcome, Walker};
use crate::lab::trial::{Finished, Trial, TrialError, TrialSpec};
use crate::pipeline::{CaptureLoop, Scene};
use crate::world::render::{Renderer, StreetMesh};
use crate::world::walker::{PerceptWalker, Senses};
use crate::world::{Episode, HeadCamera, Intent, follow_percepts, follow_route};

/// The side of the picture of the street itself, which has no camera of its own.
const STREET_PX: u32 = 256;

/// Runs a trial with a simulated walker. It leaves a map in its folder, and pictures of its stages
/// if it `keeps_pictures`.
pub fn run_headless(
    renderer: &Renderer,
    spec: TrialSpec,
    keeps_pictures: bool,
) -> Result<Finished, TrialError> {
    let course = spec.course.clone();
    let mut walk = Walk::start(renderer, spec, keeps_pictures)?;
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
    /// Without one, the optimal path is followed.
    walker: Option<PerceptWalker>,
    trial: Trial,
    album: Option<Album>,
}

impl<'a> Walk<'a> {
    fn start(
        renderer: &'a Renderer,
        spec: TrialSpec,
        keeps_pictures: bool,
    ) -> Result<Self, TrialError> {
        let pipeline = spec.pipeline()?;
        let mesh = StreetMesh::new(renderer, &spec.course.street, spec.settings.look)?;
        let intrinsics = spec.condition.intrinsics(spec.settings.window_deg, STREET_PX);
        let equipment = equipment(renderer, &pipeline);
        let run = Run {
            episode: Episode::new(spec.course.clone(), spec.settings.rules(), spec.seed),
            camera: HeadCamera::new(renderer, mesh.into(), &spec.condition, intrinsics),
            capture_loop: CaptureLoop::waiting(&spec.condition, pipeline),
        };
        let walker =
            || PerceptWalker::new(spec.participant_seed, spec.seed, spec.settings.speed_mps);
        Ok(Self {
            renderer,
            walker: (spec.walker == Walker::Percept).then(walker),
            trial: Trial::start(spec, equipment, run.episode.moment().clone(), Vec::new())?,
            run,
            album: keeps_pictures.then(Album::default),
        })
    }

    fn walk_to_end(&mut self) -> Result<Outcome, TrialError> {
        loop {
            self.look()?;
            let intent = self.decide();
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

    fn decide(&mut self) -> Intent {
        let settings = &self.trial.spec.settings;
        let Run { episode, capture_loop, .. } = &self.run;
        let course = episode.course();
        let now = episode.moment();
        let time_s = episode.next_time_s();
        let Some(walker) = &mut self.walker else {
            return follow_route(course, &settings.rules(), now, time_s);
        };
        // This is all that passes from the trial to a simulated participant.
        let senses = Senses {
            time_s,
            window: capture_loop.showing().map(|stages| &stages.percept.picture),
            goal_bearing_deg: settings.has_goal_cue().then_some(now.goal_bearing_deg),
            is_touching: now.feels_something(),
        };
        follow_percepts(course, &settings.rules(), walker, &senses)
    }
}
