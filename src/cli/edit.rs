use std::path::PathBuf;

use anyhow::Context;

use crate::app::editor::OpenFile;
use crate::app::game::launch::Display;
use crate::app::windows;
use crate::pipeline::Condition;

/// Build a street in the editor
#[derive(clap::Args)]
pub struct Edit {
    /// A scenario file, which need not exist yet; a bundled name; or a Dawn Pilot file
    scenario: Option<PathBuf>,
    /// The condition for trial walks, a file or a bundled name; the window offers the others
    #[arg(long, value_name = "C", default_value = "smart_k3")]
    condition: PathBuf,
}

impl Edit {
    pub fn run(self) -> anyhow::Result<()> {
        let data = dirs::data_local_dir()
            .context("found no data folder in which to keep unsaved work safe")?;
        let recovery_folder = data.join("phosnav").join("unsaved");
        let conditions = Condition::with_bundled([Condition::load(&self.condition)?])?;
        let display = Display::find(false)?;
        let file = OpenFile::open(self.scenario.as_deref(), &recovery_folder)?;
        windows::editor::run(file, recovery_folder, conditions, display)
    }
}
