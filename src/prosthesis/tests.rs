use std::f32::consts::TAU;

use glam::{UVec2, Vec2, vec2};
use image::{GrayImage, Luma, RgbaImage};
use serde_json::{Value, json};

use super::*;
use crate::frame::{Eye, Rect};
use crate::inference::Library;

fn wear(settings: Value, eye: Eye) -> Prosthesis {
    let library = Library { files: &Default::default(), provider: Default::default() };
    Prosthesis::new(&serde_json::from_value(settings).unwrap(), eye, "", library).unwrap()
}

fn encode(prosthesis: &mut Prosthesis, level: impl Fn(u32, u32) -> u8) -> Vec<f32> {
    prosthesis.encode(&GrayImage::from_fn(118, 128, |x, y| Luma([level(x, y)])).into()).unwrap()
}

/// The mean level around a place, given in shares of the picture.
fn level_at(percept: &RgbaImage, [x, y]: [f32; 2]) -> f32 {
    let side_px = percept.width() as f32;
    let patch = Rect::around(vec2(x, y) * side_px, Vec2::splat(side_px / 10.0));
    let (columns, rows) = patch.pixels(percept.dimensions().into());
    let count = (columns.len() * rows.len()) as f32;
    let level = |(x, y): (usize, usize)| f32::from(percept[(x as u32, y as u32)].0[0]);
    itertools::iproduct!(columns, rows).map(level).sum::<f32>() / count
}

#[test]
fn black_gives_black_and_noise_only_the_levels_that_the_device_has() {
    for (encoder, levels) in [("neural", 14), ("sample", 14), ("sparse", 14), ("mean", 3_u8)] {
        let mut prosthesis = wear(json!({"encoder": encoder, "levels": levels}), Eye::Right);
        assert_eq!(encode(&mut prosthesis, |_, _| 0), [0.0; 378]);
        let amplitudes =
            encode(&mut prosthesis, |x, y| if (x / 9 * 7 + y / 5 * x) % 3 == 0 { 255 } else { 0 });
        let is_level = |amplitude: &f32| {
            (0..=levels).any(|level| *amplitude == f32::from(level) / f32::from(levels))
        };
        assert!(
            amplitudes.iter().all(is_level) && amplitudes.iter().any(|&amplitude| amplitude > 0.0)
        );
    }
}

#[test]
fn an_f_is_upright_in_both_eyes_and_grey_stays_grey() {
    let f = |x: u32, y: u32| {
        let across = x as f32 / 118.0;
        let down = y as f32 / 128.0;
        let is_bar = (0.2..0.4).contains(&across)
            || (0.15..0.3).contains(&down)
            || ((0.45..0.6).contains(&down) && across < 0.7);
        u8::MAX * u8::from(is_bar && (0.2..0.85).contains(&across) && (0.15..0.85).contains(&down))
    };
    let axons = json!({"axon_map": {"lambda_um": 50}});
    for settings in [
        json!({}),
        json!({"encoder": "sample"}),
        json!({"rotation_deg": 120}),
        json!({"model": {"smooth": {}}}),
        json!({"implant": "Alpha AMS", "model": axons}),
        json!({"implant": "imie"}),
        json!({"implant": {"grid": {"columns": 40, "rows": 32}}}),
    ] {
        for eye in [Eye::Left, Eye::Right] {
            let mut prosthesis = wear(settings.clone(), eye);
            let amplitudes = encode(&mut prosthesis, f);
            let percept = prosthesis.percept(&amplitudes, [0.0, 0.1]);
            let stem = level_at(&percept, [0.3, 0.72]);
            let arm = level_at(&percept, [0.72, 0.24]);
            let hollow = level_at(&percept, [0.7, 0.74]);
            assert!(
                stem > 150.0 && arm > 150.0 && hollow < 15.0,
                "{settings} {eye:?}: {stem} {arm} {hollow}"
            );
            let amplitudes = encode(&mut prosthesis, |_, _| 128);
            let grey = level_at(&prosthesis.percept(&amplitudes, [0.1, 0.2]), [0.5, 0.5]);
            assert!((grey - 128.0).abs() < 15.0, "{settings}: {grey}");
        }
    }
}

#[test]
fn a_blob_is_the_papers_gaussian_and_narrower_when_dim() {
    let implant = Lattice { columns: 2, rows: 1, pitch_um: 100.0 }.implant();
    // The samples lie on each electrode, and 25 um to its sides.
    let area_um = Rect::around(Vec2::ZERO, vec2(175.0, 1.0));
    let grid = Grid::over_retina(&area_um, UVec2::new(7, 1));
    let model = Model::Blobs(Blobs::default());
    let spatial = Spatial::new(&implant, &model, None, Eye::Right, &grid).unwrap();
    let found = spatial.brightness(&[1.0, 0.5]);
    let expected =
        [(0, (-0.5_f32).exp()), (1, 1.0), (5, 0.5), (6, 0.5 * (-0.5_f32 / 0.75 / 0.75).exp())];
    assert!(expected.iter().all(|&(at, level)| (found[at] - level).abs() < 1e-5), "{found:?}");
}

/// The share of its contrast that the smooth model leaves to stripes of a period, in pitches.
fn smooth_contrast(period: f32) -> f32 {
    let implant = json!({"grid": {"columns": 32, "rows": 32}});
    let mut prosthesis = wear(json!({"implant": implant, "model": {"smooth": {}}}), Eye::Right);
    let wave = |index: u16| 0.5 + 0.4 * (TAU * f32::from(index % 32) / period).cos();
    let percept = prosthesis.percept(&Vec::from_iter((0..1024).map(wave)), [0.0, 0.1]);
    let row = (50..110).map(|x| percept[(x, 80)].0[0]);
    f32::from(row.clone().max().unwrap() - row.min().unwrap()) / (0.8 * 255.0)
}

#[test]
fn the_smooth_model_passes_coarse_stripes_and_stops_those_at_the_sampling_limit() {
    let coarse = smooth_contrast(8.0);
    let fine = smooth_contrast(2.0);
    assert!((coarse - 1.0).abs() < 0.05 && fine < 0.1, "{coarse} {fine}");
}

#[test]
fn a_setting_that_is_out_of_range_is_refused_by_its_key() {
    let sigmoid = json!({"sigmoid": {"gain": 200, "midpoint": 0.5}});
    let cases = [
        (json!({"levels": 0}), "levels is 0; use at least 1"),
        (json!({"rho_um": 0.1}), "rho_um is 0.1; use at least 0.25"),
        (json!({"position_um": [0, 2e4]}), "position_um[1] is 20000; use at most 10000"),
        (json!({"model": {"axon_map": {"lambda_um": 5}}}), "model.axon_map.lambda_um is 5"),
        (json!({"model": {"smooth": {"tone": {"gamma": 11}}}}), "model.smooth.tone.gamma is 11"),
        (json!({"model": {"smooth": {"tone": sigmoid}}}), "model.smooth.tone.sigmoid.gain is 200"),
        (json!({"implant": {"grid": {"columns": 0, "rows": 2}}}), "implant.grid.columns is 0"),
        (json!({"time": {"adaptation": {"floor": 2}}}), "time.adaptation.floor is 2"),
        (
            json!({"time": {"raster": {"cycle_hz": 73}}}),
            "cycle_hz is 73; use a value from 0.1 to 72",
        ),
    ];
    for (settings, expected) in cases {
        let settings: ProsthesisSettings = serde_json::from_value(settings).unwrap();
        let problem = settings.validate().unwrap_err();
        assert!(problem.starts_with(expected), "{problem}");
    }
}

#[test]
fn the_ranges_reach_the_json_schema() {
    let schema = schemars::schema_for!(ProsthesisSettings).to_value();
    assert_eq!(schema["properties"]["levels"]["maximum"], 255);
    assert_eq!(schema["properties"]["rho_um"]["minimum"], 0.25);
    assert_eq!(schema["properties"]["position_um"]["items"]["maximum"], 10_000.0);
    assert_eq!(schema["$defs"]["Axons"]["properties"]["lambda_um"]["minimum"], 10.0);
}
