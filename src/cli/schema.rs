use schemars::schema_for;

use super::output::print;
use crate::lab::study::{Questionnaire, Study};
use crate::pipeline::Condition;
use crate::world::scenario::Scenario;

/// Print a file format's JSON Schema, for an editor's hints
#[derive(clap::Args)]
pub struct Schema {
    /// The kind of file
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Scenario,
    Condition,
    Study,
    Questionnaire,
}

impl Schema {
    pub fn run(self) -> anyhow::Result<()> {
        let schema = match self.format {
            Format::Scenario => schema_for!(Scenario),
            Format::Condition => schema_for!(Condition),
            Format::Study => schema_for!(Study),
            Format::Questionnaire => schema_for!(Questionnaire),
        };
        print(serde_json::to_string_pretty(&schema)?)
    }
}
