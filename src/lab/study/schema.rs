//! The study file. The comments here become the descriptions of its JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::{Versioned, keyword};
use crate::lab::record::Settings;

/// An experiment. Conditions, scenarios and questionnaires are bundled names, or paths from this
/// file's folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Study {
    /// Where an editor finds the JSON Schema.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The format's version: 1.
    pub version: u32,
    /// Its name.
    pub name: String,
    /// Notes for people.
    #[serde(default)]
    pub description: String,
    /// Decides who gets which order, and seeds each trial.
    #[serde(default)]
    pub seed: u64,
    /// Conditions that everyone walks first, in this order.
    #[serde(default)]
    pub baseline: Vec<String>,
    /// Conditions whose order is counterbalanced.
    #[serde(default)]
    pub conditions: Vec<String>,
    /// The layouts, which are balanced over the conditions.
    #[serde(default)]
    pub scenarios: Vec<String>,
    /// Trials with photographs, which follow the walks. A study may have these alone.
    #[serde(default)]
    pub recognition: Option<super::Recognition>,
    /// How many trials in a row each condition gets.
    #[serde(default = "Study::default_repetitions")]
    pub repetitions: u32,
    /// Walks before the first trial. They are recorded, and flagged as practice.
    #[serde(default)]
    pub practice: Vec<Practice>,
    /// The time limit, the window, the body and the cues.
    #[serde(default)]
    pub settings: Settings,
    /// Puts the window before each participant's dominant eye, in place of `settings.eye`.
    #[serde(default)]
    pub use_dominant_eye: bool,
    /// Holds every condition with a camera to this delay, whatever its own file says.
    #[serde(default)]
    pub display_delay_ms: Option<f64>,
    /// What the conditions with a camera differ in on purpose. Otherwise they must agree.
    #[serde(default)]
    pub varies: Vec<Shared>,
    /// What the participant agrees to.
    #[serde(default = "Study::default_consent")]
    pub consent: String,
    /// The questionnaire whose answers can rule a participant out.
    #[serde(default = "Study::default_screening")]
    pub screening: String,
    /// What to ask about the participant: any of age, sex, vision and dominant_eye.
    #[serde(default)]
    pub details: Vec<String>,
    /// Pages that are shown before the practice.
    #[serde(default)]
    pub instructions: Vec<String>,
    /// What is shown before each trial of a condition, by the condition's name.
    #[serde(default)]
    pub condition_instructions: BTreeMap<String, String>,
    /// Rests between trials.
    #[serde(default)]
    pub breaks: Option<Breaks>,
    /// What is asked, and when.
    #[serde(default)]
    pub questionnaires: Vec<Asked>,
    /// For `analyze`: the largest ratios between two conditions that would not matter.
    #[serde(default)]
    pub equivalence_margins: Margins,
}

/// The factors that can be margins.
pub const MARGIN: std::ops::RangeInclusive<f64> = 1.001..=100.0;

/// Two conditions are equivalent if their ratio lies between 1 over this factor and this factor.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Margins {
    /// For collisions, such as 1.5.
    pub collisions: Option<f64>,
    /// For completion time, such as 1.25.
    pub completion_time_s: Option<f64>,
    /// For path deviation.
    pub path_deviation_mean_m: Option<f64>,
}

/// A practice walk.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Practice {
    /// How the street is seen.
    pub condition: String,
    /// The street.
    pub scenario: String,
    /// What is shown before it.
    #[serde(default)]
    pub instructions: String,
}

/// A setting that conditions with a camera share, unless the study varies it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shared {
    /// The camera's size and field.
    Camera,
    /// The crop.
    CropDeg,
    /// The encoder, among conditions with one kind of scene.
    Encoder,
    /// The update rate.
    UpdateRateHz,
    /// The display delay.
    DisplayDelayMs,
}

/// Rests between trials.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Breaks {
    /// A break follows this many trials, practice aside.
    pub every_trials: u32,
    /// The visit cannot go on sooner.
    pub at_least_s: f64,
}

/// A questionnaire, and when it is asked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Asked {
    /// A bundled questionnaire, or a file.
    pub questionnaire: String,
    /// When. It is never asked after practice.
    #[serde(deserialize_with = "keyword")]
    pub after: Occasion,
}

/// When a questionnaire is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Occasion {
    /// After every trial.
    EachTrial,
    /// After the last trial of each condition.
    EachCondition,
    /// After the last trial of all.
    AllTrials,
}

impl Versioned for Study {
    const VERSION: u32 = 1;
}

impl Study {
    /// Whether its participants walk, and do not only look at photographs.
    pub fn has_walks(&self) -> bool {
        let lists = [&self.baseline, &self.conditions, &self.scenarios];
        self.recognition.is_none()
            || !self.practice.is_empty()
            || lists.iter().any(|list| !list.is_empty())
    }

    fn default_repetitions() -> u32 {
        1
    }

    fn default_consent() -> String {
        "I have read the information sheet and had my questions answered. I know that I may stop \
         at any time, without giving a reason. I agree to take part."
            .into()
    }

    fn default_screening() -> String {
        "screening".into()
    }
}
