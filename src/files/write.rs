//! Writing files without losing what was there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{AtPath, FileError};

/// Copies a file that is about to be replaced to `name.backup-N.ext`, and returns that path.
pub(crate) fn keep_copy(path: &Path) -> Result<PathBuf, FileError> {
    let extension = path.extension().unwrap_or_default().display();
    let mut names = (1..).map(|number| path.with_extension(format!("backup-{number}.{extension}")));
    let copy = names.find(|name| !name.exists()).expect("the names have no end");
    fs::copy(path, &copy).at_path(&copy)?;
    Ok(copy)
}

/// Writes a file so that a crash or a power cut leaves either the old contents or the new, never a
/// part.
pub(crate) fn write_atomically(path: &Path, contents: &[u8]) -> Result<(), FileError> {
    write_by_draft(path, contents, File::sync_all).at_path(path)
}

/// Writes a file so that a crash leaves either the old contents or the new. It does not wait for
/// the disk, which would slow a folder of pictures.
pub(super) fn write_without_waiting(path: &Path, contents: &[u8]) -> Result<(), FileError> {
    write_by_draft(path, contents, |_| Ok(())).at_path(path)
}

fn write_by_draft(
    path: &Path,
    contents: &[u8],
    before_renaming: fn(&File) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // `make_in` gives the usual permissions, where a temporary file would be private.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    draft.write_all(contents)?;
    before_renaming(draft.as_file())?;
    draft.persist(path)?;
    Ok(())
}

/// Refuses to write a result over the file that it came from.
pub(crate) fn require_distinct(input: &Path, out: &Path) -> Result<(), FileError> {
    match (input.canonicalize(), out.canonicalize()) {
        (Ok(read), Ok(written)) if read == written => {
            Err(FileError::at(out, "is also the input; choose another --out"))
        }
        _ => Ok(()),
    }
}
