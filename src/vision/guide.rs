//! The path's centreline, and the guiding ball on it.

use glam::{DVec2, UVec2, Vec2, vec2};
use image::GrayImage;

use super::Crop;
use crate::frame::Rect;

/// The ball's usual place, as a share of the way down the crop: 3.6 m ahead of a level head.
const BALL_ROW: f32 = 0.8;

/// A straight line down the picture, through the middle of the walkable ground.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Centreline {
    /// A point on it.
    pub through_px: Vec2,
    /// Columns to the right for each row down.
    pub slope: f32,
}

impl Centreline {
    /// The least-squares line through the mean walkable column of each row.
    pub fn fit(walkable: &GrayImage) -> Option<Self> {
        let row_mean = |(y, row): (u32, &[u8])| {
            let weigh = |(sum, count), (x, &level): (u32, &u8)| {
                (sum + x * u32::from(level > 0), count + u32::from(level > 0))
            };
            let (sum, count): (u32, u32) = (0..).zip(row).fold((0, 0), weigh);
            (count > 0).then(|| DVec2::new(f64::from(sum) / f64::from(count), y.into()) + 0.5)
        };
        let means: Vec<_> = (0..)
            .zip(walkable.chunks_exact(walkable.width() as usize))
            .filter_map(row_mean)
            .collect();
        let centre = means.iter().sum::<DVec2>() / means.len() as f64;
        let moments: DVec2 = means.iter().map(|mean| (mean - centre) * (mean.y - centre.y)).sum();
        (means.len() > 1)
            .then(|| Self { through_px: centre.as_vec2(), slope: (moments.x / moments.y) as f32 })
    }

    /// Its point in a row.
    pub fn at_row(&self, y_px: f32) -> Vec2 {
        vec2(self.through_px.x + self.slope * (y_px - self.through_px.y), y_px)
    }
}

/// Where the ball may lie: in each column of the picture, from the feet up to some row.
pub(super) struct FreeGround {
    size_px: UVec2,
    first_rows: Vec<usize>,
}

impl FreeGround {
    /// Every row from the farthest that has any walkable ground.
    pub fn up_to_farthest_row(walkable: &GrayImage) -> Self {
        let size_px = UVec2::from(walkable.dimensions());
        let first_pixel = walkable.iter().position(|&level| level > 0).unwrap_or(walkable.len());
        Self { size_px, first_rows: vec![first_pixel / size_px.x as usize; size_px.x as usize] }
    }

    /// Each column up to its first pixel that is not walkable.
    pub fn up_to_first_gap(walkable: &GrayImage) -> Self {
        let size_px = UVec2::from(walkable.dimensions());
        let first_row = |x| {
            (0..size_px.y).rev().find(|&y| walkable[(x, y)].0 == [0]).map_or(0, |y| y as usize + 1)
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
}

/// The disc that shows where to walk, in the camera's picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ball {
    /// Its centre.
    pub centre_px: Vec2,
    /// Its radius.
    pub radius_px: f32,
}

impl Ball {
    /// The place nearest the centreline where the ball lies wholly in the crop, on free ground,
    /// `gap_px` clear of all else.
    pub(super) fn place(
        line: &Centreline,
        free: &FreeGround,
        crop: &Crop,
        [radius_px, gap_px]: [f32; 2],
    ) -> Option<Self> {
        let free_from = &free.first_rows;
        let area = crop.rect();
        let wanted_px = line.at_row(area.min.y + BALL_ROW * area.size().y);
        let inside = Rect { min: area.min + radius_px, max: area.max - radius_px };
        let reach_px = radius_px + gap_px;
        let place_in_column = |x: usize| {
            let near =
                x.saturating_sub(reach_px as usize)..free_from.len().min(x + reach_px as usize + 1);
            let clears = |other: usize| {
                free_from[other] as f32
                    + (reach_px.powi(2) - (other.abs_diff(x) as f32).powi(2)).sqrt()
            };
            let y_px =
                near.map(clears).fold(wanted_px.y.min(inside.max.y).max(inside.min.y), f32::max);
            (y_px <= inside.max.y).then_some(vec2(x as f32 + 0.5, y_px))
        };
        let places = inside.pixels(free.size_px).0.filter_map(place_in_column);
        let centre_px = places.min_by(|a, b| {
            a.distance_squared(wanted_px).total_cmp(&b.distance_squared(wanted_px))
        })?;
        Some(Self { centre_px, radius_px })
    }

    /// Paints it white in a drawing of the crop.
    pub(super) fn draw(&self, drawing: &mut GrayImage, crop: &Crop) {
        let top_px = (self.centre_px.y - self.radius_px).floor() + 0.5;
        for y_px in (0..=2 * self.radius_px.ceil() as u32).map(|row| top_px + row as f32) {
            let half_chord_px =
                (self.radius_px.powi(2) - (y_px - self.centre_px.y).powi(2)).max(0.0).sqrt();
            crop.fill(
                drawing,
                &Rect::around(self.centre_px.with_y(y_px), vec2(2.0 * half_chord_px, 1.0)),
            );
        }
    }
}
