//! A headset and an Index controller that the test moves, through Monado's remote driver.

use std::io::Write;
use std::process::{ChildStdin, Stdio};

use glam::{Vec2, Vec3, vec2, vec3};
use phosnav::frame::{Attitude, Pose};
use serde_json::json;

use crate::headset::in_monado;
use crate::screen::Screen;
use crate::support::{Lab, PROGRAM, Running, field, number, wait_for};

/// Passes standard input on to the driver. When that closes, it cuts the link.
const RELAY: &str = r#"exec 3<>/dev/tcp/127.0.0.1/4242 4<&0
    { cat <&4 >&3; kill -9 $(grep -l monado-service /proc/*/comm | cut -d/ -f3); } &
    exec "$@" 2>log"#;

struct Wearer {
    link: ChildStdin,
    head: Pose,
    stick: Vec2,
    presses_b: bool,
}

impl Wearer {
    /// Starts a trial with the wearer seated, away from the room's centre and facing its east.
    fn start(lab: &Lab, screen: &Screen) -> (Self, Running) {
        let mut street = field(30.0);
        street["objects"] = json!([{"class": "pole", "name": "post", "x_m": 1, "z_m": 0}]);
        lab.write("s.json", street);
        let mut command = in_monado(lab);
        command
            .args(["bash", "-c", RELAY, "relay", PROGRAM])
            .args("walk s.json --condition edges --out r --xr".split(' '));
        let mut program = screen.start(
            command
                .env("P_OVERRIDE_ACTIVE_CONFIG", "remote")
                .env("SIMULATED_ENABLE", "0")
                .stdin(Stdio::piped()),
        );
        let head =
            Pose { position_m: vec3(1.0, 1.2, 2.0), rotation: Attitude::level(90.0).rotation() };
        let mut wearer = Self {
            link: program.0.stdin.take().unwrap(),
            head,
            stick: Vec2::ZERO,
            presses_b: false,
        };
        wearer.send();
        wait_for("the start", || lab.rows(SAMPLES).into_iter().nth(3));
        (wearer, program)
    }

    /// One `r_remote_data` of Monado's `r_interface.h`: 376 bytes.
    fn send(&mut self) {
        const HEAD: usize = 104;
        const LEFT_HAND: usize = 136;
        const RIGHT_HAND: usize = 256;
        let mut packet = [0; 376];
        let mut put = |at: usize, bytes: &[u8]| packet[at..][..bytes.len()].copy_from_slice(bytes);
        put(0, b"mndrmt3\0");
        for pose in [HEAD, LEFT_HAND, RIGHT_HAND] {
            put(pose, bytemuck::bytes_of(&self.head.rotation));
            put(pose + 16, bytemuck::bytes_of(&self.head.position_m));
        }
        let (stick, is_active, b) = (RIGHT_HAND + 84, RIGHT_HAND + 105, RIGHT_HAND + 110);
        put(stick, bytemuck::bytes_of(&self.stick));
        put(is_active, &[1]);
        put(b, &[self.presses_b.into()]);
        self.link.write_all(&packet).unwrap();
    }
}

const SAMPLES: &str = "r/anonymous/trial-01/samples.csv";

fn has_event(lab: &Lab, event: &str) -> bool {
    lab.rows("r/anonymous/trial-01/events.csv").iter().any(|row| row["event"] == event)
}

#[test]
#[ignore = "needs root; scripts/test runs it"]
fn steps_collide_a_jump_is_no_walk_the_stick_walks_and_the_button_stops() {
    let (lab, screen) = (Lab::new(), Screen::new());
    let (mut wearer, program) = Wearer::start(&lab, &screen);
    let latest = |column| number(&lab.rows(SAMPLES).pop().unwrap(), column);
    assert!((latest("eye_y_m") - 1.65).abs() < 0.001 && latest("heading_deg").abs() < 0.01);

    // The room's south is the wearer's right, and so the street's east.
    wait_for("the post", || {
        wearer.head.position_m += Vec3::Z * 0.04;
        wearer.send();
        has_event(&lab, "collision").then_some(())
    });
    let before_m = latest("x_m");
    assert!((0.6..0.8).contains(&before_m), "{before_m}");

    wearer.head = Pose { position_m: vec3(-9.0, 1.2, -9.0), ..Pose::default() };
    wearer.send();
    wait_for("the jump", || {
        (has_event(&lab, "recentre") || has_event(&lab, "resume")).then_some(())
    });
    wearer.stick = vec2(-0.6, 0.8);
    wearer.send();
    wait_for("a walk", || (latest("z_m") < -1.6).then_some(()));
    wearer.presses_b = true;
    wearer.send();
    program.succeeds();

    let slope = (latest("x_m") - before_m) / latest("z_m");
    assert!((slope - 0.75).abs() < 0.1 && latest("heading_deg").abs() < 0.01, "{slope}");
    let trial = &lab.rows("r/trials.csv")[0];
    assert_eq!([&trial["outcome"], &trial["collisions"]], ["aborted", "1"]);
    assert!(
        (number(trial, "path_length_m") - before_m + latest("z_m") / 0.8).abs() < 0.3,
        "{trial:?}"
    );
}

#[test]
#[ignore = "needs root; scripts/test runs it"]
fn a_lost_link_leaves_the_rows_and_an_interrupted_trial() {
    let (lab, screen) = (Lab::new(), Screen::new());
    let (wearer, mut program) = Wearer::start(&lab, &screen);
    drop(wearer);
    assert_eq!(
        wait_for("the end", || program.0.try_wait().unwrap()).code(),
        Some(1),
        "{}",
        lab.read("log")
    );
    assert!(lab.read("log").contains("headset"), "{}", lab.read("log"));
    assert_eq!(lab.rows("r/trials.csv")[0]["outcome"], "interrupted");
    assert!(lab.rows(SAMPLES).len() > 3);
}

#[test]
#[ignore = "needs root; scripts/test runs it"]
fn a_turn_that_no_head_could_make_is_a_recentre() {
    let (lab, screen) = (Lab::new(), Screen::new());
    let (mut wearer, _program) = Wearer::start(&lab, &screen);
    // The eyes stay where they are. After a very slow frame, even this turn would be possible.
    let mut heading_deg = 90.0;
    wait_for("the recentre", || {
        heading_deg += 179.0;
        wearer.head.rotation = Attitude::level(heading_deg).rotation();
        wearer.send();
        std::thread::sleep(std::time::Duration::from_millis(800));
        has_event(&lab, "recentre").then_some(())
    });
}
