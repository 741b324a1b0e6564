//! All that is settled before a trial starts.

use std::sync::Arc;

use crate::lab::record::{Placement, Quest, Results, Settings, Walker};
use crate::pipeline::{Condition, Pipeline, PipelineError, Viewer};
use crate::world::scenario::{Course, Reach, Target};

/// Why a program cannot walk under a condition that follows the eye.
pub const NO_EYES: &str =
    "a simulated walker has no eyes for the gaze \"live\"; use a recording, or \"fixed\"";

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
    /// What is searched for, if the trial is a search. [`TrialSpec::into_search`] sets it.
    pub search: Option<Quest>,
}

impl TrialSpec {
    /// The same trial as a search, without the goals and every cue to them.
    pub fn into_search(self, target: Target, called: String, reach: Reach) -> Self {
        let name = self.course.street.things[target.thing].name.clone();
        Self {
            course: Arc::new(self.course.searching_for(target)),
            settings: Settings { goal_sound: false, goal_tick: false, ..self.settings },
            search: Some(Quest { target: name, called, reach }),
            ..self
        }
    }

    /// The trial's participant, as a pipeline knows them.
    pub fn viewer(&self) -> Viewer {
        self.settings.viewer(self.placement.participant(), self.seed)
    }

    /// A fresh pipeline for its participant.
    pub fn pipeline(&self) -> Result<Pipeline, PipelineError> {
        let pipeline = Pipeline::new(&self.condition, &self.viewer())?;
        Ok(pipeline.limiting_flashes(self.settings.flash_limiter))
    }
}
