//! The camera at the seeing eye, as a source of frames.

use std::sync::Arc;

use glam::Vec2;

use super::render::{Camera, Look, Renderer, Shot, StreetMesh};
use super::scenario::Course;
use crate::frame::{Frame, Intrinsics, Pose, Stamp};
use crate::pipeline::{Capture, Condition};
use crate::vision::Crop;

/// From where a frame is taken, and what it is told beside its pixels.
#[derive(Debug, Clone, Copy, Default)]
pub struct Viewpoint {
    /// The seeing eye, in the street.
    pub eye: Pose,
    /// The nearest goal, clockwise from the head's heading. In a search there is none.
    pub goal_bearing_deg: Option<f64>,
    /// Where the eye looks, to the right of and above straight ahead.
    pub gaze_deg: Vec2,
}

impl Viewpoint {
    /// An eye that looks straight ahead. The bearing of a search's target is withheld, so that no
    /// condition can show the way to it.
    pub fn in_course(course: &Course, eye: Pose, goal_bearing_deg: f64) -> Self {
        let goal_bearing_deg = course.target.is_none().then_some(goal_bearing_deg);
        Self { eye, goal_bearing_deg, gaze_deg: Vec2::ZERO }
    }

    /// The capture of a shot's frame, with the goal and the gaze.
    fn told(self, shot: Shot) -> Capture {
        let Self { goal_bearing_deg, gaze_deg, .. } = self;
        Box::new(move || {
            Ok(Frame { goal_bearing_deg, gaze_deg: Some(gaze_deg), ..shot.develop()? })
        })
    }
}

/// The camera at the seeing eye, in one street.
pub struct HeadCamera {
    camera: Camera,
    /// The street. Its traffic has to be placed before each frame.
    pub mesh: Arc<StreetMesh>,
}

impl HeadCamera {
    /// A camera that gives a condition all that it needs.
    pub fn new(
        renderer: &Renderer,
        mesh: Arc<StreetMesh>,
        condition: &Condition,
        intrinsics: Intrinsics,
    ) -> Self {
        let camera = Camera::new(renderer, intrinsics).with_truth(condition.wants_labels());
        Self { camera, mesh }
    }

    /// A camera that gives a condition no more than its percepts need, which is quicker.
    pub fn frugal(
        renderer: &Renderer,
        mesh: Arc<StreetMesh>,
        condition: &Condition,
        intrinsics: Intrinsics,
    ) -> Self {
        let part = condition.sole_crop().filter(|_| mesh.look() == Look::Plain);
        let camera =
            Camera::of_part(renderer, intrinsics, part.unwrap_or(Crop::whole(&intrinsics)))
                .with_depth(condition.needs_depth() || condition.camera.sensor.is_some())
                .with_truth(condition.wants_labels());
        Self { camera, mesh }
    }

    /// Begins to take a frame.
    pub fn capture(&self, viewpoint: Viewpoint, stamp: Stamp) -> Capture {
        viewpoint.told(self.camera.shoot(&self.mesh, viewpoint.eye, stamp))
    }

    /// Records the taking of a frame among other commands. The frame will have no stamp.
    pub(crate) fn expose(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        viewpoint: Viewpoint,
    ) -> Capture {
        viewpoint.told(self.camera.expose(encoder, &self.mesh, viewpoint.eye, Stamp::default()))
    }
}
