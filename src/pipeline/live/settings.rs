//! What is stated about a real camera. The comments here become descriptions in a JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::LiveError;
use crate::pipeline::{Condition, Gaze, Input, Scene};
use crate::vision::Sources;

/// A real camera on the participant's head.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct LiveSettings {
    /// The angle from the left edge of the camera's picture to its right edge.
    #[garde(range(min = 10.0, max = 150.0))]
    pub field_deg: f32,
    /// How far above the horizon the camera points while the head is level. Down is negative.
    #[serde(default)]
    #[garde(range(min = -60.0, max = 30.0))]
    pub pitch_deg: f32,
    /// Whether a stream of 16-bit depth comes beside the colour.
    #[serde(default)]
    pub depth: bool,
    /// A walk is interrupted once the camera's newest picture is older than this.
    #[serde(default = "LiveSettings::default_stall_s")]
    #[garde(range(min = 0.1, max = 5.0))]
    pub stall_s: f64,
    /// Whether each trial keeps what the camera saw, as camera.mp4. It may show bystanders.
    #[serde(default)]
    pub keep_pictures: bool,
}

impl LiveSettings {
    /// In this time a slow walker covers less than half a step.
    pub fn default_stall_s() -> f64 {
        0.3
    }

    /// Refuses a condition that needs what such a camera cannot give.
    pub fn check(&self, condition: &Condition) -> Result<(), LiveError> {
        match self.objection(condition) {
            Some(reason) => Err(LiveError::Unsuited {
                condition: condition.name.clone(),
                reason: reason.into(),
            }),
            None => Ok(()),
        }
    }

    fn objection(&self, condition: &Condition) -> Option<&'static str> {
        let sources = condition.sources();
        let finds_own_distances = matches!(condition.scene, Scene::Smart(_))
            && sources.is_some_and(Sources::sees_colour_alone);
        let reason = if condition.scene == Scene::Street {
            "it shows the virtual street itself. For the camera's own picture, use normal_matched"
        } else if condition.filters_take(Input::Objects) && sources.is_none() {
            "a filter takes objects, which a live camera has only under a scene that finds them, \
             such as \"smart\""
        } else if condition.needs_truth() {
            "it uses the renderer's own labels, which a real place does not have"
        } else if condition.needs_pose() {
            "it needs the camera's pose and the goal's direction, which a camera does not know"
        } else if condition.camera.sensor.is_some() {
            "its camera.sensor simulates faults, and a real camera has faults of its own; remove it"
        } else if condition.gaze == Gaze::Live {
            "the gaze \"live\" is followed only in virtual streets; use \"fixed\", or a recording"
        } else if sources.is_some_and(Sources::uses_shipped_network) {
            if self.depth {
                "the shipped street network knows only rendered places. Use smart_depth, which \
                 needs no network, or name your own networks under sources"
            } else {
                "the shipped street network knows only rendered places. Add a depth stream and \
                 use smart_depth, or give sources your own YOLO and \"ground\": \"none\""
            }
        } else if condition.needs_depth() && !self.depth && !finds_own_distances {
            "it needs a depth stream. Without one, only the scene \"smart\" with your own YOLO \
             finds distances"
        } else {
            return None;
        };
        Some(reason)
    }
}
