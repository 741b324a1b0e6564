//! The retina's parvocellular channel (Benoit et al. 2010), as OpenCV computes it at its defaults.
//! It evens out the light, and keeps detail.

use image::RgbaImage;

use super::extremes::least_and_greatest;
use crate::frame::rounded_level;

const WHITE: f32 = 255.0;
/// How strongly the photoreceptors and the ganglion cells adapt to the light around them.
const SENSITIVITY: f32 = 0.75;
/// A steady picture's result has stopped changing after this many frames.
const SETTLING_FRAMES: usize = 30;

/// A low-pass filter in space and time.
#[derive(Clone)]
struct Layer {
    leak: f32,
    /// The weight of the last frame.
    memory: f32,
    reach_px: f32,
    output: Vec<f32>,
}

/// One colour's cells.
#[derive(Clone)]
pub struct Parvo {
    width: usize,
    receptors: Layer,
    horizontal: Layer,
    /// The light around the ON and the OFF ganglion cells.
    surrounds: [Layer; 2],
}

impl Parvo {
    /// Cells that have seen nothing.
    pub fn new(width: usize, height: usize) -> Self {
        let output = vec![0.0; width * height];
        let fine = Layer { leak: 0.0, memory: 0.9, reach_px: 0.53, output: output.clone() };
        let wide = Layer { leak: 0.01, memory: 0.5, reach_px: 7.0, output };
        Self { width, receptors: fine.clone(), horizontal: wide, surrounds: [fine.clone(), fine] }
    }

    /// Replaces a frame's levels, from 0 to 255, with ON minus OFF. OpenCV gives the z-scores of that.
    pub fn step(&mut self, levels: &mut [f32]) {
        step(self, levels);
    }
}

#[multiversion::multiversion(targets = "simd")]
fn step(cells: &mut Parvo, levels: &mut [f32]) {
    let Parvo { width, receptors, horizontal, surrounds: [on, off] } = cells;
    let mean = mean_of(levels);
    let knee = WHITE * (1.0 - SENSITIVITY);
    let adapted = |(&level, around): (&f32, &f32)| compress(level, around + knee * mean);
    receptors.filter(levels.iter().zip(&horizontal.output).map(adapted), *width);
    horizontal.filter(receptors.output.iter().copied(), *width);

    let contrasts =
        receptors.output.iter().zip(&horizontal.output).map(|(own, around)| own - around);
    on.filter(contrasts.clone().map(|contrast| contrast.max(0.0)), *width);
    off.filter(contrasts.clone().map(|contrast| (-contrast).max(0.0)), *width);

    let surrounds = on.output.iter().zip(&off.output);
    for ((level, contrast), (on, off)) in levels.iter_mut().zip(contrasts).zip(surrounds) {
        let surround = if contrast > 0.0 { on } else { off };
        let response = compress(contrast.abs(), SENSITIVITY * surround + knee);
        *level = (WHITE * response / (response + WHITE)).copysign(contrast);
    }
}

/// Partial sums keep single precision exact enough, and vectorise.
#[inline(always)]
fn mean_of(levels: &[f32]) -> f32 {
    let (chunks, rest) = levels.as_chunks::<64>();
    let add = |sums: [f32; 64], chunk: &[f32; 64]| std::array::from_fn(|at| sums[at] + chunk[at]);
    let sums = chunks.iter().fold([0.0; 64], add);
    sums.iter().chain(rest).sum::<f32>() / levels.len() as f32
}

/// Michaelis and Menten's curve, which keeps black and white.
#[inline(always)]
fn compress(level: f32, knee: f32) -> f32 {
    (WHITE + knee) * level / (level + knee + 1e-11)
}

impl Layer {
    /// Four recursive sweeps. Beyond the picture all is black.
    #[inline(always)]
    fn filter(&mut self, input: impl Iterator<Item = f32>, width: usize) {
        /// Without this floor the tails in black areas reach numbers that processors are slow with.
        const FLOOR: f32 = 1e-18;
        let total = 1.0 + self.leak + self.memory;
        let sharpness = 1.0 + total / (1.6 * self.reach_px * self.reach_px);
        let carry = sharpness - (sharpness * sharpness - 1.0).sqrt();
        let gain = (1.0 - carry).powi(4) / total;
        for (own, level) in self.output.iter_mut().zip(input) {
            *own = gain * (level + self.memory * *own) + FLOOR;
        }
        sweep_right_and_left(&mut self.output, width, carry);
        sweep_down_and_up(&mut self.output, width, carry);
    }
}

/// Adds to each level `carry` times the one before it in its row, in each direction in turn.
#[inline(always)]
fn sweep_right_and_left(levels: &mut [f32], width: usize, carry: f32) {
    /// A sweep along one row waits for each of its own steps, so several go together.
    const ROWS: usize = 8;
    let mut columns = vec![[0.0; ROWS]; width];
    for band in levels.chunks_mut(ROWS * width) {
        for (lane, row) in band.chunks_exact(width).take(ROWS).enumerate() {
            for (column, &level) in columns.iter_mut().zip(row) {
                column[lane] = level;
            }
        }
        let sweep = |last: [f32; ROWS], column: &mut [f32; ROWS]| {
            *column = std::array::from_fn(|lane| column[lane] + carry * last[lane]);
            *column
        };
        columns.iter_mut().fold([0.0; ROWS], sweep);
        columns.iter_mut().rfold([0.0; ROWS], sweep);
        for (lane, row) in band.chunks_exact_mut(width).take(ROWS).enumerate() {
            for (level, column) in row.iter_mut().zip(&columns) {
                *level = column[lane];
            }
        }
    }
}

/// Adds to each level `carry` times the one before it in its column, in each direction in turn.
#[inline(always)]
fn sweep_down_and_up(levels: &mut [f32], width: usize, carry: f32) {
    let mut rows = Vec::from_iter(levels.chunks_exact_mut(width));
    for _ in ["down", "up"] {
        for next in 1..rows.len() {
            let (before, after) = rows.split_at_mut(next);
            for (level, last) in after[0].iter_mut().zip(&*before[next - 1]) {
                *level += carry * last;
            }
        }
        rows.reverse();
    }
}

/// The filter for colour pictures: red, green and blue each go through cells of its own.
#[derive(Default)]
pub struct Retina {
    size_px: (u32, u32),
    colours: Vec<Parvo>,
}

impl Retina {
    /// What a picture comes to when it is held steady.
    pub fn settled(picture: &RgbaImage) -> RgbaImage {
        let mut retina = Self::default();
        for _ in 1..SETTLING_FRAMES {
            retina.step(picture);
        }
        retina.step(picture)
    }

    /// Forgets all earlier frames.
    pub fn reset(&mut self) {
        *self = Self::default();
    }

    /// The next frame, stretched from its least response to its greatest, as OpenCV does.
    pub fn step(&mut self, picture: &RgbaImage) -> RgbaImage {
        let (width, height) = picture.dimensions();
        if self.size_px != (width, height) {
            *self = Self {
                size_px: (width, height),
                colours: vec![Parvo::new(width as usize, height as usize); 3],
            };
        }
        let pixels = picture.as_chunks::<4>().0;
        let plane =
            |colour: usize| Vec::from_iter(pixels.iter().map(|pixel| f32::from(pixel[colour])));
        let mut planes = [0, 1, 2].map(plane);
        for (cells, levels) in self.colours.iter_mut().zip(&mut planes) {
            cells.step(levels);
        }
        let mut result = RgbaImage::new(width, height);
        stretch(&planes, result.as_chunks_mut().0);
        result
    }
}

/// Makes opaque pixels of the responses, with the least as black and the greatest as white.
#[multiversion::multiversion(targets = "simd")]
fn stretch(planes: &[Vec<f32>; 3], pixels: &mut [[u8; 4]]) {
    // No response lies below minus white, so these are positive.
    let raised = planes.iter().flatten().map(|response| response + WHITE);
    let [least, greatest] = least_and_greatest(raised).map(|raised| raised - WHITE);
    let gain = WHITE / (greatest - least).max(1e-3);
    let level = |response: f32| rounded_level((response - least) * gain);
    let [reds, greens, blues] = planes;
    let colours = reds.iter().zip(greens.iter().zip(blues));
    for (pixel, (&red, (&green, &blue))) in pixels.iter_mut().zip(colours) {
        *pixel = (level(red) | level(green) << 8 | level(blue) << 16 | 0xff00_0000).to_le_bytes();
    }
}
