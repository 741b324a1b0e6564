//! The percepts that further conditions make of the frames that an agent's camera takes.

use glam::UVec2;
use image::DynamicImage;

use super::setting::Setting;
use crate::frame::Frame;
use crate::inference::{SMOOTH, resized};
use crate::pipeline::{Pipeline, PipelineError};

/// One pipeline for each of a setting's `other_conditions`, in one episode.
pub(super) struct Others {
    pipelines: Vec<Pipeline>,
    /// The number of the last frame, and its percepts. An episode can end without a new frame.
    last: Option<(u64, Vec<DynamicImage>)>,
}

impl Others {
    pub fn new(setting: &Setting, seed: u64) -> Result<Self, PipelineError> {
        let pipelines = setting.other_conditions.iter().map(|it| setting.pipeline(it, seed));
        Ok(Self { pipelines: pipelines.collect::<Result<_, _>>()?, last: None })
    }

    /// Begins an episode.
    pub fn begin(&mut self, setting: &Setting, seed: u64) -> Result<(), PipelineError> {
        for (pipeline, condition) in self.pipelines.iter_mut().zip(&setting.other_conditions) {
            if condition.needs_seed() {
                *pipeline = setting.pipeline(condition, seed)?;
            }
            pipeline.reset();
        }
        self.last = None;
        Ok(())
    }

    /// Each condition's percept of a frame, as an observation has it.
    pub fn percepts(
        &mut self,
        setting: &Setting,
        frame: &Frame,
    ) -> Result<Vec<DynamicImage>, PipelineError> {
        if let Some((number, percepts)) = &self.last
            && *number == frame.stamp.frame
        {
            return Ok(percepts.clone());
        }
        let mut percepts = Vec::new();
        for (pipeline, condition) in self.pipelines.iter_mut().zip(&setting.other_conditions) {
            let picture = condition.plain_picture(&pipeline.step(frame.clone())?.percept);
            percepts.push(resized(&picture, UVec2::splat(setting.observation_px), SMOOTH)?);
        }
        self.last = Some((frame.stamp.frame, percepts.clone()));
        Ok(percepts)
    }
}
