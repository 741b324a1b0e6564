//! Guidance as a stage of the pipeline.

use super::guide::Guide;
use super::settings::Guided;
use crate::frame::Frame;
use crate::inference::Provenance;
use crate::vision::crop::Crop;
use crate::vision::error::{SettingError, VisionError};
use crate::vision::perception::Perceiver;
use crate::vision::setup::Setup;
use crate::vision::stage::{Audience, Simplified, Stage, StageNeeds};

pub(in crate::vision) struct State {
    perceiver: Perceiver,
    guide: Guide,
}

impl Stage for Guided {
    type State = State;

    fn needs(&self) -> StageNeeds<'_> {
        StageNeeds { pose: true, earlier_frames: true, ..StageNeeds::to_perceive(&self.sources) }
    }

    fn check(&self) -> Result<(), SettingError> {
        self.weights.check()?;
        self.sources.check()
    }

    fn suit(&mut self, _: Audience) {
        self.signs.get_or_insert(true);
    }

    fn load(&self, setup: Setup) -> Result<State, VisionError> {
        let perceiver = Perceiver::new(&self.sources, setup)?.with_hazards();
        Ok(State { perceiver, guide: Guide::new(setup.eye_height_m) })
    }

    fn networks(state: &State) -> Vec<&Provenance> {
        state.perceiver.networks()
    }

    fn reset(state: &mut State) {
        state.guide = Guide::new(state.guide.eye_height_m);
    }

    fn step(
        &self,
        state: &mut State,
        frame: &Frame,
        crop: &Crop,
    ) -> Result<Simplified, VisionError> {
        let seen = state.perceiver.perceive(frame, self.min_score)?;
        let (selection, drawing) = state.guide.step(self, frame, &seen, crop)?;
        Ok(Simplified { shapes: drawing.into(), understanding: Some((seen, selection)) })
    }
}
