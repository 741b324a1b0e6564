//! Holding the numbers in users' files to the ranges that their types state.
//!
//! A field states its range once, as `#[garde(range(min = .., max = ..))]`. The JSON Schema takes
//! it from the same attribute.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde_json::Value;

use super::finite::require_finite;

/// Finds a value that is out of its field's range, or is NaN or infinite. The error names the key
/// as a file spells it, the value and the limit: `camera.size_px is 9; use at least 32`.
pub(crate) fn check_ranges<T>(file: &T) -> Result<(), String>
where
    T: garde::Validate<Context = ()> + Serialize,
{
    // NaN is neither below nor above a limit, so garde lets it pass.
    require_finite(file)?;
    let Err(report) = file.validate() else { return Ok(()) };
    let (path, error) = report.iter().next().expect("a failed check has an error");
    let contents = serde_json::json!(file);
    let (key, found) = follow(&contents, &path.to_string());
    let advice = advice(error.message());
    match found.as_f64() {
        Some(number) => Err(format!("{key} is {}; {advice}", as_typed(number))),
        None => Err(format!("{key}: {advice}")),
    }
}

/// Checks a number whose range no field can state: a flag, or one whose limit is another value.
/// The error names the key, the value and the range.
pub(crate) fn require_within(
    key: &str,
    found: f64,
    range: RangeInclusive<f64>,
) -> Result<(), String> {
    if range.contains(&found) {
        return Ok(());
    }
    let found = as_typed(found);
    let from = as_typed(*range.start());
    let to = as_typed(*range.end());
    Err(format!("{key} is {found}; use a value from {from} to {to}"))
}

/// Turns garde's words for what is wrong into what would work.
fn advice(message: &str) -> String {
    if let Some(min) = message.strip_prefix("lower than ") {
        format!("use at least {min}")
    } else if let Some(max) = message.strip_prefix("greater than ") {
        format!("use at most {max}")
    } else {
        message.to_owned()
    }
}

/// Follows garde's path through a file's JSON, and gives the file's own key with its value.
///
/// The two differ. garde's `model[0].tone.gain` is the file's `model.smooth.tone.sigmoid.gain`,
/// and a part that is flattened into its parent has no key at all.
fn follow<'a>(file: &'a Value, path: &str) -> (String, &'a Value) {
    let mut key = String::new();
    let mut value = file;
    let mut parts = path.split(['.', '[', ']']).filter(|part| !part.is_empty()).peekable();
    while let Some(part) = parts.next() {
        let index = part.parse::<usize>().ok();
        if let Some(item) = index.and_then(|index| value.get(index)) {
            key += &format!("[{part}]");
            value = item;
            continue;
        }
        if let Some((variant, settings)) = only_entry(value) {
            let is_tuple_variant = index.is_some() && parts.peek() != Some(&variant);
            let is_struct_variant = variant != part && settings.get(part).is_some();
            if is_tuple_variant || is_struct_variant {
                key += &format!(".{variant}");
                value = settings;
            }
        }
        if let Some(field) = value.get(part) {
            key += &format!(".{part}");
            value = field;
        } else if index.is_none() && parts.peek().is_none() {
            // The field is left out of the file, or renamed in it.
            key += &format!(".{part}");
        }
    }
    (key.trim_start_matches('.').to_owned(), value)
}

/// The key and value of an object that has just one, as `{"keyword": settings}` does.
fn only_entry(value: &Value) -> Option<(&str, &Value)> {
    let entries = value.as_object().filter(|entries| entries.len() == 1)?;
    entries.iter().next().map(|(key, value)| (key.as_str(), value))
}

/// A number as it was typed. What went into a 32-bit float reads best as one.
fn as_typed(number: f64) -> String {
    let is_single = f64::from(number as f32) == number && number.fract() != 0.0;
    if is_single { (number as f32).to_string() } else { number.to_string() }
}

#[cfg(test)]
mod tests {
    use garde::Validate;
    use schemars::JsonSchema;
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Default, Serialize, Deserialize, JsonSchema, Validate)]
    #[serde(default)]
    struct Street {
        #[garde(range(min = 0.0, max = 0.7))]
        share: f32,
        #[garde(range(min = 1, max = 9))]
        lamps: Option<u32>,
        #[garde(inner(range(min = -5.0, max = 5.0)))]
        corner_m: [f64; 2],
        #[garde(dive)]
        things: Vec<Thing>,
        #[garde(dive)]
        kerb: Option<Size>,
        #[garde(dive)]
        #[serde(flatten)]
        size: Size,
    }

    #[derive(Default, Serialize, Deserialize, JsonSchema, Validate)]
    #[serde(default)]
    struct Size {
        #[garde(range(min = 0.0, max = 3.0))]
        width_m: f32,
    }

    #[derive(Serialize, Deserialize, JsonSchema, Validate)]
    #[serde(rename_all = "snake_case")]
    enum Thing {
        Pole,
        Wall(#[garde(dive)] Size),
        Ball(#[garde(range(max = 2.0))] f32),
        Steps(#[garde(inner(range(max = 20)))] Vec<u32>),
        Tree {
            #[garde(range(min = 0.1))]
            height_m: f32,
        },
    }

    fn check(street: Value) -> Result<(), String> {
        check_ranges(&serde_json::from_value::<Street>(street).unwrap())
    }

    #[test]
    fn the_limits_themselves_and_absent_values_pass() {
        let things = json!(["pole", {"tree": {"height_m": 0.1}}]);
        assert_eq!(check(json!({"share": 0.7, "corner_m": [-5, 5], "things": things})), Ok(()));
    }

    #[test]
    fn an_error_names_the_files_key_the_value_as_typed_and_the_limit() {
        let cases = [
            (json!({"share": 0.8}), "share is 0.8; use at most 0.7"),
            (json!({"lamps": 0}), "lamps is 0; use at least 1"),
            (json!({"corner_m": [0, -5.1]}), "corner_m[1] is -5.1; use at least -5"),
            (json!({"kerb": {"width_m": 4}}), "kerb.width_m is 4; use at most 3"),
            (json!({"width_m": 4}), "width_m is 4; use at most 3"),
            (
                json!({"things": ["pole", {"wall": {"width_m": 3.3}}]}),
                "things[1].wall.width_m is 3.3; use at most 3",
            ),
            (json!({"things": [{"ball": 2.1}]}), "things[0].ball is 2.1; use at most 2"),
            (json!({"things": [{"steps": [1, 21]}]}), "things[0].steps[1] is 21; use at most 20"),
            (
                json!({"things": [{"tree": {"height_m": 0}}]}),
                "things[0].tree.height_m is 0; use at least 0.1",
            ),
        ];
        for (street, expected) in cases {
            assert_eq!(check(street), Err(expected.into()));
        }
    }

    #[test]
    fn nan_and_infinity_are_refused_by_name() {
        let street =
            Street { things: vec![Thing::Tree { height_m: f32::NAN }], ..Street::default() };
        let problem = check_ranges(&street).unwrap_err();
        assert!(
            problem.starts_with("things[0].") && problem.contains("height_m is NaN"),
            "{problem}"
        );
        assert_eq!(check(json!({"share": 1e39})), Err("share is inf; use a finite number".into()));
    }

    #[test]
    fn the_schema_has_the_same_ranges() {
        let schema = schemars::schema_for!(Street).to_value();
        assert_eq!(schema["properties"]["share"]["maximum"], 0.7);
        assert_eq!(schema["properties"]["lamps"]["minimum"], 1);
        assert_eq!(schema["properties"]["corner_m"]["items"]["minimum"], -5.0);
    }
}
