use geo::{Distance, Euclidean, Point};
use glam::{DVec2, dvec2};
use rand::RngExt;

use super::*;
use crate::world::scenario::{BODY_RADIUS_M, Layout, generate};
use crate::world::{TICK_S, follow_route};

#[test]
fn the_body_slides_along_a_wall_at_any_frame_rate() {
    for rate_hz in [1.0, 30.0, 144.0] {
        let mut episode = square(wall());
        walk_at(&mut episode, 45.0, 6.0, rate_hz);
        let expected_m = dvec2(6.0 * 0.5_f64.sqrt(), -2.0 + BODY_RADIUS_M);
        let at_m = episode.moment().position_m;
        assert!(at_m.distance(expected_m) < 0.05, "{rate_hz} Hz: {at_m}");
        assert_eq!(collisions(&episode), 1);
    }
}

#[test]
fn a_kerb_lifts_the_eye_and_neither_it_nor_a_crossway_is_a_collision() {
    let mut episode = square(json!({
        "structures": [{"kind": "pavement", "x_m": 0, "z_m": -10, "width_m": 9, "length_m": 10}],
        "objects": [{"class": "crossway", "x_m": 0, "z_m": -2}],
    }));
    assert_eq!(walk(&mut episode, 0.0, 20.0), Some(Ending::Arrived));
    assert!((episode.moment().eye.position_m.y - 1.77).abs() < 1e-4);
    assert!((episode.moment().time_s - 12.0).abs() <= TICK_S);
    assert_eq!(collisions(&episode), 0);
}

#[test]
fn the_ground_holds_the_body_until_the_time_runs_out() {
    let mut episode = square(json!({}));
    assert!(episode.moment().goal_bearing_deg.abs() < 1e-6);
    assert_eq!(walk_at(&mut episode, 90.0, 400.0, 0.7), Some(Ending::OutOfTime));
    let moment = episode.moment();
    assert!(moment.goal_bearing_deg < -45.0, "the goal is to the left");
    assert_eq!(moment.time_s, 360.0);
    assert!((moment.walked_m - (20.0 - BODY_RADIUS_M)).abs() < 5e-4, "{moment:?}");
}

#[test]
fn the_optimal_path_of_any_street_can_be_walked_without_a_collision() {
    for (seed, layout) in (0..12).zip([Layout::Street, Layout::Square].into_iter().cycle()) {
        let mut episode = start(generate(seed, layout));
        while episode.moment().ending.is_none() {
            let intent =
                follow_route(episode.course(), &RULES, episode.moment(), episode.next_time_s());
            episode.step(&intent);
        }
        let moment = episode.moment();
        assert_eq!(moment.ending, Some(Ending::Arrived), "seed {seed}");
        assert_eq!(moment.contacts.collisions, 0, "seed {seed}");
        assert!((moment.walked_m - episode.course().shortest_route().length_m()).abs() < 0.02);
        assert!(moment.goal.deviation_max_m < 0.02);
    }
}

#[test]
fn no_blundering_gets_the_body_into_an_obstacle_or_stops_it_in_the_open() {
    let mut rng = crate::frame::seed::rng(1, "test", 0);
    for seed in 0..4 {
        let course = generate(seed, Layout::Street);
        let mut episode = start(course.clone());
        let gap_m = |at_m: DVec2| {
            let outlines = course.street.footprints().map(|(_, outline)| outline);
            let gaps_m =
                outlines.map(|outline| Euclidean.distance(&Point::from(at_m.to_array()), outline));
            gaps_m.fold(9.0, f64::min)
        };
        for _ in 0..100 {
            let from_m = episode.moment().position_m;
            let heading_deg = rng.random_range(-150.0..150.0);
            let ahead_m = |cm| from_m + ground_direction(heading_deg) * f64::from(cm) / 100.0;
            let is_open = (2..=200).all(|cm| gap_m(ahead_m(cm)) > 0.25);
            if walk_at(&mut episode, heading_deg, 2.0, 30.0).is_some() {
                break;
            }
            let to_m = episode.moment().position_m;
            assert!(gap_m(to_m) > BODY_RADIUS_M - 0.016, "seed {seed} at {to_m}");
            assert!(!is_open || to_m.distance(from_m) > 1.98, "seed {seed} stuck at {from_m}");
        }
        assert!(collisions(&episode) > 0);
    }
}

#[test]
fn pressing_into_a_corner_of_any_angle_is_not_walking() {
    for angle_deg in [60.0, 90.0, 100.0, 120.0, 150.0, 170.0] {
        let side = |sign: f64| {
            let heading_deg = 180.0 + sign * angle_deg / 2.0;
            let centre_m = dvec2(0.1, -3.0) + ground_direction(heading_deg);
            json!({
                "kind": "wall",
                "x_m": centre_m.x,
                "z_m": centre_m.y,
                "width_m": 0.1,
                "length_m": 2.2,
                "heading_deg": heading_deg,
            })
        };
        let mut episode = square(json!({"structures": [side(-1.0), side(1.0)]}));
        walk(&mut episode, 0.0, 30.0);
        assert!(episode.moment().walked_m < 2.85, "{angle_deg}: {:?}", episode.moment());
    }
}
