//! Trials without a window, in simulated time. The same specification gives the same trial.

use crate::frame::Frame;
use crate::lab::pictures::{Album, Map};
use crate::lab::record::{Equipment, FrameRow, Outcome, Walker};
use crate::lab::trial::{Finished, TICK_S, Trial, TrialSpec, follow_percepts, follow_route};
use crate::pipeline::{DelayLine, Scene, Shutter, Stages};
use crate::world::render::{Camera, Renderer, StreetMesh};
use crate::world::walker::PerceptWalker;

/// Runs a trial with a simulated walker. It leaves a map in its folder, and pictures of its stages
/// if it `keeps_pictures`.
pub fn run_headless(
    renderer: &Renderer,
    spec: TrialSpec,
    keeps_pictures: bool,
) -> anyhow::Result<Finished> {
    let mut pipeline = spec.pipeline()?;
    let mesh = StreetMesh::new(renderer, &spec.course.street)?;
    let camera = Camera::new(renderer, spec.condition.intrinsics(spec.settings.window_deg, 256))
        .with_truth(spec.condition.needs_truth());
    let (mut shutter, mut delay_line) =
        (Shutter::new(&spec.condition), DelayLine::new(&spec.condition));
    let equipment = Equipment {
        gpu: renderer.description(),
        headset: None,
        audio: None,
        headless: true,
        networks: pipeline.networks(),
        electrodes: pipeline.electrodes().unwrap_or_default().to_vec(),
    };
    let (course, eye) = (spec.course.clone(), spec.first_eye());
    let mut walker = (spec.walker == Walker::Percept)
        .then(|| PerceptWalker::new(spec.participant_seed, spec.seed, spec.settings.speed_mps));
    let is_black = spec.condition.scene == Scene::Black;
    let mut trial = Trial::start(spec, equipment, eye)?;
    let (mut album, mut showing) = (Album::default(), None::<Stages>);

    let mut tick = |number: u64| -> anyhow::Result<Option<Outcome>> {
        if let Some(stamp) = shutter.due(trial.time_s(), number) {
            let frame = match &showing {
                // Nothing would look at a new one.
                Some(last) if is_black && !(keeps_pictures && album.wants_next()) => {
                    Frame { stamp, ..last.frame.clone() }
                }
                _ => {
                    mesh.place(trial.placements());
                    camera.shoot(&mesh, trial.eye(), stamp).develop()?
                }
            };
            let stages = pipeline.step(frame.with_goal(trial.goal_bearing_deg()))?;
            trial.stimulated(&stages);
            delay_line.push(stages);
        }
        if let Some(stages) = delay_line.due(trial.time_s()) {
            let latency_s = trial.time_s() - stages.percept.stamp.time_s;
            trial.shown(FrameRow::new(&stages, number), latency_s);
            album.offer(showing.insert(stages));
        }
        let time_s = number as f64 * TICK_S;
        let motion = match &mut walker {
            Some(walker) => follow_percepts(
                &trial,
                time_s,
                walker,
                showing.as_ref().map(|stages| &stages.percept.picture),
            ),
            None => follow_route(&trial, time_s),
        };
        Ok(trial.advance(time_s, &motion))
    };
    let ending =
        (1..).find_map(|number| tick(number).transpose()).expect("a trial has a time limit");
    let finished = trial.end(ending.map(|outcome| (outcome, String::new())))?;
    if keeps_pictures {
        album.save(&finished.folder)?;
    }
    Map::save(&course, &finished.trail, &finished.folder)?;
    Ok(finished)
}
