//! Upright rectangles, in any unit.

use std::ops::Range;

use glam::{UVec2, Vec2};

/// An upright rectangle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    /// The corner with the smallest coordinates.
    pub min: Vec2,
    /// The corner with the largest coordinates.
    pub max: Vec2,
}

impl Rect {
    /// The rectangle of `size` around `centre`.
    pub fn around(centre: Vec2, size: Vec2) -> Self {
        Self { min: centre - size / 2.0, max: centre + size / 2.0 }
    }

    /// The smallest rectangle that holds all `points`.
    pub fn bounding(points: impl IntoIterator<Item = Vec2>) -> Self {
        let empty = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
        let grow = |rect: Self, point| Self { min: rect.min.min(point), max: rect.max.max(point) };
        points.into_iter().fold(empty, grow)
    }

    /// The rectangle's middle.
    pub fn centre(&self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    /// The rectangle's width and height, which are never negative.
    pub fn size(&self) -> Vec2 {
        (self.max - self.min).max(Vec2::ZERO)
    }

    /// The rectangle's area, which is never negative.
    pub fn area(&self) -> f32 {
        self.size().element_product()
    }

    /// The part that this rectangle shares with `other`, which may have no area.
    pub fn overlap(&self, other: &Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The area that two rectangles share, over the area that they cover together.
    pub fn iou(&self, other: &Self) -> f32 {
        let shared = self.overlap(other).area();
        shared / (self.area() + other.area() - shared).max(f32::MIN_POSITIVE)
    }

    /// The columns and rows of an image whose pixel centres lie inside.
    pub fn pixels(&self, size_px: UVec2) -> (Range<usize>, Range<usize>) {
        let min = self.min.round().as_uvec2().min(size_px);
        let max = self.max.round().as_uvec2().clamp(min, size_px);
        (min.x as usize..max.x as usize, min.y as usize..max.y as usize)
    }
}
