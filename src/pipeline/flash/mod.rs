//! Holding flicker under the general and red flash thresholds of WCAG 2.2.
//!
//! A pixel flashes while it has swung more than six times in the last second. That is allowed as
//! long as the flashing pixels cover little of every 10 degree field. Where they would cover more,
//! the swings past the sixth are held just short of counting. No other pixel is touched.

mod fields;
mod rules;

use image::RgbaImage;

use self::fields::Fields;
use self::rules::{Colour, General, Red, Rule};

/// Two opposite swings make a flash, and three flashes a second are allowed.
const MAX_SWINGS: usize = 6;
/// A hair under a second, so that exactly three flashes a second pass whatever the rounding.
const PERIOD_MS: u32 = 998;

/// Where one pixel has been heading under one rule.
#[derive(Clone, Copy)]
struct Trend<M> {
    /// The furthest that the pixel has gone since it last swung.
    extreme: M,
    is_rising: bool,
}

impl<M: Copy> Trend<M> {
    /// Takes a colour in, unless it is a swing. Returns whether it did.
    #[inline]
    fn carry_on<R: Rule<Measure = M>>(&mut self, measure: M) -> bool {
        if R::is_swing(self.extreme, measure, !self.is_rising) {
            return false;
        }
        let goes_further = (R::level(measure) > R::level(self.extreme)) == self.is_rising;
        self.extreme = std::hint::select_unpredictable(goes_further, measure, self.extreme);
        true
    }
}

/// When each of a pixel's latest swings stops counting, the oldest first.
type Expiries = [u32; MAX_SWINGS];

/// The recent past of every pixel under one rule.
struct Watch<R: Rule> {
    rule: R,
    trends: Vec<Trend<R::Measure>>,
    expiries_ms: Vec<Expiries>,
}

impl<R: Rule> Watch<R> {
    fn new(rule: R, shown: &[Colour]) -> Self {
        let at_rest = |&colour| Trend { extreme: rule.measure(colour), is_rising: false };
        let trends = shown.iter().map(at_rest).collect();
        Self { rule, trends, expiries_ms: vec![Expiries::default(); shown.len()] }
    }

    /// Lets each changed pixel that does not swing carry its trend on, and lists those that swing.
    /// Nearly all of the limiter's time is spent here.
    fn follow(&mut self, shown: &[Colour], picture: &[Colour], swinging: &mut Vec<usize>) {
        let pixels = shown.iter().zip(picture).zip(&mut self.trends).enumerate();
        for (pixel, ((before, &colour), trend)) in pixels {
            if *before != colour && !trend.carry_on::<R>(self.rule.measure(colour)) {
                swinging.push(pixel);
            }
        }
    }

    /// If a colour would be a swing too many, until when the pixel would then count as flashing.
    fn excess_until_ms(&self, pixel: usize, colour: Colour, now_ms: u32) -> Option<u32> {
        let Trend { extreme, is_rising } = self.trends[pixel];
        let is_swing = R::is_swing(extreme, self.rule.measure(colour), !is_rising);
        let oldest_ms = self.expiries_ms[pixel][0];
        (is_swing && oldest_ms > now_ms).then_some(oldest_ms)
    }

    /// Takes note of a colour that is shown.
    fn show(&mut self, pixel: usize, colour: Colour, now_ms: u32) {
        let trend = &mut self.trends[pixel];
        let measure = self.rule.measure(colour);
        if !trend.carry_on::<R>(measure) {
            *trend = Trend { extreme: measure, is_rising: !trend.is_rising };
            let expiries_ms = &mut self.expiries_ms[pixel];
            expiries_ms.copy_within(1.., 0);
            expiries_ms[MAX_SWINGS - 1] = now_ms + PERIOD_MS;
        }
    }
}

/// Watches a stream of percepts, and lowers the contrast of flicker that would be dangerous.
pub(super) struct FlashLimiter {
    field_deg: f32,
    memory: Option<Memory>,
}

impl FlashLimiter {
    /// A limiter for pictures that are shown over a square of `field_deg`.
    pub fn new(field_deg: f32) -> Self {
        Self { field_deg, memory: None }
    }

    /// Forgets all earlier pictures.
    pub fn reset(&mut self) {
        self.memory = None;
    }

    /// Softens the picture where it must. Returns whether it had to.
    pub fn limit(&mut self, picture: &mut RgbaImage, time_s: f64) -> bool {
        let now_ms = (time_s * 1000.0).round() as u32;
        let size_px = picture.dimensions();
        self.memory.take_if(|memory| memory.size_px != size_px);
        let memory = self.memory.get_or_insert_with(|| Memory::new(size_px, self.field_deg));
        memory.limit(picture.as_chunks_mut().0, now_ms)
    }
}

/// What has been shown, for pictures of one size.
struct Memory {
    size_px: (u32, u32),
    fields: Fields,
    shown: Vec<Colour>,
    general: Watch<General>,
    /// Grey cannot flash red, so the watch for red begins with the first coloured picture.
    red: Option<Watch<Red>>,
    /// Until when each pixel counts as flashing.
    flashes_until_ms: Vec<u32>,
}

impl Memory {
    /// The display is black before the first percept.
    fn new(size_px: (u32, u32), field_deg: f32) -> Self {
        let shown = vec![[0, 0, 0, u8::MAX]; size_px.0 as usize * size_px.1 as usize];
        Self {
            size_px,
            fields: Fields::new(size_px.into(), field_deg),
            general: Watch::new(General::new(), &shown),
            red: None,
            flashes_until_ms: vec![0; shown.len()],
            shown,
        }
    }

    fn limit(&mut self, picture: &mut [Colour], now_ms: u32) -> bool {
        if self.red.is_none() && has_colour(picture) {
            self.red = Some(Watch::new(Red::new(), &self.shown));
        }
        // A pixel that one rule holds back may leave the other's extreme a little beyond what was
        // shown. That only makes the other rule count its next swing sooner.
        let mut swinging = Vec::new();
        self.general.follow(&self.shown, picture, &mut swinging);
        if let Some(red) = &mut self.red {
            red.follow(&self.shown, picture, &mut swinging);
            swinging.sort_unstable();
            swinging.dedup();
        }
        let (in_excess, allowed): (Vec<_>, Vec<_>) = swinging
            .into_iter()
            .partition(|&pixel| self.flash_ends_ms(pixel, picture[pixel], now_ms).is_some());
        for pixel in allowed {
            self.show(pixel, picture[pixel], now_ms);
        }
        let has_acted = !in_excess.is_empty() && self.hold_back(&in_excess, picture, now_ms);
        self.shown.copy_from_slice(picture);
        has_acted
    }

    /// Softens those of the pixels with a swing too many that lie in an overfull field. Returns
    /// whether there were any.
    fn hold_back(&mut self, in_excess: &[usize], picture: &mut [Colour], now_ms: u32) -> bool {
        let is_flashing = |pixel: &usize| self.flashes_until_ms[*pixel] > now_ms;
        let flashing = (0..picture.len()).filter(is_flashing);
        let joining = in_excess.iter().copied().filter(|pixel| !is_flashing(pixel));
        let overfull = self.fields.overfull(flashing.chain(joining));
        let mut has_acted = false;
        for &pixel in in_excess {
            if overfull.as_ref().is_some_and(|overfull| self.fields.is_in(overfull, pixel)) {
                has_acted = true;
                picture[pixel] = self.softened(pixel, picture[pixel], now_ms);
            }
            if let Some(ends_ms) = self.flash_ends_ms(pixel, picture[pixel], now_ms) {
                self.flashes_until_ms[pixel] = self.flashes_until_ms[pixel].max(ends_ms);
            }
            self.show(pixel, picture[pixel], now_ms);
        }
        has_acted
    }

    /// Until when a colour would make the pixel count as flashing, under either rule.
    fn flash_ends_ms(&self, pixel: usize, colour: Colour, now_ms: u32) -> Option<u32> {
        let general = self.general.excess_until_ms(pixel, colour, now_ms);
        let red = self.red.as_ref().and_then(|red| red.excess_until_ms(pixel, colour, now_ms));
        general.max(red)
    }

    /// The colour nearest to the wanted one that is no swing too many.
    fn softened(&self, pixel: usize, wanted: Colour, now_ms: u32) -> Colour {
        let before = self.shown[pixel];
        let extreme = self.general.trends[pixel].extreme;
        let softened = self.general.rule.short_of_a_swing(extreme, before, wanted);
        if self.flash_ends_ms(pixel, softened, now_ms).is_some() { before } else { softened }
    }

    fn show(&mut self, pixel: usize, colour: Colour, now_ms: u32) {
        self.general.show(pixel, colour, now_ms);
        if let Some(red) = &mut self.red {
            red.show(pixel, colour, now_ms);
        }
    }
}

fn has_colour(picture: &[Colour]) -> bool {
    // Without an early way out, this loop vectorises.
    let differences = picture.iter().map(|[red, green, blue, _]| (red ^ green) | (red ^ blue));
    differences.fold(0, |any, difference| any | difference) != 0
}

#[cfg(test)]
mod tests;
