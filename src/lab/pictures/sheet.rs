//! Pictures side by side, each under its caption.

use glam::UVec2;
use image::RgbaImage;

use super::figure::{canvas, rasterise, text};
use crate::inference::{SMOOTH, resized};

const TILE_PX: u32 = 256;
const GAP_PX: u32 = 4;
const CAPTION_PX: u32 = 26;
const CELL_PX: UVec2 = UVec2::new(TILE_PX + GAP_PX, TILE_PX + CAPTION_PX);

/// A grid of captioned tiles. The captions are drawn once, for any number of sets of pictures.
pub struct Sheet {
    backdrop: RgbaImage,
    corners_px: Vec<UVec2>,
}

impl Sheet {
    /// A tile for each caption, in rows of so many.
    pub fn new(captions: &[String], columns: usize) -> Self {
        let cell = |index: usize| UVec2::new((index % columns) as u32, (index / columns) as u32);
        let corner_px = |index| CELL_PX * cell(index) + UVec2::new(GAP_PX, CAPTION_PX);
        let corners_px: Vec<_> = (0..captions.len()).map(corner_px).collect();
        let cells = UVec2::new(columns as u32, captions.len().div_ceil(columns) as u32);
        let mut document = canvas(CELL_PX * cells + GAP_PX, "#202226");
        for (caption, corner_px) in captions.iter().zip(&corners_px) {
            let size_px = (1.9 * TILE_PX as f32 / caption.chars().count() as f32).min(16.0);
            let baseline_px = [corner_px.x as f32, corner_px.y as f32 - 7.0];
            document = document.add(text(caption, baseline_px, size_px, "white"));
        }
        Self { backdrop: rasterise(&document), corners_px }
    }

    /// The sheet with these pictures, in the order of the captions. Each keeps its shape.
    pub fn fill(&self, pictures: impl IntoIterator<Item = RgbaImage>) -> RgbaImage {
        let mut sheet = self.backdrop.clone();
        for (picture, corner_px) in pictures.into_iter().zip(&self.corners_px) {
            let own_px = UVec2::from(picture.dimensions());
            let size_px = (own_px * TILE_PX / own_px.max_element()).max(UVec2::ONE);
            let tile =
                resized(&picture.into(), size_px, SMOOTH).expect("it has pixels").into_rgba8();
            let at_px = corner_px + (TILE_PX - size_px) / 2;
            image::imageops::replace(&mut sheet, &tile, at_px.x.into(), at_px.y.into());
        }
        sheet
    }
}
