//! Pictures for people to look at: maps, the pipeline's stages, and message cards.

mod card;
pub(crate) mod figure;
mod floors;
mod map;
mod plan;
mod sheet;
mod signs;
mod stages;
mod still;
mod trail;

pub use card::{Options, card};
pub use figure::{caption, first_missing_glyph};
pub use map::Map;
pub use sheet::Sheet;
pub use signs::sign_cards;
pub use stages::{Album, stage_pictures};
pub use still::{MAX_STILL_PX, Still, Vantage};
pub use trail::Trail;
