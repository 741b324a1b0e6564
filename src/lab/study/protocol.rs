//! A study with every file that it names, read and checked.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::materials::{DETAILS, DOMINANT_EYE, Materials};
use super::questionnaire::{self, Questionnaire};
use super::schema::Study;
use super::visit_file::VisitFile;
use crate::files::{
    Bundle, FileError, MAX_FILE_BYTES, Source, Versioned, read_bytes, sha256_hex, typed_path,
};
use crate::frame::Eye;
use crate::lab::record::{Results, Settings, Summary};
use crate::lab::tasks::{Requirements, Setup, Variant};
use crate::pipeline::photo::DepthFiles;
use crate::pipeline::{self, Condition, Gaze, PipelineError};
use crate::world::scenario::{self, Course};

/// The studies that ship with phosnav.
pub static BUNDLED: Bundle = Bundle {
    noun: "study",
    folder: include_dir::include_dir!("$CARGO_MANIFEST_DIR/scenarios/studies"),
};

/// A study that is ready to run.
#[derive(Debug, Clone)]
pub struct Protocol {
    /// The study and its files.
    pub materials: Materials,
    courses: BTreeMap<String, Arc<Course>>,
    /// Where the study's paths start.
    folder: PathBuf,
}

impl Protocol {
    /// Loads a study file or a bundled study, and everything that it names.
    pub fn load(file_or_name: &Path) -> Result<Self, FileError> {
        let source = BUNDLED.resolve(file_or_name)?;
        let study = Study::parse(&source)?;
        study.check().map_err(|problem| source.error(problem))?;
        let folder = file_or_name.parent().unwrap_or(Path::new(""));
        let loader = Loader { study_file: &source, folder };
        let tasks = study.tasks();
        let required: Vec<_> = tasks.iter().map(|task| task.requirements()).collect();

        let conditions = loader.conditions(&study, &required)?;
        let courses = loader.courses(&study, &required)?;
        for task in &tasks {
            task.check_courses(&courses, &study.settings)
                .map_err(|problem| source.error(problem))?;
        }
        let mut scenarios = BTreeMap::new();
        let mut model_files = BTreeMap::new();
        for (file, course) in &courses {
            scenarios.insert(file.clone(), course.scenario().clone());
            model_files.insert(file.clone(), course.street.models.hashes());
        }
        let questionnaires = loader.questionnaires(&study)?;
        let photo_files = loader.hashes(&required)?;
        let installed_networks = match &study.recognition {
            Some(recognition) => recognition.network_hashes(&conditions, folder)?,
            None => BTreeMap::new(),
        };

        let materials = Materials {
            study,
            conditions,
            scenarios,
            model_files,
            photo_files,
            installed_networks,
            questionnaires,
        };
        materials.check().map_err(|problem| source.error(problem))?;
        Ok(Self { materials, courses, folder: folder.into() })
    }

    /// Loads a study, and builds those of its pipelines that could fail. The shipped networks on
    /// the CPU are known to work, and loading them takes time.
    pub fn load_checked(file_or_name: &Path) -> Result<Self, FileError> {
        let protocol = Self::load(file_or_name)?;
        for condition in protocol.materials.conditions.values().filter(|each| each.is_untried()) {
            let failure = |error| FileError::at(file_or_name, format!("{error:#}"));
            condition.try_unbarred(protocol.window_deg(condition)).map_err(failure)?;
        }
        Ok(protocol)
    }

    /// Builds each condition's pipeline, so that a bad network is refused before anyone is enrolled.
    pub fn try_pipelines(&self) -> Result<(), PipelineError> {
        let mut conditions = self.materials.conditions.values();
        conditions.try_for_each(|condition| condition.try_pipeline(self.window_deg(condition)))
    }

    fn window_deg(&self, condition: &Condition) -> f32 {
        self.study().settings_at(None, Some(&condition.name)).window_deg
    }

    /// Each condition under which someone walks, with its settings.
    pub fn ways_of_seeing(&self) -> Vec<(&Condition, Settings)> {
        let settings = |name: &str| self.study().settings_at(None, Some(name));
        let walked = self.materials.walked_conditions().into_iter();
        walked.map(|condition| (condition, settings(&condition.name))).collect()
    }

    /// The study file.
    pub fn study(&self) -> &Study {
        &self.materials.study
    }

    /// Whether a condition follows the participant's own eye.
    pub fn needs_gaze(&self) -> bool {
        self.materials.conditions.values().any(|condition| condition.gaze == Gaze::Live)
    }

    /// A scenario, by what the study's schedules call it. A real layout has none.
    pub(super) fn course(&self, key: &str) -> Option<&Arc<Course>> {
        self.courses.get(key)
    }

    /// Every scenario that the study's participants walk.
    pub(super) fn courses(&self) -> impl Iterator<Item = &Arc<Course>> {
        self.courses.values()
    }

    /// What the tasks need to run a visit's trials, in a folder that holds the study under this hash.
    pub(super) fn setup<'a>(
        &'a self,
        results: &'a Results,
        study_sha256: &'a str,
        visit: &VisitFile,
        attempts: &'a [Summary],
    ) -> Setup<'a> {
        let study = self.study();
        let dominant_eye = match visit.value(DETAILS, DOMINANT_EYE, None) {
            Some("left") if study.use_dominant_eye => Some(Eye::Left),
            Some("right") if study.use_dominant_eye => Some(Eye::Right),
            _ => None,
        };
        let variant = |cell: Option<&str>| {
            let settings = study.settings_at(Some(visit.slot), cell);
            Variant {
                settings: Settings { eye: dominant_eye.unwrap_or(settings.eye), ..settings },
                levels: study.levels_at(Some(visit.slot), cell),
                is_of_own_group: cell
                    .and_then(|name| study.cell(name))
                    .is_none_or(|cell| cell.agrees_with(&study.group_of(visit.slot))),
            }
        };
        let Variant { settings, levels, .. } = variant(None);
        let cells = study.cells().into_iter().map(|cell| cell.name());
        Setup {
            settings,
            levels,
            cells: cells.map(|name| (name.clone(), variant(Some(&name)))).collect(),
            courses: &self.courses,
            file_hashes: &self.materials.photo_files,
            study_folder: &self.folder,
            study_sha256,
            results,
            attempts,
        }
    }
}

/// Reads the files that a study names. Its errors name the study too.
struct Loader<'a> {
    study_file: &'a Source,
    folder: &'a Path,
}

impl Loader<'_> {
    fn conditions(
        &self,
        study: &Study,
        required: &[Requirements],
    ) -> Result<BTreeMap<String, Condition>, FileError> {
        let files = required.iter().flat_map(|task| &task.conditions).map(|file| file.as_str());
        let files = files.filter(|file| study.cell(file).is_none());
        let mut conditions = self.load(&pipeline::BUNDLED, files, Condition::checked)?;
        for cell in study.cells() {
            let made = cell.condition(study.conditions.first(), self.folder);
            conditions.insert(cell.name(), made.map_err(|problem| self.study_file.error(problem))?);
        }
        if let Some(display_delay_ms) = study.display_delay_ms {
            for condition in conditions.values_mut().filter(|condition| condition.uses_camera()) {
                condition.display_delay_ms = display_delay_ms;
            }
        }
        Ok(conditions)
    }

    fn courses(
        &self,
        study: &Study,
        required: &[Requirements],
    ) -> Result<BTreeMap<String, Arc<Course>>, FileError> {
        let files = required.iter().flat_map(|task| &task.scenarios).map(|file| file.as_str());
        let mut changed = BTreeMap::new();
        for layout in study.layouts().iter().filter(|layout| layout.is_changed()) {
            let course = layout.course(self.folder).map_err(|it| self.study_file.error(it))?;
            changed.insert(layout.key(), Arc::new(course));
        }
        let files = files.filter(|&file| !changed.contains_key(file));
        let mut courses =
            self.load(&scenario::BUNDLED, files, |source| Course::parse(source).map(Arc::new))?;
        courses.append(&mut changed);
        Ok(courses)
    }

    fn questionnaires(&self, study: &Study) -> Result<BTreeMap<String, Questionnaire>, FileError> {
        let asked = study.questionnaires.iter().map(|asked| asked.questionnaire.as_str());
        let files = asked.chain([study.screening.as_str(), DETAILS]);
        self.load(&questionnaire::BUNDLED, files, Questionnaire::checked)
    }

    /// Parses each of the files once, however often it is named.
    fn load<'a, T>(
        &self,
        bundle: &Bundle,
        files: impl Iterator<Item = &'a str>,
        parse: impl Fn(&Source) -> Result<T, FileError>,
    ) -> Result<BTreeMap<String, T>, FileError> {
        let in_study = |error| self.study_file.error(format!("its {} {error}", bundle.noun));
        let mut loaded = BTreeMap::new();
        for file in files {
            if !loaded.contains_key(file) {
                let source = bundle.resolve_from(self.folder, typed_path(file).as_ref());
                let parsed = source.and_then(|source| parse(&source)).map_err(in_study)?;
                loaded.insert(file.to_owned(), parsed);
            }
        }
        Ok(loaded)
    }

    /// The hashes of the tasks' photographs, of their depth images, and of the tasks' other files.
    fn hashes(&self, required: &[Requirements]) -> Result<BTreeMap<String, String>, FileError> {
        let path_of = |file: &str| self.folder.join(typed_path(file));
        let mut hashes = BTreeMap::new();
        for task in required {
            for &file in task.photographs.iter().chain(&task.other_files) {
                hashes.insert(file.clone(), self.hash(&path_of(file))?);
            }
            for &photograph in &task.photographs {
                if let Some(depth) = DepthFiles::default().of(&path_of(photograph)) {
                    hashes.insert(format!("with the depth of {photograph}"), self.hash(&depth)?);
                }
            }
        }
        Ok(hashes)
    }

    fn hash(&self, path: &Path) -> Result<String, FileError> {
        let in_study = |error| self.study_file.error(format!("its file {error}"));
        Ok(sha256_hex(&read_bytes(path, MAX_FILE_BYTES).map_err(in_study)?))
    }
}
