//! The conventional simplification: outlines.

use image::{GrayImage, Pixel};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Crop, Norm, canny};
use crate::files::require_within;
use crate::frame::{Frame, Rect};

/// Canny edges, thickened so that no line slips between two electrodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Edges {
    /// An edge continues while its gradient exceeds this, on OpenCV's scale.
    pub low_threshold: u16,
    /// An edge starts where its gradient exceeds this.
    pub high_threshold: u16,
    /// How the gradient is measured.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub norm: Norm,
    /// The width of a line, as the camera sees it. PRIMA's pixels are up to 1.7 degrees apart.
    pub line_width_deg: f32,
}

impl Default for Edges {
    fn default() -> Self {
        Self { low_threshold: 50, high_threshold: 150, norm: Norm::L1, line_width_deg: 1.7 }
    }
}

impl Edges {
    pub(crate) fn validate(&self) -> Result<(), String> {
        require_within("high_threshold", self.high_threshold.into(), 0.0..=2040.0)?;
        require_within(
            "low_threshold",
            self.low_threshold.into(),
            0.0..=self.high_threshold.into(),
        )?;
        require_within("line_width_deg", self.line_width_deg.into(), 0.0..=10.0)
    }

    /// The thickened edges inside the crop.
    pub fn draw(&self, frame: &Frame, crop: &Crop) -> GrayImage {
        let (width, height) = frame.colour.dimensions();
        let grey = frame.colour.pixels().map(|pixel| pixel.to_luma().0[0]).collect();
        let grey =
            GrayImage::from_raw(width, height, grey).expect("it has one level for each pixel");
        // The whole frame takes part, since an edge in the crop may start outside it.
        let edges = canny(&grey, self.low_threshold, self.high_threshold, self.norm);
        let pen_px =
            glam::Vec2::splat(frame.intrinsics.span_px(self.line_width_deg).round().max(1.0));
        let mut drawing = GrayImage::new(crop.size_px.x, crop.size_px.y);
        for index in memchr::memchr_iter(u8::MAX, &edges) {
            let centre_px = glam::uvec2(index as u32 % width, index as u32 / width).as_vec2() + 0.5;
            crop.fill(&mut drawing, &Rect::around(centre_px, pen_px));
        }
        drawing
    }
}
