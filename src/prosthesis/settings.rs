//! The `prosthesis` of a condition. The comments here become descriptions in its JSON Schema.

use garde::Validate;
use glam::Vec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::spatial::{MAX_RHO_UM, MIN_RHO_UM};
use super::{EncoderKind, Implant, ImplantKind, Model, Pattern, ProsthesisError, Time};
use crate::files::{FileError, Source, check_ranges};
use crate::frame::{Eye, seed};

/// The rho for which the neural encoder was trained: half of PRIMA's pitch.
const TRAINED_RHO_UM: f32 = 50.0;

/// An implant, and how its stimulation looks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(default, deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct ProsthesisSettings {
    /// The device that is implanted.
    #[serde(deserialize_with = "crate::files::keyword")]
    #[garde(dive)]
    pub implant: ImplantKind,
    /// The implant's place on the retina, from the fovea: +x is seen to the right, and +y downward.
    #[garde(inner(range(min = -10_000.0, max = 10_000.0)))]
    pub position_um: [f32; 2],
    /// The implant's turn, clockwise as the wearer sees it.
    #[garde(range(min = -360.0, max = 360.0))]
    pub rotation_deg: f32,
    /// What decides the amplitudes. By default "neural" for an unturned PRIMA under the scoreboard at
    /// its usual rho, and otherwise "mean".
    #[serde(deserialize_with = "crate::files::optional_keyword")]
    pub encoder: Option<EncoderKind>,
    /// How many amplitudes above zero the implant can deliver. PRIMA has 14 pulse widths.
    #[garde(range(min = 1, max = 255))]
    pub levels: u32,
    /// The share of electrodes that never give a phosphene.
    #[garde(range(min = 0.0, max = 1.0))]
    pub dropout: f32,
    /// The mean of the electrodes' thresholds. Below its threshold an amplitude gives no phosphene.
    #[garde(range(min = 0.0, max = 1.0))]
    pub threshold: f32,
    /// The standard deviation of the electrodes' thresholds.
    #[garde(range(min = 0.0, max = 1.0))]
    pub threshold_sd: f32,
    /// With the participant's id, the seed decides the dropout, the thresholds and a random raster.
    pub seed: u64,
    /// How stimulation looks in space.
    #[serde(deserialize_with = "crate::files::keyword")]
    #[garde(dive)]
    pub model: Model,
    /// The standard deviation of a phosphene, on the retina. By default half the distance between
    /// electrodes, and for blobs a quarter.
    #[garde(range(min = MIN_RHO_UM, max = MAX_RHO_UM))]
    pub rho_um: Option<f32>,
    /// How stimulation looks in time.
    #[garde(dive)]
    pub time: Time,
    /// How large the implant looks.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub geometry: Geometry,
}

/// How large the implant looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Geometry {
    /// The implant fills the window, as in the published study.
    Stretched,
    /// The implant has its size and place on the retina, and moves with the gaze over the window.
    True,
}

impl Default for ProsthesisSettings {
    fn default() -> Self {
        Self {
            implant: ImplantKind::Prima,
            position_um: [0.0; 2],
            rotation_deg: 0.0,
            encoder: None,
            levels: 14,
            dropout: 0.0,
            threshold: 0.0,
            threshold_sd: 0.0,
            seed: 0,
            model: Model::Scoreboard,
            rho_um: None,
            time: Time::default(),
            geometry: Geometry::Stretched,
        }
    }
}

impl ProsthesisSettings {
    /// The stimulating electrodes in their places. `read` gives the text of a researcher's file.
    pub fn placed_implant(
        &self,
        eye: Eye,
        read: impl FnOnce(&str) -> Result<Source, FileError>,
    ) -> Result<Implant, ProsthesisError> {
        let implant = self.implant.build(eye, read)?.without_returns();
        Ok(implant.placed(Vec2::from(self.position_um), self.rotation_deg))
    }

    /// The encoder that is named, or else the default. The neural one has learnt only PRIMA's
    /// layout and round phosphenes.
    pub fn encoder(&self) -> EncoderKind {
        let is_as_trained = self.is_upright_prima()
            && self.model == Model::Scoreboard
            && self.rho_um.is_none_or(|rho_um| rho_um == TRAINED_RHO_UM);
        match &self.encoder {
            Some(named) => named.clone(),
            None if is_as_trained => EncoderKind::Neural,
            None => EncoderKind::Mean,
        }
    }

    /// Whether the percepts differ from one participant to the next.
    pub fn is_personal(&self) -> bool {
        let raster = self.time.raster.as_ref();
        let has_random_raster = raster.is_some_and(|raster| raster.pattern == Pattern::Random);
        self.dropout > 0.0 || self.threshold_sd > 0.0 || has_random_raster
    }

    /// The researcher's files that the settings name.
    pub(crate) fn files(&self) -> impl Iterator<Item = &String> {
        let mut paths = Vec::new();
        if let Some(EncoderKind::Network(path)) = &self.encoder {
            paths.push(path);
        }
        if let ImplantKind::Csv(path) = &self.implant {
            paths.push(path);
        }
        paths.into_iter()
    }

    /// Finds a setting that is out of range, or that does not go with another.
    pub(crate) fn validate(&self) -> Result<(), String> {
        check_ranges(self)?;
        let is_shipped = matches!(self.encoder, Some(EncoderKind::Neural | EncoderKind::Sparse));
        if is_shipped && !self.is_upright_prima() {
            let problem = "the shipped encoders know only PRIMA, unturned";
            return Err(format!("{problem}; use \"mean\" or \"sample\""));
        }
        let place_matters =
            self.geometry == Geometry::True || matches!(self.model, Model::AxonMap(_));
        if self.position_um != [0.0; 2] && !place_matters {
            let problem = "position_um has no effect on an implant that fills the window";
            return Err(format!("{problem}; unset it, or add \"geometry\": \"true\""));
        }
        self.model.check_rho(self.rho_um)?;
        self.time.check_raster()
    }

    /// How far phosphenes are drawn beyond the implant. An implant that fills the window ends there.
    pub(super) fn margin_um(&self, implant: &Implant) -> f32 {
        if self.geometry == Geometry::Stretched {
            return 0.0;
        }
        let rho_um = self.spread_um(implant);
        let streak_um = match &self.model {
            Model::AxonMap(axons) => axons.lambda_um,
            _ => 0.0,
        };
        (3.0 * rho_um.hypot(streak_um)).min(5000.0)
    }

    /// The standard deviation of the finest detail that the model draws.
    pub(super) fn finest_um(&self, implant: &Implant) -> f32 {
        let rho_um = self.spread_um(implant);
        match &self.model {
            Model::Blobs(blobs) => rho_um * blobs.dim_size,
            _ => rho_um,
        }
    }

    /// A phosphene's standard deviation. The smooth model has none, and blurs about as much as this.
    fn spread_um(&self, implant: &Implant) -> f32 {
        self.rho_um.or(self.model.usual_rho_um(implant)).unwrap_or(implant.pitch_um / 2.0)
    }

    /// The random numbers for one `purpose` of one participant's implant.
    pub(super) fn rng(&self, purpose: &str, participant: &str) -> seed::Rng {
        seed::rng(self.seed, &format!("{purpose} of {participant}"), 0)
    }

    fn is_upright_prima(&self) -> bool {
        self.implant == ImplantKind::Prima && self.rotation_deg == 0.0
    }
}
