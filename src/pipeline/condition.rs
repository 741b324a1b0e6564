//! The condition file. The comments here become the descriptions of its JSON Schema.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::UVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Gaze, Periphery, Scene};
use crate::files::{Versioned, require_within};
use crate::frame::{Intrinsics, Stamp};
use crate::inference::{Library, Provider};
use crate::prosthesis::{EncoderKind, Geometry, ImplantKind, ProsthesisSettings, Time};
use crate::vision::ranking::Priority;
use crate::vision::{Guided, Smart, Sources};

/// The four conditions of the published study.
pub const PUBLISHED: [&str; 4] = ["normal", "edges", "smart_k1", "smart_k3"];

/// The delays that can be set.
pub const DISPLAY_DELAY_MS: std::ops::RangeInclusive<f64> = 0.0..=1000.0;

/// A way of seeing the street.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// Where an editor finds the JSON Schema.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The format's version: 1.
    pub version: u32,
    /// The name that results use.
    pub name: String,
    /// Notes for people.
    #[serde(default)]
    pub description: String,
    /// Whether the camera's picture first goes through the retina's parvocellular filter.
    #[serde(default)]
    pub retina: bool,
    /// What is made of the street.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub scene: Scene,
    /// Your own ONNX files from picture to picture, through which the scene's crop goes in turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub filters: Vec<String>,
    /// The implant through which the scene is seen: {} for PRIMA, or null for none.
    #[serde(deserialize_with = "Option::deserialize")]
    pub prosthesis: Option<ProsthesisSettings>,
    /// The camera at the eye.
    #[serde(default)]
    pub camera: CameraSettings,
    /// The width and height of the part of the camera's picture, at its bottom centre, that is used.
    #[serde(default = "Condition::default_crop_deg")]
    pub crop_deg: f32,
    /// Whether the crop lies around the camera's axis instead, as a real device's does.
    #[serde(default)]
    pub crop_centred: bool,
    /// How many times the middle of the crop is magnified.
    #[serde(default = "Condition::default_zoom")]
    pub zoom: f32,
    /// Where the eye looks, which moves an implant of the true geometry.
    #[serde(default, deserialize_with = "crate::files::keyword")]
    pub gaze: Gaze,
    /// Natural vision around a scotoma, for an implant of the true geometry.
    #[serde(default)]
    pub periphery: Option<Periphery>,
    /// Camera frames each second.
    #[serde(default = "Condition::default_update_rate_hz")]
    pub update_rate_hz: f64,
    /// A percept is held until this long after its head pose, so that conditions share one latency.
    #[serde(default = "Condition::default_display_delay_ms")]
    pub display_delay_ms: f64,
    /// What runs its networks.
    #[serde(default, deserialize_with = "crate::files::keyword")]
    pub provider: Provider,
    /// The SHA-256 of each of the files that it names. phosnav fills this in, and holds a file to one that you give.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sha256: BTreeMap<String, String>,
    /// The contents of those files.
    #[serde(skip)]
    pub files: Files,
}

/// The contents of networks and tables, by path.
#[derive(Clone, Default)]
pub struct Files(pub BTreeMap<String, Arc<[u8]>>);

/// Conditions compare their files by hash.
impl PartialEq for Files {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Files {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_list().entries(self.0.keys()).finish()
    }
}

/// A square camera with colour and depth.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CameraSettings {
    /// Pixels along each side.
    pub size_px: u32,
    /// The angle from edge to edge.
    pub field_deg: f32,
}

impl Default for CameraSettings {
    fn default() -> Self {
        Self { size_px: 256, field_deg: 60.0 }
    }
}

impl CameraSettings {
    /// Its geometry.
    pub fn intrinsics(&self) -> Intrinsics {
        Intrinsics::from_field_deg(UVec2::splat(self.size_px), self.field_deg)
    }
}

impl Versioned for Condition {
    const VERSION: u32 = 1;
}

impl Condition {
    /// Whether its pipeline could fail to build: with the researcher's own files or provider, or
    /// with an implant that does not fit the memory or the window.
    pub fn is_untried(&self) -> bool {
        let is_usual = |prosthesis: &ProsthesisSettings| {
            prosthesis.implant == ImplantKind::Prima
                && prosthesis.model == Default::default()
                && prosthesis.geometry == Geometry::Stretched
        };
        !self.sha256.is_empty()
            || self.provider != Provider::Cpu
            || !self.prosthesis.iter().all(is_usual)
    }

    /// Loads its networks and runs its own once, to see that they fit.
    pub fn try_pipeline(&self, window_deg: f32) -> anyhow::Result<()> {
        super::Pipeline::new(self, &super::Viewer { window_deg, ..Default::default() }).map(drop)
    }

    /// The condition as photographs and videos are seen under it.
    pub fn for_photographs(mut self) -> Self {
        if let Some(edges) = self.scene.edges_mut() {
            edges.suit_photographs();
        }
        self
    }

    /// Its networks.
    pub fn library(&self) -> Library<'_> {
        Library { files: &self.files.0, provider: self.provider }
    }

    /// Where its scene's knowledge of the street comes from, if it needs any.
    pub fn sources(&self) -> Option<&Sources> {
        match &self.scene {
            Scene::Smart(Smart { sources, .. })
            | Scene::Guided(Guided { sources, .. })
            | Scene::Priority(Priority { sources, .. }) => Some(sources),
            _ => None,
        }
    }

    /// Whether its scene uses depth.
    pub fn needs_depth(&self) -> bool {
        matches!(self.scene, Scene::Depth(_)) || self.sources().is_some()
    }

    /// Whether its frames must carry the truth.
    pub fn needs_truth(&self) -> bool {
        self.sources().is_some_and(Sources::needs_truth)
    }

    /// Finds the first setting that is out of bounds.
    pub fn validate(&self) -> Result<(), String> {
        if self.name.trim().is_empty() {
            return Err("name is empty; results need one".into());
        }
        require_within("camera.size_px", self.camera.size_px.into(), 32.0..=2048.0)?;
        require_within("camera.field_deg", self.camera.field_deg.into(), 5.0..=120.0)?;
        require_within("crop_deg", self.crop_deg.into(), 1.0..=self.camera.field_deg.into())?;
        require_within("update_rate_hz", self.update_rate_hz, 1.0..=90.0)?;
        require_within("display_delay_ms", self.display_delay_ms, DISPLAY_DELAY_MS)?;
        require_within("zoom", self.zoom.into(), 1.0..=16.0)?;
        self.periphery.iter().try_for_each(|periphery| {
            require_within("scotoma_deg", periphery.scotoma_deg.into(), 0.0..=90.0)
        })?;
        let is_true = self
            .prosthesis
            .as_ref()
            .is_some_and(|prosthesis| prosthesis.geometry == Geometry::True);
        if !is_true && (self.gaze != Gaze::Fixed || self.periphery.is_some()) {
            return Err("gaze and periphery have no effect unless the prosthesis has \"geometry\": \"true\"".into());
        }
        self.prosthesis.as_ref().map_or(Ok(()), ProsthesisSettings::validate)?;
        require_within("the number of filters", self.filters.len() as f64, 0.0..=16.0)?;
        if self.scene != Scene::Camera
            && self
                .prosthesis
                .as_ref()
                .is_some_and(|prosthesis| prosthesis.encoder == Some(EncoderKind::Sparse))
        {
            return Err(
                "the encoder \"sparse\" was trained on the camera's crop; use the scene \"camera\""
                    .into(),
            );
        }
        match &self.scene {
            Scene::Depth(_) if self.retina => Err("retina has no effect on depth; unset it".into()),
            Scene::Depth(depth) => depth.validate(),
            Scene::Edges(edges) => edges.validate(),
            Scene::Smart(smart) => smart.validate(),
            Scene::Guided(guided) => guided.validate(),
            Scene::Priority(priority) => priority.validate(),
            Scene::Saliency(saliency) => saliency.validate(),
            Scene::Camera => Ok(()),
            Scene::Street | Scene::Black => self.require_no_camera_settings(),
        }
    }

    /// A setting that has no effect must not look as if it had.
    fn require_no_camera_settings(&self) -> Result<(), String> {
        let changed = [
            ("prosthesis", self.prosthesis.is_some()),
            ("filters", !self.filters.is_empty()),
            ("camera", self.camera != CameraSettings::default()),
            ("crop_deg", self.crop_deg != Self::default_crop_deg()),
            ("retina", self.retina),
            ("crop_centred", self.crop_centred),
            ("zoom", self.zoom != Self::default_zoom()),
            ("update_rate_hz", self.update_rate_hz != Self::default_update_rate_hz()),
            ("display_delay_ms", self.display_delay_ms != Self::default_display_delay_ms()),
        ];
        changed.iter().find(|(_, is_changed)| *is_changed).map_or(Ok(()), |(key, _)| {
            Err(format!("{key} has no effect on this scene; unset it, or use the scene \"camera\""))
        })
    }

    /// Whether the window shows something made from the camera's frames.
    pub fn uses_camera(&self) -> bool {
        !matches!(self.scene, Scene::Street | Scene::Black)
    }

    /// Whether the published crop fills the window.
    pub fn has_published_view(&self) -> bool {
        let is_stretched =
            self.prosthesis.iter().all(|prosthesis| prosthesis.geometry == Geometry::Stretched);
        is_stretched
            && (self.crop_deg, self.crop_centred, self.zoom)
                == (Self::default_crop_deg(), false, Self::default_zoom())
    }

    /// Whether a percept depends on the frames before it.
    pub fn has_memory(&self) -> bool {
        self.retina || matches!(self.scene, Scene::Guided(_)) || self.changes_in_time()
    }

    /// Whether its implant has any model of time.
    pub fn changes_in_time(&self) -> bool {
        self.prosthesis.as_ref().is_some_and(|prosthesis| prosthesis.time != Time::default())
    }

    /// The stamp of a frame that is taken exactly on time.
    pub fn stamp(&self, frame: u64) -> Stamp {
        Stamp { frame, time_s: frame as f64 / self.update_rate_hz, tick: frame }
    }

    /// The angle over which its percepts are shown.
    pub fn shown_deg(&self, window_deg: f32) -> f32 {
        if self.periphery.is_some() { self.camera.field_deg } else { window_deg }
    }

    /// The camera that stands for the eye where there is no display: for the street itself, one
    /// of `street_px` with the window's field.
    pub fn intrinsics(&self, window_deg: f32, street_px: u32) -> Intrinsics {
        match self.scene {
            Scene::Street => Intrinsics::from_field_deg(UVec2::splat(street_px), window_deg),
            _ => self.camera.intrinsics(),
        }
    }

    fn default_crop_deg() -> f32 {
        30.0
    }

    fn default_zoom() -> f32 {
        1.0
    }

    fn default_update_rate_hz() -> f64 {
        30.0
    }

    fn default_display_delay_ms() -> f64 {
        20.0
    }
}
