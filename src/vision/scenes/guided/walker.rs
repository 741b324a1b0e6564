//! The walker, as the camera's poses tell it.

use glam::Vec2;

/// A walker who is slower than this, or has stopped, is taken to be about to go on at this speed.
pub(super) const SLOWEST_MPS: f32 = 0.7;
/// The walker's velocity is smoothed over this time.
const SMOOTHING_S: f32 = 0.3;
/// In the course, the way that the head faces counts as much as walking at this speed.
const FACING_MPS: f32 = 0.15;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Walker {
    pub at_m: Vec2,
    pub velocity_mps: Vec2,
    /// The direction in which the walker is going, or else facing.
    pub course: Vec2,
    /// The direction in which the head points.
    pub facing: Vec2,
}

impl Walker {
    pub fn move_to(&mut self, at_m: Vec2, facing: Vec2, elapsed_s: f32) {
        let latest_mps = (at_m - self.at_m) / elapsed_s;
        let share = 1.0 - (-elapsed_s / SMOOTHING_S).exp();
        self.at_m = at_m;
        self.facing = facing;
        self.velocity_mps = self.velocity_mps.lerp(latest_mps, share);
        // Someone who steps back means to go on forward.
        let goes_forward = self.velocity_mps.dot(facing) > 0.0;
        let forward_mps = self.velocity_mps * f32::from(goes_forward);
        self.course = (forward_mps + FACING_MPS * facing).normalize_or(facing);
    }
}
