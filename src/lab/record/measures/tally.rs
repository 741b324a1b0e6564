//! What the measures are computed from.

use crate::lab::record::{Outcome, Timings};
use crate::world::Moment;
use crate::world::scenario::Course;

/// A trial at its end.
pub(crate) struct Tally<'a> {
    pub outcome: Outcome,
    pub course: &'a Course,
    /// The walk as it stood when the trial ended.
    pub moment: &'a Moment,
    pub timings: &'a Timings,
    /// A condition that selects no obstacles has no such counts.
    pub shown_counts: Option<ShownCounts>,
}

/// How steadily and how early a condition showed the obstacles that it selected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ShownCounts {
    /// How often the set of shown obstacles changed.
    pub changes: u32,
    /// The obstacles that came onto a collision course with the walker.
    pub on_course: u32,
    /// The obstacles on a collision course that were shown in time.
    pub shown_in_time: u32,
}
