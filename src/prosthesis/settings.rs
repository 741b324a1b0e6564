//! The `prosthesis` of a condition. The comments here become descriptions in its JSON Schema.

use glam::Vec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EncoderKind, Implant, ImplantKind, Model, Time};
use crate::files::{Source, require_within};
use crate::frame::Eye;

/// An implant, and how its stimulation looks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ProsthesisSettings {
    /// The device.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub implant: ImplantKind,
    /// Its place on the retina, from the fovea: +x is seen to the right, and +y downward.
    pub position_um: [f32; 2],
    /// Its turn, clockwise as the wearer sees it.
    pub rotation_deg: f32,
    /// What decides the amplitudes. By default "neural" for an unturned PRIMA under the scoreboard at
    /// its usual rho, and otherwise "mean".
    #[serde(deserialize_with = "crate::files::optional_keyword")]
    pub encoder: Option<EncoderKind>,
    /// How many amplitudes above zero it can deliver. PRIMA has 14 pulse widths.
    pub levels: u32,
    /// The share of electrodes that never give a phosphene.
    pub dropout: f32,
    /// The mean of the amplitudes, from 0 to 1, below which each electrode gives none.
    pub threshold: f32,
    /// The standard deviation of those thresholds.
    pub threshold_sd: f32,
    /// With the participant's id, this decides the dropout, the thresholds and a random raster.
    pub seed: u64,
    /// How stimulation looks.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub model: Model,
    /// The standard deviation of a phosphene, on the retina. By default half the distance between
    /// electrodes, and for blobs a quarter.
    pub rho_um: Option<f32>,
    /// What happens in time.
    pub time: Time,
    /// How large the implant looks.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub geometry: Geometry,
}

/// How large the implant looks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Geometry {
    /// It fills the window, as in the published study.
    Stretched,
    /// It has its size and place on the retina, and moves with the gaze over the window.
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
        read: impl FnOnce(&str) -> anyhow::Result<Source>,
    ) -> anyhow::Result<Implant> {
        Ok(self
            .implant
            .build(eye, read)?
            .without_returns()
            .placed(Vec2::from(self.position_um), self.rotation_deg))
    }

    /// The encoder that it uses. The neural one has learnt PRIMA's layout and round phosphenes.
    pub fn encoder(&self) -> EncoderKind {
        let is_published = self.is_upright_prima()
            && self.model == Model::Scoreboard
            && self.rho_um.is_none_or(|um| um == 50.0);
        self.encoder.clone().unwrap_or(if is_published {
            EncoderKind::Neural
        } else {
            EncoderKind::Mean
        })
    }

    /// How far its phosphenes are drawn beyond the implant. One that fills the window ends there.
    pub(super) fn margin_um(&self, implant: &Implant) -> f32 {
        let rho_um =
            self.rho_um.or(self.model.usual_rho_um(implant)).unwrap_or(implant.pitch_um / 2.0);
        let streak_um = if let Model::AxonMap(axons) = &self.model { axons.lambda_um } else { 0.0 };
        if self.geometry == Geometry::True {
            (3.0 * rho_um.hypot(streak_um)).min(5000.0)
        } else {
            0.0
        }
    }

    /// Whether it differs from one participant to the next.
    pub fn is_personal(&self) -> bool {
        let is_random = self
            .time
            .raster
            .as_ref()
            .is_some_and(|raster| raster.pattern == super::Pattern::Random);
        self.dropout > 0.0 || self.threshold_sd > 0.0 || is_random
    }

    fn is_upright_prima(&self) -> bool {
        self.implant == ImplantKind::Prima && self.rotation_deg == 0.0
    }

    /// The researcher's files that it names.
    pub(crate) fn files(&self) -> impl Iterator<Item = &String> {
        let encoder =
            if let Some(EncoderKind::Model(path)) = &self.encoder { Some(path) } else { None };
        encoder.into_iter().chain(if let ImplantKind::Csv(path) = &self.implant {
            Some(path)
        } else {
            None
        })
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        self.position_um
            .into_iter()
            .try_for_each(|um| require_within("position_um", um.into(), -10_000.0..=10_000.0))?;
        require_within("rotation_deg", self.rotation_deg.into(), -360.0..=360.0)?;
        require_within("levels", self.levels.into(), 1.0..=255.0)?;
        for (key, share) in [
            ("dropout", self.dropout),
            ("threshold", self.threshold),
            ("threshold_sd", self.threshold_sd),
        ] {
            require_within(key, share.into(), 0.0..=1.0)?;
        }
        if matches!(self.encoder, Some(EncoderKind::Neural | EncoderKind::Sparse))
            && !self.is_upright_prima()
        {
            return Err(
                "the shipped encoders know only PRIMA, unturned; use \"mean\" or \"sample\"".into(),
            );
        }
        if self.position_um != [0.0; 2]
            && self.geometry == Geometry::Stretched
            && !matches!(self.model, Model::AxonMap(_))
        {
            return Err("position_um has no effect on an implant that fills the window; unset it, or add \"geometry\": \"true\"".into());
        }
        self.model.validate(self.rho_um).and(self.time.validate())
    }
}

/// For a methods section: the implant and model, and each further key that is not at its default.
impl std::fmt::Display for ProsthesisSettings {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let model = match self.model {
            Model::Scoreboard => "scoreboard",
            Model::AxonMap(_) => "axon map",
            Model::Blobs(_) => "Gaussian blob",
            Model::Smooth(_) => "smooth",
        };
        write!(formatter, "{} under the {model} model", self.implant)?;
        self.rho_um.map_or(Ok(()), |um| write!(formatter, ", with a rho of {um} µm"))?;
        // Through text, since a JSON value would spell out each float's rounding error.
        let keys = |settings: &Self| -> serde_json::Map<_, _> {
            serde_json::to_string(settings)
                .and_then(|text| serde_json::from_str(&text))
                .expect("it is plain data")
        };
        let usual =
            keys(&Self { rho_um: self.rho_um, encoder: self.encoder.clone(), ..Self::default() });
        keys(self)
            .into_iter()
            .filter(|(key, value)| usual[key] != *value && (key != "implant" || value.is_object()))
            .try_for_each(|(key, value)| write!(formatter, ", {key} {value}"))
    }
}
