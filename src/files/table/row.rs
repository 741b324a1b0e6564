//! The cells of one row, as text, numbers and truth values.

use std::ops::RangeInclusive;

use csv::StringRecord;

use super::Table;
use super::write::is_formula;
use crate::files::FileError;

/// What programs and people write for a missing value. A spreadsheet's other errors, such as
/// `#DIV/0!`, are not here: they mark a broken formula.
const EMPTY_SPELLINGS: [&[&str]; 4] = [
    // R, pandas, NumPy, MATLAB, Julia and databases.
    &["NA", "<NA>", "NaN", "-NaN", "None", "null", "nil", "missing", "<missing>", "\\N"],
    // Spreadsheets in English, German, Spanish and Italian, and Dutch.
    &["#N/A", "#NA", "#NULL!", "#NV", "#N/D", "#N/B"],
    // SAS, Stata and eye trackers.
    &["."],
    // People.
    &["N/A", "N.A.", "-", "--", "---", "\u{2013}", "\u{2014}", "?"],
];

/// One row of a [`Table`]. An empty cell and a missing column read as `None`.
pub struct Row<'a> {
    pub(super) table: &'a Table<'a>,
    pub(super) record: &'a StringRecord,
}

fn spells_empty(cell: &str) -> bool {
    EMPTY_SPELLINGS.iter().copied().flatten().any(|spelling| cell.eq_ignore_ascii_case(spelling))
}

/// Whether `mark` stands where it could separate thousands.
pub(super) fn groups_thousands(cell: &str, mark: char) -> bool {
    cell.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(whole, rest)| {
        rest.len() == 3 && (1..=3).contains(&whole.len()) && !whole.starts_with('0')
    })
}

impl Row<'_> {
    /// A problem with this row.
    pub fn error(&self, problem: impl std::fmt::Display) -> FileError {
        self.table.source.error_at(self.record, problem)
    }

    /// The error for a cell that is not what is `wanted`.
    pub fn unusable(&self, column: &str, wanted: impl std::fmt::Display) -> FileError {
        self.error(format!("{column} is {:?}; use {wanted}", self.text(column).unwrap_or_default()))
    }

    /// Insists on a value that was read from `column`.
    pub fn required<T>(&self, column: &str, value: Option<T>) -> Result<T, FileError> {
        value.ok_or_else(|| {
            let spelling = self.text(column).map_or(String::new(), |cell| format!(" ({cell})"));
            self.error(format!("{column} is empty{spelling}; fill it in, or remove the row"))
        })
    }

    /// A cell as it was typed, without the apostrophe of [`as_text_cell`](super::as_text_cell).
    /// "NA" is kept, since it may be someone's initials.
    pub fn text(&self, column: &str) -> Option<&str> {
        let cell =
            self.record.get(*self.table.places.get(column)?).filter(|cell| !cell.is_empty())?;
        Some(cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell))
    }

    /// A cell that cannot be a name, such as a number or a hash. It is `None` if it is empty, or
    /// holds one of the usual spellings of that: NA, NaN, null, a dash and so on.
    pub fn value(&self, column: &str) -> Option<&str> {
        self.text(column).filter(|cell| !spells_empty(cell))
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
