//! A folder of results. Each attempt's own folder is the truth, and `trials.csv` is their index.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::rows::ResultFile;
use super::{Manifest, ParticipantId, Slot, Summary};
use crate::files::{
    AtPath, FileError, Source, Versioned, as_text_cell, csv_table, read_record, tidy_json,
    write_atomically,
};

/// The name of the table of trials.
pub const INDEX: &str = "trials.csv";
const RESULT: &str = "result.json";

/// Where a new trial belongs.
#[derive(Debug, Clone, PartialEq)]
pub enum Placement {
    /// After the participant's other trials, as one more repetition of its condition.
    Next {
        /// Who walks.
        participant: ParticipantId,
        /// Whether it is practice, which has its own count.
        practice: bool,
    },
    /// As the next attempt at a trial that a study has planned.
    Planned(Slot),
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
        let path = self.path.join(".lock");
        File::create(&path).and_then(|file| file.lock().map(|()| file)).at_path(&path)
    }

    /// Where a study keeps its copy of itself.
    pub fn study_path(&self) -> PathBuf {
        self.path.join("study.json")
    }

    /// Where the model file with this hash is kept, so that trials can be replayed without the original.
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
        let folders = self.participant_folders()?;
        let mut summaries = folders
            .iter()
            .map(|folder| self.summaries_in(folder))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        summaries.sort_by(|a, b| a.participant.cmp(&b.participant));
        Ok(summaries)
    }

    /// The summaries in one participant's folder, by trial and attempt.
    pub fn summaries_in(&self, folder: &Path) -> Result<Vec<Summary>, FileError> {
        let is_trial = |attempt: &PathBuf| {
            attempt.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"trial-"))
        };
        // Other folders may lie here too, and need not be readable.
        let attempts = subfolders(folder).unwrap_or_default().into_iter().filter(is_trial);
        let mut summaries = Vec::new();
        for attempt in attempts.filter(|attempt| attempt.join(RESULT).exists()) {
            let advice = |error: FileError| FileError {
                problem: format!("{}; restore it, or move its folder away", error.problem),
                ..error
            };
            let summary = read_record::<ResultFile>(&attempt.join(RESULT)).map_err(advice)?.summary;
            // A copied or renamed folder would count a trial twice.
            if is_same_folder(
                &attempt,
                &self.folder(&summary.participant, summary.trial, summary.attempt),
            ) {
                summaries.push(summary);
            }
        }
        summaries.sort_by_key(|row| (row.trial, row.attempt));
        Ok(summaries)
    }

    /// Gives a trial a new folder, with its manifest, and lists it as interrupted until it ends.
    pub fn begin(
        &self,
        placement: &Placement,
        condition: &str,
        manifest: impl FnOnce(Slot) -> Manifest,
    ) -> Result<(Slot, Summary), FileError> {
        let _lock = self.lock()?;
        let before = self.summaries()?;
        let mut slot = match placement {
            Placement::Planned(slot) => slot.clone(),
            &Placement::Next { ref participant, practice } => {
                let own = before.iter().filter(|row| row.participant == participant.as_str());
                let trial = own.clone().map(|row| row.trial).max().unwrap_or(0) + 1;
                let repetition = own
                    .filter(|row| {
                        row.condition == condition
                            && row.practice == practice
                            && row.outcome.is_finished()
                    })
                    .count() as u32
                    + 1;
                Slot {
                    participant: participant.clone(),
                    trial,
                    attempt: 1,
                    repetition,
                    practice,
                    study_sha256: None,
                }
            }
        };
        while self.folder_of(&slot).exists() {
            match placement {
                Placement::Next { .. } => slot.trial += 1,
                Placement::Planned(_) => slot.attempt += 1,
            }
        }
        let manifest = manifest(slot.clone());
        write_atomically(
            &self.folder_of(&slot).join("manifest.json"),
            tidy_json(&manifest).as_bytes(),
        )?;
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
            scenario_hash: short_hash(&manifest.scenario, &manifest.model_files),
            condition: manifest.condition.name,
            scenario: manifest.scenario.name,
            repetition: slot.repetition,
            attempt: slot.attempt,
            practice: slot.practice,
            simulated: manifest.simulated,
            headset: manifest.equipment.headset.is_some(),
            started_utc: manifest.started_utc,
            ..Summary::default()
        };
        self.store(&slot, &summary, Ok(before))?;
        Ok((slot, summary))
    }

    /// Replaces the summary that `begin` wrote.
    pub fn update(&self, slot: &Slot, summary: &Summary) -> Result<(), FileError> {
        let _lock = self.lock()?;
        self.store(slot, summary, self.summaries())
    }

    /// The trial's own result is safe before trouble with another's is reported.
    fn store(
        &self,
        slot: &Slot,
        summary: &Summary,
        before: Result<Vec<Summary>, FileError>,
    ) -> Result<(), FileError> {
        let file = ResultFile { version: ResultFile::VERSION, summary: summary.clone() };
        write_atomically(&self.folder_of(slot).join(RESULT), tidy_json(&file).as_bytes())?;
        let mut rows = before?;
        let before = index_bytes(&rows);
        let key = |row: &Summary| (row.participant.clone(), row.trial, row.attempt);
        match rows.binary_search_by_key(&key(summary), key) {
            Ok(index) => rows[index] = summary.clone(),
            Err(index) => rows.insert(index, summary.clone()),
        }
        self.write_index(INDEX, &before, &index_bytes(&rows))
    }

    /// Replaces a table that may lack the rows of folders that were copied in. If it has a line that
    /// would be lost, it is kept under another name.
    pub(crate) fn extend_index(&self, name: &str, after: &[u8]) -> Result<(), FileError> {
        let lines = |table| <[u8]>::split(table, |&byte| byte == b'\n');
        let (old, kept) = (
            fs::read(self.path.join(name)).unwrap_or_default(),
            HashSet::<_>::from_iter(lines(after)),
        );
        self.write_index(
            name,
            if lines(&old).all(|line| kept.contains(line)) { &old } else { after },
            after,
        )
    }

    /// Replaces a table that is rebuilt from the folders, and should still hold `before`. If it
    /// does not, it holds someone's edits, and is kept under another name.
    pub(crate) fn write_index(
        &self,
        name: &str,
        before: &[u8],
        after: &[u8],
    ) -> Result<(), FileError> {
        let path = self.path.join(name);
        match fs::read(&path) {
            Ok(old) if old == after => return Ok(()),
            Ok(old) if old != before => {
                let backup = crate::files::keep_copy(&path)?;
                eprintln!(
                    "{name} differed from the folders beside it, so it is kept as {}",
                    backup.display()
                );
            }
            _ => {}
        }
        write_atomically(&path, after)
    }
}

/// Tells apart files that share a name. The letter keeps spreadsheets from taking it for a number.
fn short_hash(
    file: &impl serde::Serialize,
    parts: &std::collections::BTreeMap<String, String>,
) -> String {
    let mut contents = serde_json::json!(file);
    contents
        .as_object_mut()
        .map(|keys| ["$schema", "description"].map(|key| keys.shift_remove(key)));
    format!("h{}", &crate::files::sha256_hex(format!("{contents}{parts:?}").as_bytes())[..10])
}

fn index_bytes(summaries: &[Summary]) -> Vec<u8> {
    let as_text = |row: &Summary| Summary {
        participant: as_text_cell(&row.participant),
        condition: as_text_cell(&row.condition),
        scenario: as_text_cell(&row.scenario),
        goal: row.goal.as_deref().map(as_text_cell),
        ..row.clone()
    };
    csv_table(&summaries.iter().map(as_text).collect::<Vec<_>>())
}

fn subfolders(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    Ok(crate::files::paths_in(folder)?.into_iter().filter(|path| path.is_dir()).collect())
}

/// Whether two paths, however spelt, lead to one folder.
pub(crate) fn is_same_folder(first: &Path, second: &Path) -> bool {
    first == second
        || first
            .canonicalize()
            .is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
}
