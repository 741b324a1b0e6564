//! The optimal path: the shortest way for the body from the start to the edge of each goal.

mod arrival;
mod caution;
mod cells;
mod clearance;
mod error;
mod footings;
mod islands;
mod levels;
mod navmesh;
mod plan;
mod vantage;
mod voxels;

use geo::{Distance, Euclidean, Line, Point};
use glam::DVec2;

use self::arrival::Arrival;
pub(super) use self::clearance::Clearance;
pub use self::error::CourseError;
use self::footings::{footing, is_at_an_edge, require_floors};
use self::plan::Plan;
pub use self::voxels::SurveyError;
use super::limits::MAX_STEP_M;
use super::{BODY_RADIUS_M, Footing, Goal, Models, Obstacles, Scenario, Street, Target};

/// A path on the ground, as points (x, z).
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    /// The start, each bend and the end.
    pub points_m: Vec<DVec2>,
    /// The height of the floor at each of those points.
    pub floors_m: Vec<f64>,
}

/// A route has a point wherever it has risen or sunk this far.
const CLIMB_M: f64 = 0.3;
/// A part of a route that lies this far above or below a body is on another storey.
const STOREY_M: f64 = 1.5;

impl From<Footing> for Route {
    fn from(start: Footing) -> Self {
        Self { points_m: vec![start.at_m], floors_m: vec![start.floor_m] }
    }
}

impl Route {
    /// A route at the height 0.
    pub fn level(points_m: Vec<DVec2>) -> Self {
        Self { floors_m: vec![0.0; points_m.len()], points_m }
    }

    fn push(&mut self, footing: Footing) {
        self.points_m.push(footing.at_m);
        self.floors_m.push(footing.floor_m);
    }

    fn has_climbed_to(&self, footing: &Footing) -> bool {
        self.floors_m.last().is_some_and(|last_m| (footing.floor_m - last_m).abs() > CLIMB_M)
    }

    /// The first place (x, z) at which a body that follows the route would be stopped, if any.
    pub(super) fn first_snag_m(
        &self,
        street: &Street,
        clearance: &Clearance,
        start: Footing,
    ) -> Option<DVec2> {
        // A route runs along the very edge of what it avoids.
        const GRAZE_M: f64 = 0.003;
        let mut last = start;
        for (leg, floor_m) in self.legs_on_floors() {
            if clearance.blocking_at(leg, floor_m).next().is_some() {
                return Some(leg[0]);
            }
            match street.terrain.walk(last, leg[1], BODY_RADIUS_M - GRAZE_M) {
                Ok(footing) => last = footing,
                Err(footing) => return Some(footing.at_m),
            }
        }
        None
    }

    fn end_m(&self) -> DVec2 {
        self.points_m[self.points_m.len() - 1]
    }

    /// Its straight stretches, each with the height at which it begins.
    pub fn legs_on_floors(&self) -> impl Iterator<Item = ([DVec2; 2], f64)> {
        self.legs().zip(self.floors_m.iter().copied())
    }

    /// Its straight stretches.
    pub fn legs(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.points_m.array_windows().copied()
    }

    /// Its length, as seen from above.
    pub fn length_m(&self) -> f64 {
        self.legs().map(|[from, to]| from.distance(to)).sum()
    }

    /// The distance, as seen from above, from a point on a floor to the route's nearest point on
    /// that storey. On a storey that the route never visits, the height to it counts too.
    pub fn distance_m(&self, point_m: DVec2, floor_m: f64) -> f64 {
        let point = Point::from(point_m.to_array());
        let mut on_storey_m = f64::INFINITY;
        let mut anywhere_m = f64::INFINITY;
        for (leg, leg_floor_m) in self.legs_on_floors() {
            let across_m = Euclidean.distance(&point, &line(leg));
            let height_m = (leg_floor_m - floor_m).abs();
            anywhere_m = anywhere_m.min(across_m.hypot(height_m));
            if height_m < STOREY_M {
                on_storey_m = on_storey_m.min(across_m);
            }
        }
        if on_storey_m.is_finite() { on_storey_m } else { anywhere_m }
    }

    /// The way to the route's end from a point on a floor: straight to the route, `rejoining_m`
    /// beyond its nearest point, and then along it.
    pub fn remaining_m(&self, point_m: DVec2, floor_m: f64, rejoining_m: f64) -> f64 {
        let mut beyond_m = self.length_m();
        let mut nearest_m = f64::INFINITY;
        let mut remaining_m = 0.0;
        for ([from, to], leg_floor_m) in self.legs_on_floors() {
            let (direction, length_m) = (to - from).normalize_and_length();
            let along_m = (point_m - from).dot(direction).clamp(0.0, length_m);
            let across_m = point_m.distance(from + direction * along_m);
            let away_m = across_m.hypot(leg_floor_m - floor_m);
            if away_m < nearest_m {
                nearest_m = away_m;
                let slant_m = rejoining_m.min(beyond_m - along_m);
                remaining_m = across_m.hypot(slant_m) + beyond_m - along_m - slant_m;
            }
            beyond_m -= length_m;
        }
        remaining_m
    }

    /// Whether a body that follows it passes over an area, or touches it.
    fn comes_near(&self, area: &geo::MultiPolygon) -> bool {
        self.legs().any(|leg| Euclidean.distance(&line(leg), area) < BODY_RADIUS_M + 0.01)
    }

    /// The point that lies `distance_m` along it. Past the end, the last stretch carries on.
    pub fn point_at(&self, mut distance_m: f64) -> DVec2 {
        let mut point_m = self.points_m[0];
        for [from, to] in self.legs() {
            point_m = from + (to - from).normalize_or_zero() * distance_m;
            distance_m -= from.distance(to);
            if distance_m <= 0.0 {
                break;
            }
        }
        point_m
    }
}

/// A street that is known to be walkable, with the optimal path to each goal.
#[derive(Debug, Clone)]
pub struct Course {
    /// The street.
    pub street: Street,
    /// One route for each goal, in the file's order.
    pub routes: Vec<Route>,
    /// The street's things, grouped as collisions count them.
    pub obstacles: Obstacles,
    /// The start, on its floor.
    pub start: Footing,
    /// What is searched for, if the course is that of a search. Its goals then count for nothing.
    pub target: Option<Target>,
    arrivals: Vec<Arrival>,
}

impl Course {
    /// Builds a street without models, and finds its routes.
    pub fn new(scenario: Scenario) -> Result<Self, CourseError> {
        Self::through(Street::build(scenario, Models::default())?)
    }

    /// Finds a street's routes.
    pub fn through(street: Street) -> Result<Self, CourseError> {
        Self::with_arrivals(street, Arrival::new)
    }

    /// Finds the routes that a trial of the first release was measured against. Its goals could be
    /// reached through a wall.
    pub(crate) fn of_first_release(street: Street) -> Result<Self, CourseError> {
        Self::with_arrivals(street, Arrival::through_walls)
    }

    fn with_arrivals(
        street: Street,
        arrival: fn(&Goal, Footing, &Street) -> Arrival,
    ) -> Result<Self, CourseError> {
        let clearance = Clearance::new(&street);
        let scenario = &street.scenario;
        let start =
            footing(&street, "the start".into(), scenario.start.position_m(), scenario.start.y_m)?;
        if let Some(thing) = thing_at_start(&street, &clearance, &start) {
            return Err(CourseError::StartBlocked { obstacle: street.things[thing].name.clone() });
        }
        require_floors(&street)?;
        let mut arrivals = Vec::new();
        let mut routes = Vec::new();
        for (index, goal) in scenario.goals.iter().enumerate() {
            let name = scenario.goal_name(index);
            let centre = footing(&street, format!("{name:?}"), goal.position_m(), goal.y_m)?;
            let arrival = &*arrivals.push_mut(arrival(goal, centre, &street));
            routes.push(route(
                &Plan { street: &street, clearance: &clearance, start, arrival },
                name,
            )?);
        }
        Ok(Self {
            obstacles: Obstacles::of(&street),
            street,
            routes,
            start,
            target: None,
            arrivals,
        })
    }

    /// The index of a goal that a body which stands there has reached.
    pub fn goal_reached(&self, body: &Footing) -> Option<usize> {
        if self.target.is_some() {
            return None;
        }
        self.arrivals.iter().position(|arrival| arrival.holds(&self.street, body))
    }

    /// The scenario as its file has it.
    pub fn scenario(&self) -> &Scenario {
        &self.street.scenario
    }

    /// The index of the goal with the shortest route.
    pub fn nearest_goal(&self) -> usize {
        let length_m = |goal: &usize| self.routes[*goal].length_m();
        (0..self.routes.len()).min_by(|a, b| length_m(a).total_cmp(&length_m(b))).unwrap_or(0)
    }

    /// The shortest way to a goal from a point on a floor, by way of that goal's route, which is
    /// joined `rejoining_m` beyond its nearest point.
    pub fn remaining_m(&self, point_m: DVec2, floor_m: f64, rejoining_m: f64) -> f64 {
        let ways_m =
            self.routes.iter().map(|route| route.remaining_m(point_m, floor_m, rejoining_m));
        ways_m.fold(f64::INFINITY, f64::min)
    }

    /// The shortest of the routes.
    pub fn shortest_route(&self) -> &Route {
        &self.routes[self.nearest_goal()]
    }

    /// How many obstacles come within `margin_m` of a body that walks the shortest route.
    pub fn obstacles_near_route(&self, margin_m: f64) -> usize {
        let is_near = |(_, outline, span_m): &(usize, &geo::Polygon, [f64; 2])| {
            self.shortest_route().legs_on_floors().any(|(leg, floor_m)| {
                levels::blocks(*span_m, floor_m)
                    && Euclidean.distance(&line(leg), *outline) < BODY_RADIUS_M + margin_m
            })
        };
        let near = self.street.spanned_footprints().filter(is_near);
        itertools::Itertools::dedup(near.map(|(thing, ..)| thing)).count()
    }
}

fn thing_at_start(street: &Street, clearance: &Clearance, start: &Footing) -> Option<usize> {
    let waiting = street.movers().filter(|mover| {
        let offset_m = mover.offset_m(street, 0.0, start.at_m);
        levels::blocks(street.things[mover.thing].span_m(), start.floor_m)
            && offset_m.is_some_and(|offset_m| offset_m.length() < BODY_RADIUS_M)
    });
    let fixed =
        clearance.blocking_at([start.at_m; 2], start.floor_m).map(|footprint| footprint.thing);
    let mut things = fixed.chain(waiting.map(|mover| mover.thing));
    things.next().or_else(|| street.terrain.thing_against(start, BODY_RADIUS_M))
}

fn route(plan: &Plan, goal: String) -> Result<Route, CourseError> {
    const MOST_NAMED: usize = 6;
    if plan.arrival.holds(plan.street, &plan.start) {
        return Err(CourseError::StartAtGoal { goal });
    }
    match plan.route() {
        Ok(Some(route)) => return Ok(route),
        Ok(None) => {}
        Err(cause) => return Err(CourseError::Survey { goal, cause }),
    }
    if is_at_an_edge(plan.street, plan.start) {
        return Err(CourseError::StartAtEdge);
    }
    let straight_m = [plan.start.at_m, plan.arrival.centre.at_m];
    let footprints = plan.clearance.blocking_at(straight_m, plan.start.floor_m);
    let things = std::collections::BTreeSet::from_iter(footprints.map(|footprint| footprint.thing));
    let names = things.iter().map(|&thing| format!("{:?}", plan.street.things[thing].name));
    let mut blockers = Vec::from_iter(names.take(MOST_NAMED));
    if things.len() > MOST_NAMED {
        blockers.push(format!("and {} more", things.len() - MOST_NAMED));
    }
    let [from_m, to_m] = [plan.start.floor_m, plan.arrival.centre.floor_m];
    if things.is_empty() || (to_m - from_m).abs() > CLIMB_M {
        let floors = format!("the start's floor at {from_m:.2} m and its own at {to_m:.2} m");
        blockers.push(format!("the walls, and steps of over {MAX_STEP_M} m, between {floors}"));
    }
    Err(CourseError::Unreachable { goal, blockers })
}

fn line([from, to]: [DVec2; 2]) -> Line {
    Line::new(from.to_array(), to.to_array())
}

#[cfg(test)]
mod tests;
