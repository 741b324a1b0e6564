//! The error for a user's file.

use std::path::Path;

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
