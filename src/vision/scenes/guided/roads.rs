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
/// The neighbours of a cell that a sweep, row by row, has already passed.
const SWEPT_NEIGHBOURS: [IVec2; 4] =
    [IVec2::new(-1, 0), IVec2::new(-1, -1), IVec2::new(0, -1), IVec2::new(1, -1)];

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

    /// Whether each cell of a square around the walker is on a road, row by row. Ground that has
    /// not been seen is taken to be like the nearest that has, or else a wide road would seem to end
    /// where the picture does.
    pub fn guesses(&self, origin_m: Vec2, cell_m: f32, side_cells: i32) -> Vec<bool> {
        let cells = iproduct!(0..side_cells, 0..side_cells).map(|(y, x)| IVec2::new(x, y));
        let index = |cell: IVec2| (cell.y * side_cells + cell.x) as usize;
        let middle = IVec2::splat(side_cells / 2);
        // For each cell, the nearest whose ground is known, and whether that is road.
        let mut nearest = Vec::from_iter(cells.clone().map(|cell| {
            let is_road = self.is_road(origin_m + cell_m * cell.as_vec2());
            is_road.map_or((middle, self.is_underfoot), |is_road| (cell, is_road))
        }));
        let cells = Vec::from_iter(cells);
        let forward = cells.iter().map(|&cell| (cell, 1));
        let backward = cells.iter().rev().map(|&cell| (cell, -1));
        for (cell, sense) in forward.chain(backward) {
            for step in SWEPT_NEIGHBOURS {
                let neighbour =
                    (cell + sense * step).clamp(IVec2::ZERO, IVec2::splat(side_cells - 1));
                let offered = nearest[index(neighbour)];
                let own = &mut nearest[index(cell)];
                if offered.0.distance_squared(cell) < own.0.distance_squared(cell) {
                    *own = offered;
                }
            }
        }
        nearest.into_iter().map(|(_, is_road)| is_road).collect()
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

    #[test]
    fn a_road_that_was_seen_ahead_runs_on_to_both_sides() {
        let mut roads = Roads::default();
        roads.note_floor(0.12);
        roads.note_ground(Vec3::new(0.0, 0.12, -1.0));
        roads.note_ground(Vec3::new(0.0, 0.0, -2.0));
        // The rows lie from 4 m before the walker to 4 m behind.
        let guesses = roads.guesses(Vec2::splat(-4.0), 1.0, 9);
        assert_eq!(guesses, [[true; 27].as_slice(), &[false; 54]].concat());
    }
}
