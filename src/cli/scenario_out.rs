//! The flags of the commands that write a scenario.

use std::path::PathBuf;

use crate::files::FileError;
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
    pub fn write(&self, scenario: &Scenario) -> Result<(), FileError> {
        if scenario.save(&self.out, self.force)? {
            return Ok(());
        }
        let problem = "exists already; choose another --out, or add --force to replace it";
        Err(FileError::at(&self.out, problem))
    }
}
