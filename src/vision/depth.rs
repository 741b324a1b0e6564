//! Distance as brightness.

use image::GrayImage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Crop;
use crate::files::require_within;
use crate::frame::DepthImage;

/// Nearer is brighter, in equal steps for equal distances.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Depth {
    /// This is white, and so is all that is nearer.
    pub near_m: f32,
    /// This is black, and so is all that is further.
    pub far_m: f32,
}

impl Default for Depth {
    fn default() -> Self {
        Self { near_m: 0.5, far_m: 6.0 }
    }
}

impl Depth {
    pub(crate) fn validate(&self) -> Result<(), String> {
        require_within("near_m", self.near_m.into(), 0.0..=100.0)?;
        require_within("far_m", self.far_m.into(), f64::from(self.near_m) + 0.01..=1000.0)
    }

    /// The crop's depth, as greys.
    pub fn draw(&self, depth_m: &DepthImage, crop: &Crop) -> GrayImage {
        GrayImage::from_fn(crop.size_px.x, crop.size_px.y, |x, y| {
            let [distance_m] = depth_m[(crop.origin_px.x + x, crop.origin_px.y + y)].0;
            [(255.0 * (self.far_m - distance_m) / (self.far_m - self.near_m) + 0.5) as u8].into()
        })
    }
}
