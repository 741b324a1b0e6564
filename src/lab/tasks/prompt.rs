//! Cards that the participant reads or answers, and the replies that a visit keeps.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::answer::Answer;

/// A card that is put before the participant between trials.
#[derive(Debug, Clone, PartialEq)]
pub struct Prompt {
    /// The name of its reply.
    pub id: ReplyId,
    /// The card's heading.
    pub title: String,
    /// The card's words.
    pub text: String,
    /// What it takes to move on.
    pub awaits: Awaits,
    /// The answers that end the visit.
    pub excludes: Vec<String>,
}

impl Prompt {
    /// A prompt whose answer cannot end the visit.
    pub(crate) fn new(id: ReplyId, title: &str, text: &str, awaits: Awaits) -> Self {
        Self { id, title: title.into(), text: text.into(), awaits, excludes: Vec::new() }
    }
}

/// What it takes to move on from a prompt.
#[derive(Debug, Clone, PartialEq)]
pub enum Awaits {
    /// An answer of this kind.
    Answer(Answer),
    /// A press of the button. The time until then is recorded.
    Press {
        /// An earlier press is refused.
        after_s: f64,
    },
    /// A press of the button while the head is tracked. The head's height is recorded.
    EyeHeight,
}

/// Names a reply within a visit.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ReplyId {
    /// The questionnaire, the task, or the part of the visit that asks.
    pub form: String,
    /// The question within that form.
    pub item: String,
    /// The number of the walk that it follows, if any.
    pub after_trial: Option<u32>,
    /// The name of the condition that it is about, if any.
    pub condition: Option<String>,
}

impl ReplyId {
    /// An id that is tied to no walk. The visit adds the walk that it follows.
    pub(crate) fn new(form: &str, item: &str) -> Self {
        Self { form: form.into(), item: item.into(), after_trial: None, condition: None }
    }
}

/// What came of a prompt or an exposure, as `visit.json` keeps it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reply {
    #[serde(flatten)]
    pub id: ReplyId,
    pub value: String,
    /// The attempt at `after_trial` that it followed.
    pub after_attempt: Option<u32>,
    pub time_utc: Timestamp,
    /// A slip, or a rating of an attempt that was redone, stays in the file but not in the tables.
    pub is_retracted: bool,
}
