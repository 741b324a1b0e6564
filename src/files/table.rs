//! CSV as spreadsheets save it.

use serde::Serialize;

use super::{FileError, Source};

/// The named columns of a CSV file, without its title and empty rows.
pub struct Table<'a, const COLUMNS: usize> {
    source: &'a Source,
    /// Each row's line number, and its cells in the order that was asked for.
    pub rows: Vec<(u64, [String; COLUMNS])>,
}

impl Source {
    /// Finds the header row that has all of `columns`, in any order and letter case. Cells may be
    /// separated by commas, semicolons or tabs: whichever gives that header.
    pub fn table<const COLUMNS: usize>(
        &self,
        columns: [&str; COLUMNS],
    ) -> Result<Table<'_, COLUMNS>, FileError> {
        for delimiter in *b",;\t" {
            let mut records = csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .has_headers(false)
                .flexible(true)
                .trim(csv::Trim::All)
                .from_reader(self.text.as_bytes())
                .into_records()
                .map_while(Result::ok);
            let count = |record: &csv::StringRecord, name: &str| {
                record.iter().filter(|cell| cell.eq_ignore_ascii_case(name)).count()
            };
            let Some(header) = records.find(|row| columns.iter().all(|name| count(row, name) > 0))
            else {
                continue;
            };
            if let Some(name) = columns.iter().find(|name| count(&header, name) > 1) {
                return Err(self.error(format!("has two columns called {name}; keep one")));
            }
            let places =
                columns.map(|name| header.iter().position(|cell| cell.eq_ignore_ascii_case(name)));
            let mut rows = Vec::new();
            for record in records.filter(|record| record.iter().any(|cell| !cell.is_empty())) {
                let line = record.position().map_or(0, csv::Position::line);
                if record.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                    return Err(self.error(format!(
                        "line {line} has more cells than the header; write decimals with a point"
                    )));
                }
                let cell = |place: Option<usize>| record.get(place?).map(str::to_owned);
                rows.push((line, places.map(|place| cell(place).unwrap_or_default())));
            }
            return Ok(Table { source: self, rows });
        }
        Err(self.error(format!("has no header row with the columns {}", columns.join(","))))
    }
}

impl<const COLUMNS: usize> Table<'_, COLUMNS> {
    /// Reads a cell as a finite number with a decimal point or a decimal comma.
    pub fn number(&self, line: u64, cell: &str) -> Result<f64, FileError> {
        let groups_thousands = cell.split_once(',').is_some_and(|(whole, rest)| {
            rest.len() == 3 && !whole.trim_start_matches(['-', '+']).starts_with('0')
        });
        // "1,250" is a decimal only if another cell shows that this file uses decimal commas.
        if groups_thousands && !self.has_plain_decimal_comma() {
            return Err(self.source.error(format!(
                "line {line}: {cell:?} may be a decimal or thousands; write it with a point"
            )));
        }
        let number = cell.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| {
            self.source.error(format!("line {line}: found {cell:?}; use a number such as 0.5"))
        })
    }

    fn has_plain_decimal_comma(&self) -> bool {
        let mut halves = self.rows.iter().flat_map(|row| &row.1).filter_map(|c| c.split_once(','));
        halves.any(|(whole, rest)| {
            whole.parse::<i64>().is_ok_and(|whole| whole == 0 || rest.len() != 3)
                && rest.parse::<u64>().is_ok()
        })
    }
}

/// Text for a CSV cell, with an apostrophe in front if a spreadsheet would run it as a formula.
pub fn as_text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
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
        let table = source.table(["name", "value"])?;
        let rows = table.rows.iter();
        rows.map(|(line, [name, value])| Ok((name.clone(), table.number(*line, value)?))).collect()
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
    fn ambiguous_commas_are_refused_with_their_line() {
        for text in ["name,value\nA,0,5\n", "name;value\nA;1,250\n"] {
            assert!(read(text).unwrap_err().problem.starts_with("line 2"), "{text}");
        }
    }

    #[test]
    fn formulas_stay_text() {
        assert_eq!(as_text_cell("=1+1"), "'=1+1");
        assert_eq!(as_text_cell("bin 2"), "bin 2");
    }
}
