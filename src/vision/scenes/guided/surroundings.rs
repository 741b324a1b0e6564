//! A map of whatever the depth images have shown to bar the way, with or without a class.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use itertools::iproduct;

use super::evidence::{self, Finding, is_in_plain_view, is_seen_through};
use super::grid::WrappingGrid;
use super::obstacle::{Identity, Obstacle};
use super::tracks::Tracker;
use crate::vision::perception::{HazardKind, Perception};
use crate::vision::posed::PosedFrame;

/// The grid is more than twice as wide as the map's range, so no two solids share a slot.
const GRID: WrappingGrid = WrappingGrid { cell_m: 0.1, side_cells: 256 };
const RANGE_M: f32 = 7.0;
/// What is at the feet is out of the picture, so it is remembered for as long as one may dither.
const REMEMBERED_S: f64 = 30.0;
/// The edge of a drop that is in plain view is forgotten if it has not been found for this long.
const DOUBTED_S: f64 = 0.25;
/// The head of a flight lies within this distance of a step that is seen.
const STAIRHEAD_M: f32 = 0.45;
/// A flight rises by about this much for each metre, give or take `FLIGHT_SLACK_M`.
const FLIGHT_SLOPE: f32 = 0.6;
const FLIGHT_SLACK_M: f32 = 0.1;
/// A cell counts the frames that found it barred, less those that found it free, up to this many.
const MOST_VOTES: i8 = 6;
/// Cells this near each other belong to one obstacle.
const JOINED_CELLS: i32 = 2;
/// A piece of the map takes the class of a track within this squared distance.
const ON_TRACK_M2: f32 = 0.04;

/// A point over a cell of the ground: on something solid, on the edge of a drop, or on stairs.
#[derive(Debug, Clone, Copy)]
struct Solid {
    point_m: Vec3,
    seen_s: f64,
    /// The last kind of barrier that was found here.
    barrier: HazardKind,
    /// It bars the way while this is positive. Noise makes a few of a flight's risers pass for solids.
    votes: i8,
    is_on_stairs: bool,
    /// The number of the obstacle that it belongs to, or 0 before it belongs to one.
    obstacle_id: u32,
}

impl Solid {
    fn bars_the_way(&self) -> bool {
        self.votes > 0
    }

    /// How it endangers a walker, if it does.
    fn kind(&self) -> Option<HazardKind> {
        if self.bars_the_way() {
            Some(self.barrier)
        } else {
            self.is_on_stairs.then_some(HazardKind::Stairs)
        }
    }
}

#[derive(Debug)]
pub(super) struct Surroundings {
    solids: Vec<Solid>,
    /// For each slot of the grid, one more than the index of its solid, or 0 if it has none.
    solid_numbers: Vec<u16>,
    last_obstacle_id: u32,
}

impl Default for Surroundings {
    fn default() -> Self {
        Self { solids: Vec::new(), solid_numbers: vec![0; GRID.slot_count()], last_obstacle_id: 0 }
    }
}

impl Surroundings {
    pub fn update(
        &mut self,
        posed: &PosedFrame,
        seen: &Perception,
        tracker: &Tracker,
        floor_m: f32,
        time_s: f64,
    ) {
        let moving = Vec::from_iter(tracker.moving());
        let belongs_on_map = |point_m: Vec3| {
            let at_m = point_m.xz();
            at_m.distance_squared(posed.standing_at_m()) < RANGE_M * RANGE_M
                && !moving.iter().any(|track| track.covers(at_m))
        };
        self.retain(|solid| {
            let age_s = time_s - solid.seen_s;
            let has_gone = match solid.kind() {
                Some(HazardKind::DropOff) => {
                    age_s > DOUBTED_S && is_in_plain_view(posed, solid.point_m)
                }
                Some(HazardKind::Obstacle | HazardKind::Overhang) => {
                    is_seen_through(posed, solid.point_m)
                }
                Some(HazardKind::Stairs) | None => false,
            };
            age_s < REMEMBERED_S && belongs_on_map(solid.point_m) && !has_gone
        });

        let mut findings = evidence::findings(posed, seen, floor_m);
        findings.retain(|&(_, point_m)| belongs_on_map(point_m));
        for &(finding, point_m) in &findings {
            self.add(finding, point_m, time_s);
        }
        let stairs = findings.iter().filter(|(finding, _)| *finding == Finding::Stairs);
        self.open_stairheads(&Vec::from_iter(stairs.map(|(_, point_m)| *point_m)), time_s);
    }

    /// Stairs that lead down pass for a drop until their treads are seen, and by then that edge is
    /// under the picture. So this forgets the edges that a flight reaches at about their own height.
    fn open_stairheads(&mut self, stairs_m: &[Vec3], time_s: f64) {
        if stairs_m.is_empty() {
            return;
        }
        self.retain(|solid| {
            let is_reached = |step_m: &Vec3| {
                let offset_m = solid.point_m - step_m;
                let run_m = offset_m.xz().length();
                run_m < STAIRHEAD_M && offset_m.y.abs() < FLIGHT_SLACK_M + FLIGHT_SLOPE * run_m
            };
            let is_old_edge = solid.kind() == Some(HazardKind::DropOff) && solid.seen_s < time_s;
            !(is_old_edge && stairs_m.iter().any(is_reached))
        });
    }

    /// Each cell of the map that holds something, with its kind.
    pub fn hazards_m(&self) -> impl Iterator<Item = (HazardKind, Vec2)> {
        self.solids.iter().filter_map(|solid| Some((solid.kind()?, solid.point_m.xz())))
    }

    /// The connected pieces of the map, the largest first, and then the things that move.
    pub fn obstacles(&mut self, tracker: &Tracker) -> Vec<Obstacle> {
        let mut pieces = self.pieces();
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.len()));
        let mut obstacles = Vec::new();
        for piece in pieces {
            self.last_obstacle_id += 1;
            let id = self.inherited_id(&piece, &obstacles).unwrap_or(self.last_obstacle_id);
            let mut points_m = Vec::with_capacity(piece.len());
            for index in piece {
                self.solids[index].obstacle_id = id;
                points_m.push(self.solids[index].point_m.xz());
            }
            let track = tracker.tracks.iter().find(|track| {
                points_m.iter().any(|at_m| at_m.distance_squared(track.at_m) < ON_TRACK_M2)
            });
            obstacles.push(Obstacle {
                identity: Identity::Fixed(id),
                class: track.map(|track| track.class),
                points_m,
                velocity_mps: Vec2::ZERO,
            });
        }
        obstacles.extend(tracker.moving().map(Obstacle::moving));
        obstacles
    }

    fn retain(&mut self, is_kept: impl Fn(&Solid) -> bool) {
        for solid in &self.solids {
            self.solid_numbers[slot_under(solid.point_m)] = 0;
        }
        self.solids.retain(is_kept);
        for (number, solid) in (1..).zip(&self.solids) {
            self.solid_numbers[slot_under(solid.point_m)] = number;
        }
    }

    fn add(&mut self, finding: Finding, point_m: Vec3, seen_s: f64) {
        let slot = slot_under(point_m);
        let index = self.index_in(slot).unwrap_or_else(|| {
            self.solids.push(Solid {
                point_m,
                seen_s: f64::MIN,
                barrier: HazardKind::Obstacle,
                votes: 0,
                is_on_stairs: false,
                obstacle_id: 0,
            });
            self.solid_numbers[slot] = self.solids.len() as u16;
            self.solids.len() - 1
        });
        let solid = &mut self.solids[index];
        solid.is_on_stairs |= finding == Finding::Stairs;
        // A frame's first point in a cell wins. That is a barrier's if there is one, and since strips
        // run from the top it is a high one, which stays longest in the picture.
        if solid.seen_s == seen_s {
            return;
        }
        solid.seen_s = seen_s;
        if let Finding::Barrier(kind) = finding {
            solid.point_m = point_m;
            solid.barrier = kind;
            solid.votes = (solid.votes + 1).min(MOST_VOTES);
        } else {
            solid.votes = (solid.votes - 1).max(-MOST_VOTES);
        }
    }

    /// The index of a slot's solid, if it has one.
    fn index_in(&self, slot: usize) -> Option<usize> {
        usize::from(self.solid_numbers[slot]).checked_sub(1)
    }

    /// The id that most of a piece's solids had, among those that no other obstacle has taken.
    fn inherited_id(&self, piece: &[usize], taken: &[Obstacle]) -> Option<u32> {
        let is_free = |id: u32| taken.iter().all(|other| other.identity != Identity::Fixed(id));
        let ids = piece.iter().map(|&index| self.solids[index].obstacle_id);
        let mut ids = Vec::from_iter(ids.filter(|&id| id > 0));
        ids.sort_unstable();
        let free_runs = ids.chunk_by(PartialEq::eq).filter(|run| is_free(run[0]));
        free_runs.max_by_key(|run| run.len()).map(|run| run[0])
    }

    /// The indices of the solids in each connected piece of the map.
    fn pieces(&self) -> Vec<Vec<usize>> {
        // Stairs can be walked, so they belong to no piece.
        let mut is_taken = Vec::from_iter(self.solids.iter().map(|solid| !solid.bars_the_way()));
        let mut pieces = Vec::new();
        for first in 0..self.solids.len() {
            if !is_taken[first] {
                pieces.push(self.take_piece(first, &mut is_taken));
            }
        }
        pieces
    }

    /// All the solids that are connected to `first`, breadth first.
    fn take_piece(&self, first: usize, is_taken: &mut [bool]) -> Vec<usize> {
        is_taken[first] = true;
        let mut piece = vec![first];
        let mut searched = 0;
        while let Some(&index) = piece.get(searched) {
            let cell = GRID.cell(self.solids[index].point_m.xz());
            for (y, x) in iproduct!(-JOINED_CELLS..=JOINED_CELLS, -JOINED_CELLS..=JOINED_CELLS) {
                if let Some(neighbour) = self.index_in(GRID.slot(cell + IVec2::new(x, y)))
                    && !is_taken[neighbour]
                {
                    is_taken[neighbour] = true;
                    piece.push(neighbour);
                }
            }
            searched += 1;
        }
        piece
    }
}

fn slot_under(point_m: Vec3) -> usize {
    GRID.slot(GRID.cell(point_m.xz()))
}
