//! A participant's `visit.json`: all that happened in their visit, apart from the walks.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::files::Versioned;
use crate::lab::record::{ParticipantId, Summary};
use crate::lab::tasks::{PlannedTrial, Reply};

/// How far a participant has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// There are steps left.
    #[default]
    InProgress,
    /// Every step is done.
    Complete,
    /// The participant did not consent, or the screening ruled them out. Their slot is free again.
    Excluded,
    /// The participant left before the end.
    Withdrawn,
}

/// What a researcher's note is for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    /// A remark, which changes nothing.
    #[default]
    Note,
    /// The reason for walking a trial again.
    Redo,
    /// The reason for leaving a trial as it is, though it was stopped or was to be redone.
    MoveOn,
    /// The reason why the participant left.
    Withdraw,
    /// The reason why a participant who had left carries on.
    Rejoin,
}

impl NoteKind {
    pub(super) fn decides_a_trial(self) -> bool {
        matches!(self, Self::Redo | Self::MoveOn)
    }
}

/// What the researcher wrote, and the attempt that it is about.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Note {
    pub kind: NoteKind,
    pub trial: Option<u32>,
    pub attempt: Option<u32>,
    pub text: String,
    pub time_utc: Timestamp,
}

/// The contents of a participant's `visit.json`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct VisitFile {
    version: u32,
    pub participant: ParticipantId,
    pub slot: u32,
    pub replaces: Option<ParticipantId>,
    pub status: Status,
    pub first_visit_utc: Timestamp,
    pub schedule: Vec<PlannedTrial>,
    #[serde(rename = "answers")]
    pub replies: Vec<Reply>,
    pub notes: Vec<Note>,
}

impl Versioned for VisitFile {
    const VERSION: u32 = 1;
}

impl VisitFile {
    /// A visit that begins now, in nobody's place.
    pub fn new(participant: ParticipantId, slot: u32, schedule: Vec<PlannedTrial>) -> Self {
        Self {
            version: Self::VERSION,
            participant,
            slot,
            replaces: None,
            status: Status::InProgress,
            first_visit_utc: now(),
            schedule,
            replies: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// The replies that have not been taken back, from the first to the last.
    pub fn standing_replies(&self) -> impl DoubleEndedIterator<Item = &Reply> {
        self.replies.iter().filter(|reply| !reply.is_retracted)
    }

    /// What was replied to an item of a form, after this walk.
    pub fn value(&self, form: &str, item: &str, after_trial: Option<u32>) -> Option<&str> {
        let is_wanted = |reply: &&Reply| {
            reply.id.after_trial == after_trial && reply.id.item == item && reply.id.form == form
        };
        self.standing_replies().find(is_wanted).map(|reply| reply.value.as_str())
    }

    /// Whether the participant has left, and has not come back.
    pub fn has_withdrawn(&self) -> bool {
        let mut kinds = self.notes.iter().map(|note| note.kind);
        let latest = kinds.rfind(|kind| matches!(kind, NoteKind::Withdraw | NoteKind::Rejoin));
        latest == Some(NoteKind::Withdraw)
    }

    /// The researcher's latest word on an attempt: to redo it, or to move on.
    pub fn decision_on(&self, attempt: &Summary) -> Option<NoteKind> {
        let decides = |note: &&Note| {
            note.kind.decides_a_trial()
                && note.trial == Some(attempt.trial)
                && note.attempt == Some(attempt.attempt)
        };
        self.notes.iter().rfind(decides).map(|note| note.kind)
    }
}

/// The present time, to the second.
pub(super) fn now() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}
