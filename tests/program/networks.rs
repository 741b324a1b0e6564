//! Sources of perception, researchers' own networks, and the training scripts.

use serde_json::{Value, json};

use crate::support::{Lab, field, in_project, number};

fn write_condition(lab: &Lab, keys: Value) {
    let mut condition = json!({"version": 1, "name": "own", "scene": "camera", "prosthesis": {}});
    condition.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    lab.write("c.json", condition);
}

fn smart(sources: Value) -> Value {
    json!({"scene": {"smart": {"sources": sources, "ball_deg": 0}}})
}

/// A lab whose street has a bin beside the way.
fn lab_with_street() -> Lab {
    let (lab, mut street) = (Lab::new(), field(1.0));
    street["objects"] = json!([{"class": "garbage", "x_m": 0.3, "z_m": -4.5}]);
    lab.write("s.json", street);
    lab
}

const WALK: &str = "walk s.json --condition c.json --out r --headless";

#[test]
fn the_truth_shows_an_obstacle_unless_it_is_missed_and_the_seed_decides_when() {
    let lab = lab_with_street();
    for (miss_rate, seed) in [(0.0, 0), (1.0, 0), (0.5, 1), (0.5, 1), (0.5, 2)] {
        write_condition(
            &lab,
            smart(json!({"objects": {"truth": {"miss_rate": miss_rate}}, "ground": "truth"})),
        );
        lab.run(&format!("{WALK} --seed {seed}"));
    }
    let is_lit = |trial: u32| {
        let frames = lab.rows(&format!("r/simulated/trial-{trial:02}/frames.csv"));
        Vec::from_iter(frames.iter().map(|row| number(row, "active_share") > 0.0))
    };
    assert!(!is_lit(1).contains(&false) && !is_lit(2).contains(&true));
    assert!(is_lit(3) == is_lit(4) && is_lit(3) != is_lit(5));
    assert!((0.02..0.3).contains(&number(&lab.rows("r/trials.csv")[0], "active_share_mean")));
}

#[test]
fn a_provider_or_file_that_cannot_be_used_stops_the_trial_before_it_starts() {
    let lab = lab_with_street();
    for provider in ["cuda", "directml", "coreml"] {
        write_condition(&lab, json!({"provider": provider}));
        lab.refuses(WALK, &[&format!("the provider {provider} cannot be used")]);
    }
    write_condition(&lab, json!({"filters": ["none.onnx"]}));
    lab.refuses(WALK, &["c.json", "none.onnx"]);
    write_condition(&lab, json!({"filters": ["s.json"]}));
    lab.refuses("check c.json", &["s.json is not an ONNX file"]);
    assert!(!lab.path("r").exists());
}

#[test]
fn the_table_of_electrodes_is_in_the_order_of_the_amplitudes() {
    let prima = phosnav::prosthesis::Implant::prima();
    let rows = Lab::new().rows(in_project("models/prima.csv").to_str().unwrap());
    assert_eq!(Vec::from_iter(rows.iter().map(|row| row["electrode"].clone())), prima.names);
    for (row, at_um) in rows.iter().zip(prima.positions_um) {
        assert!(
            at_um.as_dvec2().distance(["x_um", "y_um"].map(|axis| number(row, axis)).into()) < 0.01
        );
    }
}

/// `.ci/run` installs PyTorch, and `scripts/test` alone skips these.
mod with_other_tools {
    use image::{Luma, Rgb, RgbImage};
    use itertools::Itertools;

    use super::*;

    fn python(lab: &Lab, arguments: &str) -> String {
        let mut command = std::process::Command::new("python3");
        command.args(arguments.split(' ')).current_dir(lab.path("")).env("OMP_NUM_THREADS", "1");
        let output = command
            .env("PATH", crate::support::path_with_program())
            .env("PYTHONPATH", in_project("models"))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn amplitudes(lab: &Lab, folder: &str) -> Vec<f32> {
        let table = lab.read(&format!("{folder}/amplitudes.csv"));
        table.lines().nth(1).unwrap().split(',').skip(1).map(|cell| cell.parse().unwrap()).collect()
    }

    #[test]
    #[ignore = "needs PyTorch"]
    fn depth_finds_the_hazards_of_unseen_places_through_a_sensor() {
        let lab = Lab::new();
        lab.run("generate --layout hazards --seed 77 --out lane.json");
        lab.run("dataset --scenario lane.json --places all --sensor realsense_d435 --frames 300 --out d");
        for flag in ["", "--without-pose"] {
            lab.run(&format!(
                "detect d --condition smart_depth --out found.json --masks masks {flag}"
            ));
            let scores: Value =
                python(&lab, "-m training.score_hazards d found.json masks").parse().unwrap();
            let figure = |pointer| scores.pointer(pointer).unwrap().as_f64().unwrap();
            assert!(
                figure("/scored/obstacles") > 200.0 && figure("/scored/drop_offs") > 15.0,
                "{scores}"
            );
            // These are two standard errors of so small a sample under the aims of 98% and 95%.
            assert!(
                figure("/found/obstacles") > 0.964 && figure("/found/drop_offs") > 0.876,
                "{scores}"
            );
            assert!(figure("/frames_with_a_false_obstacle_or_drop_off") < 0.05, "{scores}");
        }
    }

    #[test]
    #[ignore = "needs PyTorch"]
    fn a_training_that_was_stopped_ends_as_one_that_was_not() {
        let lab = Lab::new();
        lab.run("dataset --sensor varied --frames 10 --out d");
        let train = "-m training.train d --steps 4 --floats --out";
        python(&lab, &format!("{train} whole.onnx"));
        python(&lab, &format!("{train} parts.onnx --stop-after 2"));
        assert!(!lab.path("parts.onnx").exists());
        assert!(python(&lab, &format!("{train} parts.onnx")).contains("carrying on after step 2"));
        let [whole, parts] =
            ["whole.onnx", "parts.onnx"].map(|name| std::fs::read(lab.path(name)).unwrap());
        assert!(whole == parts && !lab.path("parts.checkpoint").exists());

        python(&lab, "-m training.train_outline d --steps 2 --out outline.onnx");
        python(&lab, "-m training.corrupt d speckled --out speckled");
        python(
            &lab,
            "-m training.train d speckled --steps 1 --start-from whole.onnx --out more.onnx",
        );
    }

    #[test]
    #[ignore = "needs PyTorch"]
    fn every_training_script_runs_and_phosnav_walks_with_its_network() {
        let lab = lab_with_street();
        lab.run("dataset --frames 20 --out d");
        lab.run("encode d --condition edges --out e");
        python(&lab, "-m training.train d --steps 2 --out first.onnx");
        python(&lab, "-m training.train_encoder e --steps 2 --vgg untrained --out encoder.onnx");
        for target in ["pixel", "perceptual", "boundary"] {
            python(
                &lab,
                &format!(
                    "-m training.train_sparse d --steps 1 --kappa 0.5 --target {target} --vgg untrained --out ."
                ),
            );
        }
        assert!(
            lab.rows("sweep.csv").len() == 2 && lab.read("sweep.svg").contains("Active electrodes")
        );
        let encoders = ["encoder.onnx", "kappa-0.5.onnx"]
            .map(|model| json!({"prosthesis": {"encoder": {"model": model}}}));
        for keys in [smart(json!({"street_model": "first.onnx"}))].into_iter().chain(encoders) {
            write_condition(&lab, keys);
            lab.run(WALK);
        }

        lab.run("detect d --out found.json --masks masks");
        let scores: Value = python(&lab, "-m training.score d found.json masks").parse().unwrap();
        assert!(
            scores["map"].as_f64().unwrap() > 0.65 && scores["ground_iou"].as_f64().unwrap() > 0.95,
            "{scores}"
        );
        assert!(scores["map_all_objects"].as_f64() < scores["map"].as_f64(), "{scores}");
        let scores: Value = python(&lab, "-m training.score_encoder e").parse().unwrap();
        assert!(scores["gap_closed"].as_f64().unwrap() > 0.8, "{scores}");
    }

    #[test]
    #[ignore = "needs PyTorch"]
    fn rankers_and_saliency_networks_train_and_render() {
        let lab = crate::ranking::lab_with_photo();
        lab.run("dataset --frames 5 --out d");
        let annotations = lab.json("d/annotations.json");
        let objects = annotations["annotations"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|object| object["iscrowd"] == 0);
        let label = |object: &Value| {
            let class = phosnav::frame::Class::ALL
                [object["category_id"].as_u64().unwrap() as usize - 1]
                .name();
            format!(
                "{:06}.png,outdoor,roadside,walking,,{class},{},safety,near,3,3,\n",
                object["image_id"].as_u64().unwrap(),
                object["id"]
            )
        };
        let labels = String::from_iter(
            objects.unique_by(|object| object["image_id"].to_string()).map(label),
        );
        lab.write(
            "labels.csv",
            String::from_utf8(phosnav::pipeline::photo::Label::table(&[])).unwrap() + &labels,
        );
        lab.run("features d/images --annotations d/annotations.json --labels labels.csv --out features.csv");
        assert!(
            python(&lab, "-m training.train_ranker features.csv --untrained --epochs 1 --out .")
                .contains("Size plus relevance to the mode")
        );
        lab.write(
            "d/fixations.csv",
            String::from_iter(
                ["image,x,y\n".into()]
                    .into_iter()
                    .chain((1..=5).map(|number| format!("{number:06}.png,0.{number},0.5\n"))),
            ),
        );
        python(&lab, "-m training.train_saliency d --steps 2 --pictures 4 --untrained --out .");
        for scene in [
            json!({"priority": {"ranker": "ranker_full.onnx"}}),
            json!({"saliency": {"model": {"network": "saliency_small.onnx"}, "floor": 0}}),
        ] {
            write_condition(&lab, json!({"scene": scene, "prosthesis": null}));
            lab.run("render photos/a.png --annotations coco.json --condition c.json --out o.png");
            assert!(
                image::open(lab.path("o.png")).unwrap().into_luma8().iter().any(|&level| level > 0),
                "{scene}"
            );
        }
    }

    #[test]
    #[ignore = "needs PyTorch"]
    fn a_bare_photograph_gets_its_objects_masks_and_depth_from_the_installed_networks() {
        let lab = crate::ranking::lab_with_photo();
        std::fs::remove_dir_all(lab.path("photos/depth")).unwrap();
        let mut render = crate::ranking::with_own_networks(
            &lab,
            "render photos/a.png --condition priority --out o.png",
        );
        std::fs::copy(in_project("tests/program/toy_networks.py"), lab.path("make.py")).unwrap();
        python(&lab, "make.py");
        for name in ["detector.onnx", "masks.onnx", "depth.onnx"] {
            std::fs::rename(lab.path(name), lab.path("phosnav/networks").join(name)).unwrap();
        }
        assert!(render.status().unwrap().success());
        assert_eq!(crate::render::lit(&lab, "o.png"), [true, false, false, false]);
    }

    #[test]
    #[ignore = "needs PyTorch"]
    fn the_manuals_model_can_be_walked_with_and_replayed_without_its_file() {
        let (lab, page) = (
            lab_with_street(),
            std::fs::read_to_string(in_project("docs/own-networks.md")).unwrap(),
        );
        let block = |language: &str| {
            page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
        };
        lab.write("make.py", block("python"));
        lab.write("c.json", block("json"));
        python(&lab, "make.py");
        lab.run(WALK);
        assert!(number(&lab.rows("r/trials.csv")[0], "active_share_mean") > 0.02);
        assert_eq!(
            lab.json("r/simulated/trial-01/manifest.json")["equipment"]["networks"][0]["name"],
            "contrast.onnx"
        );
        std::fs::remove_file(lab.path("contrast.onnx")).unwrap();
        lab.run("replay r/simulated/trial-01 --out walk.mp4");
    }

    #[test]
    #[ignore = "needs PyTorch"]
    fn own_networks_are_read_in_their_layouts_and_refused_in_others() {
        let lab = Lab::new();
        std::fs::copy(in_project("tests/program/toy_networks.py"), lab.path("make.py")).unwrap();
        python(&lab, "make.py");
        lab.run("dataset --frames 1 --out d");
        let colour = |x, y| {
            if (40..100).contains(&x) && (150..230).contains(&y) {
                [255, 0, 0]
            } else {
                [0, y as u8, 0]
            }
        };
        RgbImage::from_fn(256, 256, |x, y| Rgb(colour(x, y)))
            .save(lab.path("d/images/000001.png"))
            .unwrap();
        let ground = json!({"segmentation": {"model": "green.onnx", "input": "imagenet", "walkable": {"channels": [1]}}});
        for (model, class) in [("v8.onnx", "Red Thing"), ("end_to_end.onnx", "1")] {
            write_condition(
                &lab,
                smart(
                    json!({"objects": {"yolo": {"model": model, "classes": {class: "car"}}}, "ground": ground}),
                ),
            );
            lab.run("detect d --condition c.json --out found.json --masks masks");
            let found = &lab.json("found.json")[0];
            assert_eq!(
                [&found["bbox"], &found["category_id"]],
                [&json!([40.0, 150.0, 60.0, 80.0]), &json!(7)]
            );
        }
        // 0.456 of 255 is 116.3.
        let mask = image::open(lab.path("masks/000001.png")).unwrap().into_luma8();
        assert_eq!(
            [(9, 116), (9, 117), (50, 160)].map(|at| mask[at]),
            [Luma([0]), Luma([255]), Luma([0])]
        );

        write_condition(&lab, json!({"prosthesis": {"encoder": {"model": "wild.onnx"}}}));
        lab.run("encode d --condition c.json --out e");
        assert_eq!(amplitudes(&lab, "e")[..4], [0.0, 0.0, 1.0, 1.0]);
        let yolo = |model, class: &str| {
            smart(json!({"objects": {"yolo": {"model": model, "classes": {class: "car"}}}}))
        };
        let channels_last = json!({"segmentation": {"model": "channels_last.onnx", "input": "unit", "walkable": {"channels": [1]}}});
        for (keys, part) in [
            (
                json!({"prosthesis": {"encoder": {"model": "green.onnx"}}}),
                "gives [1, 2, 256, 256]; expected one amplitude",
            ),
            (json!({"filters": ["wild.onnx"]}), "gives [1, 378]; expected one picture"),
            (json!({"filters": ["nan.onnx"]}), "NaN"),
            (
                json!({"filters": ["nan.onnx"], "sha256": {"nan.onnx": "00"}}),
                "the condition says 00",
            ),
            (smart(json!({"ground": channels_last})), "channels first"),
            (yolo("green.onnx", "0"), "or [1, boxes, 6]"),
            (yolo("v8.onnx", "kites"), "did you mean `kite`"),
        ] {
            write_condition(&lab, keys);
            lab.refuses("check c.json", &[part]);
        }
    }
}
