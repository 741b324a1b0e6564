//! Names as they stand in sentences.

use itertools::Itertools;

/// A sentence names at most so many trials. The report's tables have them all.
const MOST_NAMED: usize = 12;

/// The first of some names, and how many follow.
pub(super) fn first_few(names: &[String]) -> String {
    let named = names.iter().take(MOST_NAMED).join(", ");
    match names.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

/// The text with a capital first letter.
pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
