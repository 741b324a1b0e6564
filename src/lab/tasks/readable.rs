//! What fits on a card.

use crate::files::require_within;
use crate::lab::pictures::first_missing_glyph;

/// A card in a headset holds this many characters at a size that can be read.
const MAX_CHARACTERS: f64 = 700.0;
/// A card holds this many lines.
const MAX_LINES: f64 = 20.0;

/// Refuses text that a participant could not read on a card.
pub(crate) fn require_readable(text: &str) -> Result<(), String> {
    require_within("the number of characters", text.chars().count() as f64, 0.0..=MAX_CHARACTERS)?;
    require_within("the number of lines", text.lines().count() as f64, 0.0..=MAX_LINES)?;
    match first_missing_glyph(text) {
        Some(letter) => Err(format!(
            "the headset's font has no {letter:?}; it covers Latin, Greek and Cyrillic"
        )),
        None => Ok(()),
    }
}
