//! The published smart navigation: the nearest obstacles as filled shapes, and a guiding ball.

use glam::Vec2;
use image::GrayImage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::guide::FreeGround;
use super::{Ball, Centreline, Crop, Perception, Sources};
use crate::files::require_within;
use crate::frame::{DepthImage, Intrinsics, Rect};

/// Inverted depth is 1 here and nearer, and falls as one over the distance.
const NEAREST_M: f32 = 0.25;

/// The nearest obstacles as white boxes, and a ball on the free ground.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Smart {
    /// The most obstacles to show.
    pub k: u32,
    /// Detections that score less are ignored.
    pub min_score: f32,
    /// Thinner boxes are widened to this, so that no pole slips between two electrodes.
    pub min_width_deg: f32,
    /// The ball's diameter as the camera sees it, or 0 for no ball.
    pub ball_deg: f32,
    /// Whether only obstacles that reach into the crop are ranked. As published, all in the camera's
    /// picture are, so one beside the crop can use up a place.
    pub ranks_in_crop: bool,
    /// Whether the ball also avoids walls and the obstacles that are not shown. As published, it
    /// avoids only those that are shown.
    pub ball_avoids_unshown: bool,
    /// What finds the objects and the ground.
    pub sources: Sources,
}

impl Default for Smart {
    fn default() -> Self {
        Self {
            k: 3,
            min_score: 0.45,
            min_width_deg: 1.7,
            ball_deg: 4.5,
            ranks_in_crop: false,
            ball_avoids_unshown: false,
            sources: Sources::default(),
        }
    }
}

/// What is to be shown of one frame, in the camera's picture.
#[derive(Debug, Clone, PartialEq)]
pub struct Selection {
    /// The chosen obstacles, by falling priority.
    pub obstacles: Vec<Rect>,
    /// A point (x, z) on each in the world, where that is known, by which a trial tells what they are.
    pub anchors_m: Vec<Vec2>,
    /// The middle of the walkable ground, if any is in view.
    pub centreline: Option<Centreline>,
    /// The ball, if there is free ground for it.
    pub ball: Option<Ball>,
}

impl Smart {
    pub(crate) fn validate(&self) -> Result<(), String> {
        self.sources.validate()?;
        require_within("k", self.k.into(), 0.0..=100.0)?;
        require_within("min_score", self.min_score.into(), 0.01..=1.0)?;
        require_within("min_width_deg", self.min_width_deg.into(), 0.0..=10.0)?;
        require_within("ball_deg", self.ball_deg.into(), 0.0..=20.0)
    }

    /// Chooses the top k obstacles, keeps those that reach into the crop, and places the ball.
    pub fn select(
        &self,
        seen: &Perception,
        depth_m: &DepthImage,
        intrinsics: &Intrinsics,
        crop: &Crop,
    ) -> Selection {
        let min_width_px = intrinsics.span_px(self.min_width_deg);
        let widened =
            |rect: &Rect| Rect::around(rect.centre(), rect.size().max(Vec2::splat(min_width_px)));
        let boxes = seen
            .detections
            .iter()
            .filter(|found| found.class.is_obstacle())
            .map(|found| &found.rect);
        let is_in_crop = |rect: &Rect| rect.overlap(&crop.rect()).area() > 0.0;
        let candidates = boxes.clone().filter(|rect| !self.ranks_in_crop || is_in_crop(rect));
        let mut ranked: Vec<_> =
            candidates.map(|rect| (mean_inverted_depth(depth_m, rect), widened(rect))).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let top_k = ranked.into_iter().take(self.k as usize).map(|(_, rect)| rect);
        let obstacles = Vec::from_iter(top_k.filter(is_in_crop));

        let free = if self.ball_avoids_unshown {
            FreeGround::up_to_first_gap(&seen.walkable).without(boxes.map(widened))
        } else {
            FreeGround::up_to_farthest_row(&seen.walkable).without(obstacles.iter().copied())
        };
        let sizes_px = [intrinsics.span_px(self.ball_deg) / 2.0, min_width_px];
        let centreline = Centreline::fit(&seen.walkable);
        let ball = centreline
            .filter(|_| self.ball_deg > 0.0)
            .and_then(|line| Ball::place(&line, &free, crop, sizes_px));
        Selection { obstacles, anchors_m: Vec::new(), centreline, ball }
    }
}

impl Selection {
    /// White shapes on black, the size of the crop.
    pub fn draw(&self, crop: &Crop) -> GrayImage {
        let mut drawing = GrayImage::new(crop.size_px.x, crop.size_px.y);
        self.obstacles.iter().for_each(|rect| crop.fill(&mut drawing, rect));
        self.ball.inspect(|ball| ball.draw(&mut drawing, crop));
        drawing
    }
}

/// The published priority: from 0 for the sky to 1 for something at arm's length.
fn mean_inverted_depth(depth_m: &DepthImage, rect: &Rect) -> f32 {
    let (columns, rows) =
        Rect::around(rect.centre(), rect.size().max(Vec2::ONE)).pixels(depth_m.dimensions().into());
    let count = (columns.len() * rows.len()).max(1);
    let pixels =
        rows.flat_map(|row| &depth_m.as_raw()[row * depth_m.width() as usize..][columns.clone()]);
    pixels.map(|depth_m| NEAREST_M / depth_m.max(NEAREST_M)).sum::<f32>() / count as f32
}

#[cfg(test)]
mod tests;
