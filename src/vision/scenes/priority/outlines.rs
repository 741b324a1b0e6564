//! Masks for a street's obstacles, of which a detector gives only the boxes.

use glam::UVec2;
use image::{GrayImage, Luma};

use crate::frame::{Class, DepthImage, Outline, Rect};
use crate::vision::perception::{Detection, Perception};

/// The outline of each obstacle that was seen.
pub(super) fn outlines(seen: &Perception, depth_m: &DepthImage) -> Vec<Outline> {
    seen.obstacles().filter_map(|found| outline(found, seen, depth_m)).collect()
}

/// An obstacle's mask is what its box holds above the ground, at about the obstacle's distance.
fn outline(found: &Detection, seen: &Perception, depth_m: &DepthImage) -> Option<Outline> {
    let (distance_m, _) = seen.pixel_on_object(&found.rect, depth_m)?;
    let reach_m = if matches!(found.class, Class::Car | Class::BusStation) { 4.0 } else { 0.7 };
    let offsets_m = -reach_m / 2.0..reach_m;

    let size_px = UVec2::from(depth_m.dimensions());
    let Rect { min, max } = found.rect;
    let in_shares = Rect { min: min / size_px.as_vec2(), max: max / size_px.as_vec2() };
    let mut outline = Outline::of_box(found.class.name().into(), in_shares);
    let (columns, rows) = outline.span(size_px);
    outline.mask = GrayImage::from_fn(columns.len() as u32, rows.len() as u32, |x, y| {
        let at = (columns.start + x, rows.start + y);
        let is_above_ground = seen.walkable[at].0 == [0];
        Luma([u8::from(is_above_ground && offsets_m.contains(&(depth_m[at].0[0] - distance_m)))])
    });
    Some(outline)
}
