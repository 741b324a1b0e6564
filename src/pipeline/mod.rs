//! Frame to percept. Live trials, headless trials and benchmarks all take this one path.

mod condition;
mod flash;
mod timing;
mod worker;

use std::time::Instant;

use anyhow::Context;
pub use condition::{BUNDLED, CameraSettings, Condition, DISPLAY_DELAY_MS, PUBLISHED, Scene};
use image::buffer::ConvertBuffer;
use image::{GrayImage, Rgba, RgbaImage};
pub use timing::{DelayLine, Shutter};
pub use worker::Worker;

use self::flash::FlashLimiter;
use crate::frame::{Frame, Percept};
use crate::inference::Provenance;
use crate::prosthesis::Prosthesis;
use crate::vision::{Crop, Detector, Edges, Perception, Selection, Smart};

enum Simplifier {
    Whole,
    Black,
    Crop,
    Edges(Edges),
    Smart(Smart, Detector),
}

/// A condition, ready to run. It sees only its frames, never the world.
pub struct Pipeline {
    simplifier: Simplifier,
    prosthesis: Option<Prosthesis>,
    crop_deg: f32,
    flash_limiter: Option<FlashLimiter>,
}

/// One frame's way through the pipeline.
#[derive(Debug, Clone)]
pub struct Stages {
    /// What the camera saw.
    pub frame: Frame,
    /// The part of it that was used.
    pub crop: Option<Crop>,
    /// What the network found, and what was chosen from that.
    pub understanding: Option<(Perception, Selection)>,
    /// The simplified image of the crop.
    pub shapes: Option<GrayImage>,
    /// What the window shows.
    pub percept: Percept,
    /// How long all this took on the wall clock.
    pub pipeline_ms: f64,
}

impl Pipeline {
    /// Loads only the stages that the condition needs.
    pub fn new(condition: &Condition) -> anyhow::Result<Self> {
        let simplifier = match &condition.scene {
            Scene::Street => Simplifier::Whole,
            Scene::Black => Simplifier::Black,
            Scene::Camera => Simplifier::Crop,
            Scene::Edges(edges) => Simplifier::Edges(edges.clone()),
            Scene::Smart(smart) => Simplifier::Smart(smart.clone(), Detector::shipped()?),
        };
        let prosthesis = condition.prosthesis.as_ref().map(Prosthesis::new);
        Ok(Self { simplifier, prosthesis, crop_deg: condition.crop_deg, flash_limiter: None })
    }

    /// Switches the flash limiter on or off, with no memory of earlier frames. The street itself
    /// is never limited.
    pub fn limiting_flashes(self, is_on: bool) -> Self {
        let is_on = is_on && !matches!(self.simplifier, Simplifier::Whole);
        Self { flash_limiter: is_on.then(FlashLimiter::default), ..self }
    }

    /// The networks that it runs.
    pub fn networks(&self) -> Vec<Provenance> {
        match &self.simplifier {
            Simplifier::Smart(_, detector) => vec![detector.provenance().clone()],
            _ => Vec::new(),
        }
    }

    /// Turns a frame into a percept.
    pub fn step(&mut self, frame: Frame) -> anyhow::Result<Stages> {
        let started = Instant::now();
        let crop = Crop::bottom_centre(&frame.intrinsics, self.crop_deg);
        let mut understanding = None;
        let shapes = match &mut self.simplifier {
            Simplifier::Whole | Simplifier::Black => None,
            Simplifier::Crop => {
                self.prosthesis.is_some().then(|| crop.cut(&frame.colour).convert())
            }
            Simplifier::Edges(edges) => Some(edges.draw(&frame, &crop)),
            Simplifier::Smart(smart, detector) => {
                let depth_m =
                    frame.depth_m.as_ref().context("the smart scene needs a frame with depth")?;
                let seen = detector.perceive(&frame.colour, depth_m, smart.min_score)?;
                let selection = smart.select(&seen, depth_m, &frame.intrinsics, &crop);
                Some(understanding.insert((seen, selection)).1.draw(&crop))
            }
        };
        let mut active_share = None;
        let mut picture = match (&shapes, &self.prosthesis, &self.simplifier) {
            (Some(shapes), Some(prosthesis), _) => {
                let amplitudes = prosthesis.encode(shapes);
                let active = amplitudes.iter().filter(|&&amplitude| amplitude > 0.0).count();
                active_share = Some(active as f32 / amplitudes.len() as f32);
                prosthesis.percept(&amplitudes)
            }
            (Some(shapes), None, _) => shapes.convert(),
            (None, _, Simplifier::Whole) => frame.colour.clone(),
            (None, _, Simplifier::Black) => RgbaImage::from_pixel(1, 1, Rgba([0, 0, 0, 255])),
            (None, ..) => crop.cut(&frame.colour),
        };
        let is_flash_limited = self
            .flash_limiter
            .as_mut()
            .is_some_and(|limiter| limiter.limit(&mut picture, frame.stamp.time_s));
        let percept = Percept { stamp: frame.stamp, picture, active_share, is_flash_limited };
        let crop =
            (!matches!(self.simplifier, Simplifier::Whole | Simplifier::Black)).then_some(crop);
        let pipeline_ms = started.elapsed().as_secs_f64() * 1000.0;
        Ok(Stages { frame, crop, understanding, shapes, percept, pipeline_ms })
    }
}
