//! The practice cards that teach a condition's signs, before the first walk that shows them.

use std::collections::HashSet;
use std::sync::Arc;

use super::steps::INSTRUCTIONS;
use crate::files::rounded;
use crate::lab::headless::Practice;
use crate::lab::tasks::{Cue, DisplayFrame, Exposure, Picture, ReplyId, Script, StimulusError};
use crate::lab::trial::TrialSpec;
use crate::vision::Sign;

/// An earlier press is a bounce of the one that put the sign up.
const EARLIEST_PRESS_S: f64 = 0.5;
/// A sign whose percept changes in time comes anew after this long, so that it does not fade away.
const REPEATS_AFTER_S: f64 = 2.0;

/// The signs that one participant has been taught so far.
#[derive(Default)]
pub(super) struct Teacher {
    /// The keys of the ways of seeing under which they were.
    taught: HashSet<String>,
}

impl Teacher {
    /// The cards that come before a walk. There are none if its signs have been seen just so before.
    pub fn cards_before(
        &mut self,
        spec: &Arc<TrialSpec>,
        after_trial: Option<u32>,
    ) -> Vec<Exposure> {
        let condition = &spec.condition;
        if !self.taught.insert(Practice::of(condition, &spec.settings).key) {
            return Vec::new();
        }
        let signs = condition.signs();
        let count = signs.len();
        let percept_count = condition.without_scene().frames_within(REPEATS_AFTER_S);
        let card = |(number, sign): (usize, Sign)| Exposure {
            id: ReplyId {
                after_trial,
                ..ReplyId::new(INSTRUCTIONS, &format!("sign_{}_s", sign.name))
            },
            title: format!("Sign {number} of {count}"),
            text: format!("{}\n\nIt stays until you press again.", sign.meaning),
            script: Arc::new(UntilPressed { spec: spec.clone(), sign, percept_count }),
            follows_at_once: false,
        };
        (1..).zip(signs).map(card).collect()
    }
}

/// A sign in the window, just as a walk would show it.
#[derive(Debug)]
struct UntilPressed {
    spec: Arc<TrialSpec>,
    sign: Sign,
    percept_count: usize,
}

impl Script for UntilPressed {
    fn pictures(&self) -> Result<Vec<Picture>, StimulusError> {
        let TrialSpec { condition, settings, .. } = &*self.spec;
        let percepts = condition.percepts_of(
            &self.sign,
            &self.spec.viewer(),
            settings.flash_limiter,
            REPEATS_AFTER_S,
        )?;
        let picture = |pixels| Picture {
            pixels: Arc::new(pixels),
            width_deg: condition.shown_deg(settings.window_deg),
            eye: settings.eye,
        };
        Ok(percepts.into_iter().map(picture).collect())
    }

    fn cue(&self, frame: DisplayFrame) -> Cue {
        if frame.is_pressed && frame.elapsed_s >= EARLIEST_PRESS_S {
            return Cue::End(rounded(frame.elapsed_s, 3).to_string());
        }
        let due = (frame.elapsed_s * self.spec.condition.update_rate_hz) as usize;
        Cue::Show(due % self.percept_count)
    }
}
