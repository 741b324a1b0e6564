use glam::dvec2;

use super::*;
use crate::frame::heading_deg_of;

#[test]
fn leaning_on_a_pole_for_five_seconds_is_one_collision() {
    let mut episode = square(json!({"objects": [{"class": "pole", "x_m": 0, "z_m": -1}]}));
    while episode.moment().time_s < 6.0 {
        let toward_pole_deg = heading_deg_of(dvec2(0.0, -1.0) - episode.moment().position_m);
        walk(&mut episode, toward_pole_deg, 0.01);
    }
    assert_eq!(collisions(&episode), 1);
    assert!(episode.moment().walked_m < 0.8, "leaning is not walking: {:?}", episode.moment());
}

#[test]
fn an_obstacle_counts_again_only_after_a_fifth_of_a_metre() {
    let mut episode = square(wall());
    for (retreat_m, expected) in [(0.19, 1), (0.22, 1), (0.0, 2)] {
        walk(&mut episode, 0.0, 2.0);
        assert_eq!(collisions(&episode), expected);
        walk(&mut episode, 180.0, retreat_m);
    }
}

#[test]
fn brushing_along_a_row_is_one_collision_whatever_it_is_made_of() {
    let row = |item: fn(f64) -> Value| Vec::from_iter((0..8).map(|n| item(0.6 * f64::from(n))));
    let blocks =
        row(|x_m| json!({"kind": "wall", "x_m": x_m, "z_m": -1, "width_m": 0.6, "length_m": 0.6}));
    let mut named_blocks = blocks.clone();
    for block in &mut named_blocks {
        block["name"] = block["x_m"].to_string().into();
    }
    let bins = row(
        |x_m| json!({"class": "garbage", "x_m": x_m, "z_m": -1, "width_m": 0.6, "length_m": 0.6}),
    );
    for row in [
        json!({"structures": blocks}),
        json!({"structures": named_blocks}),
        json!({"objects": bins}),
    ] {
        let mut episode = square(row);
        walk(&mut episode, 0.0, 0.5);
        walk(&mut episode, 75.0, 6.0);
        assert!(episode.moment().position_m.x > 4.5, "{}", episode.moment().position_m);
        assert_eq!(collisions(&episode), 1);
    }
}

#[test]
fn following_a_wall_into_a_bin_that_stands_against_it_is_two_collisions() {
    let wall = json!({"kind": "wall", "x_m": 0, "z_m": -1, "width_m": 12, "length_m": 0.5});
    let bin = json!({"class": "garbage", "x_m": 3, "z_m": -0.45, "width_m": 0.6, "length_m": 0.6});
    let mut episode = square(json!({"structures": [wall], "objects": [bin]}));
    walk(&mut episode, 60.0, 4.0);
    assert_eq!(collisions(&episode), 2);
}

#[test]
fn two_things_with_a_gap_between_them_are_two_collisions() {
    let wall =
        |x_m: f64| json!({"kind": "wall", "x_m": x_m, "z_m": -1, "width_m": 2, "length_m": 0.5});
    let mut episode = square(json!({"structures": [wall(0.5), wall(2.7)]}));
    walk(&mut episode, 60.0, 4.0);
    assert_eq!(collisions(&episode), 2);
}

#[test]
fn being_stuck_is_one_collision_and_all_of_its_seconds_in_contact() {
    let mut episode = square(wall());
    walk(&mut episode, 0.0, 48.75);
    walk(&mut episode, 180.0, 3.0);
    let contacts = &episode.moment().contacts;
    // The wall's face is 2 m away, less the body's radius.
    assert!((contacts.contact_time_s - 47.0).abs() < 0.03, "{contacts:?}");
    assert_eq!(contacts.collisions, 1);
    assert_eq!(contacts.least_clearance_m, Some(0.0));
}

#[test]
fn clearance_is_the_gap_to_the_nearest_thing_fixed_or_moving() {
    let clearance_m = |changes| {
        let mut episode = square(changes);
        walk(&mut episode, 0.0, 20.0).unwrap();
        assert_eq!(episode.moment().contacts.contact_time_s, 0.0);
        episode.moment().contacts.least_clearance_m
    };
    let wall = json!({"kind": "wall", "x_m": 2, "z_m": -5, "width_m": 1, "length_m": 1});
    let gap_m = clearance_m(json!({"structures": [wall]})).unwrap();
    assert!((gap_m - 1.25).abs() < 5e-4, "{gap_m}");
    let movement = json!({"waypoints": [{"x_m": 3, "z_m": 20}], "speed_mps": 4, "then": "stop"});
    let gap_m = clearance_m(moving("car", [3.0, -19.0], movement)).unwrap();
    assert!((gap_m - 2.25).abs() < 0.01, "{gap_m}");
    assert_eq!(clearance_m(json!({})), None);
}

#[test]
fn pushing_against_the_edge_counts_again_after_a_fifth_of_a_metre_and_is_no_collision() {
    let mut episode = square(json!({}));
    for retreat_m in [0.1, 0.3, 0.0] {
        walk(&mut episode, 90.0, 22.0);
        walk(&mut episode, 270.0, retreat_m);
    }
    assert_eq!(episode.moment().contacts.edge_pushes, 2);
    assert_eq!(collisions(&episode), 0);
}

#[test]
fn a_beam_blocks_the_head_wherever_a_pavement_lifts_it() {
    let beam = json!({"kind": "wall", "x_m": 6, "z_m": -3, "width_m": 16, "length_m": 1, "elevation_m": 1.9});
    let pavement = json!({"kind": "pavement", "x_m": 0, "z_m": -3, "width_m": 4, "length_m": 20});
    for (structures, expected) in [(json!([beam]), 0), (json!([beam, pavement]), 1)] {
        let mut episode = square(json!({"structures": structures}));
        walk(&mut episode, 0.0, 5.0);
        assert_eq!(collisions(&episode), expected);
    }
}
