//! Which obstacles are shown.

use glam::Vec2;

use super::obstacle::{Identity, Obstacle};
use super::settings::{Guided, Weights};
use super::walker::{SLOWEST_MPS, Walker};

/// An obstacle's nearness counts from this distance inward.
const FAR_M: f32 = 6.0;
/// The time to contact counts once it is shorter than this.
const SOON_S: f32 = 5.0;
/// What passes the body's centre this closely is a contact.
const CONTACT_M: f32 = 0.45;
/// Closeness to the course falls off over this distance.
const BESIDE_M: f32 = 0.8;
/// A point this far behind the walker has been passed.
const PASSED_M: f32 = 0.2;
/// A shown obstacle's priority fades no faster than over this time.
const FADE_S: f32 = 2.0;
/// A shown obstacle that ranks below `show_from` stays this long, so that its removal can share
/// a change of picture with another's arrival.
const LINGER_S: f32 = 1.5;

/// Keeps the top k, and changes them only when it must, all at once.
#[derive(Debug, Default)]
pub(super) struct Chooser {
    /// The obstacles that are shown, with their priorities.
    shown: Vec<(Identity, f32)>,
    /// How long some shown obstacle has ranked below `show_from`.
    stale_s: f32,
}

struct Candidate<'a> {
    obstacle: &'a Obstacle,
    is_shown: bool,
    priority: f32,
    /// The priority, raised by the hysteresis if the obstacle is shown.
    rank: f32,
}

impl Chooser {
    pub fn choose<'a>(
        &mut self,
        settings: &Guided,
        obstacles: &'a [Obstacle],
        walker: &Walker,
        elapsed_s: f32,
    ) -> Vec<&'a Obstacle> {
        let candidate = |obstacle| self.candidate(settings, obstacle, walker, elapsed_s);
        let mut ranked = Vec::from_iter(obstacles.iter().map(candidate));
        ranked.sort_by(|a, b| b.rank.total_cmp(&a.rank));
        let best = &ranked[..ranked.len().min(settings.k as usize)];
        let kept = Vec::from_iter(ranked.iter().filter(|each| each.is_shown));

        let is_due = |each: &Candidate| each.rank >= settings.show_from;
        let is_stale = !kept.iter().all(|each| is_due(each));
        self.stale_s = if is_stale { self.stale_s + elapsed_s } else { 0.0 };
        let has_lost_one = kept.len() < self.shown.len();
        let has_newcomer = best.iter().any(|each| is_due(each) && !each.is_shown);

        let chosen = if has_lost_one || has_newcomer || self.stale_s > LINGER_S {
            self.stale_s = 0.0;
            // An obstacle that would soon be due comes along, which saves a change.
            let nearly_due = settings.show_from - settings.hysteresis / 2.0;
            best.iter().filter(|each| is_due(each) || each.priority >= nearly_due).collect()
        } else {
            kept
        };
        self.shown = chosen.iter().map(|each| (each.obstacle.identity, each.priority)).collect();
        chosen.iter().map(|each| each.obstacle).collect()
    }

    fn candidate<'a>(
        &self,
        settings: &Guided,
        obstacle: &'a Obstacle,
        walker: &Walker,
        elapsed_s: f32,
    ) -> Candidate<'a> {
        let shown = self.shown.iter().find(|(identity, _)| *identity == obstacle.identity);
        let faded = shown.map_or(0.0, |(_, before)| before * (-elapsed_s / FADE_S).exp());
        let now = priority(&settings.weights, obstacle, walker);
        let priority = now.map_or(0.0, |now| now.max(faded));
        let is_shown = shown.is_some();
        let rank = if is_shown { priority + settings.hysteresis } else { priority };
        Candidate { obstacle, is_shown, priority, rank }
    }
}

/// The priority of an obstacle's most pressing point. An obstacle that has been passed has none.
fn priority(weights: &Weights, obstacle: &Obstacle, walker: &Walker) -> Option<f32> {
    let walking_mps = walker.course * walker.velocity_mps.length().max(SLOWEST_MPS);
    let (toward, closing_mps) = (walking_mps - obstacle.velocity_mps).normalize_and_length();
    let risk = weights.risk_of(obstacle.class);
    let weighted_sum = |offset_m: Vec2| -> f32 {
        let along_m = toward.dot(offset_m);
        let beside_m = toward.perp_dot(offset_m).abs();
        let is_closing = along_m > 0.0 && closing_mps > 0.0;
        let would_hit = is_closing && beside_m < CONTACT_M;

        let nearness = 1.0 - offset_m.length() / FAR_M;
        let urgency = if would_hit { 1.0 - along_m / closing_mps / SOON_S } else { 0.0 };
        let on_course = if is_closing { 1.0 / (1.0 + (beside_m / BESIDE_M).powi(4)) } else { 0.0 };
        let shares = [nearness, urgency, risk, on_course];
        shares.into_iter().zip(weights.all()).map(|(share, weight)| weight * share.max(0.0)).sum()
    };
    let offsets_m = obstacle.points_m.iter().map(|at_m| at_m - walker.at_m);
    let ahead_m = offsets_m.filter(|offset_m| offset_m.dot(walker.course) > -PASSED_M);
    Some(ahead_m.map(weighted_sum).reduce(f32::max)? / weights.sum())
}
