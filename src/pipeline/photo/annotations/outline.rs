//! An annotation's box, polygons or run lengths, as an [`Outline`].

use glam::{UVec2, Vec2, vec2};
use image::{GrayImage, Luma};
use resvg::tiny_skia::{FillRule, Mask, PathBuilder, Transform};

use super::listing::{Annotation, Segmentation};
use crate::frame::{Outline, Rect};
use crate::pipeline::photo::picture::have_one_shape;

/// A mask is kept at no more than this size.
const MASK_PX: f32 = 256.0;

/// What an annotation covers, in the pixels of its picture.
enum Region {
    Box,
    Polygons(Vec<Vec<Vec2>>),
    Runs(Runs),
}

/// A mask as runs of pixels, which go down the columns and begin with a run of background.
struct Runs {
    size_px: UVec2,
    /// The number of pixels up to the end of each run.
    ends: Vec<u64>,
}

impl Annotation {
    /// The annotation's outline in a picture of `size_px`, unless it covers none of the picture.
    pub(super) fn outline(&self, class: &str, size_px: UVec2) -> Result<Option<Outline>, String> {
        let region = self
            .region(size_px)
            .map_err(|problem| format!("the annotation {} {problem}", self.id.0))?;
        let bounds = match &region {
            Region::Polygons(polygons) if self.rotation_deg() != 0.0 => {
                Rect::bounding(polygons.iter().flatten().copied())
            }
            _ => self.rect(),
        };
        let picture_px = size_px.as_vec2();
        let rect = bounds.overlap(&Rect { min: Vec2::ZERO, max: picture_px });
        if !rect.size().cmpgt(Vec2::ZERO).all() {
            return Ok(None);
        }
        let mask_px = rect.size().ceil().min(Vec2::splat(MASK_PX)).as_uvec2();
        let mask = match &region {
            Region::Box => GrayImage::default(),
            Region::Polygons(polygons) => filled(polygons, &rect, mask_px),
            Region::Runs(runs) => GrayImage::from_fn(mask_px.x, mask_px.y, |x, y| {
                let in_box = (UVec2::new(x, y).as_vec2() + 0.5) / mask_px.as_vec2();
                Luma([runs.covers((rect.min + in_box * rect.size()) / picture_px).into()])
            }),
        };
        let shares = Rect { min: rect.min / picture_px, max: rect.max / picture_px };
        let mut outline = Outline { id: self.id.0, ..Outline::of_box(class.into(), shares) };
        // Without a mask, or with an empty one, the box serves.
        if mask.iter().any(|&level| level > 0) {
            outline.mask = mask;
        }
        Ok(Some(outline))
    }

    /// The annotation's box. One that was dragged up or to the left may have negative sides.
    fn rect(&self) -> Rect {
        let [left, top, width, height] = self.bbox.map(|px| px.0);
        Rect::bounding([vec2(left, top), vec2(left + width, top + height)])
    }

    fn region(&self, size_px: UVec2) -> Result<Region, String> {
        let corners = |coordinates: &Vec<f32>| {
            Vec::from_iter(coordinates.as_chunks().0.iter().copied().map(Vec2::from_array))
        };
        let mut polygons = match &self.segmentation {
            Some(Segmentation::Runs { size, counts }) => {
                return Runs::new(*size, counts, size_px).map(Region::Runs);
            }
            Some(Segmentation::PackedRuns { size, counts }) => {
                return Runs::new(*size, &unpack(counts), size_px).map(Region::Runs);
            }
            Some(Segmentation::Polygons(polygons)) => polygons.iter().map(corners).collect(),
            Some(Segmentation::Polygon(polygon)) => vec![corners(polygon)],
            Some(Segmentation::Empty(_)) | None => Vec::new(),
        };
        polygons.retain(|polygon| !polygon.is_empty());
        if polygons.is_empty() && self.rotation_deg() != 0.0 {
            polygons.push(self.turned_box());
        }
        Ok(if polygons.is_empty() { Region::Box } else { Region::Polygons(polygons) })
    }

    fn turned_box(&self) -> Vec<Vec2> {
        let rect = self.rect();
        // With y downward, a positive angle turns clockwise.
        let turn = Vec2::from_angle(self.rotation_deg().to_radians());
        let corners = [vec2(-0.5, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5)];
        corners.map(|corner| rect.centre() + turn.rotate(corner * rect.size())).into()
    }
}

impl Runs {
    fn new([rows, columns]: [u32; 2], counts: &[u64], picture_px: UVec2) -> Result<Self, String> {
        let size_px = UVec2::new(columns, rows);
        if !have_one_shape(size_px, picture_px) {
            return Err(format!(
                "has a mask {columns} wide and {rows} high, which is not its picture's shape; \
                 give its size as [height, width]"
            ));
        }
        let mut ends = Vec::with_capacity(counts.len());
        let mut total = 0_u64;
        for &count in counts {
            total = total.saturating_add(count);
            ends.push(total);
        }
        let area = size_px.as_u64vec2().element_product();
        if total != area && !counts.is_empty() {
            return Err(format!("has run lengths for {total} pixels, but a mask of {area}"));
        }
        Ok(Self { size_px, ends })
    }

    /// Whether the object is at a place, in shares of the picture's width and height.
    fn covers(&self, share: Vec2) -> bool {
        let at_px = (share * self.size_px.as_vec2()).as_uvec2().as_u64vec2();
        let index = at_px.x * u64::from(self.size_px.y) + at_px.y;
        self.ends.partition_point(|&end| end <= index) % 2 == 1
    }
}

/// The part `rect` of a picture of the polygons.
fn filled(polygons: &[Vec<Vec2>], rect: &Rect, mask_px: UVec2) -> GrayImage {
    let scale = mask_px.as_vec2() / rect.size();
    let transform =
        Transform::from_translate(-rect.min.x, -rect.min.y).post_scale(scale.x, scale.y);
    let mut mask = Mask::new(mask_px.x, mask_px.y).expect("the box is not empty");
    for path in polygons.iter().filter_map(|corners| path(corners)) {
        mask.fill_path(&path, FillRule::Winding, false, transform);
    }
    GrayImage::from_raw(mask_px.x, mask_px.y, mask.data().into()).expect("it has this size")
}

fn path(corners: &[Vec2]) -> Option<resvg::tiny_skia::Path> {
    let (first, rest) = corners.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(first.x, first.y);
    for corner in rest {
        path.line_to(corner.x, corner.y);
    }
    path.finish()
}

/// The run lengths in COCO's text, which has signed numbers in letters of five bits. From the
/// fourth on, each number is a change from the length two before.
fn unpack(text: &str) -> Vec<u64> {
    let mut counts = Vec::<u64>::new();
    let digits = Vec::from_iter(text.bytes().map(|letter| letter.wrapping_sub(48)));
    for number in digits.split_inclusive(|digit| digit & 0x20 == 0) {
        let sign = if number[number.len() - 1] & 0x10 == 0 { 0 } else { -1 };
        let value =
            number.iter().rfold(sign, |value: i64, digit| value << 5 | i64::from(digit & 0x1f));
        let before = if counts.len() > 2 { counts[counts.len() - 2] } else { 0 };
        counts.push(before.saturating_add_signed(value));
    }
    counts
}
