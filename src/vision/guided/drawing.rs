//! The guided picture: grey blocks on the obstacles' feet, and a white ball or arrowhead.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};
use image::GrayImage;

use super::super::{Ball, Crop, Selection, View};
use super::surroundings::Obstacle;
use super::{Guided, Walker};
use crate::frame::{Intrinsics, Rect};

/// The distance between two of PRIMA's pixels: nothing is drawn thinner.
const THINNEST_DEG: f32 = 1.7;
/// The ball's row, as a share of the way down the crop. Corners have no electrodes.
const BALL_ROW: f32 = 0.6;
/// Neighbouring points of the map join up at this size.
const POINT_RADIUS_M: f32 = 0.08;
/// Ground that something is about to cover is not drawn this near the way, against which it would speak.
const CLEAR_M: f32 = 0.7;
/// The farther parts of a wall are not drawn.
const DRAWN_WITHIN_M: f32 = 6.0;

pub(super) fn draw(
    settings: &Guided,
    (view, intrinsics, crop): (&View, &Intrinsics, &Crop),
    shown: &[&Obstacle],
    (walker, way): (&Walker, Vec2),
    floor_m: f32,
) -> (Selection, GrayImage) {
    let (area, thinnest_px) = (crop.rect(), intrinsics.span_px(THINNEST_DEG));
    let (height_px, level) =
        (settings.obstacle_height * area.size().y, (255.0 * settings.obstacle_level) as u8);
    let mut drawing = GrayImage::new(crop.size_px.x, crop.size_px.y);
    let mut selection =
        Selection { obstacles: Vec::new(), anchors_m: Vec::new(), centreline: None, ball: None };
    // Each column shows only its nearest obstacle, and only that one's foot. So the free side of
    // even the nearest stays black, and most of the window does.
    let mut feet_px = vec![None::<f32>; crop.size_px.x as usize];
    for obstacle in shown {
        let near_m = obstacle.points_m.iter().filter(|at_m| {
            at_m.distance(view.eye_m.xz()) < DRAWN_WITHIN_M || obstacle.velocity_mps != Vec2::ZERO
        });
        let mut blocks = Vec::new();
        for (foot_px, depth_m) in near_m
            .clone()
            .copied()
            .chain(
                obstacle
                    .swept_m(walker)
                    .filter(|at_m| way.perp_dot(at_m - walker.at_m).abs() >= CLEAR_M),
            )
            .filter_map(|at_m| view.project(Vec3::new(at_m.x, floor_m, at_m.y)))
        {
            let half_px = (POINT_RADIUS_M * intrinsics.focal_px / depth_m).max(thinnest_px / 2.0);
            let y_px = foot_px.y.clamp(
                area.min.y + 2.0 * thinnest_px,
                area.max.y.max(area.min.y + 2.0 * thinnest_px),
            );
            let block = Rect {
                min: vec2(foot_px.x - half_px, y_px - height_px),
                max: vec2(foot_px.x + half_px, y_px),
            }
            .overlap(&area);
            if block.area() > 0.0 {
                feet_px[crop.pixels_of(&block).0].iter_mut().for_each(|foot| {
                    *foot = Some(foot.map_or(y_px, |other_px| other_px.max(y_px)))
                });
                blocks.extend([block.min, block.max]);
            }
        }
        let Some(nearest_m) = near_m.min_by(|a, b| {
            a.distance_squared(view.eye_m.xz()).total_cmp(&b.distance_squared(view.eye_m.xz()))
        }) else {
            continue;
        };
        if blocks.is_empty() {
            let dot = beside(view, &area, *nearest_m, thinnest_px);
            crop.paint(&mut drawing, &dot, level);
            blocks.extend([dot.min, dot.max]);
        }
        selection.obstacles.push(Rect::bounding(blocks));
        selection.anchors_m.push(*nearest_m);
    }
    for (column, y_px) in (0_u16..).zip(feet_px).filter_map(|(column, y_px)| Some((column, y_px?)))
    {
        let x_px = area.min.x + f32::from(column);
        crop.paint(
            &mut drawing,
            &Rect { min: vec2(x_px, y_px - height_px), max: vec2(x_px + 1.0, y_px) },
            level,
        );
    }
    if settings.ball_deg > 0.0 {
        selection.ball = Some(draw_ball(
            &mut drawing,
            view,
            crop,
            way,
            [intrinsics.span_px(settings.ball_deg) / 2.0, thinnest_px / 2.0],
        ));
    }
    (selection, drawing)
}

/// The ray through the ball's row, in the middle of the crop.
fn ahead(view: &View, area: &Rect) -> Vec3 {
    view.ray(vec2(area.centre().x, area.min.y + BALL_ROW * area.size().y))
}

/// An obstacle outside the crop stays as a dot on that side's rim.
fn beside(view: &View, area: &Rect, at_m: Vec2, thinnest_px: f32) -> Rect {
    let side = ahead(view, area).xz().perp_dot(at_m - view.eye_m.xz()).signum();
    Rect::around(
        area.centre() + vec2(side * (area.size().x / 2.0 - thinnest_px), -0.15 * area.size().y),
        vec2(2.0, 1.5) * thinnest_px,
    )
}

/// Where the way lies outside the crop, the ball becomes an arrowhead at that side.
fn draw_ball(
    drawing: &mut GrayImage,
    view: &View,
    crop: &Crop,
    way: Vec2,
    [radius_px, moat_px]: [f32; 2],
) -> Ball {
    let (area, ahead) = (crop.rect(), ahead(view, &crop.rect()));
    let turn_rad = ahead.xz().angle_to(way);
    let turn_rad = if turn_rad.is_nan() { 0.0 } else { turn_rad.clamp(-1.0, 1.0) };
    let toward = Vec2::from_angle(turn_rad).rotate(ahead.xz());
    let wanted_px = view
        .project(view.eye_m + Vec3::new(toward.x, ahead.y, toward.y))
        .map_or(0.0, |(at_px, _)| at_px.x - area.centre().x);
    let reach_px = (area.size().x / 2.0 - radius_px).max(0.0);
    let centre_px = vec2(
        area.centre().x + wanted_px.clamp(-reach_px, reach_px),
        area.min.y + BALL_ROW * area.size().y,
    );
    let side = if wanted_px.abs() > area.size().x / 2.0 { wanted_px.signum() } else { 0.0 };
    let (columns, rows) =
        crop.pixels_of(&Rect::around(centre_px, Vec2::splat(2.0 * (radius_px + moat_px))));
    for (x, y) in itertools::iproduct!(columns, rows) {
        let offset_px = area.min + vec2(x as f32, y as f32) + 0.5 - centre_px;
        let is_ball = match side {
            0.0 => offset_px.length() <= radius_px,
            // Blunt, since the electrodes would draw a slimmer one as a speck.
            _ => {
                offset_px.abs().max_element() <= 0.9 * radius_px
                    && offset_px.y.abs() <= 1.3 * (radius_px - side * offset_px.x)
            }
        };
        drawing[(x as u32, y as u32)] = [u8::MAX * u8::from(is_ball)].into();
    }
    Ball { centre_px, radius_px }
}
