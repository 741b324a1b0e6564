//! Where the goal is, from its bearings along the way.

use glam::{Mat2, Vec2};

/// Until the bearings cross, the goal is taken to be this far.
pub(super) const FAR_M: f32 = 30.0;
/// Older bearings fade over this distance, since the nearest goal may change.
const MEMORY_M: f32 = 8.0;
/// The crossing of the bearings is believed only if it lies this near the latest bearing.
const AGREEING_RAD: f32 = 0.1;

/// The least-squares crossing of the lines of sight. Without it, a wall behind the goal would seem
/// to be in the way.
#[derive(Debug)]
pub(super) struct GoalEstimate {
    moments: Mat2,
    /// The right side of the normal equations. It is measured from `origin_m`, so that single
    /// precision is enough.
    sum_m: Vec2,
    /// The walker's last place.
    origin_m: Vec2,
}

impl Default for GoalEstimate {
    fn default() -> Self {
        Self { moments: Mat2::ZERO, sum_m: Vec2::ZERO, origin_m: Vec2::ZERO }
    }
}

impl GoalEstimate {
    /// Adds the bearing after a step, and returns the goal's place along it.
    pub fn update(&mut self, at_m: Vec2, toward: Vec2, step_m: f32) -> Vec2 {
        let kept = (-step_m / MEMORY_M).exp();
        let across = toward.perp();
        let latest = Mat2::from_cols(across * across.x, across * across.y);
        self.sum_m = kept * (self.sum_m - self.moments * (at_m - self.origin_m));
        self.moments = kept * self.moments + step_m * latest;
        self.origin_m = at_m;

        let bearings_cross = self.moments.determinant() > 1e-3;
        let offset_m = bearings_cross.then(|| self.moments.inverse() * self.sum_m);
        let agreeing_m = offset_m.filter(|offset_m| offset_m.angle_to(toward).abs() < AGREEING_RAD);
        let distance_m = agreeing_m.map_or(FAR_M, |offset_m| offset_m.length().min(FAR_M));
        at_m + toward * distance_m
    }
}
