//! Path length, path deviation and latency, summed up as a trial runs.

use glam::DVec2;

use super::FrameRow;
use crate::world::scenario::Route;

/// Headsets refresh at 72 Hz or more, so a longer period than this means that something is wrong.
pub const SLOW_DISPLAY_MS: f64 = 15.0;

/// How far a walk strayed from one route.
#[derive(Debug, Clone, Copy, Default)]
pub struct Deviation {
    integral_m2: f64,
    latest_m: f64,
    /// The largest distance so far.
    pub max_m: f64,
}

/// Measures a walk against the route to every goal, since it is not yet known which will be reached.
#[derive(Debug, Clone)]
pub struct Odometer {
    at_m: DVec2,
    /// The distance walked.
    pub length_m: f64,
    /// One for each route.
    pub deviations: Vec<Deviation>,
}

impl Odometer {
    /// A walk that begins at `start_m`.
    pub fn new(start_m: DVec2, routes: &[Route]) -> Self {
        let starting = |route: &Route| {
            let distance_m = route.distance_m(start_m);
            Deviation { integral_m2: 0.0, latest_m: distance_m, max_m: distance_m }
        };
        Self { at_m: start_m, length_m: 0.0, deviations: routes.iter().map(starting).collect() }
    }

    /// Adds a short, straight step.
    pub fn step_to(&mut self, to_m: DVec2, routes: &[Route]) {
        let step_m = self.at_m.distance(to_m);
        (self.at_m, self.length_m) = (to_m, self.length_m + step_m);
        for (deviation, route) in self.deviations.iter_mut().zip(routes) {
            let distance_m = route.distance_m(to_m);
            deviation.integral_m2 += step_m * deviation.latest_m.midpoint(distance_m);
            (deviation.latest_m, deviation.max_m) = (distance_m, deviation.max_m.max(distance_m));
        }
    }

    /// The mean deviation from one route, over the distance walked. Without a step there is none.
    pub fn mean_deviation_m(&self, route: usize) -> Option<f64> {
        (self.length_m > 0.0).then(|| self.deviations[route].integral_m2 / self.length_m)
    }
}

/// The latencies of the percepts that were shown, and the count of those that were not.
#[derive(Debug, Clone, Default)]
pub struct Timings {
    next_frame: u64,
    /// In the order in which they were shown.
    pub latencies_ms: Vec<f64>,
    /// The share of electrodes that each had on, if there is an implant.
    pub active_shares: Vec<f64>,
    /// Frame numbers that were skipped.
    pub dropped_frames: u64,
    /// Percepts that were not ready when the display delay was over.
    pub late_frames: u64,
    /// When the last of those was captured.
    pub last_late_s: Option<f64>,
    /// Percepts that the flash limiter changed.
    pub flash_limited_frames: u64,
    /// When the last of those was captured.
    pub last_limited_s: Option<f64>,
    /// When the first percept after the last gap was captured.
    pub last_drop_s: Option<f64>,
    /// The time from one refresh of the headset's display to the next, if there is a headset.
    pub display_period_s: Option<f64>,
    /// Refreshes of that display for which no new frame was submitted.
    pub missed_frames: u64,
    /// When the last of those was.
    pub last_missed_s: Option<f64>,
}

impl Timings {
    /// Adds a percept that was shown.
    pub fn add(&mut self, row: &FrameRow) {
        self.dropped_frames += row.frame.saturating_sub(self.next_frame);
        self.last_drop_s = (row.frame > self.next_frame).then_some(row.time_s).or(self.last_drop_s);
        self.flash_limited_frames += u64::from(row.flash_limited);
        self.last_limited_s = row.flash_limited.then_some(row.time_s).or(self.last_limited_s);
        self.late_frames += u64::from(row.late);
        self.last_late_s = row.late.then_some(row.time_s).or(self.last_late_s);
        self.next_frame = row.frame + 1;
        self.latencies_ms.push(row.latency_ms);
        self.active_shares.extend(row.active_share);
    }

    /// Adds a headset's frame, to be shown at `time_s` and `elapsed_s` after the one before.
    pub fn add_display_frame(&mut self, time_s: f64, elapsed_s: f64, period_s: f64) {
        // A runtime that halves the frame rate says so only by a longer period. The shortest is the
        // display's own, so the frames in between count as missed.
        let period_s = self.display_period_s.map_or(period_s, |least_s| least_s.min(period_s));
        self.display_period_s = Some(period_s);
        let missed = ((elapsed_s / period_s).round() as u64).saturating_sub(1);
        if missed > 0 {
            self.missed_frames += missed;
            self.last_missed_s = Some(time_s);
        }
    }

    /// Makes `frame` the next one that is expected, after a change of condition.
    pub fn expect(&mut self, frame: u64) {
        self.next_frame = frame;
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec2;

    use super::*;
    use crate::frame::quantile;

    fn walk(points_m: impl IntoIterator<Item = DVec2>) -> Odometer {
        let routes = [Route { points_m: vec![DVec2::ZERO, dvec2(0.0, -10.0)] }];
        let mut points_m = points_m.into_iter();
        let mut odometer = Odometer::new(points_m.next().unwrap(), &routes);
        points_m.for_each(|point_m| odometer.step_to(point_m, &routes));
        odometer
    }

    #[test]
    fn a_walk_one_metre_beside_a_straight_route_deviates_by_one_metre() {
        let odometer = walk((0..=100).map(|step| dvec2(1.0, f64::from(step) * -0.1)));
        assert!((odometer.mean_deviation_m(0).unwrap() - 1.0).abs() < 1e-9);
        assert!((odometer.length_m - 10.0).abs() < 1e-9);
    }

    #[test]
    fn standing_still_does_not_dilute_the_deviation() {
        let standing = std::iter::repeat_n(DVec2::ZERO, 1000);
        assert_eq!(walk(standing.clone()).mean_deviation_m(0), None);
        // 2 m outward at a mean of 1 m, and 6 m alongside at 2 m.
        let odometer = walk(standing.chain([dvec2(2.0, 0.0), dvec2(2.0, -6.0)]));
        assert_eq!(
            (odometer.mean_deviation_m(0), odometer.deviations[0].max_m),
            (Some(14.0 / 8.0), 2.0)
        );
    }

    #[test]
    fn a_frame_that_comes_three_refreshes_after_the_last_has_missed_two() {
        let mut timings = Timings::default();
        for (time_s, refreshes) in [(1.0, 1.02), (2.0, 2.97), (3.0, 0.98)] {
            timings.add_display_frame(time_s, refreshes / 90.0, 1.0 / 90.0);
        }
        assert_eq!((timings.missed_frames, timings.last_missed_s), (2, Some(2.0)));
        timings.add_display_frame(4.0, 1.0 / 45.0, 1.0 / 45.0);
        assert_eq!(timings.missed_frames, 3, "at half the rate, every second refresh is missed");
    }

    #[test]
    fn skipped_frame_numbers_are_dropped_frames() {
        let mut timings = Timings::default();
        for (frame, latency_ms) in [(1, 40.0), (2, 10.0), (5, 20.0), (6, 30.0)] {
            timings.add(&FrameRow { frame, latency_ms, ..FrameRow::default() });
        }
        assert_eq!(timings.dropped_frames, 3);
        assert_eq!(quantile(&timings.latencies_ms, 0.5), Some(25.0));
        assert!((quantile(&timings.latencies_ms, 0.95).unwrap() - 38.5).abs() < 1e-9);
    }
}
