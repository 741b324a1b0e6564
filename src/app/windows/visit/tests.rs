//! The timing of exposures, on a clock that the tests set.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::direction::{Direction, Input};
use super::presenter::{Effect, Presenter};
use super::session::Session;
use crate::app::game::display::{Content, Showing};
use crate::lab::study::tests::Lab;
use crate::lab::study::{Due, NoteKind};
use crate::lab::tasks::{Cue, DisplayFrame, Exposure, Picture, Script, StimulusError};

/// A display frame in which the participant does nothing.
fn idle(now: Instant) -> Input {
    Input {
        now,
        is_pressed: false,
        moves_right: 0,
        is_stick_centred: true,
        is_walking: false,
        hindrance: None,
        headset_height_m: None,
    }
}

fn press(now: Instant) -> Input {
    Input { is_pressed: true, ..idle(now) }
}

/// Runs frames until one of them has a result.
fn wait_for<T>(mut frame: impl FnMut() -> Option<T>) -> T {
    for _ in 0..10_000 {
        if let Some(result) = frame() {
            return result;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    panic!("no frame had a result");
}

/// Presses for the stimulus that is due, and returns once it is up.
fn put_up(session: &mut Session, now: Instant) {
    let mut input = press(now);
    let direction = wait_for(|| session.advance(&std::mem::replace(&mut input, idle(now))));
    // A card is for both eyes.
    assert!(matches!(direction, Direction::Show(Showing { eye: Some(_), .. })));
}

fn is_blank(direction: Option<Direction>) -> bool {
    matches!(direction, Some(Direction::Show(Showing { content: Content::Black, .. })))
}

#[test]
fn a_press_takes_the_stimulus_down_at_once_and_keeps_its_time_while_a_note_is_saved() {
    let lab = Lab::new();
    let mut session = Session::new(lab.recognition_visit());
    let up = Instant::now();
    put_up(&mut session, up);
    // Nothing can be saved while this is held.
    let folder_lock = session.visit().results.lock().unwrap();
    session.note = "a door slammed".into();
    session.requests.note = Some((NoteKind::Note, None));
    assert!(session.advance(&idle(up + Duration::from_millis(100))).is_none());
    assert!(is_blank(session.advance(&press(up + Duration::from_millis(750)))));
    assert!(session.advance(&press(up + Duration::from_secs(3))).is_none());

    // Closing the window saves both.
    drop(folder_lock);
    drop(session);
    assert!(lab.result("notes.csv").contains("a door slammed"));
    let reply = r#""item": "1_time_s", "after_trial": null, "condition": null, "value": "0.75""#;
    assert!(lab.result("P01/visit.json").contains(reply));
}

#[test]
fn a_stimulus_comes_down_in_the_frame_in_which_its_time_runs_out() {
    let lab = Lab::new();
    let mut session = Session::new(lab.recognition_visit());
    let up = Instant::now();
    put_up(&mut session, up);
    assert!(session.advance(&idle(up + Duration::from_millis(9990))).is_none());
    let later = idle(up + Duration::from_secs(10));
    assert!(is_blank(session.advance(&later)));
    wait_for(|| session.advance(&later));
    assert_eq!(session.visit().due().reply_id().unwrap().item, "1_told_s");
}

/// A script whose pictures take until the test lets go of [`DISK`].
#[derive(Debug)]
struct Slow(Exposure);

static DISK: Mutex<()> = Mutex::new(());

impl Script for Slow {
    fn pictures(&self) -> Result<Vec<Picture>, StimulusError> {
        let _disk = DISK.lock().unwrap();
        self.0.script.pictures()
    }

    fn cue(&self, frame: DisplayFrame) -> Cue {
        self.0.script.cue(frame)
    }
}

#[test]
fn a_slow_disk_holds_up_no_frame_and_the_clock_starts_with_the_picture() {
    let lab = Lab::new();
    let Due::Exposure(exposure) = lab.recognition_visit().due().clone() else { panic!() };
    let script = std::sync::Arc::new(Slow(exposure.clone()));
    let disk = DISK.lock().unwrap();
    let mut presenter = Presenter::new(Exposure { script, ..exposure });
    let pressed = Instant::now();
    assert!(presenter.advance(&idle(pressed), true).is_none());
    drop(disk);

    // An impatient second press does not end it.
    let up = pressed + Duration::from_secs(4);
    assert!(matches!(wait_for(|| presenter.advance(&idle(up), true)), Effect::Show(_)));
    let ending = presenter.advance(&idle(up + Duration::from_millis(500)), true);
    assert!(matches!(ending, Some(Effect::End(reply)) if reply == "0.5"));
}
