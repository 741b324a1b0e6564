//! Which ground is road: that which lies a kerb's height below the highest floor that was walked.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};

use super::grid::WrappingGrid;

const GRID: WrappingGrid = WrappingGrid { cell_m: 0.25, side_cells: 128 };
const KERB_M: std::ops::Range<f32> = 0.06..0.24;

#[derive(Debug)]
pub(super) struct Roads {
    /// The cell that each slot last held, and the height of its ground.
    ground_m: Vec<(IVec2, f32)>,
    pavement_m: f32,
}

impl Default for Roads {
    fn default() -> Self {
        Self { ground_m: vec![(IVec2::MAX, 0.0); GRID.slot_count()], pavement_m: f32::MIN }
    }
}

impl Roads {
    pub fn note_floor(&mut self, floor_m: f32) {
        if !self.is_kerb_below_pavement(floor_m) {
            self.pavement_m = floor_m;
        }
    }

    pub fn note_ground(&mut self, point_m: Vec3) {
        let cell = GRID.cell(point_m.xz());
        self.ground_m[GRID.slot(cell)] = (cell, point_m.y);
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
