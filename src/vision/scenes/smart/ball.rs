//! Where the published guiding ball lies.

use glam::{UVec2, Vec2, vec2};
use image::GrayImage;

use crate::frame::Rect;
use crate::vision::crop::Crop;
use crate::vision::selection::{Ball, Centreline};

/// The ball's usual place, as a share of the way down the crop: 3.6 m ahead of a level head.
const BALL_ROW: f32 = 0.8;

/// Where the ball may lie: in each column of the picture, from the feet up to some row.
pub(super) struct FreeGround {
    size_px: UVec2,
    first_rows: Vec<usize>,
}

impl FreeGround {
    /// Every row from the farthest that has any walkable ground.
    pub fn up_to_farthest_row(walkable: &GrayImage) -> Self {
        let size_px = UVec2::from(walkable.dimensions());
        let width = size_px.x as usize;
        let first_pixel = walkable.iter().position(|&level| level > 0).unwrap_or(walkable.len());
        Self { size_px, first_rows: vec![first_pixel / width; width] }
    }

    /// Each column up to its first pixel that is not walkable.
    pub fn up_to_first_gap(walkable: &GrayImage) -> Self {
        let size_px = UVec2::from(walkable.dimensions());
        let first_row = |x| {
            let gap = (0..size_px.y).rfind(|&y| walkable[(x, y)].0 == [0]);
            gap.map_or(0, |y| y as usize + 1)
        };
        Self { size_px, first_rows: (0..size_px.x).map(first_row).collect() }
    }

    /// Takes away these boxes, and the ground behind them.
    pub fn without(mut self, obstacles: impl Iterator<Item = Rect>) -> Self {
        for (columns, rows) in obstacles.map(|rect| rect.pixels(self.size_px)) {
            for first_row in &mut self.first_rows[columns] {
                *first_row = rows.end.max(*first_row);
            }
        }
        self
    }

    /// The ball nearest the centreline that lies wholly in the crop, on free ground, and `gap_px`
    /// clear of all else.
    pub fn place_ball(
        &self,
        line: &Centreline,
        crop: &Crop,
        radius_px: f32,
        gap_px: f32,
    ) -> Option<Ball> {
        let area = crop.rect();
        let wanted_px = line.at_row(area.min.y + BALL_ROW * area.size().y);
        let centres = Rect { min: area.min + radius_px, max: area.max - radius_px };
        let wanted_y_px = wanted_px.y.min(centres.max.y).max(centres.min.y);
        let place_in_column = |x: usize| {
            let y_px = wanted_y_px.max(self.highest_centre_px(x, radius_px + gap_px));
            (y_px <= centres.max.y).then_some(vec2(x as f32 + 0.5, y_px))
        };
        let (columns, _) = centres.pixels(self.size_px);
        let miss_px2 = |at_px: &Vec2| at_px.distance_squared(wanted_px);
        let places_px = columns.filter_map(place_in_column);
        let centre_px = places_px.min_by(|a, b| miss_px2(a).total_cmp(&miss_px2(b)))?;
        Some(Ball { centre_px, radius_px })
    }

    /// How far up column `x` the centre of a disc can go while all of the disc is on free ground.
    fn highest_centre_px(&self, x: usize, radius_px: f32) -> f32 {
        let first = x.saturating_sub(radius_px as usize);
        let end = self.first_rows.len().min(x + radius_px as usize + 1);
        let clearing_px = |column: usize| {
            let half_chord_px = (radius_px.powi(2) - (column.abs_diff(x) as f32).powi(2)).sqrt();
            self.first_rows[column] as f32 + half_chord_px
        };
        (first..end).map(clearing_px).fold(f32::NEG_INFINITY, f32::max)
    }
}

/// Paints a ball white, in a drawing of the crop.
pub(super) fn draw_ball(ball: Ball, drawing: &mut GrayImage, crop: &Crop) {
    let Ball { centre_px, radius_px } = ball;
    let top_px = (centre_px.y - radius_px).floor() + 0.5;
    for row in 0..=2 * radius_px.ceil() as u32 {
        let y_px = top_px + row as f32;
        let half_chord_px = (radius_px.powi(2) - (y_px - centre_px.y).powi(2)).max(0.0).sqrt();
        let chord = Rect::around(centre_px.with_y(y_px), vec2(2.0 * half_chord_px, 1.0));
        crop.fill(drawing, &chord);
    }
}
