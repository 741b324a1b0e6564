//! How stimulation looks in time. Each electrode's drive goes through the raster, adaptation, the
//! transient and persistence in turn, on a clock of its own that no display's rate can change.

use std::collections::VecDeque;

use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Implant;
use crate::files::require_within;

/// The usual update rates divide it.
const TICK_HZ: f64 = 360.0;
/// PRIMA pulses at 30 Hz.
const TICKS_A_PULSE: u64 = 12;
/// By then a pulse's response is below 1e-5 of its peak.
const RESPONSE_TICKS: usize = 288;

/// What happens in time. By default nothing does.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Time {
    /// The time constant with which a phosphene rises and decays, or 0 for at once.
    pub persistence_ms: f32,
    /// Whether each pulse gives the brief response of a photovoltaic pixel (Ho et al. 2018).
    pub transient: bool,
    /// A steady picture fades, and the retina recovers in the dark.
    pub adaptation: Option<Adaptation>,
    /// The electrodes take turns, in groups.
    pub raster: Option<Raster>,
}

/// The retina subtracts what it has grown used to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Adaptation {
    /// The time constant of fading.
    pub fade_s: f32,
    /// The time constant of recovery.
    pub recovery_s: f32,
    /// The share of its brightness that a steady picture keeps.
    pub floor: f32,
}

impl Default for Adaptation {
    fn default() -> Self {
        Self { fade_s: 1.0, recovery_s: 2.0, floor: 0.1 }
    }
}

/// One group of electrodes is on at a time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Raster {
    /// How the electrodes are grouped.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub pattern: Pattern,
    /// How many groups take turns.
    pub groups: u32,
    /// How often each has its turn.
    pub cycle_hz: f64,
}

impl Default for Raster {
    fn default() -> Self {
        Self { pattern: Pattern::Checkerboard, groups: 5, cycle_hz: 6.0 }
    }
}

/// How the electrodes are grouped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Pattern {
    /// Bands of the array from its top down.
    Rows,
    /// Bands from the left.
    Columns,
    /// Interleaved. Neighbours are in different groups on a square grid, and on a hexagonal one from
    /// four groups on.
    Checkerboard,
    /// Equal groups by chance, fixed for a participant.
    Random,
}

impl Time {
    pub(super) fn validate(&self) -> Result<(), String> {
        require_within("persistence_ms", self.persistence_ms.into(), 0.0..=10_000.0)?;
        if let Some(Adaptation { fade_s, recovery_s, floor }) = self.adaptation {
            require_within("fade_s", fade_s.into(), 0.03125..=600.0)?;
            require_within("recovery_s", recovery_s.into(), 0.03125..=600.0)?;
            require_within("floor", floor.into(), 0.0..=1.0)?;
        }
        self.raster.iter().try_for_each(|&Raster { groups, cycle_hz, .. }| {
            require_within("groups", groups.into(), 2.0..=120.0)?;
            require_within("cycle_hz", cycle_hz, 0.1..=TICK_HZ / f64::from(groups))
        })
    }
}

impl Raster {
    fn groups_of(&self, implant: &Implant, rng: &mut crate::frame::seed::Rng) -> Vec<u32> {
        let bounds = crate::frame::Rect::bounding(implant.positions_um.iter().copied());
        let places =
            implant.positions_um.iter().map(|at_um| (at_um - bounds.min) / implant.pitch_um);
        let band = |axis: usize| {
            let span = bounds.size()[axis] / implant.pitch_um + 1.0;
            places.clone().map(|at| ((at[axis] + 0.5) / span * self.groups as f32) as u32).collect()
        };
        match self.pattern {
            Pattern::Rows => band(1),
            Pattern::Columns => band(0),
            Pattern::Checkerboard => {
                // The columns of a hexagonal array are nearer than its pitch.
                let mut columns = Vec::from_iter(places.clone().map(|at| at.x));
                columns.sort_by(f32::total_cmp);
                columns.dedup_by(|next, kept| *next - *kept < 0.45);
                let stride = self.groups.isqrt();
                let group = |at: glam::Vec2| {
                    let column = columns.partition_point(|&x| x <= at.x) as u32 - 1;
                    ((at.y + 0.25) as u32 + stride * column) % self.groups
                };
                places.map(group).collect()
            }
            Pattern::Random => {
                let mut groups = Vec::from_iter((0..self.groups).cycle().take(implant.names.len()));
                groups.shuffle(rng);
                groups
            }
        }
    }
}

/// The share of the way to a steady drive that a brightness goes in `span`, in the unit of `tau`.
/// That is the exact solution of pulse2percept's fading model, dB/dt = (drive - B) / tau.
pub fn approach(span: f64, tau: f64) -> f32 {
    -(-span / tau).exp_m1() as f32
}

/// The response to one pulse of a photovoltaic pixel, as pulse2percept fits it to Ho et al. (2018).
pub fn photovoltaic_response(after_ms: f64) -> f64 {
    let lobe =
        |peak_ms: f64| (after_ms / peak_ms).powi(6) * (-6.0 * (after_ms / peak_ms - 1.0)).exp();
    lobe(51.3) - 0.3743 * lobe(137.1)
}

/// The state of every electrode in time.
pub(super) struct Temporal {
    settings: Time,
    groups: Vec<u32>,
    /// By ticks since the pulse, and scaled so that the onset of white peaks at white.
    response: Vec<f32>,
    /// The next tick, once there has been one.
    tick: Option<u64>,
    held: Vec<f32>,
    used_to: Vec<f32>,
    /// The latest first.
    pulses: VecDeque<Vec<f32>>,
    persisting: Vec<f32>,
}

impl Temporal {
    pub fn new(settings: &Time, implant: &Implant, rng: &mut crate::frame::seed::Rng) -> Self {
        let response = Vec::from_iter(
            (0..RESPONSE_TICKS).map(|tick| photovoltaic_response(1000.0 * tick as f64 / TICK_HZ)),
        );
        let onset =
            |tick| response[..=tick].iter().rev().step_by(TICKS_A_PULSE as usize).sum::<f64>();
        let peak = (0..RESPONSE_TICKS).map(onset).fold(0.0, f64::max);
        let dark = vec![0.0; implant.names.len()];
        Self {
            settings: settings.clone(),
            groups: settings
                .raster
                .as_ref()
                .map_or(Vec::new(), |raster| raster.groups_of(implant, rng)),
            response: response.iter().map(|value| (value / peak) as f32).collect(),
            tick: None,
            held: dark.clone(),
            used_to: dark.clone(),
            pulses: VecDeque::new(),
            persisting: dark,
        }
    }

    /// The mean response over a span in which `drive` holds. Until then the last drive has held.
    /// If time has run back or leapt, as when a replay jumps, it starts from the dark.
    pub fn over(&mut self, drive: Vec<f32>, span_s: [f64; 2]) -> Vec<f32> {
        let [from, to] = span_s.map(|time_s| (time_s * TICK_HZ).round() as u64);
        let next =
            self.tick.replace(to).filter(|&next| next <= from && from - next < 10 * TICK_HZ as u64);
        if next.is_none() {
            self.pulses.clear();
            self.used_to.fill(0.0);
            self.persisting.fill(0.0);
        }
        (next.unwrap_or(from)..from).for_each(|tick| drop(self.step(tick)));
        self.held = drive;
        let mut means = vec![0.0; self.held.len()];
        for tick in from..to {
            means
                .iter_mut()
                .zip(self.step(tick))
                .for_each(|(mean, level)| *mean += level / (to - from) as f32);
        }
        means
    }

    fn step(&mut self, tick: u64) -> Vec<f32> {
        let (mut levels, share) =
            (self.held.clone(), |tau_s: f32| approach(1.0 / TICK_HZ, tau_s.into()));
        if let Some(raster) = &self.settings.raster {
            let turn = ((tick as f64 + 0.5) / TICK_HZ * raster.cycle_hz * f64::from(raster.groups))
                as u64
                % u64::from(raster.groups);
            levels
                .iter_mut()
                .zip(&self.groups)
                .for_each(|(level, &group)| *level *= f32::from(u64::from(group) == turn));
        }
        if let Some(Adaptation { fade_s, recovery_s, floor }) = self.settings.adaptation {
            let (fade, recovery) = (share(fade_s), share(recovery_s));
            for (level, used_to) in levels.iter_mut().zip(&mut self.used_to) {
                *used_to += (*level - *used_to) * if *level > *used_to { fade } else { recovery };
                *level = (*level - (1.0 - floor) * *used_to).max(0.0);
            }
        }
        if self.settings.transient {
            self.pulse(tick, &mut levels);
        }
        if self.settings.persistence_ms > 0.0 {
            let share = share(self.settings.persistence_ms / 1000.0);
            for (level, persisting) in levels.iter_mut().zip(&mut self.persisting) {
                // Left to decay for ever, it would reach numbers that the processor is slow with.
                *persisting = if *level + *persisting < 1e-9 {
                    0.0
                } else {
                    *persisting + (*level - *persisting) * share
                };
                *level = *persisting;
            }
        }
        levels
    }

    /// A pulse is as strong as the mean drive of its period.
    fn pulse(&mut self, tick: u64, levels: &mut [f32]) {
        let phase = (tick % TICKS_A_PULSE) as usize;
        if phase == 0 || self.pulses.is_empty() {
            self.pulses.truncate(RESPONSE_TICKS / TICKS_A_PULSE as usize);
            self.pulses.push_front(vec![0.0; levels.len()]);
        }
        self.pulses[0]
            .iter_mut()
            .zip(&mut *levels)
            .for_each(|(pulse, level)| *pulse += std::mem::take(level) / TICKS_A_PULSE as f32);
        for (pulse, response) in
            self.pulses.iter().zip(self.response[phase..].iter().step_by(TICKS_A_PULSE as usize))
        {
            levels
                .iter_mut()
                .zip(pulse)
                .for_each(|(level, strength)| *level += strength * response);
        }
        levels.iter_mut().for_each(|level| *level = level.max(0.0));
    }
}
