//! WCAG's two definitions of a swing, which it calls a transition.

use glam::{Vec2, Vec3};
use palette::Srgb;

/// A pixel in sRGB, with its alpha.
pub(super) type Colour = [u8; 4];

/// A way in which a pixel can swing.
pub(super) trait Rule {
    /// What the rule needs to know of a colour.
    type Measure: Copy;

    fn measure(&self, colour: Colour) -> Self::Measure;

    /// Orders colours from one end of a swing to the other.
    fn level(measure: Self::Measure) -> f32;

    /// Whether going from one colour to another is a swing in the given direction.
    fn is_swing(from: Self::Measure, to: Self::Measure, is_rise: bool) -> bool;
}

/// The light of each sRGB level, from 0 to 1.
struct Light([f32; 256]);

impl Light {
    fn new() -> Self {
        Self(std::array::from_fn(|level| Srgb::new(level as u8, 0, 0).into_linear().red))
    }

    #[inline]
    fn of(&self, [red, green, blue, _]: Colour) -> Vec3 {
        Vec3::from([red, green, blue].map(|level| self.0[usize::from(level)]))
    }
}

/// A change in relative luminance of a tenth or more, with its darker end under 0.8.
pub(super) struct General(Light);

impl General {
    const SWING: f32 = 0.1;
    const DARKER_BELOW: f32 = 0.8;
    /// A swing that is held back stops here, which leaves room for rounding to 8 bits.
    const HELD_SWING: f32 = 0.09;
    const LUMINANCE_WEIGHTS: Vec3 = Vec3::new(0.2126, 0.7152, 0.0722);

    pub fn new() -> Self {
        Self(Light::new())
    }

    /// Goes from `before` toward `wanted`, but not so far from the luminance `extreme` as to swing.
    pub fn short_of_a_swing(&self, extreme: f32, before: Colour, wanted: Colour) -> Colour {
        let step = self.measure(wanted) - self.measure(before);
        let gone = (self.measure(before) - extreme) * step.signum();
        let share = ((Self::HELD_SWING - gone) / step.abs().max(1e-6)).clamp(0.0, 1.0);
        let light = self.0.of(before).lerp(self.0.of(wanted), share);
        let mixed = Srgb::<u8>::from_linear(palette::LinSrgb::new(light.x, light.y, light.z));
        [mixed.red, mixed.green, mixed.blue, wanted[3]]
    }
}

impl Rule for General {
    /// The relative luminance.
    type Measure = f32;

    #[inline]
    fn measure(&self, colour: Colour) -> f32 {
        self.0.of(colour).dot(Self::LUMINANCE_WEIGHTS)
    }

    #[inline]
    fn level(luminance: f32) -> f32 {
        luminance
    }

    #[inline]
    fn is_swing(from: f32, to: f32, is_rise: bool) -> bool {
        let change = if is_rise { to - from } else { from - to };
        change >= Self::SWING && from.min(to) < Self::DARKER_BELOW
    }
}

/// A change to or from a saturated red. WCAG 2.0 measures its size by the excess of red, and
/// WCAG 2.2 by chromaticity; either is enough here.
pub(super) struct Red(Light);

impl Red {
    const SATURATED_SHARE: f32 = 0.8;
    const EXCESS_SWING: f32 = 20.0 / 320.0;
    const CHROMATICITY_SWING: f32 = 0.2;

    pub fn new() -> Self {
        Self(Light::new())
    }
}

#[inline]
fn red_share(light: Vec3) -> f32 {
    light.x / light.element_sum()
}

#[inline]
fn excess_of_red(light: Vec3) -> f32 {
    (light.x - light.y - light.z).max(0.0)
}

/// The coordinates u' and v' of the CIE 1976 diagram.
fn chromaticity(light: Vec3) -> Vec2 {
    let x = light.dot(Vec3::new(0.4124, 0.3576, 0.1805));
    let y = light.dot(General::LUMINANCE_WEIGHTS);
    let z = light.dot(Vec3::new(0.0193, 0.1192, 0.9505));
    Vec2::new(4.0 * x, 9.0 * y) / (x + 15.0 * y + 3.0 * z)
}

impl Rule for Red {
    /// The light of each channel.
    type Measure = Vec3;

    /// Black has no hue, and counts as the darkest grey.
    #[inline]
    fn measure(&self, colour: Colour) -> Vec3 {
        self.0.of(colour) + 1e-7
    }

    #[inline]
    fn level(light: Vec3) -> f32 {
        red_share(light) + excess_of_red(light)
    }

    #[inline]
    fn is_swing(from: Vec3, to: Vec3, is_rise: bool) -> bool {
        let is_saturated = |light: Vec3| light.x >= Self::SATURATED_SHARE * light.element_sum();
        (is_saturated(from) || is_saturated(to))
            && (Self::level(to) > Self::level(from)) == is_rise
            && ((excess_of_red(to) - excess_of_red(from)).abs() > Self::EXCESS_SWING
                || chromaticity(to).distance(chromaticity(from)) > Self::CHROMATICITY_SWING)
    }
}
