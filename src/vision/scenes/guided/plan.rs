//! The way to go: the best of many walks that someone following a ball could really make.
//!
//! A shortest path is no use, since it turns sharply and late. Each walk here turns gently to a
//! first heading, and later to a second.

use glam::Vec2;
use itertools::iproduct;

use super::costs::Costs;
use super::walker::{SLOWEST_MPS, Walker};

const REPLAN_S: f64 = 0.095;
const STEP_S: f32 = 0.25;
const STEPS: u8 = 22;
/// The walker keeps straight on for this many steps, before reacting.
const REACTION_STEPS: u8 = 2;
/// A walk changes to its second heading at one of these steps.
const SWITCH_STEPS: [u8; 3] = [7, 11, 16];
/// First headings, from the goal's, that are tried besides every fourth degree up to 64.
const SHARP_TURNS_DEG: [f32; 9] = [-150.0, -120.0, -90.0, -75.0, 75.0, 90.0, 120.0, 150.0, 180.0];
/// Second headings, from the goal's.
const SECOND_HEADINGS_DEG: [f32; 3] = [-35.0, 0.0, 35.0];
/// How fast a walker at full speed turns after the ball.
const WALKING_TURN_DEG_PER_S: f32 = 25.0;
/// How fast a walker who stands turns after the ball.
const STANDING_TURN_DEG_PER_S: f32 = 100.0;
const FASTEST_MPS: f32 = 1.1;
/// Each later step counts this much of the one before, since there is time to plan again.
const DISCOUNT: f32 = 0.93;
/// The cost of changing the last advice, in metres of walking.
const CHANGE_COST_PER_RAD: f32 = 3.0;
/// A walker does not trust a ball that points further from the goal than this.
const TRUSTED_DEG: f32 = 40.0;
/// The cost of pointing beyond [`TRUSTED_DEG`], in metres of walking.
const ASTRAY_COST_PER_RAD: f32 = 4.0;
const ARRIVED_M: f32 = 0.8;
/// The advice moves by this share of each change.
const SMOOTHING: f32 = 0.6;

#[derive(Debug, Default)]
pub(super) struct Planner {
    /// The way to go now.
    pub direction: Vec2,
    due_s: f64,
}

impl Planner {
    /// Whether it is time to plan again.
    pub fn is_due(&self, time_s: f64) -> bool {
        time_s >= self.due_s
    }

    pub fn plan(&mut self, costs: &Costs, walker: &Walker, target_m: Vec2, time_s: f64) {
        self.due_s = time_s + REPLAN_S;
        let toward_target = (target_m - walker.at_m).normalize_or(walker.course);
        let last_advice = self.direction.normalize_or(toward_target);
        let turned = |deg: f32| Vec2::from_angle(deg.to_radians()).rotate(toward_target);
        let seconds = SECOND_HEADINGS_DEG.map(turned);
        let cost_and_heading = |first_deg: f32| {
            let first = turned(first_deg);
            let walk_costs = iproduct!(SWITCH_STEPS, seconds).map(|(switch, second)| {
                let wanted_at = |step| if step < switch { first } else { second };
                cost_of_walk(costs, walker, target_m, wanted_at)
            });
            let change_rad = last_advice.angle_to(first).abs();
            let astray_rad = (first_deg.abs() - TRUSTED_DEG).max(0.0).to_radians();
            let advice_cost = CHANGE_COST_PER_RAD * change_rad + ASTRAY_COST_PER_RAD * astray_rad;
            (advice_cost + walk_costs.fold(f32::INFINITY, f32::min), first)
        };
        let gentle_turns_deg = (-16..=16_i8).map(|step| 4.0 * f32::from(step));
        let options = gentle_turns_deg.chain(SHARP_TURNS_DEG).map(cost_and_heading);
        let cheapest = options.min_by(|a, b| a.0.total_cmp(&b.0));
        let wanted = cheapest.map_or(last_advice, |(_, heading)| heading);
        self.direction = self.direction.lerp(wanted, SMOOTHING).normalize_or(wanted);
    }
}

/// The cost of a walk that wants a heading at each step, and of the straight way from its end.
fn cost_of_walk(
    costs: &Costs,
    walker: &Walker,
    target_m: Vec2,
    wanted_at: impl Fn(u8) -> Vec2,
) -> f32 {
    let speed_mps = walker.velocity_mps.length();
    let is_under_way = speed_mps > SLOWEST_MPS / 2.0;
    let step_m = STEP_S * speed_mps.clamp(SLOWEST_MPS, FASTEST_MPS);
    let sharpest_turn = sharpest_turn(speed_mps);

    let mut at_m = walker.at_m;
    let mut heading = walker.course;
    let mut total = 0.0;
    let mut weight = 1.0;
    for step in 0..STEPS {
        let wanted = wanted_at(step);
        if step >= REACTION_STEPS || !is_under_way {
            heading = turned_toward(heading, wanted, sharpest_turn);
        }
        // Nobody walks on at full speed who wants to go another way.
        let pace = if heading.dot(wanted) < 0.3 { 0.3 } else { 1.0 };
        at_m += heading * step_m * pace;
        total += step_m * (1.0 + weight * costs.at(at_m, STEP_S * f32::from(step + 1)));
        weight *= DISCOUNT;
        if at_m.distance_squared(target_m) < ARRIVED_M * ARRIVED_M {
            break;
        }
    }
    total + at_m.distance(target_m)
}

/// The cosine and the sine of the most that a walker turns in one step.
fn sharpest_turn(speed_mps: f32) -> Vec2 {
    let walking_share = (speed_mps / SLOWEST_MPS).min(1.0);
    let turn_deg_per_s = STANDING_TURN_DEG_PER_S
        + (WALKING_TURN_DEG_PER_S - STANDING_TURN_DEG_PER_S) * walking_share;
    Vec2::from_angle((STEP_S * turn_deg_per_s).to_radians())
}

#[inline]
fn turned_toward(heading: Vec2, wanted: Vec2, sharpest_turn: Vec2) -> Vec2 {
    if wanted.dot(heading) >= sharpest_turn.x {
        return wanted;
    }
    let sine = sharpest_turn.y.copysign(heading.perp_dot(wanted));
    sharpest_turn.with_y(sine).rotate(heading)
}
