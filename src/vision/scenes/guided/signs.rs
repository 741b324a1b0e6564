//! The white signs: a ball or an arrowhead for the way, and the shapes for advice and for warnings.
//!
//! The shapes lie on a grid of ten by ten. Argus II has an electrode for each cell of the middle six
//! rows, so those alone must tell them apart.

use glam::{Vec2, vec2};
use image::GrayImage;
use itertools::iproduct;

use super::advice::{Advice, Side};
use super::settings::Guided;
use super::warning::Warning;
use crate::frame::{Intrinsics, Rect};
use crate::vision::crop::Crop;
use crate::vision::selection::Ball;

/// The distance between two of PRIMA's pixels: nothing is drawn thinner.
const THINNEST_DEG: f32 = 1.7;
/// The ball's row, as a share of the way down the crop. Corners have no electrodes.
const BALL_ROW: f32 = 0.6;
/// The arrowhead sinks by this share of the crop's height, as the way goes `SUNK_AT_RAD` beyond it.
const SINKING: f32 = 0.14;
const SUNK_AT_RAD: f32 = 1.0;
const GRID: Vec2 = Vec2::splat(10.0);
/// Warnings take this many rows at the top.
const WARNING_ROWS: f32 = 4.0;

type Shape = [&'static str; 10];

#[rustfmt::skip]
mod shapes {
    use super::Shape;

    pub const WAIT: Shape = [
        "..........",
        "..........",
        "..........",
        "..........",
        "..........",
        "##########",
        "##########",
        "..........",
        "..........",
        "..........",
    ];
    pub const LOOK_LEFT: Shape = [
        "..........",
        "..........",
        "..........",
        "..........",
        "##........",
        "#######...",
        "#######...",
        "##........",
        "..........",
        "..........",
    ];
    pub const GO: Shape = [
        "..........",
        "..........",
        "..........",
        "..........",
        "....##....",
        "....##....",
        "....##....",
        "....##....",
        "....##....",
        "....##....",
    ];
    pub const DROP: Shape = [
        "..........",
        "..#....#..",
        "..#....#..",
        "..######..",
        "..........",
        "..........",
        "..........",
        "..........",
        "..........",
        "..........",
    ];
    pub const STAIRS: Shape = [
        "..........",
        "......##..",
        "....####..",
        "..###.....",
        "..........",
        "..........",
        "..........",
        "..........",
        "..........",
        "..........",
    ];
    pub const OVERHANG: Shape = [
        "..........",
        "..######..",
        "..######..",
        "....##....",
        "..........",
        "..........",
        "..........",
        "..........",
        "..........",
        "..........",
    ];
}

/// Draws signs into a drawing of the crop.
pub(super) struct Signboard<'a> {
    pub settings: &'a Guided,
    pub intrinsics: &'a Intrinsics,
    pub crop: &'a Crop,
}

impl Signboard<'_> {
    /// A black drawing of the crop.
    pub fn blank(&self) -> GrayImage {
        GrayImage::new(self.crop.size_px.x, self.crop.size_px.y)
    }

    /// The width of the thinnest line that an implant still shows.
    pub fn thinnest_px(&self) -> f32 {
        self.intrinsics.span_px(THINNEST_DEG)
    }

    /// The row of the picture at which the warnings end.
    pub fn under_warnings_px(&self) -> f32 {
        self.cell(vec2(0.0, WARNING_ROWS)).min.y
    }

    /// Where the ball lies when the way is straight ahead.
    pub fn ball_home_px(&self) -> Vec2 {
        let area = self.crop.rect();
        vec2(area.centre().x, area.min.y + BALL_ROW * area.size().y)
    }

    /// The block of an obstacle that stands on the row `foot_px`.
    pub fn block(&self, left_px: f32, right_px: f32, foot_px: f32) -> Rect {
        let height_px = self.settings.obstacle_height * self.crop.rect().size().y;
        Rect { min: vec2(left_px, foot_px - height_px), max: vec2(right_px, foot_px) }
    }

    /// Paints a rectangle of the picture in the grey of obstacles.
    pub fn draw_obstacle(&self, drawing: &mut GrayImage, rect: &Rect) {
        self.crop.paint(drawing, rect, (255.0 * self.settings.obstacle_level) as u8);
    }

    pub fn draw_warning(&self, drawing: &mut GrayImage, warning: Warning) {
        let shape = match warning {
            Warning::Drop => shapes::DROP,
            Warning::Stairs => shapes::STAIRS,
            Warning::Overhang => shapes::OVERHANG,
        };
        let Rect { min, max } = self.crop.rect();
        self.crop.paint(drawing, &Rect { min, max: max.with_y(self.under_warnings_px()) }, 0);
        self.draw_cells(drawing, cells_of(shape));
    }

    /// Draws the advice, and returns the ball if that is what was drawn. The way lies `way_px` to
    /// the right of the crop's middle.
    pub fn draw_advice(
        &self,
        drawing: &mut GrayImage,
        advice: Advice,
        way_px: f32,
    ) -> Option<Ball> {
        let shape = match advice {
            Advice::Wait => shapes::WAIT,
            Advice::Look(_) => shapes::LOOK_LEFT,
            // Someone who has looked along the road must first turn back to the way.
            Advice::Go if self.is_in_crop(way_px) => shapes::GO,
            Advice::Go | Advice::Walk => {
                return (self.settings.ball_deg > 0.0).then(|| self.draw_ball(drawing, way_px));
            }
        };
        let cells = cells_of(shape);
        if advice == Advice::Look(Side::Right) {
            self.draw_cells(drawing, cells.map(|place| place.with_x(GRID.x - 1.0 - place.x)));
        } else {
            self.draw_cells(drawing, cells);
        }
        None
    }

    /// Whether a way that lies so far to the right of the crop's middle is within the crop.
    pub fn is_in_crop(&self, way_px: f32) -> bool {
        way_px.abs() <= self.crop.rect().size().x / 2.0
    }

    /// The part of the picture that a column and a row of the grid cover.
    fn cell(&self, place: Vec2) -> Rect {
        let area = self.crop.rect();
        let corner_px = |place: Vec2| area.min + area.size() * place / GRID;
        Rect { min: corner_px(place), max: corner_px(place + 1.0) }
    }

    /// Lights some cells of the grid, in a black moat.
    fn draw_cells(&self, drawing: &mut GrayImage, places: impl Iterator<Item = Vec2>) {
        let cells = Vec::from_iter(places.map(|place| self.cell(place)));
        for cell in &cells {
            let with_moat = Rect::around(cell.centre(), cell.size() + self.thinnest_px());
            self.crop.paint(drawing, &with_moat, 0);
        }
        for cell in &cells {
            self.crop.fill(drawing, cell);
        }
    }

    /// Draws the ball in a black moat. Where the way lies outside the crop, the ball becomes an
    /// arrowhead at that side, which is the lower the further there is to turn.
    fn draw_ball(&self, drawing: &mut GrayImage, way_px: f32) -> Ball {
        let area = self.crop.rect();
        let radius_px = self.intrinsics.span_px(self.settings.ball_deg) / 2.0;
        let reach_px = (area.size().x / 2.0 - radius_px).max(0.0);
        let angle_rad = |offset_px: f32| (offset_px / self.intrinsics.focal_px).atan();
        let beyond_rad = angle_rad(way_px.abs()) - angle_rad(area.size().x / 2.0);
        let sunk_px = (beyond_rad / SUNK_AT_RAD).clamp(0.0, 1.0) * SINKING * area.size().y;
        let centre_px = self.ball_home_px() + vec2(way_px.clamp(-reach_px, reach_px), sunk_px);

        let is_lit = |offset_px: Vec2| {
            if self.is_in_crop(way_px) {
                offset_px.length() <= radius_px
            } else {
                is_on_arrowhead(offset_px * vec2(way_px.signum(), 1.0), radius_px)
            }
        };
        let with_moat = Rect::around(centre_px, Vec2::splat(2.0 * radius_px + self.thinnest_px()));
        let (columns, rows) = self.crop.pixels_of(&with_moat);
        for (x, y) in iproduct!(columns, rows) {
            let offset_px = area.min + vec2(x as f32, y as f32) + 0.5 - centre_px;
            drawing[(x as u32, y as u32)].0 = [if is_lit(offset_px) { u8::MAX } else { 0 }];
        }
        Ball { centre_px, radius_px }
    }
}

/// The column and the row of each cell that a shape lights.
fn cells_of(shape: Shape) -> impl Iterator<Item = Vec2> {
    (0_u8..).zip(shape).flat_map(|(row, marks)| {
        marks.match_indices('#').map(move |(column, _)| vec2(column as f32, row.into()))
    })
}

/// The arrowhead points to the right. It is blunt, since the electrodes would draw a slimmer one as
/// a speck.
fn is_on_arrowhead(offset_px: Vec2, radius_px: f32) -> bool {
    offset_px.abs().max_element() <= 0.9 * radius_px
        && offset_px.y.abs() <= 1.3 * (radius_px - offset_px.x)
}
