//! Agreement with pulse2percept and OpenCV.

use glam::{DVec2, UVec2};
use phosnav::analysis::stats::Fixations;
use phosnav::frame::Eye;
use phosnav::prosthesis::{
    Implant, ImplantKind, Retinotopy, approach, bundle_deg, deliverable, photovoltaic_response,
};
use phosnav::vision::{Norm, Parvo, Retina, canny};
use serde_json::Value;

use crate::support::{Lab, in_project};

pub fn fixture(name: &str) -> Value {
    serde_json::from_slice(
        &std::fs::read(in_project(&format!("tests/fixtures/{name}.json"))).unwrap(),
    )
    .unwrap()
}

pub fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

/// From the smallest to the largest.
fn gaps(found: impl IntoIterator<Item = impl Into<f64>>, expected: &Value) -> Vec<f64> {
    let (found, expected) = (Vec::from_iter(found), numbers(expected));
    assert_eq!(found.len(), expected.len());
    let mut gaps =
        Vec::from_iter(found.into_iter().zip(expected).map(|(a, b)| (a.into() - b).abs()));
    gaps.sort_by(f64::total_cmp);
    gaps
}

pub fn largest_gap(found: impl IntoIterator<Item = impl Into<f64>>, expected: &Value) -> f64 {
    gaps(found, expected).pop().unwrap()
}

fn points(table: &Value, unit: &str) -> Vec<DVec2> {
    let [x, y] = ["x", "y"].map(|axis| numbers(&table[format!("{axis}_{unit}")]));
    x.into_iter().zip(y).map(DVec2::from).collect()
}

fn assert_near(found: impl IntoIterator<Item = DVec2>, expected: &[DVec2], tolerance: f64) {
    let found = Vec::from_iter(found);
    assert!(
        found.len() == expected.len()
            && found.iter().zip(expected).all(|(a, b)| a.abs_diff_eq(*b, tolerance)),
        "{found:?}"
    );
}

/// Runs `percept` with a fixture's amplitudes and parameters. The gaps are shares of the peak.
fn percept_gaps(name: &str, options: &str) -> Vec<f64> {
    let (lab, peer) = (Lab::new(), fixture(name));
    let pairs =
        peer["electrodes"]["names"].as_array().unwrap().iter().zip(numbers(&peer["amplitudes"]));
    let rows: String =
        pairs.rev().map(|(name, amplitude)| format!("{name},{amplitude}\n")).collect();
    lab.write("a.csv", format!("electrode,amplitude\n{rows}"));
    let keys = "eye rho_um lambda_um meridian_blend_deg implant_position_um implant_rotation_deg x_range_deg y_range_deg step_deg";
    let flags = keys.split(' ').filter_map(|key| {
        let value = peer["parameters"].get(key)?.to_string().replace(['[', ']', '"'], "");
        Some(format!(" --{}={value}", key.trim_start_matches("implant_").replace('_', "-")))
    });
    lab.run(&format!(
        "percept {options} {} --amplitudes a.csv --out p.csv",
        String::from_iter(flags)
    ));
    let matrix = lab.read("p.csv");
    assert_eq!(matrix.lines().count(), peer["percept"]["rows"]);
    let found =
        matrix.lines().flat_map(|line| line.split(',')).map(|cell| cell.parse::<f64>().unwrap());
    gaps(found, &peer["percept"]["data"])
        .into_iter()
        .map(|gap| gap / peer["percept_max"].as_f64().unwrap())
        .collect()
}

#[test]
fn percept_gives_the_scoreboard_of_pulse2percept() {
    for name in ["single", "letter_f", "random", "placed", "from_image"] {
        let gap =
            percept_gaps(&format!("scoreboard_prima_{name}"), "--implant prima --model scoreboard")
                .pop()
                .unwrap();
        assert!(gap < 1e-4, "{name}: {gap}");
    }
}

#[test]
fn percept_gives_the_axon_map_of_pulse2percept() {
    for name in [
        "left_rho150_lam800",
        "left_rho300_lam500",
        "right_rho150_lam800",
        "right_rho300_lam500",
        "right_placed_blended",
    ] {
        let gaps =
            percept_gaps(&format!("axonmap_argus2_{name}"), "--implant argus2 --model axon-map");
        // Where a sample is about as near to two bundles, rounding picks one.
        let gap = gaps[gaps.len() * 995 / 1000];
        assert!(gap < 1e-3, "{name}: {gap}");
    }
}

#[test]
fn every_implant_has_the_electrodes_of_pulse2percept() {
    let names = "prima argus1 argus2_left argus2_right alpha_ims alpha_ams imie photovoltaic_40um photovoltaic_55um photovoltaic_75um suprachoroidal24 suprachoroidal44";
    for name in names.split(' ') {
        let peer = fixture(&format!("implant_{name}"));
        let kind: ImplantKind =
            name.trim_end_matches("_left").trim_end_matches("_right").parse().unwrap();
        let implant = kind
            .build(serde_json::from_value(peer["eye"].clone()).unwrap(), |_| unreachable!())
            .unwrap();
        let place = |name: &Value| {
            implant.positions_um[implant.names.iter().position(|own| own == name).unwrap()]
                .as_dvec2()
        };
        assert_eq!(peer["count"], implant.names.len());
        assert_near(
            peer["names"].as_array().unwrap().iter().map(place),
            &points(&peer, "um"),
            0.01,
        );
    }
}

#[test]
fn prima_samples_a_picture_into_the_pulse_widths_of_pulse2percept() {
    let peer = fixture("scoreboard_prima_from_image");
    let greys = numbers(&peer["image"]["data"]);
    let samples =
        Implant::prima().sample(UVec2::new(32, 24), |x, y| greys[(y * 32 + x) as usize] as f32);
    assert!(
        largest_gap(samples.into_iter().map(|grey| deliverable(grey, 14)), &peer["amplitudes"])
            < 1e-5
    );
}

#[test]
fn the_retinal_maps_and_fibre_bundles_are_those_of_pulse2percept() {
    for (name, map) in [("watson2014", Retinotopy::Watson), ("curcio1990", Retinotopy::Curcio)] {
        let [out, back] =
            ["deg_to_um", "um_to_deg"].map(|way| fixture("retinotopy")[name][way].clone());
        assert_near(
            points(&out, "deg").into_iter().map(|deg| map.to_um(deg)),
            &points(&out, "um"),
            0.02,
        );
        assert_near(
            points(&back, "um").into_iter().map(|um| map.to_deg(um)),
            &points(&back, "deg"),
            1e-4,
        );
        assert_near(
            points(&out, "um").into_iter().map(|um| map.seen_at_deg(um)),
            &points(&out, "deg"),
            1e-3,
        );
    }
    for (name, eye) in [("left", Eye::Left), ("right", Eye::Right)] {
        for peer in fixture("axon_bundles")[name]["bundles"].as_array().unwrap() {
            let bundle = bundle_deg(peer["phi0_deg"].as_f64().unwrap(), eye);
            assert_eq!(peer["n_points"], bundle.len());
            assert_near(
                bundle.into_iter().step_by(10).map(|deg| Retinotopy::Watson.to_um(deg)),
                &points(peer, "um"),
                0.5,
            );
        }
    }
}

#[test]
fn fading_and_the_photovoltaic_transient_are_those_of_pulse2percept() {
    let peer = fixture("temporal_photovoltaic");
    assert!(
        largest_gap(
            numbers(&peer["t_ms"]).into_iter().map(photovoltaic_response),
            &peer["impulse_response"]
        ) < 1e-5
    );
    let peer = fixture("temporal_fading");
    for case in peer["cases"].as_array().unwrap() {
        let (changes_ms, inputs) =
            (numbers(&case["input_t_ms"]), numbers(&case["input_amplitude"]));
        let at = |time_ms: f64| {
            changes_ms.array_windows().zip(&inputs).fold(0.0, |level, ([from_ms, to_ms], input)| {
                // Only cathodic current drives it.
                level
                    + ((-*input as f32).max(0.0) - level)
                        * approach(
                            (to_ms.min(time_ms) - from_ms).max(0.0),
                            case["tau_ms"].as_f64().unwrap(),
                        )
            })
        };
        assert!(
            largest_gap(numbers(&peer["t_ms"]).into_iter().map(at), &case["brightness"]) < 1e-3,
            "{}",
            case["name"]
        );
    }
}

#[test]
fn canny_gives_the_edges_of_opencv() {
    let open = |name: String| {
        image::open(in_project(&format!("tests/fixtures/{name}.png"))).unwrap().into_luma8()
    };
    for (name, (suffix, norm)) in
        itertools::iproduct!(["shapes", "street"], [("l1", Norm::L1), ("l2", Norm::L2)])
    {
        assert!(
            canny(&open(format!("image_{name}")), 50, 150, norm)
                == open(format!("canny_{name}_{suffix}")),
            "{name} {suffix}"
        );
    }
}

#[test]
fn the_retina_gives_the_parvo_channel_of_opencv() {
    let open = |name: &str| image::open(in_project(&format!("tests/fixtures/{name}.png"))).unwrap();
    let (street, peer, mut cells) =
        (open("image_street"), fixture("retina_parvo"), Parvo::new(96, 72));
    for frame in 1..=30 {
        let mut levels = Vec::from_iter(street.to_luma8().iter().map(|&level| f32::from(level)));
        cells.step(&mut levels);
        let mean = levels.iter().sum::<f32>() / levels.len() as f32;
        let sd = (levels.iter().map(|level| (level - mean).powi(2)).sum::<f32>()
            / levels.len() as f32)
            .sqrt();
        if let Some(raw) =
            peer.get(format!("raw_after_{frame}_frame{}", if frame > 1 { "s" } else { "" }))
        {
            assert!(
                largest_gap(levels.iter().map(|level| (level - mean) / sd), &raw["data"]) < 1e-3,
                "{frame}"
            );
        }
    }
    let (ours, theirs) = (Retina::settled(&street.to_rgba8()), open("retina_parvo").to_rgba8());
    assert!(ours.iter().zip(theirs.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn the_saliency_metrics_are_those_of_pysaliency() {
    let peer = fixture("saliency_metrics");
    let places = |key: &str| {
        numbers(&peer[key]["x"])
            .into_iter()
            .zip(numbers(&peer[key]["y"]))
            .map(|at| DVec2::from(at).as_uvec2())
            .collect()
    };
    let mut fixations = Fixations::new(
        UVec2::new(24, 18),
        places("fixations"),
        places("other_image_fixations"),
        1.5,
    );
    let density = numbers(&peer["fixation_density"]["data"]);
    let gain = density.iter().sum::<f64>() / fixations.density.iter().sum::<f64>();
    assert!(
        largest_gap(
            fixations.density.iter().map(|own| own * gain),
            &peer["fixation_density"]["data"]
        ) < 1e-3 * density.iter().copied().fold(0.0, f64::max)
    );
    fixations.density = density;
    let scores = serde_json::json!(fixations.score(&numbers(&peer["saliency"]["data"])));
    for (name, expected) in peer["metrics"].as_object().unwrap() {
        let found = &scores[name.trim_end_matches("_expected")];
        assert!(
            (found.as_f64().unwrap() - expected.as_f64().unwrap()).abs() < 1e-5,
            "{name}: {found}"
        );
    }
}
