//! What the visits left in a folder of results, for its analysis.

use std::path::{Path, PathBuf};

use super::enrolment::replacement;
use super::folder::{self, Sealed, Venue};
use super::materials::{DETAILS, Materials};
use super::tables::{ResponseRow, responses};
use super::visit_file::{Status, VisitFile};
use crate::files::FileError;
use crate::lab::record::Results;
use crate::lab::tasks::acuity::Presented;
use crate::lab::tasks::recognition::{KeptPercepts, Recognised};
use crate::lab::tasks::{Answer, PlannedTrial};

/// A study as it was run.
#[derive(Debug, Clone)]
pub struct Records {
    /// The study and its files, as they were at the first visit.
    pub materials: Materials,
    /// Everyone who began a visit.
    pub people: Vec<Person>,
    /// The answers to the study's questionnaires, by participant.
    pub ratings: Vec<Rating>,
    /// The recognition trials, by participant.
    pub recognised: Vec<Recognised>,
    /// The acuity task's presentations, by participant.
    pub presented: Vec<Presented>,
    /// The warnings of `check` when the study was begun, which older folders did not keep, and then
    /// those of `study simulate`.
    pub warnings: Vec<String>,
    /// Whether the participants were programs.
    pub is_simulated: bool,
    /// The study's hash.
    pub sha256: String,
}

/// A participant.
#[derive(Debug, Clone)]
pub struct Person {
    /// The participant's id.
    pub id: String,
    /// The participant's row of the study's plan, from 1.
    pub slot: u32,
    /// The walks that were planned for the participant.
    pub schedule: Vec<PlannedTrial>,
    /// How far the participant came.
    pub status: Status,
    /// The id of whoever took the participant's place.
    pub replaced_by: Option<String>,
    /// The participant's age in years, if it was asked.
    pub age: Option<f64>,
    /// The participant's sex, if it was asked.
    pub sex: Option<String>,
}

/// An answer or a score. Free text is neither a number nor a choice, and is not kept here.
#[derive(Debug, Clone)]
pub struct Rating {
    /// The id of the participant who gave it.
    pub participant: String,
    /// The questionnaire's name.
    pub questionnaire: String,
    /// The name of the question or the score.
    pub item: String,
    /// The number of the walk that it followed, if any.
    pub after_trial: Option<u32>,
    /// The name of the condition that it is about, if any.
    pub condition: Option<String>,
    /// The answer, if it is a number.
    pub number: Option<f64>,
    /// The answer, if it was picked from a list.
    pub choice: Option<String>,
}

impl Records {
    /// The study that was run in `input`, if that is a study's folder. Each recognition answer that
    /// is the first of a pair of `synonyms` counts as the second.
    pub fn with_synonyms(
        input: &Path,
        synonyms: &[(String, String)],
    ) -> Result<Option<Self>, FileError> {
        if !input.is_dir() {
            return Ok(None);
        }
        let mut records = Self::read(&Results { path: input.into() })?;
        for row in records.iter_mut().flat_map(|records| &mut records.recognised) {
            for (said, meant) in synonyms {
                row.equate(said, meant);
            }
        }
        Ok(records)
    }

    /// Reads a folder of results, if it holds a study.
    pub fn read(results: &Results) -> Result<Option<Self>, FileError> {
        let visits = folder::visits(results)?;
        if visits.is_empty() {
            return Ok(None);
        }
        let Sealed { materials, mut warnings, venue, sha256, .. } = folder::sealed_study(results)?;
        let is_simulated = venue == Venue::Simulated;
        if is_simulated {
            warnings.extend(materials.limits_of_simulation());
        }
        let people = visits.iter().map(|visit| Person::of(visit, &visits)).collect();
        let responses = responses(&materials, &visits).into_iter();
        let ratings = responses.filter_map(|row| Rating::of(row, &materials, &visits)).collect();
        let mut recognised = Vec::new();
        if let Some(recognition) = &materials.study.recognition {
            for visit in &visits {
                recognised.extend(recognition.rows(&materials.sitting(recognition, visit)));
            }
        }
        let mut presented = Vec::new();
        if let Some(acuity) = &materials.study.acuity {
            for visit in &visits {
                presented.extend(Presented::all(&materials.sitting(acuity, visit)));
            }
        }
        Ok(Some(Self {
            materials,
            people,
            ratings,
            recognised,
            presented,
            warnings,
            is_simulated,
            sha256,
        }))
    }

    /// Where in `results` the percept of a recognition trial is kept.
    pub fn percept_path(&self, results: &Results, trial: &Recognised) -> Option<PathBuf> {
        let Materials { study, conditions, photo_files, .. } = &self.materials;
        let is_its =
            |file: &&String| conditions.get(*file).is_some_and(|it| it.name == trial.condition);
        let file = study.recognition.as_ref()?.conditions.iter().find(is_its)?;
        let kept = KeptPercepts { results, study_sha256: &self.sha256, conditions };
        Some(kept.path(&trial.participant, photo_files.get(&trial.picture)?, file))
    }

    /// The level of each of [`Materials::factors`] for a person, and under the condition with this
    /// name. A factor that varies within people has none without a condition, or under a baseline.
    pub fn levels_of(&self, participant: &str, condition: Option<&str>) -> Vec<Option<String>> {
        let person = self.people.iter().find(|person| person.id == participant);
        self.materials.levels_at(person.map(|person| person.slot), condition)
    }
}

impl Person {
    fn of(visit: &VisitFile, visits: &[VisitFile]) -> Self {
        Self {
            id: visit.participant.to_string(),
            slot: visit.slot,
            schedule: visit.schedule.clone(),
            status: visit.status,
            replaced_by: replacement(visits, visit).map(ToString::to_string),
            age: visit.value(DETAILS, "age", None).and_then(|age| age.parse().ok()),
            sex: visit.value(DETAILS, "sex", None).map(String::from),
        }
    }
}

impl Rating {
    /// The rating in a row of `responses.csv`, if that belongs to one of the study's questionnaires.
    fn of(row: ResponseRow, materials: &Materials, visits: &[VisitFile]) -> Option<Self> {
        let mut forms = materials.asked_questionnaires().map(|(_, form)| form);
        let form = forms.find(|form| form.name == row.questionnaire)?;
        let item = form.items.iter().find(|item| item.name == row.item);
        // A rating of a search must not be pooled with those of walks under the same condition.
        let is_apart = materials.study.has_walks() && row.condition.is_some();
        let task = task_before(&row, visits).filter(|_| is_apart);
        let mut rating = Self {
            participant: row.participant.into(),
            questionnaire: row.questionnaire,
            item: task.map_or(row.item.clone(), |task| format!("{}_after_{task}", row.item)),
            after_trial: row.after_trial,
            condition: row.condition,
            number: None,
            choice: None,
        };
        match item.map(|item| &item.answer) {
            Some(Answer::Text) => {}
            Some(Answer::Choice(_)) => rating.choice = Some(row.value),
            // A row without an item is a score, or one of the pairs, which is no number.
            _ => rating.number = Some(row.value.parse().ok()?),
        }
        Some(rating)
    }
}

/// The task of the trial that an answer follows, unless that was a plain walk.
fn task_before<'a>(row: &ResponseRow, visits: &'a [VisitFile]) -> Option<&'a str> {
    let visit = visits.iter().find(|visit| visit.participant.as_str() == row.participant)?;
    visit.schedule.iter().find(|planned| Some(planned.trial) == row.after_trial)?.task.as_deref()
}
