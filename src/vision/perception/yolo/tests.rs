//! Each layout holds the same car, as Ultralytics's heads would give it for an input of 64 by 32.

use glam::vec2;

use super::*;

const NAMES: (&str, &str) = ("names", "{0: 'kite', 1: 'car', 2: 'cup'}");
const TWO_NAMES: (&str, &str) = ("names", "{0: 'kite', 1: 'car'}");
const DETECT: (&str, &str) = ("task", "detect");
const CAR: Detection = Detection {
    class: Class::Car,
    score: 0.75,
    rect: Rect { min: vec2(8.0, 12.0), max: vec2(40.0, 20.0) },
};
const CORNERS: [f32; 4] = [8.0, 12.0, 40.0, 20.0];
const CENTRED: [f32; 4] = [24.0, 16.0, 32.0, 8.0];
const SHARES: [f32; 4] = [0.375, 0.5, 0.5, 0.25];
/// 8 by 4, 4 by 2 and 2 by 1 cells.
const CELLS: usize = 42;

/// An output of so many boxes. The second is the car, and the others score nothing.
struct Output {
    shape: [i64; 3],
    values: Vec<f32>,
}

fn in_rows(count: usize, car: &[&[f32]]) -> Output {
    let car = car.concat();
    let mut values = vec![0.0; count * car.len()];
    values[car.len()..2 * car.len()].copy_from_slice(&car);
    Output { shape: [1, count as i64, car.len() as i64], values }
}

fn in_columns(count: usize, car: &[&[f32]]) -> Output {
    let car = car.concat();
    let mut values = vec![0.0; count * car.len()];
    for (row, value) in car.iter().enumerate() {
        values[row * count + 1] = *value;
    }
    Output { shape: [1, car.len() as i64, count as i64], values }
}

fn decode(
    metadata: &[(&str, &str)],
    output: &Output,
    mask_count: i64,
) -> Result<Vec<Detection>, String> {
    let noted = |key: &str| metadata.iter().find(|note| note.0 == key).map(|note| note.1.into());
    let notes = Notes::read("test", noted).map_err(|error| error.to_string())?;
    let car = notes.names.iter().position(|name| name == "car").unwrap_or(1);
    let head = Head { notes, fewest_classes: car + 1, input_px: UVec2::new(64, 32) };
    let decoder = Decoder { head, classes: [(car, Class::Car)].into(), iou: 0.7 };
    let prototypes = [1, mask_count, 8, 16];
    let mut outputs = vec![Tensor { name: "", shape: &output.shape, values: &output.values }];
    if mask_count > 0 {
        outputs.push(Tensor { name: "", shape: &prototypes, values: &[] });
    }
    decoder.decode(&outputs, 0.5).map_err(|error| error.to_string())
}

#[test]
fn every_layout_gives_the_same_box() {
    let scores = [0.1, 0.75, 0.2];
    let best = [0.75, 1.0];
    let rt_detr = ("head", "RTDETRDecoder");
    let old_rt_detr = ("description", "Ultralytics rtdetr-l model trained on coco.yaml");
    let one_name = ("names", "['car']");
    let cases: [(&str, &[_], _); 12] = [
        ("v8", &[NAMES, DETECT], in_columns(CELLS, &[&CENTRED, &scores])),
        ("v8 without notes", &[], in_columns(CELLS, &[&CENTRED, &scores])),
        ("transposed", &[NAMES, DETECT], in_rows(CELLS, &[&CENTRED, &scores])),
        ("transposed, two classes", &[TWO_NAMES], in_rows(CELLS, &[&CENTRED, &[0.0, 0.75]])),
        ("v5", &[NAMES], in_rows(3 * CELLS, &[&CENTRED, &[0.75], &[0.1, 1.0, 0.2]])),
        ("v5, one class", &[one_name], in_rows(3 * CELLS, &[&CENTRED, &[0.75, 1.0]])),
        ("end to end", &[NAMES, DETECT], in_rows(300, &[&CORNERS, &best])),
        ("end to end, two classes", &[TWO_NAMES], in_rows(300, &[&CORNERS, &best])),
        ("end to end without notes", &[], in_rows(CELLS, &[&CORNERS, &best])),
        ("RT-DETR", &[TWO_NAMES, rt_detr], in_rows(300, &[&SHARES, &best])),
        ("older RT-DETR", &[NAMES, old_rt_detr], in_rows(300, &[&SHARES, &scores])),
        ("older, two classes", &[TWO_NAMES, old_rt_detr], in_rows(300, &[&SHARES, &[0.1, 0.75]])),
    ];
    for (name, metadata, output) in cases {
        assert_eq!(decode(metadata, &output, 0), Ok(vec![CAR]), "{name}");
    }
}

#[test]
fn mask_coefficients_and_keypoints_are_not_taken_for_scores() {
    let scores = [0.1, 0.75, 0.2];
    // Larger than any score, so that they would win.
    let extra = [0.9; 6];
    let segment = [NAMES, ("task", "segment")];
    let pose = [NAMES, ("task", "pose"), ("kpt_shape", "[2, 3]")];
    for output in [
        in_columns(CELLS, &[&CENTRED, &scores, &extra]),
        in_rows(300, &[&CORNERS, &[0.75, 1.0], &extra]),
    ] {
        assert_eq!(decode(&segment, &output, 6), Ok(vec![CAR]));
        assert_eq!(decode(&[], &output, 6), Ok(vec![CAR]));
        assert_eq!(decode(&pose, &output, 0), Ok(vec![CAR]));
    }
    let v5 = in_rows(3 * CELLS, &[&CENTRED, &[1.0], &scores, &extra]);
    assert_eq!(decode(&[NAMES], &v5, 6), Ok(vec![CAR]));
}

#[test]
fn what_would_be_misread_is_refused_by_name() {
    let scores = [0.1, 0.75, 0.2];
    let cases: [(&[_], _, &str); 8] = [
        (&[NAMES, ("task", "obb")], in_columns(CELLS, &[&CENTRED, &scores, &[0.9]]), "\"obb\""),
        (&[NAMES, ("task", "classify")], in_rows(2, &[&scores]), "\"classify\""),
        (&[TWO_NAMES], in_rows(300, &[&SHARES, &[0.75, 1.0]]), "in shares"),
        (&[NAMES], in_columns(CELLS, &[&SHARES, &scores]), "in shares"),
        (&[], in_columns(CELLS, &[&CENTRED, &scores, &[24.0, 16.0]]), "the score 24"),
        (&[], in_rows(3 * CELLS, &[&CENTRED, &[1.0], &scores]), "need the classes' names"),
        (&[], in_rows(3 * CELLS, &[&CENTRED, &[0.75, 0.5]]), "a class's number"),
        (&[NAMES], in_columns(CELLS, &[&CENTRED, &[0.1; 5]]), "[1, 9, 42]; expected [1, 7, boxes]"),
    ];
    for (metadata, output, part) in cases {
        let problem = decode(metadata, &output, 0).unwrap_err();
        assert!(problem.contains(part), "{problem}");
    }
}

#[test]
fn a_weaker_twin_and_a_class_that_is_not_mapped_are_dropped() {
    let rows = [
        [9.0, 12.0, 41.0, 20.0, 0.7, 1.0],
        [8.0, 12.0, 40.0, 20.0, 0.75, 1.0],
        [50.0, 0.0, 60.0, 9.0, 0.9, 0.0],
    ];
    let output = Output { shape: [1, 3, 6], values: rows.concat() };
    assert_eq!(decode(&[NAMES], &output, 0), Ok(vec![CAR]));
}
