//! The part of the camera's picture that reaches the implant.

use glam::{UVec2, Vec2};
use image::{GenericImageView, GrayImage, ImageBuffer, Pixel};

use crate::frame::{Intrinsics, Rect};

/// The part of the camera's picture that is used, in whole pixels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Crop {
    /// The crop's top left corner.
    pub origin_px: UVec2,
    /// The crop's width and height.
    pub size_px: UVec2,
}

impl Crop {
    /// The crop that is `angle_deg` wide, and reaches that far up from the picture's bottom edge.
    pub fn bottom_centre(intrinsics: &Intrinsics, angle_deg: f32) -> Self {
        let half_px = intrinsics.size_px.as_vec2() / 2.0;
        let top_below_axis_rad = (half_px.y / intrinsics.focal_px).atan() - angle_deg.to_radians();
        let corner_px = Vec2::new(
            half_px.x - intrinsics.span_px(angle_deg) / 2.0,
            half_px.y + intrinsics.focal_px * top_below_axis_rad.max(-1.5).tan(),
        );
        // There is a margin at each side, but only one above.
        let margins = UVec2::new(2, 1);
        let last_px = (intrinsics.size_px - 1) / margins;
        let origin_px = corner_px.round().as_uvec2().min(last_px);
        Self { origin_px, size_px: intrinsics.size_px - origin_px * margins }
    }

    /// The crop that is `angle_deg` wide and high, around the camera's axis.
    pub fn centred(intrinsics: &Intrinsics, angle_deg: f32) -> Self {
        Self::whole(intrinsics).narrowed_to(Vec2::splat(intrinsics.span_px(angle_deg)))
    }

    /// All of the picture.
    pub fn whole(intrinsics: &Intrinsics) -> Self {
        Self { origin_px: UVec2::ZERO, size_px: intrinsics.size_px }
    }

    /// The crop's middle, of about `size_px`. It is never empty, nor larger than the crop.
    pub fn narrowed_to(&self, size_px: Vec2) -> Self {
        let wanted_margin_px = ((self.size_px.as_vec2() - size_px) / 2.0).round().as_uvec2();
        let margin_px = wanted_margin_px.min((self.size_px - 1) / 2);
        Self { origin_px: self.origin_px + margin_px, size_px: self.size_px - 2 * margin_px }
    }

    /// The crop's outline in the picture.
    pub fn rect(&self) -> Rect {
        Rect { min: self.origin_px.as_vec2(), max: (self.origin_px + self.size_px).as_vec2() }
    }

    /// The columns and rows of the crop that a rectangle of the picture covers.
    pub(super) fn pixels_of(
        &self,
        rect: &Rect,
    ) -> (std::ops::Range<usize>, std::ops::Range<usize>) {
        let origin_px = self.origin_px.as_vec2();
        Rect { min: rect.min - origin_px, max: rect.max - origin_px }.pixels(self.size_px)
    }

    /// Paints a rectangle of the picture white, in a drawing of the crop.
    pub(super) fn fill(&self, drawing: &mut GrayImage, rect: &Rect) {
        self.paint(drawing, rect, u8::MAX);
    }

    /// Paints a rectangle of the picture in one grey, in a drawing of the crop.
    pub(super) fn paint(&self, drawing: &mut GrayImage, rect: &Rect, level: u8) {
        let (columns, rows) = self.pixels_of(rect);
        if columns.is_empty() {
            return;
        }
        let width = self.size_px.x as usize;
        let pixels: &mut [u8] = drawing;
        for row in rows {
            pixels[row * width..][columns.clone()].fill(level);
        }
    }

    /// A copy of the crop's part of a picture.
    pub fn cut<P: Pixel + 'static>(
        &self,
        picture: &ImageBuffer<P, Vec<P::Subpixel>>,
    ) -> ImageBuffer<P, Vec<P::Subpixel>> {
        picture.view(self.origin_px.x, self.origin_px.y, self.size_px.x, self.size_px.y).to_image()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_published_crop_runs_from_the_horizon_down_and_15_degrees_to_each_side() {
        let camera = Intrinsics::from_field_deg(UVec2::splat(256), 60.0);
        let crop = Crop::bottom_centre(&camera, 30.0);
        // 128 tan 15 / tan 30 is 59.4 pixels.
        assert_eq!(crop, Crop { origin_px: UVec2::new(69, 128), size_px: UVec2::new(118, 128) });
        assert_eq!(Crop::bottom_centre(&camera, 90.0).size_px, camera.size_px);
    }
}
