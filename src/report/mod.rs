//! Things for people to look at: the analysis report, maps, pipeline stages and messages.

mod card;
mod chart;
mod figure;
mod map;
mod page;
mod plots;
mod sheet;
mod stages;
mod words;

pub use card::{Options, card};
pub use figure::{caption, first_missing_glyph};
pub use map::Map;
pub use page::{Page, overview, sections};
pub use plots::power_curve;
pub use sheet::Sheet;
pub use stages::{Album, stage_pictures};
pub use words::counted;
