//! One frame of guidance, from the map to the drawing.

use glam::Vec2;
use image::GrayImage;

use super::advice::{Advice, Adviser, Situation};
use super::choice::Chooser;
use super::costs::Costs;
use super::drawing::Painter;
use super::evidence;
use super::goal::{self, GoalEstimate};
use super::plan::Planner;
use super::roads::Roads;
use super::settings::Guided;
use super::signs::Signboard;
use super::surroundings::Surroundings;
use super::tracks::Tracker;
use super::walker::Walker;
use super::warning::{Warner, Warning};
use crate::frame::{Attitude, Frame, Stamp, ground_direction};
use crate::vision::crop::Crop;
use crate::vision::error::VisionError;
use crate::vision::perception::Perception;
use crate::vision::posed::PosedFrame;
use crate::vision::selection::Selection;

/// Before the first frame, the walker is taken to have stood in place for this long.
const STOOD_S: f32 = 2.0;

/// All that guidance remembers of one walk.
#[derive(Default)]
pub(super) struct Guide {
    /// The camera's usual height above the floor.
    pub eye_height_m: f32,
    last_time_s: Option<f64>,
    walker: Walker,
    /// The height of the ground under the walker.
    floor_m: f32,
    roads: Roads,
    surroundings: Surroundings,
    pub tracker: Tracker,
    goal: GoalEstimate,
    pub planner: Planner,
    chooser: Chooser,
    adviser: Adviser,
    warner: Warner,
    /// The advice of the last frame.
    pub advice: Advice,
    /// The warning of the last frame.
    pub warning: Option<Warning>,
}

impl Guide {
    pub fn new(eye_height_m: f32) -> Self {
        Self { eye_height_m, ..Self::default() }
    }

    /// Takes in a frame, and returns what is shown and its drawing.
    pub fn step(
        &mut self,
        settings: &Guided,
        frame: &Frame,
        seen: &Perception,
        crop: &Crop,
    ) -> Result<(Selection, GrayImage), VisionError> {
        let Some((posed, pose)) = PosedFrame::of(frame).zip(frame.pose) else {
            let lacking = "frames with depth and a pose";
            return Err(VisionError::FrameLacks { part: "the guided scene", lacking });
        };
        let time_s = frame.stamp.time_s;
        let at_m = posed.standing_at_m();
        let heading_deg = f64::from(Attitude::of(pose.rotation).heading_deg);
        let elapsed_s = self.advance_clock(frame.stamp, at_m)?;
        let step_m = (at_m - self.walker.at_m).length();
        self.walker.move_to(at_m, ground_direction(heading_deg).as_vec2(), elapsed_s);

        self.floor_m = evidence::floor_m(&posed, seen, self.eye_height_m, self.floor_m);
        // Places that are guessed from wheels are too unsteady for someone who walks past parked cars.
        let wheels_on_m = self.adviser.is_at_kerb().then_some(self.floor_m);
        self.tracker.update(&posed, seen, wheels_on_m, time_s);
        self.roads.update(&posed, seen, self.floor_m, time_s);
        self.surroundings.update(&posed, seen, &self.tracker, self.floor_m, time_s);
        let obstacles = self.surroundings.obstacles(&self.tracker);

        let target_m = match frame.goal_bearing_deg {
            Some(bearing_deg) if settings.uses_goal => {
                let toward = ground_direction(heading_deg + bearing_deg).as_vec2();
                self.goal.update(at_m, toward, step_m)
            }
            _ => at_m + goal::FAR_M * self.walker.course,
        };
        if self.planner.is_due(time_s) {
            let lanes = &self.tracker.lanes;
            let costs = Costs::around(at_m, &obstacles, lanes, &self.roads, settings.berth_m);
            self.planner.plan(&costs, &self.walker, target_m, settings.has_signs(), time_s);
        }

        let shown = self.chooser.choose(settings, &obstacles, &self.walker, elapsed_s);
        if settings.has_signs() {
            self.warning = self.warner.warn(self.surroundings.hazards_m(), &self.walker, time_s);
        }
        let painter = Painter {
            board: Signboard { settings, intrinsics: &frame.intrinsics, crop },
            posed: &posed,
            walker: &self.walker,
            way: self.planner.direction,
            floor_m: self.floor_m,
            warning: self.warning,
        };
        if settings.has_signs() {
            self.advice = self.adviser.advise(&Situation {
                time_s,
                elapsed_s,
                walker: &self.walker,
                roads: &self.roads,
                way: self.planner.direction,
                is_held_up: self.planner.is_held_up,
                faces_way: painter.faces_way(),
            });
        }
        Ok(painter.draw(&shown, self.advice))
    }

    /// Returns the time since the last frame. The first frame also says where the walk begins.
    fn advance_clock(&mut self, stamp: Stamp, at_m: Vec2) -> Result<f32, VisionError> {
        match self.last_time_s.replace(stamp.time_s) {
            Some(last_s) if stamp.time_s > last_s => Ok((stamp.time_s - last_s) as f32),
            Some(_) => Err(VisionError::TimeStandsStill { frame: stamp.frame }),
            None => {
                self.walker.at_m = at_m;
                Ok(STOOD_S)
            }
        }
    }
}
