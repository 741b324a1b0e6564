//! Putting photographs and videos before a condition.

use glam::Vec2;
use image::RgbaImage;

use super::{Origin, Photo, PhotoError};
use crate::frame::{Frame, Stamp};
use crate::pipeline::{Capture, CaptureLoop, Condition, Pipeline, PipelineError, Stages, Viewer};

/// How long a photograph has been in view, unless that is given. A transient is at its peak then.
pub const AFTER_S: f64 = 0.1;

/// How photographs are put before a condition.
#[derive(Debug, Clone, Default)]
pub struct Presentation {
    /// The person who looks.
    pub viewer: Viewer,
    /// What took the pictures.
    pub origin: Origin,
    /// Whether a picture is the camera's whole view, of which the condition takes its crop.
    /// Otherwise all of it is the crop.
    pub crops: bool,
    /// The angle that a picture truly spans along its longer side, if all of it is the crop. By
    /// default it is the field of the condition's camera.
    pub lens_deg: Option<f32>,
    /// Where the eye looks, if the condition's gaze is live.
    pub gaze_deg: Vec2,
    /// Whether a video is held to three flashes a second.
    pub limits_flashes: bool,
}

/// A condition as it runs on photographs.
pub struct Presented {
    /// The condition, with the defaults and the sources that suit the pictures.
    pub condition: Condition,
    /// The condition's pipeline.
    pub pipeline: Pipeline,
    /// The angle that each frame must state along its longer side.
    pub field_deg: f32,
}

impl Presentation {
    /// Builds a condition's pipeline for such pictures.
    pub fn present(&self, condition: &Condition) -> Result<Presented, PipelineError> {
        let condition = self.origin.suited(condition);
        // A periphery lies outside the crop.
        let crops = self.crops || condition.periphery.is_some();
        let lens_deg = match self.lens_deg {
            Some(lens_deg) if !crops => lens_deg,
            _ => condition.camera.field_deg,
        };
        let pipeline = Pipeline::given_objects(&condition, &self.viewer, lens_deg)?
            .taking_whole_frames(!crops)
            .limiting_flashes(self.limits_flashes);
        let field_deg = if crops { condition.camera.field_deg } else { condition.crop_deg };
        Ok(Presented { condition, pipeline, field_deg })
    }
}

/// One condition, ready for photographs or for one video.
pub struct Lens {
    condition: Condition,
    capture_loop: CaptureLoop,
    field_deg: f32,
    gaze_deg: Vec2,
}

impl Lens {
    /// Builds the condition's pipeline.
    pub fn new(condition: &Condition, presentation: &Presentation) -> Result<Self, PipelineError> {
        let Presented { condition, pipeline, field_deg } = presentation.present(condition)?;
        Ok(Self {
            capture_loop: CaptureLoop::waiting(&condition, pipeline).without_delay(),
            field_deg,
            gaze_deg: presentation.gaze_deg,
            condition,
        })
    }

    /// What is seen of a photograph that has been in view for `after_s`.
    pub fn still(&mut self, photo: &Photo, after_s: f64) -> Result<RgbaImage, PhotoError> {
        let frame = self.frame(photo)?;
        let last = (after_s * self.condition.update_rate_hz + 1e-9) as u64;
        let first = if self.condition.has_memory() { 0 } else { last };
        self.capture_loop.rewind();
        for number in first..=last {
            self.show(frame.clone(), self.condition.stamp(number).time_s)?;
        }
        Ok(self.showing())
    }

    /// What is seen at a moment of a video, whose frames must come in order.
    pub fn video(&mut self, photo: &Photo, time_s: f64) -> Result<RgbaImage, PhotoError> {
        if self.capture_loop.is_due(time_s) {
            self.show(self.frame(photo)?, time_s)?;
        }
        Ok(self.showing())
    }

    /// The stages of the last percept.
    pub fn stages(&self) -> Option<&Stages> {
        self.capture_loop.showing()
    }

    fn show(&mut self, frame: Frame, time_s: f64) -> Result<(), PhotoError> {
        let source = |stamp: Stamp| -> Capture {
            let frame = Frame { stamp, ..frame.clone() };
            Box::new(|| Ok(frame))
        };
        self.capture_loop.step(time_s, source).map_err(|error| PhotoError::Percept {
            condition: self.condition.name.clone(),
            cause: Box::new(error),
        })?;
        Ok(())
    }

    fn showing(&self) -> RgbaImage {
        let Some(stages) = self.stages() else { return RgbaImage::default() };
        let picture = stages.percept.picture.clone();
        // The window is square.
        if picture.width() == picture.height() {
            picture
        } else {
            crate::pipeline::squared(&picture.into()).into_rgba8()
        }
    }

    fn frame(&self, photo: &Photo) -> Result<Frame, PhotoError> {
        let frame = photo.frame(self.condition.camera.size_px, self.field_deg)?;
        Ok(Frame { gaze_deg: Some(self.gaze_deg), ..frame })
    }
}
