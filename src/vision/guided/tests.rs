//! On depth images of upright boxes that are cast by hand, with no class.

use glam::{UVec2, Vec3, vec2};

use super::*;
use crate::frame::{Class, DepthImage, Intrinsics, Pose, Rect, Stamp};
use crate::vision::Detection;

struct Scene {
    guide: Guide,
    frames: u64,
    /// Footprints of boxes 2 m high.
    boxes: Vec<Rect>,
    /// The class under which the first box is detected, if it is.
    class: Option<Class>,
}

impl Scene {
    fn new(boxes: &[[f32; 4]]) -> Self {
        let boxes = boxes
            .iter()
            .map(|&[x, z, width, length]| Rect::around(vec2(x, z), vec2(width, length)))
            .collect();
        Self { guide: Guide::new(Guided::default()), frames: 0, boxes, class: None }
    }

    /// One frame from (x, z), with the goal far to the north.
    fn look(&mut self, at_m: Vec2, heading_deg: f32) -> (Selection, GrayImage) {
        let rotation = Attitude { heading_deg, pitch_deg: -10.0, roll_deg: 0.0 }.rotation();
        let (pose, intrinsics) = (
            Pose { position_m: Vec3::new(at_m.x, 1.65, at_m.y), rotation },
            Intrinsics::from_field_deg(UVec2::splat(256), 60.0),
        );
        let (mut walkable, mut first) = (GrayImage::new(256, 256), Vec::new());
        let depth_m = DepthImage::from_fn(256, 256, |x, y| {
            let slope = (vec2(x as f32, y as f32) - 127.5) / intrinsics.focal_px;
            let ray = rotation * Vec3::new(slope.x, -slope.y, -1.0);
            let hit = |area: &Rect| {
                let [a, b] = [(area.min, 0.0), (area.max, 2.0)]
                    .map(|(at, y_m)| (Vec3::new(at.x, y_m, at.y) - pose.position_m) / ray);
                Some(a.min(b).max_element())
                    .filter(|&near| near > 0.0 && near < a.max(b).min_element())
            };
            let ground_m = if ray.y < 0.0 { 1.65 / -ray.y } else { f32::INFINITY };
            let nearest_m = self.boxes.iter().filter_map(hit).fold(ground_m, f32::min);
            walkable[(x, y)].0 = [255 * u8::from(nearest_m == ground_m && ray.y < 0.0)];
            first.extend(self.boxes.first().and_then(hit).map(|_| vec2(x as f32, y as f32)));
            [nearest_m].into()
        });
        let stamp = Stamp { frame: self.frames, time_s: self.frames as f64 / 10.0, tick: 0 };
        self.frames += 1;
        let colour = image::RgbaImage::new(256, 256);
        let frame = Frame {
            stamp,
            colour,
            depth_m: Some(depth_m),
            intrinsics,
            pose: Some(pose),
            goal_bearing_deg: Some(-f64::from(heading_deg)),
            gaze_deg: None,
            objects: None,
            truth: None,
        };
        let detections = Vec::from_iter(self.class.map(|class| Detection {
            class,
            score: 1.0,
            rect: Rect::bounding(first),
        }));
        self.guide
            .step(
                &frame,
                &Perception { detections, walkable },
                &Crop::bottom_centre(&intrinsics, 30.0),
            )
            .unwrap()
    }

    fn way_deg(&self) -> f64 {
        crate::frame::heading_deg_of(
            self.guide.planner.direction.normalize_or(Vec2::NEG_Y).as_dvec2(),
        )
    }
}

#[test]
fn the_ball_points_to_the_goal_and_to_its_side_when_that_is_out_of_view() {
    let ball_px =
        |heading_deg| Scene::new(&[]).look(Vec2::ZERO, heading_deg).0.ball.unwrap().centre_px.x;
    assert!((ball_px(0.0) - 128.0).abs() < 1.0 && (95.0..115.0).contains(&ball_px(6.0)));
    // The crop ends at 69 and 187, and the ball's radius is 12.
    assert!(ball_px(-60.0) > 174.0 && ball_px(120.0) < 82.0);
}

#[test]
fn the_way_takes_a_gap_that_fits_the_body_and_not_a_nearer_one_that_does_not() {
    // A slit of 0.4 m straight ahead, and a door from 1.2 m to 2.2 m on the right.
    let mut scene =
        Scene::new(&[[-10.2, -4.5, 20.0, 0.2], [0.7, -4.5, 1.0, 0.2], [12.2, -4.5, 20.0, 0.2]]);
    let mut at_m = Vec2::ZERO;
    while at_m.y > -4.5 && scene.frames < 100 {
        scene.look(at_m, scene.way_deg() as f32);
        at_m += 0.1 * scene.guide.planner.direction;
    }
    assert!(at_m.y <= -4.5 && (1.45..1.95).contains(&at_m.x), "{at_m}");
}

#[test]
fn a_wall_at_arms_length_leaves_its_free_side_and_most_of_the_window_black() {
    let drawing = Scene::new(&[[-2.0, -0.8, 4.0, 0.2]]).look(Vec2::ZERO, 0.0).1;
    let is_grey = |x| (0..128).any(|y| drawing[(x, y)].0 == [114]);
    assert!(is_grey(5) && is_grey(50) && !is_grey(80) && !is_grey(112));
    assert!(
        drawing.iter().filter(|&&level| level > 0).count() < drawing.len() / 4
            && drawing.contains(&255)
    );
}

#[test]
fn an_obstacle_stays_shown_while_the_head_turns_away_and_goes_when_it_has_left() {
    let mut scene = Scene::new(&[[0.0, -2.5, 0.4, 0.4]]);
    for heading_deg in [0.0, 20.0, 45.0, 20.0, -40.0, 0.0] {
        let anchors_m = scene.look(Vec2::ZERO, heading_deg).0.anchors_m;
        assert!(
            anchors_m.len() == 1 && anchors_m[0].distance(vec2(0.0, -2.3)) < 0.2,
            "{heading_deg}: {anchors_m:?}"
        );
    }
    scene.boxes.clear();
    assert!(scene.look(Vec2::ZERO, 0.0).0.obstacles.is_empty());
}

#[test]
fn a_person_gets_their_true_velocity_while_the_head_moves_and_turns() {
    let mut scene = Scene { class: Some(Class::Person), ..Scene::new(&[]) };
    for step in (0..10_u8).map(f32::from) {
        scene.boxes = vec![Rect::around(vec2(-1.0 + 0.1 * step, -6.0), Vec2::splat(0.3))];
        scene.look(vec2(0.0, -0.1 * step), 2.0 * step - 10.0);
    }
    let tracks = &scene.guide.tracker.tracks;
    assert!(tracks.len() == 1 && tracks[0].velocity_mps.distance(Vec2::X) < 0.25, "{tracks:?}");
}

#[test]
fn bearings_along_a_walk_find_the_goal() {
    let (mut estimate, goal_m) = (GoalEstimate::default(), vec2(4.0, -9.0));
    let places_m = (0..60_u8).map(|step| vec2(0.0, -0.1 * f32::from(step)));
    let found_m = Vec::from_iter(
        places_m.map(|at_m| estimate.update(at_m, (goal_m - at_m).normalize(), 0.1)),
    );
    assert!(found_m[59].distance(goal_m) < 0.05 && found_m[0].length() > 29.0);
}
