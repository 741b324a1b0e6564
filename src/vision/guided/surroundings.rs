//! A map of whatever solid the depth images have shown, with or without a class.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use itertools::iproduct;

use super::super::{Perception, View};
use super::roads::Roads;
use super::tracks::{Track, Tracker};
use crate::frame::Class;

const CELL_M: f32 = 0.1;
/// The map wraps around after this many cells, which is more than twice its range.
const SIDE: i32 = 256;
const RANGE_M: f32 = 7.0;
const ROADS_RANGE_M: f32 = 12.0;
/// What lies this high above the floor blocks the body: over a kerb, and under the head.
const BLOCKS_M: std::ops::Range<f32> = 0.24..1.85;
const SWEPT_S: f32 = 3.0;
const REMEMBERED_S: f64 = 10.0;
/// Cells this near each other belong to one obstacle.
const JOINED_CELLS: i32 = 2;

/// The highest solid point that was seen over a cell of the ground.
#[derive(Debug, Clone, Copy)]
struct Solid {
    point_m: Vec3,
    seen_s: f64,
    /// That of its obstacle, or 0 before it has one.
    id: u32,
}

/// What keeps its identity from frame to frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Identity {
    Fixed(u32),
    Moving(u32),
}

/// A connected piece of the map, or something that moves.
#[derive(Debug, Clone)]
pub(super) struct Obstacle {
    pub identity: Identity,
    pub class: Option<Class>,
    pub points_m: Vec<Vec2>,
    pub velocity_mps: Vec2,
}

impl Obstacle {
    /// The ground that it will cover until it is nearest to the walker, if it moves.
    pub fn swept_m(&self, walker: &super::Walker) -> impl Iterator<Item = Vec2> {
        let closing_mps = walker.velocity_mps - self.velocity_mps;
        let nearest_s = (self.points_m[0] - walker.at_m).dot(closing_mps)
            / closing_mps.length_squared().max(0.1);
        let reach_m = self.velocity_mps * nearest_s.clamp(0.0, SWEPT_S);
        let steps = (reach_m.length() / 0.3) as u8;
        iproduct!(1..=steps, &self.points_m)
            .map(move |(step, at_m)| at_m + reach_m * f32::from(step) / f32::from(steps))
    }
}

#[derive(Debug)]
pub(super) struct Surroundings {
    /// The height of the ground near the walker.
    pub floor_m: f32,
    pub roads: Roads,
    solids: Vec<Solid>,
    /// For each cell, one more than its index in `solids`, or 0.
    cells: Vec<u16>,
    next_id: u32,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self {
            floor_m: f32::NAN,
            roads: Roads::default(),
            solids: Vec::new(),
            cells: vec![0; (SIDE * SIDE) as usize],
            next_id: 0,
        }
    }
}

fn cell_of(point_m: Vec3) -> IVec2 {
    // The offset makes the cast round down, for any street within the limits.
    (point_m.xz() * (1.0 / CELL_M) + 16384.0).as_ivec2()
}

fn slot(cell: IVec2) -> usize {
    ((cell.y & (SIDE - 1)) * SIDE + (cell.x & (SIDE - 1))) as usize
}

impl Surroundings {
    pub fn update(&mut self, view: &View, seen: &Perception, tracker: &Tracker, time_s: f64) {
        self.find_floor(view, seen);
        self.roads.note_floor(self.floor_m);
        let moving = Vec::from_iter(tracker.tracks.iter().filter(|track| track.is_moving()));
        let is_fixed = |point_m: Vec3| {
            let is_on = |track: &&Track| track.covers(point_m.xz());
            point_m.xz().distance_squared(view.eye_m.xz()) < RANGE_M * RANGE_M
                && !moving.iter().any(is_on)
        };
        self.solids.iter().for_each(|solid| self.cells[slot(cell_of(solid.point_m))] = 0);
        self.solids.retain(|solid| {
            time_s - solid.seen_s < REMEMBERED_S
                && is_fixed(solid.point_m)
                && !is_seen_through(view, solid.point_m)
        });
        (1..)
            .zip(&self.solids)
            .for_each(|(number, solid)| self.cells[slot(cell_of(solid.point_m))] = number);

        // A pole's shaft is 3 pixels wide at the map's range, and a bin 20 high.
        let (width, height) = view.depth_m.dimensions();
        let step = (width / 128).max(1) as usize;
        for y in (0..height).step_by(3 * step) {
            for point_m in (0..width).step_by(step).map(|x| view.point_m(x, y)) {
                if BLOCKS_M.contains(&(point_m.y - self.floor_m)) && is_fixed(point_m) {
                    self.add(point_m, time_s);
                } else if point_m.y - self.floor_m < BLOCKS_M.start
                    && point_m.distance_squared(view.eye_m) < ROADS_RANGE_M.powi(2)
                {
                    self.roads.note_ground(point_m);
                }
            }
        }
    }

    fn add(&mut self, point_m: Vec3, seen_s: f64) {
        let number = &mut self.cells[slot(cell_of(point_m))];
        match usize::from(*number).checked_sub(1).map(|index| &mut self.solids[index]) {
            // Rows come from the top, and the highest point stays longest in view.
            Some(solid) if solid.seen_s < seen_s => {
                (solid.point_m, solid.seen_s) = (point_m, seen_s)
            }
            Some(_) => {}
            None => {
                self.solids.push(Solid { point_m, seen_s, id: 0 });
                *number = self.solids.len() as u16;
            }
        }
    }

    /// The upper quartile of the walkable ground, so that a pavement beside a road is never solid.
    fn find_floor(&mut self, view: &View, seen: &Perception) {
        let (width, height) = view.depth_m.dimensions();
        let pixels = iproduct!(0..16, 0..16).map(|(x, y)| (x * width / 16, y * height / 16));
        let ground =
            pixels.filter(|&at| seen.walkable[at].0 != [0] && view.depth_m[at].0[0] < RANGE_M);
        let mut heights_m = Vec::from_iter(ground.map(|(x, y)| view.point_m(x, y).y));
        heights_m.sort_by(f32::total_cmp);
        let unseen_m = if self.floor_m.is_nan() { view.eye_m.y - 1.65 } else { self.floor_m };
        self.floor_m =
            if heights_m.len() < 12 { unseen_m } else { heights_m[heights_m.len() * 3 / 4] };
    }

    /// Each obstacle keeps the identity that most of its cells had.
    pub fn obstacles(&mut self, tracker: &Tracker) -> Vec<Obstacle> {
        let (mut pieces, mut obstacles) = (self.pieces(), Vec::<Obstacle>::new());
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.len()));
        for piece in pieces {
            let mut ids = Vec::from_iter(
                piece.iter().map(|&index| self.solids[index].id).filter(|&id| id > 0),
            );
            ids.sort_unstable();
            let is_free = |run: &&[u32]| {
                obstacles.iter().all(|other| other.identity != Identity::Fixed(run[0]))
            };
            self.next_id += 1;
            let id = ids
                .chunk_by(PartialEq::eq)
                .filter(is_free)
                .max_by_key(|run| run.len())
                .map_or(self.next_id, |run| run[0]);
            piece.iter().for_each(|&index| self.solids[index].id = id);
            let points_m =
                Vec::from_iter(piece.iter().map(|&index| self.solids[index].point_m.xz()));
            let track = tracker
                .tracks
                .iter()
                .find(|track| points_m.iter().any(|at_m| at_m.distance_squared(track.at_m) < 0.04));
            obstacles.push(Obstacle {
                identity: Identity::Fixed(id),
                class: track.map(|track| track.class),
                points_m,
                velocity_mps: Vec2::ZERO,
            });
        }
        obstacles.extend(tracker.tracks.iter().filter(|track| track.is_moving()).map(moving));
        obstacles
    }

    fn pieces(&self) -> Vec<Vec<usize>> {
        let (mut is_open, mut pieces) = (vec![true; self.solids.len()], Vec::new());
        for first in 0..self.solids.len() {
            let (mut piece, mut done) =
                (Vec::from_iter(std::mem::take(&mut is_open[first]).then_some(first)), 0);
            while let Some(cell) = piece.get(done).map(|&index| cell_of(self.solids[index].point_m))
            {
                for (x, y) in iproduct!(-JOINED_CELLS..=JOINED_CELLS, -JOINED_CELLS..=JOINED_CELLS)
                {
                    let index =
                        usize::from(self.cells[slot(cell + IVec2::new(y, x))]).checked_sub(1);
                    piece.extend(index.filter(|&index| std::mem::take(&mut is_open[index])));
                }
                done += 1;
            }
            pieces.extend((!piece.is_empty()).then_some(piece));
        }
        pieces
    }
}

/// Whether the camera now sees past a point, so that whatever was there has gone.
fn is_seen_through(view: &View, point_m: Vec3) -> bool {
    view.project(point_m).is_some_and(|(at_px, depth_m)| {
        let is_beyond = |offset_px: Vec2| {
            let at = (at_px + offset_px).as_ivec2().as_uvec2();
            view.depth_m
                .get_pixel_checked(at.x, at.y)
                .is_some_and(|found| found.0[0] > depth_m + 0.15)
        };
        [Vec2::ZERO, Vec2::NEG_X, Vec2::X, 2.0 * Vec2::Y].into_iter().all(is_beyond)
    })
}

/// Only its near side is seen, so it gets the usual outline of its class.
fn moving(track: &Track) -> Obstacle {
    let (ahead, [across, behind]) =
        (track.velocity_mps.normalize(), if track.class == Class::Car { [5, 10] } else { [1, 1] });
    let steps = iproduct!(-across..=across, -behind..=1_i8)
        .filter(|&(side, along)| side.abs() == across || along == 1);
    let points_m = steps
        .map(|(side, along)| track.at_m + 0.2 * ahead.rotate(Vec2::new(along.into(), side.into())));
    Obstacle {
        identity: Identity::Moving(track.id),
        class: Some(track.class),
        points_m: points_m.collect(),
        velocity_mps: track.velocity_mps,
    }
}
