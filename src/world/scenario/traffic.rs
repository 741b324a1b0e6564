//! Random people and cars that move along a generated street.

use glam::{DVec2, dvec2};
use rand::RngExt;

use super::route::Clearance;
use super::schema::hundredths;
use super::{Course, Movement, Object, StructureKind, Then, Waypoint};
use crate::frame::{Class, ground_direction, heading_deg_of};

const PEOPLE: usize = 4;
/// People pace within this distance of the optimal path, where the walker will meet them.
const NEAR_ROUTE_M: f64 = 3.0;

/// The same street with people who pace to and fro, and a car on its road if it has one.
pub fn with_traffic(course: &Course, seed: u64) -> Course {
    let (mut scenario, route) = (course.scenario().clone(), course.shortest_route());
    let (clearance, mut rng) =
        (Clearance::new(&course.street), crate::frame::seed::rng(seed, "traffic", 0));
    let moving = |class, [from_m, to_m]: [DVec2; 2], movement| {
        let waypoints = vec![Waypoint { x_m: hundredths(to_m.x), z_m: hundredths(to_m.y) }];
        let movement = Some(Movement { waypoints, sound: true, ..movement });
        Object {
            movement,
            ..Object::new(class, from_m.map(hundredths), heading_deg_of(to_m - from_m).round())
        }
    };
    let pace = || {
        let aside_m = dvec2(rng.random_range(-NEAR_ROUTE_M..NEAR_ROUTE_M), 0.0);
        let middle_m = route.point_at(rng.random_range(0.2..1.0) * route.length_m()) + aside_m;
        let reach_m = ground_direction(rng.random_range(-15.0..15.0))
            * rng.random_range(4.0..9.0)
            * if rng.random() { 1.0 } else { -1.0 };
        let ends_m = [middle_m - reach_m, middle_m + reach_m];
        let is_free = ends_m
            .iter()
            .all(|&at_m| clearance.is_on_ground(at_m) && at_m.distance(route.points_m[0]) > 3.0)
            && clearance.blocking(ends_m).next().is_none();
        let movement = Movement {
            speed_mps: hundredths(rng.random_range(0.7..1.4)),
            random_delay_s: 3.0,
            ..Movement::usual(Class::Person)
        };
        is_free.then(|| moving(Class::Person, ends_m, movement))
    };
    scenario.objects.extend(std::iter::repeat_with(pace).take(1000).flatten().take(PEOPLE));
    if let Some(road) =
        scenario.structures.iter().find(|structure| structure.kind == StructureKind::Road)
    {
        // It comes out of the building at one end, and goes into that at the other.
        let ends_m =
            [-1.0, 1.0].map(|end| dvec2(road.x_m, road.z_m + end * (road.length_m / 2.0 + 4.0)));
        let movement =
            Movement { then: Then::Restart, random_delay_s: 10.0, ..Movement::usual(Class::Car) };
        scenario.objects.push(moving(Class::Car, ends_m, movement));
    }
    Course::new(scenario).expect("what moves is in no route's way")
}
