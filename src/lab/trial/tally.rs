//! From all that is known at a trial's end to its row of `trials.csv`.

use crate::files::rounded;
use crate::frame::quantile;
use crate::lab::record::{Outcome, Summary, Timings};
use crate::world::Moment;
use crate::world::scenario::Course;

/// A trial at its end.
pub(super) struct Tally<'a> {
    pub outcome: Outcome,
    pub course: &'a Course,
    pub moment: &'a Moment,
    pub timings: &'a Timings,
    /// The changes of the shown set, the obstacles that came onto the course, and those of them
    /// that were shown in time. A condition that selects nothing has none of these.
    pub shown_counts: Option<[u32; 3]>,
}

impl Tally<'_> {
    /// Fills in the row that the trial was listed with at its start.
    pub fn summarise(&self, listed: Summary) -> Summary {
        let Self { outcome, course, moment, timings, shown_counts } = *self;
        let optimal_path_m = course.routes[moment.goal.index].length_m();
        // The optimal path rounds corners in straight steps, so a walk can beat it by a hair.
        let path_efficiency = (optimal_path_m / moment.walked_m).min(1.0);
        let latency_ms = |share| quantile(&timings.latencies_ms, share).map(|ms| rounded(ms, 3));
        let active = &timings.active_shares;
        let active_mean = || rounded(active.iter().sum::<f64>() / active.len() as f64, 4);
        Summary {
            outcome,
            completion_time_s: outcome.is_finished().then(|| rounded(moment.time_s, 3)),
            collisions: Some(moment.contacts.collisions),
            path_deviation_mean_m: moment
                .goal
                .deviation_mean_m(moment.walked_m)
                .map(|m| rounded(m, 4)),
            path_deviation_max_m: Some(rounded(moment.goal.deviation_max_m, 4)),
            path_length_m: Some(rounded(moment.walked_m, 3)),
            optimal_path_m: Some(rounded(optimal_path_m, 3)),
            latency_median_ms: latency_ms(0.5),
            latency_p95_ms: latency_ms(0.95),
            dropped_frames: Some(timings.dropped_frames),
            flash_limited_frames: Some(timings.flash_limited_frames),
            late_frames: Some(timings.late_frames),
            active_share_mean: (!active.is_empty()).then(active_mean),
            active_share_max: active.iter().copied().reduce(f64::max),
            shown_changes: shown_counts.map(|counts| counts[0]),
            course_obstacles: shown_counts.map(|counts| counts[1]),
            course_obstacles_shown: shown_counts.map(|counts| counts[2]),
            duration_s: Some(rounded(moment.time_s, 3)),
            goal: Some(course.scenario().goal_name(moment.goal.index)),
            contact_time_s: Some(rounded(moment.contacts.contact_time_s, 3)),
            least_clearance_m: moment.contacts.least_clearance_m.map(|m| rounded(m, 3)),
            path_efficiency: (outcome == Outcome::Completed).then(|| rounded(path_efficiency, 4)),
            edge_pushes: Some(moment.contacts.edge_pushes),
            display_period_ms: timings.display_period_s.map(|s| rounded(1000.0 * s, 3)),
            missed_display_frames: timings.display_period_s.map(|_| timings.missed_frames),
            shown_frames: Some(timings.latencies_ms.len() as u64),
            ..listed
        }
    }
}
