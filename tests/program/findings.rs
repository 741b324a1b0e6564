//! What `analyze` states, and what it and `export` say of data that are missing or unfit.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Lab, in_project};

/// A table with each row's cells changed.
pub fn edited(table: &str, edit: impl Fn(&mut Vec<String>)) -> String {
    let (header, rows) = table.split_once('\n').unwrap();
    let mut lines = vec![header.to_owned()];
    for row in rows.lines() {
        let mut cells = row.split(',').map(String::from).collect();
        edit(&mut cells);
        lines.push(cells.join(","));
    }
    lines.join("\n") + "\n"
}

fn pilot() -> String {
    fs::read_to_string(in_project("tests/fixtures/simulated_n12.csv")).unwrap()
}

/// The three places in which an analysis speaks.
struct Report {
    printed: String,
    page: String,
    results: Value,
}

impl Report {
    fn of(lab: &Lab, arguments: &str) -> Self {
        Self {
            printed: lab.run(&format!("analyze {arguments} --out report")),
            page: lab.read("report/report.html"),
            results: lab.json("report/results.json"),
        }
    }

    fn of_table(table: &str) -> Self {
        let lab = Lab::new();
        lab.write("t.csv", table);
        Self::of(&lab, "t.csv")
    }

    /// The terminal, the page and one key of `results.json` all have each of these.
    fn assert_says(&self, key: &str, parts: &[&str]) {
        for part in parts {
            assert!(self.printed.contains(part), "{part}: {}", self.printed);
            assert!(self.page.contains(part), "{part}");
            assert!(self.results[key].to_string().contains(part), "{part}: {}", self.results[key]);
        }
    }

    fn findings(&self, measure: &str) -> Vec<&Value> {
        let all = self.results["findings"].as_array().unwrap();
        all.iter().filter(|finding| finding["measure"] == measure).collect()
    }
}

fn differs(finding: &Value) -> bool {
    finding["p_adjusted"].as_f64().unwrap() < 0.05
}

#[test]
fn people_who_differ_in_what_suits_them_give_no_finding() {
    let report = Report::of(&Lab::with_fixtures("field/people-differ"), "simulated.csv");
    let findings = report.results["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 18, "six pairs in each of three measures");
    assert!(!findings.iter().any(differs) && !report.printed.contains("times as"));
    assert!(report.results["collisions"]["method"].as_str().unwrap().contains("too ready"));
}

#[test]
fn no_finding_rests_on_an_extreme_trial_without_naming_it() {
    let report = Report::of(&Lab::with_fixtures("field/one-outlier"), "simulated.csv");
    for finding in report.findings("collisions").into_iter().filter(|finding| differs(finding)) {
        assert_eq!(finding["rests_on"][0]["value"], 35.0, "{finding}");
    }

    // A paired t test of the logs gives p = 0.039 for these, and 0.058 without the last of a.
    let mut table = pilot().lines().next().unwrap().to_owned();
    for (person, time_s) in [59, 54, 51, 48, 51, 49, 51, 54, 49, 63, 53, 70].iter().enumerate() {
        table += &format!("\nP{person},1,a,s,1,completed,{time_s},0,1");
        table += &format!("\nP{person},2,b,s,1,completed,50,0,1");
    }
    let report = Report::of_table(&table);
    let finding = report.findings("completion_time_s")[0];
    assert!(differs(finding) && finding["rests_on"].as_array().unwrap().len() == 1);
    let sentence = "p = 0.039). This rests on one extreme trial, trial 1 of P11, with 70.0 s";
    assert!(report.printed.contains(sentence) && report.page.contains(sentence));
    assert!(report.printed.contains("p = 0.058"), "{}", report.printed);
}

#[test]
fn the_finding_on_time_counts_timeouts() {
    let lab = Lab::with_fixtures("field/timeouts");
    let report = Report::of(&lab, "simulated.csv --study published");
    let times = report.findings("completion_time_s");
    let against_smart = times.into_iter().filter(|finding| finding["first"] == "edges");
    assert_eq!(against_smart.filter(|finding| finding["ratio"].as_f64() > Some(1.0)).count(), 2);
    assert!(!report.printed.contains("as long as under edges"), "{}", report.printed);
    assert!(report.page.contains("A timeout counted as the time limit"));
    report.assert_says("confounds", &["17 degrees under normal; 30 degrees under edges"]);

    let without_limits = edited(&lab.read("simulated.csv"), |cells| {
        if cells[5] == "timeout" {
            cells[6].clear();
        }
    });
    lab.write("simulated.csv", without_limits);
    let again = Report::of(&lab, "simulated.csv --study published");
    assert_eq!(again.results["findings"], report.results["findings"]);
}

#[test]
fn equivalence_that_timeouts_keep_from_being_tested_is_not_said_to_be_open() {
    let lab = Lab::with_fixtures("field/timeouts");
    let mut table = "participant,trial,condition,scenario,repetition,outcome,completion_time_s,\
                     collisions,path_deviation_mean_m\n"
        .to_owned();
    for person in 0..8 {
        for (place, condition) in ["edges", "smart_k3"].into_iter().enumerate() {
            // Each condition has the same times, two timeouts among them, in another order.
            let time_s = [360, 360, 100, 120, 140, 160, 180, 200][(person + 3 * place) % 8];
            let outcome = if time_s == 360 { "timeout" } else { "completed" };
            let trial = 1 + (person + place) % 2;
            table += &format!("P{person},{trial},{condition},a,1,{outcome},{time_s},,\n");
        }
    }
    lab.write("simulated.csv", table);
    let printed = Report::of(&lab, "simulated.csv --study published").printed;
    assert!(printed.contains("No difference was shown for"), "{printed}");
    assert!(printed.contains("Equivalence is not tested for"), "{printed}");
    assert!(!printed.contains("the data leave this open"), "{printed}");
}

#[test]
fn an_empty_cell_leaves_its_trial_out_of_that_measure_alone() {
    let lab = Lab::with_fixtures("field/csv-missing-cell");
    let report = Report::of(&lab, "simulated.csv");
    report.assert_says("finding_notes", &["collisions is empty: trial 5 of P01, trial 1 of P04"]);
    let counts = ["collisions", "completion_time_s", "path_deviation_mean_m"]
        .map(|measure| report.results[measure]["n_rows"].as_u64().unwrap());
    assert_eq!(counts, [86, 86, 96]);
    assert_eq!(lab.rows("report/tables/missing_values.csv").len(), 20);
    // P10 and P11 have no value under edges.
    assert_eq!(report.findings("collisions")[0]["n_participants"], 10);
}

#[test]
fn methods_name_only_what_was_done() {
    let fitted = ["paired t tests", "negative binomial for", "Friedman"];
    let unused =
        ["Welch", "Equivalence was", "Poisson score", "lacked a measure", "deviation under"];
    let full = Report::of_table(&pilot()).page;
    assert!(fitted.iter().all(|words| full.contains(words)));
    assert!(!unused.iter().any(|words| full.contains(words)));
    let one_person = pilot().lines().take(9).collect::<Vec<_>>().join("\n");
    let page = Report::of_table(&one_person).page;
    let (_, methods) = page.split_once("<h2>Methods").unwrap();
    assert!(!fitted.iter().chain(&unused).any(|words| methods.contains(words)), "{methods}");
}

#[test]
fn an_id_that_is_spelt_two_ways_is_one_person_or_refused() {
    let original = Report::of_table(&pilot());
    let respelt = Report::of_table(&edited(&pilot(), |cells| match (&*cells[0], &*cells[1]) {
        ("p01", "2") => cells[0] = "P01".into(),
        ("p02", "1" | "5") => cells[0] = "p2".into(),
        _ => {}
    }));
    respelt.assert_says("notes", &["p02 and p2 count as one participant, p02", "participant, p01"]);
    assert_eq!(respelt.results["n_participants"], 12);
    assert_eq!(respelt.results["findings"], original.results["findings"]);

    let lab = Lab::new();
    lab.write("t.csv", pilot().replace("p07", "007").replace("p08", "7"));
    lab.refuses("analyze t.csv --out report", &["007 and 7", "each has a trial 1"]);
}

/// Copies a trial of the first release to another participant, and changes its manifest.
fn copy_released_walk(lab: &Lab, participant: &str, change: impl Fn(&mut Value)) {
    let folder = format!("walks/{participant}/trial-01");
    fs::create_dir_all(lab.path(&folder)).unwrap();
    for entry in fs::read_dir(lab.path("walks/simulated/trial-01")).unwrap().map(Result::unwrap) {
        fs::copy(entry.path(), lab.path(&folder).join(entry.file_name())).unwrap();
    }
    let mut result = lab.json(&format!("{folder}/result.json"));
    result["participant"] = json!(participant);
    lab.write(&format!("{folder}/result.json"), result);
    let mut manifest = lab.json(&format!("{folder}/manifest.json"));
    manifest["slot"]["participant"] = json!(participant);
    change(&mut manifest);
    lab.write(&format!("{folder}/manifest.json"), manifest);
}

#[test]
fn a_released_folder_may_hold_both_spellings_and_a_later_version_is_named() {
    let lab = Lab::with_fixtures("0.1.0");
    copy_released_walk(&lab, "P01", |_| {});
    copy_released_walk(&lab, "P1", |manifest| manifest["program_version"] = json!("0.2.0"));
    let report = Report::of(&lab, "walks");
    assert_eq!(report.results["n_participants"], 3);
    report.assert_says("notes", &["P01 and P1 count as different participants"]);
    report.assert_says("confounds", &["0.2.0 (P1)", "0.1.0 counted collisions differently"]);
    assert!(lab.warnings("export walks --bids --out dataset").contains("different versions"));
}

#[test]
fn missed_frames_and_limited_flashes_are_named() {
    let columns = "headset,duration_s,display_period_ms,missed_display_frames,shown_frames,dropped_frames,flash_limited_frames,contact_time_s";
    let table = pilot().replacen('\n', &format!(",{columns}\n"), 1);
    // 100 s at 10 ms are 10,000 frames.
    let with = |odd: &'static str| {
        Report::of_table(&edited(&table, |cells| {
            let is_odd = cells[0] == "p02" && cells[1] == "1";
            cells.push(if is_odd { odd } else { "true,100,10,0,3000,0,0,2.5" }.into());
        }))
    };
    let sound = with("true,100,10.9,90,3000,150,600,2.5");
    assert_eq!(sound.results["warnings"], json!([]));
    assert!(!sound.printed.contains("flash limiter"));
    assert_eq!(sound.results["descriptives"][0]["contact_time_s"]["mean"], 2.5);
    assert!(sound.page.contains("Contact time (s)") && !sound.page.contains("Least clearance"));

    let faulty = with("true,100,12.5,120,3000,1000,1440,2.5");
    faulty.assert_says(
        "warnings",
        &["trial 1 of p02 (normal, 1.5%)", "12.5 ms in trial 1 of p02", "(normal, 25.0%)"],
    );
    // 1,440 of the 24 * 3,000 frames under normal.
    faulty.assert_says("confounds", &["2.0% under normal, 0.0% under edges"]);
}

fn simulated_study() -> Lab {
    let lab = Lab::with_fixtures("field/missing-trials");
    let mut study = lab.json("study.json");
    study["settings"]["time_limit_s"] = json!(1);
    lab.write("study.json", study);
    lab.run("study simulate study.json --participants 5 --out d");
    lab
}

#[test]
fn trials_and_people_that_are_missing_are_named_by_analyze_and_export() {
    let lab = simulated_study();
    assert_eq!(Report::of(&lab, "d").results["left_out"], json!([]));
    fs::remove_file(lab.path("d/P03/trial-03/result.json")).unwrap();
    fs::rename(lab.path("d/P04"), lab.path("d/P04_done")).unwrap();
    lab.run("study simulate study.json --participants 2 --out d");
    let named = ["P03/trial-03", "no result.json", "P04_done", "recorded as P04"];
    Report::of(&lab, "d").assert_says("left_out", &named);
    let warnings = lab.warnings("export d --bids --out dataset");
    assert!(named.iter().all(|part| warnings.contains(part)), "{warnings}");

    // Without trials.csv, only the plan, the visits and participants.csv know of these.
    for entry in fs::read_dir(lab.path("d")).unwrap().map(Result::unwrap) {
        if entry.file_name().to_string_lossy().starts_with("trials") {
            fs::remove_file(entry.path()).unwrap();
        }
    }
    for folder in ["P01/trial-02", "P02", "P04_done"] {
        fs::remove_dir_all(lab.path("d").join(folder)).unwrap();
    }
    let named = ["P01, trial 2", "P02", "participants.csv lists them", "slot 4"];
    Report::of(&lab, "d").assert_says("left_out", &named);
}

#[test]
fn damaged_recordings_are_named_and_count_but_are_not_published() {
    let lab = simulated_study();
    let samples = lab.read("d/P01/trial-03/samples.csv");
    lab.write("d/P01/trial-03/samples.csv", &samples[..samples.len() / 2]);
    lab.write("d/P01/trial-04/events.csv", "");
    let named = ["trial-03/samples.csv", "trial-04/events.csv"];
    let report = Report::of(&lab, "d");
    report.assert_says("damaged", &named);
    assert_eq!(report.results["n_rows"], 20);
    let described = lab.rows("report/tables/descriptives.csv");
    assert!(described.iter().any(|row| row["measure"] == "least_clearance_m"));

    let warnings = lab.warnings("export d --bids --out dataset --key key.csv");
    assert!(named.iter().all(|part| warnings.contains(part)), "{warnings}");
    let subject = &lab.rows("key.csv")[0]["participant_id"];
    let scans = lab.read(&format!("dataset/{subject}/{subject}_scans.tsv"));
    assert!(scans.lines().count() == 3 && scans.contains("contact_time_s"), "{scans}");
    let files = fs::read_dir(lab.path(&format!("dataset/{subject}/motion"))).unwrap();
    assert_eq!(files.count(), 8, "four files for each of two runs");
    assert!(lab.read("dataset/README").contains("damaged or missing: 2"));
}
