//! What a participant is shown.

use glam::Vec2;
use image::RgbaImage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Stamp;

/// One of a participant's eyes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Eye {
    /// The left eye.
    Left,
    /// The right eye.
    #[default]
    Right,
}

/// What the window shows for one frame.
#[derive(Debug, Clone)]
pub struct Percept {
    /// The stamp of the frame that the percept was made from.
    pub stamp: Stamp,
    /// The picture, in sRGB, to be stretched over the window.
    pub picture: RgbaImage,
    /// The share of electrodes that are on, if the condition has an implant.
    pub active_share: Option<f32>,
    /// The gaze that the percept was made for, if the condition follows one.
    pub gaze_deg: Option<Vec2>,
    /// Whether the flash limiter changed the picture.
    pub is_flash_limited: bool,
}

/// The nearest 8-bit level. Unlike a cast, this vectorises.
#[inline(always)]
pub(crate) fn rounded_level(level: f32) -> u32 {
    /// Adding this leaves a small number, rounded, in the low bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    (level.clamp(0.0, 255.0) + ROUNDER).to_bits() & 0xff
}
