//! What an agent does with its legs and its head.

use glam::DVec2;

use crate::frame::{Attitude, ground_direction, wrap_deg};
use crate::world::{Intent, Rules, TICK_S};

/// The fastest turn of the head, which is a brisk one for someone who is walking.
pub const TURN_DEG_PER_S: f64 = 120.0;
/// The fastest raising or lowering of the head.
pub const NOD_DEG_PER_S: f64 = 60.0;
/// The head tilts no further than this from the horizon.
const MOST_PITCH_DEG: f32 = 60.0;

/// What an agent does until its next percept. Each number is from -1 to 1.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Action {
    /// Walking the way that the head faces, in shares of the top speed.
    pub forward: f64,
    /// Stepping to the right, in shares of the top speed.
    pub right: f64,
    /// Turning the head clockwise, in shares of the fastest turn.
    pub turn: f64,
    /// Raising the head, in shares of the fastest nod.
    pub nod: f64,
}

impl Action {
    /// The action with these numbers, in the order of the fields, unless one is out of range.
    pub fn new(numbers: [f64; 4]) -> Option<Self> {
        let [forward, right, turn, nod] = numbers;
        let is_in_range = numbers.iter().all(|number| (-1.0..=1.0).contains(number));
        is_in_range.then_some(Self { forward, right, turn, nod })
    }

    /// Turns the head for one tick, and gives that tick's intent.
    pub(super) fn intent(&self, head: &mut Attitude, rules: &Rules) -> Intent {
        let turned_deg = self.turn * TURN_DEG_PER_S * TICK_S;
        let heading_deg = wrap_deg(f64::from(head.heading_deg) + turned_deg);
        let pitch_deg = head.pitch_deg + (self.nod * NOD_DEG_PER_S * TICK_S) as f32;
        head.heading_deg = heading_deg as f32;
        head.pitch_deg = pitch_deg.clamp(-MOST_PITCH_DEG, MOST_PITCH_DEG);
        let ahead = ground_direction(heading_deg);
        let to_right = ground_direction(heading_deg + 90.0);
        Intent {
            velocity_mps: (ahead * self.forward + to_right * self.right) * rules.speed_mps,
            on_foot_m: DVec2::ZERO,
            eye: rules.standing_eye(*head),
        }
    }
}
