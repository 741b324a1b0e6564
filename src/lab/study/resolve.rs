//! A study with every file that it names, read and checked.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::PlannedTrial;
use super::questionnaire::{self, Questionnaire};
use super::schema::Study;
use crate::files::{Bundle, FileError, Source, Versioned, typed_path};
use crate::lab::record::{ParticipantId, Placement, Results, Slot, Summary, Walker};
use crate::lab::trial::TrialSpec;
use crate::pipeline::{self, Condition};
use crate::world::scenario::{self, Course, Scenario};

/// The studies that ship with phosnav.
pub static BUNDLED: Bundle = Bundle {
    noun: "study",
    folder: include_dir::include_dir!("$CARGO_MANIFEST_DIR/scenarios/studies"),
};

/// The bundled questionnaire from which a study picks its details.
pub(super) const DETAILS: &str = "details";
/// Results list the visit's own steps under these names.
pub(super) const OWN_FORMS: [&str; 4] = ["consent", "calibration", "instructions", "break"];

/// Everything that defines a study. Files are listed as the study names them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Materials {
    /// The study file.
    pub study: Study,
    /// Its conditions, with the study's delay.
    pub conditions: BTreeMap<String, Condition>,
    /// Its scenarios.
    pub scenarios: BTreeMap<String, Scenario>,
    /// The hashes of each scenario's model files.
    pub model_files: BTreeMap<String, BTreeMap<String, String>>,
    /// The hashes of the photographs, depth images and annotations of its recognition trials.
    #[serde(default)]
    pub photo_files: BTreeMap<String, String>,
    /// Its questionnaires.
    pub questionnaires: BTreeMap<String, Questionnaire>,
}

/// A study that is ready to run.
#[derive(Debug, Clone)]
pub struct Protocol {
    /// The study and its files.
    pub materials: Materials,
    pub(super) courses: BTreeMap<String, Arc<Course>>,
    /// Where its paths start.
    pub(super) folder: std::path::PathBuf,
}

impl Protocol {
    /// Builds each condition's pipeline, so that a bad network is refused before anyone is enrolled.
    pub fn try_pipelines(&self) -> anyhow::Result<()> {
        self.materials
            .conditions
            .values()
            .try_for_each(|condition| condition.try_pipeline(self.study().settings.window_deg))
    }

    /// Loads a study, and builds those of its pipelines that could fail. The shipped networks on
    /// the CPU are known to work, and loading them takes time.
    pub fn load_checked(file_or_name: &Path) -> Result<Self, FileError> {
        let protocol = Self::load(file_or_name)?;
        let window_deg = protocol.study().settings.window_deg;
        for condition in protocol.materials.conditions.values().filter(|each| each.is_untried()) {
            let failure = |error| FileError::at(file_or_name, format!("{error:#}"));
            condition.try_pipeline(window_deg).map_err(failure)?;
        }
        Ok(protocol)
    }

    /// Whether a condition follows the participant's own eye.
    pub fn needs_gaze(&self) -> bool {
        self.materials.conditions.values().any(|condition| condition.gaze == pipeline::Gaze::Live)
    }

    /// Loads a study file or a bundled study, and everything that it names.
    pub fn load(file_or_name: &Path) -> Result<Self, FileError> {
        let source = BUNDLED.resolve(file_or_name)?;
        let study = Study::parse(&source)?;
        study.validate().map_err(|problem| source.error(problem))?;
        let named =
            Named { source: &source, folder: file_or_name.parent().unwrap_or(Path::new("")) };

        let walked = study
            .baseline
            .iter()
            .chain(&study.conditions)
            .chain(study.practice.iter().map(|walk| &walk.condition))
            .chain(study.recognition.iter().flat_map(|recognition| &recognition.conditions));
        let mut conditions = named.load(&pipeline::BUNDLED, walked, Condition::checked)?;
        for condition in conditions.values_mut().filter(|condition| condition.uses_camera()) {
            condition.display_delay_ms =
                study.display_delay_ms.unwrap_or(condition.display_delay_ms);
        }
        let streets =
            study.scenarios.iter().chain(study.practice.iter().map(|walk| &walk.scenario));
        let courses = named
            .load(&scenario::BUNDLED, streets, |source| Course::parse(source).map(Arc::new))?;
        let scenarios = courses
            .iter()
            .map(|(name, course)| (name.clone(), course.scenario().clone()))
            .collect();
        let details = DETAILS.to_owned();
        let asked = study
            .questionnaires
            .iter()
            .map(|asked| &asked.questionnaire)
            .chain([&study.screening, &details]);
        let questionnaires = named.load(&questionnaire::BUNDLED, asked, Questionnaire::checked)?;

        let model_files = courses
            .iter()
            .map(|(name, course)| (name.clone(), course.street.models.hashes()))
            .collect();
        let photos = study.recognition.iter().flat_map(|recognition| {
            recognition.all().map(|stimulus| &stimulus.picture).chain(&recognition.annotations)
        });
        let hashed = |path: &String| {
            let bytes = crate::files::read_bytes(&named.folder.join(typed_path(path)), 1 << 30);
            bytes
                .map(|bytes| (path.clone(), crate::files::sha256_hex(&bytes)))
                .map_err(|error| source.error(format!("its file {error}")))
        };
        let mut photo_files: BTreeMap<_, _> = photos.map(hashed).collect::<Result<_, _>>()?;
        for stimulus in study.recognition.iter().flat_map(super::Recognition::all) {
            if let Some(depth) = crate::pipeline::photo::DepthFiles::default()
                .of(&named.folder.join(typed_path(&stimulus.picture)))
            {
                photo_files.insert(
                    format!("with the depth of {}", stimulus.picture),
                    crate::files::sha256_hex(&crate::files::read_bytes(&depth, 1 << 30)?),
                );
            }
        }
        let materials =
            Materials { study, conditions, scenarios, model_files, photo_files, questionnaires };
        materials.validate().map_err(|problem| source.error(problem))?;
        Ok(Self { materials, courses, folder: named.folder.into() })
    }

    /// A person's next attempt at a trial, in a folder that holds the study under this hash.
    pub(super) fn spec(
        &self,
        planned: &PlannedTrial,
        participant: &ParticipantId,
        last: Option<&Summary>,
        (results, sha256): (&Results, &str),
    ) -> TrialSpec {
        let (study, PlannedTrial { trial, repetition, practice, .. }) =
            (self.study(), planned.clone());
        let seed = |purpose: &str, index: u32| {
            crate::frame::seed::rng(
                study.seed,
                &format!("{purpose} of {participant}"),
                index.into(),
            )
            .random::<u32>()
            .into()
        };
        let (attempt, study_sha256) =
            (last.map_or(1, |last| last.attempt + 1), Some(sha256.into()));
        TrialSpec {
            course: self.courses[&planned.scenario].clone(),
            condition: self.materials.conditions[&planned.condition].clone(),
            settings: study.settings.clone(),
            walker: Walker::Human,
            seed: seed("trial", trial),
            participant_seed: seed("traits", 0),
            results: results.clone(),
            placement: Placement::Planned(Slot {
                participant: participant.clone(),
                trial,
                attempt,
                repetition,
                practice,
                study_sha256,
            }),
        }
    }

    /// The layouts of its trials, practice aside.
    pub fn layouts(&self) -> impl Iterator<Item = &Course> {
        self.study().scenarios.iter().map(|name| &*self.courses[name])
    }

    /// The study file.
    pub fn study(&self) -> &Study {
        &self.materials.study
    }
}

/// Finds the files that a study names.
struct Named<'a> {
    source: &'a Source,
    folder: &'a Path,
}

impl Named<'_> {
    fn load<'a, T>(
        &self,
        bundle: &Bundle,
        names: impl Iterator<Item = &'a String>,
        parse: impl Fn(&Source) -> Result<T, FileError>,
    ) -> Result<BTreeMap<String, T>, FileError> {
        let mut loaded = BTreeMap::new();
        for name in names {
            if !loaded.contains_key(name) {
                let file = bundle
                    .resolve_from(self.folder, typed_path(name).as_ref())
                    .and_then(|source| parse(&source));
                loaded.insert(
                    name.clone(),
                    file.map_err(|error| {
                        self.source.error(format!("its {} {error}", bundle.noun))
                    })?,
                );
            }
        }
        Ok(loaded)
    }
}

impl Materials {
    /// The names that results give the baseline, the other conditions and the scenarios, in order.
    pub fn names(&self) -> [Vec<&str>; 3] {
        let conditions = |files: &[String]| {
            files.iter().filter_map(|file| Some(self.conditions.get(file)?.name.trim())).collect()
        };
        let scenarios = self
            .study
            .scenarios
            .iter()
            .filter_map(|file| Some(self.scenarios.get(file)?.name.trim()));
        [conditions(&self.study.baseline), conditions(&self.study.conditions), scenarios.collect()]
    }

    /// Names the first thing that differs, for a message.
    pub(super) fn first_difference(&self, other: &Self) -> Option<String> {
        fn differing<T: PartialEq>(
            noun: &str,
            ours: &BTreeMap<String, T>,
            theirs: &BTreeMap<String, T>,
        ) -> Option<String> {
            ours.iter()
                .find(|(name, file)| theirs.get(*name) != Some(file))
                .map(|(name, _)| format!("the {noun} {name}"))
        }
        let keys = |study: &Study| {
            serde_json::from_value(serde_json::json!(Study {
                schema: None,
                description: String::new(),
                ..study.clone()
            }))
            .unwrap_or_default()
        };
        let as_seen = |materials: &Self| {
            let mut conditions = materials.conditions.clone();
            if !materials.study.has_walks() {
                for condition in conditions.values_mut() {
                    *condition = condition.clone().for_photographs();
                }
            }
            conditions
        };
        differing::<serde_json::Value>("study's", &keys(&self.study), &keys(&other.study))
            .or_else(|| differing("condition", &as_seen(self), &as_seen(other)))
            .or_else(|| differing("scenario", &self.scenarios, &other.scenarios))
            .or_else(|| differing("model or texture in", &self.model_files, &other.model_files))
            .or_else(|| differing("file", &self.photo_files, &other.photo_files))
            .or_else(|| differing("questionnaire", &self.questionnaires, &other.questionnaires))
    }
}
