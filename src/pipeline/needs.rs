//! What a condition needs of its frames, for its scene and its filters together.

use super::condition::Condition;
use super::filter::{Filter, Input};
use crate::frame::Intrinsics;
use crate::vision::{Crop, Scene, Sources, StageNeeds};

impl Condition {
    /// What finds the objects and the ground, if the scene looks for them.
    pub fn sources(&self) -> Option<&Sources> {
        self.scene.needs().sources
    }

    /// Whether frames must carry depth.
    pub fn needs_depth(&self) -> bool {
        self.needs().depth
    }

    /// Whether frames must carry the camera's pose.
    pub fn needs_pose(&self) -> bool {
        self.needs().pose
    }

    /// Whether a photograph must come with its objects.
    pub fn needs_objects(&self) -> bool {
        self.needs().objects
    }

    /// Whether frames must carry the renderer's own labels.
    pub fn needs_truth(&self) -> bool {
        self.needs().truth
    }

    /// Whether the renderer should label its frames: for the scene, or to tell a sensor what is glass.
    pub fn wants_labels(&self) -> bool {
        let minds_glass = self.camera.faults().is_some_and(|faults| faults.glass_holes > 0.0);
        self.needs_truth() || (minds_glass && self.needs_depth())
    }

    /// Whether the percepts depend on the trial's seed, through a sensor's or a source's errors.
    pub fn needs_seed(&self) -> bool {
        self.camera.sensor.is_some() || self.scene.needs().truth
    }

    /// The part of a camera's picture that the condition uses.
    pub fn crop(&self, camera: &Intrinsics) -> Crop {
        let unzoomed = if self.crop_centred {
            Crop::centred(camera, self.crop_deg)
        } else {
            Crop::bottom_centre(camera, self.crop_deg)
        };
        unzoomed.narrowed_to(unzoomed.size_px.as_vec2() / self.zoom)
    }

    /// The crop, if nothing else of the camera's picture has any effect on the percept.
    pub fn sole_crop(&self) -> Option<Crop> {
        let is_local = matches!(self.scene, Scene::Camera | Scene::Depth(_));
        let looks_around = self.retina
            || self.periphery.is_some()
            || self.camera.sensor.is_some()
            || self.filters_take(Input::Objects);
        (is_local && !looks_around).then(|| self.crop(&self.camera.intrinsics()))
    }

    pub(super) fn filters_take(&self, input: Input) -> bool {
        self.filters.iter().any(|filter| filter.takes(input))
    }

    pub(super) fn needs(&self) -> StageNeeds<'_> {
        let mut needs = self.scene.needs();
        needs.depth |= self.filters_take(Input::DepthM);
        needs.pose |= self.filters_take(Input::Pose);
        needs.truth |= self.filters_take(Input::Labels);
        // Python can remember in ways that its inputs do not show.
        needs.earlier_frames |=
            self.filters_take(Input::State) || self.filters.iter().any(Filter::is_python);
        if self.filters_take(Input::Objects) && needs.sources.is_none() {
            let sees_photographs = self.filters.iter().any(|filter| filter.sees_photographs);
            needs.objects |= sees_photographs;
            needs.truth |= !sees_photographs;
        }
        needs.files.extend(self.filters.iter().map(|filter| &filter.file));
        needs
    }
}
