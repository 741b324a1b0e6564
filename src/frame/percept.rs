//! What a participant is shown.

use glam::Vec2;
use image::{GrayImage, RgbaImage};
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

/// The mean of one or more grey percepts.
pub(crate) fn mean_of(percepts: &[RgbaImage]) -> GrayImage {
    let (width, height) = percepts[0].dimensions();
    let mut sums = vec![0_u32; (width * height) as usize];
    for percept in percepts {
        for (sum, [_, green, _, _]) in sums.iter_mut().zip(percept.as_raw().as_chunks().0) {
            *sum += u32::from(*green);
        }
    }
    let count = percepts.len() as u32;
    let levels = sums.into_iter().map(|sum| ((sum + count / 2) / count) as u8);
    GrayImage::from_raw(width, height, levels.collect()).expect("it has a level for each pixel")
}

/// The nearest 8-bit level. Unlike a cast, this vectorises.
#[inline(always)]
pub(crate) fn rounded_level(level: f32) -> u32 {
    /// Adding this leaves a small number, rounded, in the low bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    (level.clamp(0.0, 255.0) + ROUNDER).to_bits() & 0xff
}
