//! A study's folder of results: the study that it holds, and its participants' visits.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::materials::Materials;
use super::protocol::Protocol;
use super::visit_file::VisitFile;
use crate::files::{
    AtPath, FileError, Versioned, read_record, sha256_hex, tidy_json, write_atomically,
};
use crate::lab::record::{FIRST_RELEASE, ParticipantId, Results, Summary, is_same_folder};
use crate::pipeline::{Condition, Scene};

const VISIT: &str = "visit.json";

/// Goes up whenever a measure, the walking or what is seen changes, so that no study mixes two.
const METHOD: u32 = 6;

/// How a study's trials are run. A folder holds one kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Venue {
    Desktop,
    Headset,
    /// A factor says who uses which display, and when.
    ByFactor,
    Simulated,
}

/// The contents of `study.json`: the study as it was at the first visit.
#[derive(Serialize, Deserialize)]
pub(super) struct Sealed {
    version: u32,
    pub sha256: String,
    pub venue: Venue,
    /// The [`METHOD`] under which the study was begun.
    #[serde(default = "Sealed::first_method")]
    method: u32,
    /// The version of phosnav that began the study.
    #[serde(default = "Sealed::first_release")]
    program_version: String,
    /// What was probably a slip in the study.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    pub materials: Materials,
}

impl Versioned for Sealed {
    const VERSION: u32 = 1;
}

impl Sealed {
    fn first_method() -> u32 {
        1
    }

    fn first_release() -> String {
        FIRST_RELEASE.into()
    }

    /// Whether this phosnav would run the study's trials otherwise than the one that began it.
    fn is_outdated(&self) -> bool {
        let is_smart = |condition: &Condition| matches!(condition.scene, Scene::Smart(_));
        // Photographs changed after the first method in a headset, and after the first and the
        // third if their scene is `smart`.
        let photographs_differ = (self.method == Self::first_method()
            && self.venue == Venue::Headset)
            || (self.method <= 3 && self.materials.conditions.values().any(is_smart));
        let study = &self.materials.study;
        // After the fourth method, only the scene `guided` and the count of collisions changed.
        let is_guided = |condition: &Condition| matches!(condition.scene, Scene::Guided(_));
        let is_affected = match self.method {
            ..=3 => study.has_streets() || study.acuity.is_some() || photographs_differ,
            _ => study.has_streets() || self.materials.conditions.values().any(is_guided),
        };
        self.method > METHOD || (self.method < METHOD && is_affected)
    }

    /// Why new trials of `materials` cannot join those that `results` holds, if they cannot.
    fn objection(&self, results: &Results, materials: &Materials, venue: Venue) -> Option<String> {
        if self.is_outdated() {
            let version = &self.program_version;
            return Some(format!(
                "holds a study that was begun with phosnav {version}. The measures or what is \
                 seen have changed since, so new trials would not match the old ones. Finish it \
                 with phosnav {version} (CHANGELOG.md says how to install that), or use a new \
                 folder. This phosnav can still analyze, replay and export it"
            ));
        }
        // Contents are compared, since a later phosnav may write the same study with more keys.
        if let Some(what) = materials.first_difference(&self.materials) {
            return Some(format!(
                "holds a study that has changed since its first visit: {what} differs. Undo the \
                 change ({} has a copy under \"materials\"), or use a new folder",
                results.study_path().display()
            ));
        }
        let objection = match self.venue {
            sealed if sealed == venue => return None,
            Venue::Simulated => {
                "holds a simulated study, which people must not join; use a new folder"
            }
            _ if venue == Venue::Simulated => {
                "holds a study of people, which simulated participants must not join; use a new \
                 folder"
            }
            Venue::Desktop => "holds a study on the desktop; leave out --xr, or use a new folder",
            Venue::Headset => "holds a study in a headset; add --xr, or use a new folder",
            Venue::ByFactor => "holds a study that varies the display; use a new folder",
        };
        Some(objection.into())
    }
}

/// Copies the study into a new folder, or else checks that it is unchanged. Returns its hash.
pub(super) fn seal(
    results: &Results,
    protocol: &Protocol,
    venue: Venue,
) -> Result<String, FileError> {
    let materials = &protocol.materials;
    let path = results.study_path();
    // Until someone has consented, there is nothing to mix up.
    if path.exists() && !(visits(results)?.is_empty() && results.summaries()?.is_empty()) {
        let sealed: Sealed = read_record(&path)?;
        return match sealed.objection(results, materials, venue) {
            Some(objection) => Err(FileError::at(&results.path, objection)),
            None => Ok(sealed.sha256),
        };
    }
    if !results.summaries()?.is_empty() {
        let problem = "holds trials that belong to no study; use a new folder";
        return Err(FileError::at(&results.path, problem));
    }
    let sealed = Sealed {
        version: Sealed::VERSION,
        sha256: sha256_hex(tidy_json(materials).as_bytes()),
        venue,
        method: METHOD,
        program_version: env!("CARGO_PKG_VERSION").into(),
        warnings: protocol.warnings(),
        materials: materials.clone(),
    };
    write_atomically(&path, tidy_json(&sealed).as_bytes())?;
    Ok(sealed.sha256)
}

/// The study that a folder holds.
pub(super) fn sealed_study(results: &Results) -> Result<Sealed, FileError> {
    let path = results.study_path();
    let sealed: Sealed = read_record(&path)?;
    sealed.materials.study.check_factors().at_path(path)?;
    Ok(sealed)
}

fn folder_of(results: &Results, participant: &ParticipantId) -> PathBuf {
    results.path.join(participant.as_str())
}

/// Every participant's visit, by id. A copy of a participant's folder is passed over.
pub(super) fn visits(results: &Results) -> Result<Vec<VisitFile>, FileError> {
    let mut visits = Vec::new();
    for folder in results.participant_folders()? {
        let path = folder.join(VISIT);
        if !path.exists() {
            continue;
        }
        let visit: VisitFile = read_record(&path)?;
        if is_same_folder(&folder, &folder_of(results, &visit.participant)) {
            visits.push(visit);
        }
    }
    sort_by_id(&mut visits);
    Ok(visits)
}

/// Puts visits into the order of the tables.
pub(super) fn sort_by_id(visits: &mut [VisitFile]) {
    visits.sort_by(|a, b| a.participant.as_str().cmp(b.participant.as_str()));
}

/// A participant's visit, if it has been begun.
pub(super) fn visit(
    results: &Results,
    participant: &ParticipantId,
) -> Result<Option<VisitFile>, FileError> {
    let path = folder_of(results, participant).join(VISIT);
    path.exists().then(|| read_record(&path)).transpose()
}

pub(super) fn write_visit(results: &Results, visit: &VisitFile) -> Result<(), FileError> {
    let path = folder_of(results, &visit.participant).join(VISIT);
    write_atomically(&path, tidy_json(visit).as_bytes())
}

/// A participant's attempts at walks, by trial and attempt.
pub(super) fn attempts(
    results: &Results,
    participant: &ParticipantId,
) -> Result<Vec<Summary>, FileError> {
    results.summaries_in(&folder_of(results, participant))
}

/// Keeps every other program away from a participant, until the file is dropped or this one dies.
pub(super) fn lock_participant(
    results: &Results,
    participant: &ParticipantId,
) -> Result<File, FileError> {
    let folder = folder_of(results, participant);
    fs::create_dir_all(&folder).at_path(&folder)?;
    let lock = File::create(folder.join(".lock")).at_path(&folder)?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => {
            let problem = "another phosnav is running this participant; close it first";
            Err(FileError::at(&folder, problem))
        }
        Err(TryLockError::Error(error)) => Err(FileError::at(&folder, error)),
    }
}
