//! From recorded trials to the numbers of a paper. `report` puts them on a page.

mod absences;
mod acuity;
mod apparatus;
pub mod bids;
mod confounds;
mod dataset;
mod display;
pub mod effects;
mod extremes;
mod findings;
pub mod fixations;
mod ids;
mod levels;
mod measure;
mod model;
mod names;
pub mod outcomes;
mod rank_tests;
mod recognition;
pub mod report;
mod request;
mod results;
pub mod search;
mod selection;
pub mod stats;
mod summaries;
mod tidy;
mod trial;
mod unused;
mod values;
mod walks;
mod whole;

pub use absences::Absence;
pub use acuity::{AcuityAnalysis, AcuitySummary};
pub use dataset::{Dataset, Options};
pub use findings::{DecisiveTrial, Finding};
pub use measure::{Measure, PerMeasure};
pub use model::{Coefficient, Contrast, Fitted, Model, PAPERS_METHOD};
pub use rank_tests::{RankTests, RepetitionTest};
pub use recognition::{NO_ANSWER, RecognitionSummary};
pub use request::{Output, Request};
pub use results::{Analysis, LastRepetition, MissingValue, WithoutWalks};
pub use selection::Exclusion;
pub use summaries::{ConditionSummary, FurtherMeasures, ItemSummary};
pub use trial::Trial;
pub use values::Values;
pub use walks::Walk;
pub use whole::{Pilot, Report};

#[cfg(test)]
mod tests;
