//! All that is settled before agents walk.

use std::sync::Arc;

use serde::Deserialize;

use crate::lab::record::{ParticipantId, Placement, Results, Settings};
use crate::pipeline::{Condition, Pipeline, PipelineError, Viewer};
use crate::world::scenario::{Course, Layout, generate, generate_with_traffic};

/// What every episode of every world has in common.
#[derive(Debug, Clone)]
pub struct Setting {
    /// Where agents walk.
    pub places: Places,
    /// How they see.
    pub condition: Condition,
    /// Further conditions, whose percepts of the same frames are observed too.
    pub other_conditions: Vec<Condition>,
    /// The window, the body and the cues.
    pub settings: Settings,
    /// The id that fixes the faults of the implant.
    pub participant: ParticipantId,
    /// The side of each picture in an observation.
    pub observation_px: u32,
    /// What is observed beside the percept and the goal cue.
    pub extras: Vec<Extra>,
    /// Where each episode is recorded as a trial, if it is.
    pub record: Option<(Results, Placement)>,
}

/// Where episodes take place.
#[derive(Debug, Clone)]
pub enum Places {
    /// All in one place.
    One(Arc<Course>),
    /// Each in the place that its seed generates.
    Generated {
        /// The kind of place.
        layout: Layout,
        /// Whether people and cars move in it.
        has_traffic: bool,
    },
}

/// Something that can be observed beside the percept and the goal cue.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extra {
    /// The camera's whole picture.
    Camera,
    /// The camera's whole depth.
    DepthM,
    /// What drives each electrode.
    Amplitudes,
    /// Whether something is against the body.
    Touch,
}

impl Places {
    /// The place of an episode. There is none with traffic in a layout that has no room for it.
    pub fn course(&self, seed: u64) -> Option<Arc<Course>> {
        match *self {
            Self::One(ref course) => Some(course.clone()),
            Self::Generated { layout, has_traffic: false } => Some(generate(seed, layout).into()),
            Self::Generated { layout, has_traffic: true } => {
                generate_with_traffic(seed, layout).map(Arc::new)
            }
        }
    }
}

impl Setting {
    /// Whether more is made of the camera's frames than the condition's own percepts.
    pub(super) fn needs_whole_frames(&self) -> bool {
        self.extras.contains(&Extra::Camera)
            || self.extras.contains(&Extra::DepthM)
            || !self.other_conditions.is_empty()
    }

    /// The condition, and then the others.
    pub(super) fn conditions(&self) -> impl Iterator<Item = &Condition> {
        [&self.condition].into_iter().chain(&self.other_conditions)
    }

    /// A fresh pipeline of one of the conditions, for the episode with this seed.
    pub(super) fn pipeline(
        &self,
        condition: &Condition,
        seed: u64,
    ) -> Result<Pipeline, PipelineError> {
        let display_px = Some(self.observation_px);
        let viewer = Viewer { display_px, ..self.settings.viewer(&self.participant, seed) };
        Ok(Pipeline::new(condition, &viewer)?.limiting_flashes(self.settings.flash_limiter))
    }
}

/// Whether two conditions take the same frames, and show their percepts at the same moments.
pub(super) fn share_frames(conditions: [&Condition; 2], window_deg: f32) -> bool {
    // The street itself is drawn at whatever size is observed, so any size serves here.
    let [first, second] = conditions
        .map(|it| (it.intrinsics(window_deg, 1), it.update_rate_hz, it.applied_delay_ms()));
    first == second
}
