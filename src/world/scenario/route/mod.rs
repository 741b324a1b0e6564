//! The optimal path: the shortest way for the body from the start to the edge of each goal.

mod arrival;
mod clearance;
mod search;

use geo::{Distance, Euclidean, Line, Point};
use glam::DVec2;

use self::arrival::Arrival;
pub(super) use self::clearance::Clearance;
use super::{BODY_RADIUS_M, Models, Obstacles, Scenario, Street, StreetError};

/// Why a scenario cannot be walked.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it")]
pub enum CourseError {
    #[error(transparent)]
    Street(#[from] StreetError),
    #[error(
        "{name} is off the ground, or within {BODY_RADIUS_M} m of its edge; move it or enlarge the ground"
    )]
    OffGround { name: String },
    #[error(
        "the start is inside {obstacle:?}, or within the body's {BODY_RADIUS_M} m of it; move one of them"
    )]
    StartBlocked { obstacle: String },
    #[error("the start is already within the radius of {goal:?}; move them apart")]
    StartAtGoal { goal: String },
    #[error("{goal:?} is unreachable: a body {} m wide cannot get past {}; open a gap or move the goal", 2.0 * BODY_RADIUS_M, .blockers.join(", "))]
    Unreachable { goal: String, blockers: Vec<String> },
}

/// A path on the ground, as points (x, z).
#[derive(Debug, Clone, PartialEq)]
pub struct Route {
    /// The start, each bend and the end.
    pub points_m: Vec<DVec2>,
}

impl Route {
    /// Its straight stretches.
    pub fn legs(&self) -> impl Iterator<Item = [DVec2; 2]> {
        self.points_m.array_windows().copied()
    }

    /// Its length.
    pub fn length_m(&self) -> f64 {
        self.legs().map(|[from, to]| from.distance(to)).sum()
    }

    /// The distance from a point to the nearest point of the route.
    pub fn distance_m(&self, point_m: DVec2) -> f64 {
        let point = Point::from(point_m.to_array());
        self.legs().map(|leg| Euclidean.distance(&point, &line(leg))).fold(f64::INFINITY, f64::min)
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
    arrivals: Vec<Arrival>,
}

impl Course {
    /// Builds a street without models, and finds its routes.
    pub fn new(scenario: Scenario) -> Result<Self, CourseError> {
        Self::through(Street::build(scenario, Models::default())?)
    }

    /// Finds a street's routes.
    pub fn through(street: Street) -> Result<Self, CourseError> {
        let arrivals =
            street.scenario.goals.iter().map(|goal| Arrival::new(goal, &street)).collect();
        Self::with_arrivals(street, arrivals)
    }

    /// Finds the routes that a trial of the first release was measured against. Its goals could be
    /// reached through a wall.
    pub(crate) fn of_first_release(street: Street) -> Result<Self, CourseError> {
        let arrivals = street.scenario.goals.iter().map(Arrival::through_walls).collect();
        Self::with_arrivals(street, arrivals)
    }

    fn with_arrivals(street: Street, arrivals: Vec<Arrival>) -> Result<Self, CourseError> {
        let clearance = Clearance::new(&street);
        let start_m = street.scenario.start.position_m();
        if !clearance.is_on_ground(start_m) {
            return Err(CourseError::OffGround { name: "the start".into() });
        }
        let waiting = street.movers().filter(|mover| {
            mover
                .offset_m(&street, 0.0, start_m)
                .is_some_and(|offset_m| offset_m.length() < BODY_RADIUS_M)
        });
        if let Some(thing) = clearance
            .blocking([start_m; 2])
            .map(|footprint| footprint.thing)
            .chain(waiting.map(|mover| mover.thing))
            .next()
        {
            let obstacle = street.things[thing].name.clone();
            return Err(CourseError::StartBlocked { obstacle });
        }
        let route = |(index, arrival)| route_to(&street, &clearance, index, arrival);
        let routes = arrivals.iter().enumerate().map(route).collect::<Result<_, _>>()?;
        Ok(Self { obstacles: Obstacles::of(&street), street, routes, arrivals })
    }

    /// The index of a goal that a body with its centre there has reached.
    pub fn goal_reached(&self, point_m: DVec2) -> Option<usize> {
        self.arrivals.iter().position(|arrival| arrival.holds(point_m))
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

    /// The shortest of the routes.
    pub fn shortest_route(&self) -> &Route {
        &self.routes[self.nearest_goal()]
    }

    /// How many obstacles come within `margin_m` of a body that walks the shortest route.
    pub fn obstacles_near_route(&self, margin_m: f64) -> usize {
        let is_near = |outline| {
            let mut legs = self.shortest_route().legs();
            legs.any(|leg| Euclidean.distance(&line(leg), outline) < BODY_RADIUS_M + margin_m)
        };
        let near = self.street.footprints().filter(|(_, outline)| is_near(*outline));
        itertools::Itertools::dedup(near.map(|(thing, _)| thing)).count()
    }
}

fn route_to(
    street: &Street,
    clearance: &Clearance,
    index: usize,
    arrival: &Arrival,
) -> Result<Route, CourseError> {
    let scenario = &street.scenario;
    let (start_m, goal) = (scenario.start.position_m(), &scenario.goals[index]);
    let name = scenario.goal_name(index);
    if !clearance.is_on_ground(goal.position_m()) {
        return Err(CourseError::OffGround { name: format!("{name:?}") });
    }
    if arrival.holds(start_m) {
        return Err(CourseError::StartAtGoal { goal: name });
    }
    search::shortest_route(clearance, start_m, arrival).map_err(|mut things| {
        things.sort_unstable();
        things.dedup();
        let named = things.iter().take(6).map(|&thing| format!("{:?}", street.things[thing].name));
        let rest = (things.len() > 6).then(|| format!("and {} more", things.len() - 6));
        CourseError::Unreachable { goal: name, blockers: named.chain(rest).collect() }
    })
}

fn line([from, to]: [DVec2; 2]) -> Line {
    Line::new(from.to_array(), to.to_array())
}

#[cfg(test)]
mod tests;
