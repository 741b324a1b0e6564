//! Folders of learned participants, and what each of their networks has practised.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use include_dir::{Dir, include_dir};
use serde_json::json;

use super::setting::share_frames;
use crate::files::{FileError, MAX_FILE_BYTES, files_in, read_bytes, sha256_hex};
use crate::inference::{InferenceError, Network, Provider};
use crate::lab::record::Settings;
use crate::lab::trial::TrialSpec;
use crate::pipeline::{Condition, Scene};
use crate::world::walker::{GLANCE_S, LearnedWalker};

/// The middle of the window is aimed this far below the horizon, at the floor some 4.5 m ahead. The
/// published crop is there when the head is bowed as a walker's is.
const AIM_DEG: f32 = -20.0;
/// A scene's own memory goes by the clock, and follows a car well enough at this rate.
const SCENE_MEMORY_HZ: f64 = 10.0;

static SHIPPED: Dir = include_dir!("$CARGO_MANIFEST_DIR/models/participant");

/// A way of seeing, as a learned participant practises it.
#[derive(Debug, Clone)]
pub struct Practice {
    /// The condition, without the frames that make no difference to what is glanced at.
    pub condition: Condition,
    /// Tells this way of seeing from any other, whatever the condition is called.
    pub key: String,
    /// How much of the world the window shows, from side to side.
    pub width_deg: f32,
    /// The pitch at which the head is held.
    pub pitch_deg: f32,
}

impl Practice {
    /// The practice for trials with this condition and these settings.
    pub fn of(condition: &Condition, settings: &Settings) -> Self {
        let mut practised = condition.clone();
        if !condition.without_scene().has_memory() {
            let rate_hz = if condition.has_memory() { SCENE_MEMORY_HZ } else { 1.0 / GLANCE_S };
            practised.update_rate_hz = rate_hz;
            practised.display_delay_ms = 0.0;
        }
        let unnamed = Condition {
            schema: None,
            name: String::new(),
            description: String::new(),
            ..practised.clone()
        };
        let Settings { eye, window_deg, eye_height_m, look, .. } = *settings;
        let seeing = json!([unnamed, eye, window_deg, eye_height_m, look, settings.has_goal_cue()]);
        let key = sha256_hex(seeing.to_string().as_bytes())[..12].to_owned();

        let (width_deg, middle_deg) = if condition.scene == Scene::Street {
            (window_deg, 0.0)
        } else if condition.periphery.is_some() {
            (condition.camera.field_deg, 0.0)
        } else {
            let camera = condition.camera.intrinsics();
            let crop = condition.crop(&camera).rect();
            let angle_deg = |span_px: f32| (span_px / camera.focal_px).atan().to_degrees();
            let [top_deg, bottom_deg] = [crop.min.y, crop.max.y]
                .map(|y_px| angle_deg(camera.size_px.y as f32 / 2.0 - y_px));
            (2.0 * angle_deg(crop.size().x / 2.0), top_deg.midpoint(bottom_deg))
        };
        Self { condition: practised, key, width_deg, pitch_deg: AIM_DEG - middle_deg }
    }

    /// Whether one set of walks, and of frames, can serve both.
    pub fn shares_walks_with(&self, other: &Self, window_deg: f32) -> bool {
        (self.width_deg, self.pitch_deg) == (other.width_deg, other.pitch_deg)
            && share_frames([&self.condition, &other.condition], window_deg)
    }

    /// The name of the file for the participant with this seed. Its start is only for people.
    pub fn file_name(&self, seed: u64) -> String {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let name = self.condition.name.replace(|letter| !is_plain(letter), "_");
        format!("{name:.40}-{}-seed-{seed}.onnx", self.key)
    }
}

/// The learned participants in a folder.
pub struct Learned {
    folder: PathBuf,
    /// By the practice's key, and the participant's seed.
    policies: BTreeMap<(String, u64), Policy>,
    seeds: Vec<u64>,
}

/// The network of one participant under one condition.
pub struct Policy {
    name: String,
    onnx: Cow<'static, [u8]>,
    sha256: OnceLock<String>,
}

impl Learned {
    /// Reads every network in the folder.
    pub fn read(folder: &Path) -> Result<Self, FileError> {
        let paths = files_in(folder, |name| name.ends_with(".onnx"))?;
        let file = |path: PathBuf| Ok((path.clone(), read_bytes(&path, MAX_FILE_BYTES)?.into()));
        Self::of(folder, paths.into_iter().map(file).collect::<Result<_, FileError>>()?)
    }

    /// The participant who comes with phosnav, and has practised each bundled condition.
    pub fn shipped() -> Result<Self, FileError> {
        let networks =
            SHIPPED.files().filter(|file| file.path().extension() == Some("onnx".as_ref()));
        let files = networks.map(|file| (file.path().into(), file.contents().into()));
        Self::of("--walker learned".as_ref(), files.collect())
    }

    fn of(folder: &Path, files: Vec<(PathBuf, Cow<'static, [u8]>)>) -> Result<Self, FileError> {
        let mut policies = BTreeMap::new();
        for (path, onnx) in files {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let problem = "is not named as a learned participant's network is; move it elsewhere";
            let key_and_seed = key_and_seed(&name).ok_or(FileError::at(&path, problem))?;
            let policy = Policy { name, onnx, sha256: OnceLock::new() };
            if policies.insert(key_and_seed, policy).is_some() {
                return Err(FileError::at(path, "has the same practice and seed as another here"));
            }
        }
        let seeds = Vec::from_iter(BTreeSet::from_iter(policies.keys().map(|(_, seed)| *seed)));
        if seeds.is_empty() {
            return Err(FileError::at(folder, "holds no learned participant"));
        }
        Ok(Self { folder: folder.into(), policies, seeds })
    }

    /// Refuses a way of seeing that any of the participants has not practised.
    pub fn require_practice(
        &self,
        condition: &Condition,
        settings: &Settings,
    ) -> Result<(), FileError> {
        let mut turns = 0..self.seeds.len() as u64;
        turns.try_for_each(|turn| self.policy(turn, condition, settings).map(drop))
    }

    /// The network for a trial. The folder's participants take turns, and `turn` counts from 0.
    pub fn policy(
        &self,
        turn: u64,
        condition: &Condition,
        settings: &Settings,
    ) -> Result<&Policy, FileError> {
        let seed = self.seeds[(turn % self.seeds.len() as u64) as usize];
        self.policies.get(&(Practice::of(condition, settings).key, seed)).ok_or_else(|| {
            let problem = format!(
                "its participant with the seed {seed} has not practised {} with these settings; \
                 train it with python -m phosnav.participant",
                condition.name
            );
            FileError::at(&self.folder, problem)
        })
    }
}

fn key_and_seed(file_name: &str) -> Option<(String, u64)> {
    let (start, seed) = file_name.strip_suffix(".onnx")?.rsplit_once("-seed-")?;
    let (_, key) = start.rsplit_once('-')?;
    Some((key.into(), seed.parse().ok()?))
}

impl Policy {
    /// The hash of the network's file.
    pub fn sha256(&self) -> &str {
        self.sha256.get_or_init(|| sha256_hex(&self.onnx))
    }

    /// The participant at the start of a trial.
    pub(super) fn walker(&self, spec: &TrialSpec) -> Result<LearnedWalker, InferenceError> {
        let network = Network::load(&self.name, &self.onnx, Provider::Cpu)?;
        let pitch_deg = Practice::of(&spec.condition, &spec.settings).pitch_deg;
        let seeds = [spec.participant_seed, spec.seed];
        LearnedWalker::new(network, seeds, spec.settings.speed_mps, pitch_deg)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_participant_has_practised_each_bundled_condition_and_no_other() {
        let conditions = Condition::with_bundled([]).unwrap();
        let file_name = |condition| Practice::of(condition, &Settings::default()).file_name(0);
        let wanted = BTreeSet::from_iter(conditions.iter().map(file_name));
        let shipped = Learned::shipped().unwrap().policies.into_values().map(|it| it.name);
        assert_eq!(BTreeSet::from_iter(shipped), wanted, "see models/participant.md");
    }
}
