//! The results of the pipeline for one frame.

use image::{DynamicImage, GrayImage, RgbImage, RgbaImage};

use super::Condition;
use crate::frame::{Frame, Percept};
use crate::vision::{Crop, Perception, Selection};

/// What each step of the pipeline made of one frame.
#[derive(Debug, Clone)]
pub struct Stages {
    /// What lay before the camera.
    pub frame: Frame,
    /// What the camera's sensor made of that, if the condition has one.
    pub sensed: Option<Frame>,
    /// The camera's picture after the retina, if the condition has one.
    pub retina: Option<RgbaImage>,
    /// The part of the camera's picture that was used.
    pub crop: Option<Crop>,
    /// What the scene found, and what it chose from that.
    pub understanding: Option<(Perception, Selection)>,
    /// The simplified image of the crop.
    pub shapes: Option<DynamicImage>,
    /// What drives each electrode.
    pub amplitudes: Option<Vec<f32>>,
    /// What the participant's view shows.
    pub percept: Percept,
    /// How long the pipeline took over this frame, on the wall clock.
    pub pipeline_ms: f64,
}

impl Stages {
    /// The frame as the camera gave it, with its sensor's faults.
    pub fn taken(&self) -> &Frame {
        self.sensed.as_ref().unwrap_or(&self.frame)
    }
}

impl Condition {
    /// Whether the percepts may have colours. Phosphenes have none.
    pub fn may_show_colour(&self) -> bool {
        self.prosthesis.is_none() || self.periphery.is_some()
    }

    /// One of the condition's percepts, in RGB if it may have colours, and otherwise in grey.
    pub fn plain_picture(&self, percept: &Percept) -> DynamicImage {
        let (width, height) = percept.picture.dimensions();
        let pixels = percept.picture.as_raw().as_chunks::<4>().0.iter();
        let picture = if self.may_show_colour() {
            let levels = Vec::from_iter(pixels.map(|&[red, green, blue, _]| [red, green, blue]));
            RgbImage::from_raw(width, height, levels.into_flattened()).map(DynamicImage::from)
        } else {
            let levels = pixels.map(|&pixel| u32::from_le_bytes(pixel) as u8).collect();
            GrayImage::from_raw(width, height, levels).map(DynamicImage::from)
        };
        picture.expect("each pixel has its levels")
    }
}
