//! The editor's window, worked with a real mouse and keyboard.

use serde_json::{Value, json};

use crate::screen::{Screen, bounds};
use crate::support::{Lab, Running, number, wait_for};

// In a window of 1280 by 720.
const PERSON_BUTTON: [i32; 2] = [58, 58];
const WALL_BUTTON: [i32; 2] = [58, 214];
/// The top view of a new street has (0, -10) in the middle of the view.
const MIDDLE_PX: [f64; 2] = [605.0, 360.0];
const PX_PER_M: f64 = 17.52;

struct Session<'a> {
    lab: &'a Lab,
    screen: &'a Screen,
    window: String,
    program: Running,
}

impl<'a> Session<'a> {
    fn open(lab: &'a Lab, screen: &'a Screen) -> Self {
        let mut command = lab.command("edit s.json --condition normal");
        let program = screen.start(command.env("XDG_DATA_HOME", lab.path("data")));
        let window = screen.window("editor");
        let session = Self { lab, screen, window, program };
        session.wait_for_route();
        session.act("key t");
        session
    }

    fn wait_for_route(&self) {
        wait_for("the optimal path", || {
            let route =
                bounds(&self.screen.photograph(&self.window), |pixel| pixel == [20, 220, 110]);
            (route.size().y > 100.0).then_some(())
        });
    }

    /// Each step gets frames of its own, as it would from a hand.
    fn act(&self, steps: &str) {
        for step in steps.split(", ") {
            self.screen.act(&format!("{step} sleep 0.4"));
        }
    }

    fn to_px(&self, [x, y]: [i32; 2]) -> String {
        format!("mousemove --window {} {x} {y}", self.window)
    }

    fn to_m(&self, x_m: f64, z_m: f64) -> String {
        let at_px = [MIDDLE_PX[0] + PX_PER_M * x_m, MIDDLE_PX[1] + PX_PER_M * (z_m + 10.0)];
        self.to_px(at_px.map(|px| px.round() as i32))
    }

    fn place_person(&self, x_m: f64, z_m: f64) {
        self.act(&format!(
            "{}, click 1, {}, click 1",
            self.to_px(PERSON_BUTTON),
            self.to_m(x_m, z_m)
        ));
    }

    fn drag(&self, [from_x, from_z]: [f64; 2], [x_m, z_m]: [f64; 2]) {
        let halfway = self.to_m(from_x.midpoint(x_m), from_z.midpoint(z_m));
        let from = self.to_m(from_x, from_z);
        let to = self.to_m(x_m, z_m);
        self.act(&format!("{from}, mousedown 1, {halfway}, {to}, mouseup 1"));
    }

    fn save(&self) -> Value {
        self.act("key ctrl+s");
        self.screen.window("^s.json");
        self.lab.json("s.json")
    }
}

fn place(thing: &Value) -> [f64; 2] {
    ["x_m", "z_m"].map(|key| thing[key].as_f64().unwrap())
}

#[test]
fn a_street_is_built_undone_redone_saved_and_walked() {
    let lab = Lab::new();
    let screen = Screen::new();
    let editor = Session::open(&lab, &screen);
    editor.act(&format!("{}, click 1", editor.to_px(WALL_BUTTON)));
    editor.drag([-4.0, -10.0], [4.0, -11.0]);
    editor.place_person(6.0, -4.0);
    editor.drag([6.0, -4.0], [-7.0, -3.0]);
    let built = editor.save();
    let wall = &built["structures"][0];
    assert_eq!([&wall["kind"], &wall["width_m"]], [&json!("wall"), &json!(8.0)], "{built}");
    assert_eq!(place(wall), [0.0, -10.5]);
    // It was grabbed by the head, which is nearer to the camera than the ground is.
    let [x_m, z_m] = place(&built["objects"][0]);
    assert!((x_m + 7.0).abs() <= 0.5 && z_m == -3.0, "{built}");

    editor.act("key ctrl+z");
    assert_eq!(place(&editor.save()["objects"][0]), [6.0, -4.0], "the drag was one step");
    editor.act("key ctrl+z, key ctrl+z");
    assert!(editor.save()["structures"][0].is_null());
    editor.act("key ctrl+y, key ctrl+shift+z, key ctrl+y");
    assert_eq!(editor.save(), built);

    editor.act("key F5");
    wait_for("the walk's dark surround", || {
        (screen.photograph(&editor.window)[(20, 20)].0 == [0; 3]).then_some(())
    });
    editor.act("key Escape");
    editor.wait_for_route();
    screen.act("key ctrl+q");
    editor.program.succeeds();

    lab.run("walk s.json --condition edges --out r --headless");
    let trial = &lab.rows("r/trials.csv")[0];
    assert_eq!([&trial["outcome"], &trial["collisions"]], ["completed", "0"]);
    // Straight lines to the wall's corners and on to the goal's edge, and a little for the body.
    let around_m = 4_f64.hypot(10.0) + 1.0 + 4_f64.hypot(9.0) - 1.0;
    assert!((0.0..0.3).contains(&(number(trial, "optimal_path_m") - around_m)), "{trial:?}");
}

#[test]
fn unsaved_work_survives_a_kill_and_quitting_asks_first() {
    let lab = Lab::new();
    let screen = Screen::new();
    let editor = Session::open(&lab, &screen);
    editor.place_person(3.0, -5.0);
    wait_for("the copy", || {
        let mut files = lab.path("data/phosnav/unsaved").read_dir().unwrap().flatten();
        files.find(|file| file.path().extension().is_some_and(|kind| kind == "json"))
    });
    drop(editor);
    screen.wait_until_closed("editor");

    let mut editor = Session::open(&lab, &screen);
    editor.act("key ctrl+q, sleep 1");
    assert!(editor.program.0.try_wait().unwrap().is_none() && !lab.path("s.json").exists());
    screen.act("key Return");
    editor.program.succeeds();
    assert_eq!(place(&lab.json("s.json")["objects"][0]), [3.0, -5.0]);
}
