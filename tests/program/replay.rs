//! Seeing a recorded trial again.

use std::process::Command;

use phosnav::lab::replay::{Replayer, Walked};
use phosnav::world::render::Renderer;
use serde_json::json;

use crate::screen::{Screen, bounds};
use crate::support::{Lab, field, number, wait_for};

const TRIAL: &str = "r/simulated/trial-01";

fn lab_with_trial() -> Lab {
    let (lab, mut street) = (Lab::new(), field(4.8));
    street["objects"] = json!([{"class": "person", "x_m": 0.7, "z_m": -4}]);
    lab.write("s.json", street);
    lab.run("walk s.json --condition smart_k1 --out r --headless");
    lab
}

#[test]
fn a_replay_shows_the_recorded_amplitudes_whatever_the_pipeline_would_now_make() {
    let lab = lab_with_trial();
    // This stands for a later phosnav, whose network finds nothing there.
    let mut manifest = lab.json(&format!("{TRIAL}/manifest.json"));
    manifest["condition"]["scene"]["smart"] = json!({"k": 0, "ball_deg": 0});
    lab.write(&format!("{TRIAL}/manifest.json"), manifest);
    let walked = Walked::read(&lab.path(TRIAL)).unwrap();
    let condition = walked.recording.manifest.condition.clone();
    assert!(!walked.title(&condition).contains("reconstruction"));
    let mut replayer = Replayer::new(&Renderer::headless().unwrap(), &walked, condition).unwrap();
    assert!(replayer.stages_at(0.0).unwrap().is_none(), "nothing is shown before the delay");
    for row in lab.rows(&format!("{TRIAL}/frames.csv")).iter().rev().step_by(7) {
        let percept = &replayer.stages_at(number(row, "time_s") + 0.03).unwrap().unwrap().percept;
        assert_eq!(percept.stamp.frame.to_string(), row["frame"]);
        let share = f64::from(percept.active_share.unwrap());
        assert!(share > 0.0 && (share - number(row, "active_share")).abs() < 1e-4, "{row:?}");
    }
}

#[test]
fn a_simulated_walk_is_flash_limited_and_its_replay_repeats_that_to_the_pixel() {
    let lab = Lab::new();
    lab.write("s.json", field(3.0));
    let time = json!({"adaptation": {"floor": 0.8}, "raster": {"groups": 2, "cycle_hz": 7.5}});
    let prosthesis = json!({"encoder": "sample", "time": time});
    lab.write(
        "c.json",
        json!({"version": 1, "name": "c", "scene": "camera", "prosthesis": prosthesis}),
    );
    lab.run("walk s.json --condition c.json --out r --headless");
    let walked = Walked::read(&lab.path(TRIAL)).unwrap();
    let condition = walked.recording.manifest.condition.clone();
    let mut replayer = Replayer::new(&Renderer::headless().unwrap(), &walked, condition).unwrap();
    let shown = image::open(lab.path(&format!("{TRIAL}/percept.png"))).unwrap().into_rgba8();
    let mut is_found = false;
    for row in &walked.recording.frames {
        let percept = &replayer.stages_at(row.time_s + 0.03).unwrap().unwrap().percept;
        assert_eq!(percept.is_flash_limited, row.flash_limited, "{row:?}");
        is_found |= percept.picture == shown;
    }
    assert!(is_found && number(&lab.rows("r/trials.csv")[0], "flash_limited_frames") > 10.0);
}

#[test]
fn a_video_lasts_as_long_as_the_walk_and_shows_the_chosen_condition() {
    let lab = lab_with_trial();
    for (condition, is_lit) in [("smart_k1", true), ("blind", false)] {
        lab.run(&format!("replay {TRIAL} --condition {condition} --out=-odd:name.mp4"));
        // The middle of the participant's view, as one grey level for each pixel.
        let arguments = "-loglevel error -i ./-odd:name.mp4 -vf crop=360:360:540:92 -f rawvideo -pix_fmt gray -";
        let levels = Command::new("ffmpeg")
            .args(arguments.split(' '))
            .current_dir(lab.path("."))
            .output()
            .unwrap()
            .stdout;
        assert!((levels.len() / (360 * 360)).abs_diff(4 * 30) <= 1);
        assert_eq!(levels.iter().any(|&level| level > 200), is_lit, "{condition}");
    }
    lab.refuses("replay r --out v.mp4", &["name a trial's folder"]);
}

#[test]
fn the_window_plays_to_the_end_and_steps_back() {
    let (lab, screen) = (lab_with_trial(), Screen::new());
    let program = screen.start(&mut lab.command(&format!("replay {TRIAL}")));
    let window = screen.window("replay");
    // The person is in view at first, and only the ball at the end.
    let lit_height = || {
        bounds(
            &image::imageops::crop_imm(&screen.photograph(&window), 0, 0, 940, 470).to_image(),
            |[_, _, blue]| blue > 200,
        )
        .size()
        .y
    };
    wait_for("the ball alone", || (10.0..80.0).contains(&lit_height()).then_some(()));
    std::thread::sleep(std::time::Duration::from_secs(2));
    // The walk lasts 4 s. One step more would go to before its first percept.
    screen.act("key Left Left Left");
    wait_for("the person again", || (lit_height() > 200.0).then_some(()));
    screen.act("key Escape");
    program.succeeds();
}
