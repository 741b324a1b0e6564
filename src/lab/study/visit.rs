//! One participant's way through a study. Where they are follows from what is on disk, so a visit
//! resumes wherever it was cut off.

use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use super::enrolment::{Enrolment, holder};
use super::factors::{Aspect, DisplayKind};
use super::folder::{self, Venue};
use super::materials::Materials;
use super::protocol::Protocol;
use super::steps::INSTRUCTIONS;
use super::tables::all_tables;
use super::visit_file::{Note, NoteKind, Status, VisitFile, now};
use crate::files::{AtPath, FileError};
use crate::lab::record::{Outcome, ParticipantId, Results, Summary};
use crate::lab::tasks::search::Search;
use crate::lab::tasks::{
    AnswerError, Awaits, Exposure, PlannedTrial, Prompt, Reply, ReplyId, Setup, Step,
    StimulusError, Walk, last_attempt,
};

/// What a visit is waiting for.
#[derive(Debug, Clone)]
pub enum Due {
    /// The reply to a prompt.
    Prompt(Prompt),
    /// The showing of a stimulus.
    Exposure(Exposure),
    /// The next attempt at a walk.
    Walk(Walk),
    /// The researcher's word on a walk that was stopped: redo it, or move on.
    Stopped(PlannedTrial),
    /// The visit's being opened again with this display, which its next step needs.
    OtherDisplay(DisplayKind),
    /// Nothing, since an answer has ruled the participant out.
    Excluded,
    /// Nothing, since the participant has left.
    Withdrawn,
    /// Nothing, since every step is done.
    Complete,
}

impl Due {
    /// The reply that is awaited, if one is.
    pub fn reply_id(&self) -> Option<&ReplyId> {
        match self {
            Self::Prompt(Prompt { id, .. }) | Self::Exposure(Exposure { id, .. }) => Some(id),
            _ => None,
        }
    }

    /// The number of the walk that is next or was stopped, if the visit is at one.
    pub fn trial(&self) -> Option<u32> {
        match self {
            Self::Walk(Walk { planned, .. }) | Self::Stopped(planned) => Some(planned.trial),
            _ => None,
        }
    }

    fn status(&self) -> Status {
        match self {
            Self::Complete => Status::Complete,
            Self::Excluded => Status::Excluded,
            Self::Withdrawn => Status::Withdrawn,
            _ => Status::InProgress,
        }
    }
}

/// Why a visit did not take a reply or a note.
#[derive(Debug, thiserror::Error)]
pub enum VisitError {
    /// A reply came while no prompt was due.
    #[error("nothing has been asked")]
    NothingAsked,
    /// The reply is no answer to the question.
    #[error(transparent)]
    Answer(#[from] AnswerError),
    /// The participant has not waited long enough.
    #[error("the break lasts at least {at_least_s} s")]
    TooSoon {
        /// The shortest wait.
        at_least_s: f64,
    },
    /// There is no reply yet, or the last one is final.
    #[error("there is no answer to take back")]
    NothingToTakeBack,
    /// A remark has no text.
    #[error("type the note first")]
    EmptyNote,
    /// A decision has no reason.
    #[error("type the reason first")]
    EmptyReason,
    /// A trial was to be redone or left, and has no attempt yet.
    #[error("that trial has not been walked")]
    NotWalked,
    /// The folder of results could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
}

/// Where a visit stands among its steps.
#[derive(Clone)]
struct Position {
    due: Due,
    /// The share of the steps that are done.
    progress: f32,
    can_go_back: bool,
}

/// A visit in progress. No other program can open it meanwhile.
#[derive(Clone)]
pub struct Visit {
    /// The study.
    pub protocol: Protocol,
    /// The study's folder of results.
    pub results: Results,
    study_sha256: String,
    display: DisplayKind,
    file: VisitFile,
    attempts: Vec<Summary>,
    position: Position,
    _lock: Arc<File>,
}

impl Visit {
    /// Begins or resumes a participant's visit.
    pub fn open(protocol: Protocol, out: &Path, enrolment: &Enrolment) -> Result<Self, FileError> {
        let results = Results::open(out)?;
        let _folder_lock = results.lock()?;
        let venue = match enrolment.display() {
            _ if protocol.study().factor_varies(Aspect::Display) => Venue::ByFactor,
            DisplayKind::Headset => Venue::Headset,
            DisplayKind::Desktop => Venue::Desktop,
        };
        let study_sha256 = folder::seal(&results, &protocol, venue)?;
        enrolment.check_display(protocol.study(), out)?;
        let file = enrolment.visit(protocol.study(), &folder::visits(&results)?).at_path(out)?;
        if let Some(replaced) = &enrolment.replaces {
            // Someone who is still being run cannot be replaced.
            folder::lock_participant(&results, replaced)?;
        }
        let lock = folder::lock_participant(&results, &file.participant)?;
        if !can_run(&protocol.materials, &file.schedule) {
            let problem = format!("the schedule of {} belongs to another study", file.participant);
            return Err(FileError::at(out, problem));
        }
        let mut visit = Self {
            protocol,
            attempts: folder::attempts(&results, &file.participant)?,
            results,
            study_sha256,
            display: enrolment.display(),
            file: file.clone(),
            position: Position { due: Due::Complete, progress: 0.0, can_go_back: false },
            _lock: Arc::new(lock),
        };
        visit.store(file)?;
        Ok(visit)
    }

    /// Has each task make the stimuli that are not on disk yet. `on_progress` hears how many parts
    /// of a task's work are done, and of how many.
    pub fn prepare_stimuli(&self, on_progress: impl Fn(usize, usize)) -> Result<(), StimulusError> {
        let setup = self.setup(&self.file);
        for task in self.protocol.study().tasks() {
            let sitting = self.protocol.materials.sitting(task.as_ref(), &self.file);
            task.prepare(&setup, &sitting, &on_progress)?;
        }
        Ok(())
    }

    /// The participant's id.
    pub fn participant(&self) -> &ParticipantId {
        &self.file.participant
    }

    /// The participant's row of the study's plan, from 1.
    pub fn slot(&self) -> u32 {
        self.file.slot
    }

    /// Whether the participant has given no reply yet.
    pub fn is_new(&self) -> bool {
        self.file.replies.is_empty()
    }

    /// The earlier participant whose slot this one has inherited.
    pub fn replaces(&self) -> Option<&ParticipantId> {
        self.file.replaces.as_ref()
    }

    /// The participant's walks.
    pub fn schedule(&self) -> &[PlannedTrial] {
        &self.file.schedule
    }

    /// The number of the trial that was walked most recently.
    pub fn latest_trial(&self) -> Option<u32> {
        self.attempts.iter().max_by_key(|attempt| attempt.started_utc).map(|attempt| attempt.trial)
    }

    /// The attempt at a walk that counts.
    pub fn last_attempt(&self, trial: u32) -> Option<&Summary> {
        last_attempt(&self.attempts, trial)
    }

    /// What the visit is waiting for.
    pub fn due(&self) -> &Due {
        &self.position.due
    }

    /// The share of the visit's steps that lie before the one that it is at.
    pub fn progress(&self) -> f32 {
        self.position.progress
    }

    /// Whether the last reply can be taken back. That of an exposure cannot, nor one that a walk has
    /// followed.
    pub fn can_go_back(&self) -> bool {
        self.position.can_go_back
    }

    /// Replies to the prompt that is due: with an answer, the seconds waited, or the eye's height.
    pub fn reply(&mut self, value: &str) -> Result<(), VisitError> {
        let Due::Prompt(prompt) = self.due() else { return Err(VisitError::NothingAsked) };
        let has_waited = |at_least_s| value.parse().is_ok_and(|time_s: f64| time_s >= at_least_s);
        let value = match &prompt.awaits {
            Awaits::Answer(answer) => answer.accept(value)?,
            &Awaits::Press { after_s } if !has_waited(after_s) => {
                return Err(VisitError::TooSoon { at_least_s: after_s });
            }
            Awaits::Press { .. } | Awaits::EyeHeight => value.into(),
        };
        Ok(self.add_reply(prompt.id.clone(), value)?)
    }

    /// Records the reply with which an exposure's script has ended it. The stimulus has been seen, so
    /// this holds even if a note has since made something else due. A second reply is ignored.
    pub fn end_exposure(&mut self, exposure: &Exposure, value: &str) -> Result<(), FileError> {
        if self.file.standing_replies().any(|reply| reply.id == exposure.id) {
            return Ok(());
        }
        self.add_reply(exposure.id.clone(), value.into())
    }

    /// Takes back the last reply, so that its prompt comes again.
    pub fn go_back(&mut self) -> Result<(), VisitError> {
        let last = self.file.replies.iter().rposition(|reply| !reply.is_retracted);
        let last = last.filter(|_| self.can_go_back()).ok_or(VisitError::NothingToTakeBack)?;
        Ok(self.change(|file| file.replies[last].is_retracted = true)?)
    }

    /// Adds a remark, or the reason for a decision about a trial or about the participant.
    pub fn note(
        &mut self,
        kind: NoteKind,
        trial: Option<u32>,
        text: &str,
    ) -> Result<(), VisitError> {
        let text = text.trim();
        if text.is_empty() {
            let is_remark = kind == NoteKind::Note;
            return Err(if is_remark { VisitError::EmptyNote } else { VisitError::EmptyReason });
        }
        // The note may be about a walk that is still running.
        self.attempts = folder::attempts(&self.results, self.participant())?;
        let attempt = self.attempt_number(trial);
        if kind.decides_a_trial() && attempt.is_none() {
            return Err(VisitError::NotWalked);
        }
        let note = Note { kind, trial, attempt, text: text.into(), time_utc: now() };
        Ok(self.change(|file| file.notes.push(note))?)
    }

    /// Takes account of a walk that has ended.
    pub fn refresh(&mut self) -> Result<(), FileError> {
        self.change(|_| {})
    }

    /// The number of the attempt that counts, if `trial` is a walk that has one.
    fn attempt_number(&self, trial: Option<u32>) -> Option<u32> {
        Some(self.last_attempt(trial?)?.attempt)
    }

    fn setup(&self, file: &VisitFile) -> Setup<'_> {
        self.protocol.setup(&self.results, &self.study_sha256, file, &self.attempts)
    }

    fn add_reply(&mut self, id: ReplyId, value: String) -> Result<(), FileError> {
        let after_attempt = self.attempt_number(id.after_trial);
        let reply = Reply { id, value, after_attempt, time_utc: now(), is_retracted: false };
        self.change(|file| file.replies.push(reply))
    }

    fn change(&mut self, edit: impl FnOnce(&mut VisitFile)) -> Result<(), FileError> {
        let _folder_lock = self.results.lock()?;
        self.attempts = folder::attempts(&self.results, self.participant())?;
        let mut file = self.file.clone();
        edit(&mut file);
        let stored = self.store(file);
        if stored.is_err() {
            // The edit is lost, but a walk that has ended is still on disk.
            self.position = self.position_of(&self.file);
        }
        stored
    }

    /// Makes `file` the visit's own, once it is on disk. The caller holds the folder's lock.
    fn store(&mut self, mut file: VisitFile) -> Result<(), FileError> {
        // A rating of a condition falls with the attempt that it followed.
        for reply in file.replies.iter_mut().filter(|reply| reply.id.condition.is_some()) {
            reply.is_retracted |= self.attempt_number(reply.id.after_trial) > reply.after_attempt;
        }
        let position = self.position_of(&file);
        // Until the first reply an id is only a proposal, so a mistyped one leaves nothing.
        if !(file.replies.is_empty() && file.notes.is_empty()) {
            file.status = position.due.status();
            self.write(&file)?;
        }
        self.file = file;
        self.position = position;
        Ok(())
    }

    /// Writes `visit.json`, and rebuilds the study's tables.
    fn write(&self, file: &VisitFile) -> Result<(), FileError> {
        let mut visits = folder::visits(&self.results)?;
        if file.status != Status::Excluded
            && let Some(VisitFile { participant: other, .. }) = holder(&visits, file.slot)
            && *other != file.participant
            && Some(other) != file.replaces.as_ref()
        {
            let problem = format!("slot {} has gone to {other}; use a new id", file.slot);
            return Err(FileError::at(&self.results.path, problem));
        }
        folder::write_visit(&self.results, file)?;
        visits.retain(|visit| visit.participant != file.participant);
        visits.push(file.clone());
        folder::sort_by_id(&mut visits);
        for table in all_tables(&self.protocol.materials, &visits) {
            self.results.write_table(table.name, &table.contents);
        }
        Ok(())
    }

    /// Finds the first step that is not done.
    fn position_of(&self, file: &VisitFile) -> Position {
        let steps = self.protocol.materials.steps(&self.setup(file), file);
        let values: HashMap<_, _> =
            file.standing_replies().map(|reply| (&reply.id, reply.value.as_str())).collect();
        let due_at = |step: &Step| match step {
            Step::Prompt(prompt) => due_at_prompt(prompt, values.get(&prompt.id).copied()),
            Step::Exposure(exposure) if values.contains_key(&exposure.id) => None,
            Step::Exposure(exposure) => Some(Due::Exposure(exposure.clone())),
            Step::Walk(walk) => self.due_at_walk(walk, file),
        };
        let first_open =
            steps.iter().enumerate().find_map(|(index, step)| Some((index, due_at(step)?)));
        let (done, due) = first_open.unwrap_or((steps.len(), Due::Complete));
        let last_reply = file.standing_replies().next_back();
        Position {
            due: if file.has_withdrawn() { Due::Withdrawn } else { self.on_its_display(due, file) },
            progress: done as f32 / steps.len() as f32,
            can_go_back: last_reply.is_some_and(|reply| !self.is_final(&reply.id, &steps)),
        }
    }

    /// What is due, unless that is a trial which belongs on the other display.
    fn on_its_display(&self, due: Due, file: &VisitFile) -> Due {
        let trial = match &due {
            Due::Walk(walk) => walk.planned.trial,
            // A sign is taught on the display of the walk that follows it.
            Due::Exposure(Exposure { id, .. }) if id.form == INSTRUCTIONS => {
                id.after_trial.map_or(1, |trial| trial + 1)
            }
            Due::Exposure(exposure) => exposure.id.after_trial.unwrap_or(1),
            _ => return due,
        };
        match self.protocol.study().display_at(file, trial) {
            Some(wanted) if wanted != self.display => Due::OtherDisplay(wanted),
            _ => due,
        }
    }

    /// What a walk still waits for, if anything.
    fn due_at_walk(&self, walk: &Walk, file: &VisitFile) -> Option<Due> {
        let Some(last) = self.last_attempt(walk.planned.trial) else {
            return Some(Due::Walk(walk.clone()));
        };
        match (file.decision_on(last), last.outcome) {
            (Some(NoteKind::Redo), _) | (None, Outcome::Interrupted) => {
                Some(Due::Walk(walk.clone()))
            }
            (None, Outcome::Aborted) => Some(Due::Stopped(walk.planned.clone())),
            _ => None,
        }
    }

    /// Whether a reply belongs to an exposure, or has been followed by a walk.
    fn is_final(&self, id: &ReplyId, steps: &[Step]) -> bool {
        let is_its_exposure = |step: &Step| matches!(step, Step::Exposure(each) if each.id == *id);
        steps.iter().any(is_its_exposure)
            || self.attempts.iter().any(|attempt| Some(attempt.trial) > id.after_trial)
    }
}

/// What a prompt with this reply still waits for, if anything.
fn due_at_prompt(prompt: &Prompt, value: Option<&str>) -> Option<Due> {
    match value {
        None => Some(Due::Prompt(prompt.clone())),
        Some(value) if prompt.excludes.iter().any(|each| each == value) => Some(Due::Excluded),
        Some(_) => None,
    }
}

/// Whether a study has the task, the condition and the scenario of each walk in a schedule.
fn can_run(materials: &Materials, schedule: &[PlannedTrial]) -> bool {
    let tasks = materials.study.tasks();
    schedule.iter().all(|planned| {
        tasks.iter().any(|task| task.name() == planned.task.as_deref())
            && materials.conditions.contains_key(&planned.condition)
            && materials.scenario_name(&planned.scenario).is_some()
            && (planned.task.as_deref() != Some(Search::NAME)
                || materials.study.search.as_ref().and_then(|it| it.sought_in(planned)).is_some())
    })
}
