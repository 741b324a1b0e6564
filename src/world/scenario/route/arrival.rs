//! Where a goal counts as reached.

use geo::{Distance, Euclidean, Intersects, Point, Polygon};
use glam::DVec2;

use super::line;
use crate::world::scenario::{Goal, Obstacles, Street};

/// A narrower obstacle, such as a pole or a lone bin, keeps nobody from a goal.
const BARRIER_FROM_M: f64 = 1.0;

/// A goal's circle, without the parts that a barrier cuts off from its centre.
#[derive(Debug, Clone)]
pub(super) struct Arrival {
    pub goal: Goal,
    /// The footprints that may cut it, each with its place among all the street's footprints.
    barriers: Vec<(usize, Polygon)>,
}

impl Arrival {
    pub fn new(goal: &Goal, street: &Street, obstacles: &Obstacles) -> Self {
        let centre = Point::from(goal.position_m().to_array());
        let is_barrier = |thing: usize, outline: &Polygon| {
            let distance_m = Euclidean.distance(&centre, outline);
            // A goal may stand in a car or a building, which is then what there is to walk to.
            0.0 < distance_m
                && distance_m < goal.radius_m
                && obstacles.extent_m(thing) >= BARRIER_FROM_M
        };
        let barriers = street
            .footprints()
            .enumerate()
            .filter(|(_, (thing, outline))| is_barrier(*thing, outline))
            .map(|(id, (_, outline))| (id, outline.clone()));
        Self { goal: goal.clone(), barriers: barriers.collect() }
    }

    /// A goal's whole circle, whatever stands in it.
    pub fn through_walls(goal: &Goal) -> Self {
        Self { goal: goal.clone(), barriers: Vec::new() }
    }

    /// The ids of the footprints that lie between a point and the goal's centre.
    pub fn hiding(&self, point_m: DVec2) -> impl Iterator<Item = usize> {
        let sight = line([point_m, self.goal.position_m()]);
        let crossed = self.barriers.iter().filter(move |(_, outline)| outline.intersects(&sight));
        crossed.map(|(id, _)| *id)
    }

    /// Whether a body whose centre is there has arrived.
    pub fn holds(&self, point_m: DVec2) -> bool {
        self.goal.distance_m(point_m) <= 0.0 && self.hiding(point_m).next().is_none()
    }

    /// Cuts a route short where it first arrives, which can be before its last bend.
    pub fn end_at_first_arrival(&self, points_m: &mut Vec<DVec2>) {
        const PROBE_STEP_M: f64 = 0.005;
        if self.barriers.is_empty() {
            return;
        }
        for index in 1..points_m.len() {
            let [from_m, to_m] = [points_m[index - 1], points_m[index]];
            let steps = (from_m.distance(to_m) / PROBE_STEP_M).ceil();
            let mut probes_m =
                (1..steps as u32).map(|step| from_m.lerp(to_m, f64::from(step) / steps));
            if let Some(end_m) = probes_m.find(|&at_m| self.holds(at_m)) {
                points_m.truncate(index);
                points_m.push(end_m);
                return;
            }
        }
    }
}
