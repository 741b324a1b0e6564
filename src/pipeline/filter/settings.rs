//! A filter as a condition names it. The comments here become descriptions in the JSON Schema.

use std::path::Path;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::python::Permit;
use crate::inference::input_names;

/// One of your own stages: a Python file, or an ONNX network.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(transform = or_its_file)]
pub struct Filter {
    /// The file's path from the condition's folder. A name that ends in .py is Python.
    pub file: String,
    /// The Python function or class to call. By default it has the file's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
    /// What the filter gets, by name. For a network, phosnav reads this from the file.
    #[serde(default = "Filter::usual_inputs")]
    pub inputs: Vec<Input>,
    /// Keyword arguments for the Python function, or for the class when it is made.
    #[serde(default, skip_serializing_if = "serde_json::Map::is_empty")]
    pub settings: serde_json::Map<String, serde_json::Value>,
    /// What runs the filter's Python, if the user has allowed it.
    #[serde(skip)]
    pub permit: Permit,
    /// Whether the frames are real pictures, whose objects the renderer cannot tell.
    #[serde(skip)]
    pub(in crate::pipeline) sees_photographs: bool,
}

/// Something that a filter can be given. Every picture covers the crop.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    /// The picture that the scene, or the filter before, gave.
    Shapes,
    /// The camera's picture.
    Colour,
    /// Each pixel's distance along the camera's axis.
    DepthM,
    /// What each pixel truly shows, as the renderer knows it.
    Labels,
    /// The objects that the scene found or, if it looks for none, the true ones.
    Objects,
    /// The camera's x_m, y_m, z_m, heading_deg, pitch_deg and roll_deg.
    Pose,
    /// Where the eye looks, to the right of and above straight ahead.
    GazeDeg,
    /// The goal's direction, clockwise from the camera's heading.
    GoalBearingDeg,
    /// The time since the start signal.
    TimeS,
    /// Each electrode's place on the retina.
    ElectrodesUm,
    /// What the filter kept from the frame before.
    State,
}

impl Input {
    /// Every input.
    pub const ALL: [Self; 11] = [
        Self::Shapes,
        Self::Colour,
        Self::DepthM,
        Self::Labels,
        Self::Objects,
        Self::Pose,
        Self::GazeDeg,
        Self::GoalBearingDeg,
        Self::TimeS,
        Self::ElectrodesUm,
        Self::State,
    ];

    /// The input that a network's input of this name takes. A network may have several states.
    pub(super) fn of_network(name: &str) -> Option<Self> {
        let name = if name.starts_with("state_") { "state" } else { name };
        Self::ALL.into_iter().find(|input| input.to_string() == name)
    }
}

/// The input's name in files and in code.
impl std::fmt::Display for Input {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Filter {
    /// A filter that takes only the picture before it.
    pub fn of_file(file: &str) -> Self {
        Self {
            file: file.into(),
            call: None,
            inputs: Self::usual_inputs(),
            settings: serde_json::Map::new(),
            permit: Permit::default(),
            sees_photographs: false,
        }
    }

    /// Whether the filter is Python, and not a network.
    pub fn is_python(&self) -> bool {
        Path::new(&self.file).extension().is_some_and(|found| found.eq_ignore_ascii_case("py"))
    }

    /// The name of the Python function or class.
    pub fn called(&self) -> String {
        let stem = Path::new(&self.file).file_stem().unwrap_or_default().to_string_lossy();
        self.call.clone().unwrap_or(stem.into())
    }

    /// Whether the filter is given this.
    pub fn takes(&self, input: Input) -> bool {
        self.inputs.contains(&input)
    }

    /// Whether the filter is given nothing but the picture before it.
    pub(super) fn takes_only_shapes(&self) -> bool {
        self.inputs == Self::usual_inputs()
    }

    /// Lists the inputs that a network's file names, unless they have been listed.
    pub(in crate::pipeline) fn read_inputs(&mut self, onnx: &[u8]) {
        let names = input_names(onnx);
        let named = names.iter().filter_map(|name| Input::of_network(name)).unique().collect_vec();
        // A lone picture gets the one before it, even if it is called "colour" or "state".
        let is_plain = matches!(named[..], [] | [Input::Colour]) || names == ["state"];
        if self.takes_only_shapes() && !is_plain {
            self.inputs = named;
        }
    }

    fn usual_inputs() -> Vec<Input> {
        vec![Input::Shapes]
    }
}

/// A filter with nothing else to say is written as its file alone.
impl Serialize for Filter {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.takes_only_shapes() && self.call.is_none() && self.settings.is_empty() {
            return self.file.serialize(serializer);
        }
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Filter {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FileOrKeys)
    }
}

struct FileOrKeys;

impl<'de> Visitor<'de> for FileOrKeys {
    type Value = Filter;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a file's name, or an object with the keys file and inputs")
    }

    fn visit_str<E>(self, file: &str) -> Result<Filter, E> {
        Ok(Filter::of_file(file))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Filter, A::Error> {
        Filter::deserialize(MapAccessDeserializer::new(map))
    }
}

/// Lets the schema take a bare file name too. Its rules for keys apply to objects alone.
fn or_its_file(schema: &mut schemars::Schema) {
    schema.insert("type".into(), serde_json::json!(["string", "object"]));
}
