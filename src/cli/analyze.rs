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

impl Analyze {
    pub fn run(self) -> anyhow::Result<()> {
        let mut records = if self.input.is_dir() {
            Records::read(&Results { path: self.input.clone() })?
        } else {
            None
        };
        for row in records.iter_mut().flat_map(|records| &mut records.recognised) {
            self.same.iter().for_each(|(said, meant)| row.equate(said, meant));
        }
        let recognition = records.as_ref().map_or(Vec::new(), RecognitionSummary::all);
        let (page, mut tables, mut results, analysis) =
            match records.as_ref().map(|records| &records.materials.study) {
                Some(study) if !study.has_walks() => {
                    anyhow::ensure!(
                        !recognition.is_empty(),
                        "{} holds no trial yet",
                        self.input.display()
                    );
                    (Page::of_recognition(&study.name, &recognition), Vec::new(), json!({}), None)
                }
                _ => {
                    let options = Options { study: self.study.clone(), simulated: self.simulated };
                    let data = Dataset::read(&self.input, &options)?;
                    let analysis = Analysis::of(&data);
                    (
                        Page::new(&data, &analysis, &recognition),
                        Vec::from_iter(analysis.tables(&data)),
                        json!(analysis),
                        Some(analysis),
                    )
                }
            };
        if let Some(records) = records.filter(|_| !recognition.is_empty()) {
            tables.push(("recognition", Recognised::table(&RecognitionSummary::trials(&records))));
            results["recognition"] = json!(recognition);
            results["recognition_synonyms"] = json!(self.same);
            let rows = &records.recognised;
            let strays = rows
                .iter()
                .filter_map(|row| row.answer.as_ref())
                .filter(|answer| rows.iter().all(|row| row.truth != **answer));
            let strays = strays.unique().join(", ");
            if !strays.is_empty() {
                eprintln!(
                    "note: these answers are right for no picture; if one is a synonym, add --same SAID=MEANT: {strays}"
                );
            }
        }
        let figures = page
            .figures
            .into_iter()
            .map(|(name, svg)| (format!("figures/{name}.svg"), svg.into_bytes()));
        let tables = tables.into_iter().map(|(name, csv)| (format!("tables/{name}.csv"), csv));
        let mut files = Vec::from_iter(figures.chain(tables));
        results["files"] = files.iter().map(|(name, _)| name.as_str()).collect();
        files.push(("report.html".into(), page.html.into_bytes()));
        files.push(("results.json".into(), format!("{results:#}\n").into_bytes()));

        let earlier = earlier_files(&self.out);
        let mut names = files.iter().map(|(name, _)| name).chain(&earlier);
        names.try_for_each(|name| require_distinct(&self.input, &self.out.join(name)))?;
        for path in earlier.iter().map(|name| self.out.join(name)).filter(|path| path.is_file()) {
            fs::remove_file(&path).at_path(&path)?;
        }
        files
            .iter()
            .try_for_each(|(name, contents)| write_atomically(&self.out.join(name), contents))?;

        if self.json {
            print(format_args!("{results:#}"))?;
        } else {
            analysis.iter().try_for_each(print_findings)?;
            recognition.iter().try_for_each(|summary| {
                print(format_args!(
                    "Recognised under {}: {}",
                    summary.condition,
                    summary.accuracy_text()
                ))
            })?;
        }
        eprintln!("Wrote {}", self.out.join("report.html").display());
        Ok(())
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
        sentences.iter().try_for_each(|sentence| print(format_args!("- {sentence}")))?;
    }
    Ok(())
}
