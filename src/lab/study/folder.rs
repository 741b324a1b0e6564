//! A study's folder of results: which study it holds, and who has which slot.

use std::fs::{self, File, TryLockError};

use serde::{Deserialize, Serialize};

use super::resolve::Materials;
use super::visit::{Status, VisitFile};
use super::{MAX_PARTICIPANTS, Protocol};
use crate::files::{
    AtPath, FileError, Versioned, read_record, sha256_hex, tidy_json, write_atomically,
};
use crate::lab::record::{FIRST_RELEASE, ParticipantId, Results, is_same_folder};
use crate::pipeline::{Condition, Scene};

const VISIT: &str = "visit.json";

/// Who is to be run, and in whose place.
#[derive(Debug, Clone)]
pub struct Enrolment {
    /// Their id.
    pub participant: ParticipantId,
    /// The participant whose slot they inherit.
    pub replaces: Option<ParticipantId>,
    /// Whether they walk in a headset. A study is all of one kind.
    pub has_headset: bool,
}

/// The contents of `study.json`: the study as it was at the first visit.
#[derive(Serialize, Deserialize)]
struct Sealed {
    version: u32,
    sha256: String,
    venue: Venue,
    /// The [`METHOD`] under which it was begun.
    #[serde(default = "Sealed::first_method")]
    method: u32,
    /// The version of phosnav that began it.
    #[serde(default = "Sealed::first_release")]
    program_version: String,
    materials: Materials,
}

/// Goes up whenever a measure, the walking or what is seen changes, so that no study mixes two.
const METHOD: u32 = 2;

impl Sealed {
    fn first_method() -> u32 {
        1
    }

    fn first_release() -> String {
        FIRST_RELEASE.into()
    }

    /// Whether this phosnav would run its trials otherwise than the one that began it.
    fn is_outdated(&self) -> bool {
        let is_smart = |condition: &Condition| matches!(condition.scene, Scene::Smart(_));
        // Nothing has changed for photographs on a monitor, unless their scene is `smart`.
        let is_affected = self.materials.study.has_walks()
            || self.venue == Venue::Headset
            || self.materials.conditions.values().any(is_smart);
        self.method > METHOD || (self.method < METHOD && is_affected)
    }
}

/// How a study's trials are walked. A folder holds one kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Venue {
    Desktop,
    Headset,
    Simulated,
}

impl Versioned for Sealed {
    const VERSION: u32 = 1;
}

/// Copies the study into a new folder, or else checks that it is unchanged. Returns its hash.
pub(super) fn seal(
    results: &Results,
    materials: &Materials,
    venue: Venue,
) -> Result<String, FileError> {
    let path = results.study_path();
    // Until someone has consented, there is nothing to mix up.
    if path.exists() && !(visits(results)?.is_empty() && results.summaries()?.is_empty()) {
        // Contents are compared, since a later phosnav may write the same study with more keys.
        let sealed: Sealed = read_record(&path)?;
        if sealed.is_outdated() {
            let version = &sealed.program_version;
            return Err(FileError::at(
                &results.path,
                format!(
                    "holds a study that was begun with phosnav {version}. The measures or what is \
                     seen have changed since, so new trials would not match the old ones. Finish it \
                     with phosnav {version} (CHANGELOG.md says how to install that), or use a new \
                     folder. This phosnav can still analyze, replay and export it"
                ),
            ));
        }
        return match materials.first_difference(&sealed.materials) {
            None if sealed.venue == venue => Ok(sealed.sha256),
            None => Err(FileError::at(
                &results.path,
                match sealed.venue {
                    Venue::Simulated => {
                        "holds a simulated study, which people must not join; use a new folder"
                    }
                    _ if venue == Venue::Simulated => {
                        "holds a study of people, which simulated participants must not join; use a new folder"
                    }
                    Venue::Desktop => {
                        "holds a study on the desktop; leave out --xr, or use a new folder"
                    }
                    Venue::Headset => "holds a study in a headset; add --xr, or use a new folder",
                },
            )),
            Some(what) => Err(FileError::at(
                &results.path,
                format!(
                    "holds a study that has changed since its first visit: {what} differs. Undo the change \
                 ({} has a copy under \"materials\"), or use a new folder",
                    path.display()
                ),
            )),
        };
    }
    if !results.summaries()?.is_empty() {
        return Err(FileError::at(
            &results.path,
            "holds trials that belong to no study; use a new folder",
        ));
    }
    let sha256 = sha256_hex(tidy_json(materials).as_bytes());
    let sealed = Sealed {
        version: Sealed::VERSION,
        sha256: sha256.clone(),
        venue,
        method: METHOD,
        program_version: env!("CARGO_PKG_VERSION").into(),
        materials: materials.clone(),
    };
    write_atomically(&path, tidy_json(&sealed).as_bytes())?;
    Ok(sha256)
}

/// The study that a folder holds.
pub(super) fn sealed_materials(results: &Results) -> Result<Materials, FileError> {
    read_record(&results.study_path()).map(|sealed: Sealed| sealed.materials)
}

/// Every participant's visit, by id.
pub(super) fn visits(results: &Results) -> Result<Vec<VisitFile>, FileError> {
    let mut visits = Vec::new();
    for folder in
        results.participant_folders()?.into_iter().filter(|folder| folder.join(VISIT).exists())
    {
        let visit: VisitFile = read_record(&folder.join(VISIT))?;
        if is_same_folder(&folder, &results.path.join(visit.participant.as_str())) {
            visits.push(visit);
        }
    }
    visits.sort_by(|a, b| a.participant.as_str().cmp(b.participant.as_str()));
    Ok(visits)
}

pub(super) fn write_visit(results: &Results, visit: &VisitFile) -> Result<(), FileError> {
    write_atomically(
        &results.path.join(visit.participant.as_str()).join(VISIT),
        tidy_json(visit).as_bytes(),
    )
}

/// Keeps every other program away from a participant, until the file is dropped or this one dies.
pub(super) fn lock_participant(
    results: &Results,
    participant: &ParticipantId,
) -> Result<File, FileError> {
    let folder = results.path.join(participant.as_str());
    let lock = fs::create_dir_all(&folder)
        .and_then(|()| File::create(folder.join(".lock")))
        .at_path(&folder)?;
    match lock.try_lock() {
        Ok(()) => Ok(lock),
        Err(TryLockError::WouldBlock) => Err(FileError::at(
            &folder,
            "another phosnav is running this participant; close it first",
        )),
        Err(TryLockError::Error(error)) => Err(FileError::at(&folder, error)),
    }
}

/// The participant's visit so far, or else a new one with a slot.
pub(super) fn enrol(
    protocol: &Protocol,
    visits: &[VisitFile],
    enrolment: &Enrolment,
) -> Result<VisitFile, String> {
    let Enrolment { participant, replaces, .. } = enrolment;
    let alike = visits.iter().filter(|visit| visit.participant.is_same_person(participant));
    if let Some(visit) = alike.max_by_key(|visit| visit.participant == *participant) {
        return match replacement(visits, visit) {
            _ if visit.participant != *participant => Err(format!(
                "has {} already; type that id to resume, or choose another",
                visit.participant
            )),
            Some(other) => Err(format!("{participant} has been replaced by {other}")),
            None if replaces.is_some() && *replaces != visit.replaces => {
                Err(format!("{participant} has a slot already; leave out --replaces"))
            }
            None => Ok(visit.clone()),
        };
    }
    let slot = match replaces {
        Some(old) => {
            visits
                .iter()
                .find(|visit| visit.participant == *old)
                .ok_or(format!("has no participant {old} to replace"))?
                .slot
        }
        None if let Some(old) =
            visits.iter().find(|visit| is_variant(participant, &visit.participant)) =>
        {
            return Err(format!(
                "{participant} looks like a replacement; add --replaces {}, or choose another id",
                old.participant
            ));
        }
        None => numbered_slot(participant)
            .or_else(|| (1..).find(|&slot| holder(visits, slot).is_none()))
            .unwrap_or(0),
    };
    if let Some(other) = holder(visits, slot)
        .map(|visit| &visit.participant)
        .filter(|other| Some(*other) != replaces.as_ref())
    {
        return Err(format!(
            "slot {slot} belongs to {other}; to put {participant} in their place, add --replaces {other}"
        ));
    }
    let schedule = (1..=MAX_PARTICIPANTS)
        .contains(&slot)
        .then(|| protocol.study().schedules().nth(slot as usize - 1))
        .flatten();
    let schedule = schedule.ok_or(format!(
        "{participant} would have slot {slot}; slots run from 1 to {MAX_PARTICIPANTS}"
    ))?;
    Ok(VisitFile::new(enrolment, slot, schedule))
}

/// P07 has the seventh slot, as in `study plan`.
fn numbered_slot(participant: &ParticipantId) -> Option<u32> {
    participant.as_str().strip_prefix(['P', 'p'])?.parse().ok()
}

/// The visit that has a slot now.
pub(super) fn holder(visits: &[VisitFile], slot: u32) -> Option<&VisitFile> {
    visits.iter().find(|visit| {
        visit.slot == slot
            && visit.status != Status::Excluded
            && replacement(visits, visit).is_none()
    })
}

/// Who has taken a participant's place.
pub(super) fn replacement<'a>(
    visits: &'a [VisitFile],
    of: &VisitFile,
) -> Option<&'a ParticipantId> {
    visits
        .iter()
        .find(|visit| visit.replaces.as_ref() == Some(&of.participant))
        .map(|visit| &visit.participant)
}

/// Whether an id is a numbered one with something added, as P07b is.
fn is_variant(id: &ParticipantId, of: &ParticipantId) -> bool {
    numbered_slot(of).is_some()
        && id
            .as_str()
            .strip_prefix(of.as_str())
            .is_some_and(|rest| !rest.starts_with(|letter: char| letter.is_ascii_digit()))
}
