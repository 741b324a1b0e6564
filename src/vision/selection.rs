//! What a scene chose to show of one frame. All places are in the camera's picture.

use glam::{DVec2, Vec2, Vec3Swizzles, vec2};
use image::GrayImage;

use super::perception::Perception;
use super::posed::PosedFrame;
use crate::frame::{Frame, Rect};

/// The anchor of a box that holds only ground or sky. It lies beyond every street.
const NOWHERE_M: Vec2 = Vec2::splat(1e5);

/// The obstacles and the guiding ball that are shown of one frame.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Selection {
    /// The chosen obstacles, by falling priority.
    pub obstacles: Vec<Rect>,
    /// A point (x, z) in the world on each chosen obstacle, by which a trial tells which things
    /// were shown. It is empty if the frame has no pose.
    pub anchors_m: Vec<Vec2>,
    /// The middle of the walkable ground, if the picture has any.
    pub centreline: Option<Centreline>,
    /// The ball, if there is free ground for it.
    pub ball: Option<Ball>,
}

impl Selection {
    /// Finds the anchor of each chosen obstacle, if the frame has depth and a pose.
    pub(super) fn anchor(&mut self, frame: &Frame, seen: &Perception) {
        if let Some(posed) = PosedFrame::of(frame) {
            let anchor_m = |rect| posed.anchor_m(rect, seen).map_or(NOWHERE_M, |at_m| at_m.xz());
            self.anchors_m = self.obstacles.iter().map(anchor_m).collect();
        }
    }
}

/// The disc that shows where to walk.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ball {
    /// The centre of the disc.
    pub centre_px: Vec2,
    /// The radius of the disc.
    pub radius_px: f32,
}

/// A straight line down the picture, through the middle of the walkable ground.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Centreline {
    /// A point on the line.
    pub through_px: Vec2,
    /// Columns to the right for each row down.
    pub slope: f32,
}

impl Centreline {
    /// The least-squares line through the mean walkable column of each row.
    pub(super) fn fit(walkable: &GrayImage) -> Option<Self> {
        let rows = (0_u32..).zip(walkable.chunks_exact(walkable.width() as usize));
        let middle_px =
            |(y, row): (u32, &[u8])| Some(DVec2::new(mean_column(row)?, y.into()) + 0.5);
        let middles_px = Vec::from_iter(rows.filter_map(middle_px));
        if middles_px.len() < 2 {
            return None;
        }
        let centre_px = middles_px.iter().sum::<DVec2>() / middles_px.len() as f64;
        let moments: DVec2 =
            middles_px.iter().map(|at_px| (at_px - centre_px) * (at_px.y - centre_px.y)).sum();
        Some(Self { through_px: centre_px.as_vec2(), slope: (moments.x / moments.y) as f32 })
    }

    /// The point at which the line crosses a row.
    pub fn at_row(&self, y_px: f32) -> Vec2 {
        vec2(self.through_px.x + self.slope * (y_px - self.through_px.y), y_px)
    }
}

/// The mean column of a row's walkable pixels, if it has any.
fn mean_column(row: &[u8]) -> Option<f64> {
    let mut sum = 0;
    let mut count = 0;
    for (x, &level) in (0_u32..).zip(row) {
        sum += x * u32::from(level > 0);
        count += u32::from(level > 0);
    }
    (count > 0).then(|| f64::from(sum) / f64::from(count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_centreline_of_a_slanted_band_is_its_middle() {
        let is_on_band = |x, y| (2 * y..2 * y + 20).contains(&x);
        let band = GrayImage::from_fn(200, 60, |x, y| [u8::from(is_on_band(x, y))].into());
        let line = Centreline::fit(&band).unwrap();
        assert!((line.slope - 2.0).abs() < 1e-4, "{line:?}");
        assert!((line.at_row(0.5).x - 10.0).abs() < 1e-3, "{line:?}");
        assert_eq!(Centreline::fit(&GrayImage::new(9, 9)), None);
    }
}
