//! On depth images of upright boxes that are cast by hand, with no class.

use glam::{Vec2, Vec3, vec2, vec3};
use image::GrayImage;
use itertools::iproduct;

use super::Guided;
use super::advice::Advice;
use super::costs::Costs;
use super::goal::GoalEstimate;
use super::guide::Guide;
use super::onward::Onward;
use super::roads::Roads;
use super::warning::Warning;
use crate::frame::{Attitude, Class, Frame, Pose, Rect, Stamp, heading_deg_of};
use crate::vision::casting::{Block, FLOOR, cast};
use crate::vision::perception::Geometry;
use crate::vision::{Crop, Detection, Perception, Selection};

const EYE_M: f32 = 1.65;

struct Walk {
    floors: Vec<Block>,
    beams: Vec<Block>,
    settings: Guided,
    guide: Guide,
    frames: u64,
    /// Footprints of boxes 2 m high.
    boxes: Vec<Rect>,
    /// The class under which the first box is detected, if it is.
    class: Option<Class>,
}

impl Default for Walk {
    fn default() -> Self {
        Self {
            floors: vec![FLOOR],
            beams: Vec::new(),
            settings: Guided::default(),
            guide: Guide::new(EYE_M),
            frames: 0,
            boxes: Vec::new(),
            class: None,
        }
    }
}

impl Walk {
    /// Each box is its x, z, width and length.
    fn among(boxes: &[[f32; 4]]) -> Self {
        let footprint =
            |&[x, z, width, length]: &[f32; 4]| Rect::around(vec2(x, z), vec2(width, length));
        Self { boxes: boxes.iter().map(footprint).collect(), ..Self::default() }
    }

    /// One frame from (x, z), with the goal far to the north.
    fn look(&mut self, at_m: Vec2, heading_deg: f32) -> (Selection, GrayImage) {
        let rotation = Attitude { heading_deg, pitch_deg: -10.0, roll_deg: 0.0 }.rotation();
        let position_m = Vec3::new(at_m.x, EYE_M, at_m.y);
        let standing =
            |Rect { min, max }: &Rect| [vec3(min.x, 0.0, min.y), vec3(max.x, 2.0, max.y)];
        let boxes = self.boxes.iter().map(standing);
        let blocks =
            Vec::from_iter(self.floors.iter().copied().chain(boxes).chain(self.beams.clone()));
        let (bare, shown) = cast(&blocks, Pose { position_m, rotation });
        let block_at = |x: u32, y: u32| shown[(256 * y + x) as usize];
        let is_floor = |x, y| block_at(x, y).is_some_and(|index| index < self.floors.len());
        let walkable = GrayImage::from_fn(256, 256, |x, y| [255 * u8::from(is_floor(x, y))].into());
        let on_first =
            iproduct!(0..256, 0..256).filter(|&(x, y)| block_at(x, y) == Some(self.floors.len()));
        let rect = Rect::bounding(on_first.map(|(x, y)| vec2(x as f32, y as f32)));
        let frame = Frame {
            stamp: Stamp {
                frame: self.frames,
                time_s: self.frames as f64 / 10.0,
                display_frame: 0,
            },
            goal_bearing_deg: Some(-f64::from(heading_deg)),
            ..bare
        };
        self.frames += 1;
        let detection = self.class.map(|class| Detection { class, score: 1.0, rect });
        let hazards = Geometry::default().survey(&frame, frame.depth_m.as_ref().unwrap()).hazards;
        let seen = Perception { detections: Vec::from_iter(detection), hazards, walkable };
        let crop = Crop::bottom_centre(&frame.intrinsics, 30.0);
        self.guide.step(&self.settings, &frame, &seen, &crop).unwrap()
    }

    fn way_deg(&self) -> f64 {
        heading_deg_of(self.guide.planner.direction.normalize_or(Vec2::NEG_Y).as_dvec2())
    }
}

#[test]
fn the_ball_points_to_the_goal_and_to_its_side_when_that_is_outside_the_crop() {
    let ball_px = |heading_deg| {
        let (selection, _) = Walk::default().look(Vec2::ZERO, heading_deg);
        selection.ball.unwrap().centre_px.x
    };
    assert!((ball_px(0.0) - 128.0).abs() < 1.0);
    assert!((95.0..115.0).contains(&ball_px(6.0)));
    // The crop ends at 69 and 187, and the ball's radius is 12.
    assert!(ball_px(-60.0) > 174.0);
    assert!(ball_px(120.0) < 82.0);
}

#[test]
fn the_way_takes_a_gap_that_fits_the_body_and_not_a_nearer_one_that_does_not() {
    // A slit of 0.4 m straight ahead, and a door from 1.2 m to 2.2 m on the right.
    let mut walk =
        Walk::among(&[[-10.2, -4.5, 20.0, 0.2], [0.7, -4.5, 1.0, 0.2], [12.2, -4.5, 20.0, 0.2]]);
    let mut at_m = Vec2::ZERO;
    while at_m.y > -4.5 && walk.frames < 100 {
        walk.look(at_m, walk.way_deg() as f32);
        at_m += 0.1 * walk.guide.planner.direction;
    }
    assert!(at_m.y <= -4.5 && (1.45..1.95).contains(&at_m.x), "{at_m}");
}

#[test]
fn the_way_leads_round_a_pit_whose_edge_is_shown() {
    // The pit lies from x = -3 to 0.6, and from z = -4 to -6.
    let slab =
        |x_m: [f32; 2], z_m: [f32; 2]| [vec3(x_m[0], -2.0, z_m[0]), vec3(x_m[1], 0.0, z_m[1])];
    let around = [
        slab([-50.0, 50.0], [-4.0, 50.0]),
        slab([-50.0, 50.0], [-50.0, -6.0]),
        slab([-50.0, -3.0], [-6.0, -4.0]),
        slab([0.6, 50.0], [-6.0, -4.0]),
    ];
    let mut walk = Walk { floors: around.into(), ..Walk::default() };
    let anchors_m = walk.look(Vec2::ZERO, 0.0).0.anchors_m;
    assert!(anchors_m.len() == 1 && anchors_m[0].distance(vec2(0.0, -4.0)) < 0.2, "{anchors_m:?}");
    assert_eq!(walk.guide.warning, None, "it is still 4 m off");
    let mut nearer = Walk { floors: around.into(), ..Walk::default() };
    nearer.look(vec2(-1.0, -1.3), 0.0);
    assert_eq!(nearer.guide.warning, Some(Warning::Drop));

    let mut at_m = Vec2::ZERO;
    while at_m.y > -4.0 && walk.frames < 100 {
        walk.look(at_m, walk.way_deg() as f32);
        at_m += 0.1 * walk.guide.planner.direction;
    }
    assert!(at_m.y <= -4.0 && at_m.x > 0.85, "{at_m}");
}

#[test]
fn a_wall_at_arms_length_leaves_its_free_side_and_most_of_the_view_black() {
    let (_, drawing) = Walk::among(&[[-2.0, -0.8, 4.0, 0.2]]).look(Vec2::ZERO, 0.0);
    let has_grey = |x| (0..128).any(|y| drawing[(x, y)].0 == [114]);
    assert_eq!([5, 50, 80, 112].map(has_grey), [true, true, false, false]);
    let lit = drawing.iter().filter(|&&level| level > 0).count();
    assert!(lit < drawing.len() / 4);
    assert!(drawing.contains(&255), "the ball is still shown");
}

#[test]
fn an_obstacle_stays_shown_while_the_head_turns_away_and_goes_when_it_has_left() {
    let mut walk = Walk::among(&[[0.0, -2.5, 0.4, 0.4]]);
    for heading_deg in [0.0, 20.0, 45.0, 20.0, -40.0, 0.0] {
        let anchors_m = walk.look(Vec2::ZERO, heading_deg).0.anchors_m;
        assert_eq!(anchors_m.len(), 1, "{heading_deg}");
        assert!(anchors_m[0].distance(vec2(0.0, -2.3)) < 0.2, "{heading_deg}: {anchors_m:?}");
    }
    walk.boxes.clear();
    assert!(walk.look(Vec2::ZERO, 0.0).0.obstacles.is_empty());
}

#[test]
fn a_person_gets_their_true_velocity_while_the_head_moves_and_turns() {
    let mut walk = Walk { class: Some(Class::Person), ..Walk::default() };
    for step in (0..10_u8).map(f32::from) {
        walk.boxes = vec![Rect::around(vec2(-1.0 + 0.1 * step, -6.0), Vec2::splat(0.3))];
        walk.look(vec2(0.0, -0.1 * step), 2.0 * step - 10.0);
    }
    let tracks = &walk.guide.tracker.tracks;
    assert!(tracks.len() == 1 && tracks[0].velocity_mps.distance(Vec2::X) < 0.25, "{tracks:?}");
}

#[test]
fn bearings_along_a_walk_find_the_goal() {
    let goal_m = vec2(4.0, -9.0);
    let mut estimate = GoalEstimate::default();
    let mut found_m = Vec::new();
    for step in 0..60_u8 {
        let at_m = vec2(0.0, -0.1 * f32::from(step));
        found_m.push(estimate.update(at_m, (goal_m - at_m).normalize(), 0.1));
    }
    assert!(found_m[0].length() > 29.0, "one bearing gives no distance");
    assert!(found_m[59].distance(goal_m) < 0.05);
}

#[test]
fn a_beam_is_warned_of_only_if_it_is_on_the_course_and_signs_are_on() {
    let warning = |x_m: f32, signs| {
        let beam = [vec3(x_m - 0.5, 1.4, -2.8), vec3(x_m + 0.5, 1.7, -2.5)];
        let settings = Guided { signs: Some(signs), ..Guided::default() };
        let mut walk = Walk { beams: vec![beam], settings, ..Walk::default() };
        walk.look(Vec2::ZERO, 0.0);
        walk.guide.warning
    };
    assert_eq!(warning(0.0, true), Some(Warning::Overhang));
    assert_eq!([warning(1.2, true), warning(0.0, false)], [None, None]);
}

#[test]
fn the_way_leads_up_stairs_at_one_side_of_a_terrace_and_they_are_announced() {
    let step = |risers: u8| {
        let risers = f32::from(risers);
        [vec3(0.7, 0.0, -30.0), vec3(2.5, 0.17 * risers, -4.7 - 0.3 * risers)]
    };
    let terrace = [vec3(-30.0, 0.0, -30.0), vec3(30.0, 0.85, -6.5)];
    let floors = [FLOOR, terrace].into_iter().chain((1..=5).map(step)).collect();
    let mut walk = Walk { floors, ..Walk::default() };
    let mut at_m = Vec2::ZERO;
    let mut warnings = Vec::new();
    while at_m.y > -4.9 && walk.frames < 100 {
        walk.look(at_m, walk.way_deg() as f32);
        at_m += 0.1 * walk.guide.planner.direction;
        warnings.extend(walk.guide.warning);
    }
    assert!(at_m.y <= -4.9 && (0.7..2.5).contains(&at_m.x), "{at_m}");
    assert!(warnings.contains(&Warning::Stairs), "{warnings:?}");
}

#[test]
fn someone_who_crosses_before_a_doorway_is_waited_for_and_then_it_says_go() {
    // The doorway is 1.4 m wide, and the person walks along just before it.
    let walls = [[-10.7, -5.2, 20.0, 0.2], [10.7, -5.2, 20.0, 0.2]];
    let mut walk = Walk { class: Some(Class::Person), ..Walk::among(&walls) };
    walk.boxes.insert(0, walk.boxes[0]);
    let mut at_m = Vec2::ZERO;
    let mut said = Vec::new();
    while at_m.y > -5.2 && walk.frames < 150 {
        let person_m = vec2(-2.3 + 0.055 * walk.frames as f32, -4.4);
        walk.boxes[0] = Rect::around(person_m, Vec2::splat(0.3));
        walk.look(at_m, 0.0);
        said.push(walk.guide.advice);
        if walk.guide.advice != Advice::Wait {
            at_m += 0.1 * walk.guide.planner.direction;
        }
        assert!(at_m.distance(person_m) > 0.5, "{at_m} after {said:?}");
    }
    said.dedup();
    assert!(at_m.y <= -5.2, "{at_m} after {said:?}");
    assert!(said.array_windows().any(|pair| *pair == [Advice::Wait, Advice::Go]), "{said:?}");
}

#[test]
fn over_free_ground_the_way_onward_is_straight_in_any_direction() {
    let costs = Costs::around(Vec2::ZERO, &[], &[], &Roads::default(), 0.6);
    for turn in 0..16_u8 {
        let toward = Vec2::from_angle(0.4 * f32::from(turn));
        let onward = Onward::toward(20.0 * toward, Vec2::ZERO, &costs);
        assert!((onward.cost_m(Vec2::ZERO) - 20.0).abs() < 0.1, "{toward}");
        assert!(onward.way_at(Vec2::ZERO).unwrap().angle_to(toward).abs() < 0.03, "{toward}");
    }
}
