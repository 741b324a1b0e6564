//! A simulated walker that follows the optimal path. It sees nothing, so it tests the apparatus.

use glam::{DVec2, Vec3};

use super::{Motion, Trial};
use crate::frame::{Attitude, Pose, heading_deg_of, wrap_deg};

const LOOK_AHEAD_M: f64 = 2.0;
const TURN_DEG_PER_S: f64 = 90.0;
/// People walk with the head a little bowed.
const PITCH_DEG: f32 = -5.0;

/// What it does from the trial's present time until `time_s`.
pub fn follow_route(trial: &Trial, time_s: f64) -> Motion {
    let (route, settings) = (trial.spec.course.shortest_route(), &trial.spec.settings);
    let along_m = time_s * settings.speed_mps;
    let heading_deg = f64::from(Attitude::of(trial.eye().rotation).heading_deg);
    let wanted_deg =
        heading_deg_of(route.point_at(along_m + LOOK_AHEAD_M) - route.point_at(along_m));
    let reach_deg = TURN_DEG_PER_S * (time_s - trial.time_s());
    let heading_deg =
        (heading_deg + wrap_deg(wanted_deg - heading_deg).clamp(-reach_deg, reach_deg)) as f32;
    Motion {
        velocity_mps: DVec2::ZERO,
        step_m: route.point_at(along_m) - trial.position_m(),
        eye: Pose {
            position_m: Vec3::Y * settings.eye_height_m as f32,
            rotation: Attitude { heading_deg, pitch_deg: PITCH_DEG, roll_deg: 0.0 }.rotation(),
        },
    }
}
