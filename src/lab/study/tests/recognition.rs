//! The recognition task, driven only through what every task has.

use std::fs;

use serde_json::{Value, json};

use super::Lab;
use crate::lab::study::{Due, Visit};
use crate::lab::tasks::{Cue, DisplayFrame};

const PRESS: DisplayFrame =
    DisplayFrame { elapsed_s: 1.2504, is_pressed: true, is_hindered: false };

/// Runs the exposure that is due, and ends it at `last`.
fn expose(visit: &mut Visit, last: DisplayFrame) {
    let Due::Exposure(exposure) = visit.due().clone() else { panic!("{:?}", visit.due()) };
    assert_eq!(exposure.script.pictures().unwrap().len(), 1);
    let before_the_limit = DisplayFrame { elapsed_s: 9.9, ..DisplayFrame::default() };
    assert_eq!(exposure.script.cue(before_the_limit), Cue::Show(0));
    let Cue::End(reply) = exposure.script.cue(last) else { panic!("it goes on at {last:?}") };
    visit.end_exposure(&exposure, &reply).unwrap();
    assert!(!visit.can_go_back());
}

fn due_item(visit: &Visit) -> &str {
    &visit.due().reply_id().unwrap().item
}

/// The rows of `recognition.csv`, without the participant and the time of day.
fn rows(lab: &Lab) -> Vec<String> {
    let cells = |row: &str| Vec::from_iter(row.split(','))[1..9].join(",");
    lab.result("recognition.csv").lines().skip(1).map(cells).collect()
}

#[test]
fn each_way_that_a_trial_can_end_has_its_own_questions_and_row() {
    let lab = Lab::new();
    let mut visit = lab.recognition_visit();
    for told in ["1_told_s", "2_told_s"] {
        expose(&mut visit, PRESS);
        assert_eq!(due_item(&visit), told);
        visit.reply("1").unwrap();
    }
    expose(&mut visit, DisplayFrame { elapsed_s: 10.0, ..PRESS });
    expose(&mut visit, DisplayFrame { is_hindered: true, ..PRESS });
    expose(&mut visit, PRESS);
    visit.reply("None").unwrap();
    assert_eq!(due_item(&visit), "6_time_s");
    visit.go_back().unwrap();
    visit.reply("Don't know").unwrap();
    expose(&mut visit, PRESS);
    visit.reply("A bus").unwrap();
    visit.reply("4").unwrap();

    assert!(matches!(visit.due(), Due::Complete));
    let expected = [
        "3,car.png,direct,car,,no_answer,,",
        "5,bus.png,edges,bus,,no_answer,1.25,",
        "6,bus.png,direct,bus,bus,correct,1.25,4",
    ];
    assert_eq!(rows(&lab), expected);
    assert!(!lab.result("responses.csv").contains("recognition"));
}

#[test]
fn a_visit_that_the_first_release_left_half_finished_resumes() {
    let lab = Lab::new();
    drop(lab.recognition_visit());
    // This is how phosnav 0.1.0 wrote these two files.
    let mut sealed: Value = serde_json::from_str(&lab.result("study.json")).unwrap();
    sealed.as_object_mut().unwrap().retain(|key, _| key != "method" && key != "program_version");
    fs::write(lab.path("r/study.json"), sealed.to_string()).unwrap();
    let mut file: Value = serde_json::from_str(&lab.result("P01/visit.json")).unwrap();
    let examples = [("1_time_s", "2"), ("1_told_s", "1.5"), ("2_time_s", ""), ("2_told_s", "1")];
    let counted = [("3_time_s", "none"), ("4_time_s", ""), ("5_time_s", "0.75"), ("5_answer", "x")];
    for (item, value) in examples.into_iter().chain(counted) {
        file["answers"].as_array_mut().unwrap().push(json!({
            "form": "recognition", "item": item, "after_trial": null, "condition": null,
            "value": value, "after_attempt": null, "time_utc": "2027-01-04T20:48:12Z",
            "is_retracted": false,
        }));
    }
    fs::write(lab.path("r/P01/visit.json"), file.to_string()).unwrap();

    let mut visit = lab.open(lab.recognition_study(), "P01", None).unwrap();
    assert_eq!(due_item(&visit), "5_confidence");
    visit.reply("2").unwrap();
    assert_eq!(due_item(&visit), "6_time_s");
    // The photographs and conditions are those that 0.1.0 shows this slot in these places.
    let expected = ["4,car.png,edges,car,,no_answer,,", "5,bus.png,edges,bus,x,incorrect,0.75,2"];
    assert_eq!(rows(&lab), expected);
}
