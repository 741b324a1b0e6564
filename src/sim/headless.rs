//! Trials without a window, in simulated time. The same specification gives the same trial.

use glam::UVec2;

use super::render::{Camera, Renderer, StreetMesh};
use crate::frame::Intrinsics;
use crate::pipeline::{DelayLine, Pipeline, Scene, Shutter};
use crate::record::{Equipment, Outcome};
use crate::report::{Album, Map};
use crate::trial::{Finished, TICK_S, Trial, TrialSpec, follow_route};

/// Runs a trial with the route walker, and leaves pictures of it in its folder.
pub fn run_headless(renderer: &Renderer, spec: TrialSpec) -> anyhow::Result<Finished> {
    let mut pipeline = Pipeline::new(&spec.condition)?;
    let mesh = StreetMesh::new(renderer, &spec.course.street)?;
    let intrinsics = match spec.condition.scene {
        Scene::Street => Intrinsics::from_field_deg(UVec2::splat(256), spec.settings.window_deg),
        _ => spec.condition.camera.intrinsics(),
    };
    let camera = Camera::new(renderer, intrinsics);
    let (mut shutter, mut delay_line) =
        (Shutter::new(&spec.condition), DelayLine::new(&spec.condition));
    let equipment = Equipment {
        gpu: renderer.description(),
        headset: None,
        headless: true,
        networks: pipeline.networks(),
    };
    let (course, eye) = (spec.course.clone(), spec.first_eye());
    let mut trial = Trial::start(spec, equipment, eye)?;
    let mut album = Album::default();

    let mut tick = |number: u64| -> anyhow::Result<Option<Outcome>> {
        if let Some(stamp) = shutter.due(trial.time_s()) {
            delay_line.push(pipeline.step(camera.shoot(&mesh, trial.eye(), stamp).develop()?)?);
        }
        if let Some(stages) = delay_line.due(trial.time_s()) {
            trial.shown((&stages).into(), trial.time_s());
            album.offer(stages);
        }
        let time_s = number as f64 * TICK_S;
        Ok(trial.advance(time_s, &follow_route(&trial, time_s)))
    };
    let ending =
        (1..).find_map(|number| tick(number).transpose()).expect("a trial has a time limit");
    let finished = trial.end(ending.map(|outcome| (outcome, String::new())))?;
    album.save(&finished.folder)?;
    Map::new(&course).with_trail(&finished.trail).save(&finished.folder)?;
    Ok(finished)
}
