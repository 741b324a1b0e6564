//! What the wearer is doing and where, and how much each kind of object matters for that.
//!
//! The paper names these scores but does not give their values, so the tables are ours.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::classes::group_of;
use super::keywords::keywords;
use super::synonyms::known_class;
use crate::files::{keyword, plain_keyword, suggestion};
use crate::vision::error::{SettingError, VisionError};

keywords!(
    /// Whether the wearer is indoors or out.
    Environment: Indoor, Outdoor, SemiOutdoor, Unknown
);
keywords!(
    /// The kind of place in which the wearer is.
    Place: Roadside, Kitchen, Office, Corridor, Classroom, Market, Stairs, General
);
keywords!(
    /// What the wearer is doing.
    Mode: Walking, RoadNavigation, IndoorNavigation, Kitchen, ObjectSearch, Social, Reading
);

/// What the wearer is doing, and where.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Context {
    /// Whether the wearer is indoors or out.
    #[serde(deserialize_with = "keyword")]
    pub environment: Environment,
    /// The kind of place in which the wearer is.
    #[serde(deserialize_with = "keyword")]
    pub scene: Place,
    /// What the wearer is doing.
    #[serde(deserialize_with = "keyword")]
    pub mode: Mode,
    /// The class that is looked for, in the mode "object_search".
    pub target: Option<String>,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            environment: Environment::Outdoor,
            scene: Place::Roadside,
            mode: Mode::Walking,
            target: None,
        }
    }
}

// Each row is in tenths. Its columns are vehicles, hazards, obstacles, signs, people, food and its
// tools, things to read, and the rest.
const SAFETY: [u8; 8] = [10, 8, 6, 5, 5, 1, 1, 1];
/// A row for each [`Mode`].
const BY_MODE: [[u8; 8]; 7] = [
    [9, 7, 9, 6, 7, 1, 1, 2],
    [10, 5, 6, 9, 6, 1, 1, 1],
    [3, 5, 10, 8, 6, 2, 2, 2],
    [1, 10, 4, 1, 3, 9, 2, 1],
    [1, 1, 1, 1, 1, 1, 1, 1],
    [2, 2, 2, 1, 10, 2, 2, 2],
    [1, 1, 1, 4, 2, 1, 10, 1],
];
/// A row for each [`Place`].
const BY_PLACE: [[u8; 8]; 8] = [
    [10, 5, 7, 9, 7, 1, 1, 2],
    [1, 10, 5, 2, 5, 9, 2, 2],
    [1, 3, 7, 4, 6, 3, 9, 2],
    [2, 3, 9, 9, 8, 1, 2, 2],
    [1, 3, 7, 4, 8, 2, 9, 2],
    [5, 4, 6, 4, 8, 8, 2, 4],
    [1, 3, 8, 10, 8, 1, 1, 3],
    [5, 5, 5, 5, 5, 5, 5, 5],
];

impl Context {
    /// Checks that there is a target exactly when one is looked for.
    pub fn validate(&self) -> Result<(), SettingError> {
        match (&self.target, self.mode == Mode::ObjectSearch) {
            (None, true) => Err(SettingError::NoTarget),
            (Some(_), false) => Err(SettingError::UnusedTarget),
            _ => Ok(()),
        }
    }

    /// Checks that the target, if there is one, is among the classes that can be found.
    pub fn require_target_among(&self, classes: Vec<&str>) -> Result<(), VisionError> {
        match &self.target {
            Some(target) if !classes.iter().any(|class| self.is_target(class)) => {
                let hint = suggestion(target, classes);
                Err(VisionError::UnknownTarget { target: target.clone(), hint })
            }
            _ => Ok(()),
        }
    }

    /// A search for a person finds a pedestrian, but one for a taxi does not find every car.
    pub(in crate::vision) fn is_target(&self, class: &str) -> bool {
        let Some(target) = self.target.as_deref().map(plain_keyword) else { return false };
        target == plain_keyword(class) || known_class(class) == Some(&target)
    }

    /// A class's danger, and its relevance to the activity and to the place, from 0 to 1.
    pub(super) fn scores(&self, class: &str) -> [f32; 3] {
        let group = group_of(known_class(class));
        let for_mode = if self.is_target(class) { 10 } else { BY_MODE[self.mode as usize][group] };
        let for_place = BY_PLACE[self.scene as usize][group];
        [SAFETY[group], for_mode, for_place].map(|tenths| f32::from(tenths) / 10.0)
    }
}
