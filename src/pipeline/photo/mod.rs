//! Photographs and videos as an implant's wearer would see them.

mod annotations;
mod class_map;
mod depth;

mod folder;
mod labels;
mod networks;
mod reader;

pub use class_map::ClassMap;
pub use depth::DepthFiles;
pub use folder::pictures_in;
use glam::{UVec2, Vec2};
use image::{DynamicImage, RgbaImage};
pub use labels::{Distance, Label, Reason};
pub use reader::{Companions, Needs, PhotoReader};

use crate::files::{FileError, on_black};
use crate::frame::{DepthImage, Frame, Outline};
use crate::inference::{SMOOTH, resized};
use crate::pipeline::{Condition, Pipeline, Shutter, Viewer};
use crate::vision::nearest;

/// How long a photograph has been in view, unless that is given. A transient is at its peak then.
pub const AFTER_S: f64 = 0.1;

/// A picture, and what is known about it.
#[derive(Debug, Clone)]
pub struct Photo {
    /// Upright and opaque.
    pub picture: DynamicImage,
    /// Of the same view, at any size.
    pub depth_m: Option<DepthImage>,
    /// What it shows.
    pub objects: Option<std::sync::Arc<[Outline]>>,
}

impl Photo {
    /// A bare picture.
    pub fn new(picture: DynamicImage) -> Self {
        Self { picture: on_black(picture), depth_m: None, objects: None }
    }

    /// Its width and height.
    pub fn size_px(&self) -> UVec2 {
        UVec2::new(self.picture.width(), self.picture.height())
    }

    /// What a camera would give that has `side_px` and sees `field_deg` along the longer side.
    pub fn frame(&self, side_px: u32, field_deg: f32) -> anyhow::Result<Frame> {
        let frame = Frame::of_picture(self.at_size(side_px)?, field_deg);
        let size_px = frame.intrinsics.size_px;
        let depth_m = self.depth_m.as_ref().and_then(|depth_m| {
            DepthImage::from_raw(
                size_px.x,
                size_px.y,
                nearest(depth_m, depth_m.dimensions().into(), size_px),
            )
        });
        Ok(Frame { depth_m, objects: self.objects.clone(), ..frame })
    }

    /// The picture with `side_px` along its longer side.
    pub fn at_size(&self, side_px: u32) -> anyhow::Result<RgbaImage> {
        let size_px = self.size_px().as_dvec2() * f64::from(side_px)
            / f64::from(self.size_px().max_element());
        Ok(resized(&self.picture, size_px.round().as_uvec2().max(UVec2::ONE), SMOOTH)?.into_rgba8())
    }
}

/// How photographs are put before a condition.
#[derive(Debug, Clone, Default)]
pub struct Presentation {
    /// Who looks.
    pub viewer: Viewer,
    /// Whether a picture is the camera's whole view, of which the condition takes its crop.
    /// Otherwise all of it is the crop.
    pub crops: bool,
    /// Where the eye looks, if the condition's gaze is live.
    pub gaze_deg: Vec2,
    /// Whether a video is held to three flashes a second.
    pub limits_flashes: bool,
}

/// One condition, ready for photographs or for one video.
pub struct Lens {
    condition: Condition,
    pipeline: Pipeline,
    field_deg: f32,
    gaze_deg: Vec2,
    shutter: Shutter,
    showing: RgbaImage,
}

impl Lens {
    /// Builds the condition's pipeline.
    pub fn new(condition: &Condition, presentation: &Presentation) -> anyhow::Result<Self> {
        let condition = condition.clone().for_photographs();
        // A periphery lies outside the crop.
        let crops = presentation.crops || condition.periphery.is_some();
        Ok(Self {
            pipeline: Pipeline::new(&condition, &presentation.viewer)?
                .taking_whole_frames(!crops)
                .limiting_flashes(presentation.limits_flashes),
            field_deg: if crops { condition.camera.field_deg } else { condition.crop_deg },
            gaze_deg: presentation.gaze_deg,
            shutter: Shutter::new(&condition),
            showing: RgbaImage::default(),
            condition,
        })
    }

    /// What is seen of a photograph that has been in view for `after_s`.
    pub fn still(&mut self, photo: &Photo, after_s: f64) -> anyhow::Result<RgbaImage> {
        let (frame, last) =
            (self.frame(photo)?, (after_s * self.condition.update_rate_hz + 1e-9) as u64);
        for number in if self.condition.has_memory() { 0 } else { last }..=last {
            self.show(Frame { stamp: self.condition.stamp(number), ..frame.clone() })?;
        }
        Ok(std::mem::take(&mut self.showing))
    }

    /// What is seen at a moment of a video, whose frames must come in order.
    pub fn video(&mut self, photo: &Photo, time_s: f64) -> anyhow::Result<RgbaImage> {
        if let Some(stamp) = self.shutter.due(time_s, 0) {
            self.show(Frame { stamp, ..self.frame(photo)? })?;
        }
        Ok(self.showing.clone())
    }

    fn show(&mut self, frame: Frame) -> Result<(), FileError> {
        let stages = self
            .pipeline
            .step(frame)
            .map_err(|error| FileError::at(&self.condition.name, format!("{error:#}")))?;
        let picture = stages.percept.picture;
        // The window is square.
        self.showing = if picture.width() == picture.height() {
            picture
        } else {
            crate::pipeline::squared(&picture.into()).into_rgba8()
        };
        Ok(())
    }

    fn frame(&self, photo: &Photo) -> anyhow::Result<Frame> {
        Ok(Frame {
            gaze_deg: Some(self.gaze_deg),
            ..photo.frame(self.condition.camera.size_px, self.field_deg)?
        })
    }
}

fn have_one_shape(first_px: UVec2, second_px: UVec2) -> bool {
    let [first, second] =
        [first_px, second_px].map(|size_px| size_px.as_vec2() / size_px.max_element() as f32);
    first.abs_diff_eq(second, 0.02)
}
