//! A detector whose quality is a setting.

use glam::Vec2;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::{Poisson, StandardNormal};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Detection;
use crate::files::require_within;
use crate::frame::seed::{self, Rng};
use crate::frame::{Class, Rect, Stamp, TrueObject, Truth};

/// A false box's width and height, as shares of the picture's, are log-uniform over this range.
const FALSE_SIZE: [f32; 2] = [0.03, 0.4];

/// What is done to the truth. With none of it, the detector is perfect.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Errors {
    /// The chance that an object in view is missed.
    pub miss_rate: f64,
    /// The mean number of obstacles that are not there, anywhere in the camera's picture.
    pub false_alarms_per_frame: f64,
    /// The standard deviation of each side of a box, as a share of the box's width or height.
    pub jitter: f64,
    /// Misses and false alarms last this long. At 0 they are drawn again in each frame, as jitter is.
    pub lasting_s: f64,
}

impl Errors {
    pub(super) fn validate(&self) -> Result<(), String> {
        require_within("miss_rate", self.miss_rate, 0.0..=1.0)?;
        require_within("false_alarms_per_frame", self.false_alarms_per_frame, 0.0..=100.0)?;
        require_within("jitter", self.jitter, 0.0..=1.0)?;
        require_within("lasting_s", self.lasting_s, 0.0..=36_000.0)
    }

    /// Each draw follows from the seed and the stamp alone, so a replay has the same errors.
    pub(super) fn apply(&self, truth: &Truth, stamp: Stamp, seed: u64) -> Vec<Detection> {
        let picture =
            Rect { min: Vec2::ZERO, max: glam::UVec2::from(truth.walkable.dimensions()).as_vec2() };
        // Times are recorded to a tenth of a millisecond.
        let period = if self.lasting_s > 0.0 {
            (crate::files::rounded(stamp.time_s, 4) / self.lasting_s) as u64
        } else {
            stamp.frame
        };
        let detect = |object: &TrueObject| {
            let rng = |purpose: &str, index| {
                seed::rng(seed, &format!("{purpose} of {}", object.id), index)
            };
            let (rect, mut shaking) = (object.rect(), rng("jitter", stamp.frame));
            let [a, b] = [rect.min, rect.max].map(|corner| {
                corner
                    + Vec2::from([(); 2].map(|()| shaking.sample(StandardNormal)))
                        * self.jitter as f32
                        * rect.size()
            });
            let rect = Rect::bounding([a, b]).overlap(&picture);
            (!rng("miss", period).random_bool(self.miss_rate)).then_some(Detection {
                class: object.class,
                score: 1.0,
                rect,
            })
        };
        let mut rng = seed::rng(seed, "false alarms", period);
        let count =
            Poisson::new(self.false_alarms_per_frame).map_or(0.0, |counts| rng.sample(counts));
        truth
            .objects
            .iter()
            .filter_map(detect)
            .chain((0..count as u32).map(|_| false_alarm(&picture, &mut rng)))
            .collect()
    }
}

fn false_alarm(picture: &Rect, rng: &mut Rng) -> Detection {
    let classes = Vec::from_iter(Class::ALL.into_iter().filter(|class| class.is_obstacle()));
    let shares = [(); 2].map(|()| rng.random_range(FALSE_SIZE[0].ln()..FALSE_SIZE[1].ln()).exp());
    let rect = Rect::around(
        Vec2::new(rng.random(), rng.random()) * picture.max,
        Vec2::from(shares) * picture.max,
    );
    Detection {
        class: *classes.choose(rng).expect("some classes are obstacles"),
        score: 1.0,
        rect: rect.overlap(picture),
    }
}

#[cfg(test)]
mod tests {
    use statrs::statistics::Statistics;

    use super::*;

    fn frames(errors: &Errors) -> Vec<Vec<Detection>> {
        let object = TrueObject {
            id: 7,
            class: Class::Crossway,
            pixels: vec![(100, 100).into(), (139, 119).into()],
        };
        let truth = Truth { objects: vec![object], walkable: image::GrayImage::new(256, 256) };
        (0..3000)
            .map(|frame| {
                errors.apply(&truth, Stamp { frame, time_s: frame as f64 / 30.0, tick: 0 }, 1)
            })
            .collect()
    }

    #[test]
    fn the_errors_come_at_their_rates() {
        let errors =
            Errors { miss_rate: 0.2, false_alarms_per_frame: 0.5, jitter: 0.1, lasting_s: 0.0 };
        let (false_ones, true_ones): (Vec<_>, Vec<_>) =
            frames(&errors).concat().into_iter().partition(|found| found.class.is_obstacle());
        assert!(true_ones.len().abs_diff(2400) < 70 && false_ones.len().abs_diff(1500) < 120);
        assert!(
            (true_ones.iter().map(|found| f64::from(found.rect.min.x)).std_dev() - 4.0).abs() < 0.2
        );
    }

    #[test]
    fn lasting_misses_change_only_once_a_second() {
        let seen = frames(&Errors { miss_rate: 0.5, lasting_s: 1.0, ..Errors::default() });
        assert!(seen.chunks(30).all(|second| second.iter().all(|frame| *frame == second[0])));
        assert!(seen.iter().any(Vec::is_empty) && !seen.iter().all(Vec::is_empty));
    }
}
