//! The guided picture: grey blocks on the obstacles' feet, and a white ball or arrowhead.

use glam::{Vec2, Vec3, Vec3Swizzles, vec2};
use image::GrayImage;
use itertools::iproduct;

use super::obstacle::Obstacle;
use super::settings::Guided;
use super::walker::Walker;
use crate::frame::{Intrinsics, Rect};
use crate::vision::crop::Crop;
use crate::vision::posed::PosedFrame;
use crate::vision::selection::{Ball, Selection};

/// The distance between two of PRIMA's pixels: nothing is drawn thinner.
const THINNEST_DEG: f32 = 1.7;
/// The ball's row, as a share of the way down the crop. Corners have no electrodes.
const BALL_ROW: f32 = 0.6;
/// Neighbouring points of the map join up at this size.
const POINT_RADIUS_M: f32 = 0.08;
/// Ground that something is about to cover is not drawn this near the way, since it would
/// contradict the ball.
const CLEAR_M: f32 = 0.7;
/// The farther parts of a wall are not drawn.
const DRAWN_WITHIN_M: f32 = 6.0;

/// All that one frame's drawing depends on, besides the obstacles.
pub(super) struct Painter<'a> {
    pub settings: &'a Guided,
    pub posed: &'a PosedFrame<'a>,
    pub intrinsics: &'a Intrinsics,
    pub crop: &'a Crop,
    pub walker: &'a Walker,
    /// The direction in which the walker should go.
    pub way: Vec2,
    pub floor_m: f32,
}

impl Painter<'_> {
    /// Returns where the obstacles and the ball were drawn, and the drawing of the crop.
    pub fn draw(&self, shown: &[&Obstacle]) -> (Selection, GrayImage) {
        let level = (255.0 * self.settings.obstacle_level) as u8;
        let mut drawing = GrayImage::new(self.crop.size_px.x, self.crop.size_px.y);
        let mut selection = Selection::default();
        // Each column shows only its nearest obstacle, and only that one's foot. So the free side
        // of even the nearest stays black, and most of the view does.
        let mut feet_px = vec![None; self.crop.size_px.x as usize];
        for obstacle in shown {
            let covered = self.add_feet(obstacle, &mut feet_px);
            let Some(nearest_m) = self.nearest_m(obstacle) else { continue };
            let rect = covered.unwrap_or_else(|| self.dot_on_rim(nearest_m));
            if covered.is_none() {
                self.crop.paint(&mut drawing, &rect, level);
            }
            selection.obstacles.push(rect);
            selection.anchors_m.push(nearest_m);
        }
        for (column, foot_px) in feet_px.into_iter().enumerate() {
            if let Some(y_px) = foot_px {
                let x_px = self.crop.rect().min.x + column as f32;
                self.crop.paint(&mut drawing, &self.block(x_px, x_px + 1.0, y_px), level);
            }
        }
        if self.settings.ball_deg > 0.0 {
            selection.ball = Some(self.draw_ball(&mut drawing));
        }
        (selection, drawing)
    }

    fn thinnest_px(&self) -> f32 {
        self.intrinsics.span_px(THINNEST_DEG)
    }

    /// The block that stands on the row `foot_px`.
    fn block(&self, left_px: f32, right_px: f32, foot_px: f32) -> Rect {
        let height_px = self.settings.obstacle_height * self.crop.rect().size().y;
        Rect { min: vec2(left_px, foot_px - height_px), max: vec2(right_px, foot_px) }
    }

    /// The points of an obstacle that are near enough to be drawn. All of a moving one are.
    fn drawn_points_m(&self, obstacle: &Obstacle) -> impl Iterator<Item = Vec2> {
        let is_near = |at_m: &Vec2| at_m.distance(self.walker.at_m) < DRAWN_WITHIN_M;
        obstacle.points_m.iter().copied().filter(move |at_m| is_near(at_m) || obstacle.is_moving())
    }

    fn nearest_m(&self, obstacle: &Obstacle) -> Option<Vec2> {
        let distance_m2 = |at_m: &Vec2| at_m.distance_squared(self.walker.at_m);
        self.drawn_points_m(obstacle).min_by(|a, b| distance_m2(a).total_cmp(&distance_m2(b)))
    }

    /// Lowers each column's foot to the obstacle's, where that is nearer. Returns the box around
    /// the obstacle's blocks, if any of them reaches into the crop.
    fn add_feet(&self, obstacle: &Obstacle, feet_px: &mut [Option<f32>]) -> Option<Rect> {
        let area = self.crop.rect();
        let thinnest_px = self.thinnest_px();
        let highest_foot_px = area.min.y + 2.0 * thinnest_px;
        let lowest_foot_px = area.max.y.max(highest_foot_px);
        let is_off_way = |at_m: &Vec2| self.way.perp_dot(at_m - self.walker.at_m).abs() >= CLEAR_M;
        let swept_m = obstacle.swept_m(self.walker).filter(is_off_way);

        let mut corners_px = Vec::new();
        for at_m in self.drawn_points_m(obstacle).chain(swept_m) {
            let on_floor_m = Vec3::new(at_m.x, self.floor_m, at_m.y);
            let Some((at_px, depth_m)) = self.posed.project(on_floor_m) else { continue };
            let radius_px = POINT_RADIUS_M * self.intrinsics.focal_px / depth_m;
            let half_px = radius_px.max(thinnest_px / 2.0);
            let foot_px = at_px.y.clamp(highest_foot_px, lowest_foot_px);
            let block = self.block(at_px.x - half_px, at_px.x + half_px, foot_px).overlap(&area);
            if block.area() > 0.0 {
                let (columns, _) = self.crop.pixels_of(&block);
                for lowest_px in &mut feet_px[columns] {
                    *lowest_px = Some(lowest_px.unwrap_or(foot_px).max(foot_px));
                }
                corners_px.extend([block.min, block.max]);
            }
        }
        (!corners_px.is_empty()).then(|| Rect::bounding(corners_px))
    }

    /// An obstacle outside the crop stays as a dot on that side's rim.
    fn dot_on_rim(&self, at_m: Vec2) -> Rect {
        let area = self.crop.rect();
        let thinnest_px = self.thinnest_px();
        let side = self.ahead().xz().perp_dot(at_m - self.walker.at_m).signum();
        let offset_px = vec2(side * (area.size().x / 2.0 - thinnest_px), -0.15 * area.size().y);
        Rect::around(area.centre() + offset_px, vec2(2.0, 1.5) * thinnest_px)
    }

    /// Where the ball lies when the way is straight ahead.
    fn ball_home_px(&self) -> Vec2 {
        let area = self.crop.rect();
        vec2(area.centre().x, area.min.y + BALL_ROW * area.size().y)
    }

    /// The ray on which the ball lies when the way is straight ahead.
    fn ahead(&self) -> Vec3 {
        self.posed.ray(self.ball_home_px())
    }

    /// How far to the right of the crop's middle the way lies, in the ball's row.
    fn way_offset_px(&self) -> f32 {
        let ahead = self.ahead();
        let turn_rad = ahead.xz().angle_to(self.way);
        let turn_rad = if turn_rad.is_nan() { 0.0 } else { turn_rad.clamp(-1.0, 1.0) };
        let toward = Vec2::from_angle(turn_rad).rotate(ahead.xz());
        let on_way_m = self.posed.eye_m + Vec3::new(toward.x, ahead.y, toward.y);
        self.posed.project(on_way_m).map_or(0.0, |(at_px, _)| at_px.x - self.ball_home_px().x)
    }

    /// Draws the ball in a black moat. Where the way lies outside the crop, the ball becomes an
    /// arrowhead at that side.
    fn draw_ball(&self, drawing: &mut GrayImage) -> Ball {
        let area = self.crop.rect();
        let half_width_px = area.size().x / 2.0;
        let radius_px = self.intrinsics.span_px(self.settings.ball_deg) / 2.0;
        let way_px = self.way_offset_px();
        let reach_px = (half_width_px - radius_px).max(0.0);
        let centre_px = self.ball_home_px() + vec2(way_px.clamp(-reach_px, reach_px), 0.0);

        let is_arrowhead = way_px.abs() > half_width_px;
        let is_lit = |offset_px: Vec2| {
            if is_arrowhead {
                is_on_arrowhead(offset_px * vec2(way_px.signum(), 1.0), radius_px)
            } else {
                offset_px.length() <= radius_px
            }
        };
        let moat_px = self.thinnest_px() / 2.0;
        let with_moat = Rect::around(centre_px, Vec2::splat(2.0 * (radius_px + moat_px)));
        let (columns, rows) = self.crop.pixels_of(&with_moat);
        for (x, y) in iproduct!(columns, rows) {
            let offset_px = area.min + vec2(x as f32, y as f32) + 0.5 - centre_px;
            drawing[(x as u32, y as u32)].0 = [if is_lit(offset_px) { u8::MAX } else { 0 }];
        }
        Ball { centre_px, radius_px }
    }
}

/// The arrowhead points to the right. It is blunt, since the electrodes would draw a slimmer one as
/// a speck.
fn is_on_arrowhead(offset_px: Vec2, radius_px: f32) -> bool {
    offset_px.abs().max_element() <= 0.9 * radius_px
        && offset_px.y.abs() <= 1.3 * (radius_px - offset_px.x)
}
