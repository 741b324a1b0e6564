//! From a tracked head in a room to a body in the street.

use glam::{DVec2, Quat, Vec3, Vec3Swizzles};

use crate::frame::{Attitude, Pose};

/// From between the eyes to the point that a head turns about, in head space.
pub const NECK_M: Vec3 = Vec3::new(0.0, -0.075, 0.08);
/// The neck sways this far before the body follows, so that tremor is not distance walked.
const SWAY_M: f32 = 0.04;

/// No head moves or turns faster. A quick glance peaks at some 700 degrees a second.
const FASTEST_MPS: f64 = 4.0;
const FASTEST_DEG_PER_S: f64 = 900.0;
/// Tracking can correct itself by this much from one frame to the next.
const CORRECTION_M: f64 = 0.15;
const CORRECTION_DEG: f64 = 5.0;

/// Ties the room to the street. Steps in the room move the body; turning the head does not.
#[derive(Debug, Clone)]
pub struct Rig {
    neck_m: Vec3,
    street_from_room: Quat,
    /// The point of the room that is at the body's feet.
    feet_m: Vec3,
    latest: Pose,
}

impl Rig {
    /// Makes the head, wherever it is, face `heading_deg` with its eyes at `eye_height_m`.
    pub fn calibrated(head: Pose, neck_m: Vec3, heading_deg: f64, eye_height_m: f64) -> Self {
        let turn_deg = heading_deg as f32 - Attitude::of(head.rotation).heading_deg;
        let feet_m =
            head.position_m + head.rotation * neck_m - Vec3::Y * (eye_height_m as f32 + neck_m.y);
        Self {
            neck_m,
            street_from_room: Attitude::level(turn_deg).rotation(),
            feet_m,
            latest: head,
        }
    }

    /// Follows the head, and returns the step (x, z) that this makes in the street.
    pub fn follow(&mut self, head: Pose) -> DVec2 {
        self.latest = head;
        let lean_m = (head.position_m + head.rotation * self.neck_m - self.feet_m).with_y(0.0);
        let step_m = lean_m - lean_m.clamp_length_max(SWAY_M);
        self.feet_m += step_m;
        (self.street_from_room * step_m).xz().as_dvec2()
    }

    /// Carries on after a pause from the same place and heading. The floor stays where it was,
    /// since the pause may have begun while the headset was being lifted off.
    pub fn resume(&mut self, head: Pose) {
        let floor_m = self.feet_m.y;
        self.recentre(head);
        self.feet_m.y = floor_m;
    }

    /// Takes the head's new pose for the old one, when the room's origin has moved.
    pub fn recentre(&mut self, head: Pose) {
        let [old_deg, new_deg] =
            [self.latest, head].map(|pose| Attitude::of(pose.rotation).heading_deg);
        let new_from_old = Attitude::level(new_deg - old_deg).rotation();
        let [old_m, new_m] =
            [self.latest, head].map(|pose| pose.position_m + pose.rotation * self.neck_m);
        self.feet_m = new_m + new_from_old * (self.feet_m - old_m);
        self.street_from_room *= new_from_old.inverse();
        self.latest = head;
    }

    /// Whether no head could have got there from its last pose in `elapsed_s`.
    pub fn is_jump(&self, head: Pose, elapsed_s: f64) -> bool {
        let moved_m = f64::from(head.position_m.distance(self.latest.position_m));
        // The turn about the vertical. Unlike a change of heading, it is small for a head that
        // passes through straight down.
        let turn = head.rotation * self.latest.rotation.inverse();
        let yaw_deg = f64::from(2.0 * turn.y.abs().atan2(turn.w.abs()).to_degrees());
        moved_m > CORRECTION_M + FASTEST_MPS * elapsed_s
            || yaw_deg > CORRECTION_DEG + FASTEST_DEG_PER_S * elapsed_s
    }

    /// Takes a pose in the room to the street's axes, measured from the body's feet.
    pub fn feet_from_room(&self) -> Pose {
        Pose { position_m: self.street_from_room * -self.feet_m, rotation: self.street_from_room }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A head whose neck is at `neck_m`.
    fn head(neck_m: Vec3, heading_deg: f32, pitch_deg: f32) -> Pose {
        let rotation = Attitude { heading_deg, pitch_deg, roll_deg: 0.0 }.rotation();
        Pose { position_m: neck_m - rotation * NECK_M, rotation }
    }

    const SEATED_M: Vec3 = Vec3::new(2.0, 1.1, 3.0);

    #[test]
    fn a_seated_head_that_looks_down_is_calibrated_to_standing_height() {
        let rig = Rig::calibrated(head(SEATED_M, 30.0, -40.0), NECK_M, 90.0, 1.65);
        let eye = rig.feet_from_room() * head(SEATED_M, 30.0, 0.0);
        assert!((eye.position_m.y - 1.65).abs() < 1e-5);
        assert!((Attitude::of(eye.rotation).heading_deg - 90.0).abs() < 1e-3);
    }

    #[test]
    fn scanning_is_not_walking_but_a_step_is() {
        let mut rig = Rig::calibrated(head(SEATED_M, 0.0, 0.0), NECK_M, 90.0, 1.65);
        assert_eq!(rig.follow(head(SEATED_M, 120.0, -30.0)), DVec2::ZERO);
        let step_m = rig.follow(head(SEATED_M + Vec3::NEG_Z, 0.0, 0.0));
        assert!(step_m.abs_diff_eq(DVec2::X * f64::from(1.0 - SWAY_M), 1e-5), "{step_m}");
    }

    #[test]
    fn an_impossible_turn_is_a_jump_but_a_quick_glance_and_a_deep_bow_are_not() {
        let is_jump =
            |from: Pose, to| Rig::calibrated(from, NECK_M, 0.0, 1.65).is_jump(to, 1.0 / 90.0);
        let ahead = head(SEATED_M, 170.0, -20.0);
        assert!(is_jump(ahead, head(SEATED_M, -160.0, -20.0)));
        assert!(!is_jump(ahead, head(SEATED_M, 178.0, -20.0)));
        assert!(!is_jump(head(SEATED_M, 0.0, -88.0), head(SEATED_M, 0.0, -92.0)));
    }

    #[test]
    fn a_recentred_headset_neither_moves_nor_turns() {
        let (before, after) = (head(SEATED_M, 50.0, -10.0), head(Vec3::ZERO, 0.0, -10.0));
        let mut rig = Rig::calibrated(before, NECK_M, 200.0, 1.65);
        let eye = rig.feet_from_room() * before;
        assert!(rig.is_jump(after, 0.011));
        rig.recentre(after);
        assert_eq!(rig.follow(after), DVec2::ZERO);
        let same = rig.feet_from_room() * after;
        assert!(
            same.position_m.abs_diff_eq(eye.position_m, 1e-5)
                && same.rotation.dot(eye.rotation).abs() > 0.99999
        );
    }
}
