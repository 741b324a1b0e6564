//! A trial's values in the measures that the analysis takes from the table of measures.

use serde::Serialize;
use serde_json::Value;

use crate::files::{FileError, Row};
use crate::lab::record::measures::{Definition, Kind, MEASURES, Role};

/// The likelihood of a count costs time and memory in proportion to the count.
const MAX_MODELLED_COUNT: u32 = 10_000;
/// No street is so large, so a deviation beyond this is a slip of the keyboard.
const MAX_DEVIATION_M: f64 = 3000.0;
pub(super) const MAX_AMOUNT: f64 = 1e6;

/// The measures in which conditions are compared, in the order of their columns.
pub(super) fn modelled() -> impl Iterator<Item = &'static Definition> + Clone {
    MEASURES.iter().filter(|measure| matches!(measure.role, Role::Modelled { .. }))
}

/// The measures that are described but not tested, in the order of their columns.
pub(super) fn described() -> impl Iterator<Item = &'static Definition> + Clone {
    MEASURES.iter().filter(|measure| measure.role == Role::Described)
}

/// The cells of some measures in one trial. In JSON the keys are their columns.
#[derive(Debug, Clone, PartialEq)]
pub struct Values(Vec<(&'static Definition, Option<f64>)>);

impl Values {
    pub(super) fn read(
        row: &Row,
        measures: impl Iterator<Item = &'static Definition>,
    ) -> Result<Self, FileError> {
        let cells = measures.map(|measure| Ok((measure, read_cell(row, measure)?)));
        Ok(Self(cells.collect::<Result<_, FileError>>()?))
    }

    /// The value in a column, unless its cell is empty.
    pub fn get(&self, column: &str) -> Option<f64> {
        self.0.iter().find(|(measure, _)| measure.column == column)?.1
    }
}

fn read_cell(row: &Row, measure: &Definition) -> Result<Option<f64>, FileError> {
    let column = measure.column;
    let count = |most| Ok(row.whole(column, 0..=most)?.map(f64::from));
    match (measure.kind, measure.role) {
        (Kind::Count, Role::Modelled { .. }) => count(MAX_MODELLED_COUNT),
        (Kind::Count, _) => count(u32::MAX),
        _ if column == "path_deviation_mean_m" => row.number_within(column, 0.0..=MAX_DEVIATION_M),
        (Kind::Amount, _) => row.number_within(column, 0.0..=MAX_AMOUNT),
    }
}

impl Serialize for Values {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|&(measure, value)| {
            let cell = match measure.kind {
                Kind::Count => Value::from(value.map(|count| count as u32)),
                Kind::Amount => Value::from(value),
            };
            (measure.column, cell)
        }))
    }
}
