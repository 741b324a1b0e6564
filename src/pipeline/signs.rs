//! A condition's signs, as its implant shows them.

use image::RgbaImage;

use super::condition::Condition;
use super::error::PipelineError;
use super::steps::{Pipeline, blank_frame};
use super::viewer::Viewer;
use crate::frame::Frame;
use crate::vision::{Scene, Sign};

impl Condition {
    /// The signs that a participant has to be taught. Only `guided` has any.
    pub(crate) fn signs(&self) -> Vec<Sign> {
        let camera = self.camera.intrinsics();
        match &self.scene {
            Scene::Guided(guided) => guided.legend(&camera, &self.crop(&camera)),
            _ => Vec::new(),
        }
    }

    /// The condition with the scene "camera", which loads no network and remembers nothing.
    pub(crate) fn without_scene(&self) -> Self {
        Self { scene: Scene::Camera, ..self.clone() }
    }

    /// The percepts of `span_s` from when a sign goes up. One that does not change has just one.
    pub(crate) fn percepts_of(
        &self,
        sign: &Sign,
        viewer: &Viewer,
        limits_flashes: bool,
        span_s: f64,
    ) -> Result<Vec<RgbaImage>, PipelineError> {
        let plain = self.without_scene();
        let pipeline = Pipeline::new(&plain, viewer)?.limiting_flashes(limits_flashes);
        let mut pipeline = pipeline.with_stage(Box::new(sign.clone()));
        let frame = blank_frame(self);
        let percept = |number: usize| {
            let frame = Frame { stamp: self.stamp(number as u64), ..frame.clone() };
            Ok(pipeline.step(frame)?.percept.picture)
        };
        (0..plain.frames_within(span_s)).map(percept).collect()
    }
}
