//! Which ground is road: that which lies a kerb's height below the highest floor that was walked.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use itertools::iproduct;

use super::evidence::sampling_px;
use super::grid::WrappingGrid;
use crate::frame::ROAD;
use crate::vision::perception::Perception;
use crate::vision::posed::PosedFrame;

const GRID: WrappingGrid = WrappingGrid { cell_m: 0.25, side_cells: 128 };
const KERB_M: std::ops::Range<f32> = 0.06..0.24;
const RANGE_M: f32 = 12.0;
/// The share of the picture that must be named a road for there to be one.
const LEAST_ROAD: f32 = 0.04;
/// Low ground is taken to carry cars for this long after the ground's source has named a road.
const NAMED_FOR_S: f64 = 5.0;

#[derive(Debug)]
pub(super) struct Roads {
    /// The cell that each slot last held, and the height of its ground.
    ground_m: Vec<(IVec2, f32)>,
    pavement_m: f32,
    /// Whether the last seen ground that the walker stood on was road.
    is_underfoot: bool,
    /// When the ground's source last named much of the picture a road.
    named_s: f64,
}

impl Default for Roads {
    fn default() -> Self {
        Self {
            ground_m: vec![(IVec2::MAX, 0.0); GRID.slot_count()],
            pavement_m: f32::MIN,
            is_underfoot: false,
            named_s: f64::MIN,
        }
    }
}

impl Roads {
    /// Takes in a frame's ground.
    pub fn update(&mut self, posed: &PosedFrame, seen: &Perception, floor_m: f32, time_s: f64) {
        self.note_floor(floor_m);
        let step_px = sampling_px(posed);
        let (width, height) = posed.depth_m.dimensions();
        let across = (0..width).step_by(step_px.div_ceil(3) as usize);
        let mut sample_count = 0_u32;
        let mut road_count = 0_u32;
        for (y, x) in iproduct!((0..height).step_by(step_px as usize), across) {
            let [level] = seen.walkable[(x, y)].0;
            sample_count += 1;
            road_count += u32::from(level == ROAD);
            if level != 0 && posed.depth_m[(x, y)].0[0] < RANGE_M {
                self.note_ground(posed.point_m(x, y));
            }
        }
        if road_count as f32 > LEAST_ROAD * sample_count as f32 {
            self.named_s = time_s;
        }
        self.is_underfoot = self.is_road(posed.standing_at_m()).unwrap_or(self.is_underfoot);
    }

    fn note_floor(&mut self, floor_m: f32) {
        if !self.is_kerb_below_pavement(floor_m) {
            self.pavement_m = floor_m;
        }
    }

    fn note_ground(&mut self, point_m: Vec3) {
        let cell = GRID.cell(point_m.xz());
        self.ground_m[GRID.slot(cell)] = (cell, point_m.y);
    }

    /// Whether the low ground nearby is for cars, and not just a step down.
    pub fn has_carriageway(&self, time_s: f64) -> bool {
        time_s - self.named_s < NAMED_FOR_S
    }

    /// Whether the walker stands on a road.
    pub fn is_underfoot(&self) -> bool {
        self.is_underfoot
    }

    /// Whether a place is on a road, or nothing if its ground has not been seen.
    pub fn is_road(&self, at_m: Vec2) -> Option<bool> {
        let cell = GRID.cell(at_m);
        let (seen_cell, height_m) = self.ground_m[GRID.slot(cell)];
        (seen_cell == cell).then(|| self.is_kerb_below_pavement(height_m))
    }

    fn is_kerb_below_pavement(&self, height_m: f32) -> bool {
        KERB_M.contains(&(self.pavement_m - height_m))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ground_a_kerb_below_the_pavement_stays_road_after_stepping_down() {
        let mut roads = Roads::default();
        roads.note_floor(0.12);
        roads.note_floor(0.0);
        roads.note_ground(Vec3::new(-5.0, 0.12, 0.0));
        roads.note_ground(Vec3::ZERO);
        assert_eq!(roads.is_road(Vec2::X * -5.0), Some(false));
        assert_eq!(roads.is_road(Vec2::ZERO), Some(true));
        assert_eq!(roads.is_road(Vec2::X * 32.0), None, "it shares its slot with the origin");
    }
}
