//! Who has which slot of a study's plan.

use super::schema::Study;
use super::visit_file::{Status, VisitFile};
use crate::lab::record::ParticipantId;

/// A study has no more slots than this.
pub const MAX_PARTICIPANTS: u32 = 1000;

/// Who is to be run, and in whose place.
#[derive(Debug, Clone)]
pub struct Enrolment {
    /// The participant's id.
    pub participant: ParticipantId,
    /// The participant whose slot they inherit.
    pub replaces: Option<ParticipantId>,
    /// Whether they wear a headset. Either all of a study's participants do, or none.
    pub has_headset: bool,
}

impl Enrolment {
    /// The participant's visit so far, or else a new one with a slot. An error is worded to follow
    /// the name of the folder that holds `visits`.
    pub(super) fn visit(&self, study: &Study, visits: &[VisitFile]) -> Result<VisitFile, String> {
        let participant = &self.participant;
        let alike = visits.iter().filter(|visit| visit.participant.is_same_person(participant));
        if let Some(visit) = alike.max_by_key(|visit| visit.participant == *participant) {
            self.check_resuming(visit, visits)?;
            return Ok(visit.clone());
        }
        let slot = self.slot(visits)?;
        if let Some(VisitFile { participant: other, .. }) = holder(visits, slot)
            && Some(other) != self.replaces.as_ref()
        {
            return Err(format!(
                "slot {slot} belongs to {other}; to put {participant} in their place, add \
                 --replaces {other}"
            ));
        }
        if !(1..=MAX_PARTICIPANTS).contains(&slot) {
            return Err(format!(
                "{participant} would have slot {slot}; slots run from 1 to {MAX_PARTICIPANTS}"
            ));
        }
        let mut visit = VisitFile::new(participant.clone(), slot, study.schedule(slot));
        visit.replaces = self.replaces.clone();
        Ok(visit)
    }

    /// Checks that a visit under this id, or under one that is spelt alike, can go on.
    fn check_resuming(&self, visit: &VisitFile, visits: &[VisitFile]) -> Result<(), String> {
        let known = &visit.participant;
        if *known != self.participant {
            return Err(format!("has {known} already; type that id to resume, or choose another"));
        }
        if let Some(other) = replacement(visits, visit) {
            return Err(format!("{known} has been replaced by {other}"));
        }
        if self.replaces.is_some() && self.replaces != visit.replaces {
            return Err(format!("{known} has a slot already; leave out --replaces"));
        }
        Ok(())
    }

    /// The slot that a new participant asks for: the one that they inherit, the one in their id, or
    /// else the first that is free.
    fn slot(&self, visits: &[VisitFile]) -> Result<u32, String> {
        let participant = &self.participant;
        if let Some(old) = &self.replaces {
            return match visits.iter().find(|visit| visit.participant == *old) {
                Some(visit) => Ok(visit.slot),
                None => Err(format!("has no participant {old} to replace")),
            };
        }
        let mut known = visits.iter().map(|visit| &visit.participant);
        if let Some(old) = known.find(|known| is_variant(participant, known)) {
            return Err(format!(
                "{participant} looks like a replacement; add --replaces {old}, or choose another id"
            ));
        }
        let first_free = || (1..).find(|&slot| holder(visits, slot).is_none());
        Ok(numbered_slot(participant).or_else(first_free).expect("some slot is free"))
    }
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
    let visit = visits.iter().find(|visit| visit.replaces.as_ref() == Some(&of.participant))?;
    Some(&visit.participant)
}

/// P07 has the seventh slot, as in `study plan`.
fn numbered_slot(participant: &ParticipantId) -> Option<u32> {
    participant.as_str().strip_prefix(['P', 'p'])?.parse().ok()
}

/// Whether an id is a numbered one with something added, as P07b is.
fn is_variant(id: &ParticipantId, of: &ParticipantId) -> bool {
    let Some(added) = id.as_str().strip_prefix(of.as_str()) else { return false };
    numbered_slot(of).is_some() && !added.starts_with(|letter: char| letter.is_ascii_digit())
}
