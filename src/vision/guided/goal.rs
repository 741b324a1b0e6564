//! Where the goal is, from its bearings along the way.

use glam::{Mat2, Vec2};

/// Until the bearings cross, the goal is taken to be this far.
pub(super) const FAR_M: f32 = 30.0;
/// Older bearings fade over this distance, since the nearest goal may change.
const MEMORY_M: f32 = 8.0;

/// The least-squares crossing of the lines of sight. Without it, a wall behind the goal would seem
/// to be in the way.
#[derive(Debug)]
pub(super) struct GoalEstimate {
    moments: Mat2,
    /// About the walker's last place, which keeps single precision enough.
    sum_m: Vec2,
    from_m: Vec2,
}

impl Default for GoalEstimate {
    fn default() -> Self {
        Self { moments: Mat2::ZERO, sum_m: Vec2::ZERO, from_m: Vec2::ZERO }
    }
}

impl GoalEstimate {
    /// Adds the bearing after a step, and returns the goal's place along it.
    pub fn update(&mut self, at_m: Vec2, toward: Vec2, step_m: f32) -> Vec2 {
        let (across, kept) = (toward.perp(), (-step_m / MEMORY_M).exp());
        self.sum_m = kept * (self.sum_m - self.moments * (at_m - self.from_m));
        self.moments =
            kept * self.moments + step_m * Mat2::from_cols(across * across.x, across * across.y);
        self.from_m = at_m;
        let offset_m =
            (self.moments.determinant() > 1e-3).then(|| self.moments.inverse() * self.sum_m);
        let agreeing = offset_m.filter(|offset_m| offset_m.angle_to(toward).abs() < 0.1);
        at_m + toward * agreeing.map_or(FAR_M, |offset_m| offset_m.length().min(FAR_M))
    }
}
