//! Dawn Pilot's saved scenarios, as its editor and people's hands leave them.

use glam::{DQuat, DVec3, EulerRot};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(expecting = "a Dawn Pilot scenario: an object with a list of entities")]
pub(super) struct File {
    pub name: Option<String>,
    pub description: Option<String>,
    pub entities: Vec<Entity>,
    pub camera: Option<Camera>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Camera {
    #[serde(alias = "Position")]
    pub position: Option<Axes>,
    /// A trial ignores the camera's rotation, and faces north.
    #[serde(rename = "rotation", alias = "Rotation")]
    _rotation: Option<Axes>,
}

/// Unknown keys are refused, since a misspelt `Position` would put the entity at the origin.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "PascalCase")]
pub(super) struct Entity {
    #[serde(rename = "id")]
    _id: Option<serde::de::IgnoredAny>,
    #[serde(rename = "name", alias = "Name")]
    name: Option<String>,
    #[serde(alias = "position")]
    position: Option<Axes>,
    #[serde(alias = "rotation")]
    rotation: Option<Axes>,
    #[serde(alias = "scale")]
    scale: Option<Axes>,
    #[serde(alias = "color")]
    color: Option<Color>,
    #[serde(alias = "model")]
    model: Option<Model>,
    /// Scales Dawn Pilot's hit boxes. Ours follow the shapes.
    #[serde(rename = "Collision", alias = "collision")]
    _collision: Option<serde::de::IgnoredAny>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Axes {
    #[serde(default, deserialize_with = "number")]
    x: Option<f64>,
    #[serde(default, deserialize_with = "number")]
    y: Option<f64>,
    #[serde(default, deserialize_with = "number")]
    z: Option<f64>,
}

#[derive(Deserialize)]
struct Color {
    value: String,
}

#[derive(Deserialize)]
struct Model {
    url: String,
}

/// An absent axis has a default, but null is how JavaScript saves a number that went wrong.
fn number<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    f64::deserialize(deserializer).map(Some)
}

impl Axes {
    pub fn or(self, default: f64) -> DVec3 {
        [self.x, self.y, self.z].map(|value| value.unwrap_or(default)).into()
    }
}

/// An entity with its defaults filled in.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Placed {
    /// The entity's name, which Dawn Pilot uses for its kind.
    pub kind: String,
    /// The name of the entity's mesh, which tells the kind if the name has been edited.
    pub model: Option<String>,
    pub position_m: DVec3,
    pub rotation: DQuat,
    /// The scale is never negative: our shapes look the same in a mirror.
    pub scale: DVec3,
    pub colour: Option<String>,
}

impl Entity {
    pub fn placed(&self) -> Placed {
        let model = self
            .model
            .as_ref()
            .map(|model| model.url.trim_start_matches('/').trim_end_matches(".glb"));
        let angles = self.rotation.unwrap_or_default().or(0.0).map(f64::to_radians);
        Placed {
            kind: self.name.as_deref().unwrap_or_default().trim().to_owned(),
            model: model.map(str::to_owned),
            position_m: self.position.unwrap_or_default().or(0.0),
            rotation: DQuat::from_euler(EulerRot::YXZ, angles.y, angles.x, angles.z),
            scale: self.scale.unwrap_or_default().or(1.0).abs(),
            colour: self.color.as_ref().map(|colour| colour.value.clone()),
        }
    }
}
