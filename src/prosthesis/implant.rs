//! Where an implant's electrodes are, and how a picture drives them.

use glam::{UVec2, Vec2, vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::frame::Rect;

/// The devices that phosnav knows.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum ImplantKind {
    /// PRIMA: 378 photovoltaic pixels, 100 um apart, with 14 pulse widths.
    Prima,
}

/// An array of electrodes.
#[derive(Debug, Clone)]
pub struct Implant {
    /// Each electrode's name, as pulse2percept has it.
    pub names: Vec<String>,
    /// Each electrode's centre.
    pub positions_um: Vec<Vec2>,
    /// The distance between neighbours.
    pub pitch_um: f32,
    /// How many amplitudes above zero it can deliver.
    pub levels: u32,
}

impl Implant {
    /// The device, centred on the fovea.
    pub fn new(kind: ImplantKind) -> Self {
        match kind {
            ImplantKind::Prima => prima(),
        }
    }

    /// The same device turned about its origin, clockwise as the wearer sees it, and then moved.
    pub fn placed(mut self, position_um: Vec2, rotation_deg: f32) -> Self {
        let turn = Vec2::from_angle(rotation_deg.to_radians());
        self.positions_um.iter_mut().for_each(|at_um| *at_um = turn.rotate(*at_um) + position_um);
        self
    }

    /// The box around the electrodes' centres.
    pub fn bounds_um(&self) -> Rect {
        Rect::bounding(self.positions_um.iter().copied())
    }

    /// Amplitudes from a picture of greys in 0..=1, whose outermost pixel centres are stretched to
    /// meet the outermost electrodes. Each electrode takes the bilinear sample under it.
    pub fn encode(&self, size_px: UVec2, grey_at: impl Fn(u32, u32) -> f32) -> Vec<f32> {
        let (bounds, last_px) = (self.bounds_um(), size_px - 1);
        let amplitude = |at_um: &Vec2| {
            let at_px = (at_um - bounds.min) / bounds.size() * last_px.as_vec2();
            let (from, to, share) =
                (at_px.as_uvec2(), (at_px.as_uvec2() + 1).min(last_px), at_px.fract());
            let along = |y| grey_at(from.x, y) * (1.0 - share.x) + grey_at(to.x, y) * share.x;
            let grey = along(from.y) * (1.0 - share.y) + along(to.y) * share.y;
            self.deliverable(grey)
        };
        self.positions_um.iter().map(amplitude).collect()
    }

    /// The nearest of its amplitudes, which run from 0 to 1.
    pub fn deliverable(&self, wanted: f32) -> f32 {
        let levels = self.levels as f32;
        (wanted.clamp(0.0, 1.0) * levels).round_ties_even() / levels
    }
}

/// A hexagonal grid of 19 rows and 22 columns, trimmed to the chip's outline.
fn prima() -> Implant {
    const PITCH_UM: f32 = 100.0;
    let (mut names, mut positions_um) = (Vec::new(), Vec::new());
    for (row, letter) in (0_u8..).zip('A'..='S') {
        let columns = match letter {
            'A' => 5..=15,
            'B' => 3..=17,
            'C' => 2..=19,
            'D' | 'E' => 1..=21,
            'P' => 2..=22,
            'Q' => 2..=21,
            'R' => 3..=20,
            'S' => 4..=18,
            _ => 1..=22_u8,
        };
        for column in columns.filter(|&column| !matches!((letter, column), ('A', 14) | ('S', 5))) {
            let stagger = if column % 2 == 0 { -0.25 } else { 0.25 };
            let place =
                vec2((f32::from(column) - 11.5) * 0.75_f32.sqrt(), f32::from(row) - 9.0 + stagger);
            names.push(format!("{letter}{column}"));
            positions_um.push(place * PITCH_UM);
        }
    }
    Implant { names, positions_um, pitch_um: PITCH_UM, levels: 14 }
}
