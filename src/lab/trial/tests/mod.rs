use std::fs;

use glam::dvec2;
use rand::RngExt;
use serde_json::json;
use tempfile::TempDir;

use super::*;

mod layouts;

use crate::frame::ground_direction;
use crate::world::scenario::{BODY_RADIUS_M, Layout, generate};

fn start(course: Course, folder: &TempDir) -> Trial {
    let spec = TrialSpec {
        course: Arc::new(course),
        condition: Condition::load("blind").unwrap(),
        settings: Settings::default(),
        walker: Walker::Route,
        seed: 0,
        participant_seed: 0,
        results: Results::open(folder.path()).unwrap(),
        placement: Placement::Next { participant: "P1".parse().unwrap(), practice: false },
    };
    let eye = spec.first_eye();
    Trial::start(spec, Equipment::default(), eye).unwrap()
}

/// A square with the start at the origin and a goal whose edge is 12 m north.
fn square(mut changes: serde_json::Value) -> (Trial, TempDir) {
    let mut scenario = json!({
        "version": 1, "name": "square", "ground": {"x_m": 0, "z_m": 0, "width_m": 40, "length_m": 40},
        "start": {"x_m": 0, "z_m": 0}, "goals": [{"x_m": 0, "z_m": -13}],
    });
    scenario.as_object_mut().unwrap().append(changes.as_object_mut().unwrap());
    let folder = tempfile::tempdir().unwrap();
    (start(Course::new(serde_json::from_value(scenario).unwrap()).unwrap(), &folder), folder)
}

/// Walks at 1 m/s, at `rate_hz` display frames a second.
fn walk_at(trial: &mut Trial, heading_deg: f64, duration_s: f64, rate_hz: f64) -> Option<Outcome> {
    let motion = Motion {
        velocity_mps: ground_direction(heading_deg),
        eye: trial.spec.first_eye(),
        ..Motion::default()
    };
    let from_s = trial.time_s();
    (1..=(duration_s * rate_hz).round() as u32)
        .find_map(|frame| trial.advance(from_s + f64::from(frame) / rate_hz, &motion))
}

fn walk(trial: &mut Trial, heading_deg: f64, duration_s: f64) -> Option<Outcome> {
    walk_at(trial, heading_deg, duration_s, 100.0)
}

fn wall() -> serde_json::Value {
    json!({"structures": [{"kind": "wall", "name": "=wall", "x_m": 0, "z_m": -2.5, "width_m": 10, "length_m": 1}]})
}

#[test]
fn leaning_on_a_pole_for_five_seconds_is_one_collision() {
    let (mut trial, _folder) = square(json!({"objects": [{"class": "pole", "x_m": 0, "z_m": -1}]}));
    while trial.time_s() < 6.0 {
        let toward_pole_deg = heading_deg_of(dvec2(0.0, -1.0) - trial.position_m());
        walk(&mut trial, toward_pole_deg, 0.01);
    }
    let summary = trial.finish(Outcome::Aborted, "").unwrap().summary;
    assert_eq!(summary.collisions, Some(1));
    assert!(summary.path_length_m.unwrap() < 0.8, "leaning is not walking: {summary:?}");
}

#[test]
fn an_obstacle_counts_again_only_after_a_fifth_of_a_metre() {
    let (mut trial, _folder) = square(wall());
    for (retreat_m, collisions) in [(0.19, 1), (0.22, 1), (0.0, 2)] {
        walk(&mut trial, 0.0, 2.0);
        assert_eq!(trial.trail.collisions_m.len(), collisions);
        walk(&mut trial, 180.0, retreat_m);
    }
    let events =
        fs::read_to_string(trial.finish(Outcome::Aborted, "").unwrap().folder.join("events.csv"))
            .unwrap();
    assert_eq!(events.matches(",collision,'=wall,").count(), 2, "{events}");
}

#[test]
fn the_body_slides_along_a_wall_at_any_frame_rate() {
    for rate_hz in [1.0, 30.0, 144.0] {
        let (mut trial, _folder) = square(wall());
        walk_at(&mut trial, 45.0, 6.0, rate_hz);
        let expected_m = dvec2(6.0 * 0.5_f64.sqrt(), -2.0 + BODY_RADIUS_M);
        assert!(
            trial.position_m().distance(expected_m) < 0.05,
            "{rate_hz} Hz: {}",
            trial.position_m()
        );
        assert_eq!(trial.trail.collisions_m.len(), 1);
    }
}

#[test]
fn a_kerb_lifts_the_eye_and_neither_it_nor_a_crossway_is_a_collision() {
    let (mut trial, _folder) = square(json!({
        "structures": [{"kind": "pavement", "x_m": 0, "z_m": -10, "width_m": 9, "length_m": 10}],
        "objects": [{"class": "crossway", "x_m": 0, "z_m": -2}],
    }));
    assert_eq!(walk(&mut trial, 0.0, 20.0), Some(Outcome::Completed));
    assert!((trial.eye().position_m.y - 1.77).abs() < 1e-4);
    let summary = trial.finish(Outcome::Completed, "").unwrap().summary;
    assert_eq!((summary.collisions, summary.optimal_path_m), (Some(0), Some(12.0)));
    assert!((summary.completion_time_s.unwrap() - 12.0).abs() <= TICK_S);
}

#[test]
fn deviation_is_measured_to_the_goal_that_was_reached() {
    let (mut trial, _folder) =
        square(json!({"goals": [{"x_m": 0, "z_m": -5}, {"name": "east", "x_m": 9, "z_m": 0}]}));
    walk(&mut trial, 180.0, 0.6);
    assert_eq!(walk(&mut trial, 90.0, 20.0), Some(Outcome::Completed));
    let summary = trial.finish(Outcome::Completed, "").unwrap().summary;
    // 0.6 m outward, then 8.2 m alongside until the goal's circle.
    assert!(
        (summary.path_deviation_mean_m.unwrap() - (0.18 + 8.2 * 0.6) / 8.8).abs() < 0.002,
        "{summary:?}"
    );
    assert_eq!((summary.goal.as_deref(), summary.optimal_path_m), (Some("east"), Some(8.0)));
}

#[test]
fn the_ground_holds_the_body_until_the_time_runs_out() {
    let (mut trial, _folder) = square(json!({}));
    assert!((trial.goal_bearing_deg()).abs() < 1e-6);
    assert_eq!(walk_at(&mut trial, 90.0, 400.0, 0.7), Some(Outcome::Timeout));
    assert!(trial.goal_bearing_deg() < -45.0, "the goal is to the left");
    let summary = trial.finish(Outcome::Timeout, "").unwrap().summary;
    assert_eq!((summary.completion_time_s, summary.duration_s), (Some(360.0), Some(360.0)));
    assert_eq!((summary.collisions, summary.path_length_m), (Some(0), Some(20.0 - BODY_RADIUS_M)));
}

#[test]
fn the_optimal_path_of_any_street_can_be_walked_without_a_collision() {
    for (seed, layout) in (0..12).zip([Layout::Street, Layout::Square].into_iter().cycle()) {
        let folder = tempfile::tempdir().unwrap();
        let mut trial = start(generate(seed, layout), &folder);
        let mut times_s = (1..).map(|tick| f64::from(tick) * TICK_S);
        let outcome = times_s
            .find_map(|time_s| trial.advance(time_s, &follow_route(&trial, time_s)))
            .unwrap();
        let summary = trial.finish(outcome, "").unwrap().summary;
        assert_eq!(
            (summary.outcome, summary.collisions),
            (Outcome::Completed, Some(0)),
            "seed {seed}"
        );
        assert!((summary.path_length_m.unwrap() - summary.optimal_path_m.unwrap()).abs() < 0.02);
        assert!(summary.path_deviation_max_m.unwrap() < 0.02);
    }
}

#[test]
fn no_blundering_gets_the_body_into_an_obstacle_or_stops_it_in_the_open() {
    use geo::{Distance, Euclidean, Point};
    let mut rng = crate::frame::seed::rng(1, "test", 0);
    for seed in 0..4 {
        let folder = tempfile::tempdir().unwrap();
        let mut trial = start(generate(seed, Layout::Street), &folder);
        let course = trial.spec.course.clone();
        let gap_m = |at_m: DVec2| {
            let outlines = course.street.footprints().map(|(_, outline)| outline);
            outlines
                .map(|outline| Euclidean.distance(&Point::from(at_m.to_array()), outline))
                .fold(9.0, f64::min)
        };
        for _ in 0..100 {
            let (from_m, heading_deg) = (trial.position_m(), rng.random_range(-150.0..150.0));
            let is_open = (2..=200).all(|cm| {
                gap_m(from_m + ground_direction(heading_deg) * f64::from(cm) / 100.0) > 0.25
            });
            if walk_at(&mut trial, heading_deg, 2.0, 30.0).is_some() {
                break;
            }
            assert!(
                gap_m(trial.position_m()) > BODY_RADIUS_M - 0.016,
                "seed {seed} at {}",
                trial.position_m()
            );
            assert!(
                !is_open || trial.position_m().distance(from_m) > 1.98,
                "seed {seed} stuck at {from_m}"
            );
        }
        assert!(!trial.trail.collisions_m.is_empty());
    }
}

#[test]
fn a_second_trial_overwrites_nothing_not_even_an_edited_index() {
    let (mut trial, folder) = square(json!({}));
    let course = (*trial.spec.course).clone();
    let outcome = walk(&mut trial, 0.0, 20.0).unwrap();
    trial.finish(outcome, "").unwrap();
    let index = folder.path().join("trials.csv");
    let edited = fs::read_to_string(&index).unwrap() + "my note\n";
    fs::write(&index, &edited).unwrap();
    let copy = folder.path().join("P1 - Copy/trial-01");
    fs::create_dir_all(&copy).unwrap();
    fs::copy(folder.path().join("P1/trial-01/result.json"), copy.join("result.json")).unwrap();
    drop(start(course, &folder));
    assert_eq!(fs::read_to_string(folder.path().join("trials.backup-1.csv")).unwrap(), edited);
    let rows = fs::read_to_string(&index).unwrap();
    assert_eq!(rows.lines().count(), 3, "a copied folder adds no row");
    assert!(
        rows.contains("\nP1,1,blind,square,1,completed,12.")
            && rows.contains("\nP1,2,blind,square,2,interrupted,,,"),
        "{rows}"
    );
}

#[test]
fn pressing_into_a_corner_of_any_angle_is_not_walking() {
    for angle_deg in [60.0, 90.0, 100.0, 120.0, 150.0, 170.0] {
        let side = |sign: f64| {
            let heading_deg = 180.0 + sign * angle_deg / 2.0;
            let centre_m = dvec2(0.1, -3.0) + ground_direction(heading_deg);
            json!({"kind": "wall", "x_m": centre_m.x, "z_m": centre_m.y, "width_m": 0.1, "length_m": 2.2, "heading_deg": heading_deg})
        };
        let (mut trial, _folder) = square(json!({"structures": [side(-1.0), side(1.0)]}));
        walk(&mut trial, 0.0, 30.0);
        let summary = trial.finish(Outcome::Aborted, "").unwrap().summary;
        assert!(summary.path_length_m.unwrap() < 2.85, "{angle_deg}: {summary:?}");
    }
}

#[test]
fn brushing_along_a_row_is_one_collision_whatever_it_is_made_of() {
    let row = |item: fn(f64) -> serde_json::Value| {
        Vec::from_iter((0..8).map(|n| item(0.6 * f64::from(n))))
    };
    let rows = [
        json!({"structures": row(|x_m| json!({"kind": "wall", "x_m": x_m, "z_m": -1, "width_m": 0.6, "length_m": 0.6}))}),
        json!({"structures": row(|x_m| json!({"kind": "wall", "name": x_m.to_string(), "x_m": x_m, "z_m": -1, "width_m": 0.6, "length_m": 0.6}))}),
        json!({"objects": row(|x_m| json!({"class": "garbage", "x_m": x_m, "z_m": -1, "width_m": 0.6, "length_m": 0.6}))}),
    ];
    for row in rows {
        let (mut trial, _folder) = square(row);
        walk(&mut trial, 0.0, 0.5);
        walk(&mut trial, 75.0, 6.0);
        assert!(trial.position_m().x > 4.5, "{}", trial.position_m());
        assert_eq!(trial.trail.collisions_m.len(), 1);
    }
}

#[test]
fn following_a_wall_into_a_bin_that_stands_against_it_is_two_collisions() {
    let wall = json!({"kind": "wall", "x_m": 0, "z_m": -1, "width_m": 12, "length_m": 0.5});
    let bin = json!({"class": "garbage", "x_m": 3, "z_m": -0.45, "width_m": 0.6, "length_m": 0.6});
    let (mut trial, _folder) = square(json!({"structures": [wall], "objects": [bin]}));
    walk(&mut trial, 60.0, 4.0);
    assert_eq!(trial.trail.collisions_m.len(), 2);
}

#[test]
fn two_things_with_a_gap_between_them_are_two_collisions() {
    let wall =
        |x_m: f64| json!({"kind": "wall", "x_m": x_m, "z_m": -1, "width_m": 2, "length_m": 0.5});
    let (mut trial, _folder) = square(json!({"structures": [wall(0.5), wall(2.7)]}));
    walk(&mut trial, 60.0, 4.0);
    assert_eq!(trial.trail.collisions_m.len(), 2);
}

#[test]
fn being_stuck_is_one_collision_and_all_of_its_seconds_in_contact() {
    let (mut trial, _folder) = square(wall());
    walk(&mut trial, 0.0, 48.75);
    walk(&mut trial, 180.0, 3.0);
    let summary = trial.finish(Outcome::Aborted, "").unwrap().summary;
    // The wall's face is 2 m away, less the body's radius.
    assert!((summary.contact_time_s.unwrap() - 47.0).abs() < 0.03, "{summary:?}");
    assert_eq!((summary.collisions, summary.least_clearance_m), (Some(1), Some(0.0)));
    assert_eq!(summary.path_efficiency, None);
}

#[test]
fn clearance_is_the_gap_to_the_nearest_thing_fixed_or_moving() {
    let passing = |changes| {
        let (mut trial, _folder) = square(changes);
        let outcome = walk(&mut trial, 0.0, 20.0).unwrap();
        trial.finish(outcome, "").unwrap().summary
    };
    let wall = json!({"kind": "wall", "x_m": 2, "z_m": -5, "width_m": 1, "length_m": 1});
    let summary = passing(json!({"structures": [wall]}));
    assert_eq!((summary.least_clearance_m, summary.contact_time_s), (Some(1.25), Some(0.0)));
    let movement = json!({"waypoints": [{"x_m": 3, "z_m": 20}], "speed_mps": 4, "then": "stop"});
    let gap_m = passing(moving("car", [3.0, -19.0], movement)).least_clearance_m.unwrap();
    assert!((gap_m - 2.25).abs() < 0.01, "{gap_m}");
    assert_eq!(passing(json!({})).least_clearance_m, None);
}

#[test]
fn a_detour_lowers_the_path_efficiency() {
    let (mut trial, _folder) = square(json!({}));
    walk(&mut trial, 180.0, 2.0);
    let outcome = walk(&mut trial, 0.0, 20.0).unwrap();
    let efficiency = trial.finish(outcome, "").unwrap().summary.path_efficiency.unwrap();
    assert!((efficiency - 12.0 / 16.0).abs() < 0.001, "{efficiency}");
}

#[test]
fn pushing_against_the_edge_is_an_event_each_time_and_no_collision() {
    let (mut trial, _folder) = square(json!({}));
    for retreat_m in [0.1, 0.3, 0.0] {
        walk(&mut trial, 90.0, 22.0);
        walk(&mut trial, 270.0, retreat_m);
    }
    let Finished { summary, folder, .. } = trial.finish(Outcome::Aborted, "").unwrap();
    assert_eq!((summary.edge_pushes, summary.collisions), (Some(2), Some(0)));
    let events = fs::read_to_string(folder.join("events.csv")).unwrap();
    assert_eq!(events.matches(",edge,,19.75,").count(), 2, "{events}");
}

#[test]
fn no_trial_ends_on_the_far_side_of_a_wall_from_its_goal() {
    let wall = json!({"kind": "wall", "x_m": 0, "z_m": -12.5, "width_m": 6, "length_m": 0.05});
    let (mut trial, _folder) = square(json!({"structures": [wall]}));
    assert_eq!(walk(&mut trial, 0.0, 20.0), None);
    assert!(trial.position_m().y < -12.1, "it stands within the goal's radius");
}

#[test]
fn walks_at_the_same_time_are_repetitions_in_turn_under_one_spelling_of_the_id() {
    let (first, folder) = square(json!({}));
    let placement = Placement::Next { participant: "p01".parse().unwrap(), practice: false };
    let spec = TrialSpec { placement, ..first.spec.clone() };
    let eye = spec.first_eye();
    let second = Trial::start(spec.clone(), Equipment::default(), eye).unwrap();
    drop(first);
    second.finish(Outcome::Timeout, "").unwrap();
    drop(Trial::start(spec, Equipment::default(), eye).unwrap());
    let rows = Results::open(folder.path()).unwrap().summaries().unwrap();
    let places =
        Vec::from_iter(rows.iter().map(|row| (&*row.participant, row.trial, row.repetition)));
    assert_eq!(places, [("P1", 1, 1), ("P1", 2, 2), ("P1", 3, 3)]);
}

#[test]
fn a_beam_blocks_the_head_wherever_a_pavement_lifts_it() {
    let beam = json!({"kind": "wall", "x_m": 6, "z_m": -3, "width_m": 16, "length_m": 1, "elevation_m": 1.9});
    let pavement = json!({"kind": "pavement", "x_m": 0, "z_m": -3, "width_m": 4, "length_m": 20});
    for (structures, collisions) in [(json!([beam]), 0), (json!([beam, pavement]), 1)] {
        let (mut trial, _folder) = square(json!({"structures": structures}));
        walk(&mut trial, 0.0, 5.0);
        assert_eq!(trial.trail.collisions_m.len(), collisions);
    }
}

fn moving(class: &str, [x_m, z_m]: [f64; 2], movement: serde_json::Value) -> serde_json::Value {
    json!({"objects": [{"class": class, "x_m": x_m, "z_m": z_m, "width_m": 1, "length_m": 2, "movement": movement}]})
}

#[test]
fn a_car_that_strikes_a_standing_body_is_one_collision_each_time_and_moves_it_not_at_all() {
    let movement =
        json!({"waypoints": [{"x_m": 10, "z_m": 0}], "speed_mps": 10, "then": "restart"});
    let (mut trial, _folder) = square(moving("car", [-10.0, 0.0], movement));
    let mut times_s = Vec::new();
    for step in 1..=400 {
        trial.advance(f64::from(step) / 100.0, &Motion::default());
        times_s.extend((trial.trail.collisions_m.len() > times_s.len()).then_some(trial.time_s()));
    }
    // Its front is 1 m ahead of its centre, and the body 0.25 m wide each way.
    assert!(
        times_s.len() == 2
            && (times_s[0] - 0.875).abs() < 0.02
            && (times_s[1] - 2.875).abs() < 0.02,
        "{times_s:?}"
    );
    assert_eq!((trial.odometer.length_m, trial.spec.course.routes[0].length_m()), (0.0, 12.0));
}

#[test]
fn a_triggered_object_waits_for_the_walker_and_then_blocks_the_way_where_it_stops() {
    let movement = json!({"waypoints": [{"x_m": 0, "z_m": -6}], "speed_mps": 2, "then": "stop", "trigger": {"x_m": 0, "z_m": -3, "radius_m": 1}});
    let (mut trial, _folder) = square(moving("garbage", [4.0, -6.0], movement));
    walk(&mut trial, 0.0, 3.0);
    let (at_m, heading_deg) = trial.traffic.movers[0].pose(trial.time_s());
    assert!(at_m.distance(dvec2(2.0, -6.0)) < 0.05 && heading_deg == -90.0, "{at_m} {heading_deg}");
    walk(&mut trial, 0.0, 2.4);
    assert!(
        trial.trail.collisions_m.len() == 1 && (trial.position_m().y + 5.25).abs() < 0.06,
        "{}",
        trial.position_m()
    );
}

#[test]
fn the_seed_alone_decides_a_random_delay() {
    let (trial, _folder) = square(moving(
        "person",
        [4.0, -6.0],
        json!({"waypoints": [{"x_m": 0, "z_m": -6}], "speed_mps": 1, "random_delay_s": 5}),
    ));
    let delay_s =
        |seed| Traffic::new(&trial.spec.course.street, seed).movers[0].sets_off_s.unwrap();
    assert!(
        delay_s(1) == delay_s(1) && delay_s(1) != delay_s(2) && (0.0..5.0).contains(&delay_s(1))
    );
}
