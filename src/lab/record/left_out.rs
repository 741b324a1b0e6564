//! What lies in a results folder, or once did, and is in none of its tables.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Serialize;

use super::Results;
use super::folder::{RESULT, read_summary, trial_folders};
use super::tables::{is_index_or_copy, listed_attempts};
use crate::files::{AtPath, FileError, paths_in};

/// A folder whose trials do not count.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct LeftOut {
    /// The folder's path from the results folder, such as `P03/trial-03`.
    pub folder: String,
    /// Why the folder does not count, and what would mend that.
    pub reason: String,
}

impl Results {
    /// Every trial or participant that is damaged, misplaced or gone, in order of folder.
    pub fn left_out(&self) -> Result<Vec<LeftOut>, FileError> {
        let mut reasons = BTreeMap::new();
        for folder in self.participant_folders()? {
            self.explain_participant(&folder, &mut reasons)?;
        }
        for table in paths_in(&self.path)?.into_iter().filter(|path| is_index_or_copy(path)) {
            // A spreadsheet may hold the table open, and the folders are the truth in any case.
            let contents = fs::read(&table).unwrap_or_default();
            for listed in listed_attempts(&contents) {
                // A spreadsheet saves the id 007 as 7.
                let Ok(id) = listed.participant.parse() else { continue };
                if self.folder(&listed.participant, listed.trial, listed.attempt).exists() {
                    continue;
                }
                let folder =
                    self.folder(self.known_spelling(&id)?.as_str(), listed.trial, listed.attempt);
                let gone = folder.ancestors().take(2).filter(|path| !path.exists()).last();
                if let Some(gone) = gone {
                    let reason = format!("{} lists it, but it is gone", self.name_of(&table));
                    reasons.entry(self.name_of(gone)).or_insert(reason);
                }
            }
        }
        Ok(reasons.into_iter().map(|(folder, reason)| LeftOut { folder, reason }).collect())
    }

    fn explain_participant(
        &self,
        folder: &Path,
        reasons: &mut BTreeMap<String, String>,
    ) -> Result<(), FileError> {
        for attempt in trial_folders(folder) {
            if !attempt.join(RESULT).try_exists().at_path(&attempt)? {
                let reason = format!("it has no {RESULT}; restore that from a backup");
                reasons.insert(self.name_of(&attempt), reason);
                continue;
            }
            let summary = read_summary(&attempt)?;
            if self.is_in_place(&attempt, &summary) {
                continue;
            }
            let proper = self.folder(&summary.participant, summary.trial, summary.attempt);
            let (misplaced, proper) = match proper.parent() {
                Some(owner) if !super::is_same_folder(owner, folder) => (folder, owner),
                _ => (attempt.as_path(), proper.as_path()),
            };
            let advice = if proper.exists() {
                "so it is taken for a copy"
            } else {
                "so rename it back to make it count"
            };
            let reason = format!("it was recorded as {}, {advice}", self.name_of(proper));
            let holds_own_trials = misplaced == folder && !self.summaries_in(folder)?.is_empty();
            let named = if holds_own_trials { &attempt } else { misplaced };
            reasons.insert(self.name_of(named), reason);
        }
        Ok(())
    }

    /// A path from the results folder, written the same on every system.
    fn name_of(&self, path: &Path) -> String {
        crate::files::typed_path(&path.strip_prefix(&self.path).unwrap_or(path).to_string_lossy())
    }
}
