//! The guided picture: grey blocks on the obstacles' feet, and the signs over them.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};
use image::GrayImage;

use super::advice::Advice;
use super::obstacle::Obstacle;
use super::signs::Signboard;
use super::walker::Walker;
use super::warning::Warning;
use crate::frame::Rect;
use crate::vision::posed::PosedFrame;
use crate::vision::selection::Selection;

/// Neighbouring points of the map join up at this size.
const POINT_RADIUS_M: f32 = 0.08;
/// Ground that something is about to cover is not drawn this near the way, since it would
/// contradict the ball.
const CLEAR_M: f32 = 0.7;
/// The farther parts of a wall are not drawn.
const DRAWN_WITHIN_M: f32 = 6.0;

/// All that one frame's drawing depends on, besides the obstacles.
pub(super) struct Painter<'a> {
    pub board: Signboard<'a>,
    pub posed: &'a PosedFrame<'a>,
    pub walker: &'a Walker,
    /// The direction in which the walker should go.
    pub way: Vec2,
    pub floor_m: f32,
    pub warning: Option<Warning>,
}

impl Painter<'_> {
    /// Returns where the obstacles and the ball were drawn, and the drawing of the crop.
    pub fn draw(&self, shown: &[&Obstacle], advice: Advice) -> (Selection, GrayImage) {
        let mut drawing = self.board.blank();
        let mut selection = Selection::default();
        // Each column shows only its nearest obstacle, and only that one's foot. So the free side
        // of even the nearest stays black, and most of the view does.
        let mut feet_px = vec![None; self.board.crop.size_px.x as usize];
        for obstacle in shown {
            let covered = self.add_feet(obstacle, &mut feet_px);
            let Some(nearest_m) = self.nearest_m(obstacle) else { continue };
            let rect = covered.unwrap_or_else(|| self.dot_on_rim(nearest_m));
            if covered.is_none() {
                self.board.draw_obstacle(&mut drawing, &rect);
            }
            selection.obstacles.push(rect);
            selection.anchors_m.push(nearest_m);
        }
        for (column, foot_px) in feet_px.into_iter().enumerate() {
            if let Some(y_px) = foot_px {
                let x_px = self.board.crop.rect().min.x + column as f32;
                self.board.draw_obstacle(&mut drawing, &self.board.block(x_px, x_px + 1.0, y_px));
            }
        }
        if let Some(warning) = self.warning {
            self.board.draw_warning(&mut drawing, warning);
        }
        selection.ball = self.board.draw_advice(&mut drawing, advice, self.way_offset_px());
        (selection, drawing)
    }

    /// Whether the way lies within the crop.
    pub fn faces_way(&self) -> bool {
        self.board.is_in_crop(self.way_offset_px())
    }

    /// The points of an obstacle that are near enough to be drawn. All of a moving one are.
    fn drawn_points_m(&self, obstacle: &Obstacle) -> impl Iterator<Item = Vec2> {
        let is_near = |at_m: &Vec2| at_m.distance(self.walker.at_m) < DRAWN_WITHIN_M;
        obstacle.points_m.iter().copied().filter(move |at_m| is_near(at_m) || obstacle.is_moving())
    }

    /// The nearest part of an obstacle that is drawn in the crop, or else of all of it. One piece
    /// of the map can be a wall beside the walker, and a beam that reaches from it into the crop.
    fn nearest_m(&self, obstacle: &Obstacle) -> Option<Vec2> {
        let distance_m2 = |at_m: &Vec2| at_m.distance_squared(self.walker.at_m);
        let nearer = |a: &Vec2, b: &Vec2| distance_m2(a).total_cmp(&distance_m2(b));
        let in_crop_m = self.drawn_points_m(obstacle).filter(|&at_m| self.block_at(at_m).is_some());
        in_crop_m.min_by(nearer).or_else(|| self.drawn_points_m(obstacle).min_by(nearer))
    }

    /// What lies within the crop of the block on a point of the ground, and the row of its foot.
    fn block_at(&self, at_m: Vec2) -> Option<(Rect, f32)> {
        let area = self.board.crop.rect();
        let thinnest_px = self.board.thinnest_px();
        // A warning must not hide an obstacle.
        let top_px =
            if self.warning.is_some() { self.board.under_warnings_px() } else { area.min.y };
        let highest_foot_px = top_px + 2.0 * thinnest_px;
        let lowest_foot_px = area.max.y.max(highest_foot_px);

        let (at_px, depth_m) = self.posed.project(Vec3::new(at_m.x, self.floor_m, at_m.y))?;
        let radius_px = POINT_RADIUS_M * self.board.intrinsics.focal_px / depth_m;
        let half_px = radius_px.max(thinnest_px / 2.0);
        let foot_px = at_px.y.clamp(highest_foot_px, lowest_foot_px);
        let block = self.board.block(at_px.x - half_px, at_px.x + half_px, foot_px).overlap(&area);
        (block.area() > 0.0).then_some((block, foot_px))
    }

    /// Lowers each column's foot to the obstacle's, where that is nearer. Returns the box around
    /// the obstacle's blocks, if any of them reaches into the crop.
    fn add_feet(&self, obstacle: &Obstacle, feet_px: &mut [Option<f32>]) -> Option<Rect> {
        let is_off_way = |at_m: &Vec2| self.way.perp_dot(at_m - self.walker.at_m).abs() >= CLEAR_M;
        let swept_m = obstacle.swept_m(self.walker).filter(is_off_way);
        let points_m = self.drawn_points_m(obstacle).chain(swept_m);

        let mut corners_px = Vec::new();
        for (block, foot_px) in points_m.filter_map(|at_m| self.block_at(at_m)) {
            let (columns, _) = self.board.crop.pixels_of(&block);
            for lowest_px in &mut feet_px[columns] {
                *lowest_px = Some(lowest_px.unwrap_or(foot_px).max(foot_px));
            }
            corners_px.extend([block.min, block.max]);
        }
        (!corners_px.is_empty()).then(|| Rect::bounding(corners_px))
    }

    /// An obstacle outside the crop stays as a dot on that side's rim.
    fn dot_on_rim(&self, at_m: Vec2) -> Rect {
        let area = self.board.crop.rect();
        let thinnest_px = self.board.thinnest_px();
        let side = self.ahead().xz().perp_dot(at_m - self.walker.at_m).signum();
        let offset_px = vec2(side * (area.size().x / 2.0 - thinnest_px), -0.15 * area.size().y);
        Rect::around(area.centre() + offset_px, vec2(2.0, 1.5) * thinnest_px)
    }

    /// The ray on which the ball lies when the way is straight ahead.
    fn ahead(&self) -> Vec3 {
        self.posed.ray(self.board.ball_home_px())
    }

    /// How far to the right of the crop's middle the way lies, in the ball's row.
    fn way_offset_px(&self) -> f32 {
        let ahead = self.ahead();
        let turn_rad = ahead.xz().angle_to(self.way);
        let turn_rad = if turn_rad.is_nan() { 0.0 } else { turn_rad.clamp(-1.3, 1.3) };
        let toward = Vec2::from_angle(turn_rad).rotate(ahead.xz());
        let on_way_m = self.posed.eye_m + Vec3::new(toward.x, ahead.y, toward.y);
        self.posed.project(on_way_m).map_or(0.0, |(at_px, _)| at_px.x - self.board.ball_home_px().x)
    }
}
