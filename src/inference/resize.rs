//! Pictures at the size that a network or a display needs.

use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use glam::UVec2;
use image::DynamicImage;

use super::InferenceError;

/// Bilinear resizing, without aliasing where it shrinks.
pub(crate) const SMOOTH: ResizeAlg = ResizeAlg::Convolution(FilterType::Bilinear);

/// An opaque picture at another size.
pub(crate) fn resized(
    picture: &DynamicImage,
    size_px: UVec2,
    method: ResizeAlg,
) -> Result<DynamicImage, InferenceError> {
    if picture.width() == 0 || picture.height() == 0 {
        return Err(InferenceError::EmptyPicture);
    }
    if size_px == UVec2::new(picture.width(), picture.height()) {
        return Ok(picture.clone());
    }
    let mut resized = DynamicImage::new(size_px.x, size_px.y, picture.color());
    let options = ResizeOptions::new().resize_alg(method).use_alpha(false);
    Resizer::new().resize(picture, &mut resized, &options)?;
    Ok(resized)
}
