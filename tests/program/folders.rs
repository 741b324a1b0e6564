//! A folder of results loses nothing silently, whatever is done to it.

use std::fs;

use phosnav::lab::record::Results;
use serde_json::json;

use crate::support::{Lab, Running, field};

const WALK: &str = "walk s.json --condition direct --headless --out r";

fn lab_with_street() -> Lab {
    let lab = Lab::new();
    lab.write("s.json", field(1.0));
    lab
}

#[test]
fn an_id_spelt_another_way_is_the_same_participant() {
    let lab = lab_with_street();
    lab.run(&format!("{WALK} --participant P01"));
    for id in ["p01", "P1"] {
        assert!(lab.warnings(&format!("{WALK} --participant {id}")).contains("taken to be P01"));
    }
    let rows = lab.rows("r/trials.csv");
    let places = Vec::from_iter(rows.iter().map(|row| [&*row["participant"], &*row["trial"]]));
    assert_eq!(places, [["P01", "1"], ["P01", "2"], ["P01", "3"]]);
    lab.run("analyze r --out report");
}

#[test]
fn two_walks_at_once_are_two_repetitions() {
    let lab = Lab::new();
    lab.write("s.json", field(4.0));
    let walks = [(); 2].map(|()| Running(lab.command(WALK).spawn().unwrap()));
    walks.into_iter().for_each(Running::succeeds);
    let rows = lab.rows("r/trials.csv");
    assert_eq!([&rows[0]["repetition"], &rows[1]["repetition"]], ["1", "2"]);
    lab.run("analyze r --out report");
}

#[test]
fn a_table_that_cannot_be_replaced_costs_only_a_notice() {
    let lab = lab_with_street();
    lab.run(WALK);
    // No system lets a file replace a folder, as Windows lets none replace what Excel holds open.
    fs::rename(lab.path("r/trials.csv"), lab.path("held.csv")).unwrap();
    fs::create_dir(lab.path("r/trials.csv")).unwrap();
    assert!(lab.warnings(WALK).contains("trials.csv is out of date"));
    assert_eq!(lab.json("r/simulated/trial-02/result.json")["outcome"], "completed");

    fs::remove_dir(lab.path("r/trials.csv")).unwrap();
    fs::rename(lab.path("held.csv"), lab.path("r/trials.csv")).unwrap();
    lab.run(WALK);
    assert_eq!(lab.rows("r/trials.csv").len(), 3);
    assert!(!lab.path("r/trials.backup-1.csv").exists(), "an outdated table is no edit");
}

#[test]
fn every_trial_that_is_gone_or_misplaced_is_named_even_after_the_table_is_rebuilt() {
    let lab = lab_with_street();
    for id in ["A", "A", "B", "C", "D", "D"] {
        lab.run(&format!("walk s.json --condition blind --headless --out r --participant {id}"));
    }
    fs::remove_file(lab.path("r/A/trial-01/result.json")).unwrap();
    fs::rename(lab.path("r/A/trial-02"), lab.path("r/A/bad")).unwrap();
    fs::rename(lab.path("r/B"), lab.path("r/B_done")).unwrap();
    fs::remove_dir_all(lab.path("r/C")).unwrap();
    fs::remove_dir_all(lab.path("r/D/trial-02")).unwrap();
    lab.run(WALK);
    let left_out = Results::open(&lab.path("r")).unwrap().left_out().unwrap();
    let reason = |folder| &left_out.iter().find(|each| each.folder == folder).unwrap().reason;
    assert!(reason("A/trial-01").contains("no result.json"));
    assert!(reason("A/bad").contains("recorded as A/trial-02"));
    assert!(reason("B_done").contains("recorded as B"));
    assert!(reason("C").contains("gone") && reason("D/trial-02").contains("gone"));
}

#[test]
fn a_recording_that_is_cut_short_is_not_replayed_as_whole() {
    let lab = lab_with_street();
    lab.run(WALK);
    for name in ["samples.csv", "events.csv", "frames.csv", "amplitudes.csv.gz"] {
        let path = lab.path(&format!("r/simulated/trial-01/{name}"));
        let whole = fs::read(&path).unwrap();
        for kept in [0, whole.len() * 2 / 3] {
            fs::write(&path, &whole[..kept]).unwrap();
            lab.refuses("replay r/simulated/trial-01 --out walk.mp4", &["trial-01", name]);
        }
        fs::write(&path, whole).unwrap();
    }
}

#[test]
fn the_plan_refuses_a_study_that_check_refuses() {
    let lab = Lab::new();
    let prosthesis = json!({"implant": "argus2", "geometry": "true"});
    lab.write(
        "c.json",
        json!({"version": 1, "name": "c", "scene": "camera", "prosthesis": prosthesis}),
    );
    let study =
        json!({"version": 1, "name": "s", "conditions": ["c.json"], "scenarios": ["practice"]});
    lab.write("study.json", study);
    for command in ["check study.json", "study plan study.json --participants 2"] {
        lab.refuses(command, &["reaches past the window"]);
    }
}
