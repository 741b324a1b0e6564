//! What an agent perceives, and what is known of its walk.

use glam::UVec2;
use image::{DynamicImage, RgbImage};

use super::setting::{Extra, Setting};
use crate::frame::{Attitude, DepthImage, pointing};
use crate::inference::{InferenceError, SMOOTH, resized};
use crate::lab::record::EventKind;
use crate::lab::trial::Meter;
use crate::pipeline::{FAR_M, Stages};
use crate::vision::nearest;
use crate::world::Moment;
use crate::world::scenario::Course;

/// What each metre that is gained toward the goal earns.
const REWARD_PER_M: f64 = 1.0;
/// What each collision, trip or fall costs.
const MISHAP_COST: f64 = 1.0;
const ARRIVAL_REWARD: f64 = 5.0;

/// What an agent perceives. Every picture is a square of the setting's `observation_px`.
#[derive(Debug, Clone)]
pub struct Observation {
    /// What the window shows: grey if that is only phosphenes, and otherwise RGB.
    pub percept: DynamicImage,
    /// What it would show under each of the setting's other conditions.
    pub other_percepts: Vec<DynamicImage>,
    /// The sine and cosine of the goal's bearing from the head, or zeros without a cue.
    pub goal: [f32; 2],
    /// Whether something is against the body.
    pub is_touching: bool,
    /// The camera's picture for that percept, if it is observed.
    pub camera: Option<RgbImage>,
    /// The camera's depth for that percept, up to [`FAR_M`], if it is observed.
    pub depth_m: Option<DepthImage>,
    /// The amplitudes of that percept, if they are observed.
    pub amplitudes: Option<Vec<f32>>,
}

impl Observation {
    pub(super) fn new(
        setting: &Setting,
        stages: &Stages,
        other_percepts: Vec<DynamicImage>,
        now: &Moment,
    ) -> Result<Self, InferenceError> {
        let size_px = UVec2::splat(setting.observation_px);
        let observes = |extra| setting.extras.contains(&extra);
        let percept = setting.condition.plain_picture(&stages.percept);
        let frame = stages.taken();
        let camera =
            observes(Extra::Camera).then(|| resized(&frame.colour.clone().into(), size_px, SMOOTH));
        let depth_m = frame.depth_m.as_ref().filter(|_| observes(Extra::DepthM));
        Ok(Self {
            percept: resized(&percept, size_px, SMOOTH)?,
            other_percepts,
            goal: pointing(setting.settings.has_goal_cue().then_some(now.goal_bearing_deg)),
            is_touching: now.feels_something(),
            camera: camera.transpose()?.map(DynamicImage::into_rgb8),
            depth_m: depth_m.and_then(|depth_m| bounded(depth_m, size_px)),
            amplitudes: stages.amplitudes.as_ref().filter(|_| observes(Extra::Amplitudes)).cloned(),
        })
    }
}

fn bounded(depth_m: &DepthImage, size_px: UVec2) -> Option<DepthImage> {
    let distances_m = nearest(depth_m, depth_m.dimensions().into(), size_px);
    let distances_m = distances_m.into_iter().map(|distance_m| distance_m.min(FAR_M));
    DepthImage::from_raw(size_px.x, size_px.y, distances_m.collect())
}

/// The walk so far, as only the simulator knows it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Status {
    /// The episode's seed.
    pub seed: u64,
    /// The time since the start signal.
    pub time_s: f64,
    /// The body's centre (x, z).
    pub position_m: [f64; 2],
    /// The height of the floor under the body.
    pub floor_m: f64,
    /// Where the head points.
    pub head: Attitude,
    /// The way that is left: to the nearest point of an optimal path, and along that to its goal.
    pub remaining_m: f64,
    /// The distance walked so far.
    pub path_length_m: f64,
    /// The collisions so far.
    pub collisions: u32,
    /// The trips so far.
    pub trips: u32,
    /// The falls so far.
    pub falls: u32,
}

impl Status {
    pub(super) fn new(seed: u64, meter: &Meter, course: &Course) -> Self {
        let now = &meter.moment;
        let count = |kind| meter.events.iter().filter(|event| event.event == kind).count() as u32;
        Self {
            seed,
            time_s: now.time_s,
            position_m: now.position_m.to_array(),
            floor_m: now.floor_m,
            head: Attitude::of(now.eye.rotation),
            remaining_m: course.remaining_m(now.position_m, now.floor_m, 0.0),
            path_length_m: now.walked_m,
            collisions: count(EventKind::Collision),
            trips: count(EventKind::Trip),
            falls: count(EventKind::Fall),
        }
    }

    /// The usual reward for what was done since `before`.
    pub(super) fn reward_since(&self, before: &Self, has_arrived: bool) -> f64 {
        let gained_m = before.remaining_m - self.remaining_m;
        let mishaps = self.mishaps() - before.mishaps();
        let for_arriving = if has_arrived { ARRIVAL_REWARD } else { 0.0 };
        REWARD_PER_M * gained_m - MISHAP_COST * f64::from(mishaps) + for_arriving
    }

    fn mishaps(&self) -> u32 {
        self.collisions + self.trips + self.falls
    }
}
