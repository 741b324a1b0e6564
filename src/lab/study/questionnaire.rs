//! The questionnaire file. The comments here become the descriptions of its JSON Schema.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::{Bundle, FileError, Source, Versioned, require_unique, require_within};

pub(super) static BUNDLED: Bundle = Bundle {
    noun: "questionnaire",
    folder: include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets/questionnaires"),
};

/// A card in a headset holds this much at a size that can be read.
pub(super) const MAX_TEXT_CHARS: usize = 700;

/// Questions that are asked one after another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Questionnaire {
    /// Where an editor finds the JSON Schema.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The format's version: 1.
    pub version: u32,
    /// The name that results use.
    pub name: String,
    /// The questions.
    pub items: Vec<Item>,
    /// Adds the mean of the items to the results, as `mean`. They must all be scales.
    #[serde(default)]
    pub mean: bool,
    /// Then asks, of each pair of items, this question. The times that each was chosen weigh it in
    /// `weighted_mean`, as in NASA-TLX.
    #[serde(default)]
    pub pairs_question: Option<String>,
}

/// One question.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Item {
    /// The name that results use.
    pub name: String,
    /// Its heading.
    pub title: String,
    /// Its words.
    pub question: String,
    /// How it is answered.
    pub answer: Answer,
    /// In the screening, the choices that rule the participant out.
    #[serde(default)]
    pub excludes: Vec<String>,
}

/// How a question is answered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Answer {
    /// One of these.
    Choice(Vec<String>),
    /// A point on a line.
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
    /// A number that the researcher types.
    Number {
        /// The smallest that is accepted.
        from: f64,
        /// The largest.
        to: f64,
    },
    /// Words that the researcher types.
    Text,
}

impl Answer {
    /// What can be picked, from left to right. Typed answers have nothing.
    pub fn options(&self) -> Vec<String> {
        match self {
            Self::Choice(options) => options.clone(),
            Self::Scale { from, to, step, .. } => {
                (*from..=*to).step_by(*step as usize).map(|value| value.to_string()).collect()
            }
            Self::Number { .. } | Self::Text => Vec::new(),
        }
    }

    /// The value to record, or why this cannot be one.
    pub(super) fn accept(&self, given: &str) -> Result<String, String> {
        match self {
            Self::Text if given.trim().is_empty() => Err("type the answer, or \"none\"".into()),
            Self::Text => Ok(given.trim().into()),
            Self::Number { from, to } => {
                let number = given
                    .trim()
                    .parse()
                    .map_err(|_| format!("found {given:?}; type a number such as {from}"))?;
                require_within("the answer", number, *from..=*to).map(|()| number.to_string())
            }
            _ => self
                .options()
                .into_iter()
                .find(|option| option == given)
                .ok_or_else(|| "choose an answer first".into()),
        }
    }

    fn validate(&self) -> Result<(), String> {
        match self {
            Self::Choice(options) => {
                require_within("the number of choices", options.len() as f64, 2.0..=8.0)?;
                require_unique("choices", options.iter().cloned())
            }
            Self::Scale { from, to, step, low, high, .. } => {
                require_within(
                    "the length of low and high together",
                    (low.chars().count() + high.chars().count()) as f64,
                    0.0..=80.0,
                )?;
                require_readable(&format!("{low} {high}"))?;
                let steps = (f64::from(*to) - f64::from(*from)) / f64::from(*step);
                let is_even = steps.fract() == 0.0 && (1.0..=100.0).contains(&steps);
                is_even.then_some(()).ok_or_else(|| {
                    format!("steps of {step} must lead from {from} to {to}, in 1 to 100 steps")
                })
            }
            Self::Number { from, to } => require_within("to", *to, *from..=f64::MAX),
            Self::Text => Ok(()),
        }
    }
}

impl Versioned for Questionnaire {
    const VERSION: u32 = 1;
}

impl Questionnaire {
    /// Parses and checks a questionnaire.
    pub fn checked(source: &Source) -> Result<Self, FileError> {
        let questionnaire = Self::parse(source)?;
        questionnaire.validate().map_err(|problem| source.error(problem))?;
        Ok(questionnaire)
    }

    fn validate(&self) -> Result<(), String> {
        require_unique("questionnaires", [self.name.clone()])?;
        let most = if self.pairs_question.is_some() { 2.0..=8.0 } else { 1.0..=100.0 };
        require_within("the number of items", self.items.len() as f64, most)?;
        for (index, item) in self.items.iter().enumerate() {
            item.validate(self.mean || self.pairs_question.is_some())
                .map_err(|problem| format!("items[{index}]: {problem}"))?;
        }
        self.pairs()
            .iter()
            .try_for_each(|pair| pair.validate(false))
            .map_err(|problem| format!("pairs_question: {problem}"))?;
        let scores = ["mean", "weighted_mean"].map(String::from);
        require_unique(
            "items or scores",
            self.items.iter().cloned().chain(self.pairs()).map(|item| item.name).chain(scores),
        )?;
        require_unique(
            "items' titles",
            self.items
                .iter()
                .filter(|_| self.pairs_question.is_some())
                .map(|item| item.title.clone()),
        )
    }

    /// A choice between the titles of each two items, if the questionnaire weighs them.
    pub(super) fn pairs(&self) -> Vec<Item> {
        let Some(question) = &self.pairs_question else { return Vec::new() };
        let pair = |first: &Item, second: &Item| Item {
            name: format!("{}_or_{}", first.name, second.name),
            title: "Which mattered more?".into(),
            question: question.clone(),
            answer: Answer::Choice(vec![first.title.clone(), second.title.clone()]),
            excludes: Vec::new(),
        };
        let later =
            |(index, first)| self.items[index + 1..].iter().map(move |second| pair(first, second));
        self.items.iter().enumerate().flat_map(later).collect()
    }

    /// Its scores by name, once `value_of` has an answer to every item.
    pub(super) fn scores<'a>(
        &self,
        value_of: impl Fn(&str) -> Option<&'a str>,
    ) -> Option<Vec<(&'static str, f64)>> {
        let rating = |item: &Item| value_of(&item.name)?.parse::<f64>().ok();
        let mean = |ratings: Vec<f64>| {
            (!ratings.is_empty()).then(|| ratings.iter().sum::<f64>() / ratings.len() as f64)
        };
        let winner = |pair: &Item| {
            self.items.iter().find(|item| Some(item.title.as_str()) == value_of(&pair.name))
        };
        let plain =
            mean(self.items.iter().filter(|_| self.mean).map(rating).collect::<Option<_>>()?);
        let weighted =
            mean(self.pairs().iter().map(|pair| rating(winner(pair)?)).collect::<Option<_>>()?);
        Some(
            [("mean", plain), ("weighted_mean", weighted)]
                .into_iter()
                .filter_map(|(name, score)| Some((name, score?)))
                .collect(),
        )
    }
}

impl Item {
    fn validate(&self, is_scored: bool) -> Result<(), String> {
        self.answer.validate()?;
        require_readable(&format!(
            "{} {} {}",
            self.title,
            self.question,
            self.answer.options().concat()
        ))?;
        if is_scored && !matches!(self.answer, Answer::Scale { .. }) {
            return Err("only scales have a mean".into());
        }
        let options = self.answer.options();
        let stray = self.excludes.iter().find(|excluded| !options.contains(excluded));
        stray.map_or(Ok(()), |stray| {
            Err(format!("excludes has {stray:?}, which is not one of its choices"))
        })
    }
}

/// Refuses text that a participant could not read on a card.
pub(super) fn require_readable(text: &str) -> Result<(), String> {
    require_within(
        "the number of characters",
        text.chars().count() as f64,
        0.0..=MAX_TEXT_CHARS as f64,
    )?;
    require_within("the number of lines", text.lines().count() as f64, 0.0..=20.0)?;
    crate::lab::pictures::first_missing_glyph(text).map_or(Ok(()), |letter| {
        Err(format!("the headset's font has no {letter:?}; it covers Latin, Greek and Cyrillic"))
    })
}
