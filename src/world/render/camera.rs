//! A camera in the street: colour, depth, and the true labels that datasets need.

use std::sync::Arc;

use glam::{Mat4, Vec2, Vec3};
use image::RgbaImage;

use super::label::{Label, Meaning, truth};
use super::pipelines::{COLOUR, DEPTH, LABEL, View};
use super::readback::Readback;
use super::{RenderError, Renderer, StreetMesh};
use crate::frame::{DepthImage, Frame, Intrinsics, Pose, Stamp};
use crate::vision::Crop;

const NEAR_M: f32 = 0.03;

/// A pinhole camera and its targets.
pub struct Camera {
    renderer: Renderer,
    /// The camera's size and focal length.
    pub intrinsics: Intrinsics,
    /// The part of the picture that is drawn, and that the targets cover.
    part: Crop,
    pub(crate) colour: wgpu::TextureView,
    depth: wgpu::TextureView,
    gives_depth: bool,
    labels: Option<wgpu::TextureView>,
}

/// A capture on its way back from the graphics device, with the moment and pose that it shows.
pub struct Shot {
    renderer: Renderer,
    stamp: Stamp,
    pose: Pose,
    intrinsics: Intrinsics,
    part: Crop,
    colour: Readback,
    depth: Option<Readback>,
    /// The picture of labels, with what each thing counts as.
    labels: Option<(Readback, Arc<[Meaning]>)>,
}

impl Camera {
    /// A camera on `renderer`'s device.
    pub fn new(renderer: &Renderer, intrinsics: Intrinsics) -> Self {
        Self::of_part(renderer, intrinsics, Crop::whole(&intrinsics))
    }

    /// A camera that draws only a part of each picture, and leaves the rest black and infinitely
    /// far. It is for the plain look alone.
    pub(crate) fn of_part(renderer: &Renderer, intrinsics: Intrinsics, part: Crop) -> Self {
        Self {
            renderer: renderer.clone(),
            intrinsics,
            part,
            colour: renderer.texture(part.size_px, COLOUR),
            depth: renderer.texture(part.size_px, DEPTH),
            gives_depth: true,
            labels: None,
        }
    }

    /// Makes the camera's frames carry the true objects and ground, or not.
    pub fn with_truth(self, has_truth: bool) -> Self {
        Self { labels: has_truth.then(|| self.renderer.texture(self.part.size_px, LABEL)), ..self }
    }

    /// Makes the camera's frames carry depth, or not.
    pub(crate) fn with_depth(self, gives_depth: bool) -> Self {
        Self { gives_depth, ..self }
    }

    /// Draws the street into the camera's own targets. [`Renderer::check`] tells of a failure.
    pub(crate) fn draw(&self, encoder: &mut wgpu::CommandEncoder, street: &StreetMesh, pose: Pose) {
        #[cfg(feature = "app")]
        if let Some(scene) = &street.realistic {
            let Self { renderer, colour, depth, intrinsics, .. } = self;
            let intrinsics = *intrinsics;
            let take = super::realistic::Take { pose, intrinsics, near_m: NEAR_M, colour, depth };
            return renderer.studios.draw(renderer, scene, take);
        }
        let sight = street.plain.sight(self.view(pose), self.part.size_px);
        sight.draw(encoder, &self.colour, &self.depth);
    }

    /// Starts a capture, and returns without waiting for it.
    pub fn shoot(&self, street: &StreetMesh, pose: Pose, stamp: Stamp) -> Shot {
        self.renderer.submit(|encoder| self.expose(encoder, street, pose, stamp))
    }

    /// Records a capture among other commands, so that many cameras can share one submission.
    pub(crate) fn expose(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        street: &StreetMesh,
        pose: Pose,
        stamp: Stamp,
    ) -> Shot {
        let device = &self.renderer.device;
        self.draw(encoder, street, pose);
        let colour = Readback::queue(device, encoder, &self.colour);
        let depth = self.gives_depth.then(|| Readback::queue(device, encoder, &self.depth));
        let mut labels = None;
        if let Some(target) = self.draw_labels(encoder, street, pose) {
            labels =
                Some((Readback::queue(device, encoder, target), street.plain.meanings.clone()));
        }
        let Self { intrinsics, part, .. } = *self;
        let renderer = self.renderer.clone();
        Shot { renderer, stamp, pose, intrinsics, part, colour, depth, labels }
    }

    /// Draws a frame without reading it back, and waits until the device has finished it.
    pub(crate) fn rehearse(&self, street: &StreetMesh, pose: Pose) -> Result<(), RenderError> {
        self.renderer.submit(|encoder| {
            self.draw(encoder, street, pose);
            self.draw_labels(encoder, street, pose);
        });
        self.renderer.device.poll(wgpu::PollType::wait_indefinitely())?;
        self.renderer.check()
    }

    /// Draws the labels if the camera has them, which overwrites its depth.
    fn draw_labels(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        street: &StreetMesh,
        pose: Pose,
    ) -> Option<&wgpu::TextureView> {
        let target = self.labels.as_ref()?;
        let sight = street.plain.sight(self.view(pose), self.part.size_px);
        sight.draw_labels(encoder, target, &self.depth);
        Some(target)
    }

    /// The camera's place and projection, as the plain passes take them.
    pub(super) fn view(&self, pose: Pose) -> View {
        let Intrinsics { size_px, focal_px } = self.intrinsics;
        let half_tangents = size_px.as_vec2() / 2.0 / focal_px;
        let height_rad = 2.0 * half_tangents.y.atan();
        let aspect = half_tangents.x / half_tangents.y;
        let clip_from_view = Mat4::perspective_infinite_reverse_rh(height_rad, aspect, NEAR_M);
        let world_from_view = Mat4::from_rotation_translation(pose.rotation, pose.position_m);
        // In clip space, where y runs upward.
        let half_part = self.part.size_px.as_vec2() / size_px.as_vec2();
        let middle =
            (2.0 * self.part.rect().centre() / size_px.as_vec2() - 1.0) * Vec2::new(1.0, -1.0);
        let part_from_clip = Mat4::from_scale(half_part.recip().extend(1.0))
            * Mat4::from_translation(-middle.extend(0.0));
        let mut ray_from_part = Mat4::from_scale((half_tangents * half_part).extend(-1.0));
        ray_from_part.z_axis = Vec3::from((half_tangents * middle, -1.0)).extend(0.0);
        View {
            clip_from_world: part_from_clip * clip_from_view * world_from_view.inverse(),
            ray_from_clip: world_from_view * ray_from_part,
            eye_m: pose.position_m.extend(1.0 / focal_px),
        }
    }
}

impl Shot {
    /// Waits for the pixels.
    pub fn develop(self) -> Result<Frame, RenderError> {
        self.renderer.check()?;
        let Self { stamp, pose, intrinsics, part, .. } = self;
        let [width, height] = intrinsics.size_px.to_array();
        let pixels: Vec<[u8; 4]> =
            in_whole(self.colour.wait()?, &part, &intrinsics, [0, 0, 0, 255]);
        let colour =
            RgbaImage::from_raw(width, height, pixels.into_flattened()).expect("it has this size");
        let mut depth_m = None;
        if let Some(depth) = self.depth {
            let mut distances: Vec<f32> = in_whole(depth.wait()?, &part, &intrinsics, 0.0);
            // The buffer's depth is reversed: 1 at the near plane, falling to 0 at infinity.
            for distance in &mut distances {
                *distance = NEAR_M / *distance;
            }
            depth_m = DepthImage::from_raw(width, height, distances);
        }
        let truth = match self.labels {
            Some((labels, meanings)) => {
                let labels = in_whole(labels.wait()?, &part, &intrinsics, Label::SKY);
                Some(truth(&labels, &meanings, intrinsics.size_px))
            }
            None => None,
        };
        Ok(Frame {
            stamp,
            colour,
            depth_m,
            has_relative_depth: false,
            intrinsics,
            pose: Some(pose),
            mount: None,
            goal_bearing_deg: None,
            gaze_deg: None,
            objects: None,
            truth,
        })
    }
}

/// The pixels of a whole picture, from those of a part and one for all the others.
fn in_whole<T: Copy>(pixels: Vec<T>, part: &Crop, camera: &Intrinsics, other: T) -> Vec<T> {
    if part.size_px == camera.size_px {
        return pixels;
    }
    let mut whole = vec![other; camera.size_px.element_product() as usize];
    let rows = whole.chunks_mut(camera.size_px.x as usize).skip(part.origin_px.y as usize);
    for (row, drawn) in rows.zip(pixels.chunks(part.size_px.x as usize)) {
        row[part.origin_px.x as usize..][..drawn.len()].copy_from_slice(drawn);
    }
    whole
}
