//! The layouts of the study `published` must reward care, and not barging.

use geo::{Distance, Euclidean, Point};

use super::*;
use crate::lab::study::Protocol;
use crate::world::scenario::Route;

/// Walks at the top speed in whichever direction `steer` gives, until the trial ends.
fn summary_of(course: &Course, mut steer: impl FnMut(&Trial) -> DVec2) -> Summary {
    let folder = tempfile::tempdir().unwrap();
    let mut trial = start(course.clone(), &folder);
    loop {
        let velocity_mps = steer(&trial).normalize_or_zero() * trial.spec.settings.speed_mps;
        let motion = Motion { velocity_mps, eye: trial.spec.first_eye(), ..Motion::default() };
        if let Some(outcome) = trial.advance(trial.time_s() + 1.0 / 30.0, &motion) {
            return trial.finish(outcome, "").unwrap().summary;
        }
    }
}

/// Holds forward toward the cue. When half a second has gained under 0.1 m, it steps aside and a
/// little back for `aside_s`, to the side that `is_right` gives for each time that it is stuck.
fn barger(course: &Course, aside_s: f64, mut is_right: impl FnMut(&Trial) -> bool) -> Summary {
    let goal_m = course.scenario().goals[0].position_m();
    let mut checked = (0.0, f64::INFINITY);
    let mut aside = (0.0, 0.0);
    summary_of(course, |trial| {
        let (ahead, left_m) = (goal_m - trial.position_m()).normalize_and_length();
        if trial.time_s() - checked.0 >= 0.5 {
            if checked.1 - left_m < 0.1 {
                aside = (trial.time_s() + aside_s, if is_right(trial) { 1.0 } else { -1.0 });
            }
            checked = (trial.time_s().max(aside.0), left_m);
        }
        if trial.time_s() < aside.0 { ahead.perp() * aside.1 - 0.3 * ahead } else { ahead }
    })
}

/// The optimal path, pushed out until the body keeps half a metre from everything.
fn careful_way(course: &Course) -> Route {
    const KEPT_M: f64 = BODY_RADIUS_M + 0.53;
    let optimal = course.shortest_route();
    let count = (optimal.length_m() / 0.2) as usize + 3;
    let mut points_m = Vec::from_iter((0..count).map(|step| optimal.point_at(0.2 * step as f64)));
    for _ in 0..30 {
        for index in 1..count - 1 {
            let mut at_m = points_m[index - 1].midpoint(points_m[index + 1]);
            for (_, outline) in course.street.footprints() {
                let point = Point::from(at_m.to_array());
                if Euclidean.distance(&point, outline) < KEPT_M
                    && let geo::Closest::SinglePoint(nearest) =
                        geo::ClosestPoint::closest_point(outline, &point)
                {
                    let nearest_m = DVec2::from(nearest.x_y());
                    at_m = nearest_m + (at_m - nearest_m).normalize() * KEPT_M;
                }
            }
            points_m[index] = at_m;
        }
    }
    Route { points_m }
}

#[test]
fn barging_is_worse_than_care_in_time_collisions_and_deviation_alike() {
    let published = Protocol::load("published".as_ref()).unwrap();
    for course in published.layouts() {
        let way = careful_way(course);
        let careful = summary_of(course, |trial| {
            way.point_at(trial.odometer.length_m + 0.1) - trial.position_m()
        });
        assert!(
            careful.outcome == Outcome::Completed && careful.least_clearance_m >= Some(0.5),
            "{careful:?}"
        );

        let mut rng = crate::frame::seed::rng(0, "test", 0);
        // The last two always guess right, which is the best that barging can do.
        let is_way_to_the_right = |trial: &Trial| {
            let route = course.shortest_route();
            let mut way_m = (0..400).map(|step| route.point_at(0.1 * f64::from(step)));
            let level_m = way_m.find(|at_m| at_m.y < trial.position_m().y - 0.5);
            level_m.is_some_and(|at_m| at_m.x > 0.0)
        };
        let bargers = [
            barger(course, 0.5, |_| true),
            barger(course, 1.0, |_| false),
            barger(course, 1.0, |_| rng.random()),
            barger(course, 2.5, |_| rng.random()),
            barger(course, 0.5, is_way_to_the_right),
            barger(course, 1.5, is_way_to_the_right),
        ];
        assert_eq!(bargers[5].outcome, Outcome::Completed);
        for barging in bargers {
            let ratio = |measure: fn(&Summary) -> Option<f64>| {
                measure(&barging).unwrap() / measure(&careful).unwrap()
            };
            assert!(
                ratio(|summary| summary.completion_time_s) > 1.1
                    && ratio(|summary| summary.path_deviation_mean_m) > 1.3
                    && barging.collisions > careful.collisions,
                "{barging} against {careful}"
            );
        }
    }
}
