//! One participant's way through a study. Where they are follows from what is on disk, so a visit
//! resumes wherever it was cut off.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::recognition::is_no_answer;
use super::resolve::DETAILS;
use super::steps::Key;
use super::tables::tables;
use super::{Enrolment, PlannedTrial, Prompt, Protocol, Reply, Step, folder};
use crate::files::{AtPath, FileError, Versioned};
use crate::frame::Eye;
use crate::lab::record::{Outcome, ParticipantId, Results, Settings, Summary};
use crate::lab::trial::TrialSpec;

/// How far a participant has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// There are steps left.
    #[default]
    InProgress,
    /// Every step is done.
    Complete,
    /// They did not consent, or the screening ruled them out. Their slot is free again.
    Excluded,
    /// They left before the end.
    Withdrawn,
}

/// What a note is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteKind {
    /// A remark.
    #[default]
    Note,
    /// Why an attempt is to be followed by another.
    Redo,
    /// Why an attempt that was stopped is not.
    MoveOn,
    /// Why the participant left.
    Withdraw,
    /// Why they carry on after all.
    Rejoin,
}

impl NoteKind {
    fn decides_a_trial(self) -> bool {
        matches!(self, Self::Redo | Self::MoveOn)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Note {
    pub kind: NoteKind,
    pub trial: Option<u32>,
    pub attempt: Option<u32>,
    pub text: String,
    pub time_utc: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Given {
    #[serde(flatten)]
    pub key: Key,
    pub value: String,
    /// The attempt at `after_trial` that it followed.
    pub after_attempt: Option<u32>,
    pub time_utc: Timestamp,
    /// A slip, or a rating of an attempt that was redone, stays in this file but not in the tables.
    pub is_retracted: bool,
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
    pub answers: Vec<Given>,
    pub notes: Vec<Note>,
}

impl Versioned for VisitFile {
    const VERSION: u32 = 1;
}

impl VisitFile {
    pub fn new(enrolment: &Enrolment, slot: u32, schedule: Vec<PlannedTrial>) -> Self {
        let Enrolment { participant, replaces, .. } = enrolment.clone();
        let (status, first_visit_utc) = (Status::InProgress, now());
        Self {
            version: Self::VERSION,
            participant,
            slot,
            replaces,
            status,
            first_visit_utc,
            schedule,
            answers: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub fn value(&self, form: &str, item: &str, after_trial: Option<u32>) -> Option<&str> {
        let is_it = |given: &&Given| {
            !given.is_retracted
                && given.key.after_trial == after_trial
                && given.key.item == item
                && given.key.form == form
        };
        self.answers.iter().find(is_it).map(|given| given.value.as_str())
    }
}

fn now() -> Timestamp {
    Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default()
}

/// What a visit is waiting for.
#[derive(Debug, Clone, PartialEq)]
pub enum Stage {
    /// A reply.
    Prompt(Prompt),
    /// The start of a trial.
    Ready(PlannedTrial),
    /// The researcher's word on a trial that was stopped: redo it, or move on.
    Stopped(PlannedTrial),
    /// Nothing: an answer has ruled the participant out.
    Excluded,
    /// Nothing: the participant has left.
    Withdrawn,
    /// Nothing: it is over.
    Complete,
}

/// A visit in progress. No other program can open it meanwhile.
#[derive(Clone)]
pub struct Visit {
    /// The study.
    pub protocol: Protocol,
    /// The study's folder.
    pub results: Results,
    pub(super) study_sha256: String,
    file: VisitFile,
    steps: Vec<Step>,
    attempts: Vec<Summary>,
    stage: Stage,
    progress: f32,
    _lock: Arc<File>,
}

impl Visit {
    /// Begins or resumes a participant's visit.
    pub fn open(protocol: Protocol, out: &Path, enrolment: &Enrolment) -> Result<Self, FileError> {
        let results = Results::open(out)?;
        let _folder_lock = results.lock()?;
        let venue =
            if enrolment.has_headset { folder::Venue::Headset } else { folder::Venue::Desktop };
        let study_sha256 = folder::seal(&results, &protocol.materials, venue)?;
        let file = folder::enrol(&protocol, &folder::visits(&results)?, enrolment).at_path(out)?;
        // Someone who is still being run cannot be replaced.
        enrolment
            .replaces
            .as_ref()
            .map(|old| folder::lock_participant(&results, old))
            .transpose()?;
        let _lock = Arc::new(folder::lock_participant(&results, &file.participant)?);
        let materials = &protocol.materials;
        if !file.schedule.iter().all(|trial| {
            materials.conditions.contains_key(&trial.condition)
                && materials.scenarios.contains_key(&trial.scenario)
        }) {
            return Err(FileError::at(
                out,
                format!("the schedule of {} belongs to another study", file.participant),
            ));
        }
        let steps = materials.steps(file.slot, &file.schedule);
        let mut visit = Self {
            protocol,
            results,
            study_sha256,
            file: file.clone(),
            steps,
            attempts: Vec::new(),
            stage: Stage::Complete,
            progress: 0.0,
            _lock,
        };
        visit.store(file)?;
        Ok(visit)
    }

    /// Who it is.
    pub fn participant(&self) -> &ParticipantId {
        &self.file.participant
    }

    /// Their row of the study's plan, from 1.
    pub fn slot(&self) -> u32 {
        self.file.slot
    }

    /// Whether nothing has been recorded of them yet.
    pub fn is_new(&self) -> bool {
        self.file.answers.is_empty()
    }

    /// Whose place they have.
    pub fn replaces(&self) -> Option<&ParticipantId> {
        self.file.replaces.as_ref()
    }

    /// The trial that was walked most recently.
    pub fn latest_trial(&self) -> Option<u32> {
        self.attempts.iter().max_by_key(|attempt| attempt.started_utc).map(|attempt| attempt.trial)
    }

    /// Their trials.
    pub fn schedule(&self) -> &[PlannedTrial] {
        &self.file.schedule
    }

    /// What it is waiting for.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// The attempt at a trial that counts.
    pub fn last_attempt(&self, trial: u32) -> Option<&Summary> {
        self.attempts.iter().rfind(|attempt| attempt.trial == trial)
    }

    /// The share of its steps that lie before the one that it is at.
    pub fn progress(&self) -> f32 {
        self.progress
    }

    /// What the participant reads before a trial.
    pub fn instructions(&self, trial: &PlannedTrial) -> &str {
        let (study, condition) =
            (self.protocol.study(), &self.protocol.materials.conditions[&trial.condition]);
        let own = study
            .practice
            .get(trial.trial as usize - 1)
            .map(|walk| &walk.instructions)
            .filter(|text| !text.is_empty());
        own.or(study.condition_instructions.get(&condition.name)).map_or("", String::as_str)
    }

    /// The next attempt at a trial.
    pub fn spec(&self, trial: &PlannedTrial) -> TrialSpec {
        let study = self.protocol.study();
        let eye =
            match self.file.value(DETAILS, "dominant_eye", None).filter(|_| study.use_dominant_eye)
            {
                Some("left") => Eye::Left,
                Some("right") => Eye::Right,
                _ => study.settings.eye,
            };
        let spec = self.protocol.spec(
            trial,
            &self.file.participant,
            self.last_attempt(trial.trial),
            (&self.results, &self.study_sha256),
        );
        TrialSpec { settings: Settings { eye, ..spec.settings.clone() }, ..spec }
    }

    /// Replies to the prompt: with an answer, the seconds waited, or the eye's height.
    pub fn reply(&mut self, value: &str) -> anyhow::Result<()> {
        let Stage::Prompt(prompt) = &self.stage else { anyhow::bail!("nothing has been asked") };
        let value = match &prompt.reply {
            Reply::Answer(answer) => answer.accept(value).map_err(|problem| anyhow!(problem))?,
            Reply::Wait(least_s) => {
                ensure!(value.parse::<f64>()? >= *least_s, "the break lasts at least {least_s} s");
                value.into()
            }
            Reply::EyeHeight | Reply::Look { .. } => value.into(),
        };
        let after_attempt = prompt
            .key
            .after_trial
            .and_then(|trial| self.last_attempt(trial))
            .map(|last| last.attempt);
        let given = Given {
            key: prompt.key.clone(),
            value,
            after_attempt,
            time_utc: now(),
            is_retracted: false,
        };
        Ok(self.change(|file| file.answers.push(given))?)
    }

    /// Whether the last reply can be taken back: not once a trial has followed it, and never a look
    /// at a stimulus.
    pub fn can_go_back(&self) -> bool {
        let last = self.file.answers.iter().rfind(|given| !given.is_retracted);
        last.is_some_and(|given| {
            let is_look = |step: &Step| matches!(step, Step::Prompt(Prompt { key, reply: Reply::Look { .. }, .. }) if *key == given.key);
            self.attempts.iter().all(|attempt| Some(attempt.trial) <= given.key.after_trial) && !self.steps.iter().any(is_look)
        })
    }

    /// Takes back the last reply, so that its prompt comes again.
    pub fn go_back(&mut self) -> anyhow::Result<()> {
        ensure!(self.can_go_back(), "there is no answer to take back");
        let last =
            self.file.answers.iter().rposition(|given| !given.is_retracted).unwrap_or_default();
        Ok(self.change(|file| file.answers[last].is_retracted = true)?)
    }

    /// Adds a remark, or the reason for redoing a trial's last attempt or for leaving it.
    pub fn note(&mut self, kind: NoteKind, trial: Option<u32>, text: &str) -> anyhow::Result<()> {
        ensure!(
            !text.trim().is_empty(),
            "type the {} first",
            if kind == NoteKind::Note { "note" } else { "reason" }
        );
        self.attempts = self.read_attempts()?;
        let attempt = trial.and_then(|trial| self.last_attempt(trial)).map(|last| last.attempt);
        if kind.decides_a_trial() {
            attempt.context("that trial has not been walked")?;
        }
        let note = Note { kind, trial, attempt, text: text.trim().into(), time_utc: now() };
        Ok(self.change(|file| file.notes.push(note))?)
    }

    /// Takes account of a trial that has ended.
    pub fn refresh(&mut self) -> Result<(), FileError> {
        self.change(|_| {})
    }

    fn change(&mut self, edit: impl FnOnce(&mut VisitFile)) -> Result<(), FileError> {
        let _folder_lock = self.results.lock()?;
        let mut file = self.file.clone();
        edit(&mut file);
        self.store(file)
    }

    /// Nothing counts as done before it is on disk.
    fn store(&mut self, mut file: VisitFile) -> Result<(), FileError> {
        self.attempts = self.read_attempts()?;
        self.stage = self.stage_of(&self.file);
        for given in file.answers.iter_mut().filter(|given| given.key.condition.is_some()) {
            let attempt = given
                .key
                .after_trial
                .and_then(|trial| self.last_attempt(trial))
                .map(|last| last.attempt);
            given.is_retracted |= attempt > given.after_attempt;
        }
        let stage = self.stage_of(&file);
        let done = self.steps.iter().take_while(|step| self.waiting_at(&file, step).is_none());
        self.progress = done.count() as f32 / self.steps.len() as f32;
        // Until the first answer an id is only a proposal, so a mistyped one leaves nothing.
        if file.answers.is_empty() && file.notes.is_empty() {
            (self.file, self.stage) = (file, stage);
            return Ok(());
        }
        file.status = match stage {
            Stage::Complete => Status::Complete,
            Stage::Excluded => Status::Excluded,
            Stage::Withdrawn => Status::Withdrawn,
            _ => Status::InProgress,
        };
        let mut visits = folder::visits(&self.results)?;
        if file.status != Status::Excluded
            && let Some(other) = folder::holder(&visits, file.slot)
            && other.participant != file.participant
            && Some(&other.participant) != file.replaces.as_ref()
        {
            return Err(FileError::at(
                &self.results.path,
                format!("slot {} has gone to {}; use a new id", file.slot, other.participant),
            ));
        }
        folder::write_visit(&self.results, &file)?;
        (self.file, self.stage) = (file.clone(), stage);
        visits.retain(|visit| visit.participant != file.participant);
        visits.insert(
            visits.partition_point(|visit| visit.participant.as_str() < file.participant.as_str()),
            file,
        );
        for (name, contents) in tables(&self.protocol.materials, &visits) {
            self.results.write_table(name, &contents);
        }
        Ok(())
    }

    fn read_attempts(&self) -> Result<Vec<Summary>, FileError> {
        self.results.summaries_in(&self.results.path.join(self.file.participant.as_str()))
    }

    fn stage_of(&self, file: &VisitFile) -> Stage {
        let presence = file
            .notes
            .iter()
            .rfind(|note| matches!(note.kind, NoteKind::Withdraw | NoteKind::Rejoin));
        if presence.is_some_and(|note| note.kind == NoteKind::Withdraw) {
            return Stage::Withdrawn;
        }
        self.steps.iter().find_map(|step| self.waiting_at(file, step)).unwrap_or(Stage::Complete)
    }

    fn waiting_at(&self, file: &VisitFile, step: &Step) -> Option<Stage> {
        match step {
            Step::Prompt(prompt) => {
                let value = |item| file.value(&prompt.key.form, item, prompt.key.after_trial);
                match value(&prompt.key.item) {
                    None if prompt
                        .follows
                        .as_ref()
                        .is_some_and(|before| value(before).is_none_or(is_no_answer)) =>
                    {
                        None
                    }
                    None => Some(Stage::Prompt(prompt.clone())),
                    Some(value) => prompt
                        .excludes
                        .iter()
                        .any(|excluded| excluded == value)
                        .then_some(Stage::Excluded),
                }
            }
            Step::Trial(planned) => {
                let Some(last) = self.last_attempt(planned.trial) else {
                    return Some(Stage::Ready(planned.clone()));
                };
                let decides = |note: &&Note| {
                    note.kind.decides_a_trial()
                        && (note.trial, note.attempt) == (Some(last.trial), Some(last.attempt))
                };
                match (file.notes.iter().rfind(decides).map(|note| note.kind), last.outcome) {
                    (Some(NoteKind::Redo), _) | (None, Outcome::Interrupted) => {
                        Some(Stage::Ready(planned.clone()))
                    }
                    (None, Outcome::Aborted) => Some(Stage::Stopped(planned.clone())),
                    _ => None,
                }
            }
        }
    }
}
