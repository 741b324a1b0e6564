//! How stimulation looks in time. Each electrode's drive goes through the raster, adaptation, the
//! transient and persistence in turn, on a clock of its own that no display's rate can change.

use std::collections::VecDeque;

use garde::Validate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::raster::MIN_CYCLE_HZ;
use super::{Implant, Raster};
use crate::files::require_within;
use crate::frame::seed::Rng;

/// The rate of the clock, which the usual update rates divide.
const TICK_HZ: f64 = 360.0;
/// PRIMA pulses at 30 Hz.
const TICKS_PER_PULSE: usize = 12;
/// After this many ticks a pulse's response is below 1e-5 of its peak.
const RESPONSE_TICKS: usize = 288;
/// A gap between frames is stepped through tick by tick, unless it is this long.
const MAX_GAP_TICKS: u64 = 10 * TICK_HZ as u64;

/// How stimulation looks in time. By default a percept follows its amplitudes at once.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(default, deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Time {
    /// The time constant with which a phosphene rises and decays, or 0 for at once.
    #[garde(range(min = 0.0, max = 10_000.0))]
    pub persistence_ms: f32,
    /// Whether each pulse gives the brief response of a photovoltaic pixel (Ho et al. 2018).
    pub transient: bool,
    /// Makes a steady picture fade, and the retina recover in the dark.
    #[garde(dive)]
    pub adaptation: Option<Adaptation>,
    /// Makes the electrodes take turns, in groups.
    #[garde(dive)]
    pub raster: Option<Raster>,
}

/// The retina subtracts what it has grown used to.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(default, deny_unknown_fields)]
pub struct Adaptation {
    /// The time constant of fading.
    #[garde(range(min = 0.03125, max = 600.0))]
    pub fade_s: f32,
    /// The time constant of recovery.
    #[garde(range(min = 0.03125, max = 600.0))]
    pub recovery_s: f32,
    /// The share of its brightness that a steady picture keeps.
    #[garde(range(min = 0.0, max = 1.0))]
    pub floor: f32,
}

impl Default for Adaptation {
    fn default() -> Self {
        Self { fade_s: 1.0, recovery_s: 2.0, floor: 0.1 }
    }
}

impl Time {
    /// Refuses a raster whose turns are shorter than a tick.
    pub(super) fn check_raster(&self) -> Result<(), String> {
        let Some(raster) = &self.raster else { return Ok(()) };
        let fastest_hz = TICK_HZ / f64::from(raster.groups);
        require_within("cycle_hz", raster.cycle_hz, MIN_CYCLE_HZ..=fastest_hz)
    }
}

/// The share of the way to a steady drive that a brightness goes in `span`, in the unit of `tau`.
/// That is the exact solution of pulse2percept's fading model, dB/dt = (drive - B) / tau.
pub fn approach(span: f64, tau: f64) -> f32 {
    -(-span / tau).exp_m1() as f32
}

fn approach_in_a_tick(tau_s: f32) -> f32 {
    approach(1.0 / TICK_HZ, tau_s.into())
}

/// The response to one pulse of a photovoltaic pixel, as pulse2percept fits it to Ho et al. (2018).
pub fn photovoltaic_response(after_ms: f64) -> f64 {
    let lobe =
        |peak_ms: f64| (after_ms / peak_ms).powi(6) * (-6.0 * (after_ms / peak_ms - 1.0)).exp();
    lobe(51.3) - 0.3743 * lobe(137.1)
}

/// A pulse's response at each tick after it, scaled so that the onset of white peaks at white.
fn pulse_response() -> Vec<f32> {
    let at_tick = |tick| photovoltaic_response(1000.0 * tick as f64 / TICK_HZ);
    let response = Vec::from_iter((0..RESPONSE_TICKS).map(at_tick));
    let onset = |tick| response[..=tick].iter().rev().step_by(TICKS_PER_PULSE).sum::<f64>();
    let peak = (0..RESPONSE_TICKS).map(onset).fold(0.0, f64::max);
    response.iter().map(|value| (value / peak) as f32).collect()
}

/// The state of every electrode in time.
pub(super) struct Temporal {
    settings: Time,
    /// Each electrode's group in the raster, if there is a raster.
    groups: Vec<u32>,
    pulse_response: Vec<f32>,
    /// The tick at which the last span ended, if there has been a span since the last reset.
    next_tick: Option<u64>,
    /// The drive of the last span, which holds until the next begins.
    held: Vec<f32>,
    /// The level that each electrode's part of the retina has grown used to.
    used_to: Vec<f32>,
    /// The strength of each electrode's recent pulses, with the latest first.
    pulses: VecDeque<Vec<f32>>,
    /// The level that each phosphene has risen or decayed to.
    persisting: Vec<f32>,
}

impl Temporal {
    pub fn new(settings: &Time, implant: &Implant, rng: &mut Rng) -> Self {
        let groups = settings.raster.as_ref().map(|raster| raster.groups_of(implant, rng));
        let dark = vec![0.0; implant.names.len()];
        Self {
            settings: settings.clone(),
            groups: groups.unwrap_or_default(),
            pulse_response: pulse_response(),
            next_tick: None,
            held: dark.clone(),
            used_to: dark.clone(),
            pulses: VecDeque::new(),
            persisting: dark,
        }
    }

    /// Returns to the dark.
    pub fn reset(&mut self) {
        self.next_tick = None;
        self.pulses.clear();
        self.used_to.fill(0.0);
        self.persisting.fill(0.0);
    }

    /// The mean response over a span in which `drive` holds.
    pub fn over(&mut self, drive: Vec<f32>, span_s: [f64; 2]) -> Vec<f32> {
        let [from, to] = span_s.map(|time_s| (time_s * TICK_HZ).round() as u64);
        self.hold_until(from);
        self.held = drive;
        let mut means = vec![0.0; self.held.len()];
        for tick in from..to {
            for (mean, level) in means.iter_mut().zip(self.step(tick)) {
                *mean += level / (to - from) as f32;
            }
        }
        self.next_tick = Some(to);
        means
    }

    /// Keeps the last drive on through a gap, such as a dropped frame's. A long gap is a leap of a
    /// replay, in which the drive is unknown, and so it ends in the dark.
    fn hold_until(&mut self, end_tick: u64) {
        let Some(first_tick) = self.next_tick else { return };
        if end_tick >= first_tick + MAX_GAP_TICKS {
            return self.reset();
        }
        for tick in first_tick..end_tick {
            self.step(tick);
        }
    }

    /// Each electrode's level in one tick.
    fn step(&mut self, tick: u64) -> Vec<f32> {
        let mut levels = self.held.clone();
        self.take_turns(tick, &mut levels);
        self.adapt(&mut levels);
        if self.settings.transient {
            self.pulse(tick, &mut levels);
        }
        if self.settings.persistence_ms > 0.0 {
            self.persist(&mut levels);
        }
        levels
    }

    fn take_turns(&self, tick: u64, levels: &mut [f32]) {
        let Some(raster) = &self.settings.raster else { return };
        let group_on = raster.group_at((tick as f64 + 0.5) / TICK_HZ);
        for (level, &group) in levels.iter_mut().zip(&self.groups) {
            *level *= f32::from(group == group_on);
        }
    }

    fn adapt(&mut self, levels: &mut [f32]) {
        let Some(Adaptation { fade_s, recovery_s, floor }) = self.settings.adaptation else {
            return;
        };
        let fade = approach_in_a_tick(fade_s);
        let recovery = approach_in_a_tick(recovery_s);
        for (level, used_to) in levels.iter_mut().zip(&mut self.used_to) {
            let share = if *level > *used_to { fade } else { recovery };
            *used_to += (*level - *used_to) * share;
            *level = (*level - (1.0 - floor) * *used_to).max(0.0);
        }
    }

    /// Replaces the levels with the response to recent pulses. A pulse is as strong as the mean
    /// drive of its period.
    fn pulse(&mut self, tick: u64, levels: &mut [f32]) {
        let phase = (tick % TICKS_PER_PULSE as u64) as usize;
        if phase == 0 || self.pulses.is_empty() {
            self.pulses.truncate(RESPONSE_TICKS / TICKS_PER_PULSE);
            self.pulses.push_front(vec![0.0; levels.len()]);
        }
        for (strength, level) in self.pulses[0].iter_mut().zip(&*levels) {
            *strength += level / TICKS_PER_PULSE as f32;
        }
        levels.fill(0.0);
        let responses = self.pulse_response[phase..].iter().step_by(TICKS_PER_PULSE);
        for (pulse, response) in self.pulses.iter().zip(responses) {
            for (level, strength) in levels.iter_mut().zip(pulse) {
                *level += strength * response;
            }
        }
        for level in levels {
            *level = level.max(0.0);
        }
    }

    fn persist(&mut self, levels: &mut [f32]) {
        let share = approach_in_a_tick(self.settings.persistence_ms / 1000.0);
        for (level, persisting) in levels.iter_mut().zip(&mut self.persisting) {
            // Left to decay for ever, it would reach numbers that the processor is slow with.
            let is_dark = *level + *persisting < 1e-9;
            *persisting = if is_dark { 0.0 } else { *persisting + (*level - *persisting) * share };
            *level = *persisting;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::E;

    use serde_json::{Value, json};

    use super::*;
    use crate::frame::{Rect, seed};

    fn prima_with(time: Value) -> Temporal {
        let time = serde_json::from_value(time).unwrap();
        Temporal::new(&time, &Implant::prima(), &mut seed::rng(0, "", 0))
    }

    /// One electrode's mean level in each frame.
    fn follow(time: Value, rate_hz: u32, seconds: u32, drive: impl Fn(f64) -> f32) -> Vec<f32> {
        let mut temporal = prima_with(time);
        let mut levels = Vec::new();
        for frame in 0..rate_hz * seconds {
            let span_s = [frame, frame + 1].map(|frame| f64::from(frame) / f64::from(rate_hz));
            let middle_s = span_s[0].midpoint(span_s[1]);
            levels.push(temporal.over(vec![drive(middle_s); 378], span_s)[0]);
        }
        levels
    }

    fn all_four_effects() -> Value {
        let raster = json!({"groups": 2, "cycle_hz": 20});
        json!({"persistence_ms": 50, "transient": true, "adaptation": {}, "raster": raster})
    }

    #[test]
    fn time_does_not_depend_on_the_frame_rate() {
        let blink = |time_s: f64| f32::from(time_s % 0.4 < 0.2);
        let slow = follow(all_four_effects(), 30, 1, blink);
        let fast = follow(all_four_effects(), 90, 1, blink);
        assert!(slow.iter().any(|&level| level > 0.1));
        for (slow, fast) in slow.iter().zip(fast.chunks(3)) {
            assert!((slow - fast.iter().sum::<f32>() / 3.0).abs() < 1e-5);
        }
    }

    #[test]
    fn a_reset_forgets_all_earlier_stimulation() {
        let white = |temporal: &mut Temporal, span_s| temporal.over(vec![1.0; 378], span_s);
        let fresh = white(&mut prima_with(all_four_effects()), [0.2, 0.3]);
        let mut used = prima_with(all_four_effects());
        white(&mut used, [0.0, 0.2]);
        assert_ne!(white(&mut used, [0.2, 0.3]), fresh);
        used.reset();
        assert_eq!(white(&mut used, [0.2, 0.3]), fresh);
    }

    #[test]
    fn persistence_rises_and_decays_with_its_time_constant() {
        let levels =
            follow(json!({"persistence_ms": 100}), 360, 2, |time_s| f32::from(time_s < 1.0));
        assert!((levels[35] - (1.0 - 1.0 / E)).abs() < 1e-3);
        assert!((levels[395] - 1.0 / E).abs() < 1e-3);
    }

    #[test]
    fn adaptation_fades_and_recovers_with_its_time_constants() {
        let dark_for_two_seconds = |time_s| f32::from(!(10.0..12.0).contains(&time_s));
        let levels = follow(json!({"adaptation": {"floor": 0}}), 360, 13, dark_for_two_seconds);
        assert!((levels[359] - 1.0 / E).abs() < 1e-3);
        assert!(levels[3599] < 1e-3);
        assert!((levels[12 * 360] - (1.0 - 1.0 / E)).abs() < 0.01);
    }

    #[test]
    fn the_transient_peaks_at_white_and_ends() {
        let levels = follow(json!({"transient": true}), 360, 1, |_| 1.0);
        let peak = levels.iter().copied().fold(0.0, f32::max);
        assert!((peak - 1.0).abs() < 0.05);
        assert!(levels[300..].iter().all(|&level| level < 0.05));
    }

    #[test]
    fn a_raster_gives_each_electrode_one_turn_and_a_checkerboard_no_neighbours_the_same() {
        let positions_um = Implant::prima().positions_um;
        for pattern in ["rows", "columns", "checkerboard", "random"] {
            let mut temporal = prima_with(json!({"raster": {"pattern": pattern}}));
            let mut turns = Vec::new();
            for frame in [0.0, 1.0, 2.0, 3.0, 4.0] {
                turns.push(temporal.over(vec![1.0; 378], [frame / 30.0, (frame + 1.0) / 30.0]));
            }
            for index in 0..378 {
                assert_eq!(turns.iter().filter(|turn| turn[index] > 0.0).count(), 1, "{pattern}");
            }
            let first_group = (0..378).filter(|&index| turns[0][index] > 0.0);
            let first_um = Vec::from_iter(first_group.map(|index| positions_um[index]));
            let is_apart = itertools::iproduct!(&first_um, &first_um)
                .all(|(a, b)| a == b || a.distance(*b) > 110.0);
            let reach_um = Rect::bounding(first_um).max;
            assert_eq!(reach_um.y < -500.0, pattern == "rows");
            assert_eq!(reach_um.x < -500.0, pattern == "columns");
            assert_eq!(is_apart, pattern == "checkerboard");
        }
    }
}
