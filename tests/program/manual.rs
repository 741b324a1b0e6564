//! Every `phosnav` command in the manual's blocks, on small inputs with the names that it uses.

use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use crate::support::{Lab, field, in_project, path_with_program};

fn pages() -> Vec<PathBuf> {
    let within = |folder| {
        phosnav::files::files_in(&in_project(folder), |name| name.ends_with(".md")).unwrap()
    };
    [vec![in_project("README.md")], within("docs"), within("models")].concat()
}

fn blocks<'a>(page: &'a str, languages: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.filter(|(language, _)| languages.contains(language)).map(|(_, body)| body)
}

fn shell(lab: &Lab, line: &str) -> std::process::Output {
    let mut command = Command::new("bash");
    command.args(["-c", line]).current_dir(lab.path("")).env("PATH", path_with_program());
    // No runtime is there, so no headset on this machine is woken.
    command
        .env("XR_RUNTIME_JSON", "none.json")
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap()
}

fn lab_with_inputs() -> Lab {
    let lab = crate::ranking::lab_with_photo();
    lab.write("short.json", field(0.1));
    lab.write(
        "my-study.json",
        json!({"version": 1, "name": "mine", "conditions": ["blind"], "scenarios": ["short.json"]}),
    );
    lab.write("amplitudes.csv", "electrode,amplitude\nA5,1\n");
    lab.write("fixations.csv", "image,x,y\na.png,0.2,0.2\n");
    lab.write("labels.csv", "image,environment,scene,mode,target,object,annotation_id,reason,distance,importance,confidence,labelled_by\na.png,outdoor,roadside,walking,,car,11,safety,near,5,5,P01\n");
    lab.write(
        "contrast.json",
        json!({"version": 1, "name": "contrast", "scene": "camera", "prosthesis": {}}),
    );
    let mut annotations = lab.json("coco.json");
    annotations["images"]
        .as_array_mut()
        .unwrap()
        .push(json!({"id": 2, "file_name": "photo.jpg", "width": 100, "height": 100}));
    lab.write("instances.json", annotations);
    let made = shell(
        &lab,
        "set -e; convert photos/a.png photo.jpg; cp photos/depth/a.png photo_depth.png
        mkdir -p coco/annotations coco/val2017; cp -r photos coco/train2017; cp coco.json coco/annotations/instances.json
        cp labels.csv ranking_labels.csv
        ffmpeg -v error -loop 1 -i photo.jpg -t 0.2 walk.mp4
        for who in P01 P01 P01 P02 P03; do for way in edges smart_k3; do
            phosnav walk short.json --condition $way --participant $who --headless --out results
        done; done; cp -r results study-done",
    );
    assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    lab
}

#[test]
fn every_command_runs_or_gets_as_far_as_its_window() {
    let (lab, mut count) = (lab_with_inputs(), 0);
    std::fs::copy(in_project("tests/fixtures/simulated_n12.csv"), lab.path("pilot.csv")).unwrap();
    for path in pages() {
        let page = std::fs::read_to_string(&path).unwrap().replace("\\\n", "");
        for line in blocks(&page, &["sh", "console"])
            .flat_map(str::lines)
            .map(|line| line.trim_start_matches("$ "))
        {
            if !line.starts_with("phosnav") {
                continue;
            }
            // Smaller jobs, and results for the commands that follow a visit.
            let mut words = Vec::from_iter(line.split_whitespace());
            for at in 1..words.len() {
                words[at] = match (words[at - 1], words[at]) {
                    ("--frames", _) => "2",
                    ("--studies", _) => "100",
                    ("analyze", "study-results") => "study-done",
                    ("power", "results") => "pilot.csv",
                    (_, word) => word,
                };
            }
            if let ["phosnav", "dataset", .., "--out", folder] = words[..] {
                drop(std::fs::remove_dir_all(lab.path(folder)));
            }
            let line = words.join(" ");
            let output = shell(&lab, &line);
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(
                output.status.success() || said.contains("no display") || said.contains("OpenXR"),
                "{}: {line}: {said}",
                path.display()
            );
            count += 1;
        }
    }
    assert!(count > 30, "{count}");
}

#[test]
fn every_whole_file_in_it_is_valid_and_every_link_leads_somewhere() {
    let lab = crate::ranking::lab_with_photo();
    ["photo.jpg", "instances.json"].into_iter().for_each(|name| lab.write(name, ""));
    for path in pages() {
        let page = std::fs::read_to_string(&path).unwrap();
        for file in blocks(&page, &["json"]).filter(|file| {
            file.contains("\"version\"") && !file.contains(".onnx") && !file.contains(".gl")
        }) {
            lab.write("file.json", file);
            lab.run("check file.json");
        }
        for link in page
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|link| !link.contains("://"))
        {
            assert!(
                path.with_file_name(link).exists() || link.is_empty(),
                "{}: {link}",
                path.display()
            );
        }
    }
}

#[test]
fn the_gallery_can_be_made_again() {
    let lab = Lab::new();
    let output = shell(&lab, &format!("'{}' .", in_project("scripts/gallery").display()));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    for name in
        ["implants", "models", "time", "gaze", "ranking"].map(|name| format!("gallery-{name}.png"))
    {
        let [new, old] = [lab.path(&name), in_project("docs/images").join(&name)]
            .map(|path| image::open(path).unwrap().into_luma8());
        let gap = new.iter().zip(old.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
            / old.len() as f64;
        assert!(
            new.dimensions() == old.dimensions() && gap < 2.0,
            "{name} has changed; run scripts/gallery"
        );
    }
}
