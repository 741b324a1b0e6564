//! What a metre of walking costs at each place around the walker. What has not been seen is free.

use glam::{IVec2, Vec2};

use super::roads::Roads;
use super::surroundings::Obstacle;
use super::tracks::Lane;
use crate::frame::Class;

const CELL_M: f32 = 0.125;
const SIDE: i32 = 96;
/// The body's radius, and a little for the error of the map.
const BODY_M: f32 = 0.3;
/// Within the body's radius of something. It is finite, so that there is a way out from against a wall.
const BLOCKED_COST: f32 = 40.0;
/// Grazing something. At the full berth this has fallen to nothing.
const GRAZING_COST: f32 = 6.0;
/// In the middle of a lane in which something has moved.
const LANE_COST: f32 = 1.0;
/// Anywhere on a road.
const ROAD_COST: f32 = 1.0;
/// Where something that moves will be at that moment.
const MEETING_COST: f32 = 25.0;

pub(super) struct Costs {
    fixed: Vec<f32>,
    /// The middle of the first cell.
    origin_m: Vec2,
    /// The ends of each moving thing, its velocity and the room that it needs.
    moving: Vec<([Vec2; 2], Vec2, f32)>,
}

fn room_m(class: Option<Class>) -> f32 {
    if class == Some(Class::Car) { 2.2 } else { 1.2 }
}

/// The squared distance to a straight stretch.
fn distance_m2(at_m: Vec2, [from_m, to_m]: [Vec2; 2]) -> f32 {
    let share =
        (at_m - from_m).dot(to_m - from_m) * (1.0 / from_m.distance_squared(to_m).max(1e-6));
    at_m.distance_squared(from_m.lerp(to_m, share.clamp(0.0, 1.0)))
}

impl Costs {
    pub fn around(
        at_m: Vec2,
        obstacles: &[Obstacle],
        lanes: &[Lane],
        roads: &Roads,
        berth_m: f32,
    ) -> Self {
        let origin_m = ((at_m / CELL_M).round() - (SIDE / 2) as f32) * CELL_M;
        let (fixed, moving): (Vec<_>, Vec<_>) =
            obstacles.iter().partition(|obstacle| obstacle.velocity_mps == Vec2::ZERO);
        let mut nearest = vec![f32::INFINITY; (SIDE * SIDE) as usize];
        for at_m in fixed.iter().flat_map(|obstacle| &obstacle.points_m) {
            lower_around(&mut nearest, (at_m - origin_m) / CELL_M, (BODY_M + berth_m) / CELL_M);
        }
        let cost = |cells_squared: &f32| match cells_squared.sqrt() * CELL_M - BODY_M {
            room_m if room_m < 0.0 => BLOCKED_COST * (0.5 - room_m / BODY_M),
            room_m => GRAZING_COST * (1.0 - room_m / berth_m).max(0.0).powi(2),
        };
        let outline = |obstacle: &Obstacle| {
            let middle_m = obstacle.points_m.iter().sum::<Vec2>() / obstacle.points_m.len() as f32;
            // A fast thing's timing is the least sure.
            let reach_m = 0.5 * obstacle.velocity_mps;
            (
                [middle_m - reach_m, middle_m + reach_m],
                obstacle.velocity_mps,
                room_m(obstacle.class),
            )
        };
        let mut costs = Self {
            fixed: nearest.iter().map(cost).collect(),
            origin_m,

            moving: moving.into_iter().map(outline).collect(),
        };
        costs.add_lanes(lanes);
        costs.add_roads(roads, roads.is_road(at_m).unwrap_or_default());
        costs
    }

    /// So the way keeps to the pavement, and crosses squarely. Ground that has not been seen is taken
    /// to be like that underfoot.
    fn add_roads(&mut self, roads: &Roads, is_on_road: bool) {
        for (cost, (y, x)) in self.fixed.iter_mut().zip(itertools::iproduct!(0..SIDE, 0..SIDE)) {
            let at_m = self.origin_m + CELL_M * IVec2::new(x, y).as_vec2();
            *cost += ROAD_COST * f32::from(roads.is_road(at_m).unwrap_or(is_on_road));
        }
    }

    /// A lane is taken to run on beyond where it was seen. Crossing one costs little, and walking in
    /// one much.
    fn add_lanes(&mut self, lanes: &[Lane]) {
        let mut shares = vec![0.0_f32; self.fixed.len()];
        for &Lane { ends_m: [from_m, to_m], class, .. } in lanes {
            let (room_m2, beyond_m) = (
                room_m(Some(class)).powi(2),
                (3.0 * (to_m - from_m)).clamp_length_max(if class == Class::Car {
                    40.0
                } else {
                    6.0
                }),
            );
            if from_m.distance_squared(to_m) < room_m2 {
                continue;
            }
            for (y, row) in (0_u8..).zip(shares.chunks_exact_mut(SIDE as usize)) {
                for (x, share) in row.iter_mut().enumerate() {
                    let at_m = self.origin_m + CELL_M * Vec2::new(x as f32, y.into());
                    let own =
                        1.0 - distance_m2(at_m, [from_m - beyond_m, to_m + beyond_m]) / room_m2;
                    *share = if own > *share { own } else { *share };
                }
            }
        }

        self.fixed.iter_mut().zip(shares).for_each(|(cost, share)| *cost += LANE_COST * share);
    }

    /// Beyond that of walking at all, at a place and so long from now.
    pub fn at(&self, at_m: Vec2, ahead_s: f32) -> f32 {
        let cell = ((at_m - self.origin_m) * (1.0 / CELL_M) + 0.5)
            .as_ivec2()
            .clamp(IVec2::ZERO, IVec2::splat(SIDE - 1));
        let meeting = |&(ends_m, velocity_mps, room_m): &([Vec2; 2], Vec2, f32)| {
            (1.0 - distance_m2(at_m - velocity_mps * ahead_s, ends_m).sqrt() / room_m)
                .max(0.0)
                .powi(2)
        };
        self.fixed[(cell.y * SIDE + cell.x) as usize]
            + MEETING_COST * self.moving.iter().map(meeting).sum::<f32>()
    }
}

/// Lowers each cell within `reach` of a place to its squared distance from it, all in cells.
fn lower_around(nearest: &mut [f32], at: Vec2, reach: f32) {
    let [from, to] = [at - reach + 1.0, at + reach + 1.0]
        .map(|corner| corner.as_ivec2().clamp(IVec2::ZERO, IVec2::splat(SIDE)));
    for y in from.y..to.y {
        let row = &mut nearest[(y * SIDE + from.x) as usize..(y * SIDE + to.x) as usize];
        for (least, x) in row.iter_mut().zip(from.x..) {
            let squared = (x as f32 - at.x).powi(2) + (y as f32 - at.y).powi(2);
            *least = if squared < *least { squared } else { *least };
        }
    }
}
