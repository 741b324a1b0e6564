//! Which hazard of height lies before the walker.

use glam::Vec2;

use super::walker::Walker;
use crate::vision::perception::HazardKind;

/// A hazard is warned of from this far ahead.
const AHEAD_M: f32 = 3.0;
/// A hazard is warned of if the walker's course passes this near to it.
const BESIDE_M: f32 = 0.45;
/// Fewer cells of the map than this are taken for noise.
const FEWEST_CELLS: usize = 4;
/// A warning stays this long after its cause, so that it can be read and does not flicker.
const LINGERS_S: f64 = 0.8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Warning {
    Drop,
    Overhang,
    Stairs,
}

impl Warning {
    /// The gravest comes first.
    const ALL: [Self; 3] = [Self::Drop, Self::Overhang, Self::Stairs];

    fn cause(self) -> HazardKind {
        match self {
            Self::Drop => HazardKind::DropOff,
            Self::Overhang => HazardKind::Overhang,
            Self::Stairs => HazardKind::Stairs,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Warner {
    /// For each of [`Warning::ALL`], the time until which it holds.
    until_s: [f64; 3],
}

impl Warner {
    /// The gravest warning that holds, given the mapped places of each kind of hazard.
    pub fn warn(
        &mut self,
        hazards_m: impl Iterator<Item = (HazardKind, Vec2)>,
        walker: &Walker,
        time_s: f64,
    ) -> Option<Warning> {
        let is_on_course = |at_m: Vec2| {
            let offset_m = at_m - walker.at_m;
            (0.0..AHEAD_M).contains(&walker.course.dot(offset_m))
                && walker.course.perp_dot(offset_m).abs() < BESIDE_M
        };
        let ahead = hazards_m.filter(|&(_, at_m)| is_on_course(at_m));
        let kinds = Vec::from_iter(ahead.map(|(kind, _)| kind));
        for (warning, until_s) in Warning::ALL.into_iter().zip(&mut self.until_s) {
            if kinds.iter().filter(|&&kind| kind == warning.cause()).count() >= FEWEST_CELLS {
                *until_s = time_s + LINGERS_S;
            }
        }
        let mut warnings = Warning::ALL.into_iter().zip(self.until_s);
        warnings.find(|&(_, until_s)| time_s < until_s).map(|(warning, _)| warning)
    }
}
