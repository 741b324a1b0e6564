use std::path::PathBuf;

use super::column_flags::{ColumnFlags, column_and_kind};
use super::output::print;
use super::synonyms::Synonyms;
use crate::analysis::stats::factorial::Kind;
use crate::analysis::{Options, Request};

/// Compare the conditions, test the effects of factors, and write a report
#[derive(clap::Args)]
pub struct Analyze {
    /// A folder of results, a table of trials, or a folder of such tables
    #[arg(value_name = "DIR|CSV")]
    input: PathBuf,
    /// The folder for report.html, results.json, figures and tables
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Take the baseline, the equivalence margins and the planned contrasts from this study, a file or a bundled name
    #[arg(long)]
    study: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnFlags,
    /// A column of any tidy table to analyse, as count, positive, binary or continuous. It can be
    /// repeated
    #[arg(long = "measure", value_name = "COLUMN:KIND", value_parser = column_and_kind)]
    measures: Vec<(String, Kind)>,
    /// Label rows as simulated where the file does not say
    #[arg(long)]
    simulated: bool,
    #[command(flatten)]
    synonyms: Synonyms,
    /// Print results.json instead of the findings
    #[arg(long)]
    json: bool,
}

impl Analyze {
    pub fn run(self) -> anyhow::Result<()> {
        let is_any_table = !self.measures.is_empty();
        anyhow::ensure!(
            !is_any_table || self.synonyms.same.is_empty(),
            "--same cannot be used with --measure"
        );
        anyhow::ensure!(
            is_any_table || !self.columns.are_given(),
            "name what to analyse too, as in --measure collisions:count"
        );
        let request = Request {
            input: self.input,
            options: Options { study: self.study, simulated: self.simulated },
            columns: is_any_table.then(|| self.columns.columns(&self.measures)),
            synonyms: self.synonyms.same,
        };
        let output = request.run()?;
        request.write(&output, &self.out)?;
        if self.json {
            print(format_args!("{:#}", output.results))?;
        } else {
            print(&output.text)?;
        }
        eprintln!("Wrote {}", self.out.join("report.html").display());
        Ok(())
    }
}
