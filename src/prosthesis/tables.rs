//! Electrodes and their amplitudes, from CSV files.

use std::collections::HashMap;

use glam::{Vec2, vec2};

use super::Implant;
use super::implant::{MAX_ELECTRODES, REACH_UM};
use super::nearest::Nearest;
use crate::files::{FileError, Row, Source, Table, require_unique, suggestion};

/// What spreadsheets and people call a row that sums up a table, in several languages.
const SUMMARY_WORDS: &str = "total totals subtotal sum mean average avg median min max minimum \
    maximum count stdev summe gesamt gesamtergebnis ergebnis mittelwert somme moyenne suma soma \
    somma promedio media totale totaal gemiddelde";

impl Implant {
    /// Reads the columns `electrode,x_um,y_um`, and `return` if there is one.
    pub fn read(source: &Source) -> Result<Self, FileError> {
        let table = source.table(&["electrode", "x_um", "y_um"], &["return"])?;
        if table.rows().len() > MAX_ELECTRODES {
            return Err(source.error(format!("is past the limit of {MAX_ELECTRODES} electrodes")));
        }
        let mut names = Vec::new();
        let mut positions_um = Vec::new();
        let mut returns = Vec::new();
        for (index, row) in table.rows().enumerate() {
            if row.flag("return")? == Some(true) {
                returns.push(index);
            }
            let name = row.required("electrode", row.text("electrode"))?;
            if is_summary(name) {
                let problem = format!("the row {name} sums up the others, and is no electrode");
                return Err(row.error(format!("{problem}; remove it")));
            }
            names.push(name.to_owned());
            positions_um.push(vec2(coordinate_um(&row, "x_um")?, coordinate_um(&row, "y_um")?));
        }
        if names.len() < returns.len() + 2 {
            return Err(source.error(
                "has fewer than two electrodes that stimulate; for one, use a grid of 1 by 1",
            ));
        }
        require_unique("electrodes", names.iter().map(|name| name.to_ascii_uppercase()))
            .map_err(|problem| source.error(problem))?;
        let pitch_um = median_gap_um(&table, &positions_um)?;
        Ok(Self { names, positions_um, pitch_um, returns })
    }

    /// Reads the columns `electrode,amplitude`. Electrodes that the file leaves out are off.
    pub fn read_amplitudes(&self, source: &Source) -> Result<Vec<f32>, FileError> {
        let table = source.table(&["electrode", "amplitude"], &[])?;
        if table.rows().len() == 0 {
            return Err(source.error("has no rows; list at least one electrode"));
        }
        let upper_names = self.names.iter().map(|name| name.to_ascii_uppercase());
        let indices: HashMap<String, usize> = upper_names.zip(0..).collect();
        let mut amplitudes = vec![None; self.names.len()];
        for row in table.rows() {
            let name = row.required("electrode", row.text("electrode"))?;
            let Some(&index) = indices.get(&name.to_ascii_uppercase()) else {
                return Err(row.error(self.no_such_electrode(name)));
            };
            let amplitude =
                row.required("amplitude", row.number_within("amplitude", -1e6..=1e6)?)?;
            if amplitudes[index].is_some() {
                return Err(row.error(format!("{name} is listed twice; keep one")));
            }
            amplitudes[index] = Some(amplitude as f32);
        }
        Ok(amplitudes.into_iter().map(Option::unwrap_or_default).collect())
    }

    fn no_such_electrode(&self, name: &str) -> String {
        let first = &self.names[0];
        let last = &self.names[self.names.len() - 1];
        let hint = suggestion(name, self.names.iter().map(String::as_str));
        format!("this implant has no electrode {name:?}; they run from {first} to {last}{hint}")
    }
}

fn coordinate_um(row: &Row, column: &str) -> Result<f32, FileError> {
    let number = row.number_within(column, -REACH_UM..=REACH_UM)?;
    Ok(row.required(column, number)? as f32)
}

/// Whether a row's name is one like "Total" or "Grand total:". The row's numbers cannot tell: the
/// fourth corner of a square may be the sum of the other three.
fn is_summary(name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_alphanumeric());
    words.any(|word| SUMMARY_WORDS.split(' ').any(|known| word.eq_ignore_ascii_case(known)))
}

/// The median distance from each of the table's electrodes to its nearest neighbour.
fn median_gap_um(table: &Table, positions_um: &[Vec2]) -> Result<f32, FileError> {
    let electrodes = Nearest::new(positions_um);
    let mut gaps_um = Vec::new();
    for (row, &at_um) in table.rows().zip(positions_um) {
        let gap_um = electrodes.gap_um(at_um).expect("there are two electrodes");
        if gap_um < 1.0 {
            let problem = "another electrode is less than 1 um away; give the places in microns";
            return Err(row.error(problem));
        }
        gaps_um.push(gap_um);
    }
    gaps_um.sort_by(f32::total_cmp);
    Ok(gaps_um[gaps_um.len() / 2])
}
