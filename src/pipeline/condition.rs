//! The condition file. The comments here become the descriptions of its JSON Schema.

use std::collections::BTreeMap;
use std::sync::Arc;

use garde::Validate;
use glam::UVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::filter::Filter;
use super::gaze::Gaze;
use super::sensor::{Faults, Sensor};
use crate::files::Versioned;
use crate::frame::{Intrinsics, Stamp};
use crate::inference::{Library, Provider};
use crate::prosthesis::{EncoderKind, Geometry, ImplantKind, ProsthesisSettings, Time};
use crate::vision::{Audience, Scene};

/// The display delays that can be set.
pub const DISPLAY_DELAY_MS: std::ops::RangeInclusive<f64> = 0.0..=1000.0;

const WIDEST_FIELD_DEG: f32 = 120.0;

/// A way of seeing the street.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(deny_unknown_fields)]
#[garde(allow_unvalidated)]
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
    /// How the camera's picture is simplified.
    #[serde(deserialize_with = "crate::files::keyword")]
    #[garde(dive)]
    pub scene: Scene,
    /// Your own stages, in Python or ONNX, through which the simplified image goes in turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[garde(length(max = 16))]
    pub filters: Vec<Filter>,
    /// The implant through which the simplified image is seen: {} for PRIMA, or null for none.
    #[serde(deserialize_with = "Option::deserialize")]
    pub prosthesis: Option<ProsthesisSettings>,
    /// The camera at the eye.
    #[serde(default)]
    #[garde(dive)]
    pub camera: CameraSettings,
    /// The width and height of the part of the camera's picture, at its bottom centre, that is
    /// used. It can be no more than the camera's field.
    #[serde(default = "Condition::default_crop_deg")]
    #[garde(range(min = Condition::NARROWEST_CROP_DEG, max = WIDEST_FIELD_DEG))]
    pub crop_deg: f32,
    /// Whether the crop lies around the camera's axis, as a real device's does, and not at the
    /// bottom of the picture.
    #[serde(default)]
    pub crop_centred: bool,
    /// How many times the middle of the crop is magnified.
    #[serde(default = "Condition::default_zoom")]
    #[garde(range(min = 1.0, max = 16.0))]
    pub zoom: f32,
    /// Where the eye looks, which moves an implant of the true geometry.
    #[serde(default, deserialize_with = "crate::files::keyword")]
    pub gaze: Gaze,
    /// Natural vision around a scotoma, for an implant of the true geometry.
    #[serde(default)]
    #[garde(dive)]
    pub periphery: Option<Periphery>,
    /// Camera frames each second.
    #[serde(default = "Condition::default_update_rate_hz")]
    #[garde(range(min = 1.0, max = 90.0))]
    pub update_rate_hz: f64,
    /// A percept is held until this long after its head pose, so that conditions share one latency.
    #[serde(default = "Condition::default_display_delay_ms")]
    #[garde(range(min = *DISPLAY_DELAY_MS.start(), max = *DISPLAY_DELAY_MS.end()))]
    pub display_delay_ms: f64,
    /// What runs the condition's networks.
    #[serde(default, deserialize_with = "crate::files::keyword")]
    pub provider: Provider,
    /// The SHA-256 of each file that the condition names. phosnav fills this in. If you give a hash,
    /// the file must have it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sha256: BTreeMap<String, String>,
    /// The contents of the files that the condition names.
    #[serde(skip)]
    pub files: Files,
}

/// The contents of networks, code and tables, by path.
pub type Contents = BTreeMap<String, Arc<[u8]>>;

/// The files that a condition names.
#[derive(Clone, Default)]
pub struct Files(pub Contents);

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
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(default, deny_unknown_fields)]
pub struct CameraSettings {
    /// Pixels along each side.
    #[garde(range(min = 32, max = 2048))]
    pub size_px: u32,
    /// The angle from edge to edge.
    #[garde(range(min = 5.0, max = WIDEST_FIELD_DEG))]
    pub field_deg: f32,
    /// The faults of a real camera. Without it, the camera is perfect.
    #[serde(deserialize_with = "crate::files::optional_keyword")]
    #[serde(skip_serializing_if = "Option::is_none")]
    #[garde(dive)]
    pub sensor: Option<Sensor>,
}

impl Default for CameraSettings {
    fn default() -> Self {
        Self { size_px: 256, field_deg: 60.0, sensor: None }
    }
}

impl CameraSettings {
    /// The camera's geometry.
    pub fn intrinsics(&self) -> Intrinsics {
        Intrinsics::from_field_deg(UVec2::splat(self.size_px), self.field_deg)
    }

    /// The faults of the camera's sensor, if it has one.
    pub fn faults(&self) -> Option<Faults> {
        self.sensor.as_ref().map(Sensor::faults)
    }
}

/// Natural vision around a central scotoma. The display then shows the camera's whole field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(default, deny_unknown_fields)]
pub struct Periphery {
    /// The diameter of the blind area, which moves with the gaze.
    #[garde(range(min = 0.0, max = 90.0))]
    pub scotoma_deg: f32,
}

impl Default for Periphery {
    fn default() -> Self {
        Self { scotoma_deg: 15.0 }
    }
}

impl Versioned for Condition {
    const VERSION: u32 = 1;
}

impl Condition {
    pub(super) const NARROWEST_CROP_DEG: f32 = 1.0;

    /// Whether the pipeline could fail to build: with the researcher's own files or provider, or
    /// with an implant that does not fit the memory or the view.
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

    /// The condition as photographs and videos are seen under it.
    pub fn for_photographs(mut self) -> Self {
        self.scene.suit(Audience { electrode_pitch_deg: None, sees_photographs: true });
        for filter in &mut self.filters {
            filter.sees_photographs = true;
        }
        self
    }

    /// The same camera and implant, with the picture unchanged and plainly encoded. Recorded
    /// amplitudes look the same under it, and it loads at once.
    pub fn without_networks(&self) -> Self {
        let with_mean = |own| ProsthesisSettings { encoder: Some(EncoderKind::Mean), ..own };
        Self {
            retina: false,
            scene: Scene::Camera,
            filters: Vec::new(),
            prosthesis: self.prosthesis.clone().map(with_mean),
            provider: Provider::Cpu,
            sha256: BTreeMap::new(),
            ..self.clone()
        }
    }

    /// The networks and tables that the condition can use.
    pub fn library(&self) -> Library<'_> {
        Library { files: &self.files.0, provider: self.provider }
    }

    /// The first of the condition's filters that is Python, and has not been allowed to run.
    pub fn barred_filter(&self) -> Option<&Filter> {
        self.filters.iter().find(|filter| filter.is_barred())
    }

    /// Whether the last filter gives the amplitudes.
    pub(super) fn has_encoding_filter(&self) -> bool {
        self.prosthesis.as_ref().is_some_and(|own| own.encoder == Some(EncoderKind::Filter))
    }

    /// Whether the view shows something that is made from the camera's frames.
    pub fn uses_camera(&self) -> bool {
        !matches!(self.scene, Scene::Street | Scene::Black)
    }

    /// The time from a frame to its percept. What is seen without the camera is not delayed.
    pub(crate) fn applied_delay_ms(&self) -> f64 {
        if self.uses_camera() { self.display_delay_ms } else { 0.0 }
    }

    /// Whether the published crop fills the view.
    pub fn has_published_view(&self) -> bool {
        !self.has_true_geometry()
            && self.crop_deg == Self::default_crop_deg()
            && !self.crop_centred
            && self.zoom == Self::default_zoom()
    }

    /// Whether there is an implant that is seen at its true size and place.
    pub(super) fn has_true_geometry(&self) -> bool {
        self.prosthesis.as_ref().is_some_and(|prosthesis| prosthesis.geometry == Geometry::True)
    }

    /// Whether a percept depends on the frames before it, the flash limiter aside.
    pub fn has_memory(&self) -> bool {
        self.retina || self.needs().earlier_frames || self.changes_in_time()
    }

    /// Whether the implant has any model of time.
    pub fn changes_in_time(&self) -> bool {
        self.prosthesis.as_ref().is_some_and(|prosthesis| prosthesis.time != Time::default())
    }

    /// How many different percepts a steady picture gives in this time.
    pub(crate) fn frames_within(&self, span_s: f64) -> usize {
        if self.has_memory() { (span_s * self.update_rate_hz).ceil() as usize } else { 1 }
    }

    /// The stamp of a frame that is taken exactly on time.
    pub fn stamp(&self, frame: u64) -> Stamp {
        Stamp { frame, time_s: frame as f64 / self.update_rate_hz, display_frame: frame }
    }

    /// The angle over which percepts are shown, to a participant whose view is `window_deg` wide.
    pub fn shown_deg(&self, window_deg: f32) -> f32 {
        if self.periphery.is_some() { self.camera.field_deg } else { window_deg }
    }

    /// The camera that stands for the eye where there is no display: for the street itself, one
    /// of `street_px` with the view's field.
    pub fn intrinsics(&self, window_deg: f32, street_px: u32) -> Intrinsics {
        match self.scene {
            Scene::Street => Intrinsics::from_field_deg(UVec2::splat(street_px), window_deg),
            _ => self.camera.intrinsics(),
        }
    }

    pub(super) fn default_crop_deg() -> f32 {
        30.0
    }

    pub(super) fn default_zoom() -> f32 {
        1.0
    }

    pub(super) fn default_update_rate_hz() -> f64 {
        30.0
    }

    pub(super) fn default_display_delay_ms() -> f64 {
        20.0
    }
}
