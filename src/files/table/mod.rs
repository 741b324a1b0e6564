//! CSV as spreadsheets save it.

mod quotes;
mod row;
mod write;

use std::collections::HashMap;
use std::path::Path;

use csv::StringRecord;
use quotes::RowShape;
pub use row::Row;
use row::groups_thousands;
pub use write::{as_text_cell, csv_bytes, csv_header, csv_table, rounded};

use super::{FileError, Source, plain_keyword, suggestion};

/// The header is looked for among this many rows.
const MAX_TITLE_ROWS: usize = 100;

/// The named columns of a CSV file, without its title and empty rows.
pub struct Table<'a> {
    source: &'a Source,
    places: HashMap<&'a str, usize>,
    records: Vec<StringRecord>,
    /// Whether some cell can only be a number with a decimal comma.
    has_decimal_comma: bool,
}

impl Source {
    /// Finds the header row that has all `required` columns, in any order and letter case. Cells
    /// may be separated by commas, semicolons or tabs: whichever gives that header.
    pub fn table<'a>(
        &'a self,
        required: &[&'a str],
        optional: &[&'a str],
    ) -> Result<Table<'a>, FileError> {
        let mut likeliest = (required.to_vec(), Vec::new());
        for delimiter in *b",;\t" {
            let mut reader = csv::ReaderBuilder::new();
            reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
            let records =
                reader.from_reader(self.text.as_bytes()).into_records().map_while(Result::ok);
            let mut records = records.enumerate();
            while let Some((..MAX_TITLE_ROWS, record)) = records.next() {
                let header = titles(&record);
                let place = |name: &str| header.iter().position(|title| title == name);
                let mut missing = required.to_vec();
                missing.retain(|name| place(name).is_none());
                if missing.is_empty() {
                    let shape = RowShape {
                        delimiter: delimiter.into(),
                        width: header.len(),
                        required: required.iter().filter_map(|name| place(name)).collect(),
                    };
                    let mut rows = vec![record];
                    rows.extend(records.map(|(_, record)| record));
                    self.require_whole_rows(&rows, &shape)?;
                    // Tables that were pasted together repeat their header.
                    rows.retain(|row| {
                        row.iter().any(|cell| !cell.is_empty()) && titles(row) != header
                    });
                    return Table::new(self, &header, &[required, optional].concat(), rows);
                }
                if missing.len() < likeliest.0.len() {
                    likeliest = (missing, header);
                }
            }
        }
        let (missing, header) = likeliest;
        let hint = suggestion(
            missing[0],
            header
                .iter()
                .map(String::as_str)
                .filter(|title| !required.contains(title) && !optional.contains(title)),
        );
        let hint = hint.replace("did you mean", "is it misspelt as");
        Err(self.error(format!(
            "has no header row with the columns {}: it lacks {}{hint}",
            required.join(","),
            missing.join(", ")
        )))
    }

    fn require_whole_rows(
        &self,
        records: &[StringRecord],
        shape: &RowShape,
    ) -> Result<(), FileError> {
        let ends = records.iter().skip(1).map(first_byte).chain([self.text.len()]);
        for (record, end) in records.iter().zip(ends) {
            let typed = &self.text[first_byte(record)..end];
            if typed.contains('"') {
                shape.check(record, typed).map_err(|problem| self.error_at(record, problem))?;
            }
        }
        Ok(())
    }

    /// A problem with the line on which a record begins, as a text editor counts lines.
    fn error_at(&self, record: &StringRecord, problem: impl std::fmt::Display) -> FileError {
        // The parser takes the line ends before a record for part of it.
        let from_record = self.text[first_byte(record)..].trim_start_matches(['\r', '\n']);
        let before = &self.text[..self.text.len() - from_record.len()];
        let line = 1 + before.replace("\r\n", "\n").matches(['\r', '\n']).count();
        self.error(format!("line {line}: {problem}"))
    }
}

fn first_byte(record: &StringRecord) -> usize {
    record.position().map_or(0, |position| position.byte() as usize)
}

fn titles(record: &StringRecord) -> Vec<String> {
    record.iter().map(plain_keyword).collect()
}

/// Refuses a workbook, which is a ZIP archive or, from Excel before 2007, a compound file.
pub(super) fn refuse_workbook(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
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

impl<'a> Table<'a> {
    fn new(
        source: &'a Source,
        header: &[String],
        columns: &[&'a str],
        records: Vec<StringRecord>,
    ) -> Result<Self, FileError> {
        let mut places = HashMap::new();
        for (place, title) in header.iter().enumerate() {
            if columns
                .iter()
                .find(|&name| name == title)
                .is_some_and(|&name| places.insert(name, place).is_some())
            {
                return Err(source.error(format!("has two columns called {title}; keep one")));
            }
        }
        // Other columns are passed over, but a misspelt one must not be.
        let absent = columns.iter().filter(|name| !places.contains_key(*name) && name.len() > 4);
        let others = header.iter().filter(|title| !columns.contains(&title.as_str()));
        if let Some((name, title)) = itertools::iproduct!(absent, others)
            .find(|(name, title)| strsim::damerau_levenshtein(name, title) == 1)
        {
            return Err(source.error(format!(
                "has a column called {title}; did you mean `{name}`? If not, rename it"
            )));
        }
        let cells = records
            .iter()
            .flat_map(|record| places.values().filter_map(|&place| record.get(place)));
        let has_decimal_comma = cells
            .filter(|cell| cell.contains(',') && !groups_thousands(cell, ','))
            .any(|cell| cell.replace(',', ".").parse::<f64>().is_ok());
        let table = Self { source, places, records, has_decimal_comma };
        if let Some(row) = table
            .rows()
            .find(|row| row.record.iter().skip(header.len()).any(|cell| !cell.is_empty()))
        {
            return Err(row.error("it has more cells than the header; write decimals with a point"));
        }
        Ok(table)
    }

    /// The rows, in the file's order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.records.iter().map(|record| Row { table: self, record })
    }
}

#[cfg(test)]
mod tests;
