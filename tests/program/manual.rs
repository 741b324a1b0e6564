//! Every `phosnav` command in the manual's blocks, on small inputs with the names that it uses.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::json;

use crate::support::{Lab, field, in_project, path_with_program};

/// The whole error of a command that needs a headset, up to the loader's own words.
const NO_RUNTIME: &str = "error: found no working OpenXR runtime; install and start an OpenXR \
    runtime (SteamVR, Meta Quest Link, WiVRn or Monado), and make it the active one: ";
/// The whole errors of commands that need a window.
const NO_DISPLAY: [&str; 2] = [
    "error: there is no display to open a window on; without one, `walk` and `demo` take --headless",
    "error: there is no display to play it on; write a video with --out walk.mp4",
];

fn pages() -> Vec<PathBuf> {
    let within = |folder| {
        phosnav::files::files_in(&in_project(folder), |name| name.ends_with(".md")).unwrap()
    };
    [vec![in_project("README.md")], within("docs"), within("models")].concat()
}

/// Whether a page's examples need the Python package, so that `python/tests` runs them.
fn is_about_python(page: &Path) -> bool {
    ["python.md", "filters.md", "environment.md"].iter().any(|name| page.ends_with(name))
}

fn blocks<'a>(page: &'a str, languages: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.filter(|(language, _)| languages.contains(language)).map(|(_, body)| body)
}

fn shell(lab: &Lab, line: &str) -> Output {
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

/// Another program's table, with made-up values.
fn hallway() -> String {
    let mut table = String::from("ppid,display,device,collisions,time_s\n");
    for (person, device, trial) in itertools::iproduct!(0..8, 0..2, 1..4) {
        let display = ["headset", "monitor"][person % 2];
        let collisions = (person * 3 + device * trial + trial * trial) % 7;
        table +=
            &format!("{person},{display},{device},{collisions},{}\n", 20 + collisions + person);
    }
    table
}

fn lab_with_inputs() -> Lab {
    let lab = crate::ranking::lab_with_photo();
    lab.write("short.json", field(0.1));
    lab.write(
        "my-study.json",
        json!({"version": 1, "name": "mine", "conditions": ["blind"], "scenarios": ["short.json"]}),
    );
    let factorial = std::fs::read_to_string(in_project("scenarios/studies/factorial.json"));
    let mut factorial: serde_json::Value = serde_json::from_str(&factorial.unwrap()).unwrap();
    factorial["scenarios"] = json!(["short.json"]);
    factorial["practice"] = json!([]);
    lab.write("short-factorial.json", factorial);
    lab.write("hallway.csv", hallway());
    let live = std::fs::read_to_string(in_project("docs/live.md")).unwrap();
    lab.write(
        "corridor.json",
        blocks(&live, &["json"]).find(|it| it.contains("\"live\"")).unwrap(),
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

/// The `phosnav` commands in a page's blocks, each on one line.
fn commands(page: &str) -> Vec<String> {
    let page = page.replace("\\\n", "");
    let lines = blocks(&page, &["sh", "console"]).flat_map(str::lines);
    let lines = lines.map(|line| line.trim_start().trim_start_matches("$ "));
    lines.filter(|line| line.starts_with("phosnav")).map(String::from).collect()
}

/// A command's words, with a smaller job, and with results for a command that follows a visit.
fn scaled_down(command: &str) -> Vec<&str> {
    let mut words: Vec<_> = command.split_whitespace().take_while(|&word| word != "#").collect();
    for at in 1..words.len() {
        words[at] = match (words[at - 1], words[at]) {
            ("--frames", _) => "2",
            ("--studies", _) => "100",
            ("simulate", "factorial") => "short-factorial.json",
            ("analyze", "study-results") => "study-done",
            ("power", "results") => "pilot.csv",
            (_, word) => word,
        };
    }
    words
}

/// The one error with which a command failed, or `None` if it succeeded.
fn error_of(lab: &Lab, words: &[&str]) -> Option<String> {
    let command = words.join(" ");
    let output = shell(lab, &command);
    if output.status.success() {
        return None;
    }
    let said = String::from_utf8_lossy(&output.stderr);
    // Wrong arguments give 2, and a panic 101.
    assert_eq!(output.status.code(), Some(1), "{command}: {said}");
    let errors: Vec<_> = said.lines().filter(|line| line.starts_with("error: ")).collect();
    assert_eq!(errors.len(), 1, "{command}: {said}");
    Some(errors[0].into())
}

/// Shows that a headset's command lacks only the headset.
fn check_headset_command(lab: &Lab, words: &[&str]) {
    let error = error_of(lab, words).expect("there is no runtime, so it cannot succeed");
    assert!(error.starts_with(NO_RUNTIME), "{words:?}: {error}");

    let on_desktop: Vec<_> = words.iter().copied().filter(|&word| word != "--xr").collect();
    assert_eq!(error_of(lab, &on_desktop).as_deref(), Some(NO_DISPLAY[0]), "{words:?}");

    // Had it looked for the headset first, it would say the same whatever its files were.
    let file_at = match words[1] {
        "study" => 3,
        "live" => 1 + words.iter().position(|&word| word == "--condition").unwrap(),
        _ => 2,
    };
    let mut without_file = words.to_vec();
    without_file[file_at] = "missing.json";
    let error = error_of(lab, &without_file).expect("its file is missing");
    assert!(error.starts_with("error: missing.json: "), "{without_file:?}: {error}");
}

#[test]
fn every_command_runs_or_lacks_only_its_window_or_headset() {
    let lab = lab_with_inputs();
    std::fs::copy(in_project("tests/fixtures/simulated_n12.csv"), lab.path("pilot.csv")).unwrap();
    let mut count = 0;
    let mut headset_count = 0;
    for path in pages().into_iter().filter(|page| !is_about_python(page)) {
        for command in commands(&std::fs::read_to_string(&path).unwrap()) {
            let words = scaled_down(&command);
            if let ["phosnav", "dataset", .., "--out", folder] = words[..] {
                drop(std::fs::remove_dir_all(lab.path(folder)));
            }
            if words.contains(&"--xr") {
                check_headset_command(&lab, &words);
                headset_count += 1;
            } else if let Some(error) = error_of(&lab, &words) {
                assert!(
                    NO_DISPLAY.contains(&error.as_str()),
                    "{}: {command}: {error}",
                    path.display()
                );
            }
            count += 1;
        }
    }
    assert!(count > 30 && headset_count >= 4, "{count}, and {headset_count} for a headset");
}

#[test]
fn every_whole_file_in_it_is_valid_and_every_link_leads_somewhere() {
    let lab = crate::ranking::lab_with_photo();
    lab.write("photo.jpg", "");
    lab.write("instances.json", "");
    for path in pages() {
        let page = std::fs::read_to_string(&path).unwrap();
        let is_whole = |file: &&str| file.contains("\"version\"");
        let needs_no_model =
            |file: &&str| ![".onnx", ".gl", ".py"].iter().any(|it| file.contains(it));
        for file in blocks(&page, &["json"]).filter(is_whole).filter(needs_no_model) {
            lab.write("file.json", file);
            lab.run("check file.json");
        }
        let links = page.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for link in links.filter(|link| !link.contains("://")) {
            assert!(
                path.with_file_name(link).exists() || link.is_empty(),
                "{}: {link}",
                path.display()
            );
        }
    }
}
