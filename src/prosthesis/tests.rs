use image::{GrayImage, Luma};
use serde_json::{Value, json};

use super::*;

fn wear(settings: Value, eye: Eye, participant: &str) -> Prosthesis {
    let library = Library { files: &Default::default(), provider: Default::default() };
    Prosthesis::new(&serde_json::from_value(settings).unwrap(), eye, participant, library).unwrap()
}

fn encode(prosthesis: &mut Prosthesis, level: impl Fn(u32, u32) -> u8) -> Vec<f32> {
    prosthesis.encode(&GrayImage::from_fn(118, 128, |x, y| Luma([level(x, y)])).into()).unwrap()
}

/// The mean level around a place, given in shares of the picture.
fn level_at(percept: &RgbaImage, [x, y]: [f32; 2]) -> f32 {
    let side_px = percept.width() as f32;
    let (columns, rows) =
        Rect::around(glam::vec2(x, y) * side_px, glam::Vec2::splat(side_px / 10.0))
            .pixels(percept.dimensions().into());
    let count = (columns.len() * rows.len()) as f32;
    itertools::iproduct!(columns, rows)
        .map(|(x, y)| f32::from(percept[(x as u32, y as u32)].0[0]))
        .sum::<f32>()
        / count
}

#[test]
fn black_gives_black_and_noise_only_the_levels_that_the_device_has() {
    for (encoder, levels) in [("neural", 14), ("sample", 14), ("sparse", 14), ("mean", 3_u8)] {
        let mut prosthesis = wear(json!({"encoder": encoder, "levels": levels}), Eye::Right, "");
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
        let (across, down) = (x as f32 / 118.0, y as f32 / 128.0);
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
            let mut prosthesis = wear(settings.clone(), eye, "");
            let amplitudes = encode(&mut prosthesis, f);
            let percept = prosthesis.percept(&amplitudes, [0.0, 0.1]);
            let [stem, arm, hollow] =
                [[0.3, 0.72], [0.72, 0.24], [0.7, 0.74]].map(|at| level_at(&percept, at));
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
fn dropout_has_its_rate_and_is_fixed_for_a_participant() {
    let dead = |dropout: f32, participant| {
        let thresholds =
            wear(json!({"dropout": dropout, "encoder": "mean"}), Eye::Right, participant)
                .thresholds;
        Vec::from_iter((0..378).filter(|&index| thresholds[index] == 1.0))
    };
    assert_eq!(dead(0.3, "P01").len(), 113);
    assert!(dead(0.3, "P01") == dead(0.3, "P01") && dead(0.3, "P01") != dead(0.3, "P02"));
    assert!(dead(0.1, "P01").iter().all(|index| dead(0.3, "P01").contains(index)));
}

#[test]
fn a_blob_is_the_papers_gaussian_and_narrower_when_dim() {
    let implant = ImplantKind::Grid(Lattice { columns: 2, rows: 1, pitch_um: 100.0 })
        .build(Eye::Right, |_| unreachable!())
        .unwrap();
    // The samples lie on each electrode, and 25 um to its sides.
    let grid = Grid::over_retina(
        &Rect::around(glam::Vec2::ZERO, glam::vec2(175.0, 1.0)),
        UVec2::new(7, 1),
    );
    let found = Spatial::new(&implant, &Model::Blobs(Blobs::default()), None, Eye::Right, &grid)
        .unwrap()
        .brightness(&[1.0, 0.5]);
    let expected =
        [(0, (-0.5_f32).exp()), (1, 1.0), (5, 0.5), (6, 0.5 * (-0.5_f32 / 0.75 / 0.75).exp())];
    assert!(expected.iter().all(|&(at, level)| (found[at] - level).abs() < 1e-5), "{found:?}");
}

#[test]
fn the_smooth_model_passes_coarse_stripes_and_stops_those_at_the_sampling_limit() {
    let mut prosthesis = wear(
        json!({"implant": {"grid": {"columns": 32, "rows": 32}}, "model": {"smooth": {}}}),
        Eye::Right,
        "",
    );
    let [coarse, fine] = [8.0, 2.0].map(|period| {
        let wave =
            |index: u16| 0.5 + 0.4 * (std::f32::consts::TAU * f32::from(index % 32) / period).cos();
        let percept = prosthesis.percept(&Vec::from_iter((0..1024).map(wave)), [0.0, 0.1]);
        let row = (50..110).map(|x| percept[(x, 80)].0[0]);
        f32::from(row.clone().max().unwrap() - row.min().unwrap()) / (0.8 * 255.0)
    });
    assert!((coarse - 1.0).abs() < 0.05 && fine < 0.1, "{coarse} {fine}");
}

/// One electrode's mean level in each frame.
fn follow(time: Value, rate_hz: u32, seconds: u32, drive: impl Fn(f64) -> f32) -> Vec<f32> {
    let mut temporal = Temporal::new(
        &serde_json::from_value(time).unwrap(),
        &Implant::prima(),
        &mut crate::frame::seed::rng(0, "", 0),
    );
    let frame = |number: u32| {
        let span_s = [number, number + 1].map(|number| f64::from(number) / f64::from(rate_hz));
        temporal.over(vec![drive(span_s[0].midpoint(span_s[1])); 378], span_s)[0]
    };
    (0..rate_hz * seconds).map(frame).collect()
}

#[test]
fn time_does_not_depend_on_the_frame_rate() {
    let time = json!({"persistence_ms": 50, "transient": true, "adaptation": {}, "raster": {"groups": 2, "cycle_hz": 20}});
    let [slow, fast] = [30, 90]
        .map(|rate_hz| follow(time.clone(), rate_hz, 1, |time_s| f32::from(time_s % 0.4 < 0.2)));
    assert!(slow.iter().any(|&level| level > 0.1));
    assert!(
        slow.iter()
            .zip(fast.chunks(3))
            .all(|(slow, fast)| (slow - fast.iter().sum::<f32>() / 3.0).abs() < 1e-5)
    );
}

#[test]
fn persistence_and_adaptation_have_their_time_constants_and_the_transient_ends() {
    let e = std::f32::consts::E;
    let persisting =
        follow(json!({"persistence_ms": 100}), 360, 2, |time_s| f32::from(time_s < 1.0));
    assert!(
        (persisting[35] - (1.0 - 1.0 / e)).abs() < 1e-3 && (persisting[395] - 1.0 / e).abs() < 1e-3
    );
    let adapting = follow(json!({"adaptation": {"floor": 0}}), 360, 13, |time_s| {
        f32::from(!(10.0..12.0).contains(&time_s))
    });
    assert!((adapting[359] - 1.0 / e).abs() < 1e-3 && adapting[3599] < 1e-3);
    assert!(
        (adapting[12 * 360] - (1.0 - 1.0 / e)).abs() < 0.01,
        "it has recovered for one time constant"
    );
    let transient = follow(json!({"transient": true}), 360, 1, |_| 1.0);
    assert!(
        (transient.iter().copied().fold(0.0, f32::max) - 1.0).abs() < 0.05
            && transient[300..].iter().all(|&level| level < 0.05)
    );
}

#[test]
fn a_raster_gives_each_electrode_one_turn_and_a_checkerboard_no_neighbours_the_same() {
    for pattern in ["rows", "columns", "checkerboard", "random"] {
        let (implant, time) = (
            Implant::prima(),
            serde_json::from_value(json!({"raster": {"pattern": pattern}})).unwrap(),
        );
        let mut temporal = Temporal::new(&time, &implant, &mut crate::frame::seed::rng(0, "", 0));
        let turns = [0.0, 1.0, 2.0, 3.0, 4.0]
            .map(|frame| temporal.over(vec![1.0; 378], [frame / 30.0, (frame + 1.0) / 30.0]));
        assert!(
            (0..378).all(|index| turns.iter().filter(|turn| turn[index] > 0.0).count() == 1),
            "{pattern}"
        );
        let first_um = Vec::from_iter(
            (0..378)
                .filter(|&index| turns[0][index] > 0.0)
                .map(|index| implant.positions_um[index]),
        );
        let is_apart = itertools::iproduct!(&first_um, &first_um)
            .all(|(a, b)| a == b || a.distance(*b) > 110.0);
        let reach_um = Rect::bounding(first_um).max;
        assert_eq!(
            [reach_um.y < -500.0, reach_um.x < -500.0, is_apart],
            ["rows", "columns", "checkerboard"].map(|name| name == pattern)
        );
    }
}
