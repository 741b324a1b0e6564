//! A whole study: its file, its counterbalanced schedule, and each participant's visit.

mod folder;
mod plan;
mod questionnaire;
mod recognition;
mod records;
mod resolve;
mod schema;
mod simulation;
mod steps;
mod tables;
mod validate;
mod visit;

pub use folder::Enrolment;
pub use plan::{MAX_PARTICIPANTS, PlannedTrial};
pub use questionnaire::{Answer, Item, Questionnaire};
pub use recognition::{Recognised, Recognition, Stimulus, UNSEEN, Verdict};
pub use records::{Person, Rating, Records};
pub use resolve::{BUNDLED, Materials, Protocol};
pub use schema::{MARGIN, Margins, Study};
pub use simulation::SimulatedVisit;
pub use steps::{Prompt, Reply, Step};
pub use visit::{NoteKind, Stage, Status, Visit};

#[cfg(test)]
mod tests;
