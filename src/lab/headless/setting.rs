//! All that is settled before agents walk.

use std::sync::Arc;

use serde::Deserialize;

use crate::lab::record::{ParticipantId, Placement, Results, Settings};
use crate::pipeline::Condition;
use crate::world::scenario::{Course, Layout, generate, generate_with_traffic};

/// What every episode of every world has in common.
#[derive(Debug, Clone)]
pub struct Setting {
    /// Where agents walk.
    pub places: Places,
    /// How they see.
    pub condition: Condition,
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
    /// Whether the camera's own frames are observed.
    pub(super) fn observes_frames(&self) -> bool {
        self.extras.contains(&Extra::Camera) || self.extras.contains(&Extra::DepthM)
    }
}
