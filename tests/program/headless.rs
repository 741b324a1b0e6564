//! Whole trials without a window, and the network on streets that it has not seen.

use glam::vec2;
use phosnav::frame::Rect;
use serde_json::{Value, json};

use crate::support::{Lab, field, number};

#[test]
fn without_a_display_the_demo_completes_the_four_published_conditions() {
    let lab = Lab::new();
    lab.run("demo --out r");
    assert!(lab.read("r/trials.csv").starts_with(
        "participant,trial,condition,scenario,repetition,outcome,completion_time_s,collisions,\
         path_deviation_mean_m,path_deviation_max_m,path_length_m,optimal_path_m,latency_median_ms,\
         latency_p95_ms,dropped_frames,attempt,practice,simulated"
    ));
    let trials = lab.rows("r/trials.csv");
    assert_eq!(
        Vec::from_iter(trials.iter().map(|row| &row["condition"])),
        ["normal", "edges", "smart_k1", "smart_k3"]
    );
    for trial in &trials {
        assert_eq!(
            [&trial["outcome"], &trial["collisions"], &trial["simulated"]],
            ["completed", "0", "true"]
        );
        assert!((number(trial, "completion_time_s") - 30.0 / 1.2).abs() < 0.05);
    }
    let mean_share = |trial| {
        let frames = lab.rows(&format!("r/simulated/trial-0{trial}/frames.csv"));
        assert!(frames.len().abs_diff(25 * 30) < 3);
        frames.iter().map(|row| number(row, "active_share")).sum::<f64>() / frames.len() as f64
    };
    let [edges, one, three] = [2, 3, 4].map(mean_share);
    assert!(edges > 0.05 && 0.03 < one && one < three && three < 0.6, "{edges} {one} {three}");
    for name in ["camera", "depth", "detections", "shapes", "percept", "map"] {
        let picture = image::open(lab.path(&format!("r/simulated/trial-04/{name}.png")))
            .unwrap()
            .into_luma8();
        assert!(
            picture.iter().max().unwrap() - picture.iter().min().unwrap() > 100,
            "{name} is blank"
        );
    }
    let network = &lab.json("r/simulated/trial-04/manifest.json")["equipment"]["networks"][0];
    assert_eq!(
        network["sha256"],
        phosnav::files::sha256_hex(include_bytes!("../../models/street.onnx"))
    );
}

#[test]
fn the_same_trial_twice_leaves_the_same_files_and_the_set_delay() {
    let (lab, mut street) = (Lab::new(), field(3.0));
    street["objects"] = json!([{"class": "garbage", "x_m": 0.1, "z_m": -2}]);
    lab.write("s.json", street);
    lab.write("c.json", json!({"version": 1, "name": "=slow", "scene": {"smart": {}}, "prosthesis": {}, "update_rate_hz": 10, "display_delay_ms": 100}));
    for _ in 0..2 {
        lab.run("walk s.json --condition c.json --out r --headless --seed 3");
    }
    for name in ["samples.csv", "events.csv", "walk.png"] {
        let [first, second] = [1, 2].map(|trial| {
            std::fs::read(lab.path(&format!("r/simulated/trial-0{trial}/{name}"))).unwrap()
        });
        assert!(first == second, "{name}");
    }
    let trial = &lab.rows("r/trials.csv")[1];
    assert_eq!(
        [
            &trial["condition"],
            &trial["repetition"],
            &trial["latency_p95_ms"],
            &trial["dropped_frames"]
        ],
        ["'=slow", "2", "100.0", "0"]
    );
}

fn rect(item: &Value) -> Rect {
    let [left, top, width, height]: [f32; 4] =
        serde_json::from_value(item["bbox"].clone()).unwrap();
    Rect { min: vec2(left, top), max: vec2(left + width, top + height) }
}

#[test]
fn the_network_finds_near_obstacles_on_unseen_streets() {
    let lab = Lab::new();
    lab.run("dataset --seed 77 --frames 300 --out d");
    lab.run("detect d --out found.json");
    let (truth, found) = (lab.json("d/annotations.json"), lab.json("found.json"));
    let is_near_obstacle = |item: &&Value| {
        item["iscrowd"] == 0 && item["category_id"] != 2 && item["distance_m"].as_f64() < Some(5.0)
    };
    let near: Vec<_> =
        truth["annotations"].as_array().unwrap().iter().filter(is_near_obstacle).collect();
    let is_found = |item: &&&Value| {
        found.as_array().unwrap().iter().any(|result| {
            result["image_id"] == item["image_id"]
                && result["category_id"] == item["category_id"]
                && result["score"].as_f64()
                    >= Some(phosnav::vision::Smart::default().min_score.into())
                && rect(result).iou(&rect(item)) >= 0.5
        })
    };
    let count = near.iter().filter(is_found).count();
    assert!(near.len() > 150 && count * 100 >= near.len() * 90, "{count} of {}", near.len());
}
