//! Where a goal counts as reached.

use geo::{ConvexHull, Distance, Euclidean, Intersects, MultiPoint, Point, Polygon};
use glam::DVec2;
use itertools::Itertools;

use super::line;
use crate::world::scenario::{BODY_RADIUS_M, Goal, Obstacles, Street};

/// A narrower obstacle, such as a pole or a lone bin, keeps nobody from a goal.
const BARRIER_FROM_M: f64 = 1.0;
/// The body cannot pass a narrower gap, so a barrier has none there.
const PASSABLE_FROM_M: f64 = 2.0 * BODY_RADIUS_M;
/// A route may end at this many places along the edge of a barrier's shadow.
const ENDS_PER_EDGE: u32 = 40;

/// A convex piece of a barrier.
#[derive(Debug, Clone)]
struct Piece {
    /// The footprint that it is or adjoins, by its place among all the street's footprints.
    footprint: usize,
    outline: Polygon,
}

/// A goal's circle, without the parts that a barrier cuts off from its centre.
#[derive(Debug, Clone)]
pub(super) struct Arrival {
    pub goal: Goal,
    pieces: Vec<Piece>,
}

impl Arrival {
    pub fn new(goal: &Goal, street: &Street) -> Self {
        let centre = Point::from(goal.position_m().to_array());
        let reach_m = goal.radius_m + PASSABLE_FROM_M;
        let near = street.footprints().enumerate();
        let near = Vec::from_iter(
            near.filter(|(_, (_, outline))| Euclidean.distance(&centre, *outline) < reach_m),
        );
        if near.is_empty() {
            return Self::through_walls(goal);
        }
        let barriers = Obstacles::joining(street, PASSABLE_FROM_M, |_, _| true);
        let solids = near
            .into_iter()
            .filter(|(_, (thing, _))| barriers.extent_m(*thing) >= BARRIER_FROM_M)
            .map(|(footprint, (_, outline))| Piece { footprint, outline: outline.clone() });
        let mut pieces = Vec::from_iter(solids);
        let plugs = pieces.iter().array_combinations().filter_map(|[first, second]| {
            let outline = plug(&first.outline, &second.outline)?;
            Some(
                [first, second]
                    .map(|side| Piece { footprint: side.footprint, outline: outline.clone() }),
            )
        });
        pieces.extend(Vec::from_iter(plugs.flatten()));
        // A goal may stand in a car or a building, which is then what there is to walk to.
        pieces.retain(|piece| !piece.outline.intersects(&centre));
        Self { goal: goal.clone(), pieces }
    }

    /// A goal's whole circle, whatever stands in it.
    pub fn through_walls(goal: &Goal) -> Self {
        Self { goal: goal.clone(), pieces: Vec::new() }
    }

    /// The ids of the footprints whose barrier lies between a point and the goal's centre.
    pub fn hiding(&self, point_m: DVec2) -> impl Iterator<Item = usize> {
        let sight = line([point_m, self.goal.position_m()]);
        let crossed = self.pieces.iter().filter(move |piece| piece.outline.intersects(&sight));
        crossed.map(|piece| piece.footprint)
    }

    /// Whether a body whose centre is there has arrived.
    pub fn holds(&self, point_m: DVec2) -> bool {
        self.goal.distance_m(point_m) <= 0.0 && self.hiding(point_m).next().is_none()
    }

    /// The places of arrival along the two edges of the shadow that a footprint casts in the circle.
    pub fn ends_beside(&self, footprint: usize) -> Vec<DVec2> {
        const INTO_SIGHT_RAD: f64 = 1e-4;
        let centre_m = self.goal.position_m();
        let mut ends_m = Vec::new();
        for piece in self.pieces.iter().filter(|piece| piece.footprint == footprint) {
            let corners = piece.outline.exterior().coords();
            let offsets_m = Vec::from_iter(corners.map(|at| DVec2::from(at.x_y()) - centre_m));
            for side in [-1.0, 1.0] {
                let aside = |offset_m: &&DVec2| side * offsets_m[0].angle_to(**offset_m);
                let outermost_m = offsets_m.iter().max_by(|a, b| aside(a).total_cmp(&aside(b)));
                let from_m = DVec2::from_angle(side * INTO_SIGHT_RAD)
                    .rotate(*outermost_m.unwrap_or(&DVec2::X));
                let to_m = from_m.normalize() * (self.goal.radius_m - 1e-6);
                let shares =
                    (1..=ENDS_PER_EDGE).map(|end| f64::from(end) / f64::from(ENDS_PER_EDGE));
                ends_m.extend(shares.map(|share| centre_m + from_m.lerp(to_m, share)));
            }
        }
        ends_m.retain(|&end_m| self.holds(end_m));
        ends_m
    }
}

/// What closes the gap between two outlines, if there is one that the body cannot pass: a sliver
/// between their nearest points.
fn plug(first: &Polygon, second: &Polygon) -> Option<Polygon> {
    use geo::{Closest, ClosestPoint};
    let gap_m = Euclidean.distance(first, second);
    if gap_m == 0.0 || gap_m >= PASSABLE_FROM_M {
        return None;
    }
    // Of two convex outlines' nearest points, one is a corner.
    let corners = [[first, second], [second, first]].into_iter().flat_map(|[own, other]| {
        own.exterior().points().filter_map(|corner| match other.closest_point(&corner) {
            Closest::SinglePoint(nearest) => Some([corner, nearest]),
            _ => None,
        })
    });
    let length_m = |[from, to]: &[Point; 2]| Euclidean.distance(from, to);
    let [from, to] = corners.min_by(|a, b| length_m(a).total_cmp(&length_m(b)))?;
    let hairs = [(1e-3, 0.0), (0.0, 1e-3), (-1e-3, 0.0), (0.0, -1e-3)].map(Point::from);
    let around = hairs.into_iter().flat_map(|hair| [from + hair, to + hair]);
    Some(MultiPoint::from_iter(around).convex_hull())
}
