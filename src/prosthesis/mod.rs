//! From a simplified image to electrode amplitudes, and from those to what the wearer sees.
//!
//! Places on the retina are in microns from the fovea. +x is seen to the right, and +y downward.
//! [`Prosthesis`] takes pictures, as a condition does. [`Spatial`] takes amplitudes, as
//! pulse2percept does:
//!
//! ```
//! use phosnav::frame::Eye;
//! use phosnav::prosthesis::{Axons, Grid, ImplantKind, Model, Retinotopy, Spatial};
//!
//! let implant = ImplantKind::Argus2.build(Eye::Right, |_| unreachable!("it needs no file"))?;
//! let grid = Grid::over_field([-15.0, 15.0], [-10.0, 10.0], 0.5, Retinotopy::Watson)?;
//! let model = Model::AxonMap(Axons { lambda_um: 800.0, ..Axons::default() });
//! let spatial = Spatial::new(&implant, &model, Some(150.0), Eye::Right, &grid)?;
//!
//! // Building is slow, and each frame is then quick.
//! let amplitudes = Vec::from_iter(implant.names.iter().map(|name| f32::from(name == "B9")));
//! let brightness = spatial.brightness(&amplitudes);
//!
//! // B9 is seen 7.5 degrees to the right and 3 up, and its streak stays above the horizontal.
//! let rows = Vec::from_iter(brightness.chunks(grid.size.x as usize));
//! assert!(rows[14][45] > 0.9 && rows[21..].concat().iter().all(|&level| level < 0.01));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod amplitudes;
mod devices;
mod encoder;
mod grid;
mod implant;
mod retinotopy;
mod settings;
mod spatial;
mod temporal;

pub use devices::{ImplantKind, Lattice};
pub use encoder::EncoderKind;
use glam::{DVec2, UVec2};
pub use grid::{Grid, MAX_SAMPLES};
use image::{DynamicImage, RgbaImage};
pub use implant::{Implant, MAX_ELECTRODES, deliverable};
use rand::RngExt;
use rand::seq::SliceRandom;
pub use retinotopy::Retinotopy;
pub use settings::{Geometry, ProsthesisSettings};
pub use spatial::{Axons, Blobs, Model, Smooth, Spatial, Tone, bundle_deg};
pub use temporal::{Adaptation, Pattern, Raster, Time, approach, photovoltaic_response};

use self::encoder::Encoder;
use self::temporal::Temporal;
use crate::frame::{Eye, Rect};
use crate::inference::{Library, Provenance};

/// An implant in one participant's eye.
pub struct Prosthesis {
    /// The electrodes.
    pub implant: Implant,
    /// Whether light that enters the eye drives it, and not a camera on the head.
    pub sees_with_eye: bool,
    encoder: Encoder,
    /// The amplitude at which each electrode's phosphene begins. That of a dead one is 1.
    thresholds: Vec<f32>,
    temporal: Option<Temporal>,
    spatial: Spatial,
    /// What its percept covers.
    area_um: Rect,
    side_px: u32,
}

impl Prosthesis {
    /// Works out every phosphene.
    pub fn new(
        settings: &ProsthesisSettings,
        eye: Eye,
        participant: &str,
        library: Library,
    ) -> anyhow::Result<Self> {
        settings.validate().map_err(anyhow::Error::msg)?;
        let implant = settings.placed_implant(eye, |path| library.text(path))?;
        let area_um = Rect::around(
            implant.percept_um().centre(),
            implant.percept_um().size() + 2.0 * settings.margin_um(&implant),
        );
        let pitches = area_um.size().max_element() / implant.pitch_um;
        let side_px = match settings.model {
            // It holds nothing finer, and the display stretches it smoothly.
            Model::Smooth(_) => (5.0 * pitches).clamp(64.0, 512.0),
            _ => (6.0 * pitches).clamp(256.0, 1024.0),
        } as u32;
        let grid = Grid::over_retina(&area_um, UVec2::splat(side_px));
        let rng = |purpose| {
            crate::frame::seed::rng(settings.seed, &format!("{purpose} of {participant}"), 0)
        };
        let normal = rng("thresholds").sample_iter::<f32, _>(rand_distr::StandardNormal);
        let mut thresholds = Vec::from_iter(
            normal
                .take(implant.names.len())
                .map(|z| (settings.threshold + settings.threshold_sd * z).clamp(0.0, 1.0)),
        );
        // One order for all rates, so that a higher one only adds to the dead.
        let mut order = Vec::from_iter(0..thresholds.len());
        order.shuffle(&mut rng("dropout"));
        order[..(settings.dropout * order.len() as f32).round() as usize]
            .iter()
            .for_each(|&dead| thresholds[dead] = 1.0);
        Ok(Self {
            sees_with_eye: settings.implant.sees_with_eye(),
            encoder: Encoder::new(&settings.encoder(), settings.levels, library)?,
            thresholds,
            temporal: (settings.time != Time::default()).then(|| {
                Temporal::new(
                    &settings.time,
                    &implant.clone().placed(glam::Vec2::ZERO, -settings.rotation_deg),
                    &mut rng("raster"),
                )
            }),
            spatial: Spatial::new(&implant, &settings.model, settings.rho_um, eye, &grid)
                .map_err(anyhow::Error::msg)?,
            side_px,
            area_um,
            implant,
        })
    }

    /// The encoder's network, if it has one.
    pub fn provenance(&self) -> Option<&Provenance> {
        self.encoder.provenance()
    }

    /// Where the picture that it takes lies, and where its percept does, for an eye that looks
    /// straight ahead and with +y downward.
    pub fn fields_deg(&self) -> [Rect; 2] {
        [self.implant.percept_um(), self.area_um].map(Self::field_deg)
    }

    /// How far out its furthest electrode is seen, across or down.
    pub fn reach_deg(&self) -> f32 {
        let seen_deg = self
            .implant
            .positions_um
            .iter()
            .map(|at_um| Retinotopy::Watson.seen_at_deg(at_um.as_dvec2()));
        seen_deg.map(|deg| deg.abs().max_element() as f32).fold(0.0, f32::max)
    }

    fn field_deg(area_um: Rect) -> Rect {
        let [centre_um, half_um] = [area_um.centre(), area_um.size() / 2.0].map(|um| um.as_dvec2());
        let edges = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y];
        Rect::bounding(edges.map(|edge| {
            (Retinotopy::Watson.seen_at_deg(centre_um + edge * half_um) * DVec2::new(1.0, -1.0))
                .as_vec2()
        }))
    }

    /// The amplitudes for a picture that is laid over the implant.
    pub fn encode(&mut self, picture: &DynamicImage) -> anyhow::Result<Vec<f32>> {
        self.encoder.encode(picture, &self.implant)
    }

    /// What the wearer sees while these amplitudes hold, from one time to another. Levels are sRGB
    /// codes, so equal steps of amplitude look about equal, and the gain is fixed.
    pub fn percept(&mut self, amplitudes: &[f32], span_s: [f64; 2]) -> RgbaImage {
        let above = |(amplitude, threshold): (&f32, &f32)| {
            if amplitude > threshold { (amplitude - threshold) / (1.0 - threshold) } else { 0.0 }
        };
        let mut drive = Vec::from_iter(amplitudes.iter().zip(&self.thresholds).map(above));
        if let Some(temporal) = &mut self.temporal {
            drive = temporal.over(drive, span_s);
        }
        let mut picture = RgbaImage::new(self.side_px, self.side_px);
        to_grey(&self.spatial.brightness(&drive), 255.0 / self.spatial.white, &mut picture);
        picture
    }
}

#[multiversion::multiversion(targets = "simd")]
fn to_grey(brightness: &[f32], gain: f32, rgba: &mut [u8]) {
    for (pixel, brightness) in rgba.as_chunks_mut().0.iter_mut().zip(brightness) {
        let level = crate::frame::rounded_level(brightness * gain);
        *pixel = ((level * 0x01_01_01) | 0xff00_0000).to_le_bytes();
    }
}

#[cfg(test)]
mod tests;
