//! `analyze`, without the command line.

use std::path::PathBuf;

use phosnav::analysis::effects::Columns;
use phosnav::analysis::{Options, Request};
use pyo3::prelude::*;

use crate::errors::{os_error, reading_error};
use crate::input::word;
use crate::release::released;

type Pairs = Vec<(String, String)>;
/// The participants' column, the factors, each measure with its kind, and the rows to leave out.
type NamedColumns = (String, Vec<String>, Pairs, Pairs);
/// The findings in words, `results.json`, and each file's path with its contents.
type Analysed = (String, String, Vec<(String, Vec<u8>)>);

#[pyfunction]
pub fn analyze(
    py: Python,
    input: PathBuf,
    out: Option<PathBuf>,
    study: Option<PathBuf>,
    simulated: bool,
    columns: Option<NamedColumns>,
    synonyms: Pairs,
) -> PyResult<Analysed> {
    let columns = columns.map(checked).transpose()?;
    let request = Request { input, options: Options { study, simulated }, columns, synonyms };
    released(py, || {
        let output = request.run().map_err(reading_error)?;
        if let Some(out) = out {
            request.write(&output, &out).map_err(os_error)?;
        }
        Ok((output.text, output.results.to_string(), output.files))
    })
}

fn checked((participant, factors, kinds, without): NamedColumns) -> PyResult<Columns> {
    let mut measures = Vec::new();
    for (column, kind) in kinds {
        let kind = word(&format!("the kind of {column}"), &kind)?;
        measures.push((column, kind));
    }
    Ok(Columns { participant, factors, measures, without })
}
