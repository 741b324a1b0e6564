//! Between a frame's pixels and the world.

use glam::{Mat3A, UVec2, Vec2, Vec3, Vec3A};
use itertools::iproduct;

use super::Perception;
use crate::frame::{DepthImage, Frame, Rect};

/// A frame whose depth and pose are known.
pub struct View<'a> {
    /// Its depth.
    pub depth_m: &'a DepthImage,
    /// Where it was taken.
    pub eye_m: Vec3,
    world_from_camera: Mat3A,
    middle_px: Vec2,
    focal_px: f32,
}

impl<'a> View<'a> {
    /// The view of a frame, if it has both.
    pub fn of(frame: &'a Frame) -> Option<Self> {
        let (pose, intrinsics) = (frame.pose?, frame.intrinsics);
        Some(Self {
            depth_m: frame.depth_m.as_ref()?,
            eye_m: pose.position_m,
            world_from_camera: Mat3A::from_quat(pose.rotation),
            middle_px: intrinsics.size_px.as_vec2() / 2.0,
            focal_px: intrinsics.focal_px,
        })
    }

    /// The step along a ray through the picture for each metre of depth.
    pub fn ray(&self, at_px: Vec2) -> Vec3 {
        let slope = (at_px - self.middle_px) * (1.0 / self.focal_px);
        (self.world_from_camera * Vec3A::new(slope.x, -slope.y, -1.0)).into()
    }

    /// What a pixel shows. The sky is not finite.
    pub fn point_m(&self, x: u32, y: u32) -> Vec3 {
        self.eye_m + self.ray(Vec2::new(x as f32, y as f32) + 0.5) * self.depth_m[(x, y)].0[0]
    }

    /// A point's place on the picture's plane, and its depth, if it is before the camera.
    pub fn project(&self, point_m: Vec3) -> Option<(Vec2, f32)> {
        let local_m = self.world_from_camera.mul_transpose_vec3a((point_m - self.eye_m).into());
        (local_m.z < -0.01).then(|| {
            (
                self.middle_px + Vec2::new(local_m.x, -local_m.y) * (self.focal_px / -local_m.z),
                -local_m.z,
            )
        })
    }

    /// A point on what a box shows.
    pub fn anchor_m(&self, rect: &Rect, seen: &Perception) -> Option<Vec3> {
        near_pixel(rect, self.depth_m, seen).map(|(_, at)| self.point_m(at.x, at.y))
    }
}

/// The depth and place of a pixel on what a box shows: the nearer quartile of its middle, leaving
/// out the ground.
pub(super) fn near_pixel(
    rect: &Rect,
    depth_m: &DepthImage,
    seen: &Perception,
) -> Option<(f32, UVec2)> {
    let shares = iproduct!(2..=8_u8, 2..=8_u8).map(|(x, y)| Vec2::new(x.into(), y.into()) / 10.0);
    let pixels = shares.map(|share| (rect.min + share * rect.size()).as_uvec2());
    let solid = pixels.filter(|at| {
        seen.walkable.get_pixel_checked(at.x, at.y).is_some_and(|level| level.0 == [0])
    });
    let mut depths = Vec::from_iter(solid.map(|at| (depth_m[(at.x, at.y)].0[0], at)));
    depths.sort_by(|a, b| a.0.total_cmp(&b.0));
    depths.get(depths.len() / 4).copied().filter(|(distance_m, _)| distance_m.is_finite())
}
