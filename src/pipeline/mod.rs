//! Frame to percept. Trials, replay, `render` and `bench` all take this one path.
//!
//! ```
//! use phosnav::frame::Frame;
//! use phosnav::pipeline::{Condition, Pipeline, Viewer};
//!
//! let left_half = image::RgbaImage::from_fn(256, 256, |x, _| [255 * u8::from(x < 128); 4].into());
//! let mut pipeline = Pipeline::new(&Condition::load("direct")?, &Viewer::default())?;
//! let stages = pipeline.step(Frame::of_picture(left_half, 60.0))?;
//!
//! assert_eq!(stages.amplitudes.map(|amplitudes| amplitudes.len()), Some(378));
//! let percept = stages.percept.picture;
//! assert!(percept[(64, 128)].0[0] > 240 && percept[(192, 128)].0[0] == 0);
//! # Ok::<(), anyhow::Error>(())
//! ```

mod capture;
mod condition;
mod flash;
mod gaze;
mod load;
pub mod photo;
mod projection;
mod scene;
mod simplifier;
mod timing;
mod worker;

use std::time::Instant;

use anyhow::Context;
pub use capture::{Arrival, CaptureLoop, FrameSource, Progress};
pub use condition::{CameraSettings, Condition, DISPLAY_DELAY_MS, PUBLISHED};
pub use gaze::Gaze;
use glam::{UVec2, Vec2};
use image::{DynamicImage, GrayImage, Rgba, RgbaImage};
pub use load::BUNDLED;
pub use projection::Periphery;
pub use scene::Scene;
pub use timing::Shutter;
pub use worker::{Capture, CaptureError};

use self::flash::FlashLimiter;
use self::gaze::GazeRecording;
use self::projection::Projection;
use self::simplifier::Simplifier;
use crate::frame::{DepthImage, Eye, Frame, Percept, Truth};
use crate::inference::{PictureNetwork, Provenance, Provider};
use crate::prosthesis::{Geometry, Prosthesis};
use crate::vision::{Crop, Perception, Retina, Selection};

/// Why a pipeline could not be built, or could not make a percept.
pub type PipelineError = anyhow::Error;

const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

/// Who looks through a pipeline.
#[derive(Debug, Clone)]
pub struct Viewer {
    /// Their id, which fixes the faults of their implant.
    pub participant: String,
    /// The eye that has the implant.
    pub eye: Eye,
    /// The width and height of the window, which is the projection of the true geometry.
    pub window_deg: f32,
    /// The seed of whatever else is random.
    pub seed: u64,
}

impl Default for Viewer {
    fn default() -> Self {
        Self { participant: "anonymous".into(), eye: Eye::Right, window_deg: 17.0, seed: 0 }
    }
}

/// A condition, ready to run. It sees only its frames, never the world.
pub struct Pipeline {
    condition: Condition,
    /// With the number of the last frame that it saw.
    retina: Option<(Retina, u64)>,
    simplifier: Simplifier,
    filters: Vec<PictureNetwork>,
    prosthesis: Option<Prosthesis>,
    /// The number of the last frame that stimulated the prosthesis.
    last_stimulated: Option<u64>,
    projection: Option<Projection>,
    gaze: Option<GazeRecording>,
    takes_whole_frames: bool,
    /// The angle over which its percepts are shown.
    shown_deg: f32,
    flash_limiter: Option<FlashLimiter>,
}

/// One frame's way through the pipeline.
#[derive(Debug, Clone)]
pub struct Stages {
    /// What the camera saw.
    pub frame: Frame,
    /// Its picture after the retina, if the condition has one.
    pub retina: Option<RgbaImage>,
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
    pub fn new(condition: &Condition, viewer: &Viewer) -> anyhow::Result<Self> {
        let (library, settings) = (condition.library(), condition.prosthesis.as_ref());
        let filters = condition.filters.iter().map(|path| PictureNetwork::new(library.own(path)?));
        let prosthesis = settings
            .map(|settings| Prosthesis::new(settings, viewer.eye, &viewer.participant, library))
            .transpose()?;
        let is_true = settings.is_some_and(|settings| settings.geometry == Geometry::True);
        let mut pipeline = Self {
            condition: condition.clone(),
            retina: condition.retina.then(Default::default),
            simplifier: Simplifier::new(&condition.scene, library, viewer.seed)?,
            filters: filters.collect::<Result<_, _>>()?,
            projection: prosthesis
                .as_ref()
                .filter(|_| is_true)
                .map(|prosthesis| {
                    Projection::new(prosthesis, viewer.window_deg, condition.periphery.clone())
                })
                .transpose()
                .context(condition.name.clone())?,
            prosthesis,
            last_stimulated: None,
            gaze: match &condition.gaze {
                Gaze::Recording(path) => Some(GazeRecording::read(&library.text(path)?)?),
                Gaze::Fixed | Gaze::Live => None,
            },
            takes_whole_frames: false,
            shown_deg: condition.shown_deg(viewer.window_deg),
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
        Self { flash_limiter: is_on.then(|| FlashLimiter::new(self.shown_deg)), ..self }
    }

    /// Makes it take all of each frame for the crop, with black beside one that is not square.
    pub fn taking_whole_frames(self, takes_whole_frames: bool) -> Self {
        Self { takes_whole_frames, ..self }
    }

    /// The networks that it runs.
    pub fn networks(&self) -> Vec<Provenance> {
        let filters = self.filters.iter().map(|filter| &filter.network.provenance);
        let encoder = self.prosthesis.iter().filter_map(Prosthesis::provenance);
        self.simplifier.networks().into_iter().chain(filters).chain(encoder).cloned().collect()
    }

    /// The names of its electrodes, in the order of the amplitudes.
    pub fn electrodes(&self) -> Option<&[String]> {
        self.prosthesis.as_ref().map(|prosthesis| prosthesis.implant.names.as_slice())
    }

    /// Turns a frame into a percept. A frame whose number is not above the last starts afresh.
    pub fn step(&mut self, frame: Frame) -> anyhow::Result<Stages> {
        self.step_with(frame, None)
    }

    /// Like [`step`](Self::step), but `recorded` amplitudes take the place of the encoder's.
    pub fn step_with(
        &mut self,
        mut frame: Frame,
        recorded: Option<&[f32]>,
    ) -> anyhow::Result<Stages> {
        let started = Instant::now();
        let crop = self.crop(&frame);
        let mut retina = self.retina.as_mut().map(|(retina, last)| {
            if frame.stamp.frame <= std::mem::replace(last, frame.stamp.frame) {
                *retina = Retina::default();
            }
            retina.step(&frame.colour)
        });
        // The scene sees the filtered picture, and all else the camera's own.
        retina.iter_mut().for_each(|picture| std::mem::swap(picture, &mut frame.colour));
        let (mut shapes, understanding) = self.simplifier.simplify(&frame, &crop)?;
        retina.iter_mut().for_each(|picture| std::mem::swap(picture, &mut frame.colour));
        for filter in &mut self.filters {
            shapes = shapes.map(|shapes| filter.filter(&shapes)).transpose()?;
        }
        let shapes =
            shapes.map(|shapes| if self.takes_whole_frames { squared(&shapes) } else { shapes });
        let amplitudes = match (recorded, &shapes) {
            (Some(recorded), _) => Some(recorded.to_vec()),
            (None, Some(shapes)) => self.encode(shapes, &frame)?,
            (None, None) => None,
        };
        let percept = match (&amplitudes, &shapes, &self.simplifier) {
            (Some(amplitudes), ..) => self.stimulate(amplitudes, &frame)?,
            (None, Some(shapes), _) => self.show(shapes.to_rgba8(), &frame)?,
            (None, None, Simplifier::Whole) => self.show(frame.colour.clone(), &frame)?,
            (None, None, _) => self.show(RgbaImage::from_pixel(1, 1, BLACK), &frame)?,
        };
        let crop = shapes.is_some().then_some(crop);
        let pipeline_ms = started.elapsed().as_secs_f64() * 1000.0;
        Ok(Stages { frame, retina, crop, understanding, shapes, amplitudes, percept, pipeline_ms })
    }

    /// What is seen of these amplitudes. The frame gives the moment, the gaze and any periphery.
    pub fn stimulate(&mut self, amplitudes: &[f32], frame: &Frame) -> anyhow::Result<Percept> {
        let gaze_deg = self.gaze_deg(frame)?.unwrap_or_default();
        let prosthesis = self.prosthesis.as_mut().context("amplitudes need an implant")?;
        let electrodes = prosthesis.implant.names.len();
        anyhow::ensure!(
            amplitudes.len() == electrodes,
            "there are {} amplitudes for {electrodes} electrodes",
            amplitudes.len()
        );
        if self.last_stimulated.is_some_and(|last| frame.stamp.frame <= last) {
            prosthesis.reset();
        }
        self.last_stimulated = Some(frame.stamp.frame);
        // The frame's number is the implant's clock. Its time depends on the display's.
        let span_s = [0, 1].map(|later| self.condition.stamp(frame.stamp.frame + later).time_s);
        let mut picture = prosthesis.percept(amplitudes, span_s);
        if let Some(projection) = &self.projection {
            picture = projection.view(picture, gaze_deg, frame)?;
        }
        let active = amplitudes.iter().filter(|&&amplitude| amplitude > 0.0).count();
        let active_share = Some(active as f32 / electrodes as f32);
        Ok(Percept { active_share, ..self.show(picture, frame)? })
    }

    /// Makes a picture the frame's percept, by way of the flash limiter.
    fn show(&mut self, mut picture: RgbaImage, frame: &Frame) -> anyhow::Result<Percept> {
        let is_flash_limited = match &mut self.flash_limiter {
            Some(limiter) => limiter.limit(&mut picture, frame.stamp.time_s),
            None => false,
        };
        let gaze_deg = self.gaze_deg(frame)?;
        Ok(Percept { stamp: frame.stamp, picture, active_share: None, gaze_deg, is_flash_limited })
    }

    /// Where the eye looks in a frame, if the condition follows it.
    fn gaze_deg(&self, frame: &Frame) -> anyhow::Result<Option<Vec2>> {
        Ok(match &self.gaze {
            Some(recording) => Some(recording.at(frame.stamp.time_s)),
            None if self.condition.gaze == Gaze::Live => {
                Some(frame.gaze_deg.context("the gaze \"live\" needs frames with a gaze")?)
            }
            None => None,
        })
    }

    fn crop(&self, frame: &Frame) -> Crop {
        let Condition { crop_deg, crop_centred, zoom, .. } = self.condition;
        if self.takes_whole_frames {
            let side_px = frame.intrinsics.size_px.max_element() as f32 / zoom;
            return Crop::whole(&frame.intrinsics).narrowed_to(Vec2::splat(side_px));
        }
        let crop = if crop_centred { Crop::centred } else { Crop::bottom_centre }(
            &frame.intrinsics,
            crop_deg,
        );
        crop.narrowed_to(crop.size_px.as_vec2() / zoom)
    }

    /// The amplitudes for the simplified image, if there is an implant.
    fn encode(&mut self, shapes: &DynamicImage, frame: &Frame) -> anyhow::Result<Option<Vec<f32>>> {
        let gaze_deg = self.gaze_deg(frame)?.unwrap_or_default();
        let Some(prosthesis) = &mut self.prosthesis else { return Ok(None) };
        let amplitudes = match &self.projection {
            Some(projection) => prosthesis.encode(&projection.patch(shapes, gaze_deg)?)?,
            None => prosthesis.encode(shapes)?,
        };
        Ok(Some(amplitudes))
    }
}

/// A picture in the middle of a black square.
pub(crate) fn squared(picture: &DynamicImage) -> DynamicImage {
    let side_px = picture.width().max(picture.height());
    let (mut square, corner_px) = (
        RgbaImage::from_pixel(side_px, side_px, BLACK),
        (side_px - UVec2::new(picture.width(), picture.height())) / 2,
    );
    image::imageops::replace(
        &mut square,
        &picture.to_rgba8(),
        corner_px.x.into(),
        corner_px.y.into(),
    );
    square.into()
}

fn blank_frame(condition: &Condition) -> Frame {
    let side_px = condition.camera.size_px;
    Frame {
        depth_m: Some(DepthImage::from_pixel(side_px, side_px, [f32::INFINITY].into())),
        pose: Some(Default::default()),
        gaze_deg: Some(Vec2::ZERO),
        objects: Some([].into()),
        truth: Some(Truth { objects: Vec::new(), walkable: GrayImage::new(side_px, side_px) }),
        ..Frame::of_picture(RgbaImage::new(side_px, side_px), condition.camera.field_deg)
    }
}

#[cfg(test)]
mod tests;
