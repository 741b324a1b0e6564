//! Our own guidance: a steady choice of the obstacles that matter, and a ball on a planned way.
//!
//! It knows only the frames: their depth, the camera's pose and the goal's bearing. Places on the
//! ground are (x, z).

mod costs;
mod drawing;
mod goal;
mod plan;
mod priority;
mod roads;
mod surroundings;
mod tracks;

use anyhow::Context;
use glam::{Vec2, Vec3Swizzles};
use image::GrayImage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::costs::Costs;
use self::goal::GoalEstimate;
use self::plan::Planner;
use self::priority::{Chooser, Weights};
use self::surroundings::Surroundings;
use self::tracks::Tracker;
use super::{Crop, Perception, Selection, Sources, View};
use crate::files::require_within;
use crate::frame::{Attitude, Frame, ground_direction};

/// After a longer gap between frames, as when a replay jumps, it starts afresh.
const MAX_GAP_S: f64 = 2.0;
/// The walker's velocity is smoothed over this time.
const VELOCITY_S: f32 = 0.3;

/// The obstacles that matter as grey blocks, and a white ball on the way to the goal.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Guided {
    /// The most obstacles to show.
    pub k: u32,
    /// What an obstacle's priority, from 0 to 1, is made of.
    pub weights: Weights,
    /// An obstacle appears at this priority.
    pub show_from: f32,
    /// One that is shown counts this much higher, so it stays until it is clearly less important.
    pub hysteresis: f32,
    /// The room that the way keeps beside the body where it can.
    pub berth_m: f32,
    /// Whether the way leads to the goal. If not, it carries on as the walker is going.
    pub uses_goal: bool,
    /// The ball's diameter as the camera sees it, or 0 for no ball.
    pub ball_deg: f32,
    /// The brightness of obstacles, where the ball's is 1.
    pub obstacle_level: f32,
    /// The most of the crop's height that an obstacle covers, however near it is.
    pub obstacle_height: f32,
    /// Detections that score less are ignored.
    pub min_score: f32,
    /// What finds the objects and the ground.
    pub sources: Sources,
}

impl Default for Guided {
    fn default() -> Self {
        Self {
            k: 3,
            weights: Weights::default(),
            show_from: 0.4,
            hysteresis: 0.2,
            berth_m: 0.6,
            uses_goal: true,
            ball_deg: 6.3,
            obstacle_level: 0.45,
            obstacle_height: 0.3,
            min_score: 0.45,
            sources: Sources::default(),
        }
    }
}

impl Guided {
    pub(crate) fn validate(&self) -> Result<(), String> {
        require_within("k", self.k.into(), 0.0..=100.0)?;
        require_within("berth_m", self.berth_m.into(), 0.05..=1.5)?;
        require_within("ball_deg", self.ball_deg.into(), 0.0..=20.0)?;
        require_within("min_score", self.min_score.into(), 0.01..=1.0)?;
        let shares = [
            ("show_from", self.show_from),
            ("hysteresis", self.hysteresis),
            ("obstacle_level", self.obstacle_level),
            ("obstacle_height", self.obstacle_height),
        ];
        shares
            .into_iter()
            .try_for_each(|(key, share)| require_within(key, share.into(), 0.0..=1.0))?;
        self.weights.validate().and_then(|()| self.sources.validate())
    }
}

/// The walker, as the camera's poses tell it.
#[derive(Debug, Clone, Copy, Default)]
struct Walker {
    at_m: Vec2,
    velocity_mps: Vec2,
    /// The way that it is going, or else facing.
    course: Vec2,
}

/// Guidance, with all that it remembers of one walk.
pub struct Guide {
    /// Its settings.
    pub settings: Guided,
    last_time_s: Option<f64>,
    walker: Walker,
    surroundings: Surroundings,
    tracker: Tracker,
    goal: GoalEstimate,
    planner: Planner,
    chooser: Chooser,
}

impl Guide {
    /// Guidance that has seen nothing yet.
    pub fn new(settings: Guided) -> Self {
        Self {
            settings,
            last_time_s: None,
            walker: Walker::default(),
            surroundings: Surroundings::default(),
            tracker: Tracker::default(),
            goal: GoalEstimate::default(),
            planner: Planner::default(),
            chooser: Chooser::default(),
        }
    }

    /// Takes in a frame, and returns what is shown and its drawing.
    pub fn step(
        &mut self,
        frame: &Frame,
        seen: &Perception,
        crop: &Crop,
    ) -> anyhow::Result<(Selection, GrayImage)> {
        let (view, pose) = View::of(frame)
            .zip(frame.pose)
            .context("the guided scene needs frames with depth and a pose")?;
        let (time_s, at_m) = (frame.stamp.time_s, view.eye_m.xz());
        let elapsed_s = self
            .last_time_s
            .map(|last_s| time_s - last_s)
            .filter(|gap_s| *gap_s > 0.0 && *gap_s < MAX_GAP_S);
        let elapsed_s = elapsed_s.unwrap_or_else(|| {
            *self = Self {
                walker: Walker { at_m, ..Walker::default() },
                ..Self::new(self.settings.clone())
            };
            MAX_GAP_S
        }) as f32;
        self.last_time_s = Some(time_s);

        let heading_deg = f64::from(Attitude::of(pose.rotation).heading_deg);
        let (facing, step_m) = (ground_direction(heading_deg).as_vec2(), at_m - self.walker.at_m);
        let velocity_mps = self
            .walker
            .velocity_mps
            .lerp(step_m / elapsed_s, 1.0 - (-elapsed_s / VELOCITY_S).exp());
        self.walker = Walker {
            at_m,
            velocity_mps,
            // Someone who steps back means to go on forward.
            course: (velocity_mps * f32::from(velocity_mps.dot(facing) > 0.0) + 0.15 * facing)
                .normalize_or(facing),
        };

        self.tracker.update(&view, seen, time_s);
        self.surroundings.update(&view, seen, &self.tracker, time_s);
        let obstacles = self.surroundings.obstacles(&self.tracker);
        let bearing_deg = frame.goal_bearing_deg.filter(|_| self.settings.uses_goal);
        let target_m = match bearing_deg
            .map(|bearing_deg| ground_direction(heading_deg + bearing_deg).as_vec2())
        {
            Some(toward) => self.goal.update(at_m, toward, step_m.length()),
            None => at_m + goal::FAR_M * self.walker.course,
        };
        let costs = || {
            Costs::around(
                at_m,
                &obstacles,
                &self.tracker.lanes,
                &self.surroundings.roads,
                self.settings.berth_m,
            )
        };
        self.planner.update(costs, &self.walker, target_m, time_s);
        let way = self.planner.direction;
        let shown = self.chooser.choose(&self.settings, &obstacles, &self.walker, elapsed_s);
        Ok(drawing::draw(
            &self.settings,
            (&view, &frame.intrinsics, crop),
            &shown,
            (&self.walker, way),
            self.surroundings.floor_m,
        ))
    }
}

#[cfg(test)]
mod tests;
