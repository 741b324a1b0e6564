//! What the commands have in common when they write.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressStyle};

use crate::files::{FileError, tidy_json, write_atomically};
use crate::world::scenario::Scenario;

/// Prints a line on standard output. A reader that has had enough, such as `head`, is no error.
pub fn print(text: impl std::fmt::Display) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// A bar on standard error, shown only in a terminal.
pub fn progress(count: usize, things: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!(
        "{{wide_bar}} {{pos}}/{{len}} {things}, {{eta}} left"
    ));
    ProgressBar::new(count as u64).with_style(style.expect("the template is valid"))
}

/// Refuses to mix a dataset with what is in a folder already.
pub fn require_empty(folder: &Path) -> Result<(), FileError> {
    match folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        true => Err(FileError::at(folder, "is not empty; choose a new folder")),
        false => Ok(()),
    }
}

/// Refuses to write a result over the file that it came from.
pub fn require_distinct(input: &Path, out: &Path) -> Result<(), FileError> {
    match (input.canonicalize(), out.canonicalize()) {
        (Ok(read), Ok(written)) if read == written => {
            Err(FileError::at(out, "is also the input; choose another --out"))
        }
        _ => Ok(()),
    }
}

#[derive(clap::Args)]
pub struct ScenarioOut {
    /// The scenario file to write
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

impl ScenarioOut {
    /// Scenarios get edited by hand, so one that differs is not replaced unasked.
    pub fn write(&self, scenario: &Scenario) -> Result<(), FileError> {
        let text = tidy_json(scenario);
        let holds_other =
            std::fs::read(&self.out).is_ok_and(|old| !old.is_empty() && old != text.as_bytes());
        if holds_other && !self.force {
            return Err(FileError::at(
                &self.out,
                "exists already; choose another --out, or add --force to replace it",
            ));
        }
        write_atomically(&self.out, text.as_bytes())
    }
}
