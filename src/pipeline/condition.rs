//! The condition file. The comments here become the descriptions of its JSON Schema.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::UVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::{
    Bundle, FileError, Source, Versioned, read_bytes, require_within, sha256_hex, typed_path,
};
use crate::frame::Intrinsics;
use crate::inference::{Library, Provider};
use crate::prosthesis::{EncoderKind, ProsthesisSettings};
use crate::vision::{Edges, Guided, Smart, Sources};

/// The conditions that ship with phosnav.
pub static BUNDLED: Bundle = Bundle {
    noun: "condition",
    folder: include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets/conditions"),
};

/// The four conditions of the published study.
pub const PUBLISHED: [&str; 4] = ["normal", "edges", "smart_k1", "smart_k3"];

/// The delays that can be set.
pub const DISPLAY_DELAY_MS: std::ops::RangeInclusive<f64> = 0.0..=1000.0;

const MAX_ONNX_BYTES: u64 = 1 << 30;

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
    /// What is made of the street.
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
    /// Camera frames each second.
    #[serde(default = "Condition::default_update_rate_hz")]
    pub update_rate_hz: f64,
    /// A percept is held until this long after its head pose, so that conditions share one latency.
    #[serde(default = "Condition::default_display_delay_ms")]
    pub display_delay_ms: f64,
    /// What runs its networks.
    #[serde(default, deserialize_with = "crate::files::keyword")]
    pub provider: Provider,
    /// The SHA-256 of each of its ONNX files. phosnav fills this in, and holds a file to one that you give.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sha256: BTreeMap<String, String>,
    /// The contents of those files.
    #[serde(skip)]
    pub files: Files,
}

/// The contents of ONNX files, by path.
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

/// What is made of the street.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Scene {
    /// The street itself at its true size, without camera, crop or delay.
    Street,
    /// Nothing.
    Black,
    /// The camera's crop, unchanged.
    Camera,
    /// Outlines.
    Edges(Edges),
    /// The nearest obstacles and a guiding ball.
    Smart(Smart),
    /// The obstacles that matter, steadily, and a ball on a planned way to the goal.
    Guided(Guided),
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
    /// Loads and checks a condition file or a bundled condition.
    pub fn load(file_or_name: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::checked(&BUNDLED.resolve(file_or_name.as_ref())?)
    }

    /// These conditions, and then every bundled one that is not among them.
    pub fn with_bundled(first: impl IntoIterator<Item = Self>) -> Result<Vec<Self>, FileError> {
        let mut conditions = Vec::new();
        for condition in first
            .into_iter()
            .map(Ok)
            .chain(PUBLISHED.into_iter().chain(BUNDLED.names()).map(Self::load))
        {
            conditions.extend(Some(condition?).filter(|condition| !conditions.contains(condition)));
        }
        Ok(conditions)
    }

    /// Parses and checks a condition.
    pub fn checked(source: &Source) -> Result<Self, FileError> {
        let (condition, folder) =
            (Self::parse(source)?, Path::new(&source.origin).parent().unwrap_or(Path::new("")));
        condition.validate().map_err(|problem| source.error(problem))?;
        condition
            .with_files(|path, _| folder.join(typed_path(path)))
            .map_err(|error| source.error(format!("its network {error}")))
    }

    /// Reads its ONNX files from where `locate` finds them, given each one's path and known hash.
    pub fn with_files(mut self, locate: impl Fn(&str, &str) -> PathBuf) -> Result<Self, FileError> {
        let encoder = self.prosthesis.iter().filter_map(|prosthesis| match &prosthesis.encoder {
            EncoderKind::Model(path) => Some(path),
            _ => None,
        });
        let paths =
            self.sources().into_iter().flat_map(Sources::files).chain(&self.filters).chain(encoder);
        let paths = Vec::from_iter(paths.cloned());
        if let Some(path) = self.sha256.keys().find(|path| !paths.contains(path)) {
            return Err(FileError::at(
                path,
                "is under sha256, but no stage uses it; remove it there",
            ));
        }
        for path in paths {
            let file = locate(&path, self.sha256.get(&path).map_or("", String::as_str));
            let bytes = read_bytes(&file, MAX_ONNX_BYTES)?;
            let found = sha256_hex(&bytes);
            if let Some(known) = self
                .sha256
                .insert(path.clone(), found.clone())
                .filter(|known| !known.eq_ignore_ascii_case(&found))
            {
                return Err(FileError::at(
                    file,
                    format!("has the SHA-256 {found}, but the condition says {known}"),
                ));
            }
            self.files.0.insert(path, bytes.into());
        }
        Ok(self)
    }

    /// Loads its networks and runs its own once, to see that they fit.
    pub fn try_pipeline(&self) -> anyhow::Result<()> {
        super::Pipeline::new(self, 0).map(drop)
    }

    /// Its networks.
    pub fn library(&self) -> Library<'_> {
        Library { files: &self.files.0, provider: self.provider }
    }

    /// Where its scene's knowledge of the street comes from, if it needs any.
    pub fn sources(&self) -> Option<&Sources> {
        match &self.scene {
            Scene::Smart(Smart { sources, .. }) | Scene::Guided(Guided { sources, .. }) => {
                Some(sources)
            }
            _ => None,
        }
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
        self.prosthesis.as_ref().map_or(Ok(()), ProsthesisSettings::validate)?;
        require_within("the number of filters", self.filters.len() as f64, 0.0..=16.0)?;
        if self.scene != Scene::Camera
            && self
                .prosthesis
                .as_ref()
                .is_some_and(|prosthesis| prosthesis.encoder == EncoderKind::Sparse)
        {
            return Err(
                "the encoder \"sparse\" was trained on the camera's crop; use the scene \"camera\""
                    .into(),
            );
        }
        match &self.scene {
            Scene::Edges(edges) => edges.validate(),
            Scene::Smart(smart) => smart.validate(),
            Scene::Guided(guided) => guided.validate(),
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

    fn default_update_rate_hz() -> f64 {
        30.0
    }

    fn default_display_delay_ms() -> f64 {
        20.0
    }
}
