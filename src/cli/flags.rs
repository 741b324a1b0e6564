//! Reading and checking the values of flags.

use std::ops::RangeInclusive;
use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::files::{Choice, choices, is_picture, keyword, require_within};

/// Reads one of the keywords of a library's enum. The help and the completions list them, each
/// with its doc comment.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: JsonSchema + DeserializeOwned + Clone + Send + Sync + 'static,
{
    let possible_value = |choice: Choice<T>| {
        // clap wants names that last as long as the program.
        let word: &'static str = choice.word.leak();
        match choice.description {
            Some(text) => PossibleValue::new(word).help(text.trim_end_matches('.').to_owned()),
            None => PossibleValue::new(word),
        }
    };
    PossibleValuesParser::new(choices::<T>().into_iter().map(possible_value))
        .try_map(|word| keyword::<Value, T>(Value::from(word)))
}

/// Reads two numbers with a comma between them.
pub fn pair(text: &str) -> Result<[f64; 2], &'static str> {
    if let Some((first, second)) = text.split_once(',')
        && let Ok(first) = first.trim().parse()
        && let Ok(second) = second.trim().parse()
    {
        return Ok([first, second]);
    }
    Err("give two numbers with a comma between them, such as -5,5")
}

/// Refuses a flag's value if it is out of range, or NaN.
pub fn check_flag(flag: &str, found: f64, range: RangeInclusive<f64>) -> anyhow::Result<()> {
    require_within(flag, found, range).map_err(anyhow::Error::msg)
}

/// Refuses a file to which no picture can be written.
pub fn check_picture_name(path: &Path) -> anyhow::Result<()> {
    anyhow::ensure!(
        is_picture(path),
        "{} is not named like a picture; end it in .png, .jpg, .tif, .webp or .bmp",
        path.display()
    );
    Ok(())
}
