//! Putting one picture on another.

use fast_image_resize::{ResizeOptions, Resizer};
use glam::{DVec2, UVec2, Vec2};
use image::imageops::replace;
use image::{DynamicImage, Rgba, RgbaImage};

use crate::frame::Rect;
use crate::inference::{InferenceError, SMOOTH};

/// An opaque black square.
pub(super) fn black(side_px: u32) -> RgbaImage {
    RgbaImage::from_pixel(side_px, side_px, Rgba([0, 0, 0, 255]))
}

/// A picture in the middle of a black square.
pub(crate) fn squared(picture: &DynamicImage) -> DynamicImage {
    let size_px = UVec2::new(picture.width(), picture.height());
    let side_px = size_px.max_element();
    let corner_px = (side_px - size_px) / 2;
    let mut square = black(side_px);
    replace(&mut square, &picture.to_rgba8(), corner_px.x.into(), corner_px.y.into());
    square.into()
}

/// Stretches a picture over an area of a canvas. Only the part on the canvas is worked out.
pub(super) fn paint(
    canvas: &mut RgbaImage,
    picture: &DynamicImage,
    area_px: &Rect,
) -> Result<(), InferenceError> {
    let (columns, rows) = area_px.pixels(canvas.dimensions().into());
    if columns.is_empty() || rows.is_empty() {
        return Ok(());
    }
    let size_px = UVec2::new(picture.width(), picture.height()).as_dvec2();
    let in_picture_px = |x: usize, y: usize| {
        let share = (Vec2::new(x as f32, y as f32) - area_px.min) / area_px.size();
        share.as_dvec2().clamp(DVec2::ZERO, DVec2::ONE) * size_px
    };
    let from_px = in_picture_px(columns.start, rows.start);
    let to_px = in_picture_px(columns.end, rows.end);
    // A hair less, since a sum that rounds past the edge would be refused.
    let span_px = (to_px - from_px) * (1.0 - 1e-9);

    let options = ResizeOptions::new().resize_alg(SMOOTH).use_alpha(false);
    let options = options.crop(from_px.x, from_px.y, span_px.x, span_px.y);
    let mut part = DynamicImage::new(columns.len() as u32, rows.len() as u32, picture.color());
    Resizer::new().resize(picture, &mut part, &options)?;
    replace(canvas, &part.into_rgba8(), columns.start as i64, rows.start as i64);
    Ok(())
}
