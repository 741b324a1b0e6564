//! All that is settled before a trial starts.

use std::sync::Arc;

use crate::lab::record::{Placement, Results, Settings, Slot, Walker};
use crate::pipeline::{Condition, Pipeline, PipelineError};
use crate::world::scenario::Course;

/// A trial that is ready to run: every file has been read and checked.
#[derive(Debug, Clone)]
pub struct TrialSpec {
    /// The street and its routes.
    pub course: Arc<Course>,
    /// How it is seen.
    pub condition: Condition,
    /// The window, the body and the cues.
    pub settings: Settings,
    /// Who walks.
    pub walker: Walker,
    /// The seed of whatever is random.
    pub seed: u64,
    /// The seed of a simulated participant's traits, which they keep from trial to trial.
    pub participant_seed: u64,
    /// The folder to record into.
    pub results: Results,
    /// The trial's place there.
    pub placement: Placement,
}

impl TrialSpec {
    /// A fresh pipeline for its participant.
    pub fn pipeline(&self) -> Result<Pipeline, PipelineError> {
        let (Placement::Next { participant, .. } | Placement::Planned(Slot { participant, .. })) =
            &self.placement;
        let viewer = self.settings.viewer(participant, self.seed);
        Ok(Pipeline::new(&self.condition, &viewer)?.limiting_flashes(self.settings.flash_limiter))
    }
}
