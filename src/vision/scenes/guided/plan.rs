//! The way to go: the best of many walks that someone following a ball could really make.
//!
//! A shortest path is no use alone, since it turns sharply and late, and knows nothing of what moves.
//! Each walk here turns to a first heading or stands, and later takes the shortest path.

use glam::Vec2;

use super::costs::Costs;
use super::onward::{ARRIVED_M, Onward};
use super::walker::{SLOWEST_MPS, Walker};

const REPLAN_S: f64 = 0.095;
const STEP_S: f32 = 0.25;
const STEPS: u8 = 18;
/// The walker keeps straight on for this many steps, before reacting.
const REACTION_STEPS: u8 = 2;
/// A walk changes to the shortest path at one of these steps.
const SWITCH_STEPS: [u8; 3] = [6, 9, 13];
/// First headings, from the shortest path's, that are tried besides every fourth degree up to 64.
const SHARP_TURNS_DEG: [f32; 9] = [-150.0, -120.0, -90.0, -75.0, 75.0, 90.0, 120.0, 150.0, 180.0];
/// How fast a walker turns after the ball.
const TURN_DEG_PER_S: f32 = 100.0;
const FASTEST_MPS: f32 = 1.1;
/// A meeting at each later step counts this much of one at the step before, since it is less sure.
const DISCOUNT: f32 = 0.93;
/// The way that is left after a walk counts this much, so that no walk puts off its troubles.
const LATER_WEIGHT: f32 = 1.05;
/// The cost of changing the last advice, in metres of walking. It goes by the angle's square, so that
/// the ball drifts freely but seldom changes sides.
const CHANGE_M_PER_RAD2: f32 = 1.5;
/// The cost of pointing away from the shortest path, since not everyone turns as soon as they are told.
const ASTRAY_M_PER_RAD2: f32 = 2.0;
/// Waiting is weighed only if the shortest path would meet something at this cost, in metres.
const THREAT_M: f32 = 2.0;
/// Waiting is preferred by this many metres of walking, since a dodge can go wrong.
const PATIENCE_M: f32 = 0.5;
/// The advice moves by this share of each change.
const SMOOTHING: f32 = 0.6;

#[derive(Debug, Default)]
pub(super) struct Planner {
    /// The way to go now, or once the wait is over.
    pub direction: Vec2,
    /// Whether it is best to stand and let something pass.
    pub is_held_up: bool,
    due_s: f64,
}

/// What a walk does until it changes to the shortest path.
#[derive(Clone, Copy)]
enum Opening {
    Toward(Vec2),
    Standing,
}

/// What a walk costs, in metres of free walking.
struct Price {
    total_m: f32,
    /// The part of the total that is for coming near to things that move.
    meetings_m: f32,
}

/// All that the walks of one plan share.
struct Prospect<'a> {
    costs: &'a Costs,
    onward: Onward,
    walker: &'a Walker,
    target_m: Vec2,
}

impl Planner {
    /// Whether it is time to plan again.
    pub fn is_due(&self, time_s: f64) -> bool {
        time_s >= self.due_s
    }

    /// Plans anew. Standing is weighed only if the walker `can_be_stopped`.
    pub fn plan(
        &mut self,
        costs: &Costs,
        walker: &Walker,
        target_m: Vec2,
        can_be_stopped: bool,
        time_s: f64,
    ) {
        self.due_s = time_s + REPLAN_S;
        let onward = Onward::toward(target_m, walker.at_m, costs);
        let shortest = onward.way_at(walker.at_m).unwrap_or(walker.course);
        let prospect = Prospect { costs, onward, walker, target_m };
        let last_advice = self.direction.normalize_or(shortest);

        let cost_and_heading = |turn_deg: f32| {
            let first = Vec2::from_angle(turn_deg.to_radians()).rotate(shortest);
            let change_m = CHANGE_M_PER_RAD2 * last_advice.angle_to(first).powi(2);
            let astray_m = ASTRAY_M_PER_RAD2 * turn_deg.to_radians().powi(2);
            (change_m + astray_m + prospect.cheapest_m(Opening::Toward(first)), first)
        };
        let gentle_turns_deg = (-16..=16_i8).map(|step| 4.0 * f32::from(step));
        let options = gentle_turns_deg.chain(SHARP_TURNS_DEG).map(cost_and_heading);
        let (walking_m, wanted) =
            options.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are headings");

        let is_threatened = prospect.price(Opening::Standing, 0).meetings_m > THREAT_M;
        self.is_held_up = can_be_stopped
            && is_threatened
            && prospect.cheapest_m(Opening::Standing) < walking_m + PATIENCE_M;
        let wanted = if self.is_held_up { shortest } else { wanted };
        self.direction = self.direction.lerp(wanted, SMOOTHING).normalize_or(wanted);
    }
}

impl Prospect<'_> {
    /// The cost of the cheapest walk with this opening.
    fn cheapest_m(&self, opening: Opening) -> f32 {
        let totals_m = SWITCH_STEPS.map(|switch| self.price(opening, switch).total_m);
        totals_m.into_iter().fold(f32::INFINITY, f32::min)
    }

    /// The cost of a walk that keeps to its opening for `switch` steps, and of the way from its end.
    fn price(&self, opening: Opening, switch: u8) -> Price {
        let speed_mps = self.walker.velocity_mps.length();
        let is_under_way = speed_mps > SLOWEST_MPS / 2.0;
        let step_m = STEP_S * speed_mps.clamp(SLOWEST_MPS, FASTEST_MPS);
        let sharpest_turn = Vec2::from_angle((STEP_S * TURN_DEG_PER_S).to_radians());

        let mut at_m = self.walker.at_m;
        let mut heading = self.walker.course;
        let mut walking_m = 0.0;
        let mut meetings_m = 0.0;
        let mut weight = 1.0;
        for step in 0..STEPS {
            let shortest = || self.onward.way_at(at_m).unwrap_or(heading);
            let (wanted, stands) = match opening {
                Opening::Toward(first) if step < switch => (first, false),
                _ => (shortest(), step < switch),
            };
            let has_reacted = step >= REACTION_STEPS || !is_under_way;
            if has_reacted {
                heading = turned_toward(heading, wanted, sharpest_turn);
            }
            let pace = match heading.dot(wanted) {
                _ if !has_reacted => 1.0,
                _ if stands => 0.0,
                // Nobody walks on at full speed who wants to go another way.
                ..0.3 => 0.1,
                _ => 1.0,
            };
            at_m += heading * step_m * pace;
            walking_m += step_m * (1.0 + pace * self.costs.fixed_at(at_m));
            meetings_m +=
                step_m * weight * self.costs.meeting_at(at_m, STEP_S * f32::from(step + 1));
            weight *= DISCOUNT;
            if at_m.distance_squared(self.target_m) < ARRIVED_M * ARRIVED_M {
                break;
            }
        }
        Price {
            total_m: walking_m + meetings_m + LATER_WEIGHT * self.onward.cost_m(at_m),
            meetings_m,
        }
    }
}

#[inline]
fn turned_toward(heading: Vec2, wanted: Vec2, sharpest_turn: Vec2) -> Vec2 {
    if wanted.dot(heading) >= sharpest_turn.x {
        return wanted;
    }
    let sine = sharpest_turn.y.copysign(heading.perp_dot(wanted));
    sharpest_turn.with_y(sine).rotate(heading)
}
