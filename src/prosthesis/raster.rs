//! Electrodes that take turns, in groups.

use garde::Validate;
use glam::Vec2;
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Implant;
use crate::frame::Rect;
use crate::frame::seed::Rng;

pub(super) const MIN_CYCLE_HZ: f64 = 0.1;

/// One group of electrodes is on at a time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(default, deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Raster {
    /// How the electrodes are grouped.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub pattern: Pattern,
    /// How many groups take turns.
    #[garde(range(min = 2, max = 120))]
    pub groups: u32,
    /// How often each group has its turn. All groups together have at most 360 turns a second.
    #[garde(range(min = MIN_CYCLE_HZ))]
    pub cycle_hz: f64,
}

impl Default for Raster {
    fn default() -> Self {
        Self { pattern: Pattern::Checkerboard, groups: 5, cycle_hz: 6.0 }
    }
}

/// How the electrodes of a raster are grouped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    /// Bands of the array, from its top down.
    Rows,
    /// Bands of the array, from its left.
    Columns,
    /// Interleaved groups. Neighbours are in different groups on a square grid, and on a hexagonal
    /// one from four groups on.
    Checkerboard,
    /// Equal groups by chance, fixed for a participant.
    Random,
}

impl Raster {
    /// The group that is on at a time.
    pub(super) fn group_at(&self, time_s: f64) -> u32 {
        let turn = (time_s * self.cycle_hz * f64::from(self.groups)) as u64;
        (turn % u64::from(self.groups)) as u32
    }

    /// The group of each electrode.
    pub(super) fn groups_of(&self, implant: &Implant, rng: &mut Rng) -> Vec<u32> {
        let bounds = Rect::bounding(implant.positions_um.iter().copied());
        let in_pitches = |at_um: &Vec2| (at_um - bounds.min) / implant.pitch_um;
        let places = Vec::from_iter(implant.positions_um.iter().map(in_pitches));
        let span = bounds.size() / implant.pitch_um + 1.0;
        let band = |place: f32, span: f32| ((place + 0.5) / span * self.groups as f32) as u32;
        match self.pattern {
            Pattern::Rows => places.iter().map(|place| band(place.y, span.y)).collect(),
            Pattern::Columns => places.iter().map(|place| band(place.x, span.x)).collect(),
            Pattern::Checkerboard => self.interleaved(&places),
            Pattern::Random => {
                let mut groups = Vec::from_iter((0..self.groups).cycle().take(places.len()));
                groups.shuffle(rng);
                groups
            }
        }
    }

    /// The checkerboard's group for each place, which is in pitches from the array's top left.
    fn interleaved(&self, places: &[Vec2]) -> Vec<u32> {
        // The columns of a hexagonal array are nearer than its pitch, so they must be counted.
        let mut columns = Vec::from_iter(places.iter().map(|place| place.x));
        columns.sort_by(f32::total_cmp);
        columns.dedup_by(|next, kept| *next - *kept < 0.45);
        let stride = self.groups.isqrt();
        let group = |place: &Vec2| {
            let row = (place.y + 0.25) as u32;
            let column = columns.partition_point(|&x| x <= place.x) as u32 - 1;
            (row + stride * column) % self.groups
        };
        places.iter().map(group).collect()
    }
}
