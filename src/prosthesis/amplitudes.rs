//! Amplitudes from a CSV file.

use std::collections::HashMap;

use super::Implant;
use crate::files::{FileError, Source, suggestion};

impl Implant {
    /// Reads the columns `electrode,amplitude`. Electrodes that the file leaves out are off.
    pub fn read_amplitudes(&self, source: &Source) -> Result<Vec<f32>, FileError> {
        let table = source.table(&["electrode", "amplitude"], &[])?;
        if table.rows().len() == 0 {
            return Err(source.error("has no rows; list at least one electrode"));
        }
        let mut amplitudes = vec![None; self.names.len()];
        let indices: HashMap<_, _> =
            self.names.iter().map(|name| name.to_ascii_uppercase()).zip(0_usize..).collect();
        for row in table.rows() {
            let name = row.required("electrode", row.text("electrode"))?;
            let index = *indices.get(&name.to_ascii_uppercase()).ok_or_else(|| {
                let (first, last) = (&self.names[0], &self.names[self.names.len() - 1]);
                let hint = suggestion(name, self.names.iter().map(String::as_str));
                row.error(format!(
                    "this implant has no electrode {name:?}; they run from {first} to {last}{hint}"
                ))
            })?;
            let amplitude =
                row.required("amplitude", row.number_within("amplitude", -1e6..=1e6)?)?;
            if amplitudes[index].replace(amplitude as f32).is_some() {
                return Err(row.error(format!("{name} is listed twice; keep one")));
            }
        }
        Ok(amplitudes.into_iter().map(Option::unwrap_or_default).collect())
    }
}
