//! What is found in a frame, whatever finds it.

use glam::{UVec2, Vec2};
use image::GrayImage;
use itertools::iproduct;

use super::geometry::Hazard;
use crate::frame::{Class, DepthImage, Rect};

/// One object in a picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Detection {
    /// What the object is.
    pub class: Class,
    /// The detector's confidence, from 0 to 1.
    pub score: f32,
    /// The box around the object's visible pixels.
    pub rect: Rect,
}

/// What was found in one frame.
#[derive(Debug, Clone, Default)]
pub struct Perception {
    /// The objects, the most certain first.
    pub detections: Vec<Detection>,
    /// What depth alone shows to endanger a walker, the nearest first.
    pub hazards: Vec<Hazard>,
    /// A mask of the picture's size, with [`WALKWAY`](crate::frame::WALKWAY) and
    /// [`ROAD`](crate::frame::ROAD).
    pub walkable: GrayImage,
}

impl Perception {
    /// The objects that a walker can collide with.
    pub(in crate::vision) fn obstacles(&self) -> impl Iterator<Item = &Detection> {
        self.detections.iter().filter(|found| found.class.is_obstacle())
    }

    /// The hazards that a walker has to go round.
    pub(in crate::vision) fn barriers(&self) -> impl Iterator<Item = &Hazard> {
        self.hazards.iter().filter(|hazard| hazard.kind.bars_the_way())
    }

    /// The depth and the place of a pixel on the object that a box shows.
    ///
    /// A box also holds ground and background. So this samples its middle, leaves out the ground,
    /// and takes the nearer quartile of the rest.
    pub(crate) fn pixel_on_object(
        &self,
        rect: &Rect,
        depth_m: &DepthImage,
    ) -> Option<(f32, UVec2)> {
        let mut samples = Vec::new();
        for (tenths_across, tenths_down) in iproduct!(2..=8_u8, 2..=8_u8) {
            let share = Vec2::new(tenths_across.into(), tenths_down.into()) / 10.0;
            let at_px = (rect.min + share * rect.size()).as_uvec2();
            if self.walkable.get_pixel_checked(at_px.x, at_px.y).is_some_and(|level| level.0 == [0])
            {
                samples.push((depth_m[(at_px.x, at_px.y)].0[0], at_px));
            }
        }
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.get(samples.len() / 4).copied().filter(|(distance_m, _)| distance_m.is_finite())
    }
}
