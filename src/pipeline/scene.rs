//! The scenes that a condition can have. The comments here become descriptions in its JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::vision::ranking::Priority;
use crate::vision::{Depth, Edges, Guided, Saliency, Smart};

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
    /// Nearer is brighter.
    Depth(Depth),
    /// Outlines.
    Edges(Edges),
    /// The nearest obstacles and a guiding ball.
    Smart(Smart),
    /// The obstacles that matter, steadily, and a ball on a planned way to the goal.
    Guided(Guided),
    /// The objects that a ranker finds the most important.
    Priority(Priority),
    /// Where people would look.
    Saliency(Saliency),
}

impl Scene {
    /// Its edge detector, if it has one.
    pub(crate) fn edges_mut(&mut self) -> Option<&mut Edges> {
        match self {
            Self::Edges(edges) => Some(edges),
            Self::Priority(priority) => priority.edges.as_mut(),
            _ => None,
        }
    }
}
