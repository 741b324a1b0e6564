//! Trials on Monado, a real OpenXR runtime, with its simulated headset.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use glam::Vec2;
use serde_json::json;

use crate::screen::{Screen, bounds, is_amber};
use crate::support::{Lab, PROGRAM, field, in_project, number, wait_for};

/// From Monado's `simulated_hmd.c`: each eye has 85 degrees across 65 mm of a screen 70 mm high.
const EYE_FIELD_DEG: f32 = 85.0;
const EYE_SCREEN_MM: Vec2 = Vec2::new(65.0, 70.0);

pub fn in_monado(lab: &Lab) -> Command {
    // Monado's root has no network, so ONNX Runtime is installed outside and shared.
    lab.run("doctor");
    let data = dirs::data_local_dir().unwrap().join("phosnav");
    let runtime = std::env::var_os("ORT_DYLIB_PATH")
        .map_or(data, |library| Path::new(&library).with_file_name(""));
    let shared = std::env::join_paths([Path::new(PROGRAM).parent().unwrap(), &runtime]).unwrap();
    let mut command = Command::new(in_project("scripts/simulated-headset"));
    command.current_dir(lab.path("."));
    command.env("HEADSET_SHARE", shared).env("OXR_NO_PRINTING", "1").stdin(Stdio::null());
    command
}

fn on_headset(lab: &Lab, arguments: &str) -> Command {
    let mut command = in_monado(lab);
    command.arg(PROGRAM).args(arguments.split(' '));
    command
}

#[test]
#[ignore = "needs root; scripts/test runs it"]
fn the_percept_is_upright_17_degrees_wide_and_in_the_chosen_eye_only() {
    // A white wall fills the crop's top left, over grey ground. The goal is to the left.
    let mut street = field(0.0);
    street["goals"][0]["x_m"] = (-30).into();
    street["ground"]["colour"] = "#606060".into();
    street["lighting"] = json!({"sun": 0, "ambient": 1.3});
    street["structures"] = json!([{"kind": "wall", "x_m": -5, "z_m": -6, "width_m": 10, "length_m": 0.2, "height_m": 5, "colour": "#ffffff"}]);
    for (eye, half) in [("right", 1.0), ("left", 0.0)] {
        let (lab, screen) = (Lab::new(), Screen::new());
        lab.write("s.json", &street);
        lab.write(
            "c.json",
            json!({"version": 1, "name": "luminance", "scene": "camera", "prosthesis": {"encoder": "sample"}}),
        );
        let program = screen.start(&mut on_headset(
            &lab,
            &format!("walk s.json --condition c.json --out r --xr --eye {eye}"),
        ));
        wait_for("percepts", || lab.rows("r/anonymous/trial-01/frames.csv").into_iter().nth(3));
        let monado = screen.window("Monado");
        screen.act(&format!("windowsize --sync {monado} 2080 1120"));
        // The simulated head sways, so at times the wall leaves the crop.
        let (view, window) = wait_for("the wall at the top left of the larger window", || {
            let view = screen.photograph(&monado);
            let window = bounds(&view, |[_, _, blue]| blue > 25);
            let levels = [[0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75]].map(|at| {
                let at_px = (window.min + window.size() * Vec2::from(at)).as_uvec2();
                view.get_pixel_checked(at_px.x, at_px.y).map_or(0, |pixel| pixel.0[2])
            });
            let is_grey = |level| (60..160).contains(level);
            (window.size().x > 140.0 && levels[0] > 200 && levels[1..].iter().all(is_grey))
                .then_some((view, window))
        });

        let eye_px = Vec2::new(view.width() as f32 / 2.0, view.height() as f32);
        let half_tangents =
            (EYE_FIELD_DEG / 2.0).to_radians().tan() * EYE_SCREEN_MM / EYE_SCREEN_MM.x;
        let to_deg = |at_px: Vec2| {
            (((at_px / eye_px - Vec2::X * half) * 2.0 - 1.0) * half_tangents)
                .map(|t| t.atan().to_degrees())
        };
        // Anything lit in the other eye would widen these boxes past all bounds.
        let tick = bounds(&view, is_amber);
        let size_deg = to_deg(window.max) - to_deg(window.min);
        assert!(size_deg.abs_diff_eq(Vec2::splat(17.0), 0.3), "{eye}: {size_deg}");
        assert!(to_deg(window.centre()).length() < 1.0, "{eye}: {window:?}");
        assert!(tick.max.x < window.min.x && to_deg(tick.min).x > -12.0, "{eye}: {tick:?}");

        screen.window("phosnav");
        screen.act("key Escape");
        program.succeeds();
        let headset =
            lab.json("r/anonymous/trial-01/manifest.json")["equipment"]["headset"].to_string();
        assert!(headset.contains("Simulated HMD"), "{headset}");
    }
}

#[test]
#[ignore = "needs root; scripts/test runs it"]
fn the_view_stays_locked_to_a_turning_head_while_the_program_is_stalled() {
    let (lab, screen) = (Lab::new(), Screen::new());
    lab.write("s.json", field(30.0));
    let mut command = on_headset(&lab, "walk s.json --condition direct --out r --xr");
    let program = screen.start(command.env("SIMULATED_ROTATE", "1"));
    let frames = || lab.rows("r/anonymous/trial-01/frames.csv").len();
    wait_for("percepts", || (frames() > 3).then_some(()));
    let monado = screen.window("Monado");
    let window = || bounds(&screen.photograph(&monado), |[_, _, blue]| blue > 25);
    // The simulated head sways slowly. At the end of a sway it stands still, and any view would pass.
    wait_for("the head to turn", || {
        let samples = lab.rows("r/anonymous/trial-01/samples.csv");
        let now = samples.last()?;
        let second_ago_s = number(now, "time_s") - 1.0;
        let earlier = samples.iter().find(|row| number(row, "time_s") >= second_ago_s)?;
        let turned_deg = number(now, "heading_deg") - number(earlier, "heading_deg");
        (turned_deg.abs() > 2.1).then_some(())
    });

    program.signal_descendant("STOP");
    std::thread::sleep(Duration::from_millis(500));
    let before = window();
    std::thread::sleep(Duration::from_secs(1));
    let after = window();
    program.signal_descendant("CONT");
    assert!(before.size().x > 30.0, "{before:?}");
    assert!(
        after.min.abs_diff_eq(before.min, 1.0) && after.max.abs_diff_eq(before.max, 1.0),
        "{before:?} {after:?}"
    );

    // A shorter stall is no pause, and its frames are missed.
    let shown = frames();
    wait_for("percepts again", || (frames() > shown + 3).then_some(()));
    program.signal_descendant("STOP");
    std::thread::sleep(Duration::from_millis(200));
    program.signal_descendant("CONT");
    let shown = frames();
    wait_for("percepts again", || (frames() > shown + 10).then_some(()));
    screen.window("phosnav");
    screen.act("key Escape");
    program.succeeds();

    let samples = lab.rows("r/anonymous/trial-01/samples.csv");
    let headings_deg = Vec::from_iter(samples.iter().map(|row| number(row, "heading_deg")));
    assert!(headings_deg.iter().any(|deg| deg.abs() > 1.0), "the head has to turn");
    let trial = &lab.rows("r/trials.csv")[0];
    let period_ms = number(trial, "display_period_ms");
    // On the display's own clock, every frame falls on a refresh, and the others were missed.
    let refreshes = 1000.0 * number(trial, "duration_s") / period_ms;
    let counted = (samples.len() - 1) as f64 + number(trial, "missed_display_frames");
    assert!((refreshes - counted).abs() <= 0.05 * refreshes, "{refreshes} {counted}");
    assert!(lab.read("r/anonymous/trial-01/events.csv").contains("the display froze"));
}

#[test]
#[ignore = "needs root; scripts/test runs it"]
fn a_visit_runs_with_the_dashboard_open_and_survives_a_kill() {
    let lab = crate::study::visit_with_a_kill(|lab, arguments| {
        let mut command = on_headset(lab, &format!("{arguments} --xr"));
        command.env("SIMULATED_LEFT", "simple").env("SIMULATED_RIGHT", "simple");
        command
    });
    assert!(lab.json("r/P02/trial-01/manifest.json")["equipment"]["headset"].is_string());
    let height =
        lab.rows("r/responses.csv").into_iter().find(|row| row["item"] == "eye_height_m").unwrap();
    assert!((1.0..2.0).contains(&number(&height, "value")), "{height:?}");
}

#[test]
#[ignore = "needs root; scripts/test runs it"]
fn a_study_that_needs_gaze_refuses_a_headset_without_an_eye_tracker() {
    let (lab, screen) = (Lab::new(), Screen::new());
    lab.write("c.json", json!({"version": 1, "name": "c", "scene": "camera", "prosthesis": {"geometry": "true"}, "gaze": "live"}));
    lab.write(
        "study.json",
        json!({"version": 1, "name": "s", "conditions": ["c.json"], "scenarios": ["practice"]}),
    );
    let mut command = on_headset(&lab, "study run study.json --participant P01 --out r --xr");
    crate::support::refused(command.env("DISPLAY", &screen.name), &["needs an eye tracker"]);
    assert!(!lab.path("r").exists());
}
