//! A document and the file that it belongs to.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::recovery::Recovery;
use super::{Document, starter};
use crate::files::{AtPath, FileError, Source, Versioned, tidy_json, write_atomically};
use crate::world::scenario::{self, Scenario, dawn_pilot};

/// The file as it was last read or written.
struct OnDisk {
    text: String,
    scenario: Arc<Scenario>,
}

/// A scenario that is open for editing.
pub struct OpenFile {
    /// Its contents and history.
    pub document: Document,
    /// Where it is saved, once that is known.
    path: Option<PathBuf>,
    on_disk: Option<OnDisk>,
    modified: Option<SystemTime>,
    /// What needs no saving: the file's contents, or an untouched new or bundled scenario.
    clean: Option<Arc<Scenario>>,
    /// What the recovery copy was last told.
    kept: Arc<Scenario>,
    is_unsaved: bool,
    recovery_folder: PathBuf,
    recovery: Recovery,
    /// What happened to it that the user should know, oldest first.
    pub notices: Vec<String>,
}

impl OpenFile {
    /// Opens a scenario file, a bundled scenario, a Dawn Pilot file, or else a new scenario. Work on
    /// it that was left unsaved by a crash comes back as one step.
    pub fn open(file_or_name: Option<&Path>, recovery_folder: &Path) -> Result<Self, FileError> {
        let (mut path, mut on_disk, mut notices) = (None, None, Vec::new());
        let absolute =
            file_or_name.map(|name| std::path::absolute(name).at_path(name)).transpose()?;
        let mut is_clean = true;
        let scenario = match file_or_name {
            None => starter("untitled").into(),
            Some(name) if !name.exists() && name.extension().is_some() => {
                path = absolute.clone();
                starter(&name.file_stem().unwrap_or_default().to_string_lossy()).into()
            }
            Some(name) => match scenario::BUNDLED.resolve(name)? {
                source if source.has_key("entities") => {
                    let import = dawn_pilot::import(&source)?;
                    (notices, is_clean) = (import.notes, false);
                    import.scenario.into()
                }
                source if scenario::BUNDLED.names().contains(&source.origin.as_str()) => {
                    Scenario { schema: None, ..parse(&source)? }.into()
                }
                source => {
                    path = absolute.clone();
                    on_disk
                        .insert(OnDisk { scenario: parse(&source)?.into(), text: source.text })
                        .scenario
                        .clone()
                }
            },
        };
        let (recovery, unsaved) =
            Recovery::claim(recovery_folder, &absolute.unwrap_or_default().to_string_lossy())?;
        let mut document = Document::new(Arc::clone(&scenario));
        if let Some(unsaved) =
            unsaved.filter(|unsaved| *unsaved != *scenario && !unsaved.goals.is_empty())
        {
            document.replace(unsaved);
            notices.push("Unsaved work from last time is back. Undo to drop it.".into());
        }
        let (clean, recovery_folder) = (is_clean.then(|| scenario.clone()), recovery_folder.into());
        let modified = path.as_deref().and_then(modified_at);
        let mut file = Self {
            document,
            path,
            on_disk,
            modified,
            clean,
            kept: scenario,
            is_unsaved: !is_clean,
            recovery_folder,
            recovery,
            notices,
        };
        file.keep_safe();
        Ok(file)
    }

    /// Where it is saved.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The folder from which its models' paths start.
    pub fn folder(&self) -> PathBuf {
        self.path()
            .and_then(Path::parent)
            .map_or_else(|| std::env::current_dir().unwrap_or_default(), Path::to_owned)
    }

    /// A file's path as this scenario would name it.
    pub fn relative(&self, file: &Path) -> String {
        relative(file, &self.folder())
    }

    /// Whether closing would lose something, as of the last [`Self::keep_safe`].
    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved
    }

    /// Brings the recovery copy up to date. Call it after every change.
    pub fn keep_safe(&mut self) {
        if !Arc::ptr_eq(&self.kept, self.document.scenario()) {
            self.note_state();
        }
        self.notices.extend(
            self.recovery
                .failures
                .try_iter()
                .last()
                .map(|error| format!("Unsaved work is not safe from a crash: {error}")),
        );
    }

    fn note_state(&mut self) {
        self.kept = self.document.scenario().clone();
        self.is_unsaved = self.clean.as_ref() != Some(&self.kept);
        self.recovery.keep(self.is_unsaved.then(|| self.kept.clone()));
    }

    /// Gives up unsaved work.
    pub fn discard(&mut self) {
        self.recovery.keep(None);
    }

    /// Loads the file again if something else has changed it. Undoing that brings back own edits.
    pub fn reload_if_changed(&mut self) {
        let Some(path) = self.path.clone() else { return };
        if std::mem::replace(&mut self.modified, modified_at(&path)) == self.modified {
            return;
        }
        match Source::read(&path)
            .and_then(|source| Ok(OnDisk { scenario: parse(&source)?.into(), text: source.text }))
        {
            Ok(found) if self.on_disk.as_ref().is_some_and(|known| known.text == found.text) => {
                self.clean = Some(found.scenario)
            }
            Ok(found) => {
                let lost =
                    if self.is_unsaved { " Undo to get your unsaved edits back." } else { "" };
                self.notices
                    .push(format!("The file changed outside the editor, and was reloaded.{lost}"));
                self.document.replace(Scenario::clone(&found.scenario));
                (self.clean, self.on_disk) = (Some(found.scenario.clone()), Some(found));
            }
            Err(error) => {
                self.notices.push(format!("The file changed outside the editor: {error}"));
                self.clean = None;
            }
        }
        self.note_state();
    }

    /// Saves to `path`, which becomes the file's own. Unchanged, it keeps its text to the byte.
    pub fn save_as(&mut self, path: &Path) -> Result<(), FileError> {
        let path = std::path::absolute(path).at_path(path)?;
        let (from, to) = (self.folder(), path.parent().unwrap_or(&path));
        let rebase = |scenario: &mut Scenario| {
            let schema = scenario.schema.iter_mut().filter(|schema| !schema.contains("://"));
            for name in
                scenario.objects.iter_mut().filter_map(|object| object.model.as_mut()).chain(schema)
            {
                *name = relative(&from.join(&name), to);
            }
        };
        let mut document = self.document.clone();
        if from != to {
            document.rewrite_all(rebase);
        }
        let scenario = document.scenario().clone();
        let known = self.on_disk.as_ref().filter(|known| known.scenario == scenario);
        let text = known.map_or_else(|| tidy_json(&scenario), |known| known.text.clone());
        let is_own = self.path() == Some(&path);
        let found = Source::read(&path).ok();
        if found.as_ref().is_none_or(|found| found.text != text) {
            let has_changed =
                |found: &Source| self.on_disk.as_ref().is_none_or(|known| known.text != found.text);
            if found.is_some_and(|found| is_own && (found.has_comments() || has_changed(&found))) {
                self.keep_original(&path)?;
            }
            write_atomically(&path, text.as_bytes())?;
        }
        if !is_own {
            self.discard();
            self.recovery = Recovery::claim(&self.recovery_folder, &path.to_string_lossy())?.0;
        }
        (self.document, self.modified, self.clean) =
            (document, modified_at(&path), Some(scenario.clone()));
        (self.path, self.on_disk) = (Some(path), Some(OnDisk { text, scenario }));
        self.note_state();
        Ok(())
    }

    /// Comments, and changes that the editor could not read, would be lost by saving over them.
    fn keep_original(&mut self, path: &Path) -> Result<(), FileError> {
        let copy = crate::files::keep_copy(path)?;
        self.notices.push(format!(
            "The file had comments or changes that saving drops, so it is kept as {}.",
            copy.display()
        ));
        Ok(())
    }
}

/// A scenario that cannot be walked opens, so that it can be mended.
fn parse(source: &Source) -> Result<Scenario, FileError> {
    let mut scenario = Scenario::parse(source)?;
    if scenario.goals.is_empty() {
        scenario.goals.push(scenario::Goal::at(scenario.start.position_m() - glam::DVec2::Y * 5.0));
    }
    Ok(scenario)
}

pub(super) fn modified_at(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

fn relative(file: &Path, folder: &Path) -> String {
    let [file, folder] =
        [file, folder].map(|path| path.canonicalize().unwrap_or_else(|_| path.into()));
    pathdiff::diff_paths(&file, folder).unwrap_or(file).to_string_lossy().replace('\\', "/")
}
