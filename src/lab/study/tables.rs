//! The study's CSV files. Like `trials.csv`, they are indexes that are rebuilt from the folders.

use serde::Serialize;

use super::recognition::{FORM, Recognised, recognised};
use super::resolve::{DETAILS, Materials};
use super::steps::Key;
use super::visit::{NoteKind, Status, VisitFile};
use crate::files::{as_text_cell, csv_table, rounded};

#[derive(Default, Serialize)]
struct ParticipantRow<'a> {
    participant: &'a str,
    slot: u32,
    status: Status,
    replaces: Option<&'a str>,
    replaced_by: Option<&'a str>,
    age: Option<&'a str>,
    sex: Option<&'a str>,
    vision: Option<&'a str>,
    dominant_eye: Option<&'a str>,
    first_visit_utc: jiff::Timestamp,
}

#[derive(Default, Serialize)]
pub(super) struct ResponseRow<'a> {
    pub participant: &'a str,
    pub questionnaire: String,
    pub item: String,
    after_trial: Option<u32>,
    pub condition: Option<String>,
    pub value: String,
    time_utc: jiff::Timestamp,
}

#[derive(Default, Serialize)]
struct NoteRow<'a> {
    participant: &'a str,
    kind: NoteKind,
    trial: Option<u32>,
    attempt: Option<u32>,
    text: String,
    time_utc: jiff::Timestamp,
}

/// The name and contents of each table.
pub(super) fn tables(materials: &Materials, visits: &[VisitFile]) -> Vec<(&'static str, Vec<u8>)> {
    let participants: Vec<_> = visits.iter().map(|visit| participant_row(visit, visits)).collect();
    let responses: Vec<_> =
        visits.iter().flat_map(|visit| responses(materials, visit)).map(as_text).collect();
    let notes: Vec<_> = visits.iter().flat_map(note_rows).collect();
    let looks = materials.study.recognition.is_some().then(|| {
        (
            "recognition.csv",
            Recognised::table(&Vec::from_iter(
                visits.iter().flat_map(|visit| recognised(materials, visit)),
            )),
        )
    });
    let always = [
        ("participants.csv", csv_table(&participants)),
        ("responses.csv", csv_table(&responses)),
        ("notes.csv", csv_table(&notes)),
    ];
    always.into_iter().chain(looks).collect()
}

fn participant_row<'a>(visit: &'a VisitFile, visits: &'a [VisitFile]) -> ParticipantRow<'a> {
    let [age, sex, vision, dominant_eye] =
        ["age", "sex", "vision", "dominant_eye"].map(|item| visit.value(DETAILS, item, None));
    ParticipantRow {
        participant: visit.participant.as_str(),
        slot: visit.slot,
        status: visit.status,
        replaces: visit.replaces.as_ref().map(|id| id.as_str()),
        replaced_by: super::folder::replacement(visits, visit).map(|id| id.as_str()),
        age,
        sex,
        vision,
        dominant_eye,
        first_visit_utc: visit.first_visit_utc,
    }
}

/// Each answer, and after a questionnaire's last, its scores.
pub(super) fn responses<'a>(materials: &Materials, visit: &'a VisitFile) -> Vec<ResponseRow<'a>> {
    let mut rows = Vec::new();
    let answers: Vec<_> = visit
        .answers
        .iter()
        .filter(|answer| !answer.is_retracted && answer.key.form != FORM)
        .collect();
    for sitting in answers
        .chunk_by(|a, b| (&a.key.form, a.key.after_trial) == (&b.key.form, b.key.after_trial))
    {
        let Key { form, after_trial, condition, .. } = &sitting[0].key;
        let row = |item: &str, value: String, time_utc| ResponseRow {
            participant: visit.participant.as_str(),
            questionnaire: form.clone(),
            item: item.into(),
            after_trial: *after_trial,
            condition: condition.clone(),
            value,
            time_utc,
        };
        rows.extend(
            sitting
                .iter()
                .map(|answer| row(&answer.key.item, answer.value.clone(), answer.time_utc)),
        );
        let questionnaire =
            materials.questionnaires.values().find(|questionnaire| questionnaire.name == *form);
        let scores = questionnaire.and_then(|questionnaire| {
            questionnaire.scores(|item| visit.value(form, item, *after_trial))
        });
        let time_utc = sitting[sitting.len() - 1].time_utc;
        rows.extend(
            scores
                .into_iter()
                .flatten()
                .map(|(name, score)| row(name, rounded(score, 3).to_string(), time_utc)),
        );
    }
    rows
}

fn as_text(row: ResponseRow) -> ResponseRow {
    let is_number = row.value.parse::<f64>().is_ok_and(f64::is_finite);
    ResponseRow {
        questionnaire: as_text_cell(&row.questionnaire),
        item: as_text_cell(&row.item),
        condition: row.condition.as_deref().map(as_text_cell),
        value: if is_number { row.value } else { as_text_cell(&row.value) },
        ..row
    }
}

fn note_rows(visit: &VisitFile) -> impl Iterator<Item = NoteRow<'_>> {
    visit.notes.iter().map(|note| NoteRow {
        participant: visit.participant.as_str(),
        kind: note.kind,
        trial: note.trial,
        attempt: note.attempt,
        text: as_text_cell(&note.text),
        time_utc: note.time_utc,
    })
}

impl Recognised {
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
}
