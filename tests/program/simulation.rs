//! The simulated participant, guidance, traffic, and whole simulated studies.

use serde_json::json;

use crate::support::{Lab, Row, Running, field, number, wait_for};

const WALK: &str = "walk s.json --out r --headless --walker percept --time-limit-s 40 --condition";

#[test]
fn guidance_takes_the_walker_round_a_wall_that_has_no_class() {
    let (lab, mut street) = (Lab::new(), field(8.0));
    street["structures"] =
        json!([{"kind": "wall", "x_m": -0.5, "z_m": -5, "width_m": 2.5, "length_m": 0.3}]);
    lab.write("s.json", street);
    ["guided", "blind"]
        .into_iter()
        .for_each(|condition| drop(lab.run(&format!("{WALK} {condition}"))));
    let [guided, blind] = &lab.rows("r/trials.csv")[..] else { panic!() };
    assert_eq!(
        [&guided["outcome"], &guided["collisions"], &blind["outcome"]],
        ["completed", "0", "completed"]
    );
    assert!(number(blind, "collisions") > 0.0 && blind["shown_changes"].is_empty());
    assert!(
        number(guided, "shown_changes") >= 1.0 && number(guided, "active_share_max") < 0.6,
        "{guided:?}"
    );
    assert_eq!(guided["simulated"], "true");
    lab.refuses("walk s.json --out r --walker percept --condition edges", &["add --headless"]);
}

#[test]
fn the_camera_sees_a_triggered_car_pass_and_so_does_the_replay() {
    let (lab, mut street) = (Lab::new(), field(3.0));
    let movement = json!({"waypoints": [{"x_m": 30, "z_m": -12}], "speed_mps": 20, "then": "stop", "trigger": {"x_m": 0, "z_m": -1, "radius_m": 0.4}});
    street["objects"] = json!([{"class": "car", "x_m": -20, "z_m": -12, "movement": movement}]);
    lab.write("s.json", street);
    let sources = json!({"objects": {"truth": {}}, "ground": "truth"});
    lab.write("c.json", json!({"version": 1, "name": "c", "prosthesis": {}, "scene": {"smart": {"ball_deg": 0, "sources": sources}}}));
    lab.run("walk s.json --condition c.json --out r --headless");
    let folder = "r/simulated/trial-01";
    // The walker reaches the trigger after 0.5 s, and the car the middle of the view 1 s later.
    assert!((number(&lab.rows(&format!("{folder}/events.csv"))[1], "time_s") - 0.5).abs() < 0.03);
    let frames = lab.rows(&format!("{folder}/frames.csv"));
    let lit_s = Vec::from_iter(
        frames
            .iter()
            .filter(|row| number(row, "active_share") > 0.0)
            .map(|row| number(row, "time_s")),
    );
    assert!(
        (lit_s[0].midpoint(lit_s[lit_s.len() - 1]) - 1.5).abs() < 0.06 && lit_s.len() < 20,
        "{lit_s:?}"
    );

    let walked = phosnav::lab::replay::Walked::read(&lab.path(folder)).unwrap();
    let (renderer, condition) = (
        phosnav::world::render::Renderer::headless().unwrap(),
        walked.recording.manifest.condition.clone(),
    );
    let mut replayer = phosnav::lab::replay::Replayer::new(&renderer, &walked, condition).unwrap();
    let is_lit = [1.0, 1.53, 2.1].map(|time_s| {
        replayer.stages_at(time_s).unwrap().unwrap().percept.active_share > Some(0.0)
    });
    assert_eq!(is_lit, [false, true, false]);
}

#[test]
fn shards_put_together_equal_one_run_even_one_that_was_killed() {
    let (lab, mut street) = (Lab::new(), field(1.5));
    street["objects"] = json!([{"class": "pole", "x_m": 0, "z_m": -1}]);
    lab.write("s.json", street);
    lab.write("study.json", json!({"version": 1, "name": "pilot", "conditions": ["edges", "blind"], "scenarios": ["s.json"], "settings": {"time_limit_s": 4}}));
    let simulate = |options: &str| format!("study simulate study.json --participants 3 {options}");
    let first = Running(lab.command(&simulate("--out whole")).spawn().unwrap());
    wait_for("a trial", || lab.rows("whole/trials.csv").pop());
    drop(first);
    lab.run(&simulate("--out whole"));
    lab.run(&simulate("--out merged --shard 1/2"));
    lab.run(&simulate("--out other --shard 2/2"));
    std::fs::rename(lab.path("other/P02"), lab.path("merged/P02")).unwrap();
    lab.run(&simulate("--out merged"));

    let finished = |folder: &str| {
        let mut rows: Vec<Row> = lab.rows(&format!("{folder}/trials.csv"));
        rows.retain(|row| row["outcome"] != "interrupted");
        rows.iter_mut()
            .for_each(|row| row.retain(|column, _| column != "started_utc" && column != "attempt"));
        rows
    };
    assert!(finished("whole").len() == 6 && finished("whole") == finished("merged"));
    assert_eq!(lab.rows("merged/trials.csv").len(), 6, "nothing was walked again");
    assert_ne!(finished("whole")[0]["path_length_m"], finished("whole")[4]["path_length_m"]);
    assert!(
        lab.run("analyze merged --out report")
            .starts_with("3 simulated participants walked 6 trials")
    );
    assert!(!lab.path("merged/trials.backup-1.csv").exists());
    let edited = lab.read("merged/trials.csv").replace("edges", "my note");
    lab.write("merged/trials.csv", &edited);
    lab.run(&simulate("--out merged"));
    assert_eq!(lab.read("merged/trials.backup-1.csv"), edited);
    lab.refuses(&simulate("--out r --shard 0/2"), &["I from 1 to N"]);
}
