//! Agreement with pulse2percept and OpenCV.

use glam::UVec2;
use phosnav::prosthesis::{Implant, ImplantKind};
use serde_json::Value;

use crate::support::{Lab, in_project};

fn fixture(name: &str) -> Value {
    let path = in_project(&format!("tests/fixtures/scoreboard_prima_{name}.json"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

fn largest_gap(found: impl IntoIterator<Item = f32>, expected: &Value) -> f64 {
    let (found, expected) = (Vec::from_iter(found), numbers(expected));
    assert_eq!(found.len(), expected.len());
    found
        .into_iter()
        .zip(expected)
        .map(|(a, b)| (f64::from(a) - b).abs())
        .max_by(f64::total_cmp)
        .unwrap()
}

#[test]
fn percept_gives_the_scoreboard_of_pulse2percept() {
    for name in ["single", "letter_f", "random", "placed", "from_image"] {
        let (lab, peer) = (Lab::new(), fixture(name));
        let pairs = peer["electrodes"]["names"]
            .as_array()
            .unwrap()
            .iter()
            .zip(numbers(&peer["amplitudes"]));
        let rows: String =
            pairs.rev().map(|(name, amplitude)| format!("{name},{amplitude}\n")).collect();
        lab.write("a.csv", format!("electrode,amplitude\n{rows}"));
        let value = |key: &str| peer["parameters"][key].to_string().replace(['[', ']'], "");
        let values = [
            "rho_um",
            "implant_position_um",
            "implant_rotation_deg",
            "x_range_deg",
            "y_range_deg",
            "step_deg",
        ];
        let [rho, position, rotation, x, y, step] = values.map(value);
        lab.run(&format!(
            "percept --implant prima --model scoreboard --eye right --rho-um {rho} --position-um={position} \
             --rotation-deg={rotation} --x-range-deg={x} --y-range-deg={y} --step-deg {step} --amplitudes a.csv --out p.csv"
        ));
        let matrix = lab.read("p.csv");
        assert_eq!(matrix.lines().count(), peer["percept"]["rows"]);
        let found =
            matrix.lines().flat_map(|line| line.split(',')).map(|cell| cell.parse().unwrap());
        let gap = largest_gap(found, &peer["percept"]["data"]);
        assert!(gap < 1e-4 * peer["percept_max"].as_f64().unwrap(), "{name}: {gap}");
    }
}

#[test]
fn prima_has_the_electrodes_and_pulse_widths_of_pulse2percept() {
    let (prima, peer) = (Implant::new(ImplantKind::Prima), fixture("from_image"));
    assert_eq!(peer["electrodes"]["names"], Value::from(prima.names.clone()));
    for (axis, key) in ["x_um", "y_um"].into_iter().enumerate() {
        assert!(
            largest_gap(
                prima.positions_um.iter().map(|at_um| at_um[axis]),
                &peer["electrodes"][key]
            ) < 0.01
        );
    }
    let greys = numbers(&peer["image"]["data"]);
    let amplitudes = prima.encode(UVec2::new(32, 24), |x, y| greys[(y * 32 + x) as usize] as f32);
    assert!(largest_gap(amplitudes, &peer["amplitudes"]) < 1e-5);
}

#[test]
fn canny_gives_the_edges_of_opencv() {
    let open = |name: String| {
        image::open(in_project(&format!("tests/fixtures/{name}.png"))).unwrap().into_luma8()
    };
    for name in ["shapes", "street"] {
        assert!(
            phosnav::vision::canny(&open(format!("image_{name}")), 50, 150)
                == open(format!("canny_{name}_l1")),
            "{name}"
        );
    }
}
