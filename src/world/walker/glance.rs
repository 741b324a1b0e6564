//! What the simulated participant makes of the window.

use image::RgbaImage;
use itertools::iproduct;

/// The walker sees the window as this many cells each way: about PRIMA's own resolution.
pub(super) const CELLS: usize = 20;
/// A cell stands out if its level differs from the ground's by this much.
const CONTRAST: u8 = 60;
/// The ball's cells are brighter than this.
const BALL_LEVEL: u8 = 170;
/// A cell's level is the mean of this many pixels each way.
const SAMPLES: u32 = 4;
/// What is lower than this many cells is taken for a mark on the ground.
const UPRIGHT_CELLS: usize = 4;

/// A value for each cell, by column and then row.
type Cells<T> = [[T; CELLS]; CELLS];

/// What one look at the window finds. Places are a column and a row, in cells from the top left corner.
#[derive(Debug, Default)]
pub(super) struct Glance {
    /// The lower end of the lowest upright thing in each column that has one.
    pub feet: Vec<[f64; 2]>,
    /// The middle of a small, bright, round patch.
    pub ball: Option<[f64; 2]>,
}

/// Learns what the ground looks like: black among phosphenes, and else the commonest level.
#[derive(Default)]
pub(super) struct Eye {
    level_counts: [u32; 16],
}

impl Eye {
    pub fn glance(&mut self, window: &RgbaImage) -> Glance {
        let (levels, has_colour) = cell_levels(window);
        let ground_level = if has_colour { self.learn_ground(&levels) } else { 0 };
        let mut stands_out =
            levels.map(|column| column.map(|level| level.abs_diff(ground_level) > CONTRAST));
        // Only phosphenes show a ball.
        let ball = if has_colour { None } else { lowest_round_patch(&levels) };
        for &cell in ball.iter().flatten() {
            for [column, row] in around(cell) {
                stands_out[column][row] = false;
            }
        }
        let mut feet = Vec::new();
        for (column, cells) in stands_out.iter().enumerate() {
            let is_foot = |&end: &usize| {
                cells[end.saturating_sub(UPRIGHT_CELLS)..end].iter().all(|&cell| cell)
            };
            if let Some(row) = (2..=CELLS).rfind(is_foot) {
                feet.push([column as f64 + 0.5, row as f64]);
            }
        }
        Glance { feet, ball: ball.as_deref().map(middle_of) }
    }

    /// Counts these levels too, and returns the commonest so far.
    fn learn_ground(&mut self, levels: &Cells<u8>) -> u8 {
        for &level in levels.as_flattened() {
            self.level_counts[usize::from(level / 16)] += 1;
        }
        let commonest_bin = (0..16_u8).max_by_key(|&bin| self.level_counts[usize::from(bin)]);
        16 * commonest_bin.expect("there are bins") + 8
    }
}

/// Each cell's level of green, and whether the window has any colour.
fn cell_levels(window: &RgbaImage) -> (Cells<u8>, bool) {
    let sample_px = |cell: usize, sample: u32, side_px: u32| {
        (2 * (cell as u32 * SAMPLES + sample) + 1) * side_px / (2 * SAMPLES * CELLS as u32)
    };
    let mut levels = [[0; CELLS]; CELLS];
    let mut has_colour = false;
    for (column, row) in iproduct!(0..CELLS, 0..CELLS) {
        let mut sum = 0;
        for (across, down) in iproduct!(0..SAMPLES, 0..SAMPLES) {
            let x = sample_px(column, across, window.width());
            let y = sample_px(row, down, window.height());
            let [red, green, blue, _] = window[(x, y)].0;
            has_colour |= red != blue;
            sum += u32::from(green);
        }
        levels[column][row] = (sum / SAMPLES.pow(2)) as u8;
    }
    (levels, has_colour)
}

fn lowest_round_patch(levels: &Cells<u8>) -> Option<Vec<[usize; 2]>> {
    patches(levels).into_iter().filter(|patch| is_round(patch)).max_by_key(|patch| patch[0][1])
}

fn middle_of(patch: &[[usize; 2]]) -> [f64; 2] {
    [0, 1].map(|axis| {
        let sum: f64 = patch.iter().map(|cell| cell[axis] as f64 + 0.5).sum();
        sum / patch.len() as f64
    })
}

/// A cell and its neighbours.
fn around([column, row]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    let near = |at: usize| at.saturating_sub(1)..CELLS.min(at + 2);
    iproduct!(near(column), near(row)).map(Into::into)
}

/// The connected sets of bright cells.
fn patches(levels: &Cells<u8>) -> Vec<Vec<[usize; 2]>> {
    let mut is_unclaimed = levels.map(|column| column.map(|level| level > BALL_LEVEL));
    let mut claim = |[column, row]: [usize; 2]| std::mem::take(&mut is_unclaimed[column][row]);
    let mut patches = Vec::new();
    for first in iproduct!(0..CELLS, 0..CELLS).map(<[usize; 2]>::from) {
        if !claim(first) {
            continue;
        }
        let mut patch = vec![first];
        let mut searched = 0;
        while let Some(&cell) = patch.get(searched) {
            for neighbour in around(cell) {
                if claim(neighbour) {
                    patch.push(neighbour);
                }
            }
            searched += 1;
        }
        patches.push(patch);
    }
    patches
}

fn is_round(patch: &[[usize; 2]]) -> bool {
    let [width, height] = [0, 1].map(|axis| {
        let places = patch.iter().map(|cell| cell[axis]);
        places.clone().max().unwrap_or(0) + 1 - places.min().unwrap_or(0)
    });
    // A patch that is cut off by the upper edge is the foot of something.
    [width, height].iter().all(|side| (2..=4).contains(side))
        && width.abs_diff(height) <= 1
        && patch.iter().all(|cell| cell[1] > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_post_has_a_foot_a_disc_is_the_ball_and_a_line_on_the_ground_is_nothing() {
        let window = RgbaImage::from_fn(200, 200, |x, y| {
            let is_disc = (x as f32 - 145.0).hypot(y as f32 - 155.0) < 16.0;
            let is_lit = is_disc || ((30..40).contains(&x) && y < 120) || (190..200).contains(&y);
            [u8::MAX * u8::from(is_lit); 4].into()
        });
        let glance = Eye::default().glance(&window);
        assert_eq!(glance.feet, [[3.5, 12.0]]);
        assert!(glam::DVec2::from(glance.ball.unwrap()).distance([14.5, 15.5].into()) < 0.3);
    }
}
