use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::frame::Eye;
use crate::lab::record::{Equipment, Outcome};
use crate::lab::trial::Trial;

fn load(folder: &TempDir, mut changes: Value) -> Result<Protocol, String> {
    let mut study = json!({"version": 1, "name": "s", "conditions": ["blind", "normal"], "scenarios": ["practice"]});
    study.as_object_mut().unwrap().append(changes.as_object_mut().unwrap());
    fs::write(folder.path().join("s.json"), study.to_string()).unwrap();
    Protocol::load(&folder.path().join("s.json")).map_err(|error| error.to_string())
}

fn open(
    folder: &TempDir,
    changes: Value,
    id: &str,
    replaces: Option<&str>,
) -> Result<Visit, String> {
    let enrolment = Enrolment {
        participant: id.parse()?,
        replaces: replaces.map(str::parse).transpose()?,
        has_headset: false,
    };
    Visit::open(load(folder, changes)?, &folder.path().join("r"), &enrolment)
        .map_err(|error| error.to_string())
}

/// Opens a visit and consents, which enrols the participant.
fn enrol(folder: &TempDir, changes: Value, id: &str, replaces: Option<&str>) -> Visit {
    let mut visit = open(folder, changes, id, replaces).unwrap();
    visit.reply("yes").unwrap();
    visit
}

/// Replies to prompts until something else is due, and returns what was asked.
fn reply_to_all(visit: &mut Visit, choose: impl Fn(&Prompt) -> Option<String>) -> Vec<String> {
    let mut asked = Vec::new();
    while let Stage::Prompt(prompt) = visit.stage().clone() {
        let harmless = match &prompt.reply {
            Reply::Answer(answer) => {
                answer.options().into_iter().find(|option| !prompt.excludes.contains(option))
            }
            _ => None,
        };
        visit.reply(&choose(&prompt).or(harmless).unwrap_or("30".into())).unwrap();
        asked.push(prompt.key.form);
    }
    asked.dedup();
    asked
}

fn walk(visit: &mut Visit, outcome: Outcome) -> u32 {
    let Stage::Ready(planned) = visit.stage().clone() else { panic!("{:?}", visit.stage()) };
    let spec = visit.spec(&planned);
    let episode = crate::world::Episode::new(spec.course.clone(), spec.settings.rules(), 0);
    Trial::start(spec, Equipment::default(), episode.moment().clone(), Vec::new())
        .unwrap()
        .finish(outcome, "")
        .unwrap();
    visit.refresh().unwrap();
    planned.trial
}

fn table(folder: &TempDir, name: &str) -> String {
    fs::read_to_string(folder.path().join("r").join(name)).unwrap()
}

/// Asserts that there are `kinds` of item, all equally frequent.
fn assert_even<T: std::hash::Hash + Eq + std::fmt::Debug>(
    items: impl Iterator<Item = T>,
    kinds: usize,
) {
    let mut counts = HashMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    assert!(counts.len() == kinds && counts.values().min() == counts.values().max(), "{counts:?}");
}

#[test]
fn twelve_participants_balance_the_published_design_whatever_the_seed() {
    let mut study = Protocol::load(Path::new("published")).unwrap().materials.study;
    for (seed, participants) in (0..60).zip([6, 12, 24].into_iter().cycle()) {
        study.seed = seed;
        let analysed = |schedule: Vec<PlannedTrial>| {
            schedule.into_iter().filter(|trial| !trial.practice).collect()
        };
        let schedules: Vec<Vec<_>> = study.schedules().take(participants).map(analysed).collect();
        for trials in &schedules {
            assert!(
                trials.len() == 8 && trials[..2].iter().all(|trial| trial.condition == "normal")
            );
            assert!(trials.array_windows().all(|[a, b]| a.scenario != b.scenario));
        }
        let (all, prosthetic) =
            (|| schedules.iter().flatten(), || schedules.iter().map(|trials| &trials[2..]));
        assert_even(prosthetic().flatten().map(|trial| (&trial.condition, trial.trial)), 3 * 6);
        let successions = prosthetic()
            .flat_map(|trials| trials.array_windows().map(|[a, b]| (&a.condition, &b.condition)));
        assert_even(successions.filter(|(a, b)| a != b), 3 * 2);
        assert_even(
            all().map(|trial| (&trial.condition, trial.repetition, &trial.scenario)),
            4 * 2 * 3,
        );
        assert_even(all().map(|trial| (trial.trial, &trial.scenario)), 8 * 3);
    }
}

#[test]
fn one_set_of_orders_balances_any_number_of_conditions() {
    let mut study = Protocol::load(Path::new("published")).unwrap().materials.study;
    (study.repetitions, study.baseline, study.practice) = (1, Vec::new(), Vec::new());
    for count in 2..=7 {
        study.conditions = (0..count).map(|number| number.to_string()).collect();
        let schedules: Vec<_> = study.schedules().take(study.orders()).collect();
        assert_even(
            schedules.iter().flatten().map(|trial| (&trial.condition, trial.trial)),
            count * count,
        );
        let successions = schedules
            .iter()
            .flat_map(|trials| trials.array_windows().map(|[a, b]| (&a.condition, &b.condition)));
        assert_even(successions, count * (count - 1));
    }
}

#[test]
fn a_mistake_in_the_study_or_a_file_that_it_names_is_reported_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let slow = json!({"version": 1, "name": "slow", "scene": {"edges": {}}, "prosthesis": {}, "display_delay_ms": 90});
    fs::write(folder.path().join("slow.json"), slow.to_string()).unwrap();
    for (changes, part) in [
        (json!({"scenarios": ["streeta"]}), "did you mean `street_a`"),
        (
            json!({"practice": [{"condition": "normal", "scenario": "slow.json"}]}),
            "slow.json: scene: unknown field",
        ),
        (json!({"conditions": ["edges", "slow.json"]}), "differ in display_delay_ms"),
        (json!({"conditions": ["slow.json", "./slow.json"]}), "two conditions are called \"slow\""),
        (json!({"details": ["agee"]}), "did you mean `age`"),
        (json!({"condition_instructions": {"edges": "Hello"}}), "use one of blind, normal"),
        (json!({"instructions": ["歩く"]}), "font has no '歩'"),
        (json!({"settings": {"time_limit_s": 0}}), "settings.time_limit_s is 0"),
    ] {
        let message = load(&folder, changes).unwrap_err();
        assert!(message.contains("s.json") && message.contains(part), "{message}");
    }
    let held = load(&folder, json!({"conditions": ["edges", "slow.json"], "display_delay_ms": 50}))
        .unwrap();
    assert!(held.materials.conditions.values().all(|condition| condition.display_delay_ms == 50.0));
}

#[test]
fn a_visit_takes_its_steps_in_order_and_scores_the_task_load_index() {
    let folder = tempfile::tempdir().unwrap();
    let study = json!({
        "repetitions": 2, "details": ["age", "dominant_eye"], "use_dominant_eye": true, "instructions": ["Walk."],
        "practice": [{"condition": "normal", "scenario": "practice"}], "breaks": {"every_trials": 2, "at_least_s": 30},
        "questionnaires": [
            {"questionnaire": "comments", "after": "all_trials"},
            {"questionnaire": "nasa_tlx", "after": "each_condition"},
            {"questionnaire": "sickness", "after": "each_trial"},
        ],
    });
    let mut visit = open(&folder, study, "Pé 07", None).unwrap();
    let choose = |prompt: &Prompt| match &prompt.reply {
        _ if prompt.key.form == "comments" => Some("=cmd, \"no\"".into()),
        _ if prompt.key.item == "effort" => Some("90".into()),
        Reply::Answer(answer) => {
            answer.options().into_iter().find(|option| option == "Effort" || option == "left")
        }
        _ => None,
    };
    assert_eq!(
        reply_to_all(&mut visit, choose),
        ["consent", "screening", "details", "calibration", "instructions"]
    );
    assert_eq!(visit.spec(&visit.schedule()[0]).settings.eye, Eye::Left);
    for asked in [
        &[][..],
        &["sickness"],
        &["sickness", "nasa_tlx", "break"],
        &["sickness"],
        &["sickness", "nasa_tlx", "comments"],
    ] {
        walk(&mut visit, Outcome::Completed);
        assert_eq!(reply_to_all(&mut visit, choose), asked);
    }
    assert_eq!(*visit.stage(), Stage::Complete);
    assert!(table(&folder, "participants.csv").contains("\nPé 07,1,complete,,,30,,,left,"));
    // Effort is 90 and the rest 0; it wins 5 of the 15 pairs.
    let (responses, condition) = (table(&folder, "responses.csv"), &visit.schedule()[1].condition);
    for row in [
        format!("nasa_tlx,mean,3,{condition},15,"),
        format!("nasa_tlx,weighted_mean,3,{condition},30,"),
        ",5,,\"'=cmd, \"\"no\"\"\",".into(),
    ] {
        assert!(responses.contains(&row), "{row} in {responses}");
    }
}

#[test]
fn a_cut_off_trial_comes_again_and_a_stopped_one_waits_for_a_reason() {
    let folder = tempfile::tempdir().unwrap();
    let mut visit = open(&folder, json!({}), "P01", None).unwrap();
    assert!(open(&folder, json!({}), "P01", None).err().unwrap().contains("another phosnav"));
    reply_to_all(&mut visit, |_| None);
    walk(&mut visit, Outcome::Interrupted);
    drop(visit);
    let mut visit = open(&folder, json!({}), "P01", None).unwrap();
    assert_eq!((walk(&mut visit, Outcome::Timeout), walk(&mut visit, Outcome::Aborted)), (1, 2));
    assert!(matches!(visit.stage(), Stage::Stopped(_)) && !visit.can_go_back());
    assert!(visit.note(NoteKind::Redo, Some(1), " ").is_err());
    visit.note(NoteKind::MoveOn, Some(2), "felt sick").unwrap();
    visit.note(NoteKind::Redo, Some(1), "the cable caught").unwrap();
    assert_eq!(walk(&mut visit, Outcome::Completed), 1);
    assert_eq!(*visit.stage(), Stage::Complete);
    let attempts = visit
        .results
        .summaries()
        .unwrap()
        .into_iter()
        .map(|row| (row.trial, row.attempt, row.outcome.name()));
    assert_eq!(
        Vec::from_iter(attempts),
        [(1, 1, "interrupted"), (1, 2, "timeout"), (1, 3, "completed"), (2, 1, "aborted")]
    );
    assert!(table(&folder, "notes.csv").contains("\nP01,redo,1,2,the cable caught,"));
}

#[test]
fn a_replacement_inherits_the_slot_and_screening_frees_one() {
    let folder = tempfile::tempdir().unwrap();
    drop(open(&folder, json!({}), "PO2", None).unwrap());
    let schedule = enrol(&folder, json!({}), "P02", None).schedule().to_vec();
    assert!(open(&folder, json!({}), "P02b", None).err().unwrap().contains("--replaces P02"));
    assert!(open(&folder, json!({}), "P2", None).err().unwrap().contains("has P02 already"));
    assert_eq!(enrol(&folder, json!({}), "P09", Some("P02")).schedule(), schedule);
    assert!(open(&folder, json!({}), "P02", None).err().unwrap().contains("replaced by P09"));

    let mut visit = open(&folder, json!({}), "X", None).unwrap();
    reply_to_all(&mut visit, |prompt| (prompt.key.item == "epilepsy").then(|| "yes".into()));
    assert_eq!((visit.slot(), visit.stage()), (1, &Stage::Excluded));
    assert_eq!(
        [("Y", 1), ("Z", 3)].map(|(id, slot)| enrol(&folder, json!({}), id, None).slot() == slot),
        [true; 2]
    );
    assert!(visit.go_back().unwrap_err().to_string().contains("slot 1"));
    assert!(table(&folder, "participants.csv").contains("\nP02,2,in_progress,,P09,"));
}

#[test]
fn a_changed_study_cannot_join_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    let street = |x_m: f64| {
        let mut scenario =
            crate::world::scenario::Course::load(Path::new("practice")).unwrap().street.scenario;
        scenario.objects[0].x_m = x_m;
        fs::write(folder.path().join("mine.json"), json!(scenario).to_string()).unwrap();
        json!({"scenarios": ["mine.json"]})
    };
    enrol(&folder, street(6.1), "P01", None);
    let in_headset =
        Enrolment { participant: "P01".parse().unwrap(), replaces: None, has_headset: true };
    let refusal =
        Visit::open(load(&folder, street(6.1)).unwrap(), &folder.path().join("r"), &in_headset)
            .err()
            .unwrap();
    assert!(refusal.problem.contains("leave out --xr"));
    assert!(
        open(&folder, street(6.2), "P02", None)
            .err()
            .unwrap()
            .contains("the scenario mine.json differs")
    );
    assert!(
        open(&folder, json!({"scenarios": ["mine.json"], "seed": 2}), "P02", None)
            .err()
            .unwrap()
            .contains("seed differs")
    );
    open(&folder, street(6.1), "P02", None).unwrap();
}

#[test]
fn a_redone_trial_is_rated_again_and_a_redo_can_be_called_off() {
    let folder = tempfile::tempdir().unwrap();
    let mut visit = enrol(
        &folder,
        json!({"questionnaires": [{"questionnaire": "sickness", "after": "each_trial"}]}),
        "P01",
        None,
    );
    for rating in ["0", "1", "2"] {
        reply_to_all(&mut visit, |prompt| (prompt.key.form == "sickness").then(|| rating.into()));
        matches!(visit.stage(), Stage::Ready(_)).then(|| walk(&mut visit, Outcome::Completed));
    }
    visit.note(NoteKind::Redo, Some(2), "a slip").unwrap();
    visit.note(NoteKind::MoveOn, Some(2), "it was fine").unwrap();
    visit.note(NoteKind::Redo, Some(1), "a noise").unwrap();
    assert_eq!((walk(&mut visit, Outcome::Completed), visit.latest_trial()), (1, Some(1)));
    assert_eq!(reply_to_all(&mut visit, |_| Some("9".into())), ["sickness"]);
    let responses = table(&folder, "responses.csv");
    let ratings = responses
        .lines()
        .filter(|row| row.contains(",rating,"))
        .map(|row| [3, 5].map(|cell| row.split(',').nth(cell).unwrap()));
    assert_eq!(Vec::from_iter(ratings), [["2", "2"], ["1", "9"]]);
    visit.note(NoteKind::Withdraw, None, "asked to").unwrap();
    assert!(table(&folder, "participants.csv").contains("P01,1,withdrawn,"));
}
