//! One trial from its start signal to its end, the same with a window and without.

mod body;
mod contacts;
mod rig;
mod traffic;
mod walkers;
mod warnings;

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec2, Vec2, Vec3, dvec3};
pub use rig::{NECK_M, Rig};
pub use traffic::Traffic;
pub use walkers::{follow_percepts, follow_route};

use self::body::Body;
use self::contacts::Contacts;
use self::warnings::Warnings;
use crate::files::{FileError, Versioned, as_text_cell, rounded, write_atomically};
use crate::frame::quantile;
use crate::frame::{Attitude, Pose, Stamp, heading_deg_of, wrap_deg};
pub use crate::lab::pictures::Trail;
use crate::lab::record::{
    Begun, Equipment, Event, EventKind, FrameRow, Manifest, Odometer, Outcome, Placement, Recorder,
    Results, Sample, Settings, Slot, Stimulation, Summary, Timings, Walker,
};
use crate::pipeline::{Condition, Pipeline, Stages};
use crate::world::scenario::{BODY_RADIUS_M, Course};

/// The body moves in steps of at most this time, whatever the display's rate...
pub const TICK_S: f64 = 1.0 / 90.0;
/// ...and at most this distance, so that no contact or arrival falls between two of them.
const MAX_STEP_M: f64 = 0.02;

/// No two points of a street are further apart.
const WHOLE_STREET_M: f64 = 1e4;

/// A trial that is ready to run: every file has been read and checked.
#[derive(Debug, Clone)]
pub struct TrialSpec {
    /// The street and its routes.
    pub course: Arc<Course>,
    /// How it is seen.
    pub condition: Condition,
    /// The window, the body and the cues.
    pub settings: Settings,
    /// Who walks.
    pub walker: Walker,
    /// The seed of whatever is random.
    pub seed: u64,
    /// The seed of a simulated participant's traits, which they keep from trial to trial.
    pub participant_seed: u64,
    /// The folder to record into.
    pub results: Results,
    /// The trial's place there.
    pub placement: Placement,
}

impl TrialSpec {
    /// A fresh pipeline for its participant.
    pub fn pipeline(&self) -> anyhow::Result<Pipeline> {
        let (Placement::Next { participant, .. } | Placement::Planned(Slot { participant, .. })) =
            &self.placement;
        let pipeline =
            Pipeline::new(&self.condition, &self.settings.viewer(participant, self.seed))?;
        Ok(pipeline.limiting_flashes(self.settings.flash_limiter))
    }

    /// The eye at the start signal, measured from the body's feet.
    pub fn first_eye(&self) -> Pose {
        Pose {
            position_m: Vec3::Y * self.settings.eye_height_m as f32,
            rotation: Attitude::level(self.course.scenario().start.heading_deg as f32).rotation(),
        }
    }
}

/// What the walker does during one display frame. Directions are the street's.
#[derive(Debug, Clone, Copy, Default)]
pub struct Motion {
    /// Walking by stick or keys, as (x, z).
    pub velocity_mps: DVec2,
    /// Walking on foot, as (x, z).
    pub step_m: DVec2,
    /// The eye at the frame's end, measured from the body's feet.
    pub eye: Pose,
}

/// A trial that has ended, and is on disk.
#[derive(Debug, Clone)]
pub struct Finished {
    /// Its row of `trials.csv`.
    pub summary: Summary,
    /// Its folder.
    pub folder: PathBuf,
    /// Where the walker went.
    pub trail: Trail,
}

/// A running trial. If it is dropped, its rows stay on disk and it stays listed as interrupted.
pub struct Trial {
    /// What is being run.
    pub spec: TrialSpec,
    /// Where the walker has been.
    pub trail: Trail,
    /// The percepts so far.
    pub timings: Timings,
    /// Where the eye looks just now, if it is being followed.
    pub gaze_deg: Option<Vec2>,
    /// The objects that move.
    pub traffic: Traffic,
    warnings: Warnings,
    slot: Slot,
    summary: Summary,
    recorder: Recorder,
    /// Tells other programs that the trial is running.
    _running: std::fs::File,
    body: Body,
    contacts: Contacts,
    odometer: Odometer,
    eye_from_feet: Pose,
    time_s: f64,
    /// Whether the condition has been changed on the way.
    is_mixed: bool,
}

impl Trial {
    /// Makes the trial's folder and writes the start signal. `eye` is measured from the feet.
    pub fn start(spec: TrialSpec, equipment: Equipment, eye: Pose) -> Result<Self, FileError> {
        let (body, models) = (Body::new(&spec.course.street), &spec.course.street.models);
        let networks = spec.condition.sha256.values().zip(spec.condition.files.0.values());
        let files = models.files.values().map(|file| (&file.sha256, &file.bytes)).chain(networks);
        for (path, bytes) in files.map(|(sha256, bytes)| (spec.results.model_path(sha256), bytes)) {
            if !path.exists() {
                write_atomically(&path, bytes)?;
            }
        }
        let electrodes = equipment.electrodes.clone();
        let Begun { slot, summary, running } =
            spec.results.begin(&spec.placement, &spec.condition.name, |slot| Manifest {
                version: Manifest::VERSION,
                program_version: env!("CARGO_PKG_VERSION").into(),
                started_utc: jiff::Timestamp::now(),
                slot,
                walker: spec.walker,
                simulated: spec.walker != Walker::Human,
                seed: spec.seed,
                participant_seed: spec.participant_seed,
                settings: spec.settings.clone(),
                equipment,
                condition: spec.condition.clone(),
                scenario: spec.course.scenario().clone(),
                model_files: models.hashes(),
            })?;
        let trial = Self {
            recorder: Recorder::create(&spec.results.folder_of(&slot), &electrodes)?,
            _running: running,
            contacts: Contacts::default(),
            odometer: Odometer::new(body.position_m, &spec.course.routes),
            trail: Trail { points_m: vec![body.position_m], collisions_m: Vec::new() },
            timings: Timings::default(),
            gaze_deg: None,
            traffic: Traffic::new(&spec.course.street, spec.seed),
            warnings: Warnings::default(),
            eye_from_feet: eye,
            time_s: 0.0,
            is_mixed: false,
            spec,
            slot,
            summary,
            body,
        };
        trial.log(EventKind::Start, "");
        trial.sample();
        Ok(trial)
    }

    /// The time since the start signal, without pauses.
    pub fn time_s(&self) -> f64 {
        self.time_s
    }

    /// The body's centre (x, z).
    pub fn position_m(&self) -> DVec2 {
        self.body.position_m
    }

    /// Takes a pose that is measured from the body's feet into the street.
    pub fn street_from_feet(&self) -> Pose {
        let position_m =
            dvec3(self.body.position_m.x, self.body.floor_m, self.body.position_m.y).as_vec3();
        Pose { position_m, ..Pose::default() }
    }

    /// The eye in the street.
    pub fn eye(&self) -> Pose {
        self.street_from_feet() * self.eye_from_feet
    }

    /// The direction of the nearest goal, clockwise from the head's heading.
    pub fn goal_bearing_deg(&self) -> f64 {
        self.bearing_deg(self.spec.course.scenario().goals[self.nearest_goal()].position_m())
    }

    /// The direction of a place, clockwise from the head's heading.
    pub fn bearing_deg(&self, at_m: DVec2) -> f64 {
        let heading_deg = Attitude::of(self.eye_from_feet.rotation).heading_deg;
        wrap_deg(heading_deg_of(at_m - self.position_m()) - f64::from(heading_deg))
    }

    /// Each moving object's thing, and its place in the world.
    pub fn placements(&self) -> impl Iterator<Item = (usize, glam::Affine3A)> {
        self.traffic.placements(&self.spec.course.street, self.time_s)
    }

    /// The index of the goal whose edge is nearest, in a straight line.
    fn nearest_goal(&self) -> usize {
        let goals = &self.spec.course.scenario().goals;
        let distance_m = |goal: &usize| goals[*goal].distance_m(self.position_m());
        (0..goals.len()).min_by(|a, b| distance_m(a).total_cmp(&distance_m(b))).unwrap_or(0)
    }

    /// Moves on to `time_s`, or to the moment before then at which the trial ends by itself.
    pub fn advance(&mut self, time_s: f64, motion: &Motion) -> Option<Outcome> {
        let (from_s, limit_s) = (self.time_s, self.spec.settings.time_limit_s);
        let elapsed_s = (time_s.min(limit_s) - from_s).max(0.0);
        let wanted_m = motion.velocity_mps.clamp_length_max(self.spec.settings.speed_mps)
            * elapsed_s
            + motion.step_m;
        let steps =
            ((elapsed_s / TICK_S).max(wanted_m.length() / MAX_STEP_M) - 1e-6).ceil().max(1.0);
        self.eye_from_feet = motion.eye;
        let has_arrived = (1..=steps as u32).any(|step| {
            self.time_s = from_s + elapsed_s * f64::from(step) / steps;
            self.step(wanted_m / steps, elapsed_s / steps);
            self.spec.course.goal_reached(self.position_m()).is_some()
        });
        self.sample();
        if self.recorder.has_failed() {
            return Some(Outcome::Interrupted);
        }
        has_arrived
            .then_some(Outcome::Completed)
            .or((time_s >= limit_s).then_some(Outcome::Timeout))
    }

    fn step(&mut self, wanted_m: DVec2, duration_s: f64) {
        let course = &self.spec.course;
        for thing in self.traffic.trigger(self.time_s, self.body.position_m) {
            self.log(EventKind::Trigger, &course.street.things[thing].name);
        }
        let movers =
            self.traffic.near(&course.street, self.time_s, self.body.position_m, body::NEAR_M);
        let around = self.body.step(&course.street, wanted_m, duration_s, &movers);
        let onsets = self.contacts.add(&around, &course.obstacles, duration_s);
        for thing in onsets.collisions {
            self.trail.collisions_m.push(self.body.position_m);
            self.log(EventKind::Collision, &course.street.things[thing].name);
        }
        if onsets.pushes_edge {
            self.log(EventKind::Edge, "");
        }
        let at_m = self.body.position_m;
        self.odometer.step_to(at_m, &course.routes);
        self.trail.extend_to(at_m);
        self.measure_clearance();
    }

    /// Only what is nearer than anything so far needs to be looked for.
    fn measure_clearance(&mut self) {
        let reach_m = self.contacts.least_clearance_m.unwrap_or(WHOLE_STREET_M) + BODY_RADIUS_M;
        let nearest = self.nearest_thing(self.body.position_m, self.time_s, reach_m);
        if let Some((_, distance_m)) = nearest {
            self.contacts.note_clearance(distance_m - BODY_RADIUS_M);
        }
    }

    /// The thing, fixed or moving, that is nearest to a point at some moment, and its distance.
    fn nearest_thing(&self, point_m: DVec2, time_s: f64, reach_m: f64) -> Option<(usize, f64)> {
        let moving = self.traffic.near(&self.spec.course.street, time_s, point_m, reach_m);
        let moving = moving.into_iter().map(|(thing, offset_m)| (thing, offset_m.length()));
        moving.chain(self.body.nearest_thing(point_m, reach_m)).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn sample(&self) {
        self.recorder.sample(Sample::new(
            self.time_s,
            self.position_m(),
            self.eye(),
            self.goal_bearing_deg(),
            self.gaze_deg,
        ));
    }

    /// Records an event at the present time and place.
    pub fn log(&self, event: EventKind, detail: &str) {
        let [time_s, x_m, z_m] =
            [self.time_s, self.position_m().x, self.position_m().y].map(|value| rounded(value, 4));
        self.recorder.event(Event { time_s, event, detail: as_text_cell(detail), x_m, z_m });
    }

    /// Records the amplitudes of a frame that the pipeline has finished, whether or not it is shown.
    pub fn stimulated(&self, stages: &Stages) {
        // After a change of condition, the file's columns may belong to another implant.
        if let Some(amplitudes) = stages.amplitudes.as_ref().filter(|_| !self.is_mixed) {
            let Stamp { frame, time_s, .. } = stages.percept.stamp;
            self.recorder.stimulation(Stimulation {
                frame,
                time_s,
                amplitudes: amplitudes.clone(),
            });
        }
    }

    /// Records a percept that was submitted to the display `latency_s` after its pose was read.
    pub fn shown(&mut self, frame: FrameRow, latency_s: f64) {
        let row = FrameRow {
            time_s: rounded(frame.time_s, 4),
            latency_ms: rounded(latency_s * 1000.0, 3),
            ..frame
        };
        if row.flash_limited
            && self.timings.last_limited_s.is_none_or(|last_s| row.time_s - last_s > 1.0)
        {
            self.log(EventKind::FlashLimit, "");
        }
        row.anchors_m.as_ref().inspect(|anchors_m| self.judge(anchors_m, row.time_s));
        self.timings.add(&row);
        self.recorder.frame(row);
    }

    /// Notes a change of condition. The trial then belongs to none, and counts as practice.
    pub fn change_condition(&mut self, condition: Condition) -> Result<(), FileError> {
        self.log(EventKind::Condition, &condition.name);
        self.is_mixed = true;
        self.summary.condition = "mixed".into();
        self.summary.practice = true;
        self.timings.expect((self.time_s * condition.update_rate_hz) as u64);
        self.spec.condition = condition;
        self.spec.results.update(&self.slot, &self.summary)
    }

    /// Finishes with an outcome and its cause, or else as interrupted by an error, which it returns.
    pub fn end(self, ending: anyhow::Result<(Outcome, String)>) -> anyhow::Result<Finished> {
        match ending {
            Ok((outcome, cause)) => Ok(self.finish(outcome, &cause)?),
            Err(error) => {
                self.finish(Outcome::Interrupted, &format!("{error:#}"))?;
                Err(error)
            }
        }
    }

    /// Closes the files and writes the trial's row. If rows were lost, it counts as interrupted.
    fn finish(self, outcome: Outcome, cause: &str) -> Result<Finished, FileError> {
        let separator = if cause.is_empty() { "" } else { ": " };
        self.log(EventKind::End, &format!("{}{separator}{cause}", outcome.name()));
        let course = &self.spec.course;
        let goal = course.goal_reached(self.position_m()).unwrap_or_else(|| self.nearest_goal());
        let optimal_path_m = course.routes[goal].length_m();
        // The optimal path rounds corners in straight steps, so a walk can beat it by a hair.
        let path_efficiency = (optimal_path_m / self.odometer.length_m).min(1.0);
        let latency_ms =
            |share| quantile(&self.timings.latencies_ms, share).map(|ms| rounded(ms, 3));
        let [shown_changes, course_obstacles, course_obstacles_shown] =
            self.warnings.counts().map_or([None; 3], |counts| counts.map(Some));
        let active = &self.timings.active_shares;
        let summary = Summary {
            outcome,
            completion_time_s: outcome.is_finished().then(|| rounded(self.time_s, 3)),
            collisions: Some(self.trail.collisions_m.len() as u32),
            path_deviation_mean_m: self.odometer.mean_deviation_m(goal).map(|m| rounded(m, 4)),
            path_deviation_max_m: Some(rounded(self.odometer.deviations[goal].max_m, 4)),
            path_length_m: Some(rounded(self.odometer.length_m, 3)),
            optimal_path_m: Some(rounded(optimal_path_m, 3)),
            latency_median_ms: latency_ms(0.5),
            latency_p95_ms: latency_ms(0.95),
            dropped_frames: Some(self.timings.dropped_frames),
            flash_limited_frames: Some(self.timings.flash_limited_frames),
            late_frames: Some(self.timings.late_frames),
            active_share_mean: (!active.is_empty())
                .then(|| rounded(active.iter().sum::<f64>() / active.len() as f64, 4)),
            active_share_max: active.iter().copied().reduce(f64::max),
            shown_changes,
            course_obstacles,
            course_obstacles_shown,
            duration_s: Some(rounded(self.time_s, 3)),
            goal: Some(course.scenario().goal_name(goal)),
            contact_time_s: Some(rounded(self.contacts.contact_time_s, 3)),
            least_clearance_m: self.contacts.least_clearance_m.map(|m| rounded(m, 3)),
            path_efficiency: (outcome == Outcome::Completed).then(|| rounded(path_efficiency, 4)),
            edge_pushes: Some(self.contacts.edge_pushes),
            display_period_ms: self.timings.display_period_s.map(|s| rounded(1000.0 * s, 3)),
            missed_display_frames: self
                .timings
                .display_period_s
                .map(|_| self.timings.missed_frames),
            shown_frames: Some(self.timings.latencies_ms.len() as u64),
            ..self.summary
        };
        self.recorder.close().map_err(|error| FileError {
            problem: format!("{}; the trial is stopped, and listed as interrupted", error.problem),
            ..error
        })?;
        self.spec.results.update(&self.slot, &summary)?;
        Ok(Finished { summary, folder: self.spec.results.folder_of(&self.slot), trail: self.trail })
    }
}

#[cfg(test)]
mod tests;
