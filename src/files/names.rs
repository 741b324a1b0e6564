//! Names that users misspell or repeat.

use std::collections::HashSet;

/// Names that are less alike than this, by Jaro and Winkler's measure, are not suggested.
const MIN_LIKENESS: f64 = 0.8;

/// ``"; did you mean `x`?"`` if one of `known` is close to `found`, and otherwise nothing.
pub(crate) fn suggestion<'a>(found: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let likeness = |name: &str| strsim::jaro_winkler(&found.to_lowercase(), &name.to_lowercase());
    // Letter case only breaks ties.
    let rank = |name: &str| (likeness(name).to_bits(), strsim::jaro(found, name).to_bits());
    match known.into_iter().max_by_key(|name| rank(name)) {
        Some(name) if likeness(name) > MIN_LIKENESS => format!("; did you mean `{name}`?"),
        _ => String::new(),
    }
}

/// Checks that names are neither empty nor repeated. `things` says what they name.
pub(crate) fn require_unique(
    things: &str,
    names: impl IntoIterator<Item = String>,
) -> Result<(), String> {
    let mut seen = HashSet::new();
    for name in names {
        if name.trim().is_empty() {
            return Err(format!("a name is empty; {things} need one"));
        }
        if seen.contains(&name) {
            return Err(format!("two {things} are called {name:?}; each needs its own name"));
        }
        seen.insert(name);
    }
    Ok(())
}
