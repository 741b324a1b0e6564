//! Reading files, up to a limit on their size.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{AtPath, FileError};

/// Larger text files are refused before they are parsed.
const MAX_TEXT_BYTES: u64 = 16 << 20;
/// The limit on networks, photographs, annotations and phosnav's own records.
pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;

/// The text of a file, and the name by which errors refer to it.
#[derive(Debug, Clone)]
pub struct Source {
    /// The file's path or bundled name.
    pub origin: String,
    /// The file's contents.
    pub text: String,
}

impl Source {
    /// Reads UTF-8, or UTF-16 with a byte-order mark.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        Self::read_up_to(path, MAX_TEXT_BYTES)
    }

    /// Reads a text file of up to `max_bytes`.
    pub fn read_up_to(path: &Path, max_bytes: u64) -> Result<Self, FileError> {
        Self::decode(path, &read_bytes(path, max_bytes)?)
    }

    /// Decodes the bytes of a text file that has been read already.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self, FileError> {
        refuse_workbook(path, bytes)?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if is_malformed {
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
pub(crate) fn read_bytes(path: &Path, max_bytes: u64) -> Result<Vec<u8>, FileError> {
    let too_large =
        || FileError::at(path, format!("is larger than the limit of {} MB", max_bytes >> 20));
    let file = File::open(path).at_path(path)?;
    if file.metadata().at_path(path)?.len() > max_bytes {
        return Err(too_large());
    }
    // A pipe states no length, so it has to be read to find out.
    let mut bytes = Vec::new();
    file.take(max_bytes + 1).read_to_end(&mut bytes).at_path(path)?;
    if bytes.len() as u64 > max_bytes { Err(too_large()) } else { Ok(bytes) }
}

/// Refuses a workbook, which is a ZIP archive or, from Excel before 2007, a compound file.
fn refuse_workbook(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    if !bytes.starts_with(b"PK\x03\x04") && !bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Ok(());
    }
    let problem = if path.extension().is_some_and(|found| found.eq_ignore_ascii_case("zip")) {
        "is a ZIP archive; unpack it first"
    } else {
        "is a workbook or another office document, not text; save its sheet as CSV (UTF-8)"
    };
    Err(FileError::at(path, problem))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Source, FileError> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("input");
        std::fs::write(&path, bytes).unwrap();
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
