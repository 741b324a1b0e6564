//! What the simulated participant makes of the window.

use image::RgbaImage;
use itertools::iproduct;

/// It sees the window as this many cells each way: about PRIMA's own resolution.
pub(super) const CELLS: usize = 20;
/// A cell stands out if its level differs from the ground's by this much.
const CONTRAST: u8 = 60;
const BALL_LEVEL: u8 = 170;
/// What is lower than this many cells is taken for a mark on the ground.
const UPRIGHT_CELLS: usize = 4;

type Cells<T> = [[T; CELLS]; CELLS];

/// Places are a column and a row, in cells from the top left corner.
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
        const SAMPLES: u32 = 4;
        let (mut levels, mut has_colour) = ([[0; CELLS]; CELLS], false);
        for (column, row) in iproduct!(0..CELLS, 0..CELLS) {
            let at = |cell: usize, sample: u32, side_px: u32| {
                (2 * (cell as u32 * SAMPLES + sample) + 1) * side_px / (2 * SAMPLES * CELLS as u32)
            };
            let pixels = iproduct!(0..SAMPLES, 0..SAMPLES).map(|(x, y)| {
                window[(at(column, x, window.width()), at(row, y, window.height()))].0
            });
            let greens = pixels
                .inspect(|[red, _, blue, _]| has_colour |= red != blue)
                .map(|pixel| u32::from(pixel[1]));
            levels[column][row] = (greens.sum::<u32>() / SAMPLES.pow(2)) as u8;
        }
        if has_colour {
            levels
                .as_flattened()
                .iter()
                .for_each(|&level| self.level_counts[usize::from(level / 16)] += 1);
        }
        let commonest =
            (0..16).max_by_key(|&bin| self.level_counts[usize::from(bin)]).filter(|_| has_colour);
        let mut stands_out = levels.map(|column| {
            column
                .map(|level| level.abs_diff(commonest.map_or(0, |bin: u8| 16 * bin + 8)) > CONTRAST)
        });
        let ball = patches(&levels)
            .into_iter()
            .filter(|patch| !has_colour && is_round(patch))
            .max_by_key(|patch| patch[0][1]);
        ball.iter()
            .flatten()
            .flat_map(|&cell| around(cell))
            .for_each(|[column, row]| stands_out[column][row] = false);
        let foot = |(column, cells): (usize, &[bool; CELLS])| {
            let is_foot = |&end: &usize| {
                cells[end.saturating_sub(UPRIGHT_CELLS)..end].iter().all(|&cell| cell)
            };
            Some([column as f64 + 0.5, (2..=CELLS).rfind(is_foot)? as f64])
        };
        Glance {
            feet: stands_out.iter().enumerate().filter_map(foot).collect(),
            ball: ball.map(|patch| {
                [0, 1].map(|axis| {
                    patch.iter().map(|cell| cell[axis] as f64 + 0.5).sum::<f64>()
                        / patch.len() as f64
                })
            }),
        }
    }
}

fn around([column, row]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    let near = |at: usize| at.saturating_sub(1)..CELLS.min(at + 2);
    iproduct!(near(column), near(row)).map(Into::into)
}

/// The connected sets of bright cells.
fn patches(levels: &Cells<u8>) -> Vec<Vec<[usize; 2]>> {
    let (mut is_open, mut patches) =
        (levels.map(|column| column.map(|level| level > BALL_LEVEL)), Vec::new());
    let mut take = |&[column, row]: &[usize; 2]| std::mem::take(&mut is_open[column][row]);
    for first in iproduct!(0..CELLS, 0..CELLS).map(<[usize; 2]>::from) {
        let (mut patch, mut done) = (Vec::from_iter(Some(first).filter(&mut take)), 0);
        while let Some(&cell) = patch.get(done) {
            patch.extend(around(cell).filter(&mut take));
            done += 1;
        }
        patches.extend((!patch.is_empty()).then_some(patch));
    }
    patches
}

fn is_round(patch: &[[usize; 2]]) -> bool {
    let [width, height] = [0, 1].map(|axis| {
        let places = patch.iter().map(|cell| cell[axis]);
        places.clone().max().unwrap_or(0) + 1 - places.min().unwrap_or(0)
    });
    // One that is cut off by the upper edge is the foot of something.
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
