//! The scenario file. The comments here become the descriptions of its JSON Schema.

use std::ops::RangeInclusive;

use glam::DVec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Colour;
use super::limits::{
    COORDINATE_M, ELEVATION_M, GOAL_RADIUS_M, GROUND_SIZE_M, HEADING_DEG, LIGHT_STRENGTH,
    MAX_GOALS, OBJECT_SIZE_M, STEP_HEIGHT_M, STRUCTURE_HEIGHT_M, STRUCTURE_SIZE_M,
    SUN_ELEVATION_DEG,
};
use crate::files::Versioned;
use crate::frame::Class;

/// A street to walk. Lengths are in metres; x runs east and z south; headings are in degrees,
/// clockwise from north (-z).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// Where an editor finds the JSON Schema.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The format's version: 1.
    pub version: u32,
    /// The name that results use.
    pub name: String,
    /// Notes for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// Varies the looks and sizes that the file leaves open.
    #[serde(default)]
    pub seed: u64,
    /// The area that can be walked.
    pub ground: Ground,
    /// Sun and sky.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lighting: Lighting,
    /// Where the walker begins.
    pub start: Start,
    /// Reaching any one of these completes a trial.
    #[schemars(length(min = 1, max = MAX_GOALS))]
    pub goals: Vec<Goal>,
    /// Pavements, roads, kerbs, walls and buildings.
    #[serde(default)]
    pub structures: Vec<Structure>,
    /// Things that the detector knows.
    #[serde(default)]
    pub objects: Vec<Object>,
}

impl Versioned for Scenario {
    const VERSION: u32 = 1;
}

/// A paved rectangle. The body stops at its edge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Ground {
    /// How far east of the origin the ground's centre is.
    #[garde(range(min = *COORDINATE_M.start(), max = *COORDINATE_M.end()))]
    pub x_m: f64,
    /// How far south of the origin the ground's centre is.
    #[garde(range(min = *COORDINATE_M.start(), max = *COORDINATE_M.end()))]
    pub z_m: f64,
    /// The ground's extent along x.
    #[garde(range(min = *GROUND_SIZE_M.start(), max = *GROUND_SIZE_M.end()))]
    pub width_m: f64,
    /// The ground's extent along z.
    #[garde(range(min = *GROUND_SIZE_M.start(), max = *GROUND_SIZE_M.end()))]
    pub length_m: f64,
    /// The ground's colour.
    #[serde(default, skip_serializing_if = "is_default")]
    pub colour: Option<Colour>,
}

/// Sun and sky.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(default, deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Lighting {
    /// The compass direction of the sun.
    #[garde(range(min = *HEADING_DEG.start(), max = *HEADING_DEG.end()))]
    pub sun_heading_deg: f64,
    /// The sun's height above the horizon.
    #[garde(range(min = *SUN_ELEVATION_DEG.start(), max = *SUN_ELEVATION_DEG.end()))]
    pub sun_elevation_deg: f64,
    /// The strength of direct light. At 0 the day is overcast, without shadows.
    #[garde(range(min = *LIGHT_STRENGTH.start(), max = *LIGHT_STRENGTH.end()))]
    pub sun: f64,
    /// The strength of light from the sky.
    #[garde(range(min = *LIGHT_STRENGTH.start(), max = *LIGHT_STRENGTH.end()))]
    pub ambient: f64,
    /// The colour of the sky overhead.
    pub sky: Colour,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            sun_heading_deg: 155.0,
            sun_elevation_deg: 55.0,
            sun: 0.7,
            ambient: 0.6,
            sky: Colour::hex(0x6fa8e0),
        }
    }
}

/// Where the walker begins.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Start {
    /// How far east of the origin the start is.
    #[garde(range(min = *COORDINATE_M.start(), max = *COORDINATE_M.end()))]
    pub x_m: f64,
    /// How far south of the origin the start is.
    #[garde(range(min = *COORDINATE_M.start(), max = *COORDINATE_M.end()))]
    pub z_m: f64,
    /// The way the walker faces.
    #[serde(default)]
    #[garde(range(min = *HEADING_DEG.start(), max = *HEADING_DEG.end()))]
    pub heading_deg: f64,
}

/// A place to reach, marked by a floating arrow.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Goal {
    /// The name that results use. Without one it is numbered: "goal 1".
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// How far east of the origin the goal is.
    #[garde(range(min = *COORDINATE_M.start(), max = *COORDINATE_M.end()))]
    pub x_m: f64,
    /// How far south of the origin the goal is.
    #[garde(range(min = *COORDINATE_M.start(), max = *COORDINATE_M.end()))]
    pub z_m: f64,
    /// The goal is reached when the body's centre is this near.
    #[serde(default = "Goal::default_radius_m")]
    #[garde(range(min = *GOAL_RADIUS_M.start(), max = *GOAL_RADIUS_M.end()))]
    pub radius_m: f64,
}

/// What a structure is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StructureKind {
    /// Raised paving with a kerb around it, 0.12 m high unless set.
    Pavement,
    /// Asphalt with a centre line along its length.
    Road,
    /// A strip of kerbstones, 0.12 m high unless set.
    Kerb,
    /// A plain obstacle, 2 m high unless set.
    Wall,
    /// An obstacle with doors and windows, of three to five storeys unless its height is set.
    Building,
}

/// A rectangular piece of the street itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Structure {
    /// What the structure is.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub kind: StructureKind,
    /// The name that results use. Without one it is numbered: "wall 2".
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// How far east of the origin the structure's centre is.
    #[garde(range(min = *COORDINATE_M.start(), max = *COORDINATE_M.end()))]
    pub x_m: f64,
    /// How far south of the origin the structure's centre is.
    #[garde(range(min = *COORDINATE_M.start(), max = *COORDINATE_M.end()))]
    pub z_m: f64,
    /// The structure's extent across its heading.
    #[garde(range(min = *STRUCTURE_SIZE_M.start(), max = *STRUCTURE_SIZE_M.end()))]
    pub width_m: f64,
    /// The structure's extent along its heading.
    #[garde(range(min = *STRUCTURE_SIZE_M.start(), max = *STRUCTURE_SIZE_M.end()))]
    pub length_m: f64,
    /// The structure's height. A road has none, and a pavement or kerb is at most 0.2 m.
    #[serde(default, skip_serializing_if = "is_default")]
    #[garde(range(min = *STRUCTURE_HEIGHT_M.start(), max = *STRUCTURE_HEIGHT_M.end()))]
    pub height_m: Option<f64>,
    /// The direction of the structure's length.
    #[serde(default, skip_serializing_if = "is_default")]
    #[garde(range(min = *HEADING_DEG.start(), max = *HEADING_DEG.end()))]
    pub heading_deg: f64,
    /// Lifts a wall or building off the floor under its centre, as for a beam or an arch.
    #[serde(default, skip_serializing_if = "is_default")]
    #[garde(range(min = *ELEVATION_M.start(), max = *ELEVATION_M.end()))]
    pub elevation_m: f64,
    /// The structure's main colour.
    #[serde(default, skip_serializing_if = "is_default")]
    pub colour: Option<Colour>,
    /// Chooses the structure's looks. Without one, its place in the list does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: Option<u64>,
}

/// Something of one of the eight classes. It stands on whatever floor is under its position.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Object {
    /// What the object is.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub class: Class,
    /// The name that results use. Without one it is numbered: "car 3".
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// A glTF file to use in place of the built-in shape, by its path from this file's folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<String>,
    /// How far east of the origin the object is.
    #[garde(range(min = *COORDINATE_M.start(), max = *COORDINATE_M.end()))]
    pub x_m: f64,
    /// How far south of the origin the object is.
    #[garde(range(min = *COORDINATE_M.start(), max = *COORDINATE_M.end()))]
    pub z_m: f64,
    /// The way that the object's front faces.
    #[serde(default, skip_serializing_if = "is_default")]
    #[garde(range(min = *HEADING_DEG.start(), max = *HEADING_DEG.end()))]
    pub heading_deg: f64,
    /// The object's extent across its heading, in place of its natural one.
    #[serde(default, skip_serializing_if = "is_default")]
    #[garde(range(min = *OBJECT_SIZE_M.start(), max = *OBJECT_SIZE_M.end()))]
    pub width_m: Option<f64>,
    /// The object's extent along its heading, in place of its natural one.
    #[serde(default, skip_serializing_if = "is_default")]
    #[garde(range(min = *OBJECT_SIZE_M.start(), max = *OBJECT_SIZE_M.end()))]
    pub length_m: Option<f64>,
    /// The object's height, in place of its natural one.
    #[serde(default, skip_serializing_if = "is_default")]
    #[garde(range(min = *OBJECT_SIZE_M.start(), max = *OBJECT_SIZE_M.end()))]
    pub height_m: Option<f64>,
    /// The object's main colour.
    #[serde(default, skip_serializing_if = "is_default")]
    pub colour: Option<Colour>,
    /// Chooses the object's looks and natural size. Without one, its place in the list does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub seed: Option<u64>,
    /// How the object moves, if it does.
    #[serde(default, skip_serializing_if = "is_default")]
    pub movement: Option<super::Movement>,
}

impl Scenario {
    /// Bare ground with a start and no goal yet.
    pub fn empty(name: impl Into<String>, ground: Ground, start: Start) -> Self {
        Self {
            schema: None,
            version: Self::VERSION,
            name: name.into(),
            description: String::new(),
            seed: 0,
            ground,
            lighting: Lighting::default(),
            start,
            goals: Vec::new(),
            structures: Vec::new(),
            objects: Vec::new(),
        }
    }

    /// The name of the goal at `index`.
    pub fn goal_name(&self, index: usize) -> String {
        self.goals[index].name.clone().unwrap_or_else(|| format!("goal {}", index + 1))
    }
}

impl Ground {
    /// The ground between two opposite corners (x, z).
    pub fn between(min_m: DVec2, max_m: DVec2) -> Self {
        let centre = min_m.midpoint(max_m);
        let size = max_m - min_m;
        Self { x_m: centre.x, z_m: centre.y, width_m: size.x, length_m: size.y, colour: None }
    }

    /// The corners (x, z) with the smallest and largest coordinates, moved inward by `inset_m`.
    pub fn corners_m(&self, inset_m: f64) -> (DVec2, DVec2) {
        let centre = DVec2::new(self.x_m, self.z_m);
        let half = DVec2::new(self.width_m, self.length_m) / 2.0 - inset_m;
        (centre - half, centre + half)
    }
}

impl Start {
    /// The start's place (x, z).
    pub fn position_m(&self) -> DVec2 {
        DVec2::new(self.x_m, self.z_m)
    }
}

impl Goal {
    /// A goal of the default radius at (x, z).
    pub fn at(position_m: DVec2) -> Self {
        let radius_m = Self::default_radius_m();
        Self { name: None, x_m: position_m.x, z_m: position_m.y, radius_m }
    }

    fn default_radius_m() -> f64 {
        1.0
    }

    /// The goal's centre (x, z).
    pub fn position_m(&self) -> DVec2 {
        DVec2::new(self.x_m, self.z_m)
    }

    /// The straight distance from `point_m` to the goal's edge: negative inside.
    pub fn distance_m(&self, point_m: DVec2) -> f64 {
        point_m.distance(self.position_m()) - self.radius_m
    }
}

impl StructureKind {
    /// The name used in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pavement => "pavement",
            Self::Road => "road",
            Self::Kerb => "kerb",
            Self::Wall => "wall",
            Self::Building => "building",
        }
    }

    /// The heights that a structure of this kind may be given. A road has none.
    pub fn heights_m(self) -> Option<RangeInclusive<f64>> {
        match self {
            Self::Road => None,
            Self::Pavement | Self::Kerb => Some(STEP_HEIGHT_M),
            Self::Wall | Self::Building => Some(STRUCTURE_HEIGHT_M),
        }
    }

    /// Whether the body walks on a structure of this kind, rather than into it.
    pub fn is_floor(self) -> bool {
        !matches!(self, Self::Wall | Self::Building)
    }
}

impl Structure {
    /// A structure with its centre at (x, z), of (width, length), and all else left open.
    pub fn new(kind: StructureKind, centre_m: DVec2, size_m: DVec2) -> Self {
        Self {
            kind,
            name: None,
            x_m: centre_m.x,
            z_m: centre_m.y,
            width_m: size_m.x,
            length_m: size_m.y,
            height_m: None,
            heading_deg: 0.0,
            elevation_m: 0.0,
            colour: None,
            seed: None,
        }
    }

    /// The structure's centre (x, z).
    pub fn position_m(&self) -> DVec2 {
        DVec2::new(self.x_m, self.z_m)
    }

    /// How far the body steps up onto the structure, if it is a pavement or a kerb.
    pub(crate) fn step_height_m(&self) -> Option<f64> {
        let is_raised = matches!(self.kind, StructureKind::Pavement | StructureKind::Kerb);
        is_raised.then(|| self.height_m.unwrap_or(0.12))
    }
}

impl Object {
    /// An object of natural size at (x, z).
    pub fn new(class: Class, position_m: DVec2, heading_deg: f64) -> Self {
        Self {
            class,
            name: None,
            model: None,
            x_m: position_m.x,
            z_m: position_m.y,
            heading_deg,
            width_m: None,
            length_m: None,
            height_m: None,
            colour: None,
            seed: None,
            movement: None,
        }
    }

    /// The object's place (x, z), before it moves.
    pub fn position_m(&self) -> DVec2 {
        DVec2::new(self.x_m, self.z_m)
    }

    /// Sets the object's width, height and length, to the centimetre. A crossway stays flat.
    pub(super) fn resize(&mut self, size_m: glam::DVec3) {
        self.width_m = Some(hundredths(size_m.x));
        self.height_m = self.class.is_obstacle().then(|| hundredths(size_m.y));
        self.length_m = Some(hundredths(size_m.z));
    }
}

/// Rounds to centimetres, or hundredths of a degree, for files that people will edit.
pub(super) fn hundredths(value: f64) -> f64 {
    crate::files::rounded(value, 2)
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
