use std::path::PathBuf;

use super::synonyms::Synonyms;
use crate::analysis::bids::Contents;
use crate::analysis::report::counted;
use crate::analysis::search::Searches;
use crate::analysis::{Dataset, Options};
use crate::files::{AtPath, FileError, csv_bytes, suggestion, write_atomically};
use crate::lab::record::Results;
use crate::lab::study::Records;

/// The bundled questionnaire that asks about health.
const SICKNESS: &str = "sickness";

/// Write a de-identified dataset to publish
#[derive(clap::Args)]
pub struct Export {
    /// A folder of results, or a table of trials in it
    #[arg(value_name = "DIR")]
    input: PathBuf,
    /// As BIDS
    #[arg(long, required = true)]
    bids: bool,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also write which participant became which subject, into a new CSV file outside the dataset
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Leave out the answers to a questionnaire. It can be repeated
    #[arg(long, value_name = "QUESTIONNAIRE")]
    omit: Vec<String>,
    /// Also publish the sickness ratings, which are answers about health
    #[arg(long)]
    with_sickness: bool,
    #[command(flatten)]
    synonyms: Synonyms,
}

impl Export {
    pub fn run(self) -> anyhow::Result<()> {
        super::output::require_empty(&self.out)?;
        let records = Records::with_synonyms(&self.input, &self.synonyms.same)?;
        let data = self.walks(records.as_ref())?;
        let folder = Results { path: self.input.clone() };
        let results = data.as_ref().map_or(&folder, |data| &data.results);
        let records = data.as_ref().map_or(records.as_ref(), |data| data.records.as_ref());
        let searches = Searches::read(results, records)?;
        for absence in searches.iter().flat_map(|it| it.left_out.iter().chain(&it.damaged)) {
            eprintln!("warning: among the searches, left out {absence}");
        }
        let contents = Contents {
            results,
            data: data.as_ref(),
            searches: searches.as_ref(),
            records,
            omitted: &self.omitted(),
        };
        self.require_known_questionnaires(contents.records)?;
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
        let labels = contents.export(&draft.path().join("dataset"))?;
        if let Some(key) = &self.key {
            let header = ["participant", "participant_id"].map(String::from);
            write_atomically(key, &csv_bytes([&header].into_iter().chain(&labels)))?;
        }
        // Windows cannot rename onto an empty folder.
        drop(std::fs::remove_dir(&out));
        std::fs::rename(draft.path().join("dataset"), &out).at_path(&out)?;
        self.note_questionnaires(&contents);
        eprintln!("Wrote {} to {}", counted(labels.len(), "subject"), self.out.display());
        Ok(())
    }

    /// The questionnaires that stay out.
    fn omitted(&self) -> Vec<String> {
        let private = (!self.with_sickness).then(|| SICKNESS.to_owned());
        self.omit.iter().cloned().chain(private).collect()
    }

    /// Says whose answers were published, and if the sickness ratings were held back unasked.
    fn note_questionnaires(&self, contents: &Contents) {
        let published = contents.questionnaires().join(", ");
        if !published.is_empty() {
            eprintln!(
                "note: the dataset has the answers to {published}; if your consent does not \
                 cover one, export again with --omit and its name"
            );
        }
        let wanted = Contents { omitted: &self.omit, ..*contents }.questionnaires();
        if !self.with_sickness && wanted.contains(&SICKNESS) {
            eprintln!(
                "note: the sickness ratings are left out, as answers about health; if your \
                 consent covers them, export again with --with-sickness"
            );
        }
    }

    /// Reads the walks and says which are left out, unless the study has none.
    fn walks(&self, records: Option<&Records>) -> Result<Option<Dataset>, FileError> {
        if records.is_some_and(|records| !records.materials.study.has_walks()) {
            return Ok(None);
        }
        let data = Dataset::read_with(&self.input, &Options::default(), records.cloned())?;
        for absence in data.left_out.iter().chain(&data.damaged) {
            eprintln!("warning: left out {absence}");
        }
        for note in data.mixed_versions().iter().chain(&data.notes) {
            eprintln!("note: {note}");
        }
        Ok(Some(data))
    }

    /// A misspelt name would publish what was meant to stay out.
    fn require_known_questionnaires(&self, records: Option<&Records>) -> Result<(), FileError> {
        let asked = records.iter().flat_map(|records| records.materials.asked_questionnaires());
        let names = Vec::from_iter(asked.map(|(_, form)| form.name.as_str()));
        let Some(stray) = self.omit.iter().find(|name| !names.contains(&name.as_str())) else {
            return Ok(());
        };
        let known = if names.is_empty() { "none".into() } else { names.join(", ") };
        let hint = suggestion(stray, names);
        let problem = format!("has no questionnaire {stray} to omit; it has {known}{hint}");
        Err(FileError::at(&self.input, problem))
    }
}
