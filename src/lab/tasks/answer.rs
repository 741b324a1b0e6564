//! The kinds of answer. The comments on [`Answer`] become descriptions in the questionnaire's JSON
//! Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::readable::require_readable;
use crate::files::{require_unique, require_within};

/// How a question is answered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub enum Answer {
    /// The participant picks one of these options.
    Choice(#[garde(length(min = 2, max = 8))] Vec<String>),
    /// The participant picks a point on a line.
    Scale {
        /// The leftmost value.
        from: i32,
        /// The rightmost value.
        to: i32,
        /// The distance between points.
        step: u32,
        /// The words at the left end.
        low: String,
        /// The words at the right end.
        high: String,
        /// Whether the marker enters at the left end, rather than in the middle.
        #[serde(default)]
        starts_low: bool,
    },
    /// The researcher types a number.
    Number {
        /// The smallest number that is accepted.
        from: f64,
        /// The largest number that is accepted.
        to: f64,
    },
    /// The researcher types the participant's words.
    Text,
}

/// Why what was typed or picked is no answer to its question.
#[derive(Debug, thiserror::Error)]
pub enum AnswerError {
    /// Nothing was typed.
    #[error("type the answer, or \"none\"")]
    Blank,
    /// None of the options was picked.
    #[error("choose an answer first")]
    NotChosen,
    /// A number was asked for, and something else was typed.
    #[error("found {found:?}; type a number such as {example}")]
    NotANumber {
        /// What was typed.
        found: String,
        /// A number that would be accepted.
        example: f64,
    },
    /// The number lies outside the question's range.
    #[error("the answer is {found}; use a value from {from} to {to}")]
    OutOfRange {
        /// The number that was typed.
        found: f64,
        /// The smallest number that is accepted.
        from: f64,
        /// The largest number that is accepted.
        to: f64,
    },
}

impl Answer {
    /// What can be picked, from left to right. An answer that is typed has no options.
    pub fn options(&self) -> Vec<String> {
        match self {
            Self::Choice(options) => options.clone(),
            Self::Scale { from, to, step, .. } => {
                (*from..=*to).step_by(*step as usize).map(|value| value.to_string()).collect()
            }
            Self::Number { .. } | Self::Text => Vec::new(),
        }
    }

    /// The value to record for what was typed or picked.
    pub(crate) fn accept(&self, given: &str) -> Result<String, AnswerError> {
        match *self {
            Self::Text if given.trim().is_empty() => Err(AnswerError::Blank),
            Self::Text => Ok(given.trim().into()),
            Self::Number { from, to } => match given.trim().parse::<f64>() {
                Ok(number) if (from..=to).contains(&number) => Ok(number.to_string()),
                Ok(found) => Err(AnswerError::OutOfRange { found, from, to }),
                Err(_) => Err(AnswerError::NotANumber { found: given.into(), example: from }),
            },
            Self::Choice(_) | Self::Scale { .. } => {
                let chosen = self.options().into_iter().find(|option| option == given);
                chosen.ok_or(AnswerError::NotChosen)
            }
        }
    }

    /// Checks the rules between its keys.
    pub(crate) fn check(&self) -> Result<(), String> {
        match self {
            Self::Choice(options) => require_unique("choices", options.iter().cloned()),
            Self::Scale { from, to, step, low, high, .. } => {
                let length = low.chars().count() + high.chars().count();
                require_within("the length of low and high together", length as f64, 0.0..=80.0)?;
                require_readable(&format!("{low} {high}"))?;
                let intervals = (f64::from(*to) - f64::from(*from)) / f64::from(*step);
                if intervals.fract() == 0.0 && (1.0..=100.0).contains(&intervals) {
                    return Ok(());
                }
                Err(format!("steps of {step} must lead from {from} to {to}, in 1 to 100 steps"))
            }
            Self::Number { from, to } => require_within("to", *to, *from..=f64::MAX),
            Self::Text => Ok(()),
        }
    }
}
