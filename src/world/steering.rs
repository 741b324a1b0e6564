//! What the simulated walkers mean to do in the next step.

use glam::DVec2;

use super::moment::{Intent, Moment, Rules};
use super::scenario::Course;
use super::walker::Stride;
use crate::frame::{Attitude, heading_deg_of, wrap_deg};

const LOOK_AHEAD_M: f64 = 2.0;
const TURN_DEG_PER_S: f64 = 90.0;
/// People walk with the head a little bowed.
const PITCH_DEG: f32 = -5.0;

/// A simulated participant's stride, in the street's directions.
pub fn take_stride(course: &Course, rules: &Rules, stride: &Stride) -> Intent {
    // The walker knows directions only from the way that it faced at the start.
    let first_deg = course.scenario().start.heading_deg;
    let head = Attitude { heading_deg: stride.head.heading_deg + first_deg as f32, ..stride.head };
    let velocity = DVec2::from_angle(first_deg.to_radians()).rotate(stride.velocity);
    Intent {
        velocity_mps: velocity * rules.speed_mps,
        on_foot_m: DVec2::ZERO,
        eye: rules.standing_eye(head),
    }
}

/// What a walker does until `time_s` who follows the optimal path. It sees nothing, so it tests the
/// apparatus.
pub fn follow_route(course: &Course, rules: &Rules, now: &Moment, time_s: f64) -> Intent {
    let route = course.shortest_route();
    let elapsed_s = time_s - now.time_s;
    // Traffic may hold it up, and it must then neither leap nor cut corners.
    let along_m = (time_s * rules.speed_mps)
        .min(now.walked_m + rules.speed_mps * elapsed_s + 0.05)
        .min(route.length_m() + 0.1);
    let heading_deg = f64::from(Attitude::of(now.eye.rotation).heading_deg);
    let wanted_deg =
        heading_deg_of(route.point_at(along_m + LOOK_AHEAD_M) - route.point_at(along_m));
    let reach_deg = TURN_DEG_PER_S * elapsed_s;
    let turn_deg = wrap_deg(wanted_deg - heading_deg).clamp(-reach_deg, reach_deg);
    let head = Attitude {
        heading_deg: (heading_deg + turn_deg) as f32,
        pitch_deg: PITCH_DEG,
        roll_deg: 0.0,
    };
    Intent {
        velocity_mps: DVec2::ZERO,
        on_foot_m: route.point_at(along_m) - now.position_m,
        eye: rules.standing_eye(head),
    }
}
