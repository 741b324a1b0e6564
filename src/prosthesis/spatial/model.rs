//! The spatial models that a condition can name.

use garde::Validate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Axons, Blobs, Smooth};
use crate::files::require_within;
use crate::prosthesis::Implant;

pub const MIN_RHO_UM: f32 = 0.25;
pub const MAX_RHO_UM: f32 = 25_000.0;

/// How stimulation looks in space.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Model {
    /// A round Gaussian phosphene for each electrode. Neighbours add up.
    #[default]
    Scoreboard,
    /// Phosphenes that streak along the nerve fibres.
    AxonMap(#[garde(dive)] Axons),
    /// One Gaussian blob in each electrode's cell. Neighbours do not add up.
    Blobs(#[garde(dive)] Blobs),
    /// No dots, but a blurred picture.
    Smooth(#[garde(dive)] Smooth),
}

impl Model {
    /// The usual standard deviation of the model's phosphenes, if it has phosphenes. At half the
    /// pitch they just merge.
    pub fn usual_rho_um(&self, implant: &Implant) -> Option<f32> {
        match self {
            Self::Scoreboard | Self::AxonMap(_) => Some(implant.pitch_um / 2.0),
            Self::Blobs(_) => Some(implant.pitch_um / 4.0),
            Self::Smooth(_) => None,
        }
    }

    /// Says what the model would take, if it cannot show an amplitude.
    pub fn check_amplitude(&self, amplitude: f32) -> Result<(), &'static str> {
        match self {
            _ if !amplitude.is_finite() => Err("a finite number"),
            Self::Scoreboard => Ok(()),
            _ if amplitude < 0.0 => Err("its size, without a sign"),
            Self::Blobs(_) | Self::Smooth(_) if amplitude > 1.0 => Err("at most 1"),
            _ => Ok(()),
        }
    }

    /// Refuses a rho that is out of range, or that the model would ignore.
    pub(in crate::prosthesis) fn check_rho(&self, rho_um: Option<f32>) -> Result<(), String> {
        let Some(rho_um) = rho_um else { return Ok(()) };
        if let Self::Smooth(_) = self {
            return Err("rho_um has no effect on the smooth model; unset it".into());
        }
        require_within("rho_um", rho_um.into(), MIN_RHO_UM.into()..=MAX_RHO_UM.into())
    }
}
