//! The person, or the program, for whom percepts are made.

use crate::frame::{Eye, USUAL_EYE_HEIGHT_M};

/// Who looks through a pipeline.
#[derive(Debug, Clone)]
pub struct Viewer {
    /// The participant's id, which fixes the faults of their implant.
    pub participant: String,
    /// The eye that has the implant.
    pub eye: Eye,
    /// The width and height of the participant's view. Under the true geometry, the glasses
    /// project over all of it.
    pub window_deg: f32,
    /// The seed of whatever else is random.
    pub seed: u64,
    /// The camera's usual height above the floor, to which a device would be set.
    pub eye_height_m: f32,
    /// The side to which percepts will be shrunk, if a program looks and not a person. They are
    /// then made no finer than that needs.
    pub display_px: Option<u32>,
}

impl Default for Viewer {
    fn default() -> Self {
        Self {
            participant: "anonymous".into(),
            eye: Eye::Right,
            window_deg: 17.0,
            seed: 0,
            eye_height_m: USUAL_EYE_HEIGHT_M,
            display_px: None,
        }
    }
}
