//! All that is needed to repeat a trial.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Levels, ParticipantId, Quest, RealWalk, Results};
use crate::files::{AtPath, FileError, Versioned, check_ranges, read_record};
use crate::frame::Eye;
use crate::inference::Provenance;
use crate::pipeline::{Condition, Scene, Viewer};
use crate::world::Rules;
use crate::world::render::Look;
use crate::world::scenario::{BODY_HEIGHT_M, Course, Models, Scenario, Street};

/// The widest window that the settings may ask for.
pub const WIDEST_WINDOW_DEG: f32 = 90.0;

/// The first release of phosnav. It recorded no amplitudes, and some of its rules have changed.
pub const FIRST_RELEASE: &str = "0.1.0";

/// The contents of `manifest.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the trial folder's format.
    pub version: u32,
    /// The version of phosnav.
    pub program_version: String,
    /// The moment of the start signal.
    pub started_utc: jiff::Timestamp,
    /// The participant, and the trial's place among their trials.
    pub slot: Slot,
    /// Who walked.
    pub walker: Walker,
    /// Whether the walker was a program.
    pub simulated: bool,
    /// The seed of whatever is random in the trial.
    pub seed: u64,
    /// The seed of a simulated participant's traits.
    pub participant_seed: u64,
    /// The window, the body and the cues.
    #[serde(serialize_with = "with_look_named")]
    pub settings: Settings,
    /// What the trial ran on.
    pub equipment: Equipment,
    /// The condition, with every default filled in.
    pub condition: Condition,
    /// The scenario, unless the place was real.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scenario: Option<Scenario>,
    /// The place and the camera, if they were real.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub real: Option<RealWalk>,
    /// The hash of each file of the scenario's models. The folder of results keeps them by hash.
    pub model_files: std::collections::BTreeMap<String, String>,
    /// What was searched for, if the trial was a search.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub search: Option<Quest>,
}

impl Versioned for Manifest {
    const VERSION: u32 = 1;
}

/// A study's settings leave the plain look unsaid, so that its hash is kept. A manifest says all.
fn with_look_named<S: serde::Serializer>(settings: &Settings, to: S) -> Result<S::Ok, S::Error> {
    let mut keys = serde_json::json!(settings);
    keys["look"] = serde_json::json!(settings.look);
    keys.serialize(to)
}

/// The results that a trial's folder belongs to.
fn results_around(folder: &Path) -> Results {
    Results { path: folder.join("../..") }
}

impl Manifest {
    /// Reads the manifest in a trial's folder.
    pub fn read(folder: &Path) -> Result<Self, FileError> {
        read_record(&folder.join("manifest.json"))
    }

    /// The name of the scenario, or of the real layout.
    pub fn scenario_name(&self) -> &str {
        let layout = self.real.as_ref().map_or("", |real| &real.layout);
        self.scenario.as_ref().map_or(layout, |scenario| &scenario.name)
    }

    /// Whether the trial was walked under [`FIRST_RELEASE`].
    pub fn is_of_first_release(&self) -> bool {
        self.program_version == FIRST_RELEASE
    }

    /// Whether the trial was walked under 0.1.0 or 0.2.0. They recorded no traffic, and drew
    /// streets otherwise.
    pub fn is_of_flat_streets(&self) -> bool {
        self.is_of_first_release() || self.program_version == "0.2.0"
    }

    /// The participant as the pipeline knows them.
    pub fn viewer(&self) -> Viewer {
        self.settings.viewer(&self.slot.participant, self.seed)
    }

    /// Makes the condition ready to run as it did, with the files that were kept beside the
    /// trial's `folder`.
    pub fn restore_condition(&mut self, folder: &Path) -> Result<(), FileError> {
        // The first release had no keys for these, and did both.
        if self.is_of_first_release()
            && let Scene::Smart(smart) = &mut self.condition.scene
        {
            smart.ranks_in_crop = true;
            smart.ball_avoids_unshown = true;
        }
        let results = results_around(folder);
        self.condition =
            self.condition.clone().with_files(|_, sha256| results.model_path(sha256))?;
        Ok(())
    }

    /// Restores the condition, and refuses a manifest that was edited out of bounds.
    pub fn restore_for_replay(&mut self, folder: &Path) -> Result<(), FileError> {
        self.restore_condition(folder)?;
        let path = folder.join("manifest.json");
        self.settings.validate().at_path(&path)?;
        self.condition.validate().at_path(&path)
    }

    /// Builds the street again, with the models that were kept beside the trial's `folder`.
    pub fn course(&self, folder: &Path) -> Result<Course, FileError> {
        let results = results_around(folder);
        let kept = |path: &str| {
            Models::read(&results.model_path(self.model_files.get(path).map_or("", String::as_str)))
        };
        let through =
            if self.is_of_first_release() { Course::of_first_release } else { Course::through };
        let path = folder.join("manifest.json");
        let scenario = self.scenario.as_ref().ok_or("has no scenario").at_path(&path)?;
        let course =
            Models::load_recorded(scenario, self.model_files.keys().cloned().collect(), &kept)
                .and_then(|models| Street::build(scenario.clone(), models))
                .map_err(Into::into)
                .and_then(through)
                .at_path(&path)?;
        match &self.search {
            Some(quest) => {
                Ok(course.searching_for(course.street.target(&quest.target).at_path(&path)?))
            }
            None => Ok(course),
        }
    }
}

/// A trial's place among a folder's results.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Slot {
    /// Who walked.
    pub participant: ParticipantId,
    /// The trial's number among the participant's trials, from 1.
    pub trial: u32,
    /// 1, or more if the trial was done again.
    pub attempt: u32,
    /// Counts the participant's trials under this condition, from 1.
    pub repetition: u32,
    /// Whether the trial is practice, and so left out of the analysis.
    pub practice: bool,
    /// The hash of the study that planned the trial, if one did.
    pub study_sha256: Option<String>,
    /// The trial's level of each of the study's factors.
    #[serde(default, skip_serializing_if = "Levels::is_empty")]
    pub levels: Levels,
}

/// Who walks.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Walker {
    /// A person
    Human,
    /// A simulated walker that follows the optimal path, whatever it sees
    Route,
    /// A simulated participant who goes by what the window shows
    Percept,
    /// A program of the researcher's own, which walks through the Python environment
    #[schemars(skip)]
    Agent,
    /// A simulated participant whose network has practised the condition
    Learned,
}

/// What a trial ran on.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Equipment {
    /// The graphics device and its driver.
    pub gpu: String,
    /// The headset and its runtime, if there was one.
    pub headset: Option<String>,
    /// The device that played the sounds. Without one there were none.
    pub audio: Option<String>,
    /// Whether the trial ran without a window, in simulated time.
    pub headless: bool,
    /// The networks, with their hashes and inference provider.
    pub networks: Vec<Provenance>,
    /// The network of a learned participant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub walker: Option<Provenance>,
    /// The names of the implant's electrodes, which head the columns of `amplitudes.csv.gz`.
    #[serde(skip)]
    pub electrodes: Vec<String>,
}

/// What all conditions share: the window, the body and the cues.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(default, deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Settings {
    /// A trial that lasts this long ends as a timeout.
    #[garde(range(min = 0.1, max = 36_000.0))]
    pub time_limit_s: f64,
    /// The eye that sees the window.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub eye: Eye,
    /// The window's width and height.
    #[garde(range(min = 1.0, max = WIDEST_WINDOW_DEG))]
    pub window_deg: f32,
    /// The eye's height above the floor, whether the participant sits or stands.
    #[garde(range(min = 0.8, max = BODY_HEIGHT_M))]
    pub eye_height_m: f64,
    /// The fastest walk with stick or keys.
    #[garde(range(min = 0.0, max = 3.0))]
    pub speed_mps: f64,
    /// Whether a sound comes from the goal's direction.
    pub goal_sound: bool,
    /// Whether a tick outside the window's rim points to the goal.
    pub goal_tick: bool,
    /// Whether a collision, a trip or a fall makes a sound.
    pub bump_sound: bool,
    /// Whether a collision, a trip or a fall makes the controllers pulse.
    pub bump_pulse: bool,
    /// Whether flicker is held under WCAG's flash thresholds.
    pub flash_limiter: bool,
    /// How the streets are drawn. Without it they are plain, on every machine.
    #[serde(deserialize_with = "crate::files::keyword", skip_serializing_if = "Look::is_plain")]
    pub look: Look,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            time_limit_s: 360.0,
            eye: Eye::Right,
            window_deg: 17.0,
            eye_height_m: 1.65,
            speed_mps: 1.2,
            goal_sound: true,
            goal_tick: true,
            bump_sound: false,
            bump_pulse: false,
            flash_limiter: true,
            look: Look::Plain,
        }
    }
}

impl Settings {
    /// The limits that the world puts on a walk.
    pub fn rules(&self) -> Rules {
        let Self { speed_mps, eye_height_m, time_limit_s, .. } = *self;
        Rules { speed_mps, eye_height_m, time_limit_s }
    }

    /// Whether anything tells the walker the goal's direction.
    pub fn has_goal_cue(&self) -> bool {
        self.goal_tick || self.goal_sound
    }

    /// A participant who looks through this window.
    pub fn viewer(&self, participant: &ParticipantId, seed: u64) -> Viewer {
        Viewer {
            participant: participant.to_string(),
            eye: self.eye,
            window_deg: self.window_deg,
            seed,
            eye_height_m: self.eye_height_m as f32,
            display_px: None,
        }
    }

    /// Finds the first number that is out of bounds.
    pub fn validate(&self) -> Result<(), String> {
        check_ranges(self)
    }
}
