//! What the participant reads between trials.

use super::Session;
use crate::app::game::controls::Head;
use crate::app::game::display::Showing;
use crate::lab::pictures::Options;
use crate::lab::record::Recording;
use crate::lab::study::{Answer, PlannedTrial, Reply, Stage, Visit};
use crate::lab::trial::Finished;

/// Scanning that covers less than this misses what the crop's edges hide.
const GOOD_SCAN_DEG: f64 = 40.0;
/// From here the crop reaches to about a metre from the feet.
const GOOD_PITCH_DEG: f64 = -25.0;

#[derive(Clone, PartialEq)]
pub(super) struct Card {
    pub title: String,
    pub body: String,
    pub options: Options,
}

impl Card {
    pub fn of(session: &Session, head: &Head) -> Self {
        let (button, stick) = if head.headset.is_some() {
            ("the trigger", "the stick")
        } else {
            ("Enter", "the arrow keys")
        };
        let mut options =
            Options { labels: session.options(), chosen: session.chosen, ..Options::default() };
        let (title, body) = match &session.stage {
            Stage::Prompt(prompt) => {
                options.hint = match &prompt.reply {
                    _ if session.wants_typing() => "Tell the researcher.".into(),
                    Reply::Answer(_) => format!("Choose with {stick}, then press {button}."),
                    Reply::Wait(least_s) if session.since.elapsed().as_secs_f64() < *least_s => {
                        format!(
                            "{:.0} s to go.",
                            (least_s - session.since.elapsed().as_secs_f64()).ceil()
                        )
                    }
                    Reply::Look { .. } => format!("Press {button} to see it."),
                    Reply::Wait(_) | Reply::EyeHeight => format!("Press {button} to go on."),
                };
                if let Reply::Answer(Answer::Scale { low, high, .. }) = &prompt.reply {
                    options.ends = Some([low.clone(), high.clone()]);
                }
                (prompt.title.clone(), prompt.text.clone())
            }
            Stage::Ready(trial) => {
                options.hint = format!("Press {button} when you are ready.");
                (
                    walk_title(&session.visit, trial),
                    format!("{}{}", session.coaching, session.visit.instructions(trial)),
                )
            }
            Stage::Stopped(_) => ("Stopped".into(), "Tell the researcher how you are.".into()),
            Stage::Excluded => {
                ("Thank you".into(), "The visit ends here. The researcher will explain.".into())
            }
            Stage::Withdrawn => ("Thank you".into(), "The visit ends here.".into()),
            Stage::Complete => ("Thank you".into(), "That was everything.".into()),
        };
        Self { title, body, options }
    }

    pub fn showing(&self) -> Showing {
        Showing::question(&self.title, &self.body, &self.options)
    }
}

/// It does not name the condition, which could sway the participant.
fn walk_title(visit: &Visit, trial: &PlannedTrial) -> String {
    let alike = visit.schedule().iter().filter(|other| other.practice == trial.practice);
    let (number, count) =
        (alike.clone().filter(|other| other.trial <= trial.trial).count(), alike.count());
    format!("{} {number} of {count}", if trial.practice { "Practice" } else { "Walk" })
}

/// Tells the participant how they used their head in a practice walk.
pub(super) fn coaching(finished: &Finished) -> String {
    let Some(Ok(Recording { samples, .. })) =
        finished.summary.practice.then(|| Recording::read(&finished.folder))
    else {
        return String::new();
    };
    let range = |values: &mut dyn Iterator<Item = f64>| {
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
    };
    let (left_deg, right_deg) = range(&mut samples.iter().map(|sample| sample.goal_bearing_deg));
    let (lowest_deg, _) = range(&mut samples.iter().map(|sample| sample.pitch_deg));
    let scanning = if right_deg - left_deg >= GOOD_SCAN_DEG {
        "You scanned well."
    } else {
        "Turn your head further from side to side."
    };
    let looking = if lowest_deg <= GOOD_PITCH_DEG {
        "You looked down well."
    } else {
        "Look down toward your feet more."
    };
    format!("{scanning} {looking}\n\n")
}
