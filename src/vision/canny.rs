//! Canny's edge detector, pixel for pixel as OpenCV has it: 3x3 Sobel, no blur.

use image::GrayImage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const WEAK: u8 = 1;
const STRONG: u8 = 2;
const EDGE: u8 = 255;

/// How a gradient's two parts make its magnitude.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Norm {
    /// The sum of the two parts' sizes, which is OpenCV's default.
    #[default]
    L1,
    /// The root of the sum of the two parts' squares.
    L2,
}

/// Orders gradients as a norm does. L1 fits 16 bits, which doubles what a vector holds.
trait Magnitude: Copy + Ord + From<i16> + std::ops::Sub<Output = Self> {
    fn of(across: i16, down: i16) -> Self;
}

impl Magnitude for i16 {
    #[inline(always)]
    fn of(across: i16, down: i16) -> Self {
        across.abs() + down.abs()
    }
}

impl Magnitude for i32 {
    #[inline(always)]
    fn of(across: i16, down: i16) -> Self {
        Self::from(across).pow(2) + Self::from(down).pow(2)
    }
}

/// Edges as 255 on 0. A ridge of the gradient is an edge where it exceeds `high`, and continues
/// while it exceeds `low`.
pub fn canny(grey: &GrayImage, low: u16, high: u16, norm: Norm) -> GrayImage {
    let width = grey.width() as usize;
    let height = grey.height() as usize;
    if width == 0 || height == 0 {
        return grey.clone();
    }
    let thresholds = [low, high].map(|level| level.min(i16::MAX as u16) as i16);
    // A border of empty pixels spares the tracing any test for the picture's edge.
    let stride = width + 2;
    let mut marks = match norm {
        Norm::L1 => ridges::<i16>(grey, width, height, thresholds),
        Norm::L2 => ridges::<i32>(grey, width, height, thresholds),
    };
    trace_edges(&mut marks, stride);
    let mut edges = GrayImage::new(grey.width(), grey.height());
    for (row, marks) in edges.chunks_exact_mut(width).zip(marks.chunks_exact(stride).skip(1)) {
        for (edge, &mark) in row.iter_mut().zip(&marks[1..]) {
            *edge = if mark == EDGE { EDGE } else { 0 };
        }
    }
    edges
}

/// Marks each strong ridge as an edge, and each weak one that is connected to it.
fn trace_edges(marks: &mut [u8], stride: usize) {
    let mut pending = Vec::new();
    let mut next = 0;
    while let Some(offset) = memchr::memchr(STRONG, &marks[next..]) {
        next += offset;
        marks[next] = EDGE;
        pending.push(next);
        while let Some(at) = pending.pop() {
            let column = [at - stride, at, at + stride];
            for neighbour in column.into_iter().flat_map(|at| [at - 1, at, at + 1]) {
                if marks[neighbour] == WEAK {
                    marks[neighbour] = EDGE;
                    pending.push(neighbour);
                }
            }
        }
    }
}

/// One row's Sobel responses, and their magnitude with a zero at each end.
#[derive(Clone)]
struct Gradients<M> {
    across: Vec<i16>,
    down: Vec<i16>,
    magnitude: Vec<M>,
}

/// Marks the local maxima of the gradient, keeping only three rows of it so that they stay in cache.
#[multiversion::multiversion(targets = "simd")]
fn ridges<M: Magnitude>(grey: &[u8], width: usize, height: usize, thresholds: [i16; 2]) -> Vec<u8> {
    let stride = width + 2;
    let thresholds = thresholds.map(|level| M::of(level, 0));
    let blank = Gradients {
        across: vec![0; width],
        down: vec![0; width],
        magnitude: vec![M::from(0); stride],
    };
    let mut rows = [blank.clone(), blank.clone(), blank];
    let mut scratch = [vec![0; stride], vec![0; stride]];
    let mut marks = vec![0; stride * (height + 2)];
    let pixels = |y: usize| &grey[y.min(height - 1) * width..][..width];
    for y in 0..=height {
        rows.rotate_left(1);
        if y < height {
            let neighbours = [pixels(y.saturating_sub(1)), pixels(y), pixels(y + 1)];
            sobel(neighbours, &mut scratch, &mut rows[2]);
        } else {
            rows[2].magnitude.fill(0.into());
        }
        if y > 0 {
            mark_row(&rows, thresholds, &mut marks[y * stride + 1..][..width]);
        }
    }
    marks
}

/// Works out one row's gradients. It is inlined so that it is compiled for each instruction set.
#[inline(always)]
fn sobel<M: Magnitude>(
    [above, row, below]: [&[u8]; 3],
    [smooth, change]: &mut [Vec<i16>; 2],
    out: &mut Gradients<M>,
) {
    let width = row.len();
    let above = &above[..width];
    let below = &below[..width];
    let smooth = &mut smooth[..width + 2];
    let change = &mut change[..width + 2];
    for x in 0..width {
        smooth[x + 1] = i16::from(above[x]) + 2 * i16::from(row[x]) + i16::from(below[x]);
        change[x + 1] = i16::from(below[x]) - i16::from(above[x]);
    }
    for sums in [&mut *smooth, &mut *change] {
        sums[0] = sums[1];
        sums[width + 1] = sums[width];
    }
    let across = &mut out.across[..width];
    let down = &mut out.down[..width];
    let magnitude = &mut out.magnitude[1..][..width];
    let [smooth_left, _, smooth_right] = shifted(smooth, width);
    let [left, middle, right] = shifted(change, width);
    for x in 0..width {
        across[x] = smooth_right[x] - smooth_left[x];
        down[x] = left[x] + 2 * middle[x] + right[x];
        magnitude[x] = M::of(across[x], down[x]);
    }
}

/// Marks one row's ridges. It is inlined so that it is compiled for each instruction set.
#[inline(always)]
fn mark_row<M: Magnitude>(
    [above, row, below]: &[Gradients<M>; 3],
    [low, high]: [M; 2],
    marks: &mut [u8],
) {
    /// tan 22.5 degrees, in units of 2^-15.
    const TAN_22: i32 = 13573;
    let width = marks.len();
    let across = &row.across[..width];
    let down = &row.down[..width];
    let [up_left, up, up_right] = shifted(&above.magnitude, width);
    let [left, centre, right] = shifted(&row.magnitude, width);
    let [under_left, under, under_right] = shifted(&below.magnitude, width);
    for x in 0..width {
        let run = i32::from(across[x].abs());
        let rise = i32::from(down[x].abs()) << 15;
        let is_flat = rise < run * TAN_22;
        let is_steep = rise > run * (TAN_22 + (2 << 15));
        let falling = up_left[x].max(under_right[x]);
        let rising = up_right[x].max(under_left[x]);
        let diagonal = if (across[x] ^ down[x]) < 0 { rising } else { falling };
        // A tie goes to the earlier pixel, so the later one may be equal.
        let sideways = left[x].max(right[x] - 1.into());
        let upright = up[x].max(under[x] - 1.into());
        let rival = if is_flat {
            sideways
        } else if is_steep {
            upright
        } else {
            diagonal
        };
        let strength = if centre[x] > high { STRONG } else { WEAK };
        marks[x] = if centre[x] > rival.max(low) { strength } else { 0 };
    }
}

/// A padded row as each pixel's left neighbour, itself, and its right neighbour.
#[inline(always)]
fn shifted<T>(padded: &[T], width: usize) -> [&[T]; 3] {
    [&padded[..width], &padded[1..][..width], &padded[2..][..width]]
}
