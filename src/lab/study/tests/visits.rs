use serde_json::json;

use super::{Lab, options, reply_to_all};
use crate::frame::Eye;
use crate::lab::record::{Equipment, Outcome};
use crate::lab::study::{Due, NoteKind, Visit};
use crate::lab::tasks::{Prompt, Walk};
use crate::lab::trial::Trial;
use crate::world::Episode;

pub(super) fn due_walk(visit: &Visit) -> Walk {
    let Due::Walk(walk) = visit.due() else { panic!("{:?}", visit.due()) };
    walk.clone()
}

/// Begins the walk that is due, ends it at once, and returns its number.
pub(super) fn walk(visit: &mut Visit, outcome: Outcome) -> u32 {
    let Walk { planned, spec, .. } = due_walk(visit);
    let spec = spec.in_street().unwrap();
    let start = Episode::new(spec.course.clone(), spec.settings.rules(), 0).moment().clone();
    let trial = Trial::start(spec.clone(), Equipment::default(), start, Vec::new()).unwrap();
    trial.finish(outcome, "").unwrap();
    visit.refresh().unwrap();
    planned.trial
}

#[test]
fn a_visit_takes_its_steps_in_order_and_scores_the_task_load_index() {
    let lab = Lab::new();
    let study = json!({
        "repetitions": 2, "details": ["age", "dominant_eye"], "use_dominant_eye": true,
        "instructions": ["Walk."], "breaks": {"every_trials": 2, "at_least_s": 30},
        "practice": [{"condition": "normal", "scenario": "practice", "instructions": "Try."}],
        "questionnaires": [
            {"questionnaire": "comments", "after": "all_trials"},
            {"questionnaire": "nasa_tlx", "after": "each_condition"},
            {"questionnaire": "sickness", "after": "each_trial"},
        ],
    });
    let mut visit = lab.open(study, "Pé 07", None).unwrap();
    let choose = |prompt: &Prompt| match prompt.id.item.as_str() {
        "comments" => Some("=cmd, \"no\"".into()),
        "effort" => Some("90".into()),
        _ => options(prompt).into_iter().find(|option| option == "Effort" || option == "left"),
    };
    let opening = ["consent", "screening", "details", "calibration", "instructions"];
    assert_eq!(reply_to_all(&mut visit, choose), opening);
    assert_eq!(due_walk(&visit).spec.in_street().unwrap().settings.eye, Eye::Left);
    assert_eq!(due_walk(&visit).text, "Try.");
    for (title, forms) in [
        ("Practice 1 of 1", &[][..]),
        ("Walk 1 of 4", &["sickness"]),
        ("Walk 2 of 4", &["sickness", "nasa_tlx", "break"]),
        ("Walk 3 of 4", &["sickness"]),
        ("Walk 4 of 4", &["sickness", "nasa_tlx", "comments"]),
    ] {
        assert_eq!(due_walk(&visit).title, title);
        walk(&mut visit, Outcome::Completed);
        assert_eq!(reply_to_all(&mut visit, choose), forms);
    }
    assert!(matches!(visit.due(), Due::Complete));
    assert!(lab.result("participants.csv").contains("\nPé 07,1,complete,,,30,,,left,"));
    // Effort is 90 and the rest 0; it wins 5 of the 15 pairs.
    let responses = lab.result("responses.csv");
    let condition = &visit.schedule()[1].condition;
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
    let lab = Lab::new();
    let mut visit = lab.open(json!({}), "P01", None).unwrap();
    assert!(lab.refusal(json!({}), "P01").contains("another phosnav"));
    reply_to_all(&mut visit, |_| None);
    walk(&mut visit, Outcome::Interrupted);
    drop(visit);

    let mut visit = lab.open(json!({}), "P01", None).unwrap();
    assert_eq!(walk(&mut visit, Outcome::Timeout), 1);
    assert_eq!(walk(&mut visit, Outcome::Aborted), 2);
    assert!(matches!(visit.due(), Due::Stopped(_)) && !visit.can_go_back());
    assert!(visit.note(NoteKind::Redo, Some(1), " ").is_err());
    visit.note(NoteKind::MoveOn, Some(2), "felt sick").unwrap();
    visit.note(NoteKind::Redo, Some(1), "the cable caught").unwrap();
    assert_eq!(walk(&mut visit, Outcome::Completed), 1);
    assert!(matches!(visit.due(), Due::Complete));

    let summaries = visit.results.summaries().unwrap();
    let attempts = summaries.iter().map(|row| (row.trial, row.attempt, row.outcome.name()));
    assert_eq!(
        Vec::from_iter(attempts),
        [(1, 1, "interrupted"), (1, 2, "timeout"), (1, 3, "completed"), (2, 1, "aborted")]
    );
    assert!(lab.result("notes.csv").contains("\nP01,redo,1,2,the cable caught,"));
}

#[test]
fn a_replacement_inherits_the_slot_and_screening_frees_one() {
    let lab = Lab::new();
    drop(lab.open(json!({}), "PO2", None).unwrap());
    let schedule = lab.enrol(json!({}), "P02", None).schedule().to_vec();
    assert!(lab.refusal(json!({}), "P02b").contains("--replaces P02"));
    assert!(lab.refusal(json!({}), "P2").contains("has P02 already"));
    assert_eq!(lab.enrol(json!({}), "P09", Some("P02")).schedule(), schedule);
    assert!(lab.refusal(json!({}), "P02").contains("replaced by P09"));

    let mut visit = lab.open(json!({}), "X", None).unwrap();
    reply_to_all(&mut visit, |prompt| (prompt.id.item == "epilepsy").then(|| "yes".into()));
    assert_eq!(visit.slot(), 1);
    assert!(matches!(visit.due(), Due::Excluded));
    assert_eq!(lab.enrol(json!({}), "Y", None).slot(), 1);
    assert_eq!(lab.enrol(json!({}), "Z", None).slot(), 3);
    assert!(visit.go_back().unwrap_err().to_string().contains("slot 1"));
    assert!(lab.result("participants.csv").contains("\nP02,2,in_progress,,P09,"));
}

#[test]
fn a_redone_trial_is_rated_again_and_a_redo_can_be_called_off() {
    let lab = Lab::new();
    let study = json!({"questionnaires": [{"questionnaire": "sickness", "after": "each_trial"}]});
    let mut visit = lab.enrol(study, "P01", None);
    reply_to_all(&mut visit, |_| None);
    for rating in ["1", "2"] {
        walk(&mut visit, Outcome::Completed);
        visit.reply(rating).unwrap();
    }
    visit.note(NoteKind::Redo, Some(2), "a slip").unwrap();
    visit.note(NoteKind::MoveOn, Some(2), "it was fine").unwrap();
    visit.note(NoteKind::Redo, Some(1), "a noise").unwrap();
    assert_eq!(walk(&mut visit, Outcome::Completed), 1);
    assert_eq!(visit.latest_trial(), Some(1));
    assert_eq!(reply_to_all(&mut visit, |_| Some("9".into())), ["sickness"]);

    let responses = lab.result("responses.csv");
    let rows = responses.lines().filter(|row| row.contains(",rating,"));
    let trial_and_rating = rows.map(|row| [3, 5].map(|cell| row.split(',').nth(cell).unwrap()));
    assert_eq!(Vec::from_iter(trial_and_rating), [["2", "2"], ["1", "9"]]);
    visit.note(NoteKind::Withdraw, None, "asked to").unwrap();
    assert!(lab.result("participants.csv").contains("P01,1,withdrawn,"));
}

#[test]
fn another_task_follows_the_walks_and_their_questions() {
    let lab = Lab::new();
    let study = json!({
        "recognition": lab.recognition_study()["recognition"],
        "questionnaires": [{"questionnaire": "comments", "after": "all_trials"}],
    });
    let mut visit = lab.enrol(study, "P01", None);
    reply_to_all(&mut visit, |_| None);
    walk(&mut visit, Outcome::Completed);
    walk(&mut visit, Outcome::Completed);
    assert_eq!(reply_to_all(&mut visit, |_| None), ["comments"]);
    let Due::Exposure(exposure) = visit.due() else { panic!("{:?}", visit.due()) };
    assert_eq!(exposure.id.after_trial, Some(2));
    assert!(!lab.result("P01/visit.json").contains("task"));
}

#[test]
fn the_signs_are_taught_once_before_the_first_walk_that_shows_them() {
    let lab = Lab::new();
    let study = json!({"baseline": ["blind"], "conditions": ["guided"], "repetitions": 2});
    let mut visit = lab.open(study, "P01", None).unwrap();
    reply_to_all(&mut visit, |_| None);
    let mut taught_before = Vec::new();
    for _ in 0..4 {
        let mut count = 0;
        while let Due::Exposure(card) = visit.due().clone() {
            assert!(card.script.pictures().unwrap()[0].pixels.pixels().any(|it| it.0[0] > 200));
            visit.end_exposure(&card, "2").unwrap();
            count += 1;
        }
        taught_before.push(count);
        walk(&mut visit, Outcome::Timeout);
    }
    assert_eq!(taught_before, [0, 0, 9, 0]);
    assert!(lab.result("responses.csv").contains("instructions,sign_wait_s,2,,2,"));
}

#[test]
fn a_study_of_walks_goes_on_only_under_the_method_that_began_it() {
    for (method, goes_on) in [(4, false), (5, false), (6, true)] {
        let lab = Lab::new();
        let study = json!({"conditions": ["edges"]});
        drop(lab.enrol(study.clone(), "P01", None));
        let begun = format!("\"method\": {method}");
        let sealed = lab.result("study.json").replace("\"method\": 6", &begun);
        std::fs::write(lab.path("r/study.json"), sealed).unwrap();
        let refusal = lab.open(study, "P02", None).err();
        assert_eq!(refusal.is_none(), goes_on, "{refusal:?}");
        assert!(refusal.is_none_or(|refusal| refusal.contains("Finish it with phosnav")));
    }
}
