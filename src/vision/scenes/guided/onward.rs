//! What the rest of the way costs from each place around the walker, past all that stays in its place.
//!
//! This is the eikonal equation, solved by fast sweeping (Zhao 2005, Math. Comp. 74:603). Unlike a
//! search among neighbouring cells, it favours no direction.

use glam::{IVec2, Vec2};
use itertools::{Either, iproduct};

use super::costs::{self, Costs};

/// Each cell covers this many of the costs' along each side.
const COARSENESS: i32 = 2;
const CELL_M: f32 = COARSENESS as f32 * costs::CELL_M;
const SIDE_CELLS: i32 = costs::SIDE_CELLS / COARSENESS;
/// Each round sweeps in four directions, and follows a way round one more corner at least.
const ROUNDS: usize = 2;
/// The way may leave the map where that is at most this much further from the target than the
/// walker is. Otherwise the way past a wide barrier would always be back, and round by the unknown.
const SETBACK_M: f32 = 1.0;
/// No place costs more than this here, though a walk pays more. So where all is barred, the way leads
/// up to the barrier and along it, which may show an opening, but not into it.
const DEAREST_COST: f32 = 25.0;
/// The target is reached within this distance.
pub(super) const ARRIVED_M: f32 = 0.8;
/// The cost from a cell that no sweep has reached. It is finite, so that differences are.
const UNREACHED_M: f32 = 1e4;

pub(super) struct Onward {
    /// The cost from each cell, in metres of free walking, row by row.
    costs_m: Vec<f32>,
    /// The middle of the first cell.
    origin_m: Vec2,
}

impl Onward {
    /// Beyond the map, the way to the target is taken to be straight and free.
    pub fn toward(target_m: Vec2, walker_m: Vec2, costs: &Costs) -> Self {
        let origin_m = costs.origin_m + costs::CELL_M / 2.0;
        let furthest_m = walker_m.distance(target_m) + SETBACK_M;
        let mut crossings_m = Vec::new();
        let mut costs_m = Vec::new();
        for (y, x) in iproduct!(0..SIDE_CELLS, 0..SIDE_CELLS) {
            let cell = IVec2::new(x, y);
            // The cheapest part counts, so that a gap which just fits the body stays open.
            let parts = iproduct!(0..COARSENESS, 0..COARSENESS);
            let own = parts.map(|part| costs.of_cell(COARSENESS * cell + IVec2::from(part)));
            crossings_m.push(CELL_M * (1.0 + own.fold(DEAREST_COST, f32::min)));

            let straight_m = target_m.distance(origin_m + CELL_M * cell.as_vec2());
            let is_rim = cell.min_element() == 0 || cell.max_element() == SIDE_CELLS - 1;
            let is_end = straight_m < ARRIVED_M || (is_rim && straight_m < furthest_m);
            costs_m.push(if is_end { straight_m } else { UNREACHED_M });
        }
        let mut onward = Self { costs_m, origin_m };
        for (_, goes_down, goes_right) in iproduct!(0..ROUNDS, [true, false], [true, false]) {
            for (y, x) in iproduct!(sweep(goes_down), sweep(goes_right)) {
                let cell = IVec2::new(x, y);
                onward.lower(cell, crossings_m[index(cell)]);
            }
        }
        onward
    }

    /// The cost from a place, in metres of free walking.
    pub fn cost_m(&self, at_m: Vec2) -> f32 {
        let ([[a, b], [c, d]], share) = self.corners_m(at_m);
        let [above_m, below_m] = [a + (b - a) * share.x, c + (d - c) * share.x];
        above_m + (below_m - above_m) * share.y
    }

    /// The direction in which the cost falls the fastest, unless it is level.
    pub fn way_at(&self, at_m: Vec2) -> Option<Vec2> {
        let ([[a, b], [c, d]], share) = self.corners_m(at_m);
        let rightward_m = (a - b) + ((c - d) - (a - b)) * share.y;
        let downward_m = (a - c) + ((b - d) - (a - c)) * share.x;
        Vec2::new(rightward_m, downward_m).try_normalize()
    }

    /// The costs from the four cells around a place, by rows, and where it lies among them.
    fn corners_m(&self, at_m: Vec2) -> ([[f32; 2]; 2], Vec2) {
        // The rim is left out, since most of it is never reached.
        let last = Vec2::splat(SIDE_CELLS as f32 - 2.001);
        let place = ((at_m - self.origin_m) / CELL_M).clamp(Vec2::ONE, last);
        let first = place.as_ivec2();
        let row_m = |y| [0, 1].map(|x| self.costs_m[index(first + IVec2::new(x, y))]);
        ([row_m(0), row_m(1)], place - first.as_vec2())
    }

    /// Lowers a cell's cost to that of a front which comes from its cheapest neighbours.
    fn lower(&mut self, cell: IVec2, crossing_m: f32) {
        let cheaper_m =
            |step: IVec2| self.costs_m[index(cell - step)].min(self.costs_m[index(cell + step)]);
        let [beside_m, along_m] = IVec2::AXES.map(cheaper_m);
        let apart_m = (beside_m - along_m).abs();
        let reached_m = if apart_m >= crossing_m {
            beside_m.min(along_m) + crossing_m
        } else {
            (beside_m + along_m + (2.0 * crossing_m.powi(2) - apart_m.powi(2)).sqrt()) / 2.0
        };
        let own_m = &mut self.costs_m[index(cell)];
        *own_m = own_m.min(reached_m);
    }
}

fn index(cell: IVec2) -> usize {
    (cell.y * SIDE_CELLS + cell.x) as usize
}

/// The rows or the columns within the rim, in one direction or the other.
fn sweep(is_rising: bool) -> impl Iterator<Item = i32> + Clone {
    let inner = 1..SIDE_CELLS - 1;
    if is_rising { Either::Left(inner) } else { Either::Right(inner.rev()) }
}
