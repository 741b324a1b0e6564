//! Finding users' files.

use std::fs;
use std::path::{Path, PathBuf};

use super::{AtPath, FileError};

/// Everything in a folder, in no order.
pub(crate) fn paths_in(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).at_path(folder)? {
        paths.push(entry.at_path(folder)?.path());
    }
    Ok(paths)
}

/// The files of a folder whose names are wanted, with 2.png before 10.png. Hidden files are passed
/// over.
pub fn files_in(
    folder: &Path,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<PathBuf>, FileError> {
    let mut paths = paths_in(folder)?;
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.') && is_wanted(&name) && path.is_file()
    });
    paths.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    Ok(paths)
}

/// A path that a user typed in a file, with forward slashes, so that a path from Windows names the
/// same file elsewhere.
pub(crate) fn typed_path(path: &str) -> String {
    path.trim().replace('\\', "/")
}
