//! Holding large-area flicker to three flashes a second.

use std::collections::VecDeque;
use std::sync::LazyLock;

use image::RgbaImage;

/// A swing is a rise or fall in light of this share of a wholly white window. Two make a flash.
const SWING: f32 = 0.1;
/// A limited swing stops this short, which allows for rounding to 8 bits.
const LIMITED_SWING: f32 = 0.09;
const MAX_SWINGS: usize = 6;
/// A second, and an allowance for percepts reaching the display unevenly.
const PERIOD_S: f64 = 1.05;
/// The whole window and nine overlapping quarters, so that halves in antiphase do not cancel.
const REGIONS: usize = 10;

/// The light of each sRGB level.
static LIGHT: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|level| match level as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        code => ((code + 0.055) / 1.055).powf(2.4),
    })
});

#[derive(Default)]
struct Region {
    light: f32,
    is_rising: bool,
    /// The furthest that the light has gone since it last turned.
    extreme: f32,
    swings_s: VecDeque<f64>,
}

impl Region {
    /// How far `light` lies back from the extreme.
    fn reversal(&self, light: f32) -> f32 {
        if self.is_rising { self.extreme - light } else { light - self.extreme }
    }

    /// The share of the way to `light` that it may go.
    fn allowance(&mut self, light: f32, time_s: f64) -> f32 {
        // Time runs backward only when a replay is scrubbed.
        self.swings_s.retain(|&swing_s| (0.0..PERIOD_S).contains(&(time_s - swing_s)));
        let (from, to) = (self.reversal(self.light), self.reversal(light));
        let is_free = self.swings_s.len() < MAX_SWINGS || to <= LIMITED_SWING.max(from);
        if is_free { 1.0 } else { ((LIMITED_SWING - from) / (to - from)).max(0.0) }
    }

    fn show(&mut self, light: f32, time_s: f64) {
        self.light = light;
        if self.reversal(light) >= SWING {
            self.is_rising = !self.is_rising;
            self.swings_s.push_back(time_s);
        }
        if self.reversal(light) < 0.0 {
            self.extreme = light;
        }
    }
}

/// Watches a stream of percepts. One that would flash too soon is mixed with the one before,
/// rather than dropped, so that movement stays visible at a lower contrast.
#[derive(Default)]
pub(super) struct FlashLimiter {
    regions: [Region; REGIONS],
    shown: RgbaImage,
}

impl FlashLimiter {
    /// Returns whether it had to change the picture.
    pub fn limit(&mut self, picture: &mut RgbaImage, time_s: f64) -> bool {
        let mut lights = region_lights(picture);
        let allowances = self
            .regions
            .iter_mut()
            .zip(lights)
            .map(|(region, light)| region.allowance(light, time_s));
        let share = allowances.fold(1.0, f32::min);
        if share < 1.0 {
            mix(picture, &self.shown, share);
            lights = region_lights(picture);
        }
        self.regions.iter_mut().zip(lights).for_each(|(region, light)| region.show(light, time_s));
        self.shown.clone_from(picture);
        share < 1.0
    }
}

fn region_lights(picture: &RgbaImage) -> [f32; REGIONS] {
    const SAMPLES: u32 = 64;
    let mut sixteenths = [[0.0; 4]; 4];
    let at = |sample: u32, size_px: u32| (2 * sample + 1) * size_px / (2 * SAMPLES);
    for (row, column) in (0..SAMPLES).flat_map(|row| (0..SAMPLES).map(move |column| (row, column)))
    {
        let [red, green, blue, _] = picture
            [(at(column, picture.width()), at(row, picture.height()))]
            .0
            .map(|level| LIGHT[usize::from(level)]);
        sixteenths[(row * 4 / SAMPLES) as usize][(column * 4 / SAMPLES) as usize] +=
            0.2126 * red + 0.7152 * green + 0.0722 * blue;
    }
    let quarter = |index: usize| {
        sixteenths[index / 3..][..2].iter().flat_map(|row| &row[index % 3..][..2]).sum::<f32>()
    };
    let sum = |index| {
        if index < REGIONS - 1 { quarter(index) } else { sixteenths.as_flattened().iter().sum() }
    };
    std::array::from_fn(|index| sum(index) / (SAMPLES * SAMPLES) as f32)
}

/// Takes the picture only `share` of the way from `before`, in light.
fn mix(picture: &mut RgbaImage, before: &RgbaImage, share: f32) {
    const STEPS: usize = 4096;
    static LEVEL: LazyLock<[u8; STEPS]> = LazyLock::new(|| {
        std::array::from_fn(|step| {
            LIGHT
                .array_windows()
                .filter(|[a, b]| a.midpoint(*b) < step as f32 / (STEPS - 1) as f32)
                .count() as u8
        })
    });
    let (light_of, level_of) = (&*LIGHT, &*LEVEL);
    for (level, &earlier) in
        picture.iter_mut().zip(before.iter()).filter(|(level, earlier)| **level != **earlier)
    {
        let (from, to) = (light_of[usize::from(earlier)], light_of[usize::from(*level)]);
        *level = level_of[((from + (to - from) * share) * (STEPS - 1) as f32 + 0.5) as usize];
    }
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    /// Shows 5 s at 30 Hz. Returns the most flashes that the left half makes in any second, and
    /// how many frames were changed.
    fn flashes(is_white: impl Fn(u32, u32) -> bool) -> (f32, usize) {
        let (mut limiter, mut changed, mut swings) = (FlashLimiter::default(), 0, Vec::new());
        let (mut low, mut high, mut is_rising) = (0.0_f32, 0.0_f32, false);
        for frame in 0..150 {
            let mut picture = RgbaImage::from_fn(32, 32, |x, _| {
                Rgba([if is_white(frame, x) { 255 } else { 0 }; 4])
            });
            changed += usize::from(limiter.limit(&mut picture, f64::from(frame) / 30.0));
            let light = 0.5 * LIGHT[usize::from(picture[(0, 0)].0[0])];
            (low, high) = (low.min(light), high.max(light));
            // Each quarter in that half holds half of its light.
            let has_swung = if is_rising { high - light } else { light - low } >= 2.0 * SWING;
            if has_swung {
                (low, high, is_rising) = (light, light, !is_rising);
            }
            swings.push(u8::from(has_swung));
        }
        (
            f32::from(swings.windows(30).map(|second| second.iter().sum::<u8>()).max().unwrap())
                / 2.0,
            changed,
        )
    }

    #[test]
    fn a_strobe_is_held_to_three_flashes_a_second_even_in_antiphase() {
        for period in [2, 4, 6, 8] {
            assert_eq!(flashes(|frame, _| frame % period < period / 2).0, 3.0);
            assert_eq!(flashes(|frame, x| (frame % period < period / 2) == (x < 16)).0, 3.0);
        }
    }

    #[test]
    fn slow_flashes_and_small_ones_pass_untouched() {
        assert_eq!(flashes(|frame, _| frame % 12 < 6).1, 0);
        assert_eq!(flashes(|frame, x| frame % 2 == 0 && x < 2).1, 0);
    }
}
