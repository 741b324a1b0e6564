//! What the visits left in a folder of results, for its analysis.

use super::folder::{replacement, sealed_materials, visits};
use super::resolve::DETAILS;
use super::tables::responses;
use super::{Answer, Materials, Status};
use crate::files::FileError;
use crate::lab::record::Results;

/// A study as it was run.
#[derive(Debug, Clone)]
pub struct Records {
    /// The study and its files, as they were at the first visit.
    pub materials: Materials,
    /// Everyone who began a visit.
    pub people: Vec<Person>,
    /// Their answers to the study's questionnaires, by participant.
    pub ratings: Vec<Rating>,
    /// Their recognition trials.
    pub recognised: Vec<super::Recognised>,
}

/// A participant.
#[derive(Debug, Clone)]
pub struct Person {
    /// Their id.
    pub id: String,
    /// Their place in the study's plan, from 1.
    pub slot: u32,
    /// The trials that were planned for them.
    pub schedule: Vec<super::PlannedTrial>,
    /// How far they came.
    pub status: Status,
    /// Who took their place.
    pub replaced_by: Option<String>,
    /// In years, if it was asked.
    pub age: Option<f64>,
    /// If it was asked.
    pub sex: Option<String>,
}

/// An answer or a score. Free text is neither a number nor a choice, and is not kept here.
#[derive(Debug, Clone)]
pub struct Rating {
    /// Who gave it.
    pub participant: String,
    /// In which questionnaire.
    pub questionnaire: String,
    /// To which item.
    pub item: String,
    /// After which condition.
    pub condition: Option<String>,
    /// The answer, on a scale.
    pub number: Option<f64>,
    /// The answer, from a list.
    pub choice: Option<String>,
}

impl Records {
    /// Reads a folder of results, if it holds a study.
    pub fn read(results: &Results) -> Result<Option<Self>, FileError> {
        let visits = visits(results)?;
        if visits.is_empty() {
            return Ok(None);
        }
        let materials = sealed_materials(results)?;
        let people = visits.iter().map(|visit| Person {
            id: visit.participant.to_string(),
            slot: visit.slot,
            schedule: visit.schedule.clone(),
            status: visit.status,
            replaced_by: replacement(&visits, visit).map(ToString::to_string),
            age: visit.value(DETAILS, "age", None).and_then(|age| age.parse().ok()),
            sex: visit.value(DETAILS, "sex", None).map(String::from),
        });
        let forms = Vec::from_iter(
            materials
                .study
                .questionnaires
                .iter()
                .filter_map(|asked| materials.questionnaires.get(&asked.questionnaire)),
        );
        let ratings =
            visits.iter().flat_map(|visit| responses(&materials, visit)).filter_map(|row| {
                let form = forms.iter().find(|form| form.name == row.questionnaire)?;
                let (number, choice) = match form
                    .items
                    .iter()
                    .find(|item| item.name == row.item)
                    .map(|item| &item.answer)
                {
                    Some(Answer::Text) => (None, None),
                    Some(Answer::Choice(_)) => (None, Some(row.value)),
                    // What is no item is a score, or one of the pairs that weigh it.
                    _ => (Some(row.value.parse().ok()?), None),
                };
                Some(Rating {
                    participant: row.participant.into(),
                    questionnaire: row.questionnaire,
                    item: row.item,
                    condition: row.condition,
                    number,
                    choice,
                })
            });
        let (people, ratings) = (people.collect(), ratings.collect());
        let recognised = visits
            .iter()
            .flat_map(|visit| super::recognition::recognised(&materials, visit))
            .collect();
        Ok(Some(Self { materials, people, ratings, recognised }))
    }
}
