//! The retina's parvocellular channel (Benoit et al. 2010), as OpenCV computes it at its defaults.
//! It evens out the light, and keeps detail.

use image::RgbaImage;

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
    /// In pixels.
    reach: f32,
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
        let layer =
            |leak, memory, reach| Layer { leak, memory, reach, output: vec![0.0; width * height] };
        let fine = layer(0.0, 0.9, 0.53);
        Self {
            width,
            receptors: fine.clone(),
            horizontal: layer(0.01, 0.5, 7.0),
            surrounds: [fine.clone(), fine],
        }
    }

    /// Replaces a frame's levels, from 0 to 255, with ON minus OFF. OpenCV gives the z-scores of that.
    pub fn step(&mut self, levels: &mut [f32]) {
        step(self, levels);
    }
}

#[multiversion::multiversion(targets = "simd")]
fn step(cells: &mut Parvo, levels: &mut [f32]) {
    let Parvo { width, receptors, horizontal, surrounds: [on, off] } = cells;
    // Partial sums keep single precision exact enough, and vectorise.
    let (lanes, rest) = levels.as_chunks::<64>();
    let sums = lanes
        .iter()
        .fold([0.0; 64], |sums: [f32; 64], lane| std::array::from_fn(|at| sums[at] + lane[at]));
    let mean = sums.iter().chain(rest).sum::<f32>() / levels.len() as f32;
    let knee = WHITE * (1.0 - SENSITIVITY);
    receptors.filter(
        levels
            .iter()
            .zip(&horizontal.output)
            .map(|(&level, around)| compress(level, around + knee * mean)),
        *width,
    );
    horizontal.filter(receptors.output.iter().copied(), *width);
    let contrasts =
        receptors.output.iter().zip(&horizontal.output).map(|(own, around)| own - around);
    on.filter(contrasts.clone().map(|contrast| contrast.max(0.0)), *width);
    off.filter(contrasts.clone().map(|contrast| (-contrast).max(0.0)), *width);
    for ((level, contrast), (on, off)) in
        levels.iter_mut().zip(contrasts).zip(on.output.iter().zip(&off.output))
    {
        let response =
            compress(contrast.abs(), SENSITIVITY * if contrast > 0.0 { on } else { off } + knee);
        *level = (WHITE * response / (response + WHITE)).copysign(contrast);
    }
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
        /// A sweep along one row waits for each of its own steps, so several go together.
        const ROWS: usize = 8;
        /// Without it the tails in black areas reach numbers that processors are slow with.
        const FLOOR: f32 = 1e-18;
        let total = 1.0 + self.leak + self.memory;
        let sharpness = 1.0 + total / (1.6 * self.reach * self.reach);
        let carry = sharpness - (sharpness * sharpness - 1.0).sqrt();
        let gain = (1.0 - carry).powi(4) / total;
        self.output
            .iter_mut()
            .zip(input)
            .for_each(|(own, level)| *own = gain * (level + self.memory * *own) + FLOOR);
        let mut columns = vec![[0.0; ROWS]; width];
        for band in self.output.chunks_mut(ROWS * width) {
            for (lane, row) in band.chunks_exact(width).take(ROWS).enumerate() {
                columns.iter_mut().zip(row).for_each(|(column, &level)| column[lane] = level);
            }
            let sweep = |last: [f32; ROWS], column: &mut [f32; ROWS]| {
                *column = std::array::from_fn(|lane| column[lane] + carry * last[lane]);
                *column
            };
            columns.iter_mut().fold([0.0; ROWS], sweep);
            columns.iter_mut().rfold([0.0; ROWS], sweep);
            for (lane, row) in band.chunks_exact_mut(width).take(ROWS).enumerate() {
                row.iter_mut().zip(&columns).for_each(|(level, column)| *level = column[lane]);
            }
        }
        let mut rows = Vec::from_iter(self.output.chunks_exact_mut(width));
        for _ in ["down", "up"] {
            for next in 1..rows.len() {
                let (before, after) = rows.split_at_mut(next);
                after[0]
                    .iter_mut()
                    .zip(&*before[next - 1])
                    .for_each(|(level, last)| *level += carry * last);
            }
            rows.reverse();
        }
    }
}

/// Red, green and blue, each through cells of its own.
#[derive(Default)]
pub struct Retina {
    size_px: (u32, u32),
    colours: Vec<Parvo>,
}

impl Retina {
    /// What a picture comes to when it is held steady.
    pub fn settled(picture: &RgbaImage) -> RgbaImage {
        let mut retina = Self::default();
        (0..SETTLING_FRAMES).fold(RgbaImage::default(), |_, _| retina.step(picture))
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
        let planes = [0, 1, 2].map(|colour| {
            let mut levels = Vec::from_iter(
                picture.as_chunks::<4>().0.iter().map(|pixel| f32::from(pixel[colour])),
            );
            self.colours[colour].step(&mut levels);
            levels
        });
        let mut result = RgbaImage::new(width, height);
        stretch(&planes, result.as_chunks_mut().0);
        result
    }
}

#[multiversion::multiversion(targets = "simd")]
fn stretch([reds, greens, blues]: &[Vec<f32>; 3], pixels: &mut [[u8; 4]]) {
    // Positive numbers order as their bits do, and whole numbers vectorise.
    let bits =
        [reds, greens, blues].map(|plane| plane.iter().map(|level| (level + WHITE).to_bits()));
    let (least, most) = bits
        .into_iter()
        .flatten()
        .fold((u32::MAX, 0), |(least, most), bits| (least.min(bits), most.max(bits)));
    let [least, most] = [least, most].map(|bits| f32::from_bits(bits) - WHITE);
    let level = |response: f32| {
        crate::frame::rounded_level((response - least) * (WHITE / (most - least).max(1e-3)))
    };
    for (pixel, (&red, (&green, &blue))) in
        pixels.iter_mut().zip(reds.iter().zip(greens.iter().zip(blues)))
    {
        *pixel = (level(red) | level(green) << 8 | level(blue) << 16 | 0xff00_0000).to_le_bytes();
    }
}
