//! Where in its file a record of a table lies.

use std::fmt::Display;

use csv::StringRecord;

use crate::files::{FileError, Source};

/// A problem with the line on which a record begins, as a text editor counts lines.
pub(super) fn error_at(source: &Source, record: &StringRecord, problem: impl Display) -> FileError {
    let text = &source.text;
    // The parser takes the line ends before a record for part of it.
    let from_record = text[first_byte(record)..].trim_start_matches(['\r', '\n']);
    let before = &text[..text.len() - from_record.len()];
    let line = 1 + before.replace("\r\n", "\n").matches(['\r', '\n']).count();
    source.error(format!("line {line}: {problem}"))
}

pub(super) fn first_byte(record: &StringRecord) -> usize {
    record.position().map_or(0, |position| position.byte() as usize)
}
