//! The `acuity` key of a study file. The comments on its type become descriptions in its JSON Schema.

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::layout::Layout;
use super::optotype::Optotype;
use crate::frame::Eye;
use crate::pipeline::{Condition, Gaze, Scene};

/// The task's key in the study file, and the form of its replies.
pub(crate) const NAME: &str = "acuity";
/// How many presentations a staircase can have.
pub const PRESENTATIONS: RangeInclusive<u32> = 5..=300;
/// A percept that changes in time is made ahead, and each of its frames takes a megabyte.
const MAX_FRAMES: usize = 300;
/// A staircase needs at least this much room between its smallest size and its largest.
const MIN_SPAN_LOGMAR: f64 = 0.3;

/// Staircases that measure visual acuity: one for each condition and optotype.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, garde::Validate)]
#[serde(default, deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Acuity {
    /// The conditions under which acuity is measured. Without any, they are the study's own
    /// conditions, or the cells of its factors.
    #[garde(length(max = 24))]
    pub conditions: Vec<String>,
    /// The kinds of symbol.
    #[garde(length(min = 1, max = 3))]
    pub optotypes: Vec<Optotype>,
    /// The presentations that count, in each staircase.
    #[garde(range(min = *PRESENTATIONS.start(), max = *PRESENTATIONS.end()))]
    pub presentations: u32,
    /// Presentations at the largest size before each staircase, with the right answer told after
    /// each. They do not count.
    #[garde(range(max = 10))]
    pub practice: u32,
    /// A symbol is taken down after this long, and must then be answered.
    #[garde(range(min = 0.1, max = 600.0))]
    pub time_limit_s: f64,
    /// Whether the symbols are black on white, as on a printed chart, and not white on black.
    pub dark_on_light: bool,
}

impl Default for Acuity {
    fn default() -> Self {
        Self {
            conditions: Vec::new(),
            optotypes: vec![Optotype::LandoltC],
            presentations: 30,
            practice: 2,
            time_limit_s: 5.0,
            dark_on_light: false,
        }
    }
}

impl Acuity {
    /// How many frames a presentation has. A percept that does not change needs only one.
    pub(super) fn frames(&self, condition: &Condition) -> usize {
        condition.frames_within(self.time_limit_s)
    }

    /// Checks that a staircase can be run under a condition, in a window of this width. Returns a
    /// warning if it can, but its threshold would not be the implant's.
    pub fn check_view(
        &self,
        condition: &Condition,
        window_deg: f32,
    ) -> Result<Option<String>, String> {
        let name = &condition.name;
        if let Some(reason) = unsuitability(condition) {
            return Err(format!("acuity cannot be measured under {name:?}: {reason}"));
        }
        if self.frames(condition) > MAX_FRAMES {
            let longest_s = (10.0 * MAX_FRAMES as f64 / condition.update_rate_hz).floor() / 10.0;
            return Err(format!(
                "{name:?} changes in time, so a presentation can have {MAX_FRAMES} frames; set \
                 acuity's time_limit_s to {longest_s} or less"
            ));
        }
        let layout = Layout::new(condition, window_deg, Eye::default());
        if layout.sizes.ceiling_logmar - layout.sizes.floor_logmar < MIN_SPAN_LOGMAR {
            return Err(format!(
                "under {name:?} too few sizes of a symbol both fit the implant and are resolved \
                 by the camera; use more electrodes, or raise camera.size_px"
            ));
        }
        let pitch_px = layout.pitch_px.filter(|&pitch_px| pitch_px < 2.0);
        Ok(pitch_px.map(|pitch_px| {
            format!(
                "under {name:?} the electrodes are {pitch_px:.1} camera pixels apart, so the \
                 camera limits the acuity too; raise camera.size_px or lower camera.field_deg"
            )
        }))
    }
}

/// Why a condition cannot show a chart, if it cannot.
fn unsuitability(condition: &Condition) -> Option<&'static str> {
    let needs_a_place = condition.needs_depth()
        || condition.needs_pose()
        || condition.needs_truth()
        || condition.needs_objects()
        || condition.sources().is_some();
    if needs_a_place || condition.scene == Scene::Black {
        Some(
            "a flat chart has no depth and no objects; use the scene camera, edges, saliency or street",
        )
    } else if condition.periphery.is_some() {
        Some("natural vision could read the symbol; unset periphery")
    } else if condition.gaze != Gaze::Fixed {
        Some("the symbol is held on the implant, wherever the eye looks; unset gaze")
    } else {
        None
    }
}
