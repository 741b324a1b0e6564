//! The symbols that a scene draws, as they are taught to people.

use image::GrayImage;

use super::crop::Crop;
use super::error::VisionError;
use super::stage::{RunningStage, Simplified};
use crate::frame::Frame;
use crate::inference::Provenance;

/// What one sign looks like, and what it means.
#[derive(Debug, Clone)]
pub(crate) struct Sign {
    /// One word, as tables have it.
    pub name: &'static str,
    /// What the sign looks like and what to do about it, for a participant.
    pub meaning: &'static str,
    /// The simplified image of the crop.
    pub drawing: GrayImage,
}

/// A sign can stand in for its scene, so that it takes the same way to the percept.
impl RunningStage for Sign {
    fn networks(&self) -> Vec<&Provenance> {
        Vec::new()
    }

    fn reset(&mut self) {}

    fn step(&mut self, _: &Frame, _: &Crop) -> Result<Simplified, VisionError> {
        Ok(Simplified::picture(self.drawing.clone()))
    }
}
