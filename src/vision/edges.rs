//! The conventional simplification: outlines.

use image::{GrayImage, Pixel};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Crop, Norm, canny};
use crate::files::require_within;
use crate::frame::{Frame, Rect};

/// The thresholds of the published study, from its authors' `navigation_detector_service.py`.
/// Lower ones draw the joints of the paving.
const STREET_THRESHOLDS: [u16; 2] = [170, 255];
/// Photographs are blurred first, which weakens their edges.
const PHOTO_THRESHOLDS: [u16; 2] = [50, 150];
/// The blur of a photograph, unless one is given.
const PHOTO_BLUR_DEG: f32 = 0.3;
/// The largest gradient that 8 bits allow, on OpenCV's scale.
const MAX_GRADIENT: f64 = 2040.0;

/// Canny edges, thickened so that no line slips between two electrodes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Edges {
    /// An edge continues while its gradient exceeds this, on OpenCV's scale. By default 170 on a
    /// street, and 50 on photographs.
    pub low_threshold: Option<u16>,
    /// An edge starts where its gradient exceeds this. By default 255 on a street, and 150 on
    /// photographs.
    pub high_threshold: Option<u16>,
    /// The low and the high threshold for photographs and videos, where they differ from a street's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub photo_thresholds: Option<[u16; 2]>,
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
            low_threshold: None,
            high_threshold: None,
            photo_thresholds: None,
            norm: Norm::L1,
            blur_deg: None,
            line_width_deg: None,
        }
    }
}

impl Edges {
    /// The most that a line is thickened to.
    pub(crate) const WIDEST_DEG: f32 = 10.0;

    /// The low and the high threshold on a street.
    pub fn thresholds(&self) -> [u16; 2] {
        self.thresholds_or(STREET_THRESHOLDS)
    }

    /// A default gives way to the other threshold, where that is given and they would cross.
    fn thresholds_or(&self, [usual_low, usual_high]: [u16; 2]) -> [u16; 2] {
        let high = self.high_threshold.unwrap_or(usual_high.max(self.low_threshold.unwrap_or(0)));
        [self.low_threshold.unwrap_or(usual_low.min(high)), high]
    }

    /// Writes the default thresholds out, so that a record of the condition states them.
    pub(crate) fn fill_in_thresholds(&mut self) {
        let on_street = self.thresholds();
        let on_photos = self.photo_thresholds.unwrap_or(self.thresholds_or(PHOTO_THRESHOLDS));
        self.photo_thresholds = (on_photos != on_street).then_some(on_photos);
        [self.low_threshold, self.high_threshold] = on_street.map(Some);
    }

    /// Takes the thresholds and the blur that suit photographs.
    pub(crate) fn suit_photographs(&mut self) {
        self.fill_in_thresholds();
        if let Some(thresholds) = self.photo_thresholds.take() {
            [self.low_threshold, self.high_threshold] = thresholds.map(Some);
        }
        self.blur_deg.get_or_insert(PHOTO_BLUR_DEG);
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        let [low, high] = self.thresholds().map(f64::from);
        require_within("low_threshold", low, 0.0..=high.min(MAX_GRADIENT))?;
        require_within("high_threshold", high, 0.0..=MAX_GRADIENT)?;
        let [low, high] = self.photo_thresholds.unwrap_or(PHOTO_THRESHOLDS).map(f64::from);
        require_within("photo_thresholds[0]", low, 0.0..=high)?;
        require_within("photo_thresholds[1]", high, 0.0..=MAX_GRADIENT)?;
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
        let [low, high] = self.thresholds();
        let edges = canny(&grey, low, high, self.norm);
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
