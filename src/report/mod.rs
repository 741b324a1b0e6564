//! Pictures for people: maps, pipeline stages and messages.

mod card;
mod figure;
mod map;
mod stages;

pub use card::{Options, card};
pub use figure::{caption, first_missing_glyph};
pub use map::Map;
pub use stages::{Album, stage_pictures};
