use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};

use super::output::{print, require_distinct};
use crate::analysis::report::{Page, overview, sections};
use crate::analysis::{Analysis, Dataset, Options, RecognitionSummary};
use crate::files::{AtPath, write_atomically};
use crate::lab::record::Results;
use crate::lab::study::{Recognised, Records};

/// Compare the conditions, and write a report
#[derive(clap::Args)]
pub struct Analyze {
    /// A folder of results, or a table of trials
    #[arg(value_name = "DIR|CSV")]
    input: PathBuf,
    /// The folder for report.html, results.json, figures and tables
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Take the baseline and the equivalence margins from this study, a file or a bundled name
    #[arg(long)]
    study: Option<PathBuf>,
    /// Label rows as simulated where the file does not say
    #[arg(long)]
    simulated: bool,
    /// Count one recognition answer as another, such as auto=car. It can be repeated
    #[arg(long, value_name = "SAID=MEANT", value_parser = synonym)]
    same: Vec<(String, String)>,
    /// Print results.json instead of the findings
    #[arg(long)]
    json: bool,
}

fn synonym(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(said, meant)| (said.into(), meant.into()))
        .ok_or("write SAID=MEANT, as in auto=car")
}

/// All that the command writes and prints.
struct Report {
    page: Page,
    /// The name and contents of each CSV file.
    tables: Vec<(&'static str, Vec<u8>)>,
    /// The contents of `results.json`.
    results: Value,
    /// The analysis of the walks, unless the study has none.
    analysis: Option<Analysis>,
}

impl Analyze {
    pub fn run(self) -> anyhow::Result<()> {
        let records = self.records()?;
        let recognition = records.as_ref().map_or(Vec::new(), RecognitionSummary::all);
        let recognised = records.as_ref().map_or(Vec::new(), RecognitionSummary::trials);
        if let Some(records) = &records
            && !recognition.is_empty()
        {
            note_stray_answers(&records.recognised);
        }
        let Report { page, mut tables, mut results, analysis } =
            self.report(records, &recognition)?;
        if !recognition.is_empty() {
            tables.push(("recognition", Recognised::table(&recognised)));
            results["recognition"] = json!(recognition);
            results["recognition_synonyms"] = json!(self.same);
        }

        let mut files = Vec::new();
        for (name, svg) in page.figures {
            files.push((format!("figures/{name}.svg"), svg.into_bytes()));
        }
        for (name, csv) in tables {
            files.push((format!("tables/{name}.csv"), csv));
        }
        results["files"] = files.iter().map(|(name, _)| name.as_str()).collect();
        files.push(("report.html".into(), page.html.into_bytes()));
        files.push(("results.json".into(), format!("{results:#}\n").into_bytes()));
        self.replace_files(&files)?;

        if self.json {
            print(format_args!("{results:#}"))?;
        } else {
            if let Some(analysis) = &analysis {
                print_findings(analysis)?;
            }
            for summary in &recognition {
                let accuracy = summary.accuracy_text();
                print(format_args!("Recognised under {}: {accuracy}", summary.condition))?;
            }
        }
        eprintln!("Wrote {}", self.out.join("report.html").display());
        Ok(())
    }

    /// The study that was run in the input folder, with the synonyms of `--same` applied.
    fn records(&self) -> anyhow::Result<Option<Records>> {
        if !self.input.is_dir() {
            return Ok(None);
        }
        let mut records = Records::read(&Results { path: self.input.clone() })?;
        for row in records.iter_mut().flat_map(|records| &mut records.recognised) {
            for (said, meant) in &self.same {
                row.equate(said, meant);
            }
        }
        Ok(records)
    }

    fn report(
        &self,
        records: Option<Records>,
        recognition: &[RecognitionSummary],
    ) -> anyhow::Result<Report> {
        if let Some(records) = &records
            && !records.materials.study.has_walks()
        {
            anyhow::ensure!(!recognition.is_empty(), "{} holds no trial yet", self.input.display());
            let page = Page::of_recognition(&records.materials.study.name, recognition);
            return Ok(Report { page, tables: Vec::new(), results: json!({}), analysis: None });
        }
        let options = Options { study: self.study.clone(), simulated: self.simulated };
        let data = Dataset::read_with(&self.input, &options, records)?;
        let analysis = Analysis::of(&data);
        Ok(Report {
            page: Page::new(&data, &analysis, recognition),
            tables: analysis.tables(&data),
            results: json!(analysis),
            analysis: Some(analysis),
        })
    }

    /// Writes these files into the output folder, in place of those of the last analysis.
    fn replace_files(&self, files: &[(String, Vec<u8>)]) -> anyhow::Result<()> {
        let earlier = earlier_files(&self.out);
        for name in files.iter().map(|(name, _)| name).chain(&earlier) {
            require_distinct(&self.input, &self.out.join(name))?;
        }
        for path in earlier.iter().map(|name| self.out.join(name)).filter(|path| path.is_file()) {
            fs::remove_file(&path).at_path(&path)?;
        }
        for (name, contents) in files {
            write_atomically(&self.out.join(name), contents)?;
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
        ["figures", "tables"].iter().any(|folder| Path::new(name).parent() == Some(folder.as_ref()))
    };
    names.into_iter().flatten().filter(is_ours).collect()
}

fn print_findings(analysis: &Analysis) -> anyhow::Result<()> {
    print(overview(analysis))?;
    for (title, sentences) in sections(analysis) {
        print(format_args!("\n{title}"))?;
        for sentence in sentences {
            print(format_args!("- {sentence}"))?;
        }
    }
    Ok(())
}
