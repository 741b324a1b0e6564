//! What is measured in a walk. `table.rs` has one row for each measure, and recording, modelling,
//! the report and the BIDS export all follow from that row.

mod definition;
mod table;
mod tally;

pub use definition::{Better, Definition, Kind, Role};
pub use table::{MEASURES, Summary};
pub(crate) use tally::{ShownCounts, Tally};
