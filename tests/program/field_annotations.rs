//! COCO annotations as labelling tools export them.

use phosnav::lab::study::{Due, Enrolment, Protocol, Visit};
use serde_json::json;

use crate::field_inputs::{lab_with_case, messages};
use crate::support::Lab;

/// A condition that shows the ranked masks themselves.
fn write_masks_condition(lab: &Lab, context: serde_json::Value) {
    let scene = json!({"priority": {"context": context}});
    lab.write("c.json", json!({"version": 1, "name": "c", "scene": scene, "prosthesis": null}));
}

/// The mean level around a pixel of the cases' photos, which are 64 pixels wide and high.
fn level_at(lab: &Lab, name: &str, [x, y]: [u32; 2]) -> f64 {
    let picture = image::open(lab.path(name)).unwrap();
    let scale = picture.width() / 64;
    let patch =
        picture.crop_imm((x - 4) * scale, (y - 4) * scale, 8 * scale, 8 * scale).into_luma8();
    patch.iter().map(|&level| f64::from(level)).sum::<f64>() / patch.len() as f64
}

#[test]
fn each_tools_export_shows_both_objects() {
    for (case, annotations) in [
        ("coco-plain", "instances.json"),
        ("coco-cvat-mask", "instances.json"),
        ("coco-null-size", "instances.json"),
        ("coco-roboflow-folder", "."),
    ] {
        let lab = lab_with_case(case);
        let render = format!("render photo.png --annotations {annotations} --condition priority");
        let said = messages(&lab, &format!("{render} --out out.png"));
        assert!(!said.contains("warning"), "{case}: {said}");
        // The middles of the person's box and the car's, and a place in neither.
        let [person, car, neither] =
            [[18, 32], [48, 32], [48, 10]].map(|at| level_at(&lab, "out.png", at));
        assert!(person > 40.0 && car > 40.0 && neither < 5.0, "{case}: {person} {car} {neither}");
    }
}

#[test]
fn a_crowd_is_left_out_and_counted() {
    let lab = lab_with_case("coco-cvat-mask");
    let mut listing = lab.json("instances.json");
    listing["annotations"][1].as_object_mut().unwrap().remove("attributes");
    lab.write("instances.json", listing);
    let said =
        messages(&lab, "render photo.png --annotations . --condition priority --out out.png");
    assert!(said.contains("crowds") && said.contains("left out: 1"), "{said}");
    assert!(level_at(&lab, "out.png", [48, 32]) < 5.0);
}

#[test]
fn a_person_outranks_an_umbrella_under_any_name() {
    let lab = lab_with_case("coco-class-names");
    lab.write("own.json", lab.read("person.json").replace("person", "Passant"));
    let render = |annotations: &str| {
        format!("render photo.png --annotations {annotations} --condition priority --out out.png")
    };
    let is_left_brighter =
        || level_at(&lab, "out.png", [17, 35]) > level_at(&lab, "out.png", [46, 35]);
    for annotations in ["person.json", "Pedestrian.json", "own.json --class passant=person"] {
        let said = messages(&lab, &render(annotations));
        assert!(is_left_brighter() && !said.contains("warning"), "{annotations}: {said}");
    }
    let said = messages(&lab, &render("own.json"));
    assert!(said.contains("Passant (1)") && said.contains("--class"), "{said}");
    lab.refuses(&render("own.json --class pasant=person"), &["did you mean `Passant`"]);
    lab.refuses(&render("own.json --class passant=persn"), &["did you mean `person`"]);
    lab.refuses(&render("own.json --class passant=person,Passant=car"), &["two others"]);
}

#[test]
fn a_search_finds_its_target_by_either_name() {
    let lab = lab_with_case("coco-class-names");
    // The smaller object becomes a mug, and the larger a car.
    let listing = lab.read("person.json").replace("person", "Mug").replace("umbrella", "car");
    lab.write("own.json", listing);
    for target in ["cup", "mug"] {
        write_masks_condition(&lab, json!({"mode": "object_search", "target": target}));
        lab.run("render photo.png --annotations own.json --condition c.json --out out.png");
        assert!(level_at(&lab, "out.png", [17, 35]) > level_at(&lab, "out.png", [46, 35]));
    }
}

#[test]
fn a_studys_classes_reach_its_stimuli() {
    let lab = lab_with_case("coco-class-names");
    let stimulus = |annotations: &str, classes: serde_json::Value| {
        let recognition = json!({
            "conditions": ["priority"], "stimuli": [{"picture": "photo.png", "answer": "person"}],
            "annotations": annotations, "classes": classes,
        });
        lab.write("study.json", json!({"version": 1, "name": "s", "recognition": recognition}));
        let protocol = Protocol::load(&lab.path("study.json")).unwrap();
        let enrolment =
            Enrolment { participant: "P01".parse().unwrap(), replaces: None, has_headset: false };
        let results = tempfile::tempdir().unwrap();
        let mut visit = Visit::open(protocol, results.path(), &enrolment).unwrap();
        visit.prepare_stimuli(|_, _| {}).unwrap();
        for consent_or_screening in ["yes", "no", "no"] {
            visit.reply(consent_or_screening).unwrap();
        }
        let Due::Exposure(exposure) = visit.due() else { panic!("{:?}", visit.due()) };
        exposure.script.pictures().unwrap().remove(0).pixels
    };
    lab.write("own.json", lab.read("person.json").replace("person", "Passant"));
    let of_person = stimulus("person.json", json!({}));
    assert!(stimulus("own.json", json!({"Passant": "person"})) == of_person);
    assert!(stimulus("own.json", json!({})) != of_person);
}
