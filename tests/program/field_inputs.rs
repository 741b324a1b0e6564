//! Tables, pictures and videos as other programs write them.

use crate::support::{Lab, in_project};

/// A lab that holds a copy of one folder of `tests/fixtures/field`.
pub fn lab_with_case(case: &str) -> Lab {
    let lab = Lab::new();
    let mut copy = std::process::Command::new("cp");
    copy.arg("-r").arg(in_project("tests/fixtures/field").join(case).join(".")).arg(lab.path(""));
    assert!(copy.status().unwrap().success());
    lab
}

#[test]
fn rows_between_two_stray_quotes_do_not_vanish() {
    let lab = lab_with_case("csv-stray-quotes");
    // The marks are on lines 4 and 15.
    lab.refuses("analyze trials.csv --out report", &["line 4:", "swallows the next 11 rows"]);
}

#[test]
fn a_workbook_is_to_be_saved_as_csv() {
    let lab = lab_with_case("xlsx-message");
    for command in
        ["analyze trials.xlsx --out report", "percept --amplitudes trials.xlsx --out out.png"]
    {
        lab.refuses(command, &["trials.xlsx", "workbook", "CSV"]);
    }
}

#[test]
fn a_row_of_totals_is_no_electrode() {
    let lab = lab_with_case("implant-total-row");
    let percept = "percept --implant implant.csv --amplitudes amplitudes.csv --out out.png";
    let table = lab.read("implant.csv");
    for name in ["Total", "Grand total:", "MEAN", "Summe"] {
        lab.write("implant.csv", table.replace("Total", name));
        lab.refuses(percept, &["line 6:", name, "no electrode"]);
    }
    lab.write("implant.csv", table.replace("Total", "NA"));
    lab.write("amplitudes.csv", "electrode,amplitude\nNA,1\n");
    lab.run(percept);
}
