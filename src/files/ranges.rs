//! Holding the numbers in users' files to the ranges that their types state.
//!
//! A field states its range once, as `#[garde(range(min = .., max = ..))]`. The JSON Schema takes
//! it from the same attribute.

use serde::Serialize;
use serde_json::Value;

/// Finds the first value that is out of range. The error names its key, the value and the limit.
pub fn check_ranges<T>(file: &T) -> Result<(), String>
where
    T: garde::Validate<Context = ()> + Serialize,
{
    let Err(report) = file.validate() else { return Ok(()) };
    let (path, error) = report.iter().next().expect("a failed check has an error");
    let key = path.to_string();
    let contents = serde_json::json!(file);
    Err(match value_at(&contents, &key).filter(|found| found.is_number()) {
        Some(found) => format!("{key} is {}, which is {error}", as_typed(found)),
        None => format!("{key}: {error}"),
    })
}

/// Follows a path such as `objects[3].width_m`. A path has an index where the file has the name
/// of a keyword's variant.
fn value_at<'a>(mut value: &'a Value, path: &str) -> Option<&'a Value> {
    for part in path.split(['.', '[', ']']).filter(|part| !part.is_empty()) {
        value = match (value, part.parse::<usize>()) {
            (Value::Array(items), Ok(index)) => items.get(index)?,
            (Value::Object(variant), Ok(_)) => variant.values().next()?,
            _ => value.get(part)?,
        };
    }
    Some(value)
}

/// What was typed into a 32-bit float reads best as one.
fn as_typed(number: &Value) -> String {
    let number = number.as_f64().unwrap_or(f64::NAN);
    let is_single = f64::from(number as f32) == number && number.fract() != 0.0;
    if is_single { (number as f32).to_string() } else { number.to_string() }
}
