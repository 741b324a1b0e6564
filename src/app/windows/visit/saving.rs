//! Changes to a visit go to disk on a thread of their own, so that the headset never waits for one.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::app::game::background::Background;
use crate::lab::study::{NoteKind, Visit, VisitError};
use crate::lab::tasks::Exposure;

/// Something to record in a visit.
pub(super) enum Change {
    /// The reply to the prompt that is due.
    Reply(String),
    /// The reply with which an exposure has ended.
    EndExposure(Exposure, String),
    /// The last reply is taken back.
    GoBack,
    /// A remark or a reason, and the trial that it is about.
    Note { kind: NoteKind, trial: Option<u32>, text: String },
    /// A walk has ended.
    Refresh,
}

impl Change {
    fn make(&self, visit: &mut Visit) -> Result<(), VisitError> {
        match self {
            Self::Reply(value) => visit.reply(value),
            Self::EndExposure(exposure, value) => Ok(visit.end_exposure(exposure, value)?),
            Self::GoBack => visit.go_back(),
            Self::Note { kind, trial, text } => visit.note(*kind, *trial, text),
            Self::Refresh => Ok(visit.refresh()?),
        }
    }
}

/// A change that could not be made.
pub(super) struct Failure {
    pub change: Change,
    pub error: VisitError,
}

/// A visit, and the changes that are on their way into it. They are made one at a time, in order.
pub(super) struct Saver {
    visit: Arc<Visit>,
    under_way: Option<Background<(Visit, Option<Failure>)>>,
    waiting: VecDeque<Change>,
}

impl Saver {
    pub fn new(visit: Visit) -> Self {
        Self { visit: Arc::new(visit), under_way: None, waiting: VecDeque::new() }
    }

    /// The visit, as of the last change that was finished.
    pub fn visit(&self) -> &Arc<Visit> {
        &self.visit
    }

    /// Whether a change has yet to reach the visit.
    pub fn is_busy(&self) -> bool {
        self.under_way.is_some()
    }

    /// Makes a change, after any that came before it.
    pub fn save(&mut self, change: Change) {
        self.waiting.push_back(change);
        if !self.is_busy() {
            self.start_next();
        }
    }

    /// Takes in the change under way if it is done, and returns its failure if it has one.
    pub fn poll(&mut self) -> Option<Failure> {
        if self.under_way.as_ref()?.is_done() { self.finish() } else { None }
    }

    /// Waits for the change under way, and starts the next.
    fn finish(&mut self) -> Option<Failure> {
        let (visit, failure) = self.under_way.take()?.wait();
        self.visit = Arc::new(visit);
        self.start_next();
        failure
    }

    fn start_next(&mut self) {
        let Some(change) = self.waiting.pop_front() else { return };
        let before = self.visit.clone();
        self.under_way = Some(Background::start(move || {
            let mut visit = Visit::clone(&before);
            let error = change.make(&mut visit).err();
            (visit, error.map(|error| Failure { change, error }))
        }));
    }
}

/// Closing the window must not cut a change short, nor lose one that is waiting.
impl Drop for Saver {
    fn drop(&mut self) {
        while self.is_busy() {
            if let Some(Failure { error, .. }) = self.finish() {
                eprintln!("error: {:#}", anyhow::Error::from(error));
            }
        }
    }
}
