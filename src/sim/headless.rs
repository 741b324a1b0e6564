//! Trials without a window, in simulated time. The same specification gives the same trial.

use super::render::{Camera, Renderer, StreetMesh};

use crate::pipeline::{DelayLine, Pipeline, Shutter};
use crate::record::{Equipment, FrameRow, Outcome};
use crate::report::{Album, Map};
use crate::trial::{Finished, TICK_S, Trial, TrialSpec, follow_route};

/// Runs a trial with the route walker, and leaves pictures of it in its folder.
pub fn run_headless(renderer: &Renderer, spec: TrialSpec) -> anyhow::Result<Finished> {
    let mut pipeline =
        Pipeline::new(&spec.condition, spec.seed)?.limiting_flashes(spec.settings.flash_limiter);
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
    };
    let (course, eye) = (spec.course.clone(), spec.first_eye());
    let mut trial = Trial::start(spec, equipment, eye)?;
    let mut album = Album::default();

    let mut tick = |number: u64| -> anyhow::Result<Option<Outcome>> {
        if let Some(stamp) = shutter.due(trial.time_s(), number) {
            delay_line.push(pipeline.step(camera.shoot(&mesh, trial.eye(), stamp).develop()?)?);
        }
        if let Some(stages) = delay_line.due(trial.time_s()) {
            trial.shown(FrameRow::new(&stages, number), trial.time_s());
            album.offer(stages);
        }
        let time_s = number as f64 * TICK_S;
        Ok(trial.advance(time_s, &follow_route(&trial, time_s)))
    };
    let ending =
        (1..).find_map(|number| tick(number).transpose()).expect("a trial has a time limit");
    let finished = trial.end(ending.map(|outcome| (outcome, String::new())))?;
    album.save(&finished.folder)?;
    Map::save(&course, &finished)?;
    Ok(finished)
}
