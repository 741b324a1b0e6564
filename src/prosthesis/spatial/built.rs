//! A spatial model, worked out for one implant and one grid.

use super::Model;
use super::axon_map::AxonMap;
use super::blobs::Cells;
use super::smooth::LowPass;
use super::spread::{Spread, Weight, gaussian};
use crate::files::check_ranges;
use crate::frame::Eye;
use crate::prosthesis::{Grid, Implant, ProsthesisError};

/// A model of one implant on one grid, worked out once for many frames.
pub struct Spatial {
    built: Built,
    /// The brightness that is shown as white: that of the brightest electrode when all are at 1.
    pub white: f32,
}

enum Built {
    Scoreboard(Spread),
    AxonMap(AxonMap),
    Blobs(Cells),
    Smooth(LowPass),
}

impl Spatial {
    /// Works out every phosphene. Without `rho_um`, they have the model's usual size.
    pub fn new(
        implant: &Implant,
        model: &Model,
        rho_um: Option<f32>,
        eye: Eye,
        grid: &Grid,
    ) -> Result<Self, ProsthesisError> {
        let rho_um = checked_rho_um(implant, model, rho_um)?;
        let positions_um = &implant.positions_um;
        let built = match model {
            Model::Scoreboard => {
                Built::Scoreboard(Spread::new(positions_um, &gaussian(rho_um), &grid.points_um)?)
            }
            Model::AxonMap(axons) => {
                Built::AxonMap(AxonMap::new(positions_um, rho_um, axons, eye, grid)?)
            }
            Model::Blobs(blobs) => Built::Blobs(Cells::new(positions_um, rho_um, blobs, grid)),
            Model::Smooth(smooth) => Built::Smooth(LowPass::new(implant, smooth, grid)?),
        };
        let white = match model {
            Model::Scoreboard | Model::AxonMap(_) => gaussian(rho_um).white(positions_um),
            Model::Blobs(_) | Model::Smooth(_) => 1.0,
        };
        Ok(Self { built, white })
    }

    /// The brightness at each sample, in the units of the amplitudes. Only the scoreboard takes
    /// negative amplitudes.
    pub fn brightness(&self, amplitudes: &[f32]) -> Vec<f32> {
        match &self.built {
            Built::Scoreboard(spread) => spread.sum(amplitudes),
            Built::AxonMap(map) => map.brightness(amplitudes),
            Built::Blobs(cells) => cells.brightness(amplitudes),
            Built::Smooth(filter) => filter.brightness(amplitudes),
        }
    }

    /// The brightness to within a fraction of a display's level, which is quicker to find.
    pub(in crate::prosthesis) fn brightness_to_show(&self, amplitudes: &[f32]) -> Vec<f32> {
        match &self.built {
            Built::Smooth(filter) => filter.tabulated_brightness(amplitudes),
            _ => self.brightness(amplitudes),
        }
    }

    /// Every weight that is not zero, if the brightness is a weighted sum of the amplitudes. The
    /// smooth model's sum is then clipped to 0 and 1.
    pub fn weights(&self) -> Option<Vec<Weight>> {
        let mut weights = match &self.built {
            Built::Scoreboard(spread) => spread.weights(),
            Built::AxonMap(_) => return None,
            Built::Blobs(cells) => cells.weights()?,
            Built::Smooth(filter) => filter.weights()?,
        };
        weights.retain(|weight| weight.share != 0.0);
        Some(weights)
    }

    /// The brightness and the white of a single frame. A scoreboard then has no limit on its size.
    pub fn once(
        implant: &Implant,
        model: &Model,
        rho_um: Option<f32>,
        eye: Eye,
        grid: &Grid,
        amplitudes: &[f32],
    ) -> Result<(Vec<f32>, f32), ProsthesisError> {
        if *model != Model::Scoreboard {
            let spatial = Self::new(implant, model, rho_um, eye, grid)?;
            return Ok((spatial.brightness(amplitudes), spatial.white));
        }
        let kernel = gaussian(checked_rho_um(implant, model, rho_um)?);
        let brightness = kernel.sum_once(&implant.positions_um, &grid.points_um, amplitudes);
        Ok((brightness, kernel.white(&implant.positions_um)))
    }
}

/// Checks a model's settings, and gives the rho to use: 0 for a model without phosphenes.
fn checked_rho_um(
    implant: &Implant,
    model: &Model,
    rho_um: Option<f32>,
) -> Result<f32, ProsthesisError> {
    model.check_rho(rho_um).map_err(ProsthesisError::Setting)?;
    check_ranges(model).map_err(ProsthesisError::Setting)?;
    Ok(rho_um.or(model.usual_rho_um(implant)).unwrap_or_default())
}
