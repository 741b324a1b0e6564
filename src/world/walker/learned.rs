//! A simulated participant whose choices come from a network that has practised its condition.
//!
//! The network chooses a way at each glance. The reaction time, the turning and the pace are here,
//! and are the same under every condition.

use std::collections::VecDeque;
use std::f64::consts::TAU;

use glam::{DVec2, UVec2};
use rand::distr::Distribution;
use rand_distr::Gumbel;

use super::traits::Traits;
use super::{Senses, Stride};
use crate::frame::seed::{self, Rng};
use crate::frame::{Attitude, ground_direction, pointing, wrap_deg};
use crate::inference::{InferenceError, Network, PictureInput, Provenance, Tensor};

/// The time from one glance at the window to the next.
pub const GLANCE_S: f64 = 0.2;
/// A step to the side or backward is this much of one straight ahead.
const SLOWEST_SHARE: f64 = 0.3;
const INPUTS: [&str; 5] = ["percept", "goal", "touch", "moved", "state"];
const MAX_STATE_VALUES: i64 = 1 << 24;

/// A walker who steers by what a network makes of the window, the goal cue and touch.
pub struct LearnedWalker {
    traits: Traits,
    top_speed_mps: f64,
    pitch_deg: f32,
    rng: Rng,
    network: Network,
    percept: PictureInput,
    state: Vec<f32>,
    time_s: f64,
    next_glance_s: f64,
    /// The way that the body faces. The head scans about it.
    facing_deg: f64,
    head_deg: f64,
    /// The head's heading at the last glance.
    glanced_deg: f64,
    /// The walker's own reckoning of how far it has gone since the last glance, as (x, z).
    moved_m: DVec2,
    /// The heading in which it last walked.
    walked_deg: f64,
    has_felt: bool,
    /// Choices that it has yet to act on, each with the time at which it will.
    unheeded: VecDeque<(f64, Choice)>,
    choice: Choice,
}

#[derive(Clone, Copy)]
enum Choice {
    Stand,
    Walk { heading_deg: f64 },
}

impl LearnedWalker {
    /// `participant_seed` decides who the walker is, and `trial_seed` its luck in one trial. It holds
    /// its head at `pitch_deg`.
    pub fn new(
        network: Network,
        [participant_seed, trial_seed]: [u64; 2],
        top_speed_mps: f64,
        pitch_deg: f32,
    ) -> Result<Self, InferenceError> {
        let name = &network.provenance.name;
        let (names, shapes): (Vec<_>, Vec<_>) = network.inputs()?.into_iter().unzip();
        let state_count = match shapes.last().map(Vec::as_slice) {
            Some(&[1, count @ 1..=MAX_STATE_VALUES]) if names == INPUTS => count as usize,
            _ => {
                let found = names.join(", ");
                let expected = format!("a learned participant's inputs: {}", INPUTS.join(", "));
                return Err(InferenceError::Input { name: name.clone(), found, expected });
            }
        };
        Ok(Self {
            traits: Traits::of(participant_seed),
            top_speed_mps,
            pitch_deg,
            rng: seed::rng(trial_seed, "walker", participant_seed),
            percept: PictureInput::new(name, &shapes[0])?,
            network,
            state: vec![0.0; state_count],
            time_s: 0.0,
            next_glance_s: 0.0,
            facing_deg: 0.0,
            head_deg: 0.0,
            glanced_deg: 0.0,
            moved_m: DVec2::ZERO,
            walked_deg: 0.0,
            has_felt: false,
            unheeded: VecDeque::new(),
            choice: Choice::Stand,
        })
    }

    /// Which network chooses.
    pub fn provenance(&self) -> &Provenance {
        &self.network.provenance
    }

    /// What the walker does until it is next asked.
    pub fn stride(&mut self, senses: &Senses) -> Result<Stride, InferenceError> {
        let elapsed_s = senses.time_s - self.time_s;
        self.time_s = senses.time_s;
        self.has_felt |= senses.is_touching;
        if let Some(window) = senses.window.filter(|_| self.time_s >= self.next_glance_s) {
            // Half a tick early, so that rounding never makes a glance one tick late.
            self.next_glance_s = self.time_s + GLANCE_S - elapsed_s / 2.0;
            let choice = self.glance(window, senses.goal_bearing_deg)?;
            self.unheeded.push_back((self.time_s + self.traits.reaction_s, choice));
        }
        while let Some((_, choice)) = self.unheeded.pop_front_if(|(at_s, _)| *at_s <= self.time_s) {
            self.choice = choice;
        }

        let mut velocity = DVec2::ZERO;
        if let Choice::Walk { heading_deg } = self.choice {
            let error_deg = wrap_deg(heading_deg - self.facing_deg);
            let reach_deg = self.traits.turn_deg_per_s * elapsed_s;
            self.facing_deg += error_deg.clamp(-reach_deg, reach_deg);
            let share = error_deg.to_radians().cos().max(SLOWEST_SHARE);
            velocity = ground_direction(heading_deg) * share * self.traits.pace;
            self.walked_deg = heading_deg;
        }
        if !senses.is_touching {
            self.moved_m += velocity * self.top_speed_mps * elapsed_s;
        }
        let scan_deg = self.traits.scan_deg * (TAU * self.traits.scan_hz * self.time_s).sin();
        self.head_deg = self.facing_deg + scan_deg;
        let head = Attitude { pitch_deg: self.pitch_deg, ..Attitude::level(self.head_deg as f32) };
        Ok(Stride { velocity, head })
    }

    /// Shows the network all that has reached the walker since the last glance.
    fn glance(
        &mut self,
        window: &image::RgbaImage,
        goal_bearing_deg: Option<f64>,
    ) -> Result<Choice, InferenceError> {
        let size_px = self.percept.size_px(UVec2::from(window.dimensions()));
        let shape = [1, self.percept.channels, size_px.y as usize, size_px.x as usize];
        let percept = self.percept.planes(&window.clone().into(), size_px)?;
        let goal = pointing(goal_bearing_deg.map(|deg| deg + self.traits.bearing_bias_deg));
        let touch = pointing(self.has_felt.then_some(self.walked_deg - self.head_deg));
        let right_m = self.moved_m.dot(ground_direction(self.glanced_deg + 90.0));
        let forward_m = self.moved_m.dot(ground_direction(self.glanced_deg));
        let moved = [right_m, forward_m, self.head_deg - self.glanced_deg].map(|it| it as f32);
        let inputs: [(&[usize], &[f32]); 5] = [
            (&shape, &percept),
            (&[1, 2], &goal),
            (&[1, 2], &touch),
            (&[1, 3], &moved),
            (&[1, self.state.len()], &self.state),
        ];
        let state_count = self.state.len();
        let (logits, state) = self.network.run_on(&inputs, |outputs| match outputs {
            [logits, state] if logits.values.len() > 1 && state.values.len() == state_count => {
                Ok((logits.checked()?.to_vec(), state.checked()?.to_vec()))
            }
            _ => Err(Tensor::mismatch(outputs, "the ways' logits, and the next state")),
        })?;
        self.state = state;
        self.glanced_deg = self.head_deg;
        self.moved_m = DVec2::ZERO;
        self.has_felt = false;
        Ok(self.drawn(&logits))
    }

    /// Draws a choice by its logit. The last is standing, and the others are ways at equal angles
    /// clockwise from the head.
    fn drawn(&mut self, logits: &[f32]) -> Choice {
        let luck = Gumbel::new(0.0, 1.0).expect("its scale is positive");
        let scores = logits.iter().map(|logit| logit + luck.sample(&mut self.rng)).enumerate();
        let way_count = logits.len() - 1;
        match scores.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((way, _)) if way < way_count => {
                Choice::Walk { heading_deg: self.head_deg + 360.0 * way as f64 / way_count as f64 }
            }
            _ => Choice::Stand,
        }
    }
}
