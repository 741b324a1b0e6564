//! A* along the tangents between obstacles.
//!
//! Only obstacles that have stood in a candidate route's way take part. A route that is shortest
//! among some obstacles and touches none of the others is shortest among all, so the rest of the
//! street costs nothing.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use glam::DVec2;

use super::Route;
use super::arrival::Arrival;
use super::clearance::{Clearance, Footprint};
use crate::world::scenario::{BODY_RADIUS_M, Goal};

/// The body rounds a corner in straight steps of at most this turn. They lie outside the true arc
/// by at most 2.2 mm, and lengthen a right-angled bend by 2.3 mm.
const MAX_TURN_DEG: f64 = 15.0;

/// A place where a route may bend.
#[derive(Clone, Copy)]
struct Bend {
    point_m: DVec2,
    /// Unit vectors to its neighbours around the obstacle. Zero where any direction will do.
    to_neighbours: [DVec2; 2],
}

impl Bend {
    fn free(point_m: DVec2) -> Self {
        Self { point_m, to_neighbours: [DVec2::ZERO; 2] }
    }

    /// A taut string leaves both neighbours on one side.
    fn is_tangent(&self, direction: DVec2) -> bool {
        let [before, after] = self.to_neighbours.map(|side| direction.perp_dot(side));
        before * after >= -1e-9 * direction.length_squared()
    }
}

/// The shortest route to the goal's edge, or else the things that stand in the way.
pub(super) fn shortest_route(
    clearance: &Clearance,
    start_m: DVec2,
    arrival: &Arrival,
) -> Result<Route, Vec<usize>> {
    let goal = &arrival.goal;
    let bends = vec![Bend::free(start_m)];
    let mut graph = Graph { clearance, goal, arrival, bends, known: HashSet::new() };
    let mut things = Vec::new();
    loop {
        let Some(route) = graph.search() else { return Err(things) };
        let mut blocking: Vec<_> = route.legs().flat_map(|leg| clearance.blocking(leg)).collect();
        let end_m = route.points_m[route.points_m.len() - 1];
        blocking.extend(arrival.hiding(end_m).filter_map(|id| clearance.footprint(id)));
        if blocking.is_empty() {
            return Ok(route);
        }
        for footprint in blocking {
            things.push(footprint.thing);
            graph.add(footprint);
            clearance.siblings(footprint).for_each(|sibling| graph.add(sibling));
        }
    }
}

struct Graph<'a> {
    clearance: &'a Clearance,
    goal: &'a Goal,
    arrival: &'a Arrival,
    /// The start comes first.
    bends: Vec<Bend>,
    known: HashSet<usize>,
}

impl Graph<'_> {
    fn add(&mut self, footprint: &Footprint) {
        if !self.known.insert(footprint.id) {
            return;
        }
        let ends_m = self.arrival.ends_beside(footprint.id).into_iter();
        self.bends.extend(ends_m.filter(|&end_m| self.clearance.is_free(end_m)).map(Bend::free));
        let outline = widened(footprint);
        for (index, &point_m) in outline.iter().enumerate() {
            let neighbours = [outline.len() - 1, 1].map(|by| outline[(index + by) % outline.len()]);
            let to_neighbours = neighbours.map(|other| (other - point_m).normalize_or_zero());
            // Where an obstacle covers part of the goal, the route may end where their edges meet.
            let ends = goal_crossings(self.goal, [point_m, neighbours[1]]).map(Bend::free);
            let bends = ends.chain([Bend { point_m, to_neighbours }]);
            // A bend inside an obstacle that is not known yet stays, or that one would never join.
            let is_free = |bend: &Bend| {
                self.clearance.is_on_ground(bend.point_m) && self.is_clear([bend.point_m; 2])
            };
            self.bends.extend(Vec::from_iter(bends.filter(is_free)));
        }
    }

    fn is_clear(&self, walk: [DVec2; 2]) -> bool {
        !self.clearance.blocking(walk).any(|footprint| self.known.contains(&footprint.id))
    }

    fn search(&self) -> Option<Route> {
        let remaining_m = |point_m| self.goal.distance_m(point_m).max(0.0);
        // The bits of a non-negative float sort as the number does.
        let mut open = BinaryHeap::from([Reverse((0.0_f64.to_bits(), 0, 0))]);
        let mut reached: Vec<Option<(usize, f64)>> = vec![None; self.bends.len()];
        while let Some(Reverse((_, index, parent))) = open.pop() {
            let (bend, from_m) = (self.bends[index], self.bends[parent].point_m);
            // Walks are tested only when they come up, since most never do.
            if reached[index].is_some() || !self.is_clear([from_m, bend.point_m]) {
                continue;
            }
            let walked_m = reached[parent].map_or(0.0, |(_, m)| m) + from_m.distance(bend.point_m);
            reached[index] = Some((parent, walked_m));

            let left_m = remaining_m(bend.point_m);
            let end_m = bend.point_m.move_towards(self.goal.position_m(), left_m);
            let is_hidden = self.arrival.hiding(end_m).any(|id| self.known.contains(&id));
            if !is_hidden && self.is_clear([bend.point_m, end_m]) {
                let earlier = |&index: &usize| Some(reached[index]?.0).filter(|_| index != 0);
                let bends = std::iter::successors(Some(index), earlier);
                let mut points_m: Vec<_> = bends.map(|index| self.bends[index].point_m).collect();
                points_m.reverse();
                points_m.extend((left_m > 1e-6).then_some(end_m));
                return Some(Route { points_m });
            }
            for (next_index, next) in self.bends.iter().enumerate() {
                let step = next.point_m - bend.point_m;
                // A start may lie between an arc and its steps, from where nothing is a tangent.
                let is_taut = index == 0 || (bend.is_tangent(step) && next.is_tangent(step));
                if is_taut && reached[next_index].is_none() {
                    let estimate_m = walked_m + step.length() + remaining_m(next.point_m);
                    open.push(Reverse((estimate_m.to_bits(), next_index, index)));
                }
            }
        }
        None
    }
}

/// The path of the body's centre as it circles a footprint, touching it.
fn widened(footprint: &Footprint) -> Vec<DVec2> {
    let sides: Vec<_> = footprint.sides().collect();
    let outward = |[from, to]: [DVec2; 2]| -(to - from).normalize().perp();
    let mut outline = Vec::new();
    for (&side, &next) in sides.iter().zip(sides.iter().cycle().skip(1)) {
        let turn = outward(side).angle_to(outward(next)).abs();
        let steps = (turn / MAX_TURN_DEG.to_radians() - 1e-3).ceil().max(1.0);
        let reach = outward(side) * BODY_RADIUS_M / (turn / steps / 2.0).cos();
        let angles = (0..steps as u32).map(|step| turn * (f64::from(step) + 0.5) / steps);
        outline.extend(angles.map(|angle| side[1] + DVec2::from_angle(angle).rotate(reach)));
    }
    outline
}

/// The points where a straight line between two points crosses the goal's edge.
fn goal_crossings(goal: &Goal, [from, to]: [DVec2; 2]) -> impl Iterator<Item = DVec2> {
    let (direction, length_m) = (to - from).normalize_and_length();
    let to_centre = goal.position_m() - from;
    // Not a number if the line misses, which the filter drops.
    let half_chord_m = (goal.radius_m.powi(2) - direction.perp_dot(to_centre).powi(2)).sqrt();
    [-half_chord_m, half_chord_m]
        .map(|offset_m| direction.dot(to_centre) + offset_m)
        .into_iter()
        .filter(move |along_m| (0.0..=length_m).contains(along_m))
        .map(move |along_m| from + direction * along_m)
}
