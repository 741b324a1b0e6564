//! Moves a box's sides onto the steps in depth that outline its object.
//!
//! The network sees cells of 8 pixels, and places a side to about a pixel. That is a fifth of a pole.

use glam::Vec2;

use crate::frame::Rect;

/// The standard deviation of the network's error in a side.
const ERROR_PX: f32 = 1.3;
/// A pixel stands out if it is nearer than this share of its neighbour's distance.
const STEP_RATIO: f32 = 0.96;

/// The likeliest box of whole pixels, in a square picture of depths. What does not `stand` has no
/// outline, and nor has the side on which a thing meets the ground.
pub(super) fn fit_to_depth(rect: &Rect, stands: bool, depth_m: &[f32], side_px: usize) -> Rect {
    let (side, last) = (side_px as f32, side_px - 1);
    let first_px = rect.min.round().min(Vec2::splat(side - 1.0));
    let mut fitted = Rect { min: first_px, max: rect.max.round().max(first_px + 1.0) };
    if stands {
        let (columns, rows) = fitted.pixels(glam::UVec2::splat(side_px as u32));
        let at = |x: usize, y: usize| depth_m[y * side_px + x];
        let left = likeliest(rect.min.x, last, rows.clone(), at);
        let right = side - likeliest(side - rect.max.x, last, rows, |x, y| at(last - x, y));
        fitted.min = Vec2::new(left, likeliest(rect.min.y, last, columns, |y, x| at(x, y)));
        fitted.max = fitted.max.with_x(right).max(fitted.min + 1.0);
    }
    fitted
}

/// The first line of an object that begins near `guess_px`, and lies toward higher lines.
fn likeliest(
    guess_px: f32,
    last: usize,
    along: std::ops::Range<usize>,
    depth_m: impl Fn(usize, usize) -> f32,
) -> f32 {
    let stands_out = |line: usize| {
        line > 0 && along.clone().any(|at| depth_m(line, at) < STEP_RATIO * depth_m(line - 1, at))
    };
    let [from, to] = [(guess_px - 2.5 * ERROR_PX).floor(), (guess_px + 2.5 * ERROR_PX).ceil()]
        .map(|px| (px as usize).min(last));
    let mut follows_step = stands_out(from.saturating_sub(1));
    let scores = (from..=to).map(|line| {
        let is_step = stands_out(line);
        let evidence = match (is_step, std::mem::replace(&mut follows_step, is_step)) {
            _ if line == 0 => 0.75,
            (true, false) => 1.05,
            // A rounded outline steps again in each line further in.
            (true, true) => 0.35,
            (false, _) => 0.05,
        };
        (f32::ln(evidence) - ((line as f32 - guess_px) / ERROR_PX).powi(2) / 2.0, line as f32)
    });
    scores.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(guess_px, |(_, line)| line)
}

#[cfg(test)]
mod tests {
    use glam::vec2;

    use super::*;

    #[test]
    fn a_rough_box_settles_on_a_post_before_a_wall() {
        let is_post = |at: usize| (12..15).contains(&(at % 32)) && at / 32 >= 9;
        let depth_m = Vec::from_iter((0..32 * 32).map(|at| if is_post(at) { 3.0 } else { 8.0 }));
        let rough = Rect { min: vec2(10.6, 10.4), max: vec2(16.2, 31.8) };
        assert_eq!(
            fit_to_depth(&rough, true, &depth_m, 32),
            Rect { min: vec2(12.0, 9.0), max: vec2(15.0, 32.0) }
        );
    }
}
