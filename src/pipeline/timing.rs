//! When frames are taken and when their percepts are shown.

use std::collections::VecDeque;

use super::{Condition, Stages};
use crate::frame::Stamp;

/// Allows for rounding, when a display frame falls exactly on a deadline.
const SLACK_S: f64 = 1e-9;

/// Takes at most one frame in each period of the update rate.
#[derive(Debug, Clone)]
pub struct Shutter {
    rate_hz: f64,
    next_frame: u64,
}

impl Shutter {
    /// A shutter at the condition's rate.
    pub fn new(condition: &Condition) -> Self {
        Self { rate_hz: condition.update_rate_hz, next_frame: 0 }
    }

    /// Lets time start again from anywhere.
    pub(super) fn rewind(&mut self) {
        self.next_frame = 0;
    }

    /// A stamp, if the period that holds `time_s` has no frame yet.
    pub fn due(&mut self, time_s: f64, display_frame: u64) -> Option<Stamp> {
        let frame = ((time_s + SLACK_S) * self.rate_hz) as u64;
        (frame >= self.next_frame).then(|| {
            self.next_frame = frame + 1;
            Stamp { frame, time_s, display_frame }
        })
    }
}

/// Holds each percept until the display delay has passed since its head pose.
#[derive(Debug, Default)]
pub(super) struct DelayLine {
    delay_s: f64,
    waiting: VecDeque<Stages>,
}

impl DelayLine {
    /// An empty line with the condition's delay.
    pub fn new(condition: &Condition) -> Self {
        Self { delay_s: condition.applied_delay_ms() / 1000.0, waiting: VecDeque::new() }
    }

    /// Drops the percepts that are waiting.
    pub fn clear(&mut self) {
        self.waiting.clear();
    }

    /// Adds a finished percept.
    pub fn push(&mut self, stages: Stages) {
        self.waiting.push_back(stages);
    }

    /// Whether a percept should have been shown in the display frame before, at `previous_s`.
    pub fn is_late(&self, stamp: Stamp, previous_s: f64) -> bool {
        // No percept can be shown in the display frame that took it.
        previous_s > stamp.time_s && is_over(stamp, self.delay_s, previous_s)
    }

    /// The newest percept whose time has come. Older ones are dropped.
    pub fn due(&mut self, time_s: f64) -> Option<Stages> {
        let delay_s = self.delay_s;
        let is_due = |stages: &mut Stages| is_over(stages.percept.stamp, delay_s, time_s);
        std::iter::from_fn(|| self.waiting.pop_front_if(is_due)).last()
    }
}

fn is_over(stamp: Stamp, delay_s: f64, time_s: f64) -> bool {
    stamp.time_s + delay_s <= time_s + SLACK_S
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_faster_display_gives_thirty_frames_a_second_and_a_slower_one_skips_numbers() {
        let frames = |display_hz: u32| {
            let mut shutter = Shutter::new(&Condition::load("edges").unwrap());
            let stamps = (0..display_hz).filter_map(|display_frame| {
                shutter.due(f64::from(display_frame) / f64::from(display_hz), display_frame.into())
            });
            stamps.map(|stamp| stamp.frame).collect::<Vec<_>>()
        };
        for display_hz in [60, 72, 90, 144] {
            assert_eq!(frames(display_hz), Vec::from_iter(0..30));
        }
        assert_eq!(frames(3), [0, 10, 20]);
    }
}
