//! The settings of the scene `guided`. The comments here become descriptions in the JSON Schema.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use garde::Validate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::require_within;
use crate::frame::Class;
use crate::vision::error::SettingError;
use crate::vision::perception::Sources;

const MAX_WEIGHT: f32 = 1000.0;
const RISKS: RangeInclusive<f64> = 0.0..=1.0;
/// The risk of a class that is not listed, and of what has no class.
const USUAL_RISK: f32 = 0.5;

/// The obstacles that matter as steady grey blocks, a white ball on a planned way to the goal, and
/// signs that say when to wait and warn of hazards.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(default, deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Guided {
    /// The most obstacles to show.
    #[garde(range(max = 100))]
    pub k: u32,
    /// What an obstacle's priority, from 0 to 1, is made of.
    #[garde(dive)]
    pub weights: Weights,
    /// The priority at which an obstacle appears.
    #[garde(range(min = 0.0, max = 1.0))]
    pub show_from: f32,
    /// A shown obstacle's priority counts this much higher, so that it stays until it is clearly
    /// less important.
    #[garde(range(min = 0.0, max = 1.0))]
    pub hysteresis: f32,
    /// The room that the way keeps beside the body where it can.
    #[garde(range(min = 0.05, max = 1.5))]
    pub berth_m: f32,
    /// Whether the way leads to the goal. If not, it carries on as the walker is going.
    pub uses_goal: bool,
    /// The ball's diameter as the camera sees it, or 0 for no ball.
    #[garde(range(min = 0.0, max = 20.0))]
    pub ball_deg: f32,
    /// Whether it says wait, look and go, and warns of drops, stairs and overhangs. It does unless
    /// this is false.
    // A record of version 0.4.0 or earlier lacks the key, and was made without signs.
    #[serde(default)]
    pub signs: Option<bool>,
    /// The brightness of obstacles, where the ball's is 1.
    #[garde(range(min = 0.0, max = 1.0))]
    pub obstacle_level: f32,
    /// The most of the crop's height that an obstacle covers, however near it is.
    #[garde(range(min = 0.0, max = 1.0))]
    pub obstacle_height: f32,
    /// Detections that score less than this are ignored.
    #[garde(range(min = 0.01, max = 1.0))]
    pub min_score: f32,
    /// What finds the objects and the ground.
    #[garde(dive)]
    pub sources: Sources,
}

impl Default for Guided {
    fn default() -> Self {
        Self {
            k: 3,
            weights: Weights::default(),
            show_from: 0.4,
            hysteresis: 0.2,
            berth_m: 0.6,
            uses_goal: true,
            ball_deg: 6.3,
            signs: Some(true),
            obstacle_level: 0.45,
            obstacle_height: 0.3,
            min_score: 0.45,
            sources: Sources::default(),
        }
    }
}

impl Guided {
    /// Whether signs of advice and of warning are shown.
    pub fn has_signs(&self) -> bool {
        self.signs == Some(true)
    }
}

/// An obstacle's priority is the weighted mean of four shares, each from 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(default, deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Weights {
    /// The weight of the obstacle's nearness, which is 0 at 6 m.
    #[garde(range(min = 0.0, max = MAX_WEIGHT))]
    pub distance: f32,
    /// The weight of how soon the obstacle would be hit at the present velocities. That share is 0
    /// at 5 s, and for an obstacle that would be missed.
    #[garde(range(min = 0.0, max = MAX_WEIGHT))]
    pub time_to_contact: f32,
    /// The weight of the risk of the obstacle's class.
    #[garde(range(min = 0.0, max = MAX_WEIGHT))]
    pub class_risk: f32,
    /// The weight of how closely the walker's course passes the obstacle.
    #[garde(range(min = 0.0, max = MAX_WEIGHT))]
    pub course: f32,
    /// The risk of each class. Classes that are not listed, and what has no class, have 0.5.
    pub risks: BTreeMap<Class, Risk>,
}

/// How dangerous it is to walk into something of a class.
// garde cannot look into a map whose keys are classes, so `Weights::check` holds it to its range.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Risk(#[schemars(range(min = *RISKS.start(), max = *RISKS.end()))] pub f32);

impl Default for Weights {
    fn default() -> Self {
        let risks = [(Class::Car, Risk(1.0)), (Class::Person, Risk(0.8)), (Class::Pole, Risk(0.6))];
        Self {
            distance: 0.3,
            time_to_contact: 0.3,
            class_risk: 0.1,
            course: 0.3,
            risks: risks.into(),
        }
    }
}

impl Weights {
    /// The four weights, in the order of their fields.
    pub(super) fn all(&self) -> [f32; 4] {
        [self.distance, self.time_to_contact, self.class_risk, self.course]
    }

    pub(super) fn sum(&self) -> f32 {
        self.all().iter().sum()
    }

    pub(super) fn risk_of(&self, class: Option<Class>) -> f32 {
        class.and_then(|class| self.risks.get(&class)).map_or(USUAL_RISK, |risk| risk.0)
    }

    pub(super) fn check(&self) -> Result<(), SettingError> {
        let sums = 0.001..=4.0 * f64::from(MAX_WEIGHT);
        require_within("the sum of the weights", self.sum().into(), sums)
            .map_err(SettingError::OutOfRange)?;
        for risk in self.risks.values() {
            require_within("a risk", risk.0.into(), RISKS).map_err(SettingError::OutOfRange)?;
        }
        Ok(())
    }
}
