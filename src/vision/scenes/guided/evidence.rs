//! What one frame says about the points of the map.

use glam::{Vec2, Vec3, Vec3Swizzles};
use itertools::iproduct;

use crate::vision::perception::{HazardKind, Perception, Strip};
use crate::vision::posed::PosedFrame;

/// Only what lies this high above the floor marks a solid.
const LOWEST_SOLID_M: f32 = 0.24;
/// Ground that lies further than this above or below the feet is another floor.
const FLOOR_WITHIN_M: f32 = 0.35;
/// Fewer samples of the ground than this do not tell the floor's height.
const FEWEST_FLOOR_SAMPLES: usize = 12;
/// The floor's height is taken from the ground within this distance.
const FLOOR_RANGE_M: f32 = 7.0;
/// No part of a barrier reaches further than this in depth, within one cut of the picture.
const DEEPEST_STRIP_M: f32 = 1.5;
/// A drop is marked at these distances beyond its edge. The body can stand on the edge itself, and
/// from there the way on must not seem as good as the way back.
const BEYOND_EDGE_M: [f32; 3] = [0.0, 0.2, 0.4];
/// A point is hidden if the camera finds something at less than this share of its depth.
const HIDDEN_SHARE: f32 = 0.85;
/// The camera sees past a point if it finds nothing until this far behind it.
const PAST_M: f32 = 0.15;
/// An edge is found only if this share of the picture lies under it.
const UNDER_EDGE: f32 = 0.25;
/// Whether a face is sheer is judged this far under a point, which is more than two risers.
const SHEER_M: f32 = 0.4;
/// A sheer face juts out by less than this there, and a flight of stairs by more.
const JUTTING_M: f32 = 0.18;

/// What one frame has found at a point.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Finding {
    Barrier(HazardKind),
    Stairs,
    /// A riser or a raised floor, which passes for a solid from some sides.
    Step,
}

/// The distance between the pixels that are sampled. A bin is 20 pixels of 256 high at 7 m.
pub(super) fn sampling_px(posed: &PosedFrame) -> u32 {
    (posed.depth_m.width() / 42).max(1)
}

/// The height of the floor under the walker, which was `last_m` in the last frame. It is the upper
/// quartile of the ground at about the feet's height, so that a pavement beside a road is never solid.
pub(super) fn floor_m(
    posed: &PosedFrame,
    seen: &Perception,
    eye_height_m: f32,
    last_m: f32,
) -> f32 {
    let feet_m = posed.eye_m.y - eye_height_m;
    let is_at_feet = |height_m: &f32| (height_m - feet_m).abs() < FLOOR_WITHIN_M;
    let (width, height) = posed.depth_m.dimensions();
    let samples = iproduct!(0..16, 0..16).map(|(x, y)| (x * width / 16, y * height / 16));
    let ground =
        samples.filter(|&at| seen.walkable[at].0 != [0] && posed.depth_m[at].0[0] < FLOOR_RANGE_M);
    let mut heights_m =
        Vec::from_iter(ground.map(|(x, y)| posed.point_m(x, y).y).filter(is_at_feet));
    heights_m.sort_by(f32::total_cmp);
    if heights_m.len() >= FEWEST_FLOOR_SAMPLES {
        heights_m[heights_m.len() * 3 / 4]
    } else if is_at_feet(&last_m) {
        last_m
    } else {
        feet_m
    }
}

/// The points of a frame's hazards, the barriers first.
pub(super) fn findings(
    posed: &PosedFrame,
    seen: &Perception,
    floor_m: f32,
) -> Vec<(Finding, Vec3)> {
    let spacing_px = sampling_px(posed) as f32;
    let mut findings = Vec::new();
    for hazard in &seen.hazards {
        // Such a strip only joins a near thing's outline to what lies behind it.
        let spans_a_gap = |strip: &&Strip| {
            let [low_m, high_m] = strip.nearness.map(f32::recip);
            hazard.kind.bars_the_way() && (high_m - low_m).abs() > DEEPEST_STRIP_M
        };
        let strips = hazard.strips.iter().filter(|strip| !spans_a_gap(strip));
        for (at_px, depth_m) in strips.flat_map(|strip| strip.places(spacing_px)) {
            let ray = posed.ray(at_px);
            let point_m = posed.eye_m + ray * depth_m;
            let Some(finding) = finding(hazard.kind, point_m, posed, seen, floor_m) else {
                continue;
            };
            if hazard.kind == HazardKind::DropOff {
                let onward = ray.xz().normalize_or_zero().extend(0.0).xzy();
                findings
                    .extend(BEYOND_EDGE_M.map(|beyond_m| (finding, point_m + beyond_m * onward)));
            } else {
                findings.push((finding, point_m));
            }
        }
    }
    findings.sort_by_key(|(finding, _)| !matches!(finding, Finding::Barrier(_)));
    findings
}

/// What a point of a hazard says of its cell, if anything.
fn finding(
    kind: HazardKind,
    point_m: Vec3,
    posed: &PosedFrame,
    seen: &Perception,
    floor_m: f32,
) -> Option<Finding> {
    let height_m = point_m.y - floor_m;
    match kind {
        HazardKind::Stairs => Some(Finding::Stairs),
        // A drop whose edge is under the picture is found on the floor below, and too far on.
        HazardKind::DropOff => (height_m > -FLOOR_WITHIN_M).then_some(Finding::Barrier(kind)),
        // The camera never sees past a point on the floor, so a thing's foot would outlast it.
        _ if height_m < LOWEST_SOLID_M => None,
        _ if !is_named_ground(posed, seen, point_m) => Some(Finding::Barrier(kind)),
        _ if is_sheer(posed, point_m)? => Some(Finding::Barrier(kind)),
        _ => Some(Finding::Step),
    }
}

/// Whether the camera now sees past a point, so that whatever was there has gone.
pub(super) fn is_seen_through(posed: &PosedFrame, point_m: Vec3) -> bool {
    let Some((at_px, depth_m)) = posed.project(point_m) else { return false };
    let is_beyond = |offset_px: Vec2| {
        depth_at_m(posed, at_px + offset_px).is_some_and(|found_m| found_m > depth_m + PAST_M)
    };
    [Vec2::ZERO, Vec2::NEG_X, Vec2::X, 2.0 * Vec2::Y].into_iter().all(is_beyond)
}

/// Whether a point on the ground is so well in the picture that an edge there would be found.
pub(super) fn is_in_plain_view(posed: &PosedFrame, point_m: Vec3) -> bool {
    let lowest_px = (1.0 - UNDER_EDGE) * posed.depth_m.height() as f32;
    seen_at_px(posed, point_m).is_some_and(|at_px| at_px.y < lowest_px)
}

/// Whether the camera sees a point, and the ground's source takes it for ground.
fn is_named_ground(posed: &PosedFrame, seen: &Perception, point_m: Vec3) -> bool {
    let is_walkable = |at_px: Vec2| seen.walkable[(at_px.x as u32, at_px.y as u32)].0 != [0];
    seen_at_px(posed, point_m).is_some_and(is_walkable)
}

/// Whether a point lies on a face that is too high to step onto, if the picture tells.
fn is_sheer(posed: &PosedFrame, point_m: Vec3) -> Option<bool> {
    let (at_px, depth_m) = posed.project(point_m - SHEER_M * Vec3::Y)?;
    let found_m = depth_at_m(posed, at_px).filter(|found_m| found_m.is_finite())?;
    Some(found_m > depth_m - JUTTING_M)
}

/// A point's place in the picture, unless it is outside that or hidden.
fn seen_at_px(posed: &PosedFrame, point_m: Vec3) -> Option<Vec2> {
    let (at_px, depth_m) = posed.project(point_m)?;
    (depth_at_m(posed, at_px)? > HIDDEN_SHARE * depth_m).then_some(at_px)
}

/// The depth at a place, if that is in the picture.
fn depth_at_m(posed: &PosedFrame, at_px: Vec2) -> Option<f32> {
    // A negative coordinate becomes a huge one, and so lies outside the picture too.
    let at = at_px.as_ivec2().as_uvec2();
    posed.depth_m.get_pixel_checked(at.x, at.y).map(|found_m| found_m.0[0])
}
