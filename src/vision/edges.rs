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
    /// The standard deviation of a blur before the edges are found, as the camera sees it. By default
    /// none on a street, and 0.3 on photographs, whose texture would light every electrode.
    pub blur_deg: Option<f32>,
    /// The width of a line, as the camera sees it. By default a little over the distance between two
    /// of the implant's electrodes, which is 1.7 for PRIMA.
    pub line_width_deg: Option<f32>,
}

impl Default for Edges {
    fn default() -> Self {
        Self {
            low_threshold: 50,
            high_threshold: 150,
            norm: Norm::L1,
            blur_deg: None,
            line_width_deg: None,
        }
    }
}

impl Edges {
    /// The most that a line is thickened to.
    pub(crate) const WIDEST_DEG: f32 = 10.0;
    /// The blur of a photograph, unless one is given.
    pub(crate) const PHOTO_BLUR_DEG: f32 = 0.3;

    pub(crate) fn validate(&self) -> Result<(), String> {
        require_within("high_threshold", self.high_threshold.into(), 0.0..=2040.0)?;
        require_within(
            "low_threshold",
            self.low_threshold.into(),
            0.0..=self.high_threshold.into(),
        )?;
        require_within("blur_deg", self.blur_deg.unwrap_or(0.0).into(), 0.0..=3.0)?;
        require_within(
            "line_width_deg",
            self.line_width_deg.unwrap_or(0.0).into(),
            0.0..=Self::WIDEST_DEG.into(),
        )
    }

    /// The thickened edges inside the crop.
    pub fn draw(&self, frame: &Frame, crop: &Crop) -> GrayImage {
        let (width, height) = frame.colour.dimensions();
        let grey = frame.colour.pixels().map(|pixel| pixel.to_luma().0[0]).collect();
        let grey =
            GrayImage::from_raw(width, height, grey).expect("it has one level for each pixel");
        let blur_px = frame.intrinsics.span_px(self.blur_deg.unwrap_or(0.0));
        let grey = if blur_px > 0.1 { image::imageops::blur(&grey, blur_px) } else { grey };
        // The whole frame takes part, since an edge in the crop may start outside it.
        let edges = canny(&grey, self.low_threshold, self.high_threshold, self.norm);
        let pen_px = glam::Vec2::splat(
            frame.intrinsics.span_px(self.line_width_deg.unwrap_or(1.7)).round().max(1.0),
        );
        let mut drawing = GrayImage::new(crop.size_px.x, crop.size_px.y);
        for index in memchr::memchr_iter(u8::MAX, &edges) {
            let centre_px = glam::uvec2(index as u32 % width, index as u32 / width).as_vec2() + 0.5;
            crop.fill(&mut drawing, &Rect::around(centre_px, pen_px));
        }
        drawing
    }
}
