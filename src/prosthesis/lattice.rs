//! Electrodes in rows and columns.

use garde::Validate;
use glam::vec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Implant;
use super::implant::{MAX_ELECTRODES, REACH_UM};
use crate::files::{check_ranges, require_within};

const MIN_PITCH_UM: f32 = 1.0;

/// A square grid of electrodes. Rows are lettered from the top as they are seen, and columns are
/// numbered from the left.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(deny_unknown_fields)]
pub struct Lattice {
    /// The number of electrodes across.
    #[garde(range(min = 1))]
    pub columns: u32,
    /// The number of electrodes down.
    #[garde(range(min = 1))]
    pub rows: u32,
    /// The distance between neighbouring electrodes.
    #[serde(default = "Lattice::default_pitch_um")]
    #[garde(range(min = MIN_PITCH_UM))]
    pub pitch_um: f32,
}

impl Lattice {
    pub(super) fn default_pitch_um() -> f32 {
        100.0
    }

    /// Refuses a grid that has too many electrodes, or is wider than the retina.
    pub(super) fn check_size(&self) -> Result<(), String> {
        check_ranges(self)?;
        let count = f64::from(self.columns) * f64::from(self.rows);
        require_within("the grid's number of electrodes", count, 1.0..=MAX_ELECTRODES as f64)?;
        let widest_um = 2.0 * REACH_UM / f64::from(self.columns.max(self.rows));
        require_within("pitch_um", self.pitch_um.into(), MIN_PITCH_UM.into()..=widest_um.floor())
    }

    /// The grid's electrodes, centred on the fovea.
    pub(super) fn implant(&self) -> Implant {
        let middle = vec2(self.columns as f32 - 1.0, self.rows as f32 - 1.0) / 2.0;
        let mut names = Vec::new();
        let mut positions_um = Vec::new();
        for (row, column) in itertools::iproduct!(0..self.rows, 0..self.columns) {
            names.push(format!("{}{}", row_letters(row), column + 1));
            positions_um.push((vec2(column as f32, row as f32) - middle) * self.pitch_um);
        }
        Implant { names, positions_um, pitch_um: self.pitch_um, returns: Vec::new() }
    }
}

/// A row's name: A to Z, and then AA.
fn row_letters(row: u32) -> String {
    let before = (row / 26).checked_sub(1).map_or(String::new(), row_letters);
    format!("{before}{}", char::from(b'A' + (row % 26) as u8))
}
