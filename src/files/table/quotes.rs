//! Finding the rows that a stray quotation mark has swallowed.
//!
//! A note such as `"too dark` opens a quotation, which runs on to the next mark or to the end of the
//! file. That is valid CSV, so it can only be told from a note of several lines by what it holds.

use csv::StringRecord;

use super::lines::{error_at, first_byte};
use super::row::as_number;
use crate::files::{FileError, Source};

/// What a row of one table looks like.
pub(super) struct RowShape {
    delimiter: char,
    /// How many cells the header has.
    width: usize,
    /// The places of the columns that every row must have.
    required: Vec<usize>,
}

impl RowShape {
    pub fn new(delimiter: u8, header: &[String], required: &[&str]) -> Self {
        let place = |name: &&str| header.iter().position(|title| title == name);
        Self {
            delimiter: delimiter.into(),
            width: header.len(),
            required: required.iter().filter_map(place).collect(),
        }
    }

    /// Refuses a record that holds other rows or cells. The records run to the end of the file.
    pub fn check_all(&self, source: &Source, records: &[StringRecord]) -> Result<(), FileError> {
        let ends = records.iter().skip(1).map(first_byte).chain([source.text.len()]);
        for (record, end) in records.iter().zip(ends) {
            let typed = &source.text[first_byte(record)..end];
            if typed.contains('"') {
                self.check(record, typed).map_err(|problem| error_at(source, record, problem))?;
            }
        }
        Ok(())
    }

    /// Says what is wrong if `record`, which was parsed from `typed`, holds other rows or cells.
    fn check(&self, record: &StringRecord, typed: &str) -> Result<(), String> {
        let lines = Vec::from_iter(typed.split(['\n', '\r']).filter(|line| !line.is_empty()));
        let rows = lines.iter().filter(|line| self.fits(line)).count();
        if rows > 1 {
            let swallowed = if rows == 2 { "row".into() } else { format!("{} rows", rows - 1) };
            return Err(format!(
                "a quotation mark is left open, so that one cell swallows the next {swallowed}; \
                 close or remove it"
            ));
        }
        let first_width = lines.first().map_or(0, |line| line.split(self.delimiter).count());
        if record.len() < self.width && first_width == self.width {
            return Err("a quotation mark is left open, so that one cell swallows the next; \
                        close or remove it"
                .into());
        }
        Ok(())
    }

    /// Whether a line could be a row, if quotation marks meant nothing. Spreadsheets may leave out
    /// a row's last empty cells, so a short line counts too if it has a number in a required column.
    fn fits(&self, line: &str) -> bool {
        let cells = Vec::from_iter(line.split(self.delimiter));
        let is_number = |cell: &str| as_number(cell.trim()).is_some();
        let has_required = self.required.iter().all(|&place| place < cells.len());
        cells.len() >= self.width
            || (has_required && self.required.iter().any(|&place| is_number(cells[place])))
    }
}
