//! Frame to percept. Live trials, headless trials and benchmarks all take this one path.

mod condition;
mod flash;
mod timing;
mod worker;

use std::time::Instant;

use anyhow::Context;
pub use condition::{BUNDLED, CameraSettings, Condition, DISPLAY_DELAY_MS, PUBLISHED, Scene};
use glam::Vec3Swizzles;
use image::{DynamicImage, GrayImage, Rgba, RgbaImage};
pub use timing::{DelayLine, Shutter};
pub use worker::Worker;

use self::flash::FlashLimiter;
use crate::frame::{DepthImage, Frame, Percept, Truth};
use crate::inference::{PictureNetwork, Provenance, Provider};
use crate::prosthesis::{Encoder, Prosthesis};
use crate::vision::{Crop, Edges, Guide, Perceiver, Perception, Selection, Smart, View};

/// Beyond every street: the anchor of a box that holds only ground or sky.
const NOWHERE_M: glam::Vec2 = glam::Vec2::splat(1e5);

enum Simplifier {
    Whole,
    Black,
    Crop,
    Edges(Edges),
    Smart(Smart, Box<Perceiver>),
    Guided(Box<Guide>, Box<Perceiver>),
}

/// A condition, ready to run. It sees only its frames, never the world.
pub struct Pipeline {
    simplifier: Simplifier,
    filters: Vec<PictureNetwork>,
    prosthesis: Option<(Encoder, Prosthesis)>,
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
    pub shapes: Option<DynamicImage>,
    /// What drives each electrode.
    pub amplitudes: Option<Vec<f32>>,
    /// What the window shows.
    pub percept: Percept,
    /// How long all this took on the wall clock.
    pub pipeline_ms: f64,
}

impl Pipeline {
    /// Loads only the stages that the condition needs, and refuses networks of the wrong shape.
    pub fn new(condition: &Condition, seed: u64) -> anyhow::Result<Self> {
        let library = condition.library();
        let simplifier = match &condition.scene {
            Scene::Street => Simplifier::Whole,
            Scene::Black => Simplifier::Black,
            Scene::Camera => Simplifier::Crop,
            Scene::Edges(edges) => Simplifier::Edges(edges.clone()),
            Scene::Smart(smart) => Simplifier::Smart(
                smart.clone(),
                Perceiver::new(&smart.sources, library, seed)?.into(),
            ),
            Scene::Guided(guided) => Simplifier::Guided(
                Guide::new(guided.clone()).into(),
                Perceiver::new(&guided.sources, library, seed)?.into(),
            ),
        };
        let filters = condition
            .filters
            .iter()
            .map(|path| PictureNetwork::new(library.own(path)?))
            .collect::<Result<_, _>>()?;
        let prosthesis = condition.prosthesis.as_ref().map(|settings| {
            let prosthesis = Prosthesis::new(settings);
            anyhow::Ok((
                Encoder::new(&settings.encoder, prosthesis.implant.clone(), library)?,
                prosthesis,
            ))
        });
        let mut pipeline = Self {
            simplifier,
            filters,
            prosthesis: prosthesis.transpose()?,
            crop_deg: condition.crop_deg,
            flash_limiter: None,
        };
        anyhow::ensure!(
            condition.provider == Provider::Cpu || !pipeline.networks().is_empty(),
            "{} has no network, so its provider has no effect; unset it",
            condition.name
        );
        // A file need not state its outputs' shapes, so only a run shows them.
        if !condition.sha256.is_empty() {
            pipeline.step(blank_frame(condition))?;
        }
        Ok(pipeline)
    }

    /// Switches the flash limiter on or off, with no memory of earlier frames. The street itself
    /// is never limited.
    pub fn limiting_flashes(self, is_on: bool) -> Self {
        let is_on = is_on && !matches!(self.simplifier, Simplifier::Whole);
        Self { flash_limiter: is_on.then(FlashLimiter::default), ..self }
    }

    /// The networks that it runs.
    pub fn networks(&self) -> Vec<Provenance> {
        let perceiver = if let Simplifier::Smart(_, perceiver) | Simplifier::Guided(_, perceiver) =
            &self.simplifier
        {
            Some(perceiver)
        } else {
            None
        };
        let filters = self.filters.iter().map(|filter| &filter.network.provenance);
        let encoder = self.prosthesis.iter().filter_map(|(encoder, _)| encoder.provenance());
        perceiver
            .into_iter()
            .flat_map(|perceiver| perceiver.networks())
            .chain(filters)
            .chain(encoder)
            .cloned()
            .collect()
    }

    /// Turns a frame into a percept.
    pub fn step(&mut self, frame: Frame) -> anyhow::Result<Stages> {
        let started = Instant::now();
        let crop = Crop::bottom_centre(&frame.intrinsics, self.crop_deg);
        let mut understanding = None;
        let mut shapes: Option<DynamicImage> = match &mut self.simplifier {
            Simplifier::Whole | Simplifier::Black => None,
            Simplifier::Crop => Some(crop.cut(&frame.colour).into()),
            Simplifier::Edges(edges) => Some(edges.draw(&frame, &crop).into()),
            Simplifier::Smart(smart, perceiver) => {
                let depth_m =
                    frame.depth_m.as_ref().context("the smart scene needs a frame with depth")?;
                let seen = perceiver.perceive(&frame, smart.min_score)?;
                let mut selection = smart.select(&seen, depth_m, &frame.intrinsics, &crop);
                let anchors_m = View::of(&frame).map(|view| {
                    selection
                        .obstacles
                        .iter()
                        .map(|rect| view.anchor_m(rect, &seen).map_or(NOWHERE_M, |at_m| at_m.xz()))
                        .collect()
                });
                selection.anchors_m = anchors_m.unwrap_or_default();
                Some(understanding.insert((seen, selection)).1.draw(&crop).into())
            }
            Simplifier::Guided(guide, perceiver) => {
                let seen = perceiver.perceive(&frame, guide.settings.min_score)?;
                let (selection, drawing) = guide.step(&frame, &seen, &crop)?;
                understanding = Some((seen, selection));
                Some(drawing.into())
            }
        };
        for filter in &mut self.filters {
            shapes = shapes.map(|shapes| filter.filter(&shapes)).transpose()?;
        }
        let mut amplitudes = None;
        let mut picture = match (&shapes, &mut self.prosthesis, &self.simplifier) {
            (Some(shapes), Some((encoder, prosthesis)), _) => {
                prosthesis.percept(amplitudes.insert(encoder.encode(shapes)?))
            }
            (Some(shapes), None, _) => shapes.to_rgba8(),
            (None, _, Simplifier::Whole) => frame.colour.clone(),
            (None, ..) => RgbaImage::from_pixel(1, 1, Rgba([0, 0, 0, 255])),
        };
        let active_share = amplitudes.as_ref().map(|all| {
            all.iter().filter(|&&amplitude| amplitude > 0.0).count() as f32 / all.len() as f32
        });
        let is_flash_limited = self
            .flash_limiter
            .as_mut()
            .is_some_and(|limiter| limiter.limit(&mut picture, frame.stamp.time_s));
        let percept = Percept { stamp: frame.stamp, picture, active_share, is_flash_limited };
        let crop = shapes.is_some().then_some(crop);
        let pipeline_ms = started.elapsed().as_secs_f64() * 1000.0;
        Ok(Stages { frame, crop, understanding, shapes, amplitudes, percept, pipeline_ms })
    }
}

fn blank_frame(condition: &Condition) -> Frame {
    let (intrinsics, side_px) = (condition.camera.intrinsics(), condition.camera.size_px);
    Frame {
        stamp: Default::default(),
        colour: RgbaImage::new(side_px, side_px),
        depth_m: Some(DepthImage::from_pixel(side_px, side_px, [f32::INFINITY].into())),
        intrinsics,
        pose: Some(Default::default()),
        goal_bearing_deg: None,
        truth: Some(Truth { objects: Vec::new(), walkable: GrayImage::new(side_px, side_px) }),
    }
}
