use glam::{Vec2, Vec3, vec2};
use image::{GrayImage, RgbaImage};
use serde_json::{Value, json};

use super::*;
use crate::files::{FileError, Source};
use crate::frame::{DepthImage, Frame, Pose, Rect, Truth};
use crate::vision::Edges;

/// A condition with these keys, and plain values for the other keys that it must have.
fn checked(keys: &Value) -> Result<Condition, FileError> {
    let prosthesis = json!({"encoder": "sample"});
    let mut file =
        json!({"version": 1, "name": "test", "scene": "camera", "prosthesis": prosthesis});
    file.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    Condition::checked(&Source { origin: "test".into(), text: file.to_string() })
}

fn condition(keys: &Value) -> Condition {
    checked(keys).unwrap()
}

fn edges_of(condition: Condition) -> Edges {
    let Scene::Edges(edges) = condition.scene else { panic!("{condition:?}") };
    edges
}

/// The percepts of some frames of one picture.
fn percepts(
    keys: &Value,
    frames: u64,
    gaze_deg: Vec2,
    level: impl Fn(u32, u32, u64) -> u8,
) -> Vec<RgbaImage> {
    let condition = condition(keys);
    let mut pipeline = Pipeline::new(&condition, &Viewer::default()).unwrap();
    let step = |number| {
        let colour = RgbaImage::from_fn(256, 256, |x, y| [level(x, y, number); 4].into());
        let depth_m = Some(DepthImage::from_fn(256, 256, |x, _| [x as f32 / 30.0].into()));
        let frame = Frame {
            stamp: condition.stamp(number),
            depth_m,
            gaze_deg: Some(gaze_deg),
            ..Frame::of_picture(colour, 60.0)
        };
        pipeline.step(frame).unwrap().percept.picture
    };
    (0..frames).map(step).collect()
}

/// The box around what is lit, in degrees from the middle of a picture of `field_deg`, with +y down.
fn lit_deg(picture: &RgbaImage, field_deg: f32, is_lit: impl Fn(u8) -> bool) -> Rect {
    let half_tangent = (field_deg / 2.0).to_radians().tan();
    let to_deg = |px: f32| {
        let from_middle = 2.0 * (px + 0.5) / picture.width() as f32 - 1.0;
        (from_middle * half_tangent).atan().to_degrees()
    };
    let lit = picture.enumerate_pixels().filter(|(.., pixel)| is_lit(pixel.0[0]));
    Rect::bounding(lit.map(|(x, y, _)| vec2(x as f32, y as f32).map(to_deg)))
}

#[test]
fn the_true_prima_is_seven_degrees_wide_moves_with_the_eye_and_ends_at_the_projection() {
    let keys = json!({"prosthesis": {"geometry": "true", "encoder": "sample"}, "gaze": "live"});
    let lit = |gaze_deg| {
        lit_deg(&percepts(&keys, 1, gaze_deg, |_, _, _| 255)[0], 17.0, |level| level > 127)
    };
    let ahead = lit(Vec2::ZERO);
    let raised = lit(vec2(-3.0, 2.0));
    assert!(ahead.size().abs_diff_eq(Vec2::splat(7.1), 0.25), "{ahead:?}");
    assert!(raised.centre().abs_diff_eq(vec2(-3.0, -2.0), 0.15), "{raised:?}");
    assert_eq!(lit(vec2(14.0, 0.0)).area(), 0.0);
}

#[test]
fn a_spot_stays_in_place_for_an_implant_that_sees_with_the_eye_and_moves_for_a_head_camera() {
    let spot = |x: u32, y: u32, _| 255 * u8::from(x.abs_diff(128) < 5 && y.abs_diff(128) < 5);
    for (implant, expected_deg) in
        [(json!("prima"), 0.0), (json!({"grid": {"columns": 20, "rows": 20}}), 2.0)]
    {
        let keys = json!({
            "prosthesis": {"implant": implant, "geometry": "true", "encoder": "mean"},
            "gaze": "live",
            "crop_centred": true,
            "crop_deg": 17,
        });
        let found = lit_deg(&percepts(&keys, 1, vec2(2.0, 0.0), spot)[0], 17.0, |level| level > 40);
        assert!(found.centre().abs_diff_eq(vec2(expected_deg, 0.0), 0.4), "{implant}: {found:?}");
    }
}

#[test]
fn the_scotoma_has_its_size_around_the_gaze_and_the_periphery_is_natural() {
    let keys = json!({
        "prosthesis": {"geometry": "true", "dropout": 1},
        "gaze": "live",
        "periphery": {"scotoma_deg": 12},
    });
    let view = &percepts(&keys, 1, vec2(5.0, 3.0), |_, _, _| 200)[0];
    let blind = lit_deg(view, 60.0, |level| level == 0);
    assert!(blind.size().abs_diff_eq(Vec2::splat(12.0), 0.3), "{blind:?}");
    assert!(blind.centre().abs_diff_eq(vec2(5.0, -3.0), 0.2), "{blind:?}");
    assert_eq!(view[(100, 100)].0[0], 200);
}

#[test]
fn every_parameter_changes_the_percepts() {
    let implant = |keys: Value| json!({"prosthesis": keys});
    let model =
        |name: &str, keys: Value| implant(json!({"implant": "argus2", "model": {name: keys}}));
    let time =
        |name: &str, keys: Value| implant(json!({"implant": "argus2", "time": {name: keys}}));
    let grid = |columns: u32, rows: u32, pitch_um: u32| {
        let grid = json!({"columns": columns, "rows": rows, "pitch_um": pitch_um});
        implant(json!({"implant": {"grid": grid}, "geometry": "true"}))
    };
    let true_size = json!({"geometry": "true"});
    let mut variants = vec![
        json!({}),
        json!({"zoom": 2}),
        json!({"retina": true}),
        json!({"scene": {"saliency": {}}}),
        json!({"scene": {"saliency": {"floor": 0.3}}}),
        json!({"scene": {"saliency": {"ceiling": 0.9}}}),
        json!({"scene": {"saliency": {"keeps_texture": true}}}),
        json!({"scene": {"saliency": {"model": "frequency_tuned"}}}),
        json!({"scene": {"saliency": {"model": "centre"}}}),
        json!({"crop_deg": 20}),
        json!({"crop_centred": true}),
        json!({"prosthesis": true_size}),
        json!({"prosthesis": true_size, "gaze": "live"}),
        json!({"prosthesis": true_size, "periphery": {}}),
        json!({"prosthesis": true_size, "periphery": {"scotoma_deg": 10}}),
        implant(json!({"geometry": "true", "position_um": [300, 0]})),
        grid(8, 8, 100),
        grid(9, 8, 100),
        grid(8, 9, 100),
        grid(8, 8, 120),
        implant(json!({"implant": "argus2"})),
        implant(json!({"implant": "argus2", "position_um": [0, 500], "model": {"axon_map": {}}})),
        model("axon_map", json!({})),
        model("axon_map", json!({"lambda_um": 900})),
        model("axon_map", json!({"meridian_blend_deg": 1})),
        model("blobs", json!({})),
        model("blobs", json!({"dim_size": 1})),
        model("smooth", json!({})),
        model("smooth", json!({"taper": 0.1})),
        model("smooth", json!({"tone": {"gamma": 2}})),
        time("persistence_ms", json!(50)),
        time("transient", json!(true)),
    ];
    variants.extend([(10, 0.5), (20, 0.5), (10, 0.3)].map(|(gain, midpoint)| {
        model("smooth", json!({"tone": {"sigmoid": {"gain": gain, "midpoint": midpoint}}}))
    }));
    variants.extend(
        [
            json!({}),
            json!({"fade_s": 0.1}),
            json!({"fade_s": 0.1, "recovery_s": 0.1}),
            json!({"floor": 0.8}),
        ]
        .map(|keys| time("adaptation", keys)),
    );
    variants.extend(
        [
            json!({}),
            json!({"groups": 3}),
            json!({"cycle_hz": 10}),
            json!({"pattern": "rows"}),
            json!({"pattern": "columns"}),
            json!({"pattern": "random"}),
        ]
        .map(|keys| time("raster", keys)),
    );
    variants.extend(
        [json!({}), json!({"near_m": 3}), json!({"far_m": 5})]
            .map(|keys| json!({"scene": {"depth": keys}})),
    );
    variants.extend(
        [
            json!({}),
            json!({"norm": "l2"}),
            json!({"blur_deg": 0.3}),
            json!({"low_threshold": 40}),
            json!({"high_threshold": 400}),
            json!({"line_width_deg": 0.5}),
        ]
        .map(|keys| json!({"scene": {"edges": keys}, "prosthesis": null})),
    );
    let keys = [
        json!({}),
        json!({"encoder": "mean"}),
        json!({"rho_um": 30}),
        json!({"levels": 4}),
        json!({"rotation_deg": 10}),
        json!({"threshold": 0.2}),
        json!({"threshold_sd": 0.2}),
        json!({"dropout": 0.2}),
        json!({"dropout": 0.2, "seed": 1}),
    ];
    variants.extend(keys.map(implant));

    let moving = |x: u32, y: u32, number: u64| {
        ((x + 12 * (number as u32 % 2)) / 9 * (y / 7 + 3) % 23 * (y / 24 + 1)) as u8
    };
    let mut seen = std::collections::HashMap::new();
    for variant in variants {
        let pixels =
            percepts(&variant, 4, vec2(1.0, 1.0), moving).into_iter().flat_map(RgbaImage::into_raw);
        let same = seen.insert(crate::files::sha256_hex(&Vec::from_iter(pixels)), variant.clone());
        assert_eq!(same, None, "{variant}");
    }
}

#[test]
fn lines_are_as_wide_as_the_implants_electrodes_are_apart() {
    let width_deg = |implant: &str| {
        let condition = Condition::load_with_implant("edges".as_ref(), implant.parse().unwrap());
        edges_of(condition.unwrap()).line_width_deg
    };
    // A tenth more than 30 degrees over 19.5 pitches, and over 30.
    assert_eq!([width_deg("prima"), width_deg("30x30")], [Some(1.7), Some(1.1)]);
}

#[test]
fn edges_take_the_authors_thresholds_on_streets_and_their_own_on_photographs() {
    let thresholds = |keys: Value| {
        let saved = json!(condition(&json!({"scene": {"edges": keys}})));
        let street = condition(&saved);
        let photo = street.clone().for_photographs();
        [edges_of(street).thresholds(), edges_of(photo).thresholds()]
    };
    assert_eq!(thresholds(json!({})), [[170, 255], [50, 150]]);
    assert_eq!(thresholds(json!({"low_threshold": 25, "high_threshold": 60})), [[25, 60]; 2]);
    assert_eq!(thresholds(json!({"high_threshold": 100})), [[100, 100], [50, 100]]);
    assert_eq!(thresholds(json!({"photo_thresholds": [9, 90]})), [[170, 255], [9, 90]]);
}

#[test]
fn a_flickering_periphery_is_limited_by_its_own_visual_angle() {
    let condition = condition(&json!({"prosthesis": {"geometry": "true"}, "periphery": {}}));
    let mut pipeline =
        Pipeline::new(&condition, &Viewer::default()).unwrap().limiting_flashes(true);
    // The patch is 8 degrees wide, and only a fiftieth of the picture.
    let is_limited = Vec::from_iter((0..8).map(|number| {
        let is_lit = |x: u32, y: u32| number % 2 == 0 && x < 36 && (110..146).contains(&y);
        let colour = RgbaImage::from_fn(256, 256, |x, y| [255 * u8::from(is_lit(x, y)); 4].into());
        let frame = Frame { stamp: condition.stamp(number), ..Frame::of_picture(colour, 60.0) };
        pipeline.step(frame).unwrap().percept.is_flash_limited
    }));
    assert_eq!(is_limited[..7], [false, false, false, false, false, false, true]);
}

/// A post and a goal that lie elsewhere in odd frames than in even ones.
fn flickering_post(condition: &Condition, number: u64) -> Frame {
    let is_even = number.is_multiple_of(2);
    let is_post = |x: u32| x.abs_diff(if is_even { 26 } else { 38 }) < 5;
    let colour = RgbaImage::from_fn(64, 64, |x, _| [255 * u8::from(is_post(x)); 4].into());
    let distance_m = |x| if is_post(x) { 2.5 } else { 30.0 };
    Frame {
        stamp: condition.stamp(number),
        depth_m: Some(DepthImage::from_fn(64, 64, |x, _| [distance_m(x)].into())),
        pose: Some(Pose { position_m: Vec3::Y * 1.65, ..Pose::default() }),
        goal_bearing_deg: Some(if is_even { -60.0 } else { 0.0 }),
        truth: Some(Truth { walkable: GrayImage::new(64, 64), ..Truth::default() }),
        ..Frame::of_picture(colour, 60.0)
    }
}

#[test]
fn every_part_that_remembers_starts_afresh_when_reset_or_when_the_frame_number_does_not_rise() {
    let guided = json!({"guided": {"sources": {"objects": "truth", "ground": "truth"}}});
    let fading = json!({"encoder": "sample", "time": {"persistence_ms": 200}});
    for (keys, limits_flashes) in [
        (json!({"retina": true, "prosthesis": null}), false),
        (json!({"scene": guided, "prosthesis": null}), false),
        (json!({"prosthesis": fading}), false),
        (json!({"prosthesis": null}), true),
    ] {
        let condition = condition(&keys);
        let pipeline = Pipeline::new(&condition, &Viewer::default()).unwrap();
        let mut pipeline = pipeline.limiting_flashes(limits_flashes);
        let show = |pipeline: &mut Pipeline, number| {
            pipeline.step(flickering_post(&condition, number)).unwrap().percept.picture
        };
        let afresh = show(&mut pipeline, 9);
        for number in 0..9 {
            show(&mut pipeline, number);
        }
        assert!(show(&mut pipeline, 9) != afresh, "{keys} remembers nothing");
        assert!(show(&mut pipeline, 9) == afresh, "{keys} remembers past a repeated number");
        for number in 0..9 {
            show(&mut pipeline, number);
        }
        pipeline.reset();
        assert!(show(&mut pipeline, 9) == afresh, "{keys} remembers past a reset");
    }
}

#[test]
fn recorded_amplitudes_obey_the_same_rule_for_forgetting() {
    let fading = json!({"encoder": "sample", "time": {"persistence_ms": 200}});
    let condition = condition(&json!({"prosthesis": fading}));
    let mut pipeline = Pipeline::new(&condition, &Viewer::default()).unwrap();
    let frame = |number| flickering_post(&condition, number);
    let white = [1.0; 378];
    let afresh = pipeline.stimulate(&white, &frame(0)).unwrap().picture;
    assert!(pipeline.step_with(frame(1), Some(&white)).unwrap().percept.picture != afresh);
    assert!(pipeline.stimulate(&white, &frame(1)).unwrap().picture == afresh);
    assert!(pipeline.step_with(frame(1), Some(&white)).unwrap().percept.picture == afresh);
}

#[test]
fn a_setting_out_of_range_is_refused_by_its_key_however_deep_it_lies() {
    let scene = |name: &str, keys: Value| json!({"scene": {name: keys}});
    let truth = json!({"objects": {"truth": {"miss_rate": 2}}});
    let no_weights = json!({"distance": 0, "time_to_contact": 0, "class_risk": 0, "course": 0});
    for (keys, expected) in [
        (json!({"zoom": 17}), "zoom is 17"),
        (json!({"camera": {"size_px": 9}}), "camera.size_px is 9"),
        (json!({"crop_deg": 61}), "crop_deg is 61"),
        (json!({"periphery": {"scotoma_deg": 91}}), "scotoma_deg is 91"),
        (scene("depth", json!({"near_m": 7})), "more than near_m, which is 7"),
        (scene("edges", json!({"low_threshold": 9, "high_threshold": 8})), "low_threshold is 9"),
        (scene("edges", json!({"photo_thresholds": [1, 3000]})), "photo_thresholds[1] is 3000"),
        (scene("smart", json!({"sources": truth})), "objects.truth.miss_rate is 2"),
        (scene("guided", json!({"weights": {"course": -1}})), "weights.course is -1"),
        (scene("guided", json!({"weights": no_weights})), "the sum of the weights is 0"),
        (scene("guided", json!({"weights": {"risks": {"car": 2}}})), "a risk is 2"),
        (scene("priority", json!({"weights": [1, 0]})), "weights[1] is 0"),
        (scene("priority", json!({"edges": {"blur_deg": 4}})), "edges.blur_deg is 4"),
        (scene("saliency", json!({"floor": 0.6})), "ceiling is 0.5"),
    ] {
        let problem = checked(&keys).unwrap_err().to_string();
        assert!(problem.contains(expected), "{problem}");
    }
    let not_a_number = Condition { zoom: f32::NAN, ..condition(&json!({})) };
    assert!(not_a_number.validate().is_err());
}

#[test]
fn the_schema_gives_every_number_of_a_condition_and_its_scenes_a_range() {
    let schema = schemars::schema_for!(Condition).to_value();
    let definitions = &schema["$defs"];
    assert_eq!(schema["properties"]["zoom"]["maximum"], 16.0);
    assert_eq!(definitions["Guided"]["properties"]["berth_m"]["minimum"], 0.05);
    assert_eq!(definitions["Edges"]["properties"]["photo_thresholds"]["items"]["maximum"], 2040);
    assert_eq!(definitions["Priority"]["properties"]["weights"]["items"]["minimum"], 0.01);
    assert_eq!(definitions["Risk"]["maximum"], 1.0);

    let scenes = schemars::schema_for!(Scene).to_value();
    let of_scenes = scenes["$defs"].as_object().unwrap().values();
    let others = [&schema, &definitions["CameraSettings"], &definitions["Periphery"]];
    for properties in of_scenes.chain(others).filter_map(|part| part["properties"].as_object()) {
        for (key, property) in properties {
            let kind = property["type"].to_string();
            let is_number = kind.contains("number") || kind.contains("integer");
            let has_range = property["minimum"].is_number() && property["maximum"].is_number();
            assert!(has_range || !is_number || key == "version", "{key} has no range");
        }
    }
}

#[test]
fn a_pipelines_error_can_cross_threads() {
    let condition = condition(&json!({"scene": "depth"}));
    let mut pipeline = Pipeline::new(&condition, &Viewer::default()).unwrap();
    let without_depth = Frame::of_picture(RgbaImage::new(64, 64), 60.0);
    let error = std::thread::spawn(move || pipeline.step(without_depth).unwrap_err()).join();
    let error: Box<dyn std::error::Error + Send + Sync> = error.unwrap().into();
    assert_eq!(error.to_string(), "its scene needs a frame with depth");
}

#[test]
fn any_two_signs_differ_by_three_of_sixty_electrodes_or_as_much_of_the_window() {
    for implant in ["prima", "argus2"] {
        let guided = condition(&json!({"scene": "guided", "prosthesis": {"implant": implant}}));
        let percept =
            |sign| guided.percepts_of(sign, &Viewer::default(), false, 0.01).unwrap().remove(0);
        let signs = guided.signs();
        let percepts = Vec::from_iter(signs.iter().map(|sign| (sign.name, percept(sign))));
        assert_eq!(percepts.len(), 9);
        let light =
            |picture: &RgbaImage| picture.pixels().map(|it| u32::from(it.0[1])).sum::<u32>();
        // "Wait" lights two rows of ten.
        let (_, wait) = percepts.iter().find(|(name, _)| *name == "wait").unwrap();
        let of_an_electrode = light(wait) / 20;
        assert!(of_an_electrode > 0);
        // An obstacle is no sign, but is told by its grey.
        let white = percepts.iter().filter(|(name, _)| *name != "obstacle");
        for [(first, one), (second, other)] in itertools::Itertools::array_combinations(white) {
            let pairs = one.pixels().zip(other.pixels());
            let difference: u32 = pairs.map(|(a, b)| u32::from(a.0[1].abs_diff(b.0[1]))).sum();
            assert!(difference > 3 * of_an_electrode, "{first} and {second} on {implant}");
        }
    }
}
