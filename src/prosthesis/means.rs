//! The mean of a picture around each electrode.

use std::ops::Range;

use glam::{UVec2, Vec2};
use image::GrayImage;

use super::Implant;
use crate::frame::Rect;

/// The square of one pitch around each electrode, worked out once for pictures of one size.
#[derive(Default)]
pub(super) struct Squares {
    size_px: UVec2,
    /// The columns and the rows of each square.
    spans: Vec<(Range<usize>, Range<usize>)>,
}

impl Squares {
    /// The mean of each square, from 0 to 1.
    pub fn means(&mut self, implant: &Implant, grey: &GrayImage) -> Vec<f32> {
        let size_px = UVec2::from(grey.dimensions());
        if size_px != self.size_px {
            *self = Self::new(implant, size_px);
        }
        let mean = |(columns, rows): &(Range<usize>, Range<usize>)| {
            let mut sum = 0_u32;
            for y in rows.clone() {
                let levels = &grey.as_raw()[y * size_px.x as usize..][columns.clone()];
                sum += levels.iter().map(|&level| u32::from(level)).sum::<u32>();
            }
            let count = (columns.len() * rows.len()).max(1);
            sum as f32 / (255 * count) as f32
        };
        self.spans.iter().map(mean).collect()
    }

    fn new(implant: &Implant, size_px: UVec2) -> Self {
        let area_um = implant.percept_um();
        let px_per_um = size_px.as_vec2() / area_um.size();
        // At least a little over one pixel, so that a square holds a pixel's centre.
        let side_px = (implant.pitch_um * px_per_um).max(Vec2::splat(1.01));
        let span =
            |at_um: &Vec2| Rect::around((at_um - area_um.min) * px_per_um, side_px).pixels(size_px);
        Self { size_px, spans: implant.positions_um.iter().map(span).collect() }
    }
}
