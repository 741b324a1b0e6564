use super::*;

#[test]
fn deviation_is_measured_to_the_goal_that_was_reached() {
    let mut episode = square(json!({"goals": [{"x_m": 0, "z_m": -5}, {"x_m": 9, "z_m": 0}]}));
    walk(&mut episode, 180.0, 0.6);
    assert_eq!(walk(&mut episode, 90.0, 20.0), Some(Ending::Arrived));
    let moment = episode.moment();
    // 0.6 m outward, then 8.2 m alongside until the goal's circle.
    let expected_m = (0.18 + 8.2 * 0.6) / 8.8;
    assert!((moment.goal.deviation_mean_m(moment.walked_m).unwrap() - expected_m).abs() < 0.002);
    assert_eq!(moment.goal.index, 1);
}

#[test]
fn standing_still_adds_nothing_to_the_deviation() {
    let mut episode = square(json!({}));
    assert_eq!(episode.moment().goal.deviation_mean_m(0.0), None);
    walk(&mut episode, 90.0, 2.0);
    episode.step_to(60.0, &Intent::default());
    let moment = episode.moment();
    // Straight away from the route, the mean is half of the largest.
    assert!((moment.goal.deviation_mean_m(moment.walked_m).unwrap() - 1.0).abs() < 1e-4);
    assert!((moment.goal.deviation_max_m - 2.0).abs() < 1e-4);
}

#[test]
fn no_walk_ends_on_the_far_side_of_a_wall_from_its_goal() {
    let wall = json!({"kind": "wall", "x_m": 0, "z_m": -12.5, "width_m": 6, "length_m": 0.05});
    let mut episode = square(json!({"structures": [wall]}));
    assert_eq!(walk(&mut episode, 0.0, 20.0), None);
    assert!(episode.moment().position_m.y < -12.1, "it stands within the goal's radius");
}
