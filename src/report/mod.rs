//! Pictures for people: maps, pipeline stages and messages.

mod figure;
mod map;
mod stages;

pub use figure::card;
pub use map::Map;
pub use stages::{Album, stage_pictures};
