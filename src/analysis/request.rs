//! One analysis as a user asks for it, from its input to its folder of files.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};

use super::effects::{Columns, R_SCRIPT};
use super::{Options, Report};
use crate::files::{AtPath, FileError, require_distinct, write_atomically};
use crate::lab::study::{Recognised, Records};

/// The script that repeats the tests of effects, in the output folder.
const R_FILE: &str = "effects.R";

/// What is to be analysed.
#[derive(Debug)]
pub struct Request {
    /// A folder of results, a table of trials, or a folder of such tables.
    pub input: PathBuf,
    /// The study and the labelling that the input lacks.
    pub options: Options,
    /// The columns of any tidy table. Without them, the input is phosnav's own.
    pub columns: Option<Columns>,
    /// Recognition answers that were said, each with the one that it counts as.
    pub synonyms: Vec<(String, String)>,
}

/// A finished analysis.
pub struct Output {
    /// The findings, in sentences.
    pub text: String,
    /// The contents of `results.json`.
    pub results: Value,
    /// Each file's path in the output folder, and its contents.
    pub files: Vec<(String, Vec<u8>)>,
}

impl Request {
    /// Does the analysis, and writes nothing.
    pub fn run(&self) -> Result<Output, FileError> {
        let Report { page, tables, mut results } = self.report()?;
        let mut files = Vec::new();
        for (name, svg) in page.figures {
            files.push((format!("figures/{name}.svg"), svg.into_bytes()));
        }
        for (name, csv) in tables {
            if name == "observations" {
                files.push((R_FILE.into(), R_SCRIPT.into()));
            }
            files.push((format!("tables/{name}.csv"), csv));
        }
        results["files"] = files.iter().map(|(name, _)| name.as_str()).collect();
        files.push(("report.html".into(), page.html.into_bytes()));
        files.push(("results.json".into(), format!("{results:#}\n").into_bytes()));
        Ok(Output { text: page.text, results, files })
    }

    fn report(&self) -> Result<Report, FileError> {
        if let Some(columns) = &self.columns {
            return Report::of_table(&self.input, columns, &self.options);
        }
        let records = Records::with_synonyms(&self.input, &self.synonyms)?;
        if let Some(records) = &records {
            note_stray_answers(&records.recognised);
        }
        let mut report = Report::of_trials(&self.input, records, &self.options)?;
        if report.results.get("recognition").is_some() {
            report.results["recognition_synonyms"] = json!(self.synonyms);
        }
        Ok(report)
    }

    /// Writes the files into a folder, in place of those of the last analysis there.
    pub fn write(&self, output: &Output, out: &Path) -> Result<(), FileError> {
        let files = &output.files;
        let earlier = earlier_files(out);
        for name in files.iter().map(|(name, _)| name).chain(&earlier) {
            require_distinct(&self.input, &out.join(name))?;
        }
        for path in earlier.iter().map(|name| out.join(name)).filter(|path| path.is_file()) {
            fs::remove_file(&path).at_path(&path)?;
        }
        for (name, contents) in files {
            write_atomically(&out.join(name), contents)?;
        }
        Ok(())
    }
}

fn note_stray_answers(rows: &[Recognised]) {
    let answers = rows.iter().filter_map(|row| row.answer.as_ref());
    let strays = answers.filter(|answer| rows.iter().all(|row| row.truth != **answer));
    let strays = strays.unique().join(", ");
    if !strays.is_empty() {
        eprintln!(
            "note: these answers are right for no picture; if one is a synonym, add --same \
             SAID=MEANT: {strays}"
        );
    }
}

/// The figures and tables of the last analysis in this folder, which must not pass for this one's.
fn earlier_files(out: &Path) -> Vec<String> {
    let results = fs::read(out.join("results.json"))
        .ok()
        .and_then(|json| serde_json::from_slice::<Value>(&json).ok());
    let names = results.and_then(|mut results| {
        serde_json::from_value::<Vec<String>>(results.get_mut("files")?.take()).ok()
    });
    let is_ours = |name: &String| {
        let is_in = |folder: &str| Path::new(name).parent() == Some(folder.as_ref());
        is_in("figures") || is_in("tables") || name == R_FILE
    };
    names.into_iter().flatten().filter(is_ours).collect()
}
