//! What a ranker knows of each object.

use std::borrow::Borrow;

use glam::{UVec2, Vec2};

use super::context::Context;
use crate::frame::{DepthImage, Outline};
use crate::vision::extremes::least_and_greatest;

/// The six priority features, the four depth features, and the context's indices.
pub const FEATURES: [&str; 13] = [
    "safety",
    "distance",
    "mode_relevance",
    "scene_relevance",
    "position",
    "size",
    "depth_mean",
    "depth_median",
    "depth_max",
    "depth_score",
    "environment",
    "scene",
    "mode",
];
/// The index of "depth_mean" among the [`FEATURES`].
pub(in crate::vision) const DEPTH_MEAN: usize = 6;

/// One object's values of the [`FEATURES`].
pub(super) type Features = [f32; FEATURES.len()];

/// The middle of the ground that a walker is about to cover, in shares of the picture.
const WALKING_REGION: Vec2 = Vec2::new(0.5, 0.65);

/// Each object's values of the [`FEATURES`].
pub fn features(
    objects: &[impl Borrow<Outline>],
    depth_m: &DepthImage,
    context: &Context,
) -> Vec<[f32; FEATURES.len()]> {
    let scale = DepthScale::of(depth_m);
    let of_object = |object: &Outline| {
        let [safety, for_mode, for_place] = context.scores(&object.class);
        let size = object.rect.area().sqrt();
        // What is large, and low in the picture, is near.
        let distance = size.midpoint(object.rect.max.y);
        let position =
            1.0 - object.rect.centre().distance(WALKING_REGION) / WALKING_REGION.length();
        let [mean, median, max] = scale.mean_median_and_max(object, depth_m);
        let depth_score = (1.0 + 5.0 * median).floor().min(5.0);
        [
            safety,
            distance,
            for_mode,
            for_place,
            position,
            size,
            mean,
            median,
            max,
            depth_score,
            f32::from(context.environment as u8),
            f32::from(context.scene as u8),
            f32::from(context.mode as u8),
        ]
    };
    objects.iter().map(Borrow::borrow).map(of_object).collect()
}

/// As in the paper, depth is relative: one over the distance, from 0 for the picture's furthest
/// pixel to 1 for its nearest.
struct DepthScale {
    least_per_m: f32,
    most_per_m: f32,
}

fn inverse_per_m(distance_m: f32) -> f32 {
    distance_m.max(0.05).recip()
}

impl DepthScale {
    fn of(depth_m: &DepthImage) -> Self {
        let [nearest_m, furthest_m] = least_and_greatest(depth_m.iter().copied());
        // A sensor's speckle must not set the scale.
        let mut sample_m = Vec::from_iter(depth_m.iter().step_by(13).copied());
        let rank = sample_m.len() / 200;
        let (_, &mut truly_near_m, _) = sample_m.select_nth_unstable_by(rank, f32::total_cmp);
        Self {
            least_per_m: inverse_per_m(furthest_m),
            most_per_m: inverse_per_m(nearest_m).min(2.0 * inverse_per_m(truly_near_m)),
        }
    }

    fn relative(&self, distance_m: f32) -> f32 {
        let span_per_m = (self.most_per_m - self.least_per_m).max(1e-6);
        (inverse_per_m(distance_m).min(self.most_per_m) - self.least_per_m) / span_per_m
    }

    /// The mean, the median and the greatest relative depth of an object's pixels.
    fn mean_median_and_max(&self, object: &Outline, depth_m: &DepthImage) -> [f32; 3] {
        let relative = |at: UVec2| self.relative(depth_m[(at.x, at.y)].0[0]);
        let mut depths = Vec::from_iter(object.pixels(depth_m.dimensions().into()).map(relative));
        let count = depths.len();
        if count == 0 {
            return [0.0; 3];
        }
        let mean = depths.iter().sum::<f32>() / count as f32;
        let max = depths.iter().copied().fold(0.0, f32::max);
        let (_, &mut median, _) = depths.select_nth_unstable_by(count / 2, f32::total_cmp);
        [mean, median, max]
    }
}
