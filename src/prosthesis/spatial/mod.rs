//! How stimulation looks in space.

mod axon_map;
mod bundles;
mod smooth;
mod spread;

pub use bundles::bundle_deg;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use smooth::{Smooth, Tone};

use self::axon_map::{AxonMap, blend_meridian};
use self::smooth::LowPass;
use self::spread::{Spread, gaussian};
use super::implant::index_of;
use super::{Grid, Implant};
use crate::files::require_within;
use crate::frame::Eye;

/// How stimulation looks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Model {
    /// A round Gaussian phosphene for each electrode. Neighbours add up.
    #[default]
    Scoreboard,
    /// Phosphenes that streak along the nerve fibres.
    AxonMap(Axons),
    /// One Gaussian blob in each electrode's cell. Neighbours do not add up.
    Blobs(Blobs),
    /// No dots, but a blurred picture.
    Smooth(Smooth),
}

/// The axon map's own settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Axons {
    /// The standard deviation of a streak, along the fibre.
    pub lambda_um: f32,
    /// The width of the blur over the horizontal meridian, or 0 for none.
    pub meridian_blend_deg: f32,
}

impl Default for Axons {
    fn default() -> Self {
        Self { lambda_um: 500.0, meridian_blend_deg: 0.0 }
    }
}

/// The blobs' own settings.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Blobs {
    /// The size of the dimmest blob, as a share of the brightest's.
    pub dim_size: f32,
}

impl Default for Blobs {
    fn default() -> Self {
        Self { dim_size: 0.5 }
    }
}

impl Model {
    /// The phosphenes' usual standard deviation, if it has phosphenes. At half the pitch they just merge.
    pub fn usual_rho_um(&self, implant: &Implant) -> Option<f32> {
        match self {
            Self::Scoreboard | Self::AxonMap(_) => Some(implant.pitch_um / 2.0),
            Self::Blobs(_) => Some(implant.pitch_um / 4.0),
            Self::Smooth(_) => None,
        }
    }

    /// Finds the first setting that is out of bounds.
    pub fn validate(&self, rho_um: Option<f32>) -> Result<(), String> {
        rho_um.map_or(Ok(()), |um| require_within("rho_um", um.into(), 0.25..=25_000.0))?;
        match self {
            Self::Scoreboard => Ok(()),
            Self::AxonMap(axons) => {
                require_within("lambda_um", axons.lambda_um.into(), 10.0..=10_000.0).and(
                    require_within(
                        "meridian_blend_deg",
                        axons.meridian_blend_deg.into(),
                        0.0..=10.0,
                    ),
                )
            }
            Self::Blobs(blobs) => require_within("dim_size", blobs.dim_size.into(), 0.125..=1.0),
            Self::Smooth(_) if rho_um.is_some() => {
                Err("rho_um has no effect on the smooth model; unset it".into())
            }
            Self::Smooth(smooth) => smooth.validate(),
        }
    }
}

enum Built {
    Scoreboard(Spread),
    /// With the elevations of the first and last row, the number of columns and the blend's width.
    AxonMap(AxonMap, [f64; 2], usize, f64),
    /// Each sample's electrode, and its distance squared over minus two rho squared.
    Blobs(Vec<(usize, f32)>, f32),
    Smooth(LowPass),
}

/// A model of one implant on one grid, worked out once for many frames.
pub struct Spatial {
    built: Built,
    /// The brightness that is shown as white: that of the brightest electrode when all are at 1.
    pub white: f32,
}

impl Spatial {
    /// Without `rho_um`, phosphenes have the model's usual size.
    pub fn new(
        implant: &Implant,
        model: &Model,
        rho_um: Option<f32>,
        eye: Eye,
        grid: &Grid,
    ) -> Result<Self, String> {
        model.validate(rho_um)?;
        let (positions_um, rho_um) =
            (&implant.positions_um, rho_um.or(model.usual_rho_um(implant)).unwrap_or_default());
        let built = match model {
            Model::Scoreboard => {
                Built::Scoreboard(Spread::new(positions_um, &gaussian(rho_um), &grid.points_um)?)
            }
            Model::AxonMap(axons) => Built::AxonMap(
                AxonMap::new(positions_um, [rho_um, axons.lambda_um], eye, grid)?,
                grid.corners_deg.map(|corner| corner.y),
                grid.size.x as usize,
                axons.meridian_blend_deg.into(),
            ),
            Model::Blobs(blobs) => {
                let index = index_of(positions_um);
                let cell = |at_um: &glam::Vec2| {
                    let electrode =
                        index.nearest_neighbor(at_um.to_array()).map_or(0, |near| near.data);
                    (
                        electrode,
                        at_um.distance_squared(positions_um[electrode]) / (-2.0 * rho_um * rho_um),
                    )
                };
                Built::Blobs(grid.points_um.iter().map(cell).collect(), blobs.dim_size)
            }
            Model::Smooth(smooth) => Built::Smooth(LowPass::new(implant, smooth, grid)?),
        };
        let adds_up = matches!(model, Model::Scoreboard | Model::AxonMap(_));
        Ok(Self { built, white: if adds_up { white(implant, rho_um) } else { 1.0 } })
    }

    /// The brightness at each sample, in the units of the amplitudes. Only the scoreboard takes
    /// negative ones.
    pub fn brightness(&self, amplitudes: &[f32]) -> Vec<f32> {
        match &self.built {
            Built::Scoreboard(spread) => spread.sum(amplitudes),
            Built::AxonMap(map, rows_deg, columns, blend_deg) => {
                let mut brightness = map.brightness(amplitudes);
                blend_meridian(&mut brightness, *rows_deg, *columns, *blend_deg);
                brightness
            }
            Built::Blobs(cells, dim_size) => {
                let narrowing = Vec::from_iter(
                    amplitudes.iter().map(|a| (dim_size + (1.0 - dim_size) * a).powi(-2)),
                );
                let blob = |&(electrode, exponent): &(usize, f32)| match amplitudes[electrode] {
                    0.0 => 0.0,
                    amplitude => amplitude * (exponent * narrowing[electrode]).exp(),
                };
                cells.iter().map(blob).collect()
            }
            Built::Smooth(filter) => filter.brightness(amplitudes),
        }
    }

    /// The brightness and the white of a single frame. A scoreboard then has no limit on its size.
    pub fn once(
        implant: &Implant,
        model: &Model,
        rho_um: Option<f32>,
        eye: Eye,
        grid: &Grid,
        amplitudes: &[f32],
    ) -> Result<(Vec<f32>, f32), String> {
        if let (Model::Scoreboard, Some(rho_um)) = (model, rho_um) {
            model.validate(Some(rho_um))?;
            let brightness = Spread::sum_once(
                &implant.positions_um,
                &gaussian(rho_um),
                &grid.points_um,
                amplitudes,
            );
            return Ok((brightness, white(implant, rho_um)));
        }
        Self::new(implant, model, rho_um, eye, grid)
            .map(|spatial| (spatial.brightness(amplitudes), spatial.white))
    }
}

fn white(implant: &Implant, rho_um: f32) -> f32 {
    let (positions_um, all_on) = (&implant.positions_um, vec![1.0; implant.names.len()]);
    Spread::sum_once(positions_um, &gaussian(rho_um), positions_um, &all_on)
        .into_iter()
        .fold(0.0, f32::max)
}
