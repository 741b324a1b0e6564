//! A live trial from its start signal on: its clock, its pauses, and the head that moves its body.

use std::collections::VecDeque;
use std::time::Instant;

use crate::app::game::controls::{Controls, Head};
use crate::app::game::display::Submitted;
use crate::frame::{Attitude, ground_direction};
use crate::lab::record::{EventKind, FrameRow, Outcome, Walker};
use crate::lab::trial::{Motion, Rig, Trial, follow_route};

/// A display frame that takes longer counts as a pause, since the participant could see nothing.
const FROZEN_S: f64 = 0.5;
/// No percept is shown more display frames than this after its pose.
const REMEMBERED_FRAMES: usize = 1 << 14;

/// A display frame, on both clocks.
#[derive(Clone, Copy)]
struct Moment {
    read_at: Instant,
    clock_s: f64,
}

pub(super) struct Walk {
    pub trial: Trial,
    /// The percept that the last frame brought, whose latency is known once that is submitted.
    pub unsubmitted: Option<FrameRow>,
    rig: Rig,
    /// The last display frame, unless the clock was stopped then.
    last: Option<Moment>,
    /// When each recent frame's pose was read, without pauses and the newest first. Latency is
    /// measured on these, since a headset's clock is only a prediction.
    reads_s: VecDeque<f64>,
    is_paused: bool,
}

impl Walk {
    pub fn new(trial: Trial, rig: Rig) -> Self {
        let reads_s = VecDeque::from([0.0]);
        Self { trial, unsubmitted: None, rig, last: None, reads_s, is_paused: false }
    }

    pub fn record_latency(&mut self, submitted: &Submitted) {
        if let Some(row) = self.unsubmitted.take()
            && let Some(last) = self.last
            && let Some(submitted_at) = submitted.at().filter(|&at| at > last.read_at)
            && let Some(captured_s) = self.reads_s.get(row.display_frames as usize)
        {
            let waited_s = self.reads_s[0] - captured_s;
            self.trial.shown(row, waited_s + (submitted_at - last.read_at).as_secs_f64());
        }
    }

    pub fn pause(&mut self, reason: &str) {
        if !self.is_paused {
            self.is_paused = true;
            self.last = None;
            self.trial.log(EventKind::Pause, reason);
        }
    }

    pub fn resume(&mut self, head: &Head) {
        let frozen_s = self.last.map_or(0.0, |last| head.clock_s - last.clock_s);
        if frozen_s > FROZEN_S {
            self.pause(&format!("the display froze for {frozen_s:.1} s"));
        }
        if self.is_paused {
            self.is_paused = false;
            self.trial.log(EventKind::Resume, "");
            self.rig.resume(head.pose);
        }
    }

    /// Moves the trial on to this display frame.
    pub fn advance(&mut self, controls: &Controls, head: &Head) -> Option<Outcome> {
        let elapsed_s = self.tick(head)?;
        let time_s = self.trial.time_s() + elapsed_s;
        if let Some(period_s) = head.display_period_s {
            self.trial.timings.add_display_frame(time_s, elapsed_s, period_s);
        }
        if self.trial.spec.walker == Walker::Route {
            return self.trial.advance(time_s, &follow_route(&self.trial, time_s));
        }
        // A mouse can turn faster than any head.
        let has_jumped = head.headset.is_some() && self.rig.is_jump(head.pose, elapsed_s);
        if head.was_recentred || has_jumped {
            self.rig.recentre(head.pose);
            self.trial.log(EventKind::Recentre, "");
        }
        let settings = &self.trial.spec.settings;
        let step_m = self.rig.follow(head.pose);
        let eye = self.rig.feet_from_room() * head.seeing_eye(Some(settings.eye));
        let ahead = ground_direction(Attitude::of(eye.rotation).heading_deg.into());
        let stick_mps = controls.walk.as_dvec2() * settings.speed_mps;
        let velocity_mps = ahead * stick_mps.y + ahead.perp() * stick_mps.x;
        self.trial.advance(time_s, &Motion { velocity_mps, step_m, eye })
    }

    /// Notes a display frame, and returns the time since the last unless the clock was stopped.
    fn tick(&mut self, head: &Head) -> Option<f64> {
        let last = self.last.replace(Moment { read_at: head.read_at, clock_s: head.clock_s });
        let since_read_s = last.map_or(0.0, |last| (head.read_at - last.read_at).as_secs_f64());
        self.reads_s.push_front(self.reads_s[0] + since_read_s);
        self.reads_s.truncate(REMEMBERED_FRAMES);
        Some(head.clock_s - last?.clock_s)
    }
}
