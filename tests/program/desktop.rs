//! Real windows, walked with real key presses.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::screen::{Screen, bounds, is_amber};
use crate::support::{Lab, Row, field, number, wait_for};

const EVENTS: &str = "r/anonymous/trial-01/events.csv";
const SAMPLES: &str = "r/anonymous/trial-01/samples.csv";

fn wait_for_event(lab: &Lab, event: &str) {
    wait_for(event, || lab.rows(EVENTS).into_iter().find(|row| row["event"] == event));
}

#[test]
fn a_person_sees_an_obstacle_walks_into_it_pauses_and_reaches_the_goal() {
    let (lab, screen, mut street) = (Lab::new(), Screen::new(), field(6.0));
    street["goals"][0] = json!({"x_m": 0, "z_m": -12, "radius_m": 6});
    street["objects"] = json!([{"class": "person", "x_m": 0, "z_m": -3, "name": "bystander"}]);
    lab.write("s.json", street);
    let program = screen.start(&mut lab.command("walk s.json --condition smart_k3 --out r"));
    let window = screen.window("phosnav");
    wait_for("a percept", || lab.rows("r/anonymous/trial-01/frames.csv").pop());
    let view = screen.photograph(&window);
    let (lit, tick) = (bounds(&view, |[_, _, blue]| blue > 100), bounds(&view, is_amber));
    let middle_px = view.width() as f32 / 2.0;
    assert!(view[(view.width() / 2, view.height() / 2)].0[2] > 200, "the person is ahead");
    assert!(
        (tick.centre().x - middle_px).abs() < 2.0 && tick.max.y < lit.min.y,
        "the goal is ahead: {tick:?} {lit:?}"
    );

    screen.act("keydown w");
    wait_for_event(&lab, "collision");
    screen.act("keyup w key p");
    wait_for_event(&lab, "pause");

    screen.act("key p keydown d");
    wait_for("a step to the right", || {
        lab.rows(SAMPLES).pop().filter(|row| number(row, "x_m") > 0.9)
    });
    screen.act("keyup d keydown w");
    let freeze = format!("kill -STOP {0}; sleep 2.2; kill -CONT {0}", program.0.id());
    assert!(std::process::Command::new("sh").args(["-c", &freeze]).status().unwrap().success());
    program.succeeds();

    let trial = &lab.rows("r/trials.csv")[0];
    assert_eq!(
        [&trial["outcome"], &trial["collisions"], &trial["simulated"]],
        ["completed", "1", "false"]
    );
    assert!(
        number(trial, "latency_median_ms") >= 20.0 && number(trial, "path_deviation_max_m") > 0.3,
        "{trial:?}"
    );
    let times_s = Vec::from_iter(lab.rows(SAMPLES).iter().map(|row| number(row, "time_s")));
    assert!(
        times_s.array_windows().all(|[a, b]| b - a < 0.6),
        "the pause and the freeze are off the clock"
    );
    // A busy machine may freeze by itself, too.
    let is_chance = |row: &Row| {
        row["event"] == "resume"
            || row["event"] == "flash_limit"
            || row["detail"].contains("froze for 0.")
            || row["detail"].contains("froze for 1.")
    };
    let mut events = lab.rows(EVENTS);
    events.retain(|row| !is_chance(row));
    assert_eq!(
        Vec::from_iter(events.iter().map(|row| &row["event"])),
        ["start", "collision", "pause", "pause", "end"]
    );
    assert!(
        events[1]["detail"] == "bystander" && events[3]["detail"].contains("froze"),
        "{events:?}"
    );
}

#[test]
fn after_a_kill_all_but_the_last_second_is_readable() {
    let (lab, screen) = (Lab::new(), Screen::new());
    lab.write("s.json", field(90.0));
    let program =
        screen.start(&mut lab.command(
            "walk s.json --condition edges --out r --walker route --participant anonymous",
        ));
    // The clock starts just after the files appear.
    wait_for("the files", || lab.path(SAMPLES).exists().then_some(()));
    let started = Instant::now();
    std::thread::sleep(Duration::from_secs(4));
    let killed_s = started.elapsed().as_secs_f64();
    drop(program);
    for name in [SAMPLES, "r/anonymous/trial-01/frames.csv"] {
        assert!(lab.read(name).ends_with('\n'));
        let last_s = number(&lab.rows(name).pop().unwrap(), "time_s");
        assert!(last_s > killed_s - 1.0, "{name} ends at {last_s} s of {killed_s} s");
    }
    let trial = &lab.rows("r/trials.csv")[0];
    assert_eq!([&trial["outcome"], &trial["collisions"]], ["interrupted", ""]);
    assert_eq!(lab.json("r/anonymous/trial-01/manifest.json")["scenario"]["name"], "field");
}

#[test]
fn the_demo_changes_condition_and_marks_that_walk_as_practice() {
    let (lab, screen) = (Lab::new(), Screen::new());
    let mut program = screen.start(&mut lab.command("demo --out r"));
    let window = screen.window("phosnav");
    wait_for_event(&lab, "start");
    screen.act("key 1");
    wait_for("the street in colour", || {
        let coloured = bounds(&screen.photograph(&window), |pixel| {
            pixel[0].abs_diff(pixel[2]) > 20 && !is_amber(pixel)
        });
        (coloured.size().min_element() > 400.0).then_some(())
    });
    screen.act("key Escape");
    let trial = wait_for("the end", || {
        lab.rows("r/trials.csv").pop().filter(|row| row["outcome"] == "aborted")
    });
    assert_eq!([&trial["condition"], &trial["practice"]], ["mixed", "true"]);
    // A key counts as leaving only once the walk's map has been saved too.
    wait_for("the program's end", || {
        screen.act("key Escape");
        program.0.try_wait().unwrap()
    });
    program.succeeds();
}

#[test]
fn the_launcher_starts_the_demo() {
    let (lab, screen) = (Lab::new(), Screen::new());
    let _launcher = screen.start(&mut lab.command(""));
    let window = screen.window("launcher");
    wait_for("its buttons", || {
        (bounds(&screen.photograph(&window), |[red, ..]| red > 100).area() > 0.0).then_some(())
    });
    screen.act(&format!("mousemove --window {window} 50 45 sleep 0.5 click 1"));
    screen.window("demo");
    wait_for("the trial", || lab.rows("phosnav-results/trials.csv").pop());
}

#[test]
fn the_mouse_is_the_gaze_which_moves_the_implant_and_is_logged() {
    let (lab, screen) = (Lab::new(), Screen::new());
    lab.write("s.json", field(6.0));
    let prosthesis = json!({"geometry": "true", "encoder": "mean"});
    lab.write("c.json", json!({"version": 1, "name": "c", "scene": "camera", "prosthesis": prosthesis, "gaze": "live"}));
    let _program = screen.start(&mut lab.command("walk s.json --condition c.json --out r"));
    let window = screen.window("phosnav");
    // The window's 17 degrees take 576 of the 720 pixels, so this is 3 to the right and 2 up.
    screen.act(&format!("mousemove --window {window} 741 293"));
    let is_there = |row: &Row| {
        !row["gaze_x_deg"].is_empty()
            && (number(row, "gaze_x_deg") - 3.0).hypot(number(row, "gaze_y_deg") - 2.0) < 0.05
    };
    wait_for("the gaze", || lab.rows("r/anonymous/trial-01/frames.csv").pop().filter(is_there));
    assert!(is_there(&lab.rows(SAMPLES).pop().unwrap()));
    let lit = bounds(&screen.photograph(&window), |[_, _, blue]| blue > 40);
    assert!(
        lit.centre().distance([741.0, 293.0].into()) < 6.0 && (lit.size().x - 248.0).abs() < 15.0,
        "{lit:?}"
    );
    screen.act("mousemove 2500 1400");
    wait_for_event(&lab, "pause");
}

#[test]
fn traffic_moves_under_normal_while_the_head_is_still() {
    let (lab, screen, mut street) = (Lab::new(), Screen::new(), field(30.0));
    let movement = json!({"waypoints": [{"x_m": 2, "z_m": -20}], "speed_mps": 1});
    street["objects"] =
        json!([{"class": "car", "x_m": -2, "z_m": -20, "colour": "#ff00ff", "movement": movement}]);
    lab.write("s.json", street);
    let _program = screen.start(&mut lab.command("walk s.json --condition normal --out r"));
    let window = screen.window("phosnav");
    let car_px = || {
        Some(bounds(&screen.photograph(&window), |[red, green, blue]| {
            red > 90 && blue > 90 && green < 30
        }))
        .filter(|car| car.area() > 0.0)
    };
    let first_px = wait_for("the car", car_px).centre().x;
    wait_for("the car to move", || car_px().filter(|car| (car.centre().x - first_px).abs() > 60.0));
}

#[test]
fn ctrl_c_aborts_the_trial_and_blames_nothing() {
    let (lab, screen) = (Lab::new(), Screen::new());
    lab.write("s.json", field(30.0));
    let mut command = lab.command("walk s.json --condition blind --out r");
    let mut program = screen.start(command.stderr(std::fs::File::create(lab.path("log")).unwrap()));
    wait_for("the start", || lab.rows("r/anonymous/trial-01/samples.csv").into_iter().nth(3));
    program.signal_descendant("INT");
    wait_for("the end", || program.0.try_wait().unwrap());
    assert!(lab.read("log").ends_with("stopped by Ctrl+C\n"), "{}", lab.read("log"));
    assert!(lab.read("r/anonymous/trial-01/events.csv").contains("aborted: Ctrl+C"));
}
