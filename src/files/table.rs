//! CSV as spreadsheets save it.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use csv::StringRecord;
use serde::Serialize;

use super::{FileError, Source, suggestion};

/// The named columns of a CSV file, without its title and empty rows.
pub struct Table<'a> {
    source: &'a Source,
    places: HashMap<&'a str, usize>,
    records: Vec<StringRecord>,
    /// Whether some cell can only be a number with a decimal comma.
    has_decimal_comma: bool,
}

/// One row of a [`Table`]. An empty cell, a missing column, and "NA" for a number read as `None`.
pub struct Row<'a> {
    table: &'a Table<'a>,
    record: &'a StringRecord,
}

impl Source {
    /// Finds the header row that has all `required` columns, in any order and letter case. Cells
    /// may be separated by commas, semicolons or tabs: whichever gives that header.
    pub fn table<'a>(
        &'a self,
        required: &[&'a str],
        optional: &[&'a str],
    ) -> Result<Table<'a>, FileError> {
        let titles =
            |record: &StringRecord| Vec::from_iter(record.iter().map(super::plain_keyword));
        let mut likeliest = (required.to_vec(), Vec::new());
        for delimiter in *b",;\t" {
            let mut reader = csv::ReaderBuilder::new();
            reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
            let mut records =
                reader.from_reader(self.text.as_bytes()).into_records().map_while(Result::ok);
            for header in records.by_ref().take(MAX_TITLE_ROWS).map(|record| titles(&record)) {
                let missing = Vec::from_iter(
                    required
                        .iter()
                        .copied()
                        .filter(|name| !header.iter().any(|title| title == name)),
                );
                if missing.len() < likeliest.0.len() {
                    likeliest = (missing, header);
                }
                if likeliest.0.is_empty() {
                    break;
                }
            }
            if likeliest.0.is_empty() {
                // Tables that were pasted together repeat their header.
                let is_data = |record: &StringRecord| {
                    record.iter().any(|cell| !cell.is_empty()) && titles(record) != likeliest.1
                };
                return Table::new(
                    self,
                    &likeliest.1,
                    &[required, optional].concat(),
                    records.filter(is_data).collect(),
                );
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
}

const MAX_TITLE_ROWS: usize = 100;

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
        // A quotation mark that is never closed would take in the rest of the file.
        let is_open = source.text.matches('"').count() % 2 == 1;
        if let Some(row) = table
            .rows()
            .find(|row| is_open && row.record.iter().any(|cell| cell.contains(['\n', '\r'])))
        {
            return Err(row.error("a quotation mark is left open; close or remove it"));
        }
        Ok(table)
    }

    /// The rows, in the file's order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.records.iter().map(|record| Row { table: self, record })
    }
}

/// Whether `mark` stands where it could separate thousands.
fn groups_thousands(cell: &str, mark: char) -> bool {
    cell.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(whole, rest)| {
        rest.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0')
    })
}

impl Row<'_> {
    /// A problem with this row.
    pub fn error(&self, problem: impl std::fmt::Display) -> FileError {
        self.table.source.error(format!(
            "line {}: {problem}",
            self.record.position().map_or(0, csv::Position::line)
        ))
    }

    /// The error for a cell that is not what is `wanted`.
    pub fn unusable(&self, column: &str, wanted: impl std::fmt::Display) -> FileError {
        self.error(format!("{column} is {:?}; use {wanted}", self.text(column).unwrap_or_default()))
    }

    /// Insists on a value that was read from `column`.
    pub fn required<T>(&self, column: &str, value: Option<T>) -> Result<T, FileError> {
        value.ok_or_else(|| self.error(format!("{column} is empty; fill it in, or remove the row")))
    }

    /// A cell, without the apostrophe of [`as_text_cell`].
    pub fn text(&self, column: &str) -> Option<&str> {
        let cell =
            self.record.get(*self.table.places.get(column)?).filter(|cell| !cell.is_empty())?;
        Some(cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell))
    }

    fn value(&self, column: &str) -> Option<&str> {
        self.text(column)
            .filter(|cell| !["na", "n/a"].iter().any(|none| cell.eq_ignore_ascii_case(none)))
    }

    /// A number with a decimal point or a decimal comma.
    pub fn number_within(
        &self,
        column: &str,
        range: RangeInclusive<f64>,
    ) -> Result<Option<f64>, FileError> {
        let Some(cell) = self.value(column) else { return Ok(None) };
        // "1,250" is a decimal only in a file of decimal commas, and "1.250" only in another.
        if groups_thousands(cell, if self.table.has_decimal_comma { '.' } else { ',' }) {
            return Err(self.error(format!("{column} is {cell:?}, which may be a decimal or thousands; write all decimals with a point")));
        }
        let number = cell.replace(',', ".").parse().ok().filter(|number| range.contains(number));
        number.map(Some).ok_or_else(|| {
            self.unusable(
                column,
                format_args!("a number from {} to {}", range.start(), range.end()),
            )
        })
    }

    /// A whole number.
    pub fn whole(
        &self,
        column: &str,
        range: RangeInclusive<u32>,
    ) -> Result<Option<u32>, FileError> {
        match self.number_within(column, f64::from(*range.start())..=f64::from(*range.end()))? {
            Some(number) if number.fract() != 0.0 => Err(self.unusable(column, "a whole number")),
            number => Ok(number.map(|number| number as u32)),
        }
    }

    /// True or false.
    pub fn flag(&self, column: &str) -> Result<Option<bool>, FileError> {
        match self.value(column).map(str::to_lowercase).as_deref() {
            None => Ok(None),
            // A spreadsheet saves them in its own language.
            Some(
                "true" | "yes" | "1" | "wahr" | "vrai" | "verdadero" | "vero" | "waar"
                | "verdadeiro",
            ) => Ok(Some(true)),
            Some("false" | "no" | "0" | "falsch" | "faux" | "falso" | "onwaar") => Ok(Some(false)),
            Some(_) => Err(self.unusable(column, "true or false")),
        }
    }
}

fn is_formula(text: &str) -> bool {
    text.trim_start().starts_with(['=', '+', '-', '@'])
}

/// Text for a CSV cell, with an apostrophe in front if a spreadsheet would run it as a formula.
pub fn as_text_cell(text: &str) -> String {
    if is_formula(text) { format!("'{text}") } else { text.to_owned() }
}

/// Whole CSV lines for `rows`, without a header.
pub fn csv_bytes<T: Serialize>(rows: impl IntoIterator<Item = T>) -> Vec<u8> {
    write_csv(rows, false)
}

/// The header line for rows of this type: the names of its fields.
pub fn csv_header<T: Serialize + Default>() -> Vec<u8> {
    let lines = write_csv([T::default()], true);
    lines.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default().to_vec()
}

/// A header and `rows`.
pub fn csv_table<'a, T: Serialize + Default + 'a>(
    rows: impl IntoIterator<Item = &'a T>,
) -> Vec<u8> {
    [csv_header::<T>(), csv_bytes(rows)].concat()
}

fn write_csv<T: Serialize>(rows: impl IntoIterator<Item = T>, has_header: bool) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().has_headers(has_header).from_writer(Vec::new());
    for row in rows {
        writer.serialize(row).expect("our rows are flat and of one length");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}

/// Rounds a number for a file that people will read.
pub fn rounded(value: impl Into<f64>, decimals: i32) -> f64 {
    // Adding zero turns -0 into 0.
    (value.into() * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals) + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(String, f64)>, FileError> {
        let source = Source { origin: "a.csv".into(), text: text.into() };
        let table = source.table(&["name", "value"], &[])?;
        table
            .rows()
            .map(|row| {
                Ok((
                    row.text("name").unwrap().into(),
                    row.number_within("value", 0.0..=2000.0)?.unwrap(),
                ))
            })
            .collect()
    }

    #[test]
    fn spreadsheet_forms_give_the_clean_result() {
        for text in [
            "name,value\nA,0.5\nB,1.25\n",
            "My data;;\r\n;;\r\nValue;note;NAME\r\n0,5;x;A\r\n;;\r\n1,250;;B\r\n",
            "name\tvalue\n A \t 0.5\n\nB\t1.25",
        ] {
            assert_eq!(read(text).unwrap(), [("A".into(), 0.5), ("B".into(), 1.25)], "{text}");
        }
    }

    #[test]
    fn ambiguous_commas_and_open_quotes_are_refused_with_their_line() {
        for text in [
            "name,value\nA,0,5\n",
            "name;value\nA;1,250\n",
            "name;value\nA;1.250\nB;0,5",
            "name,value,note\nA,1,\"so\nB,2,\n",
        ] {
            assert!(read(text).unwrap_err().problem.starts_with("line 2"), "{text}");
        }
    }

    #[test]
    fn formulas_stay_text() {
        assert_eq!(as_text_cell("=1+1"), "'=1+1");
        assert_eq!(as_text_cell("bin 2"), "bin 2");
    }
}
