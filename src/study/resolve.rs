//! A study with every file that it names, read and checked.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::PlannedTrial;
use super::questionnaire::{self, Questionnaire, require_readable};
use super::schema::{MARGIN, Margins, Occasion, Shared, Study};
use crate::files::{
    Bundle, FileError, Source, Versioned, require_unique, require_within, suggestion, typed_path,
};
use crate::pipeline::{self, Condition};
use crate::record::{ParticipantId, Placement, Results, Slot, Summary, Walker};
use crate::scenario::{self, Course, Scenario};
use crate::trial::TrialSpec;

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
            if let Some(depth) = crate::photo::DepthFiles::default()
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
            crate::seed::rng(study.seed, &format!("{purpose} of {participant}"), index.into())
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

impl Study {
    fn validate(&self) -> Result<(), String> {
        require_unique("studies", [self.name.clone()])?;
        self.recognition
            .iter()
            .try_for_each(super::Recognition::validate)
            .map_err(|problem| format!("recognition: {problem}"))?;
        if !self.has_walks()
            && (self.breaks.is_some()
                || self.questionnaires.iter().any(|asked| asked.after != Occasion::AllTrials))
        {
            return Err(
                "without walks there are no breaks, and questionnaires come after \"all_trials\""
                    .into(),
            );
        }
        if self.recognition.is_some() && self.use_dominant_eye {
            return Err("recognition's percepts are made before the dominant eye is asked; unset use_dominant_eye".into());
        }
        let least = f64::from(self.has_walks());
        for (key, count, range) in [
            ("the number of conditions", self.conditions.len(), least..=12.0),
            ("the number of baseline conditions", self.baseline.len(), 0.0..=12.0),
            ("the number of scenarios", self.scenarios.len(), least..=24.0),
            ("repetitions", self.repetitions as usize, 1.0..=20.0),
            ("the number of practice walks", self.practice.len(), 0.0..=20.0),
            ("the number of questionnaires", self.questionnaires.len(), 0.0..=20.0),
            ("the number of instructions", self.instructions.len(), 0.0..=20.0),
        ] {
            require_within(key, count as f64, range)?;
        }
        require_unique("conditions", self.baseline.iter().chain(&self.conditions).cloned())?;
        require_unique("scenarios", self.scenarios.iter().cloned())?;
        require_unique("details", self.details.iter().cloned())?;
        let asked = self.questionnaires.iter().map(|asked| asked.questionnaire.as_str());
        require_unique(
            "questionnaires",
            asked.chain([self.screening.as_str(), DETAILS]).map(String::from),
        )?;
        self.settings.validate().map_err(|problem| format!("settings.{problem}"))?;
        require_within(
            "display_delay_ms",
            self.display_delay_ms.unwrap_or(0.0),
            pipeline::DISPLAY_DELAY_MS,
        )?;
        if self.display_delay_ms.is_some() && self.varies.contains(&Shared::DisplayDelayMs) {
            return Err("display_delay_ms holds the conditions to one delay, but varies lists it; remove one".into());
        }
        if let Some(breaks) = &self.breaks {
            require_within("breaks.every_trials", breaks.every_trials.into(), 1.0..=500.0)?;
            require_within("breaks.at_least_s", breaks.at_least_s, 0.0..=3600.0)?;
        }
        let Margins { collisions, completion_time_s, path_deviation_mean_m } =
            self.equivalence_margins;
        for margin in [collisions, completion_time_s, path_deviation_mean_m].into_iter().flatten() {
            require_within("a factor in equivalence_margins", margin, MARGIN)?;
        }
        if self.consent.trim().is_empty() {
            return Err("consent is empty; write what the participant agrees to".into());
        }
        if self.use_dominant_eye && !self.details.iter().any(|detail| detail == "dominant_eye") {
            return Err("use_dominant_eye needs \"dominant_eye\" among the details".into());
        }
        let mut texts = [("consent", &self.consent)]
            .into_iter()
            .chain(self.instructions.iter().map(|text| ("instructions", text)))
            .chain(
                self.condition_instructions.values().map(|text| ("condition_instructions", text)),
            )
            .chain(self.practice.iter().map(|walk| ("practice", &walk.instructions)));
        texts.try_for_each(|(key, text)| {
            require_readable(text).map_err(|problem| format!("{key}: {problem}"))
        })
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

    fn validate(&self) -> Result<(), String> {
        let study = &self.study;
        let condition_names = || self.conditions.values().map(|condition| condition.name.as_str());
        require_unique("conditions", condition_names().map(String::from))?;
        require_unique("scenarios", self.scenarios.values().map(|scenario| scenario.name.clone()))?;
        let forms = self.questionnaires.values().map(|questionnaire| questionnaire.name.clone());
        require_unique(
            "questionnaires or steps of the visit",
            forms.chain(OWN_FORMS.map(String::from)).chain([super::recognition::FORM.into()]),
        )?;
        require_among(
            "condition_instructions",
            study.condition_instructions.keys(),
            &condition_names().collect::<Vec<_>>(),
        )?;
        let details: Vec<_> =
            self.questionnaires[DETAILS].items.iter().map(|item| item.name.as_str()).collect();
        require_among("details", study.details.iter(), &details)?;
        let mut asked =
            study.questionnaires.iter().map(|asked| &self.questionnaires[&asked.questionnaire]);
        if let Some(form) =
            asked.find(|form| form.items.iter().any(|item| !item.excludes.is_empty()))
        {
            return Err(format!("{:?} has excludes, which only the screening can have", form.name));
        }
        let mut still = study
            .recognition
            .iter()
            .flat_map(|recognition| &recognition.conditions)
            .map(|name| &self.conditions[name]);
        if let Some(condition) = still.find(|condition| {
            condition.gaze != pipeline::Gaze::Fixed
                || condition.changes_in_time()
                || condition.needs_truth()
                || matches!(condition.scene, pipeline::Scene::Guided(_))
        }) {
            return Err(format!(
                "recognition shows still photographs, so {:?} cannot change in time, follow a gaze, use the truth, or guide",
                condition.name
            ));
        }
        let mut looked_at =
            study.recognition.iter().map(|recognition| recognition.conditions.iter());
        looked_at.try_for_each(|names| self.require_shared_settings(names))?;
        self.require_shared_settings(study.baseline.iter().chain(&study.conditions))
    }

    /// A difference in rate or delay would be confounded with the difference under study.
    fn require_shared_settings<'a>(
        &self,
        names: impl Iterator<Item = &'a String>,
    ) -> Result<(), String> {
        let compared = names.map(|name| &self.conditions[name]);
        let compared: Vec<_> = compared.filter(|condition| condition.uses_camera()).collect();
        let crop =
            |condition: &Condition| (condition.crop_deg, condition.crop_centred, condition.zoom);
        // The default encoder follows from other keys, so it can differ unnoticed.
        let encoder = |condition: &Condition| {
            condition.prosthesis.as_ref().map(|prosthesis| prosthesis.encoder())
        };
        for [first, second] in itertools::Itertools::array_combinations(compared.iter()) {
            let is_same_scene = std::mem::discriminant(&first.scene)
                == std::mem::discriminant(&second.scene)
                && !matches!(first.scene, pipeline::Scene::Priority(_));
            let encoders = encoder(first).zip(encoder(second)).filter(|_| is_same_scene);
            for (shared, key, is_same) in [
                (Shared::Camera, "camera", first.camera == second.camera),
                (
                    Shared::Encoder,
                    "encoder",
                    encoders.is_none_or(|(first, second)| first == second),
                ),
                (Shared::CropDeg, "crop_deg", crop(first) == crop(second)),
                (
                    Shared::UpdateRateHz,
                    "update_rate_hz",
                    first.update_rate_hz == second.update_rate_hz,
                ),
                (
                    Shared::DisplayDelayMs,
                    "display_delay_ms",
                    first.display_delay_ms == second.display_delay_ms,
                ),
            ] {
                if !is_same && !self.study.varies.contains(&shared) {
                    let (first, second) = (&first.name, &second.name);
                    let also =
                        if shared == Shared::CropDeg { ", crop_centred or zoom" } else { "" };
                    return Err(format!(
                        "{first:?} and {second:?} differ in {key}{also}; make them agree, or add \"varies\": [\"{key}\"]"
                    ));
                }
            }
        }
        Ok(())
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
        differing::<serde_json::Value>("study's", &keys(&self.study), &keys(&other.study))
            .or_else(|| differing("condition", &self.conditions, &other.conditions))
            .or_else(|| differing("scenario", &self.scenarios, &other.scenarios))
            .or_else(|| differing("model or texture in", &self.model_files, &other.model_files))
            .or_else(|| differing("file", &self.photo_files, &other.photo_files))
            .or_else(|| differing("questionnaire", &self.questionnaires, &other.questionnaires))
    }
}

fn require_among<'a>(
    key: &str,
    mut found: impl Iterator<Item = &'a String>,
    known: &[&str],
) -> Result<(), String> {
    found.find(|name| !known.contains(&name.as_str())).map_or(Ok(()), |name| {
        Err(format!(
            "{key} has {name:?}; use one of {}{}",
            known.join(", "),
            suggestion(name, known.iter().copied())
        ))
    })
}
