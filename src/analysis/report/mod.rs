//! The analysis as a page to read, with its plots.

mod chart;
mod page;
mod plots;
mod words;

pub use page::{Page, overview, sections};
pub use plots::power_curve;
pub use words::counted;
