//! A staircase as a participant goes through it: each exposure, and the question after it.

use std::path::PathBuf;
use std::sync::Arc;

use super::chart::frames_of_a_glance;
use super::design::NAME;
use super::staircase::{Part, Shown, Staircase, percept_name};
use crate::files::{rounded, save_picture};
use crate::frame::mean_of;
use crate::lab::tasks::{
    Answer, Awaits, Cue, DisplayFrame, Exposure, Picture, Prompt, ReplyId, Script, Setup, Sitting,
    Step, StimulusError,
};

/// An earlier press is a bounce of the one that answered the last question.
const EARLIEST_PRESS_S: f64 = 0.2;

impl Staircase {
    /// The steps of this staircase, which is one of `count`. A size is right once all presentations
    /// before it have their answers.
    pub fn steps(self: &Arc<Self>, count: usize, setup: &Setup, sitting: &Sitting) -> Vec<Step> {
        let design = &self.design;
        let mut steps = Vec::new();
        let mut posterior = self.prior();
        let mut seen = 0;
        let mut follows_at_once = false;
        for presentation in 1.. {
            if seen == design.practice + design.presentations {
                break;
            }
            let id = |part: Part| ReplyId::new(NAME, &part.item(self.number, presentation));
            let is_practice = seen < design.practice;
            let title = format!("Chart {} of {count}: {}", self.number, self.progress(seen));
            let reply = sitting.value(&id(Part::Shown).item);
            let shown = reply.and_then(Shown::from_reply).unwrap_or_else(|| {
                let largest = self.layout.sizes.ceiling_logmar;
                let logmar = if is_practice { largest } else { posterior.next_logmar() };
                Shown { is_practice, ..self.draw(presentation, logmar) }
            });
            let folder = self.folder(&setup.results.path);
            let script = UntilReady {
                staircase: self.clone(),
                kept_as: folder.join(percept_name(presentation, shown.logmar)),
                shown: shown.clone(),
            };
            steps.push(Step::Exposure(Exposure {
                id: id(Part::Shown),
                title: title.clone(),
                text: self.optotype.instruction(),
                script: Arc::new(script),
                follows_at_once,
            }));
            follows_at_once = reply.is_none_or(|reply| Shown::from_reply(reply).is_some());
            if !follows_at_once {
                continue;
            }
            seen += 1;

            let mut ask = |part, text: &str, awaits| {
                steps.push(Step::Prompt(Prompt::new(id(part), &title, text, awaits)));
            };
            let symbols = self.optotype.symbols().into_iter().map(String::from).collect();
            ask(Part::Answer, self.optotype.question(), Awaits::Answer(Answer::Choice(symbols)));
            if is_practice {
                let text = format!("That was: {}", shown.symbol);
                ask(Part::Told, &text, Awaits::Press { after_s: 0.0 });
            } else if let Some(answer) = sitting.value(&id(Part::Answer).item) {
                posterior.update(shown.logmar, answer == shown.symbol);
            }
        }
        steps
    }

    /// Such as "3 of 30", for the presentation after so many have been seen.
    fn progress(&self, seen: u32) -> String {
        match seen.checked_sub(self.design.practice) {
            Some(counted) => format!("{} of {}", counted + 1, self.design.presentations),
            None => "practice".into(),
        }
    }
}

/// A symbol that stays up until the participant presses, or the time runs out.
#[derive(Debug)]
struct UntilReady {
    staircase: Arc<Staircase>,
    shown: Shown,
    /// Where its percept is kept for a replay.
    kept_as: PathBuf,
}

impl Script for UntilReady {
    fn pictures(&self) -> Result<Vec<Picture>, StimulusError> {
        let Staircase { design, condition, viewer, layout, .. } = &*self.staircase;
        let count = design.frames(condition);
        let mut pipeline = self.staircase.pipeline()?;
        let target = self.staircase.target(&self.shown);
        let percepts = target.percepts(layout, condition, &mut pipeline, count)?;
        let glance = mean_of(&percepts[..frames_of_a_glance(condition).min(count)]);
        save_picture(&self.kept_as, glance)?;
        let picture = |pixels| Picture {
            pixels: Arc::new(pixels),
            width_deg: condition.shown_deg(viewer.window_deg),
            eye: viewer.eye,
        };
        Ok(percepts.into_iter().map(picture).collect())
    }

    fn cue(&self, frame: DisplayFrame) -> Cue {
        let Staircase { design, condition, .. } = &*self.staircase;
        let response_time_s = if frame.is_hindered {
            return Cue::End(Shown::UNSEEN.into());
        } else if frame.elapsed_s >= design.time_limit_s {
            None
        } else if frame.is_pressed && frame.elapsed_s >= EARLIEST_PRESS_S {
            Some(rounded(frame.elapsed_s, 3))
        } else {
            let due = (frame.elapsed_s * condition.update_rate_hz) as usize;
            return Cue::Show(due.min(design.frames(condition) - 1));
        };
        Cue::End(Shown { response_time_s, ..self.shown.clone() }.to_reply())
    }
}
