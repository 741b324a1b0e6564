//! From a simplified image to electrode amplitudes, and from those to what the wearer sees.
//!
//! Places on the retina are in microns from the fovea. +x is seen to the right, and +y downward.

mod amplitudes;
mod encoder;
mod grid;
mod implant;
mod scoreboard;

pub use encoder::{Encoder, EncoderKind};
use glam::{UVec2, Vec2};
pub use grid::{Grid, MAX_SAMPLES};
use image::RgbaImage;
pub use implant::{Implant, ImplantKind};
use schemars::JsonSchema;
pub use scoreboard::Scoreboard;
use serde::{Deserialize, Serialize};

use crate::files::require_within;

/// The side of the percept that fills the window.
const PERCEPT_PX: u32 = 256;

/// An implant, and how its stimulation looks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProsthesisSettings {
    /// The device.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub implant: ImplantKind,
    /// The standard deviation of a phosphene, on the retina.
    pub rho_um: f32,
    /// What decides the amplitudes.
    pub encoder: EncoderKind,
}

impl Default for ProsthesisSettings {
    fn default() -> Self {
        Self { implant: ImplantKind::Prima, rho_um: 50.0, encoder: EncoderKind::Neural }
    }
}

impl ProsthesisSettings {
    pub(crate) fn validate(&self) -> Result<(), String> {
        require_within("rho_um", self.rho_um.into(), 5.0..=1000.0)
    }
}

/// For a methods section.
impl std::fmt::Display for ProsthesisSettings {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "PRIMA under the scoreboard model, with a rho of {} µm", self.rho_um)
    }
}

/// An implant whose percept is stretched over the window.
pub struct Prosthesis {
    /// The electrodes.
    pub implant: Implant,
    scoreboard: Scoreboard,
    /// Takes brightness to an sRGB level. It is fixed, and all electrodes fully on is white.
    gain: f32,
}

impl Prosthesis {
    /// Works out every phosphene.
    pub fn new(settings: &ProsthesisSettings) -> Self {
        let implant = Implant::new(settings.implant);
        let bounds = implant.bounds_um();
        let window_um = crate::frame::Rect::around(
            bounds.centre(),
            bounds.size() + Vec2::splat(implant.pitch_um),
        );
        let grid = Grid::over_retina(&window_um, UVec2::splat(PERCEPT_PX));
        let scoreboard = Scoreboard::new(&implant.positions_um, settings.rho_um, &grid);
        Self {
            gain: 255.0 / Scoreboard::white(&implant.positions_um, settings.rho_um),
            implant,
            scoreboard,
        }
    }

    /// What the wearer sees. Levels are sRGB codes, so equal steps of pulse width look about equal.
    pub fn percept(&self, amplitudes: &[f32]) -> RgbaImage {
        let mut picture = RgbaImage::new(PERCEPT_PX, PERCEPT_PX);
        to_grey(&self.scoreboard.brightness(amplitudes), self.gain, &mut picture);
        picture
    }
}

#[multiversion::multiversion(targets = "simd")]
fn to_grey(brightness: &[f32], gain: f32, rgba: &mut [u8]) {
    /// Adding this leaves a small number, rounded, in the low bits. Unlike a cast, it vectorises.
    const ROUNDER: f32 = (1 << 23) as f32;
    for (pixel, brightness) in rgba.as_chunks_mut().0.iter_mut().zip(brightness) {
        let level = ((brightness * gain).clamp(0.0, 255.0) + ROUNDER).to_bits() & 0xff;
        *pixel = ((level * 0x01_01_01) | 0xff00_0000).to_le_bytes();
    }
}
