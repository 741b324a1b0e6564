//! One frame of guidance, from the map to the drawing.

use glam::Vec2;
use image::GrayImage;

use super::choice::Chooser;
use super::costs::Costs;
use super::drawing::Painter;
use super::goal::{self, GoalEstimate};
use super::plan::Planner;
use super::settings::Guided;
use super::surroundings::Surroundings;
use super::tracks::Tracker;
use super::walker::Walker;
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
    last_time_s: Option<f64>,
    walker: Walker,
    surroundings: Surroundings,
    pub tracker: Tracker,
    goal: GoalEstimate,
    pub planner: Planner,
    chooser: Chooser,
}

impl Guide {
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

        self.tracker.update(&posed, seen, time_s);
        self.surroundings.update(&posed, seen, &self.tracker, time_s);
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
            let roads = &self.surroundings.roads;
            let costs = Costs::around(at_m, &obstacles, lanes, roads, settings.berth_m);
            self.planner.plan(&costs, &self.walker, target_m, time_s);
        }

        let shown = self.chooser.choose(settings, &obstacles, &self.walker, elapsed_s);
        let painter = Painter {
            settings,
            posed: &posed,
            intrinsics: &frame.intrinsics,
            crop,
            walker: &self.walker,
            way: self.planner.direction,
            floor_m: self.surroundings.floor_m,
        };
        Ok(painter.draw(&shown))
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
