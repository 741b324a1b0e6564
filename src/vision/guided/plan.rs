//! The way to go: the best of many walks that someone following a ball could really make.
//!
//! A shortest path is no use, since it turns sharply and late. Each walk here turns gently to a
//! first heading, and later to a second.

use glam::Vec2;
use itertools::iproduct;

use super::Walker;
use super::costs::Costs;

const REPLAN_S: f64 = 0.095;
const STEP_S: f32 = 0.25;
const STEPS: u8 = 22;
/// The walker keeps straight on for this many steps, before reacting.
const REACTION_STEPS: u8 = 2;
/// How fast a walker follows the ball: at full speed, and standing.
const TURN_DEG_PER_S: [f32; 2] = [25.0, 100.0];
const SLOWEST_MPS: f32 = 0.7;
/// Each later step counts this much of the one before, since there is time to plan again.
const DISCOUNT: f32 = 0.93;
/// Per radian, in metres of walking: for changing the last advice, and for pointing further from
/// the goal than a walker will trust.
const CHANGE_COST: f32 = 3.0;
const ASTRAY_COST: f32 = 4.0;
const TRUSTED_DEG: f32 = 40.0;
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
    /// Plans again, if that is due.
    pub fn update(
        &mut self,
        costs: impl FnOnce() -> Costs,
        walker: &Walker,
        target_m: Vec2,
        time_s: f64,
    ) {
        if time_s < self.due_s {
            return;
        }
        self.due_s = time_s + REPLAN_S;
        let (costs, toward) = (costs(), (target_m - walker.at_m).normalize_or(walker.course));
        let last = self.direction.normalize_or(toward);
        let turned = |deg: f32| Vec2::from_angle(deg.to_radians()).rotate(toward);
        let firsts = (-16..=16_i8)
            .map(|step| 4.0 * f32::from(step))
            .chain([-150.0, -120.0, -90.0, -75.0, 75.0, 90.0, 120.0, 150.0, 180.0]);
        let seconds = [-35.0, 0.0, 35.0].map(turned);
        let cost_of = |first_deg: f32| {
            let first = turned(first_deg);
            let walks = iproduct!([7, 11, 16], seconds).map(|(switch, second)| {
                walk(&costs, walker, target_m, |step| if step < switch { first } else { second })
            });
            let advice = CHANGE_COST * last.angle_to(first).abs()
                + ASTRAY_COST * (first_deg.abs() - TRUSTED_DEG).max(0.0).to_radians();
            (advice + walks.fold(f32::INFINITY, f32::min), first)
        };
        let wanted =
            firsts.map(cost_of).min_by(|a, b| a.0.total_cmp(&b.0)).map_or(last, |(_, first)| first);
        self.direction = self.direction.lerp(wanted, SMOOTHING).normalize_or(wanted);
    }
}

/// The cost of a walk that wants a heading at each step, and of the straight way from its end.
fn walk(costs: &Costs, walker: &Walker, target_m: Vec2, wanted: impl Fn(u8) -> Vec2) -> f32 {
    let speed_mps = walker.velocity_mps.length();
    let turn_deg = STEP_S
        * (TURN_DEG_PER_S[1]
            + (TURN_DEG_PER_S[0] - TURN_DEG_PER_S[1]) * (speed_mps / SLOWEST_MPS).min(1.0));
    let (most, step_m) =
        (Vec2::from_angle(turn_deg.to_radians()), STEP_S * speed_mps.clamp(SLOWEST_MPS, 1.1));
    let (mut at_m, mut heading, mut total, mut weight) = (walker.at_m, walker.course, 0.0, 1.0);
    for step in 0..STEPS {
        heading = match wanted(step) {
            _ if step < REACTION_STEPS && speed_mps > SLOWEST_MPS / 2.0 => heading,
            wanted if wanted.dot(heading) >= most.x => wanted,
            wanted => most.with_y(most.y.copysign(heading.perp_dot(wanted))).rotate(heading),
        };
        // Nobody walks on at full speed who wants to go another way.
        at_m += heading * step_m * if heading.dot(wanted(step)) < 0.3 { 0.3 } else { 1.0 };
        total += step_m * (1.0 + weight * costs.at(at_m, STEP_S * f32::from(step + 1)));
        weight *= DISCOUNT;
        if at_m.distance_squared(target_m) < ARRIVED_M * ARRIVED_M {
            break;
        }
    }
    total + at_m.distance(target_m)
}
