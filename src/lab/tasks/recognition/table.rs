//! The rows of `recognition.csv`.

use jiff::Timestamp;
use serde::Serialize;

use super::design::{Recognition, Viewing};
use super::trial::{Part, Takedown};
use super::words::{is_no_answer, plain};
use crate::files::{as_text_cell, csv_table};
use crate::lab::tasks::Sitting;

/// Whether a recognition trial was answered rightly.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The answer is the stimulus's own, letter case, punctuation and articles aside.
    Correct,
    /// The answer names something else.
    Incorrect,
    /// The time ran out, or the participant did not know.
    #[default]
    NoAnswer,
}

impl Verdict {
    fn of(answer: Option<&str>, truth: &str) -> Self {
        match answer {
            Some(answer) if answer == truth => Self::Correct,
            Some(_) => Self::Incorrect,
            None => Self::NoAnswer,
        }
    }
}

/// A row of `recognition.csv`.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Recognised {
    /// The participant's id.
    pub participant: String,
    /// The trial's place in the participant's order, from 1. The examples are counted too.
    pub order: usize,
    /// The photograph's path from the study's folder.
    pub picture: String,
    /// The condition's name.
    pub condition: String,
    /// The right answer, in lower case.
    pub truth: String,
    /// The participant's answer, in lower case.
    pub answer: Option<String>,
    /// Whether the participant's answer was right.
    pub outcome: Verdict,
    /// The time from the picture's appearance to the press of the button.
    pub response_time_s: Option<f64>,
    /// How sure the participant was, from 1 to 5.
    pub confidence: Option<u8>,
    /// When the picture was taken down.
    pub time_utc: Timestamp,
}

impl Recognised {
    /// If the participant answered `said`, takes that for `meant` and judges it again.
    pub fn equate(&mut self, said: &str, meant: &str) {
        if self.answer == Some(plain(said)) {
            self.answer = Some(plain(meant));
            self.outcome = Verdict::of(self.answer.as_deref(), &self.truth);
        }
    }

    /// The bytes of `recognition.csv`.
    pub fn table(rows: &[Self]) -> Vec<u8> {
        let as_text = |row: &Self| Self {
            picture: as_text_cell(&row.picture),
            condition: as_text_cell(&row.condition),
            truth: as_text_cell(&row.truth),
            answer: row.answer.as_deref().map(as_text_cell),
            ..row.clone()
        };
        csv_table(&Vec::from_iter(rows.iter().map(as_text)))
    }

    /// The row of a trial, once it has been seen and has come as far as an answer.
    fn of(viewing: &Viewing, sitting: &Sitting) -> Option<Self> {
        let takedown = sitting.replies.get(Part::Exposure.item(viewing).as_str())?;
        let response_time_s = match Takedown::from_reply(&takedown.value) {
            Takedown::Pressed { after_s } => Some(after_s),
            Takedown::TimedOut => None,
            Takedown::Unseen => return None,
        };
        let said = match response_time_s {
            Some(_) => Some(sitting.value(&Part::Answer.item(viewing))?),
            None => None,
        };
        let answer = said.map(plain).filter(|answer| !is_no_answer(answer));
        let truth = plain(&viewing.stimulus.answer);
        let confidence = sitting.value(&Part::Confidence.item(viewing));
        Some(Self {
            participant: sitting.participant.to_string(),
            order: viewing.number,
            picture: viewing.stimulus.picture.clone(),
            condition: sitting.conditions.get(viewing.condition)?.name.clone(),
            outcome: Verdict::of(answer.as_deref(), &truth),
            truth,
            answer,
            response_time_s,
            confidence: confidence.and_then(|value| value.parse().ok()),
            time_utc: takedown.time_utc,
        })
    }
}

impl Recognition {
    /// One participant's rows. The examples have none.
    pub(crate) fn rows(&self, sitting: &Sitting) -> Vec<Recognised> {
        let counted = self.viewings(sitting).into_iter().filter(|viewing| !viewing.is_example);
        counted.filter_map(|viewing| Recognised::of(&viewing, sitting)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_synonym_counts_once_it_is_named() {
        let mut row =
            Recognised { truth: "car".into(), answer: Some("auto".into()), ..Default::default() };
        row.equate("An auto", "Car");
        assert_eq!(row.outcome, Verdict::Correct);
    }
}
