//! An implant in one participant's eye: pictures go in, and percepts come out.

use glam::{DVec2, UVec2, Vec2};
use image::{DynamicImage, RgbaImage};

use super::encoder::Encoder;
use super::temporal::Temporal;
use super::thresholds::Thresholds;
use super::{Grid, Implant, Model, ProsthesisError, ProsthesisSettings, Retinotopy, Spatial, Time};
use crate::frame::{Eye, Rect, rounded_level};
use crate::inference::{Library, Provenance};

/// An implant in one participant's eye.
pub struct Prosthesis {
    /// The electrodes.
    pub implant: Implant,
    /// Whether the implant is driven by light that enters the eye, and not by a camera on the head.
    pub sees_with_eye: bool,
    encoder: Encoder,
    thresholds: Thresholds,
    temporal: Option<Temporal>,
    spatial: Spatial,
    /// The part of the retina that a percept covers.
    area_um: Rect,
    /// The width and height of a percept.
    side_px: u32,
}

impl Prosthesis {
    /// Works out every phosphene. The participant's id decides the implant's faults.
    pub fn new(
        settings: &ProsthesisSettings,
        eye: Eye,
        participant: &str,
        library: Library,
    ) -> Result<Self, ProsthesisError> {
        Self::for_display(settings, eye, participant, library, None)
    }

    /// A prosthesis whose percepts will be shrunk to `display_px`, if that is given. They are then
    /// no finer than it takes to shrink them without aliasing.
    pub fn for_display(
        settings: &ProsthesisSettings,
        eye: Eye,
        participant: &str,
        library: Library,
        display_px: Option<u32>,
    ) -> Result<Self, ProsthesisError> {
        settings.validate().map_err(ProsthesisError::Setting)?;
        let implant = settings.placed_implant(eye, |path| library.text(path))?;
        let encoder = Encoder::new(&settings.encoder(), settings.levels, library)?;

        let covered_um = implant.percept_um();
        let size_um = covered_um.size() + 2.0 * settings.margin_um(&implant);
        let area_um = Rect::around(covered_um.centre(), size_um);
        let width_um = area_um.size().max_element();
        let mut side_px = side_px(&settings.model, width_um / implant.pitch_um);
        if let Some(display_px) = display_px {
            // Samples that are one standard deviation apart catch all of a Gaussian's light.
            let fewest_px = (width_um / settings.finest_um(&implant)).ceil() as u32;
            side_px = side_px.min(fewest_px.max(1).next_multiple_of(display_px));
        }
        let grid = Grid::over_retina(&area_um, UVec2::splat(side_px));
        let spatial = Spatial::new(&implant, &settings.model, settings.rho_um, eye, &grid)?;

        let temporal = (settings.time != Time::default()).then(|| {
            // A raster's rows and columns are the array's own, however it is turned.
            let upright = implant.clone().placed(Vec2::ZERO, -settings.rotation_deg);
            Temporal::new(&settings.time, &upright, &mut settings.rng("raster", participant))
        });
        Ok(Self {
            sees_with_eye: settings.implant.sees_with_eye(),
            encoder,
            thresholds: Thresholds::new(settings, implant.names.len(), participant),
            temporal,
            spatial,
            area_um,
            side_px,
            implant,
        })
    }

    /// The encoder's network, if there is one.
    pub fn provenance(&self) -> Option<&Provenance> {
        self.encoder.provenance()
    }

    /// Where in the visual field the encoded picture lies, and where the percept does. The eye
    /// looks straight ahead, and +y is downward.
    pub fn fields_deg(&self) -> [Rect; 2] {
        [self.implant.percept_um(), self.area_um].map(field_deg)
    }

    /// How far out the furthest electrode is seen, across or down.
    pub fn reach_deg(&self) -> f32 {
        let reach_deg = |at_um: &Vec2| {
            let seen_deg = Retinotopy::Watson.seen_at_deg(at_um.as_dvec2());
            seen_deg.abs().max_element() as f32
        };
        self.implant.positions_um.iter().map(reach_deg).fold(0.0, f32::max)
    }

    /// The amplitudes for a picture that is laid over the implant.
    pub fn encode(&mut self, picture: &DynamicImage) -> Result<Vec<f32>, ProsthesisError> {
        self.encoder.encode(picture, &self.implant)
    }

    /// The nearest amplitudes that the implant can deliver.
    pub fn deliverable(&self, wanted: &[f32]) -> Vec<f32> {
        self.encoder.deliverable(wanted)
    }

    /// What the wearer sees while these amplitudes hold, from one time to another. Levels are sRGB
    /// codes, so equal steps of amplitude look about equal, and the gain is fixed.
    ///
    /// Each span follows the one before. To go back in time, [`reset`](Self::reset) first.
    pub fn percept(&mut self, amplitudes: &[f32], span_s: [f64; 2]) -> RgbaImage {
        let mut drive = self.thresholds.drive(amplitudes);
        if let Some(temporal) = &mut self.temporal {
            drive = temporal.over(drive, span_s);
        }
        let brightness = self.spatial.brightness_to_show(&drive);
        let mut picture = RgbaImage::new(self.side_px, self.side_px);
        to_grey(&brightness, 255.0 / self.spatial.white, &mut picture);
        picture
    }

    /// Forgets all earlier stimulation, so that the next percept starts from the dark.
    pub fn reset(&mut self) {
        if let Some(temporal) = &mut self.temporal {
            temporal.reset();
        }
    }
}

/// The side of a percept that is so many electrode pitches wide.
fn side_px(model: &Model, pitches: f32) -> u32 {
    match model {
        // The smooth model holds nothing finer, and the display stretches it smoothly.
        Model::Smooth(_) => (5.0 * pitches).clamp(64.0, 512.0) as u32,
        _ => (6.0 * pitches).clamp(256.0, 1024.0) as u32,
    }
}

/// The rectangle of the visual field, with +y downward, in which an area of the retina is seen.
fn field_deg(area_um: Rect) -> Rect {
    let centre_um = area_um.centre().as_dvec2();
    let half_um = (area_um.size() / 2.0).as_dvec2();
    let edge_deg = |direction: DVec2| {
        let seen_deg = Retinotopy::Watson.seen_at_deg(centre_um + direction * half_um);
        seen_deg.with_y(-seen_deg.y).as_vec2()
    };
    Rect::bounding([DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(edge_deg))
}

#[multiversion::multiversion(targets = "simd")]
fn to_grey(brightness: &[f32], gain: f32, rgba: &mut [u8]) {
    for (pixel, brightness) in rgba.as_chunks_mut().0.iter_mut().zip(brightness) {
        let level = rounded_level(brightness * gain);
        *pixel = ((level * 0x01_01_01) | 0xff00_0000).to_le_bytes();
    }
}
