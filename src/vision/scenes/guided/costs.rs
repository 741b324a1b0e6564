//! What a metre of walking costs at each place around the walker. What has not been seen is free.

use glam::{IVec2, Vec2};
use itertools::iproduct;

use super::obstacle::Obstacle;
use super::roads::Roads;
use super::tracks::Lane;
use crate::frame::Class;

pub(super) const CELL_M: f32 = 0.125;
pub(super) const SIDE_CELLS: i32 = 96;
/// The body's radius, and a little for the error of the map.
const BODY_M: f32 = 0.3;
/// The cost within the body's radius of something. It is finite, so that there is a way out from
/// against a wall.
const BLOCKED_COST: f32 = 50.0;
/// The cost of grazing something. At the full berth it has fallen to nothing.
const GRAZING_COST: f32 = 4.0;
/// The cost in the middle of a lane in which something has moved.
const LANE_COST: f32 = 1.0;
/// The cost anywhere on a road.
const ROAD_COST: f32 = 1.0;
/// Roads are known only in squares of this many cells along each side.
const ROAD_COARSENESS: i32 = 2;
/// The cost of being where something that moves will be at that moment.
const MEETING_COST: f32 = 25.0;

pub(super) struct Costs {
    /// The part of each cell's cost that does not change with time, row by row.
    fixed: Vec<f32>,
    /// The middle of the first cell.
    pub origin_m: Vec2,
    movers: Vec<Mover>,
}

/// A moving obstacle, as a stretch along its way.
struct Mover {
    ends_m: [Vec2; 2],
    velocity_mps: Vec2,
    room_m: f32,
}

impl Mover {
    fn of(obstacle: &Obstacle) -> Self {
        let middle_m = obstacle.points_m.iter().sum::<Vec2>() / obstacle.points_m.len() as f32;
        // A fast thing's timing is the least sure, so its stretch is the longest.
        let reach_m = 0.5 * obstacle.velocity_mps;
        Self {
            ends_m: [middle_m - reach_m, middle_m + reach_m],
            velocity_mps: obstacle.velocity_mps,
            room_m: room_m(obstacle.class),
        }
    }

    /// How near it will be to a place after `ahead_s`: 1 on it, and 0 with room enough.
    fn nearness(&self, at_m: Vec2, ahead_s: f32) -> f32 {
        let distance_m = distance_m2(at_m - self.velocity_mps * ahead_s, self.ends_m).sqrt();
        (1.0 - distance_m / self.room_m).max(0.0).powi(2)
    }
}

impl Costs {
    pub fn around(
        at_m: Vec2,
        obstacles: &[Obstacle],
        lanes: &[Lane],
        roads: &Roads,
        berth_m: f32,
    ) -> Self {
        let origin_m = ((at_m / CELL_M).round() - (SIDE_CELLS / 2) as f32) * CELL_M;
        let mut nearest_cells2 = vec![f32::INFINITY; (SIDE_CELLS * SIDE_CELLS) as usize];
        let reach_cells = (BODY_M + berth_m) / CELL_M;
        let mut movers = Vec::new();
        for obstacle in obstacles {
            if obstacle.is_moving() {
                movers.push(Mover::of(obstacle));
                continue;
            }
            for point_m in &obstacle.points_m {
                lower_around(&mut nearest_cells2, (point_m - origin_m) / CELL_M, reach_cells);
            }
        }
        let cost = |cells2: &f32| cost_of_clearance(cells2.sqrt() * CELL_M - BODY_M, berth_m);
        let mut costs = Self { fixed: nearest_cells2.iter().map(cost).collect(), origin_m, movers };
        costs.add_lanes(lanes);
        costs.add_roads(roads);
        costs
    }

    /// The cost that fixed things add to walking in a cell. Beyond the rim it is the rim's.
    pub fn of_cell(&self, cell: IVec2) -> f32 {
        let cell = cell.clamp(IVec2::ZERO, IVec2::splat(SIDE_CELLS - 1));
        self.fixed[(cell.y * SIDE_CELLS + cell.x) as usize]
    }

    /// The cost that fixed things add to walking at a place.
    pub fn fixed_at(&self, at_m: Vec2) -> f32 {
        self.of_cell(((at_m - self.origin_m) * (1.0 / CELL_M) + 0.5).as_ivec2())
    }

    /// The cost that moving things add to being at a place, `ahead_s` from now.
    pub fn meeting_at(&self, at_m: Vec2, ahead_s: f32) -> f32 {
        MEETING_COST * self.movers.iter().map(|mover| mover.nearness(at_m, ahead_s)).sum::<f32>()
    }

    /// Makes the way keep to the pavement, and cross squarely.
    fn add_roads(&mut self, roads: &Roads) {
        let side_cells = SIDE_CELLS / ROAD_COARSENESS;
        let guesses = roads.guesses(self.origin_m, ROAD_COARSENESS as f32 * CELL_M, side_cells);
        for (cost, (y, x)) in self.fixed.iter_mut().zip(iproduct!(0..SIDE_CELLS, 0..SIDE_CELLS)) {
            let coarse = IVec2::new(x, y) / ROAD_COARSENESS;
            *cost += ROAD_COST * f32::from(guesses[(coarse.y * side_cells + coarse.x) as usize]);
        }
    }

    /// Makes crossing a lane cost little, and walking in one much. A lane is taken to run on
    /// beyond where it was seen.
    fn add_lanes(&mut self, lanes: &[Lane]) {
        let mut shares = vec![0.0_f32; self.fixed.len()];
        for &Lane { ends_m: [from_m, to_m], class, .. } in lanes {
            let room_m2 = room_m(Some(class)).powi(2);
            if from_m.distance_squared(to_m) < room_m2 {
                continue;
            }
            let furthest_m = if class == Class::Car { 40.0 } else { 6.0 };
            let beyond_m = (3.0 * (to_m - from_m)).clamp_length_max(furthest_m);
            let ends_m = [from_m - beyond_m, to_m + beyond_m];
            for (y, row) in (0_u8..).zip(shares.chunks_exact_mut(SIDE_CELLS as usize)) {
                for (x, share) in row.iter_mut().enumerate() {
                    let at_m = self.origin_m + CELL_M * Vec2::new(x as f32, y.into());
                    let own = 1.0 - distance_m2(at_m, ends_m) / room_m2;
                    *share = if own > *share { own } else { *share };
                }
            }
        }
        for (cost, share) in self.fixed.iter_mut().zip(shares) {
            *cost += LANE_COST * share;
        }
    }
}

/// The cost with this much space between the body and the nearest fixed obstacle.
fn cost_of_clearance(clearance_m: f32, berth_m: f32) -> f32 {
    if clearance_m < 0.0 {
        BLOCKED_COST * (0.5 - clearance_m / BODY_M)
    } else {
        GRAZING_COST * (1.0 - clearance_m / berth_m).max(0.0).powi(2)
    }
}

/// How far to keep from the middle of something that moves.
fn room_m(class: Option<Class>) -> f32 {
    if class == Some(Class::Car) { 2.2 } else { 1.2 }
}

/// The squared distance to a straight stretch.
fn distance_m2(at_m: Vec2, [from_m, to_m]: [Vec2; 2]) -> f32 {
    let length_m2 = from_m.distance_squared(to_m).max(1e-6);
    let share = (at_m - from_m).dot(to_m - from_m) * (1.0 / length_m2);
    at_m.distance_squared(from_m.lerp(to_m, share.clamp(0.0, 1.0)))
}

/// Lowers each cell within reach of a place to its squared distance from that place.
fn lower_around(nearest_cells2: &mut [f32], at_cells: Vec2, reach_cells: f32) {
    let on_grid = |corner: Vec2| corner.as_ivec2().clamp(IVec2::ZERO, IVec2::splat(SIDE_CELLS));
    let from = on_grid(at_cells - reach_cells + 1.0);
    let to = on_grid(at_cells + reach_cells + 1.0);
    for y in from.y..to.y {
        let row = &mut nearest_cells2[(y * SIDE_CELLS) as usize..];
        for (least, x) in row[from.x as usize..to.x as usize].iter_mut().zip(from.x..) {
            let squared = (x as f32 - at_cells.x).powi(2) + (y as f32 - at_cells.y).powi(2);
            *least = if squared < *least { squared } else { *least };
        }
    }
}
