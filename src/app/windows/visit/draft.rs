//! An answer that is being chosen or typed.

use std::time::Instant;

use crate::lab::study::Due;
use crate::lab::tasks::{Answer, Awaits, Prompt};

/// The participant's answer to the prompt that is due, as far as it has come.
pub(super) struct Draft {
    /// When the prompt became due.
    pub since: Instant,
    /// The kind of answer that the prompt awaits, if it awaits one.
    pub answer: Option<Answer>,
    /// What can be picked, from left to right.
    pub options: Vec<String>,
    /// The index of the option that is marked.
    pub chosen: Option<usize>,
    /// What the researcher has typed.
    pub typed: String,
}

impl Draft {
    pub fn new(due: &Due, since: Instant) -> Self {
        let answer = match due {
            Due::Prompt(Prompt { awaits: Awaits::Answer(answer), .. }) => Some(answer.clone()),
            _ => None,
        };
        let options = answer.as_ref().map(Answer::options).unwrap_or_default();
        Self { since, answer, options, chosen: None, typed: String::new() }
    }

    /// Whether the answer is one for the researcher to type.
    pub fn wants_typing(&self) -> bool {
        self.answer.is_some() && self.options.is_empty()
    }

    /// Moves the marker. Nothing is marked at first, so that no answer is suggested.
    pub fn move_marker(&mut self, moves_right: i32) {
        let count = self.options.len() as i32;
        if moves_right == 0 || count == 0 {
            return;
        }
        // Unless a scale starts low, the first move lands on the middle option. If there is none,
        // it lands beside the middle, on the side that was pushed.
        let from = match (self.chosen, &self.answer) {
            (Some(chosen), _) => chosen as i32,
            (None, Some(Answer::Scale { starts_low: true, .. })) => -1,
            (None, _) if moves_right > 0 => count / 2 - 1,
            (None, _) => (count + 1) / 2,
        };
        self.chosen = Some((from + moves_right).clamp(0, count - 1) as usize);
    }

    /// The option that is marked, or else what has been typed.
    pub fn value(&self) -> &str {
        self.chosen.map_or(&self.typed, |chosen| &self.options[chosen])
    }

    /// How long the prompt has been due.
    pub fn waited_s(&self, now: Instant) -> f64 {
        (now - self.since).as_secs_f64()
    }
}
