//! The simulated walkers in a trial.

use glam::{DVec2, Vec3};

use super::{Motion, Trial};
use crate::frame::{Attitude, Pose, heading_deg_of, wrap_deg};
use crate::world::walker::{PerceptWalker, Senses};

const LOOK_AHEAD_M: f64 = 2.0;
const TURN_DEG_PER_S: f64 = 90.0;
/// People walk with the head a little bowed.
const PITCH_DEG: f32 = -5.0;

/// What the simulated participant does until `time_s`. This is all that passes between it and the trial.
pub fn follow_percepts(
    trial: &Trial,
    time_s: f64,
    walker: &mut PerceptWalker,
    window: Option<&image::RgbaImage>,
) -> Motion {
    let (settings, first_deg) =
        (&trial.spec.settings, trial.spec.course.scenario().start.heading_deg);
    let goal_bearing_deg =
        (settings.goal_tick || settings.goal_sound).then(|| trial.goal_bearing_deg());
    let stride = walker.stride(&Senses {
        time_s,
        window,
        goal_bearing_deg,
        is_touching: trial.contacts.is_touching,
    });
    let head = Attitude { heading_deg: stride.head.heading_deg + first_deg as f32, ..stride.head };
    Motion {
        velocity_mps: DVec2::from_angle(first_deg.to_radians()).rotate(stride.velocity)
            * settings.speed_mps,
        step_m: DVec2::ZERO,
        eye: Pose { position_m: Vec3::Y * settings.eye_height_m as f32, rotation: head.rotation() },
    }
}

/// What a walker does until `time_s` who follows the optimal path. It sees nothing, so it tests the
/// apparatus.
pub fn follow_route(trial: &Trial, time_s: f64) -> Motion {
    let (route, settings) = (trial.spec.course.shortest_route(), &trial.spec.settings);
    // Traffic may hold it up, and it must then neither leap nor cut corners.
    let along_m = (time_s * settings.speed_mps)
        .min(trial.odometer.length_m + settings.speed_mps * (time_s - trial.time_s()) + 0.05);
    let along_m = along_m.min(route.length_m() + 0.1);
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
