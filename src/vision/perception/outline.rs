//! Moves a box's sides onto the steps in depth that outline its object.
//!
//! The network sees cells of 8 pixels, and places a side to about a pixel. That is a fifth of a pole.

use glam::Vec2;

use crate::frame::Rect;

/// The standard deviation of the network's error in a side.
const ERROR_PX: f32 = 1.3;
/// A pixel stands out if it is nearer than this share of its neighbour's distance.
const STEP_RATIO: f32 = 0.96;

/// The likeliest box of whole pixels, in a square picture of depths. What lies flat on the ground
/// has no outline in depth, and nor has the side on which a standing thing meets the ground.
pub(super) fn fit_to_depth(rect: &Rect, stands: bool, depth_m: &[f32], side_px: usize) -> Rect {
    let side = side_px as f32;
    let last = side_px - 1;
    let first_px = rect.min.round().min(Vec2::splat(side - 1.0));
    let rounded = Rect { min: first_px, max: rect.max.round().max(first_px + 1.0) };
    if !stands {
        return rounded;
    }
    let (columns, rows) = rounded.pixels(glam::UVec2::splat(side_px as u32));
    let at = |x: usize, y: usize| depth_m[y * side_px + x];
    let mirrored = |x, y| at(last - x, y);
    let transposed = |y, x| at(x, y);
    let left_px = likeliest_start_px(rect.min.x, last, rows.clone(), at);
    let right_px = side - likeliest_start_px(side - rect.max.x, last, rows, mirrored);
    let top_px = likeliest_start_px(rect.min.y, last, columns, transposed);
    let min = Vec2::new(left_px, top_px);
    Rect { min, max: rounded.max.with_x(right_px).max(min + 1.0) }
}

/// The first line of an object that begins near `guess_px`, and lies toward higher lines.
/// `depth_m` takes a line, and a place along it.
fn likeliest_start_px(
    guess_px: f32,
    last_line: usize,
    along: std::ops::Range<usize>,
    depth_m: impl Fn(usize, usize) -> f32,
) -> f32 {
    let stands_out = |line: usize| {
        line > 0 && along.clone().any(|at| depth_m(line, at) < STEP_RATIO * depth_m(line - 1, at))
    };
    let from = ((guess_px - 2.5 * ERROR_PX).floor() as usize).min(last_line);
    let to = ((guess_px + 2.5 * ERROR_PX).ceil() as usize).min(last_line);
    let mut follows_step = stands_out(from.saturating_sub(1));
    let mut best_px = guess_px;
    let mut best_score = f32::NEG_INFINITY;
    for line in from..=to {
        let is_step = stands_out(line);
        let evidence: f32 = match (is_step, follows_step) {
            _ if line == 0 => 0.75,
            (true, false) => 1.05,
            // A rounded outline steps again in each line further in.
            (true, true) => 0.35,
            (false, _) => 0.05,
        };
        let score = evidence.ln() - ((line as f32 - guess_px) / ERROR_PX).powi(2) / 2.0;
        if score >= best_score {
            best_px = line as f32;
            best_score = score;
        }
        follows_step = is_step;
    }
    best_px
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
