//! The measuring of a walk, apart from any record of it.

use super::warnings::Warnings;
use crate::lab::record::measures::{InStreet, Stops, Tally, Track};
use crate::lab::record::{Event, FrameRow, Outcome, Summary, Timings};
use crate::world::scenario::{Course, Street};
use crate::world::{Lookout, Moment};

/// All that the measures of a walk are computed from.
pub struct Meter {
    /// The percepts so far.
    pub timings: Timings,
    /// The walk as it stands.
    pub(in crate::lab) moment: Moment,
    /// What has happened in the world.
    pub(in crate::lab) events: Vec<Event>,
    track: Track,
    traffic_rows: u64,
    warnings: Warnings,
}

impl Meter {
    /// A meter that has yet to observe the start signal's moment.
    pub(in crate::lab) fn new(moment: Moment) -> Self {
        Self {
            timings: Timings::default(),
            moment,
            events: Vec::new(),
            track: Track::default(),
            traffic_rows: 0,
            warnings: Warnings::default(),
        }
    }

    /// Takes in what the world did in a display frame, and returns the events that are new.
    pub(in crate::lab) fn observe(&mut self, moment: Moment, street: &Street) -> &[Event] {
        let earlier = self.events.len();
        self.events.extend(moment.happenings.iter().map(|happening| Event::of(happening, street)));
        self.traffic_rows += moment.sightings.len() as u64;
        self.track.extend_to(moment.time_s, moment.position_m, moment.eye);
        self.moment = moment;
        &self.events[earlier..]
    }

    /// Takes in a percept that is shown now.
    pub(in crate::lab) fn shown(&mut self, row: &FrameRow, lookout: &Lookout) {
        if let Some(anchors_m) = &row.anchors_m {
            self.warnings.judge(lookout, anchors_m, row.time_s, self.moment.time_s);
        }
        self.timings.add(row);
    }

    /// Adds every measure to a trial's row. `has_natural_vision` says that the street itself was
    /// seen from the start to the end.
    pub(in crate::lab) fn summarise(
        &self,
        listed: Summary,
        outcome: Outcome,
        course: &Course,
        has_natural_vision: bool,
    ) -> Summary {
        let street = InStreet {
            course,
            moment: &self.moment,
            track: &self.track,
            stops: Stops::of(&self.track),
            has_natural_vision,
            traffic_rows: self.traffic_rows,
            shown_counts: self.warnings.counts(),
        };
        let tally = Tally {
            outcome,
            time_s: self.moment.time_s,
            events: &self.events,
            timings: &self.timings,
            street: Some(&street),
        };
        tally.summarise(listed)
    }
}
