//! A whole study: its file, its folder of results, and each participant's visit.

mod acuity;
mod displays;
mod enrolment;
mod factors;
mod folder;
mod live;
mod materials;
mod pace;
mod plans;
mod protocol;
mod questionnaire;
mod records;
mod rules;
mod schema;
mod searching;
mod signs;
mod simulation;
mod staircase_folder;
mod steps;
mod tables;
mod visit;
mod visit_file;
mod warnings;

pub use enrolment::{Enrolment, MAX_PARTICIPANTS};
pub use factors::{
    Aspect, CONDITION_FACTOR, ConditionChange, DisplayKind, Factor, FactorLevels, Level, MAX_CELLS,
    PlannedContrast,
};
pub use materials::Materials;
pub use pace::Pace;
pub use protocol::{BUNDLED, Protocol};
pub use questionnaire::{Item, Questionnaire};
pub use records::{Person, Rating, Records};
pub use schema::{Asked, MARGIN, Margins, Occasion, Shared, Study};
pub use simulation::{SimulatedVisit, Simulation};
pub use staircase_folder::StaircaseFolder;
pub use visit::{Due, Visit, VisitError};
pub use visit_file::{NoteKind, Status};

// The parts of `Records` that the tasks define.
pub use crate::lab::tasks::PlannedTrial;
pub use crate::lab::tasks::recognition::{Recognised, Verdict};

#[cfg(test)]
pub(crate) mod tests;
