//! The acuity task: the ideal observer, a simulated study, and a visit in a window.

use serde_json::json;

use crate::screen::{Screen, bounds};
use crate::support::{Lab, Row, number, wait_for};

fn rows(csv: &str) -> Vec<Row> {
    csv::Reader::from_reader(csv.as_bytes()).into_deserialize().map(Result::unwrap).collect()
}

#[test]
fn the_ideal_observers_threshold_is_in_proportion_to_the_pitch() {
    let implants = "photovoltaic_40um,photovoltaic_55um,photovoltaic_75um,prima";
    let command =
        format!("acuity --condition natural_size --implant {implants} --optotype landolt_c4");
    let rows = rows(&Lab::new().run(&command));
    assert!(rows.iter().all(|row| row["simulated"] == "true" && row["status"] == "measured"));
    let found = Vec::from_iter(rows.iter().map(|row| number(row, "logmar")));
    assert!(found.is_sorted() && found.len() == 4, "{found:?}");
    // Watson (2014) has 268 um to a degree at the fovea.
    let pitches = [40.0, 55.0, 75.0, 100.0].map(|um: f64| (60.0 * um / 268.0).log10());
    let mean = pitches.iter().sum::<f64>() / 4.0;
    let slope = pitches.iter().zip(&found).map(|(x, y)| (x - mean) * y).sum::<f64>()
        / pitches.iter().map(|x| (x - mean).powi(2)).sum::<f64>();
    assert!((0.8..1.2).contains(&slope), "{slope} from {found:?}");
}

#[test]
fn bad_flags_and_conditions_are_refused() {
    let lab = Lab::new();
    lab.refuses("acuity --presentations 2", &["--presentations is 2"]);
    lab.refuses("acuity --noise nan", &["--noise"]);
    lab.refuses("acuity --condition depth", &["\"depth\"", "no depth"]);
    lab.refuses("acuity --implant argus2", &["argus2"]);
    lab.refuses("replay acuity-01 --out sheet.png", &["is no staircase"]);
}

#[test]
fn each_simulated_group_takes_its_own_cells_and_reaches_the_report_and_a_replay() {
    let lab = Lab::new();
    let level = |name: &str, zoom: u32| json!({"name": name, "condition": {"zoom": zoom}});
    let zoom = json!({"name": "zoom", "between": true, "levels": [level("x1", 1), level("x2", 2)]});
    let acuity = json!({"optotypes": ["landolt_c4"], "presentations": 40});
    let study = json!({
        "version": 1, "name": "zooms", "conditions": ["direct"], "factors": [zoom], "acuity": acuity,
    });
    lab.write("study.json", study);
    lab.run("study simulate study.json --participants 2 --out r");
    let thresholds = lab.rows("r/acuity.csv");
    let under = |name: &str| thresholds.iter().find(|row| row["condition"] == name).unwrap();
    assert!(thresholds.len() == 2 && thresholds.iter().all(|row| row["simulated"] == "true"));
    // Twice the magnification halves the symbol in the world.
    let gain = number(under("x1"), "logmar") - number(under("x2"), "logmar");
    assert!((gain - 2_f64.log10()).abs() < 0.12, "{gain}");

    let presentations = lab.read("r/acuity_presentations.csv");
    lab.run("study simulate study.json --participants 2 --out r");
    assert_eq!(lab.read("r/acuity_presentations.csv"), presentations);

    assert!(lab.run("analyze r --out report").contains("simulated observer's mean acuity"));
    let page = lab.read("report/report.html");
    assert!(page.contains("Acuity (simulated)") && page.contains("(simulated data)"));
    assert_eq!(page.matches("data:image/png").count(), 2);
    assert_eq!(lab.json("report/results.json")["acuity"][0]["n_measured"], 1);
    lab.run("export r --bids --out b");
    let name = &lab.json("b/dataset_description.json")["Name"];
    assert!(name.as_str().unwrap().starts_with("Simulated participants"), "{name}");
    assert_eq!(lab.read("b/participants.tsv").matches("\ttrue\t").count(), 2);
    assert_eq!(lab.read("b/sub-01/beh/sub-01_task-acuity_beh.tsv").lines().count(), 41);
    assert!(lab.read("b/sub-02/beh/sub-02_task-acuitythresholds_beh.tsv").contains("\tmeasured\t"));
    lab.run("replay r/P01/acuity-01 --out sheet.png");
    lab.run("replay r/P01/acuity-01 --out staircase.mp4");
    lab.refuses("replay r/P01/acuity-01", &["add --out"]);
}

#[test]
fn a_participant_sees_each_ring_at_its_size_answers_and_resumes() {
    let lab = Lab::new();
    let screen = Screen::new();
    let answer = json!({"choice": ["yes", "no"]});
    let item = json!({"name": "well", "title": "", "question": "Well?", "answer": answer});
    lab.write("none.json", json!({"version": 1, "name": "none", "items": [item]}));
    let acuity = json!({
        "conditions": ["normal"], "optotypes": ["landolt_c4"], "presentations": 5, "practice": 0,
        "time_limit_s": 100,
    });
    lab.write(
        "study.json",
        json!({"version": 1, "name": "s", "screening": "none.json", "acuity": acuity}),
    );
    let replies = || {
        let visit = std::fs::read_to_string(lab.path("r/P01/visit.json"));
        visit.unwrap_or_default().matches("is_retracted").count()
    };
    let reply = |actions: &str| {
        let before = replies();
        screen.act(&format!("sleep 1 {actions}"));
        wait_for(actions, || (replies() > before).then_some(()));
    };
    // The first push to the left marks "yes", or "up" among the four directions.
    let first_on_the_left = "key Left sleep 0.5 key Return";
    let mut widths_px = Vec::new();
    for (questions, rings) in [(2, 2), (0, 3)] {
        let _program =
            screen.start(&mut lab.command("study run study.json --participant P01 --out r"));
        let dashboard = screen.window("dashboard");
        let view = screen.window("participant");
        let shows = |least: u8| {
            let picture = screen.photograph(&view);
            picture.pixels().any(|pixel| pixel.0[2] >= least).then_some(picture)
        };
        wait_for("the card", || shows(100));
        screen.act(&format!("windowfocus --sync {dashboard}"));
        for _ in 0..questions {
            reply(first_on_the_left);
        }
        // Only the first ring after the window opens waits for a press.
        screen.act("sleep 1 key Return");
        for _ in 0..rings {
            // A card's letters are grey, and only a ring is white.
            let picture = wait_for("a ring", || shows(250));
            widths_px.push(bounds(&picture, |[_, _, blue]| blue > 127).size().max_element());
            reply("key Return");
            reply(first_on_the_left);
        }
        // The tables are written after `visit.json`, and the program is killed here.
        let table = "r/acuity_presentations.csv";
        wait_for("a row for each ring", || {
            (lab.rows(table).len() == widths_px.len()).then_some(())
        });
    }

    let rows = lab.rows("r/acuity_presentations.csv");
    // The window is 17 degrees wide, and fills 576 of the monitor's 720 pixels.
    let focal_px = 288.0 / 8.5_f64.to_radians().tan();
    for (row, width_px) in rows.iter().zip(widths_px) {
        let expected_px = 5.0 * focal_px * (10_f64.powf(number(row, "logmar")) / 60.0).to_radians();
        assert!((f64::from(width_px) - expected_px).abs() < 3.0, "{width_px} for {row:?}");
        assert_eq!([&row["answer"], &row["simulated"]], ["up", "false"]);
        assert_eq!(row["correct"] == "true", row["shown"] == "up");
    }
    for [before, after] in rows.array_windows() {
        let step = number(after, "logmar") - number(before, "logmar");
        assert!(if before["correct"] == "true" { step <= 0.0 } else { step >= 0.0 }, "{after:?}");
    }
    assert_eq!(lab.rows("r/participants.csv")[0]["status"], "complete");
    // Five guesses measure nothing.
    assert!(lab.rows("r/acuity.csv")[0]["logmar"].is_empty());
}
