//! Which obstacles are shown.

use std::collections::BTreeMap;

use glam::Vec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::surroundings::{Identity, Obstacle};
use super::{Guided, Walker};
use crate::files::require_within;
use crate::frame::Class;

/// Distance and time to contact count from here inward.
const FAR_M: f32 = 6.0;
const SOON_S: f32 = 5.0;
/// What passes the body's centre this closely is a contact.
const CONTACT_M: f32 = 0.45;
/// Closeness to the course falls off over this distance.
const BESIDE_M: f32 = 0.8;
/// A walker who has stopped is about to go on.
const SLOWEST_MPS: f32 = 0.7;
/// A shown obstacle's priority fades no faster than over this time.
const FADE_S: f32 = 2.0;

/// A shown obstacle that ranks below `show_from` stays this long, so that its removal can share
/// a change of picture with another's arrival.
const LINGER_S: f32 = 1.5;

/// The priority is the weighted mean of four shares, each from 0 to 1.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Weights {
    /// For nearness: 0 at 6 m.
    pub distance: f32,
    /// For how soon it would be hit, if both kept on: 0 at 5 s, or never.
    pub time_to_contact: f32,
    /// For the risk of its class.
    pub class_risk: f32,
    /// For how closely the walker's course passes it.
    pub course: f32,
    /// The risk of each class. The others, and what has no class, have 0.5.
    pub risks: BTreeMap<Class, f32>,
}

impl Default for Weights {
    fn default() -> Self {
        let risks = [(Class::Car, 1.0), (Class::Person, 0.8), (Class::Pole, 0.6)].into();
        Self { distance: 0.3, time_to_contact: 0.3, class_risk: 0.1, course: 0.3, risks }
    }
}

impl Weights {
    fn all(&self) -> [f32; 4] {
        [self.distance, self.time_to_contact, self.class_risk, self.course]
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        self.all()
            .into_iter()
            .try_for_each(|weight| require_within("a weight", weight.into(), 0.0..=1000.0))?;
        require_within(
            "the sum of the weights",
            self.all().iter().sum::<f32>().into(),
            0.001..=4000.0,
        )?;
        self.risks.values().try_for_each(|&risk| require_within("a risk", risk.into(), 0.0..=1.0))
    }

    /// That of its most pressing point. What has been passed has none.
    fn priority(&self, obstacle: &Obstacle, walker: &Walker) -> Option<f32> {
        let closing_mps =
            walker.course * walker.velocity_mps.length().max(SLOWEST_MPS) - obstacle.velocity_mps;
        let (toward, speed_mps) = closing_mps.normalize_and_length();
        let risk =
            obstacle.class.and_then(|class| self.risks.get(&class)).map_or(0.5, |&risk| risk);
        let of_point = |offset_m: Vec2| {
            let (along_m, beside_m) = (toward.dot(offset_m), toward.perp_dot(offset_m).abs());
            let is_closing = along_m > 0.0 && speed_mps > 0.0;
            let soon = if is_closing && beside_m < CONTACT_M {
                1.0 - along_m / speed_mps / SOON_S
            } else {
                0.0
            };
            let close = if is_closing { 1.0 / (1.0 + (beside_m / BESIDE_M).powi(4)) } else { 0.0 };
            let shares = [1.0 - offset_m.length() / FAR_M, soon, risk, close];
            shares
                .into_iter()
                .zip(self.all())
                .map(|(share, weight)| weight * share.max(0.0))
                .sum::<f32>()
        };
        let ahead = obstacle
            .points_m
            .iter()
            .map(|at_m| at_m - walker.at_m)
            .filter(|offset_m| offset_m.dot(walker.course) > -0.2);
        ahead.map(of_point).reduce(f32::max).map(|sum| sum / self.all().iter().sum::<f32>())
    }
}

/// Keeps the top k, and changes them only when it must, all at once.
#[derive(Debug, Default)]
pub(super) struct Chooser {
    shown: Vec<(Identity, f32)>,
    /// How long some shown obstacle has ranked below `show_from`.
    stale_s: f32,
}

impl Chooser {
    pub fn choose<'a>(
        &mut self,
        settings: &Guided,
        obstacles: &'a [Obstacle],
        walker: &Walker,
        elapsed_s: f32,
    ) -> Vec<&'a Obstacle> {
        let before = |obstacle: &Obstacle| {
            self.shown.iter().find(|shown| shown.0 == obstacle.identity).map(|shown| shown.1)
        };
        let rank = |obstacle: &'a Obstacle| {
            let faded = before(obstacle).map_or(0.0, |before| before * (-elapsed_s / FADE_S).exp());
            let priority =
                settings.weights.priority(obstacle, walker).map_or(0.0, |now| now.max(faded));
            (priority + before(obstacle).map_or(0.0, |_| settings.hysteresis), priority, obstacle)
        };
        let mut ranked = Vec::from_iter(obstacles.iter().map(rank));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (best, kept) = (
            &ranked[..ranked.len().min(settings.k as usize)],
            Vec::from_iter(ranked.iter().filter(|(.., obstacle)| before(obstacle).is_some())),
        );
        let is_stale = kept.iter().any(|(rank, ..)| *rank < settings.show_from);
        let stale_s = if is_stale { self.stale_s + elapsed_s } else { 0.0 };
        let must_change = kept.len() < self.shown.len()
            || stale_s > LINGER_S
            || best.iter().any(|(rank, _, obstacle)| {
                *rank >= settings.show_from && before(obstacle).is_none()
            });
        // One that would soon be due comes along, which saves a change.
        let is_worthy = |(rank, priority, _): &&(f32, f32, _)| {
            *rank >= settings.show_from
                || *priority >= settings.show_from - settings.hysteresis / 2.0
        };
        let chosen = if must_change { best.iter().filter(is_worthy).collect() } else { kept };
        self.stale_s = if must_change { 0.0 } else { stale_s };
        self.shown =
            chosen.iter().map(|(_, priority, obstacle)| (obstacle.identity, *priority)).collect();
        chosen.into_iter().map(|(.., obstacle)| *obstacle).collect()
    }
}
