//! A way for the body through what has been seen. What has not been seen is taken to be free.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, Vec2};
use itertools::iproduct;

use super::Walker;
use super::surroundings::Obstacle;

const CELL_M: f32 = 0.125;
/// The way is planned this many cells out, and from there taken to be straight.
const REACH: i32 = 44;
const SIDE: i32 = 2 * REACH + 3;
/// The body's radius, and a little for the error of the map.
const BODY_M: f32 = 0.3;
/// A metre within the body's radius of something costs this many. It is finite, so that there is a
/// way out from against a wall.
const BLOCKED_COST: f32 = 60.0;
/// A metre that grazes something costs this many more, and one at the full berth none.
const GRAZING_COST: f32 = 3.0;
/// The last way is this much cheaper, so that it does not flip from side to side.
const LOYALTY: f32 = 0.85;
const REPLAN_S: f64 = 0.095;
/// The direction is smoothed by this share of each change.
const SMOOTHING: f32 = 0.6;
/// The way is straightened where that costs no more than this much of it.
const SHORTCUT_SHARE: f32 = 1.0;

#[derive(Debug, Default)]
pub(super) struct Planner {
    /// The cost of a metre in each cell around the walker.
    costs: Vec<f32>,
    /// The middle of the grid's first cell.
    origin_m: Vec2,
    way_m: Vec<Vec2>,
    direction: Vec2,
    due_s: f64,
}

fn index(cell: IVec2) -> usize {
    (cell.y * SIDE + cell.x) as usize
}

impl Planner {
    /// The way to go now.
    pub fn direction(
        &mut self,
        obstacles: &[Obstacle],
        walker: &Walker,
        target_m: Vec2,
        berth_m: f32,
        time_s: f64,
    ) -> Vec2 {
        if time_s >= self.due_s {
            self.due_s = time_s + REPLAN_S;
            self.origin_m = ((walker.at_m / CELL_M).round() - (REACH + 1) as f32) * CELL_M;
            self.survey(obstacles, walker, berth_m);
            self.way_m = self.search(target_m);
            let wanted = (self.aim_m(walker.at_m) - walker.at_m).normalize_or(walker.course);
            self.direction = self.direction.lerp(wanted, SMOOTHING).normalize_or(wanted);
        }
        self.direction
    }

    fn cell_of(&self, at_m: Vec2) -> IVec2 {
        ((at_m - self.origin_m) * (1.0 / CELL_M) + 0.5).as_ivec2()
    }

    fn survey(&mut self, obstacles: &[Obstacle], walker: &Walker, berth_m: f32) {
        let mut nearest_m2 = vec![f32::INFINITY; (SIDE * SIDE) as usize];
        for obstacle in obstacles {
            // What moves is in the way wherever it will be while the walker might get there.
            let speed_mps = obstacle.velocity_mps.length();
            let moments_s = (0..=(speed_mps * 12.0).min(60.0) as u8)
                .map(|step| f32::from(step) * 0.3 / speed_mps.max(0.1));
            for (ahead_s, at_m) in iproduct!(moments_s, &obstacle.points_m) {
                let at_m = at_m + obstacle.velocity_mps * ahead_s;
                if speed_mps == 0.0
                    || (at_m.distance(walker.at_m) - ahead_s).abs() < 1.5 + 0.3 * ahead_s
                {
                    lower_around(
                        &mut nearest_m2,
                        (at_m - self.origin_m) / CELL_M,
                        (BODY_M + berth_m) / CELL_M,
                    );
                }
            }
        }
        let cost = |cells_squared: &f32| match cells_squared.sqrt() * CELL_M - BODY_M {
            room_m if room_m < 0.0 => BLOCKED_COST * (0.5 - room_m / BODY_M),
            room_m => 1.0 + GRAZING_COST * (1.0 - room_m / berth_m).max(0.0).powi(2),
        };
        self.costs = nearest_m2.iter().map(cost).collect();
    }

    /// A* to the target, or to the grid's rim on the way there.
    fn search(&self, target_m: Vec2) -> Vec<Vec2> {
        let mut costs = self.costs.clone();
        for cell in self
            .way_m
            .iter()
            .map(|&at_m| self.cell_of(at_m))
            .filter(|cell| cell.min_element() >= 0 && cell.max_element() < SIDE)
        {
            costs[index(cell)] *= LOYALTY;
        }
        let (start, target) = (IVec2::splat(REACH + 1), (target_m - self.origin_m) / CELL_M);
        let mut best = vec![(f32::INFINITY, start); costs.len()];
        // The bits of a non-negative float sort as the number does.
        let mut open = BinaryHeap::from([Reverse((0_u32, 0_u32, start.to_array()))]);
        best[index(start)].0 = 0.0;
        while let Some(Reverse((_, spent, cell))) = open.pop() {
            let (spent, cell) = (f32::from_bits(spent), IVec2::from(cell));
            if spent > best[index(cell)].0 {
                continue;
            }
            if (cell - start).length_squared() >= REACH * REACH
                || cell.as_vec2().distance(target) < 2.0
            {
                let cells = std::iter::successors(Some(cell), |&cell| {
                    Some(best[index(cell)].1).filter(|_| cell != start)
                });
                return Vec::from_iter(cells)
                    .into_iter()
                    .rev()
                    .map(|cell| self.origin_m + cell.as_vec2() * CELL_M)
                    .collect();
            }
            for step in iproduct!(-1..=1, -1..=1).map(IVec2::from) {
                let next = cell + step;
                let total = spent + step.as_vec2().length() * costs[index(next)];
                if total < best[index(next)].0 {
                    best[index(next)] = (total, cell);
                    open.push(Reverse((
                        (total + next.as_vec2().distance(target)).to_bits(),
                        total.to_bits(),
                        next.to_array(),
                    )));
                }
            }
        }
        Vec::new()
    }

    /// The farthest point of the way to which a straight line is as good. The grid's own steps
    /// have only eight directions.
    fn aim_m(&self, from_m: Vec2) -> Vec2 {
        let cost_at = |at_m| self.costs[index(self.cell_of(at_m))];
        let (mut aim_m, mut along) = (from_m, 0.0);
        for (step, &[last_m, at_m]) in self.way_m.array_windows().enumerate() {
            along += last_m.distance(at_m) * cost_at(at_m);
            let samples = (1..=step + 1)
                .map(|sample| cost_at(from_m.lerp(at_m, sample as f32 / (step + 1) as f32)));
            let straight = samples.sum::<f32>() / (step + 1) as f32 * self.way_m[0].distance(at_m);
            aim_m =
                if step < 6 || straight <= SHORTCUT_SHARE * along + 0.02 { at_m } else { aim_m };
        }
        aim_m
    }
}

/// Lowers each cell within `reach` of a place to its squared distance from it, all in cells.
fn lower_around(nearest: &mut [f32], at: Vec2, reach: f32) {
    let [from, to] = [at - reach + 1.0, at + reach + 1.0]
        .map(|corner| corner.as_ivec2().clamp(IVec2::ZERO, IVec2::splat(SIDE)));
    for y in from.y..to.y {
        let row = &mut nearest[index(IVec2::new(from.x, y))..index(IVec2::new(to.x, y))];
        for (least, x) in row.iter_mut().zip(from.x..) {
            let squared = (x as f32 - at.x).powi(2) + (y as f32 - at.y).powi(2);
            *least = if squared < *least { squared } else { *least };
        }
    }
}
