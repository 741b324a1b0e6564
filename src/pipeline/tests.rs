use glam::vec2;
use serde_json::{Value, json};

use super::*;
use crate::files::Source;
use crate::frame::Rect;

fn condition(keys: &Value) -> Condition {
    let mut file = json!({"version": 1, "name": "test", "scene": "camera", "prosthesis": {"encoder": "sample"}});
    file.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    Condition::checked(&Source { origin: "test".into(), text: file.to_string() }).unwrap()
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
    let to_deg = |px: f32| {
        ((2.0 * (px + 0.5) / picture.width() as f32 - 1.0) * (field_deg / 2.0).to_radians().tan())
            .atan()
            .to_degrees()
    };
    Rect::bounding(
        picture
            .enumerate_pixels()
            .filter(|(.., pixel)| is_lit(pixel.0[0]))
            .map(|(x, y, _)| vec2(x as f32, y as f32).map(to_deg)),
    )
}

#[test]
fn the_true_prima_is_seven_degrees_wide_moves_with_the_eye_and_ends_at_the_projection() {
    let keys = json!({"prosthesis": {"geometry": "true", "encoder": "sample"}, "gaze": "live"});
    let lit = |gaze_deg| {
        lit_deg(&percepts(&keys, 1, gaze_deg, |_, _, _| 255)[0], 17.0, |level| level > 127)
    };
    let (ahead, raised) = (lit(Vec2::ZERO), lit(vec2(-3.0, 2.0)));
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
        let keys = json!({"prosthesis": {"implant": implant, "geometry": "true", "encoder": "mean"}, "gaze": "live", "crop_centred": true, "crop_deg": 17});
        let found = lit_deg(&percepts(&keys, 1, vec2(2.0, 0.0), spot)[0], 17.0, |level| level > 40);
        assert!(found.centre().abs_diff_eq(vec2(expected_deg, 0.0), 0.4), "{implant}: {found:?}");
    }
}

#[test]
fn the_scotoma_has_its_size_around_the_gaze_and_the_periphery_is_natural() {
    let keys = json!({"prosthesis": {"geometry": "true", "dropout": 1}, "gaze": "live", "periphery": {"scotoma_deg": 12}});
    let view = &percepts(&keys, 1, vec2(5.0, 3.0), |_, _, _| 200)[0];
    let blind = lit_deg(view, 60.0, |level| level == 0);
    assert!(
        blind.size().abs_diff_eq(Vec2::splat(12.0), 0.3)
            && blind.centre().abs_diff_eq(vec2(5.0, -3.0), 0.2),
        "{blind:?}"
    );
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
        implant(
            json!({"implant": {"grid": {"columns": columns, "rows": rows, "pitch_um": pitch_um}}, "geometry": "true"}),
        )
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
        let mut condition =
            Condition::load_with_implant("edges".as_ref(), implant.parse().unwrap()).unwrap();
        condition.scene.edges_mut().unwrap().line_width_deg
    };
    // A tenth more than 30 degrees over 19.5 pitches, and over 30.
    assert_eq!([width_deg("prima"), width_deg("30x30")], [Some(1.7), Some(1.1)]);
}

#[test]
fn edges_take_the_authors_thresholds_on_streets_and_their_own_on_photographs() {
    let thresholds = |keys: Value| {
        let saved = json!(condition(&json!({"scene": {"edges": keys}})));
        let mut street = condition(&saved);
        let mut photo = street.clone().for_photographs();
        [&mut street, &mut photo].map(|each| each.scene.edges_mut().unwrap().thresholds())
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
