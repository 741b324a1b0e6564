//! A folder of results. Each attempt's own folder is the truth, and `trials.csv` is their index.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use super::measures::relate_to_preferred_speed;
use super::rows::ResultFile;
use super::tables::{INDEX, index_bytes};
use super::{Levels, Manifest, ParticipantId, SEARCHES, Searched, Slot, Summary, search_table};
use crate::files::{
    AtPath, FileError, Source, Versioned, paths_in, read_record, sha256_hex, tidy_json,
    write_atomically,
};

pub(super) const RESULT: &str = "result.json";
/// A trial holds this file in its folder locked for as long as it runs.
const RUNNING: &str = ".lock";

/// Where a new trial belongs.
#[derive(Debug, Clone, PartialEq)]
pub enum Placement {
    /// After the participant's other trials, as one more repetition of its condition.
    Next {
        /// Who walks.
        participant: ParticipantId,
        /// Whether the trial is practice, which has its own count of repetitions.
        practice: bool,
    },
    /// As the next attempt at a trial that a study has planned.
    Planned(Slot),
}

impl Placement {
    /// Who walks.
    pub fn participant(&self) -> &ParticipantId {
        let (Self::Next { participant, .. } | Self::Planned(Slot { participant, .. })) = self;
        participant
    }
}

/// A trial that has been given its folder.
pub struct Begun {
    /// The trial's place among the results.
    pub slot: Slot,
    /// The trial's row so far, which says that it was interrupted.
    pub summary: Summary,
    /// While this is open, other programs can tell that the trial is still running.
    pub running: File,
}

/// A folder of results, which several programs may write to at once.
#[derive(Debug, Clone)]
pub struct Results {
    /// The folder.
    pub path: PathBuf,
}

impl Results {
    /// Creates the folder if need be, and makes sure that it can be read and written.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        fs::create_dir_all(path).at_path(path)?;
        let results = Self { path: path.to_owned() };
        results.lock()?;
        results.summaries()?;
        Ok(results)
    }

    /// Opens a folder for trials that belong to no study, and places the next trial in it.
    pub fn for_single_trial(
        path: &Path,
        participant: &ParticipantId,
        practice: bool,
    ) -> Result<(Self, Placement), FileError> {
        let results = Self::open(path)?;
        if results.study_path().exists() {
            let problem = "holds a study, which single trials must not join; choose another folder";
            return Err(FileError::at(path, problem));
        }
        let known = results.known_spelling(participant)?;
        if known != *participant {
            eprintln!("note: {participant} is taken to be {known}, who has trials here already");
        }
        Ok((results, Placement::Next { participant: known, practice }))
    }

    /// The path of `trials.csv`.
    pub fn index_path(&self) -> PathBuf {
        self.path.join(INDEX)
    }

    /// What `trials.csv` should hold.
    pub fn rebuilt_index(&self) -> Result<Source, FileError> {
        let text = String::from_utf8_lossy(&index_bytes(&self.summaries()?)).into_owned();
        Ok(Source { origin: self.index_path().display().to_string(), text })
    }

    /// The folder of one attempt.
    pub fn folder_of(&self, slot: &Slot) -> PathBuf {
        self.folder(slot.participant.as_str(), slot.trial, slot.attempt)
    }

    /// The folder of the attempt that a summary describes.
    pub fn folder(&self, participant: &str, trial: u32, attempt: u32) -> PathBuf {
        let attempt = if attempt > 1 { format!("-attempt-{attempt}") } else { String::new() };
        self.path.join(participant).join(format!("trial-{trial:02}{attempt}"))
    }

    /// Holds off other programs until the file is dropped, or this one dies.
    pub(crate) fn lock(&self) -> Result<File, FileError> {
        locked(&self.path.join(".lock"))
    }

    /// Where a study keeps its copy of itself.
    pub fn study_path(&self) -> PathBuf {
        self.path.join("study.json")
    }

    /// Where the model file with this hash is kept, so that trials can be replayed without the
    /// original.
    pub fn model_path(&self, sha256: &str) -> PathBuf {
        self.path
            .join("_models")
            .join(sha256.replace(|letter: char| !letter.is_ascii_hexdigit(), ""))
    }

    /// The folders that may be participants'.
    pub fn participant_folders(&self) -> Result<Vec<PathBuf>, FileError> {
        subfolders(&self.path)
    }

    /// Every attempt's summary, by participant, trial and attempt.
    pub fn summaries(&self) -> Result<Vec<Summary>, FileError> {
        let mut summaries = Vec::new();
        for folder in self.participant_folders()? {
            summaries.extend(self.summaries_in(&folder)?);
        }
        summaries.sort_by(|a, b| a.participant.cmp(&b.participant));
        Ok(summaries)
    }

    /// The summaries in one participant's folder, by trial and attempt.
    pub fn summaries_in(&self, folder: &Path) -> Result<Vec<Summary>, FileError> {
        let mut summaries = Vec::new();
        for attempt in trial_folders(folder).filter(|attempt| attempt.join(RESULT).exists()) {
            let summary = read_summary(&attempt)?;
            if self.is_in_place(&attempt, &summary) {
                summaries.push(summary);
            }
        }
        summaries.sort_by_key(|row| (row.trial, row.attempt));
        relate_to_preferred_speed(&mut summaries);
        Ok(summaries)
    }

    /// Whether a trial's folder is where it was recorded. A copy would count the trial twice.
    pub(super) fn is_in_place(&self, attempt: &Path, summary: &Summary) -> bool {
        is_same_folder(attempt, &self.folder(&summary.participant, summary.trial, summary.attempt))
    }

    /// The spelling that this folder already has for an id, or else the id itself.
    pub fn known_spelling(&self, id: &ParticipantId) -> Result<ParticipantId, FileError> {
        let folders = self.participant_folders()?;
        let known = folders
            .iter()
            .filter(|folder| trial_folders(folder).next().is_some())
            .filter_map(|folder| folder.file_name()?.to_str()?.parse::<ParticipantId>().ok());
        let alike = known.filter(|known| known.is_same_person(id));
        Ok(alike.max_by_key(|known| (known == id, known.to_string())).unwrap_or(id.clone()))
    }

    /// The place after all of a participant's trials, those that are running just now included.
    fn next_slot(
        &self,
        participant: &ParticipantId,
        condition: &str,
        practice: bool,
    ) -> Result<Slot, FileError> {
        let participant = self.known_spelling(participant)?;
        let own = self.summaries_in(&self.path.join(participant.as_str()))?;
        let last_trial = own.iter().map(|row| row.trial).max();
        let last_repetition = own
            .iter()
            .filter(|row| row.condition.to_lowercase() == condition.to_lowercase())
            .filter(|row| row.practice == practice)
            .filter(|row| row.outcome.is_finished() || self.is_running(row))
            .map(|row| row.repetition)
            .max();
        Ok(Slot {
            participant,
            trial: last_trial.unwrap_or(0) + 1,
            attempt: 1,
            repetition: last_repetition.unwrap_or(0) + 1,
            practice,
            study_sha256: None,
            levels: Levels::default(),
        })
    }

    fn is_running(&self, row: &Summary) -> bool {
        let path = self.folder(&row.participant, row.trial, row.attempt).join(RUNNING);
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Gives a trial a new folder, with its manifest, and lists it as interrupted until it ends.
    pub fn begin(
        &self,
        placement: &Placement,
        condition: &str,
        manifest: impl FnOnce(Slot) -> Manifest,
    ) -> Result<Begun, FileError> {
        let _lock = self.lock()?;
        let mut slot = match placement {
            Placement::Planned(slot) => slot.clone(),
            Placement::Next { participant, practice } => {
                self.next_slot(participant, condition, *practice)?
            }
        };
        while self.folder_of(&slot).exists() {
            match placement {
                Placement::Next { .. } => slot.trial += 1,
                Placement::Planned(_) => slot.attempt += 1,
            }
        }
        let manifest = manifest(slot.clone());
        self.require_place(manifest.real.is_some())?;
        self.require_look(manifest.settings.look)?;
        let folder = self.folder_of(&slot);
        write_atomically(&folder.join("manifest.json"), tidy_json(&manifest).as_bytes())?;
        let running = locked(&folder.join(RUNNING))?;
        // Another phosnav may ship other weights under the same name.
        let networks = manifest
            .equipment
            .networks
            .iter()
            .map(|network| (network.name.clone(), network.sha256.clone()))
            .collect();
        let summary = Summary {
            participant: slot.participant.to_string(),
            trial: slot.trial,
            condition_hash: short_hash(&manifest.condition, &networks),
            scenario_hash: match &manifest.scenario {
                Some(scenario) => short_hash(&scenario.in_oldest_version(), &manifest.model_files),
                None => String::new(),
            },
            scenario: manifest.scenario_name().into(),
            condition: manifest.condition.name,
            repetition: slot.repetition,
            attempt: slot.attempt,
            practice: slot.practice,
            simulated: manifest.simulated,
            headset: manifest.equipment.headset.is_some(),
            started_utc: manifest.started_utc,
            levels: slot.levels.clone(),
            search: manifest.search.as_ref().map(Searched::begun),
            ..Summary::default()
        };
        self.store(&slot, &summary)?;
        Ok(Begun { slot, summary, running })
    }

    /// Replaces the summary that `begin` wrote.
    pub fn update(&self, slot: &Slot, summary: &Summary) -> Result<(), FileError> {
        let _lock = self.lock()?;
        self.store(slot, summary)
    }

    /// The trial's own result is safe before trouble with another's is reported.
    fn store(&self, slot: &Slot, summary: &Summary) -> Result<(), FileError> {
        let file = ResultFile {
            version: ResultFile::VERSION,
            summary: summary.clone(),
            levels: slot.levels.clone(),
            search: summary.search.clone(),
        };
        write_atomically(&self.folder_of(slot).join(RESULT), tidy_json(&file).as_bytes())?;
        self.write_index()
    }

    /// Rebuilds `trials.csv`, and `search.csv` if there is one. The caller holds the folder's lock.
    pub(crate) fn write_index(&self) -> Result<(), FileError> {
        let mut summaries = self.summaries()?;
        self.write_table(INDEX, &index_bytes(&summaries));
        summaries.retain(|row| row.search.is_some());
        if !summaries.is_empty() || self.path.join(SEARCHES).exists() {
            self.write_table(SEARCHES, &search_table(&summaries));
        }
        Ok(())
    }
}

/// Waits until no other program holds this file, and holds it until it is dropped.
fn locked(path: &Path) -> Result<File, FileError> {
    let file = File::create(path).at_path(path)?;
    file.lock().at_path(path)?;
    Ok(file)
}

/// The trials' folders in a participant's. Other folders may lie among the participants', and need
/// not be readable.
pub(super) fn trial_folders(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_trial = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default();
        name.as_encoded_bytes().starts_with(b"trial-") || path.join("samples.csv").exists()
    };
    subfolders(folder).unwrap_or_default().into_iter().filter(is_trial)
}

/// The row in one trial's folder.
pub(super) fn read_summary(attempt: &Path) -> Result<Summary, FileError> {
    let with_advice = |error: FileError| FileError {
        problem: format!("{}; restore it, or move its folder away", error.problem),
        ..error
    };
    let file: ResultFile = read_record(&attempt.join(RESULT)).map_err(with_advice)?;
    Ok(Summary { levels: file.levels, search: file.search, ..file.summary })
}

/// Tells apart files that share a name. The letter keeps spreadsheets from taking it for a number.
fn short_hash(file: &impl serde::Serialize, parts: &BTreeMap<String, String>) -> String {
    let mut contents = serde_json::json!(file);
    if let Some(keys) = contents.as_object_mut() {
        keys.shift_remove("$schema");
        keys.shift_remove("description");
    }
    let hash = sha256_hex(format!("{contents}{parts:?}").as_bytes());
    format!("h{}", &hash[..10])
}

fn subfolders(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    Ok(paths_in(folder)?.into_iter().filter(|path| path.is_dir()).collect())
}

/// Whether two paths, however spelt, lead to one folder.
pub(crate) fn is_same_folder(first: &Path, second: &Path) -> bool {
    if first == second {
        return true;
    }
    match (first.canonicalize(), second.canonicalize()) {
        (Ok(first), Ok(second)) => first == second,
        _ => false,
    }
}
