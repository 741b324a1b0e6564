//! A camera in the street: colour, depth, and the true labels that datasets need.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Mat4, Vec3};
use image::{GrayImage, RgbaImage};

use super::pipelines::{COLOUR, DEPTH, LABEL, View};
use super::readback::Readback;
use super::{RenderError, Renderer, StreetMesh, begin_pass};
use crate::frame::{Class, DepthImage, Frame, Intrinsics, Pose, Stamp, TrueObject, Truth};
use crate::world::scenario::Role;

const NEAR_M: f32 = 0.03;

/// A pinhole camera and its targets.
pub struct Camera {
    renderer: Renderer,
    /// Its geometry.
    pub intrinsics: Intrinsics,
    pub(crate) colour: wgpu::TextureView,
    depth: wgpu::TextureView,
    labels: Option<wgpu::TextureView>,
}

/// A capture on its way back from the graphics device, with the moment and pose that it shows.
pub struct Shot {
    stamp: Stamp,
    pose: Pose,
    intrinsics: Intrinsics,
    colour: Readback,
    depth: Readback,
    /// With the class of each thing that is an object.
    labels: Option<(Readback, Arc<[Option<Class>]>)>,
}

/// What one pixel truly shows.
#[repr(transparent)]
#[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(super) struct Label(u32);

impl Label {
    const WALKABLE: u8 = 1;
    const IN_BOX: u8 = 2;

    pub(super) fn flags(role: Role) -> u8 {
        match role {
            Role::Floor => Self::WALKABLE | Self::IN_BOX,
            Role::Solid | Role::Trim => Self::IN_BOX,
            Role::Overhead => 0,
        }
    }

    /// Whether it is ground to walk on.
    fn is_walkable(self) -> bool {
        self.0 as u8 & Self::WALKABLE != 0
    }

    /// The index of the thing whose detection box it counts toward. Sky and crowns have none.
    fn thing(self) -> Option<usize> {
        (self.0 as u8 & Self::IN_BOX != 0).then_some(self.0 as usize >> 4)
    }
}

impl Camera {
    /// A camera on `renderer`'s device.
    pub fn new(renderer: &Renderer, intrinsics: Intrinsics) -> Self {
        let [colour, depth] =
            [COLOUR, DEPTH].map(|format| renderer.texture(intrinsics.size_px, format));
        Self { renderer: renderer.clone(), intrinsics, colour, depth, labels: None }
    }

    /// Makes its frames carry the truth, or not.
    pub fn with_truth(self, has_truth: bool) -> Self {
        Self {
            labels: has_truth.then(|| self.renderer.texture(self.intrinsics.size_px, LABEL)),
            ..self
        }
    }

    /// Draws the street into the camera's own targets.
    pub(crate) fn draw(&self, encoder: &mut wgpu::CommandEncoder, street: &StreetMesh, pose: Pose) {
        let pipelines = &self.renderer.pipelines;
        let mut pass = begin_pass(encoder, Some(&self.colour), Some(&self.depth));
        pass.set_pipeline(&pipelines.surface);
        pass.set_bind_group(1, &street.light, &[]);
        self.draw_things(&mut pass, street, pose, Some(&pipelines.textured));
        pass.set_pipeline(&pipelines.sky);
        pass.draw(0..3, 0..1);
    }

    /// Starts a capture, and returns without waiting for it.
    pub fn shoot(&self, street: &StreetMesh, pose: Pose, stamp: Stamp) -> Shot {
        let Renderer { device, queue, pipelines, .. } = &self.renderer;
        let mut encoder = device.create_command_encoder(&Default::default());
        self.draw(&mut encoder, street, pose);
        let [colour, depth] =
            [&self.colour, &self.depth].map(|view| Readback::queue(device, &mut encoder, view));
        let labels = self.labels.as_ref().map(|target| {
            let mut pass = begin_pass(&mut encoder, Some(target), Some(&self.depth));
            pass.set_pipeline(&pipelines.label);
            self.draw_things(&mut pass, street, pose, None);
            drop(pass);
            (Readback::queue(device, &mut encoder, target), street.classes.clone())
        });
        queue.submit([encoder.finish()]);
        Shot { stamp, pose, intrinsics: self.intrinsics, colour, depth, labels }
    }

    fn draw_things(
        &self,
        pass: &mut wgpu::RenderPass,
        street: &StreetMesh,
        pose: Pose,
        textured: Option<&wgpu::RenderPipeline>,
    ) {
        let Intrinsics { size_px, focal_px } = self.intrinsics;
        let half_tangents = size_px.as_vec2() / 2.0 / focal_px;
        let (height_rad, aspect) =
            (2.0 * half_tangents.y.atan(), half_tangents.x / half_tangents.y);
        let world_from_view = Mat4::from_rotation_translation(pose.rotation, pose.position_m);
        let view = View {
            clip_from_world: Mat4::perspective_infinite_reverse_rh(height_rad, aspect, NEAR_M)
                * world_from_view.inverse(),
            ray_from_clip: world_from_view * Mat4::from_scale(Vec3::from((half_tangents, -1.0))),
            eye_m: pose.position_m.extend(1.0 / focal_px),
        };
        pass.set_bind_group(
            0,
            &self.renderer.bind(&self.renderer.pipelines.view_layout, &view, &[]),
            &[],
        );
        street.draw_visible(pass, &view, textured);
    }
}

impl Shot {
    /// Waits for the pixels.
    pub fn develop(self) -> Result<Frame, RenderError> {
        let Self { stamp, pose, intrinsics, .. } = self;
        let [width, height] = intrinsics.size_px.to_array();
        let colour =
            RgbaImage::from_raw(width, height, self.colour.wait()?).expect("it has this size");
        let mut depth_m =
            DepthImage::from_raw(width, height, self.depth.wait()?).expect("it has this size");
        depth_m.iter_mut().for_each(|depth| *depth = NEAR_M / *depth);
        let truth = self.labels.map(|(labels, classes)| {
            labels.wait().map(|labels| truth(&labels, &classes, intrinsics))
        });
        Ok(Frame {
            stamp,
            colour,
            depth_m: Some(depth_m),
            intrinsics,
            pose: Some(pose),
            goal_bearing_deg: None,
            gaze_deg: None,
            objects: None,
            truth: truth.transpose()?,
        })
    }
}

fn truth(labels: &[Label], classes: &[Option<Class>], intrinsics: Intrinsics) -> Truth {
    let (mut objects, mut walkable) =
        (BTreeMap::new(), GrayImage::new(intrinsics.size_px.x, intrinsics.size_px.y));
    for ((x, y, pixel), label) in walkable.enumerate_pixels_mut().zip(labels) {
        pixel.0 = [u8::MAX * u8::from(label.is_walkable())];
        if let Some((id, class)) = label.thing().and_then(|id| Some((id, classes[id]?))) {
            objects
                .entry(id)
                .or_insert(TrueObject { id, class, pixels: Vec::new() })
                .pixels
                .push((x, y).into());
        }
    }
    Truth { objects: objects.into_values().collect(), walkable }
}
