use std::path::PathBuf;

use anyhow::Context;

use super::scenario_out::ScenarioOut;
use crate::files::{Source, require_distinct};
use crate::world::scenario::{Course, dawn_pilot};

/// Convert a Dawn Pilot scenario, and say what had to be guessed
#[derive(clap::Args)]
pub struct Import {
    /// The Dawn Pilot file
    file: PathBuf,
    #[command(flatten)]
    target: ScenarioOut,
}

impl Import {
    pub fn run(self) -> anyhow::Result<()> {
        require_distinct(&self.file, &self.target.out)?;
        let import = dawn_pilot::import(&Source::read(&self.file)?)?;
        for note in &import.notes {
            eprintln!("note: {note}");
        }
        self.target.write(&import.scenario)?;
        let out = self.target.out.display();
        let course = Course::new(import.scenario)
            .with_context(|| format!("{out} is written, but needs mending"))?;
        eprintln!("Wrote {out}: the optimal path is {:.2} m", course.shortest_route().length_m());
        Ok(())
    }
}
