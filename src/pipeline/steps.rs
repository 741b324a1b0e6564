//! One frame's way to its percept: sensor, retina, scene, filters, encoder, phosphenes and flash limiter.

use std::time::Instant;

use glam::Vec2;
use image::{DynamicImage, GrayImage, RgbaImage};

use super::canvas::{black, squared};
use super::condition::Condition;
use super::error::PipelineError;
use super::filter::{Filter, FilterError, Filtered, RunningFilter, Sight};
use super::flash::FlashLimiter;
use super::gaze::GazeReader;
use super::projection::Projection;
use super::sensor::WornSensor;
use super::stages::Stages;
use super::viewer::Viewer;
use crate::frame::{DepthImage, Frame, Percept, Truth};
use crate::inference::{Provenance, Provider};
use crate::prosthesis::{Implant, Prosthesis};
use crate::vision::{Crop, Perception, Retina, RunningStage, Scene, Setup};

/// A condition, ready to run. It sees only its frames, never the world.
pub struct Pipeline {
    condition: Condition,
    sensor: Option<WornSensor>,
    retina: Option<Retina>,
    /// The scenes "street" and "black" use no camera, and have no stage.
    stage: Option<Box<dyn RunningStage>>,
    filters: Vec<RunningFilter>,
    prosthesis: Option<Prosthesis>,
    /// Only an implant of the true geometry has a projection.
    projection: Option<Projection>,
    flash_limiter: Option<FlashLimiter>,
    gaze: GazeReader,
    takes_whole_frames: bool,
    /// The angle over which the percepts are shown.
    shown_deg: f32,
    /// The number of the last frame since the pipeline was reset.
    last_frame: Option<u64>,
}

impl Pipeline {
    /// Loads only the parts that the condition needs, and refuses networks of the wrong shape.
    pub fn new(condition: &Condition, viewer: &Viewer) -> Result<Self, PipelineError> {
        Self::load(condition, viewer, Self::setup(condition, viewer))
    }

    /// A pipeline for frames that come with their objects, as photographs do if the condition
    /// [needs them](Condition::needs_objects). It loads no network to find them. `lens_deg` is
    /// the angle that the frames truly span along their longer side.
    pub fn given_objects(
        condition: &Condition,
        viewer: &Viewer,
        lens_deg: f32,
    ) -> Result<Self, PipelineError> {
        let setup = Setup {
            frames_have_objects: true,
            lens_deg: Some(lens_deg),
            ..Self::setup(condition, viewer)
        };
        Self::load(condition, viewer, setup)
    }

    fn setup<'a>(condition: &'a Condition, viewer: &Viewer) -> Setup<'a> {
        let Viewer { seed, eye_height_m, .. } = *viewer;
        Setup { seed, eye_height_m, ..Setup::new(condition.library()) }
    }

    fn load(condition: &Condition, viewer: &Viewer, setup: Setup) -> Result<Self, PipelineError> {
        let library = setup.library;
        let mut prosthesis = None;
        let mut projection = None;
        if let Some(settings) = &condition.prosthesis {
            let Viewer { eye, participant, display_px, .. } = viewer;
            let worn = Prosthesis::for_display(settings, *eye, participant, library, *display_px)?;
            if condition.has_true_geometry() {
                projection = Some(Projection::new(condition, &worn, viewer.window_deg)?);
            }
            prosthesis = Some(worn);
        }
        let stage = condition.scene.start(setup)?;
        let mut filters = Vec::new();
        for (number, filter) in (1..).zip(&condition.filters) {
            let encodes = number == condition.filters.len() && condition.has_encoding_filter();
            let encoded = prosthesis.as_ref().filter(|_| encodes);
            let amplitude_count = encoded.map(|worn| worn.implant.names.len());
            filters.push(RunningFilter::load(filter, library, amplitude_count)?);
        }
        let mut pipeline = Self {
            condition: condition.clone(),
            sensor: condition.camera.faults().map(|faults| WornSensor::new(faults, viewer.seed)),
            retina: condition.retina.then(Retina::default),
            stage,
            filters,
            prosthesis,
            projection,
            flash_limiter: None,
            gaze: GazeReader::new(&condition.gaze, library)?,
            takes_whole_frames: false,
            shown_deg: condition.shown_deg(viewer.window_deg),
            last_frame: None,
        };
        if condition.provider != Provider::Cpu && pipeline.networks().is_empty() {
            return Err(PipelineError::UnusedProvider { condition: condition.name.clone() });
        }
        // A researcher's file need not state its outputs' shapes, so only a run shows them.
        // Python is spared it, since its author never asked to be shown a blank frame.
        if !condition.sha256.is_empty() && !condition.filters.iter().any(Filter::is_python) {
            pipeline.rehearse(blank_frame(condition))?;
        }
        Ok(pipeline)
    }

    /// Switches the flash limiter on or off, with no memory of earlier frames. The street itself
    /// is never limited.
    pub fn limiting_flashes(self, is_on: bool) -> Self {
        let is_on = is_on && self.condition.scene != Scene::Street;
        Self { flash_limiter: is_on.then(|| FlashLimiter::new(self.shown_deg)), ..self }
    }

    /// Makes all of each frame the crop, with black beside a frame that is not square.
    pub fn taking_whole_frames(self, takes_whole_frames: bool) -> Self {
        Self { takes_whole_frames, ..self }
    }

    /// Puts another stage in the place of the scene's.
    pub(super) fn with_stage(self, stage: Box<dyn RunningStage>) -> Self {
        Self { stage: Some(stage), ..self }
    }

    /// The networks that the pipeline runs.
    pub fn networks(&self) -> Vec<Provenance> {
        let scene = self.stage.iter().flat_map(|stage| stage.networks());
        let filters = self.filters.iter().filter_map(RunningFilter::provenance);
        let encoder = self.prosthesis.iter().filter_map(Prosthesis::provenance);
        scene.chain(filters).chain(encoder).cloned().collect()
    }

    /// The names of the implant's electrodes, in the order of the amplitudes.
    pub fn electrodes(&self) -> Option<&[String]> {
        self.implant().map(|implant| implant.names.as_slice())
    }

    /// The implant in its place, if there is one.
    pub fn implant(&self) -> Option<&Implant> {
        self.prosthesis.as_ref().map(|prosthesis| &prosthesis.implant)
    }

    /// Runs one frame that nobody sees, so that the first real one is as quick as the rest. Python
    /// may fail on it: only a trial's own frames count against that, and end up in its record.
    pub fn rehearse(&mut self, frame: Frame) -> Result<(), PipelineError> {
        match self.step(frame) {
            Ok(_) | Err(PipelineError::Filter(FilterError::Python { .. })) => {}
            Err(error) => return Err(error),
        }
        self.reset();
        Ok(())
    }

    /// Forgets all earlier frames, so that the next is treated as a new pipeline would treat it.
    pub fn reset(&mut self) {
        if let Some(sensor) = &mut self.sensor {
            sensor.reset();
        }
        if let Some(retina) = &mut self.retina {
            retina.reset();
        }
        if let Some(stage) = &mut self.stage {
            stage.reset();
        }
        for filter in &mut self.filters {
            filter.reset();
        }
        if let Some(prosthesis) = &mut self.prosthesis {
            prosthesis.reset();
        }
        if let Some(limiter) = &mut self.flash_limiter {
            limiter.reset();
        }
        self.last_frame = None;
    }

    /// Turns a frame into a percept.
    ///
    /// A frame whose number is not above the last one's starts afresh, as after [`Self::reset`].
    pub fn step(&mut self, frame: Frame) -> Result<Stages, PipelineError> {
        self.step_with(frame, None)
    }

    /// Turns a frame into a percept as [`Self::step`] does, but any `recorded` amplitudes take the
    /// place of the encoder's.
    pub fn step_with(
        &mut self,
        mut frame: Frame,
        recorded: Option<&[f32]>,
    ) -> Result<Stages, PipelineError> {
        let started = Instant::now();
        self.begin_frame(&frame);
        let crop = self.crop(&frame);
        let mut sensed = self.sensor.as_mut().map(|sensor| sensor.sense(&frame));
        let taken = sensed.as_mut().unwrap_or(&mut frame);
        let mut retina = self.retina.as_mut().map(|retina| retina.step(&taken.colour));

        let mut shapes = None;
        let mut understanding = None;
        let mut wanted = None;
        if let Some(stage) = &mut self.stage {
            let simplified = with_colour(taken, retina.as_mut(), |frame| stage.step(frame, &crop))?;
            understanding = simplified.understanding;
            let perception = understanding.as_ref().map(|(perception, _)| perception);
            let filtered = self.filter(simplified.shapes, taken, crop, perception)?;
            shapes = Some(filtered.0);
            wanted = filtered.1;
        }
        // A trial judges by the anchors which things were shown, and no fault may mislead it.
        if let Some((sensor, (seen, selection))) = self.sensor.as_ref().zip(understanding.as_mut())
        {
            if self.condition.scene.needs().pose {
                // Such a scene shows places on its own map, which drifts with the pose.
                for anchor_m in &mut selection.anchors_m {
                    *anchor_m = sensor.true_place_m(*anchor_m);
                }
            } else {
                selection.anchor(&frame, seen);
            }
        }
        let amplitudes = match (recorded, &shapes) {
            (Some(recorded), _) => Some(recorded.to_vec()),
            (None, Some(shapes)) => self.encode(shapes, wanted, &frame)?,
            (None, None) => None,
        };
        let percept = if let Some(amplitudes) = &amplitudes {
            self.show_phosphenes(amplitudes, &frame)?
        } else if let Some(shapes) = &shapes {
            self.show(shapes.to_rgba8(), &frame)?
        } else if self.condition.scene == Scene::Street {
            self.show(frame.colour.clone(), &frame)?
        } else {
            self.show(black(1), &frame)?
        };

        let crop = shapes.is_some().then_some(crop);
        let pipeline_ms = started.elapsed().as_secs_f64() * 1000.0;
        Ok(Stages {
            frame,
            sensed,
            retina,
            crop,
            understanding,
            shapes,
            amplitudes,
            percept,
            pipeline_ms,
        })
    }

    /// What is seen of these amplitudes. The frame gives the moment, the gaze and any periphery.
    /// As in [`Self::step`], a frame whose number is not above the last one's starts afresh.
    pub fn stimulate(
        &mut self,
        amplitudes: &[f32],
        frame: &Frame,
    ) -> Result<Percept, PipelineError> {
        self.begin_frame(frame);
        self.show_phosphenes(amplitudes, frame)
    }

    /// Applies the one rule for forgetting.
    fn begin_frame(&mut self, frame: &Frame) {
        if self.last_frame.is_some_and(|last| frame.stamp.frame <= last) {
            self.reset();
        }
        self.last_frame = Some(frame.stamp.frame);
    }

    fn crop(&self, frame: &Frame) -> Crop {
        let camera = &frame.intrinsics;
        if self.takes_whole_frames {
            let side_px = camera.size_px.max_element() as f32 / self.condition.zoom;
            return Crop::whole(camera).narrowed_to(Vec2::splat(side_px));
        }
        self.condition.crop(camera)
    }

    /// Takes the simplified image through the researcher's filters, and returns the last picture
    /// with any amplitudes. A whole frame's is made square, so that the implant does not stretch it.
    fn filter(
        &mut self,
        mut shapes: DynamicImage,
        frame: &Frame,
        crop: Crop,
        perception: Option<&Perception>,
    ) -> Result<(DynamicImage, Option<Vec<f32>>), PipelineError> {
        let mut wanted = None;
        let implant = self.prosthesis.as_ref().map(|prosthesis| &prosthesis.implant);
        let electrodes_um = implant.map_or(&[][..], |implant| &implant.positions_um);
        for filter in &mut self.filters {
            let gaze_deg = self.gaze.gaze_deg(frame)?.unwrap_or_default();
            let sight = Sight { shapes: &shapes, frame, crop, perception, gaze_deg, electrodes_um };
            match filter.step(&sight)? {
                Filtered::Picture(picture) => shapes = picture,
                Filtered::Amplitudes(amplitudes) => wanted = Some(amplitudes),
            }
        }
        Ok((if self.takes_whole_frames { squared(&shapes) } else { shapes }, wanted))
    }

    /// The amplitudes, if there is an implant: those that a filter `wanted`, or else the encoder's
    /// for the simplified image.
    fn encode(
        &mut self,
        shapes: &DynamicImage,
        wanted: Option<Vec<f32>>,
        frame: &Frame,
    ) -> Result<Option<Vec<f32>>, PipelineError> {
        let Some(prosthesis) = &mut self.prosthesis else { return Ok(None) };
        if let Some(wanted) = wanted {
            return Ok(Some(prosthesis.deliverable(&wanted)));
        }
        let amplitudes = match &self.projection {
            Some(projection) => {
                let gaze_deg = self.gaze.gaze_deg(frame)?.unwrap_or_default();
                prosthesis.encode(&projection.patch(shapes, gaze_deg)?)?
            }
            None => prosthesis.encode(shapes)?,
        };
        Ok(Some(amplitudes))
    }

    fn show_phosphenes(
        &mut self,
        amplitudes: &[f32],
        frame: &Frame,
    ) -> Result<Percept, PipelineError> {
        let prosthesis = self.prosthesis.as_mut().ok_or(PipelineError::NoImplant)?;
        let electrodes = prosthesis.implant.names.len();
        if amplitudes.len() != electrodes {
            return Err(PipelineError::AmplitudeCount { amplitudes: amplitudes.len(), electrodes });
        }
        // The implant's clock is the frame's number, since the frame's time depends on the display.
        let from_s = self.condition.stamp(frame.stamp.frame).time_s;
        let to_s = self.condition.stamp(frame.stamp.frame + 1).time_s;
        let mut picture = prosthesis.percept(amplitudes, [from_s, to_s]);
        if let Some(projection) = &self.projection {
            let gaze_deg = self.gaze.gaze_deg(frame)?.unwrap_or_default();
            picture = projection.place(&picture.into(), gaze_deg, frame)?;
        }
        let active = amplitudes.iter().filter(|&&amplitude| amplitude > 0.0).count();
        let active_share = Some(active as f32 / electrodes as f32);
        Ok(Percept { active_share, ..self.show(picture, frame)? })
    }

    /// Makes a picture the frame's percept, by way of the flash limiter.
    fn show(&mut self, mut picture: RgbaImage, frame: &Frame) -> Result<Percept, PipelineError> {
        let gaze_deg = self.gaze.gaze_deg(frame)?;
        let is_flash_limited = match &mut self.flash_limiter {
            Some(limiter) => limiter.limit(&mut picture, frame.stamp.time_s),
            None => false,
        };
        Ok(Percept { stamp: frame.stamp, picture, active_share: None, gaze_deg, is_flash_limited })
    }
}

impl Condition {
    /// Loads the condition's networks and runs the researcher's own once, to see that they fit.
    pub fn try_pipeline(&self, window_deg: f32) -> Result<(), PipelineError> {
        Pipeline::new(self, &Viewer { window_deg, ..Viewer::default() })?;
        Ok(())
    }

    /// Tries as much of the pipeline as may run. Without leave to run its Python, that is the scene
    /// and the implant.
    pub fn try_unbarred(&self, window_deg: f32) -> Result<(), PipelineError> {
        if self.barred_filter().is_none() {
            return self.try_pipeline(window_deg);
        }
        let Self { scene, sha256, .. } = self.clone();
        Self { scene, sha256, ..self.without_networks() }.try_pipeline(window_deg)
    }
}

/// Lends `look` the frame with another picture in place of its own, if one is given. The scene sees
/// the retina's picture in this way, and all else the camera's, and neither is copied.
fn with_colour<T>(
    frame: &mut Frame,
    colour: Option<&mut RgbaImage>,
    look: impl FnOnce(&Frame) -> T,
) -> T {
    let Some(colour) = colour else { return look(frame) };
    std::mem::swap(colour, &mut frame.colour);
    let result = look(frame);
    std::mem::swap(colour, &mut frame.colour);
    result
}

/// A frame that shows nothing, but has all that any scene can need.
pub(super) fn blank_frame(condition: &Condition) -> Frame {
    let side_px = condition.camera.size_px;
    Frame {
        depth_m: Some(DepthImage::from_pixel(side_px, side_px, [f32::INFINITY].into())),
        pose: Some(Default::default()),
        gaze_deg: Some(Vec2::ZERO),
        objects: Some([].into()),
        truth: Some(Truth { walkable: GrayImage::new(side_px, side_px), ..Truth::default() }),
        ..Frame::of_picture(RgbaImage::new(side_px, side_px), condition.camera.field_deg)
    }
}
