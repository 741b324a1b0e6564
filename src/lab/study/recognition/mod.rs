//! The recognition experiment: photographs through each condition, in random order. The comments on
//! the file's types become descriptions in its JSON Schema.

mod stimuli;

use itertools::iproduct;
use jiff::Timestamp;
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::questionnaire::require_readable;
use super::visit::VisitFile;
use super::{Answer, Materials, Prompt, Reply};
use crate::files::{require_unique, require_within};

/// The name under which a visit keeps its answers.
pub(super) const FORM: &str = "recognition";
/// The reply to a look that the headset broke off. Such a trial is left out.
pub const UNSEEN: &str = "none";
const NO_IDEA: &str = "don't know";

/// Trials in which the participant names the most important object of a photograph.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recognition {
    /// The ways in which the photographs are shown.
    pub conditions: Vec<String>,
    /// The photographs.
    pub stimuli: Vec<Stimulus>,
    /// Photographs that come first, with the right answer shown after each. They do not count.
    #[serde(default)]
    pub examples: Vec<Stimulus>,
    /// The answers to pick from. Without any, the researcher types what the participant says.
    #[serde(default)]
    pub choices: Vec<String>,
    /// If nothing is recognised in this time, the trial has no answer.
    #[serde(default = "Recognition::default_time_limit_s")]
    pub time_limit_s: f64,
    /// Whether each participant sees each photograph once, under conditions that rotate from slot to
    /// slot. Otherwise they see it under all, as in the paper, and may remember it.
    #[serde(default)]
    pub once_each: bool,
    /// COCO annotations of the photographs. Without them, networks find the objects.
    #[serde(default)]
    pub annotations: Option<String>,
    /// Takes classes of the annotations to ones that the ranker knows, as in {"rollator": "chair"}.
    #[serde(default, skip_serializing_if = "std::collections::BTreeMap::is_empty")]
    pub classes: std::collections::BTreeMap<String, String>,
}

/// A photograph, and the right answer.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stimulus {
    /// Its path from the study's folder.
    pub picture: String,
    /// What its most important object is.
    pub answer: String,
}

/// One picture of a visit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Showing<'a> {
    pub number: usize,
    pub stimulus: &'a Stimulus,
    pub condition: &'a String,
    pub is_example: bool,
}

/// How a recognition trial ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The answer is the stimulus's own, letter case, punctuation and articles aside.
    Correct,
    /// It is another.
    Incorrect,
    /// The time ran out, or they did not know.
    #[default]
    NoAnswer,
}

/// A row of `recognition.csv`.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Recognised {
    /// Who looked.
    pub participant: String,
    /// Its place in their order, with the examples.
    pub order: usize,
    /// The photograph.
    pub picture: String,
    /// The condition's name.
    pub condition: String,
    /// The right answer.
    pub truth: String,
    /// Theirs, in lower case.
    pub answer: Option<String>,
    /// Whether that was right.
    pub outcome: Verdict,
    /// From the picture's appearance to the press of the button.
    pub response_time_s: Option<f64>,
    /// From 1 to 5.
    pub confidence: Option<u8>,
    /// When the picture went.
    pub time_utc: Timestamp,
}

/// Without capitals, punctuation or a leading article.
fn plain(answer: &str) -> String {
    let lower = answer.to_lowercase().replace(['\'', '’'], "");
    let words = Vec::from_iter(
        lower
            .split(|letter: char| letter.is_whitespace() || "_-.,;:!?\"".contains(letter))
            .filter(|word| !word.is_empty()),
    );
    match words[..] {
        ["a" | "an" | "the", _, ..] => words[1..].join(" "),
        _ => words.join(" "),
    }
}

impl Recognised {
    /// Takes one answer for another, and judges it again.
    pub fn equate(&mut self, said: &str, meant: &str) {
        if self.answer == Some(plain(said)) {
            self.answer = Some(plain(meant));
            self.outcome = Verdict::of(self.answer.as_ref(), &self.truth);
        }
    }
}

impl Verdict {
    fn of(answer: Option<&String>, truth: &str) -> Self {
        answer.map_or(
            Self::NoAnswer,
            |answer| if answer == truth { Self::Correct } else { Self::Incorrect },
        )
    }
}

impl Recognition {
    fn default_time_limit_s() -> f64 {
        10.0
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        require_within("the number of its conditions", self.conditions.len() as f64, 1.0..=12.0)?;
        require_within("the number of its stimuli", self.stimuli.len() as f64, 1.0..=500.0)?;
        require_within("the number of its examples", self.examples.len() as f64, 0.0..=20.0)?;
        require_within("the number of its choices", self.choices.len() as f64, 0.0..=9.0)?;
        require_within("time_limit_s", self.time_limit_s, 0.1..=600.0)?;
        if self.annotations.is_none() && !self.classes.is_empty() {
            return Err("classes has no effect without annotations; unset it".into());
        }
        require_unique("conditions", self.conditions.iter().cloned())?;
        require_unique("stimuli or examples", self.all().map(|stimulus| stimulus.picture.clone()))?;
        require_unique(
            "choices",
            self.choices.iter().map(|choice| plain(choice)).chain([plain(NO_IDEA)]),
        )?;
        self.choices
            .iter()
            .chain(self.examples.iter().map(|example| &example.answer))
            .try_for_each(|text| require_readable(text))?;
        let can_be_given = |answer: String| {
            !is_no_answer(&answer)
                && (self.choices.is_empty()
                    || self.choices.iter().any(|choice| plain(choice) == answer))
        };
        self.all().find(|stimulus| !can_be_given(plain(&stimulus.answer))).map_or(Ok(()), |Stimulus { picture, answer }| {
            Err(format!("the answer to {picture} is {answer:?}, which a participant cannot give; use one of the choices"))
        })
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Stimulus> {
        self.examples.iter().chain(&self.stimuli)
    }

    /// What the participant in `slot` sees, in order.
    pub(super) fn order(&self, seed: u64, slot: u32) -> Vec<Showing<'_>> {
        let is_shown = |&((index, _), (way, _)): &((usize, _), (usize, _))| {
            !self.once_each || (index + slot as usize) % self.conditions.len() == way
        };
        let pairs = iproduct!(self.stimuli.iter().enumerate(), self.conditions.iter().enumerate())
            .filter(is_shown);
        let mut trials = Vec::from_iter(
            pairs.map(|((_, stimulus), (_, condition))| (stimulus, condition, false)),
        );
        trials.shuffle(&mut crate::frame::seed::rng(seed, FORM, slot.into()));
        let examples = iproduct!(&self.examples, &self.conditions)
            .map(|(stimulus, condition)| (stimulus, condition, true));
        let numbered = (1..).zip(examples.chain(trials));
        numbered
            .map(|(number, (stimulus, condition, is_example))| Showing {
                number,
                stimulus,
                condition,
                is_example,
            })
            .collect()
    }

    pub(super) fn prompts(&self, seed: u64, slot: u32) -> Vec<Prompt> {
        let order = self.order(seed, slot);
        let ask = |shown: &Showing| {
            let title = format!(
                "{} {} of {}",
                if shown.is_example { "Example" } else { "Picture" },
                shown.number,
                order.len()
            );
            let prompt =
                |item, text: &str, reply| Prompt::new(FORM, shown.item(item), &title, text, reply);
            let look = prompt(
                "time_s",
                "Press again as soon as you recognise the most important object.",
                Reply::Look { number: shown.number, limit_s: self.time_limit_s },
            );
            if shown.is_example {
                return vec![
                    look,
                    prompt(
                        "told_s",
                        &format!("That was: {}", shown.stimulus.answer),
                        Reply::Wait(0.0),
                    ),
                ];
            }
            let choices = Vec::from_iter(self.choices.iter().cloned().chain([NO_IDEA.into()]));
            let answer =
                if self.choices.is_empty() { Answer::Text } else { Answer::Choice(choices) };
            let scale = Answer::Scale {
                from: 1,
                to: 5,
                step: 1,
                low: "A guess".into(),
                high: "Certain".into(),
                starts_low: false,
            };
            let questions = [
                ("answer", "What was it?", answer, "time_s"),
                ("confidence", "How sure are you?", scale, "answer"),
            ];
            let follow_up = |(item, text, answer, before)| Prompt {
                follows: Some(shown.item(before)),
                ..prompt(item, text, Reply::Answer(answer))
            };
            [look].into_iter().chain(questions.map(follow_up)).collect()
        };
        order.iter().flat_map(ask).collect()
    }
}

/// Whether a reply leaves nothing further to ask.
pub(super) fn is_no_answer(value: &str) -> bool {
    ["", UNSEEN, NO_IDEA].map(plain).contains(&plain(value))
}

impl Showing<'_> {
    fn item(&self, part: &str) -> String {
        format!("{}_{part}", self.number)
    }
}

/// The trials of a visit that have come as far as an answer.
pub(super) fn recognised(materials: &Materials, visit: &VisitFile) -> Vec<Recognised> {
    let answers =
        visit.answers.iter().filter(|given| !given.is_retracted && given.key.form == FORM);
    let answers: std::collections::HashMap<_, _> =
        answers.map(|given| (given.key.item.as_str(), given)).collect();
    let row = |shown: Showing| {
        let given = |part| answers.get(shown.item(part).as_str());
        let (look, truth) =
            (given("time_s").filter(|look| look.value != UNSEEN)?, plain(&shown.stimulus.answer));
        let answer = if look.value.is_empty() {
            None
        } else {
            Some(plain(&given("answer")?.value)).filter(|answer| !is_no_answer(answer))
        };
        Some(Recognised {
            participant: visit.participant.to_string(),
            order: shown.number,
            picture: shown.stimulus.picture.clone(),
            condition: materials.conditions.get(shown.condition)?.name.clone(),
            outcome: Verdict::of(answer.as_ref(), &truth),
            truth,
            answer,
            response_time_s: look.value.parse().ok(),
            confidence: given("confidence").and_then(|given| given.value.parse().ok()),
            time_utc: look.time_utc,
        })
    };
    let order = materials
        .study
        .recognition
        .iter()
        .flat_map(|recognition| recognition.order(materials.study.seed, visit.slot));
    order.filter(|shown| !shown.is_example).filter_map(row).collect()
}

#[test]
fn an_answer_counts_however_it_is_typed_and_a_synonym_when_it_is_named() {
    assert_eq!(
        [" The Bus-Station.", "bus_station", "A"].map(plain),
        ["bus station", "bus station", "a"]
    );
    assert!(is_no_answer("Don’t know") && !is_no_answer("car"));
    let mut row =
        Recognised { truth: "car".into(), answer: Some("auto".into()), ..Default::default() };
    row.equate("An auto", "Car");
    assert_eq!(row.outcome, Verdict::Correct);
}
