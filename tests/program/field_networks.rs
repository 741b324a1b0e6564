//! Networks as their exporters write them.

use serde_json::{Value, json};

use crate::field_inputs::lab_with_case;
use crate::support::{Lab, in_project, refused};

/// The left, top, width and height of the first box that a condition's detector finds.
fn first_box(lab: &Lab, condition: &str) -> Value {
    let mut condition = lab.json(condition);
    // A dataset's frames are read without the truth.
    condition["scene"]["smart"]["sources"]["ground"] = "street".into();
    lab.write("c.json", condition);
    lab.run("detect d --condition c.json --out found.json");
    lab.json("found.json")[0]["bbox"].clone()
}

#[test]
fn an_rt_detr_gives_the_box_that_its_twin_gives_in_pixels() {
    let lab = lab_with_case("rtdetr-blind");
    lab.run("check rtdetr.json");
    lab.run("dataset --frames 1 --out d");
    // Its box is 0.125 by 0.25 around (0.5, 0.7), of 256 pixels.
    for condition in ["rtdetr.json", "pixels.json"] {
        assert_eq!(first_box(&lab, condition), json!([112.0, 147.2, 32.0, 64.0]), "{condition}");
    }
}

#[test]
fn a_segmentation_model_gives_its_boxes() {
    let lab = lab_with_case("yolo-seg");
    lab.run("check seg.json");
    lab.run("dataset --frames 1 --out d");
    // Its box is 32 by 64 pixels around (128, 180).
    assert_eq!(first_box(&lab, "seg.json"), json!([112.0, 148.0, 32.0, 64.0]));
}

#[test]
fn weights_outside_the_file_are_refused_in_every_working_directory() {
    let lab = lab_with_case("onnx-external-weights");
    let advice = ["blur.onnx keeps its weights in another file", "onnx.save(onnx.load("];
    lab.refuses("check blur.json", &advice);
    lab.refuses(
        "walk street_a --condition blur.json --headless --time-limit-s 1 --out out",
        &advice,
    );
    assert!(!lab.path("out").exists());
    std::fs::create_dir(lab.path("other")).unwrap();
    image::GrayImage::new(8, 8).save(lab.path("other/a.png")).unwrap();
    lab.refuses("saliency maps other --model blur.onnx --out maps", &advice);
    refused(lab.command("check ../blur.json").current_dir(lab.path("other")), &advice);
}

#[test]
#[ignore = "needs PyTorch"]
fn weights_are_found_anywhere_in_the_graph_and_the_advice_embeds_them() {
    let lab = lab_with_case("onnx-external-weights");
    let shell = |line: &str| {
        let mut command = std::process::Command::new("bash");
        assert!(command.args(["-c", line]).current_dir(lab.path("")).status().unwrap().success());
    };
    std::fs::copy(in_project("tests/program/external_weights.py"), lab.path("make.py")).unwrap();
    shell("python3 make.py");
    for name in ["blur", "constant", "branch", "function"] {
        lab.write("c.json", lab.read("blur.json").replace("blur.onnx", &format!("{name}.onnx")));
        let said = String::from_utf8(lab.command("check c.json").output().unwrap().stderr).unwrap();
        let (_, advice) = said.split_once("embed them with: ").unwrap_or_else(|| panic!("{said}"));
        shell(advice);
        std::fs::remove_file(lab.path(&format!("{name}.onnx.data"))).unwrap();
        lab.run("check c.json");
    }
}
