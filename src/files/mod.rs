//! Reading and writing users' files: size limits, located errors and bundled names.

mod bundled;
mod finite;
mod json;
mod keyword;
mod picture;
mod ranges;
mod table;
pub mod video;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

pub use bundled::Bundle;
pub use json::{Versioned, tidy_json};
pub use keyword::{keyword, optional_keyword, plain_keyword};
pub use picture::{PICTURE_ADVICE, is_picture, on_black, read_picture, save_picture};
pub(crate) use ranges::{check_ranges, require_within};
pub use table::{Row, Table, as_text_cell, csv_bytes, csv_header, csv_table, rounded};

/// Larger text files are refused before they are parsed.
pub const MAX_TEXT_BYTES: u64 = 16 << 20;

/// Something wrong with a file, in words for the person who chose it.
#[derive(Debug, thiserror::Error)]
#[error("{origin}: {problem}")]
pub struct FileError {
    /// The file's path or bundled name.
    pub origin: String,
    /// The place in the file, what was found there and what would work.
    pub problem: String,
}

impl FileError {
    /// A problem with the file at `path`.
    pub fn at(path: impl AsRef<Path>, problem: impl ToString) -> Self {
        Self { origin: path.as_ref().display().to_string(), problem: problem.to_string() }
    }
}

/// Names the file in an error that does not know it.
pub trait AtPath<T> {
    /// Turns the error into a [`FileError`] about `path`.
    fn at_path(self, path: impl AsRef<Path>) -> Result<T, FileError>;
}

impl<T, E: ToString> AtPath<T> for Result<T, E> {
    fn at_path(self, path: impl AsRef<Path>) -> Result<T, FileError> {
        self.map_err(|error| FileError::at(path, error))
    }
}

/// The text of a file, and the name by which errors refer to it.
#[derive(Debug, Clone)]
pub struct Source {
    /// The file's path or bundled name.
    pub origin: String,
    /// Its contents.
    pub text: String,
}

impl Source {
    /// Reads UTF-8, or UTF-16 with a byte-order mark.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        Self::read_up_to(path, MAX_TEXT_BYTES)
    }

    /// The same, with another limit on its size.
    pub fn read_up_to(path: &Path, max_bytes: u64) -> Result<Self, FileError> {
        Self::decode(path, &read_bytes(path, max_bytes)?)
    }

    /// The same, of a file that has been read.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self, FileError> {
        table::refuse_workbook(path, bytes)?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            return Err(FileError::at(path, "is not UTF-8 text; save it again as UTF-8"));
        }
        Ok(Self { origin: path.display().to_string(), text: text.into_owned() })
    }

    /// A problem with this file.
    pub fn error(&self, problem: impl ToString) -> FileError {
        FileError::at(&self.origin, problem)
    }
}

/// Reads a file, unless it is larger than `max_bytes`.
pub fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>, FileError> {
    let (file, mut bytes) = (File::open(path).at_path(path)?, Vec::new());
    // A pipe states no length, so it has to be read.
    let is_too_long = file.metadata().at_path(path)?.len() > max_bytes
        || file.take(max_bytes + 1).read_to_end(&mut bytes).at_path(path)? as u64 > max_bytes;
    if is_too_long {
        return Err(FileError::at(
            path,
            format!("is larger than the limit of {} MB", max_bytes >> 20),
        ));
    }
    Ok(bytes)
}

/// Everything in a folder, in no order.
pub(crate) fn paths_in(folder: &Path) -> Result<Vec<std::path::PathBuf>, FileError> {
    fs::read_dir(folder)
        .and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>())
        .at_path(folder)
}

/// The files of a folder whose names are wanted, with 2.png before 10.png. Hidden ones are passed over.
pub fn files_in(
    folder: &Path,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<std::path::PathBuf>, FileError> {
    let mut paths = paths_in(folder)?;
    paths.retain(|path| {
        path.file_name()
            .map(|name| name.to_string_lossy())
            .is_some_and(|name| !name.starts_with('.') && is_wanted(&name))
            && path.is_file()
    });
    paths.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    Ok(paths)
}

/// A path as a user typed it in a file. One from Windows names the same file elsewhere.
pub fn typed_path(path: &str) -> String {
    path.trim().replace('\\', "/")
}

/// Copies a file that is about to be replaced to `name.backup-N.ext`, and returns that path.
pub fn keep_copy(path: &Path) -> Result<std::path::PathBuf, FileError> {
    let extension = path.extension().unwrap_or_default().display();
    let mut names = (1..).map(|number| path.with_extension(format!("backup-{number}.{extension}")));
    let copy = names.find(|name| !name.exists()).expect("the names have no end");
    fs::copy(path, &copy).at_path(&copy)?;
    Ok(copy)
}

/// Writes a file so that a crash leaves either the old contents or the new, never a part.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), FileError> {
    write_whole(path, contents, true)
}

/// Waiting for the disk guards against a power cut too, but would slow a folder of pictures.
fn write_whole(path: &Path, contents: &[u8], waits_for_disk: bool) -> Result<(), FileError> {
    let write = || -> io::Result<()> {
        let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // `make_in` gives the usual permissions, where a temporary file would be private.
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        draft.write_all(contents)?;
        if waits_for_disk {
            draft.as_file().sync_all()?;
        }
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().at_path(path)
}

/// The SHA-256 of `bytes`, as `sha256sum` prints it.
pub fn sha256_hex(bytes: &[u8]) -> String {
    <sha2::Sha256 as sha2::Digest>::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// `"; did you mean `x`?"` if one of `known` is close to `found`, and otherwise nothing.
pub fn suggestion<'a>(found: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    known
        .into_iter()
        .map(|name| (strsim::jaro_winkler(&found.to_lowercase(), &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by_key(|&(likeness, name)| (likeness.to_bits(), strsim::jaro(found, name).to_bits()))
        .map_or_else(String::new, |(_, name)| format!("; did you mean `{name}`?"))
}

/// Checks that names are neither empty nor repeated. `things` says what they name.
pub fn require_unique(things: &str, names: impl IntoIterator<Item = String>) -> Result<(), String> {
    let mut seen = std::collections::HashSet::new();
    match names.into_iter().find(|name| name.trim().is_empty() || !seen.insert(name.clone())) {
        Some(name) if name.trim().is_empty() => Err(format!("a name is empty; {things} need one")),
        Some(name) => Err(format!("two {things} are called {name:?}; each needs its own name")),
        None => Ok(()),
    }
}

/// Reads a file that phosnav wrote. It may hold several files of the largest size.
pub fn read_record<T: Versioned>(path: &Path) -> Result<T, FileError> {
    T::parse(&Source::read_up_to(path, 64 * MAX_TEXT_BYTES)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Source, FileError> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("input");
        write_atomically(&path, bytes).unwrap();
        Source::read(&path)
    }

    #[test]
    fn byte_order_marks_choose_the_encoding() {
        assert_eq!(read(b"\xEF\xBB\xBFP\xC3\xA9").unwrap().text, "Pé");
        assert_eq!(read(b"\xFF\xFEP\0\xE9\0").unwrap().text, "Pé");
    }

    #[test]
    fn other_encodings_and_huge_files_are_refused() {
        assert!(read(b"P\xE9").unwrap_err().problem.contains("UTF-8"));
        let huge = vec![b' '; MAX_TEXT_BYTES as usize + 1];
        assert!(read(&huge).unwrap_err().problem.contains("16 MB"));
    }
}
