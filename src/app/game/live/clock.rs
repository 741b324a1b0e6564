//! A live trial's two clocks. The walk keeps the display's, and latency is measured on the wall's,
//! since a headset's clock is only a prediction.

use std::collections::VecDeque;
use std::time::Instant;

use crate::app::game::head::TrackedHead;

/// No percept is shown more display frames than this after its pose.
const REMEMBERED_FRAMES: usize = 1 << 14;

/// A display frame, on both clocks.
#[derive(Clone, Copy)]
struct Reading {
    read_at: Instant,
    clock_s: f64,
}

/// The display frames since the start signal.
#[derive(Default)]
pub(super) struct Clock {
    /// The last display frame, unless the clock has been stopped since.
    last: Option<Reading>,
    /// The wall time before each recent frame, without pauses and the newest first.
    gaps_s: VecDeque<f64>,
}

impl Clock {
    /// The time from now to the next frame does not count.
    pub fn stop(&mut self) {
        self.last = None;
    }

    /// The time since the last frame, unless the clock was stopped.
    pub fn elapsed_s(&self, head: &TrackedHead) -> Option<f64> {
        Some(head.clock_s - self.last?.clock_s)
    }

    /// Notes a display frame, and returns the time since the last unless the clock was stopped.
    pub fn note_frame(&mut self, head: &TrackedHead) -> Option<f64> {
        let elapsed_s = self.elapsed_s(head);
        let gap_s = self.last.map_or(0.0, |last| (head.read_at - last.read_at).as_secs_f64());
        self.last = Some(Reading { read_at: head.read_at, clock_s: head.clock_s });
        self.gaps_s.push_front(gap_s);
        self.gaps_s.truncate(REMEMBERED_FRAMES);
        elapsed_s
    }

    /// The wall time from reading a percept's pose to submitting the last display frame, which showed
    /// it `frames_before` frames later. Pauses are left out. There is none if that frame was not submitted.
    pub fn latency_s(&self, frames_before: u64, submitted_at: Instant) -> Option<f64> {
        let submitting = submitted_at.checked_duration_since(self.last?.read_at)?;
        let waited_s: f64 = self.gaps_s.iter().take(frames_before as usize).sum();
        Some(waited_s + submitting.as_secs_f64())
    }
}
