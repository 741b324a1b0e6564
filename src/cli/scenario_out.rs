//! The flags of the commands that write a scenario.

use std::path::PathBuf;

use crate::files::{FileError, tidy_json, write_atomically};
use crate::world::scenario::Scenario;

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
    /// Writes the file. Scenarios get edited by hand, so one that differs is not replaced unasked.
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
