//! Colours as scenario files write them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An sRGB colour, written "#rrggbb".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(extend("pattern" = "^#[0-9a-fA-F]{6}$"))]
pub struct Colour(pub [u8; 3]);

/// A text that is not a colour.
#[derive(Debug, thiserror::Error)]
#[error("found the colour {0:?}; write it like \"#8a9b0c\"")]
pub struct ColourError(String);

impl Colour {
    /// The colour `0xrrggbb`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }

    /// The colour made darker by a factor below 1, or lighter by one above.
    pub fn shaded(self, factor: f32) -> Self {
        Self(self.0.map(|level| (f32::from(level) * factor) as u8))
    }
}

impl TryFrom<String> for Colour {
    type Error = ColourError;

    fn try_from(text: String) -> Result<Self, ColourError> {
        text.trim()
            .strip_prefix('#')
            .filter(|digits| digits.len() == 6 && !digits.starts_with('+'))
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .map(Self::hex)
            .ok_or(ColourError(text))
    }
}

impl From<Colour> for String {
    fn from(Colour([red, green, blue]): Colour) -> Self {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}
