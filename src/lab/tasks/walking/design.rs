//! The keys of a study file that describe its walks.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A study's walks. Each field is the key of the same name at the top of the study file.
#[derive(Debug, Clone)]
pub(crate) struct Walking {
    pub baseline: Vec<String>,
    pub conditions: Vec<String>,
    pub scenarios: Vec<String>,
    pub repetitions: u32,
    pub practice: Vec<Practice>,
    pub condition_instructions: BTreeMap<String, String>,
}

/// A practice walk.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Practice {
    /// The condition under which the street is seen.
    pub condition: String,
    /// The street to walk.
    pub scenario: String,
    /// What the participant reads before this walk, in place of its condition's instructions.
    #[serde(default)]
    pub instructions: String,
}

impl Walking {
    /// The conditions of the walks that count, with the baseline first.
    pub(super) fn compared_conditions(&self) -> impl Iterator<Item = &String> {
        self.baseline.iter().chain(&self.conditions)
    }

    /// What the participant reads before the walk with this index in their schedule.
    pub(super) fn instructions(&self, index: usize, condition_name: &str) -> String {
        match self.practice.get(index) {
            Some(walk) if !walk.instructions.is_empty() => walk.instructions.clone(),
            _ => self.condition_instructions.get(condition_name).cloned().unwrap_or_default(),
        }
    }
}
