//! A condition's practice cards on one sheet, to print.

use glam::UVec2;
use image::{DynamicImage, RgbaImage};

use super::figure::{canvas, rasterise, text};
use crate::frame::mean_of;
use crate::inference::{SMOOTH, resized};
use crate::pipeline::{Condition, PipelineError, Viewer};

const COLUMNS: u32 = 3;
const PERCEPT_PX: u32 = 384;
const MARGIN_PX: u32 = 24;
const LETTER_PX: f32 = 22.0;
const LINE_PX: f32 = 28.0;
const LINE_LETTERS: usize = 34;
/// A percept with a margin, and three lines of text under it.
const CARD_PX: UVec2 = UVec2::new(PERCEPT_PX + MARGIN_PX, PERCEPT_PX + 120);
/// A percept that changes in time is printed as its mean over this long.
const GLANCE_S: f64 = 0.5;

/// Each of a condition's signs as its implant shows it, over its meaning, if there are any.
pub fn sign_cards(
    condition: &Condition,
    viewer: &Viewer,
) -> Result<Option<RgbaImage>, PipelineError> {
    let signs = condition.signs();
    if signs.is_empty() {
        return Ok(None);
    }
    let corner_px = |index: u32| CARD_PX * UVec2::new(index % COLUMNS, index / COLUMNS) + MARGIN_PX;
    let cards = UVec2::new(COLUMNS, (signs.len() as u32).div_ceil(COLUMNS));
    let mut document = canvas(CARD_PX * cards + MARGIN_PX, "white");
    for (index, sign) in (0..).zip(&signs) {
        let mut baseline_px = (corner_px(index) + PERCEPT_PX * UVec2::Y).as_vec2();
        for line in textwrap::wrap(sign.meaning, LINE_LETTERS) {
            baseline_px.y += LINE_PX;
            document = document.add(text(&line, baseline_px.into(), LETTER_PX, "black"));
        }
    }
    let mut sheet = rasterise(&document);
    for (index, sign) in (0..).zip(&signs) {
        let percept =
            DynamicImage::from(mean_of(&condition.percepts_of(sign, viewer, false, GLANCE_S)?));
        let tile = resized(&percept, UVec2::splat(PERCEPT_PX), SMOOTH)?.into_rgba8();
        let at_px = corner_px(index);
        image::imageops::replace(&mut sheet, &tile, at_px.x.into(), at_px.y.into());
    }
    Ok(Some(sheet))
}
