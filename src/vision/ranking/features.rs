//! What a ranker knows of each object.

use glam::{UVec2, Vec2};

use super::Context;
use crate::frame::{DepthImage, Outline};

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
pub(super) const DEPTH_MEAN: usize = 6;

/// The middle of the ground that a walker is about to cover, in shares of the picture.
const WALKING_REGION: Vec2 = Vec2::new(0.5, 0.65);

/// Each object's [`FEATURES`]. As in the paper, depth is relative: one over the distance, from 0 for
/// the picture's furthest pixel to 1 for its nearest.
pub fn features(
    objects: &[Outline],
    depth_m: &DepthImage,
    context: &Context,
) -> Vec<[f32; FEATURES.len()]> {
    let nearness = |distance_m: f32| distance_m.max(0.05).recip();
    // Positive numbers order as their bits do, and whole numbers vectorise.
    let (nearest, furthest) = depth_m
        .iter()
        .fold((u32::MAX, 0), |(least, most), m| (least.min(m.to_bits()), most.max(m.to_bits())));
    let [most, least] = [nearest, furthest].map(|bits| nearness(f32::from_bits(bits)));
    // A sensor's speckle must not set the scale.
    let mut sample_m = Vec::from_iter(depth_m.iter().step_by(13).copied());
    let near = sample_m.len() / 200;
    let most = most.min(2.0 * nearness(*sample_m.select_nth_unstable_by(near, f32::total_cmp).1));
    let of_object = |object: &Outline| {
        let relative = |at: UVec2| {
            (nearness(depth_m[(at.x, at.y)].0[0]).min(most) - least) / (most - least).max(1e-6)
        };
        let mut depths = Vec::from_iter(object.pixels(depth_m.dimensions().into()).map(relative));
        let count = depths.len();
        let (mean, max) = (
            depths.iter().sum::<f32>() / count.max(1) as f32,
            depths.iter().copied().fold(0.0, f32::max),
        );
        let median = if count == 0 {
            0.0
        } else {
            *depths.select_nth_unstable_by(count / 2, f32::total_cmp).1
        };
        let ([safety, for_mode, for_place], rect) = (context.scores(&object.class), &object.rect);
        let size = rect.area().sqrt();
        [
            safety,
            size.midpoint(rect.max.y),
            for_mode,
            for_place,
            1.0 - rect.centre().distance(WALKING_REGION) / WALKING_REGION.length(),
            size,
            mean,
            median,
            max,
            (1.0 + 5.0 * median).floor().min(5.0),
            f32::from(context.environment as u8),
            f32::from(context.scene as u8),
            f32::from(context.mode as u8),
        ]
    };
    objects.iter().map(of_object).collect()
}
