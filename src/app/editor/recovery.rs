//! A copy of unsaved work, which outlives a crash.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender};

use crate::files::{AtPath, FileError, read_record, sha256_hex, tidy_json, write_atomically};
use crate::world::scenario::Scenario;

/// Writes the copy on a thread of its own. Dropping this waits for the last write.
pub(super) struct Recovery {
    drafts: Option<Sender<Option<Arc<Scenario>>>>,
    pub failures: Receiver<FileError>,
    writer: Option<JoinHandle<()>>,
    _lock: File,
}

impl Recovery {
    /// Takes a slot for `subject` that no running editor has, one with a draft if there is any, and
    /// returns that draft.
    pub fn claim(folder: &Path, subject: &str) -> Result<(Self, Option<Scenario>), FileError> {
        fs::create_dir_all(folder).at_path(folder)?;
        let stem = &sha256_hex(subject.as_bytes())[..16];
        let slot_path = |slot: u32| folder.join(format!("{stem}-{slot}.json"));
        let mut slots: Vec<_> = (0..100).map(slot_path).collect();
        slots.sort_by_cached_key(|path| !path.exists());
        for path in slots {
            let lock = File::create(path.with_extension("lock")).at_path(&path)?;
            if lock.try_lock().is_ok() {
                let unsaved = path.exists().then(|| read_record(&path)).transpose()?;
                let (drafts, inbox) = crossbeam_channel::unbounded();
                let (outbox, failures) = crossbeam_channel::unbounded();
                let writer = thread::spawn(move || write(&path, &inbox, &outbox));
                let recovery =
                    Self { drafts: Some(drafts), failures, writer: Some(writer), _lock: lock };
                return Ok((recovery, unsaved));
            }
        }
        Err(FileError::at(folder, "cannot be locked, so unsaved work could not be kept safe"))
    }

    /// Keeps this draft, or with `None` removes the copy.
    pub fn keep(&self, draft: Option<Arc<Scenario>>) {
        if let Some(drafts) = &self.drafts {
            drop(drafts.send(draft));
        }
    }
}

fn write(path: &Path, inbox: &Receiver<Option<Arc<Scenario>>>, failures: &Sender<FileError>) {
    while let Ok(first) = inbox.recv() {
        match inbox.try_iter().last().unwrap_or(first) {
            Some(draft) => {
                if let Err(error) = write_atomically(path, tidy_json(&draft).as_bytes()) {
                    drop(failures.send(error));
                }
            }
            None => drop(fs::remove_file(path)),
        }
    }
}

impl Drop for Recovery {
    fn drop(&mut self) {
        // The writer ends once its channel is closed.
        self.drafts = None;
        if let Some(writer) = self.writer.take() {
            drop(writer.join());
        }
    }
}
