//! The questionnaire file. The comments here become the descriptions of its JSON Schema.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::{
    Bundle, FileError, Source, Versioned, check_ranges, require_unique, require_within,
};
use crate::lab::tasks::{Answer, require_readable};

pub(super) static BUNDLED: Bundle = Bundle {
    noun: "questionnaire",
    folder: include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets/questionnaires"),
};

/// The item under which results list the mean of a questionnaire's ratings.
const MEAN: &str = "mean";
/// The item under which results list the mean that the pairs have weighted.
const WEIGHTED_MEAN: &str = "weighted_mean";

/// Questions that are asked one after another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Questionnaire {
    /// Where an editor finds the JSON Schema.
    #[serde(rename = "$schema", default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    /// The format's version: 1.
    pub version: u32,
    /// The questionnaire's name in the results.
    pub name: String,
    /// The questions, in order.
    #[garde(length(min = 1, max = 100), dive)]
    pub items: Vec<Item>,
    /// Adds the mean of the items to the results, as `mean`. They must all be scales.
    #[serde(default)]
    pub mean: bool,
    /// A question that is asked of each pair of items, after the items themselves. In the result
    /// `weighted_mean`, each item counts as often as it was chosen, as in NASA-TLX.
    #[serde(default)]
    pub pairs_question: Option<String>,
}

/// One question.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Item {
    /// The question's name in the results.
    pub name: String,
    /// The heading of the question's card.
    pub title: String,
    /// The words on the question's card.
    pub question: String,
    /// How the question is answered.
    #[garde(dive)]
    pub answer: Answer,
    /// In the screening, the choices that rule the participant out.
    #[serde(default)]
    pub excludes: Vec<String>,
}

impl Versioned for Questionnaire {
    const VERSION: u32 = 1;
}

impl Questionnaire {
    /// Parses and checks a questionnaire.
    pub fn checked(source: &Source) -> Result<Self, FileError> {
        let questionnaire = Self::parse(source)?;
        questionnaire.check().map_err(|problem| source.error(problem))?;
        Ok(questionnaire)
    }

    fn check(&self) -> Result<(), String> {
        check_ranges(self)?;
        require_unique("questionnaires", [self.name.clone()])?;
        let has_pairs = self.pairs_question.is_some();
        if has_pairs {
            require_within("the number of items", self.items.len() as f64, 2.0..=8.0)?;
        }
        for (index, item) in self.items.iter().enumerate() {
            item.check().map_err(|problem| format!("items[{index}]: {problem}"))?;
            if (self.mean || has_pairs) && !matches!(item.answer, Answer::Scale { .. }) {
                return Err(format!("items[{index}]: only scales have a mean"));
            }
        }
        // The choices of a pair are titles, so this also refuses two items with one title.
        let pairs = self.pairs();
        for pair in &pairs {
            pair.check().map_err(|problem| format!("pairs_question: {problem}"))?;
        }
        let names = self.items.iter().chain(&pairs).map(|item| item.name.as_str());
        require_unique("items or scores", names.chain([MEAN, WEIGHTED_MEAN]).map(String::from))
    }

    /// A choice between the titles of each two items, if the questionnaire weighs them.
    pub(super) fn pairs(&self) -> Vec<Item> {
        let Some(question) = &self.pairs_question else { return Vec::new() };
        let pair = |[first, second]: [&Item; 2]| Item {
            name: format!("{}_or_{}", first.name, second.name),
            title: "Which mattered more?".into(),
            question: question.clone(),
            answer: Answer::Choice(vec![first.title.clone(), second.title.clone()]),
            excludes: Vec::new(),
        };
        self.items.iter().array_combinations().map(pair).collect()
    }

    /// The questionnaire's scores by name, once `value_of` has every answer that they need.
    pub(super) fn scores<'a>(
        &self,
        value_of: impl Fn(&str) -> Option<&'a str>,
    ) -> Option<Vec<(&'static str, f64)>> {
        let rating = |item: &Item| value_of(&item.name)?.parse::<f64>().ok();
        let winners_rating = |pair: &Item| {
            let chosen = value_of(&pair.name)?;
            rating(self.items.iter().find(|item| item.title == chosen)?)
        };
        let mut scores = Vec::new();
        if self.mean {
            scores.push((MEAN, mean_of_all(self.items.iter().map(rating))?));
        }
        if self.pairs_question.is_some() {
            scores.push((WEIGHTED_MEAN, mean_of_all(self.pairs().iter().map(winners_rating))?));
        }
        Some(scores)
    }
}

/// The mean of ratings, unless one is missing.
fn mean_of_all(ratings: impl ExactSizeIterator<Item = Option<f64>>) -> Option<f64> {
    let count = ratings.len() as f64;
    Some(ratings.sum::<Option<f64>>()? / count)
}

impl Item {
    fn check(&self) -> Result<(), String> {
        self.answer.check()?;
        let options = self.answer.options();
        require_readable(&format!("{} {} {}", self.title, self.question, options.concat()))?;
        match self.excludes.iter().find(|excluded| !options.contains(excluded)) {
            Some(stray) => Err(format!("excludes has {stray:?}, which is not one of its choices")),
            None => Ok(()),
        }
    }
}
