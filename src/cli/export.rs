use std::path::PathBuf;

use crate::analysis::{Dataset, Options, bids};
use crate::files::{AtPath, FileError, csv_bytes, write_atomically};

/// Write a de-identified dataset to publish
#[derive(clap::Args)]
pub struct Export {
    /// A folder of results, or a table of trials in it
    #[arg(value_name = "DIR")]
    input: PathBuf,
    /// As Motion-BIDS
    #[arg(long, required = true)]
    bids: bool,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also write which participant became which subject, into a new CSV file outside the dataset
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        super::output::require_empty(&self.out)?;
        let data = Dataset::read(&self.input, &Options::default())?;
        for absence in data.left_out.iter().chain(&data.damaged) {
            eprintln!("warning: left out {absence}");
        }
        for note in data.mixed_versions().iter().chain(&data.notes) {
            eprintln!("note: {note}");
        }
        let out = std::path::absolute(&self.out).at_path(&self.out)?;
        if let Some(key) = &self.key {
            let is_inside = std::path::absolute(key).is_ok_and(|key| key.starts_with(&out));
            if key.exists() || is_inside {
                let problem =
                    "must be a new file, and outside the dataset, which it would identify";
                return Err(FileError::at(key, problem).into());
            }
        }
        // Half a dataset must not pass for a whole one.
        let parent = out.parent().unwrap_or(&out);
        let draft = std::fs::create_dir_all(parent)
            .and_then(|()| tempfile::tempdir_in(parent))
            .at_path(parent)?;
        let labels = bids::export(&data, &draft.path().join("dataset"))?;
        if let Some(key) = &self.key {
            let header = ["participant", "participant_id"].map(String::from);
            write_atomically(key, &csv_bytes([&header].into_iter().chain(&labels)))?;
        }
        // Windows cannot rename onto an empty folder.
        drop(std::fs::remove_dir(&out));
        std::fs::rename(draft.path().join("dataset"), &out).at_path(&out)?;
        eprintln!("Wrote {} subjects to {}", labels.len(), self.out.display());
        Ok(())
    }
}
