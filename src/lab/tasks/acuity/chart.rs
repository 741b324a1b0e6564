//! A symbol on the chart: what the camera sees of it, and what a condition makes of that.

use glam::{Vec2, Vec3Swizzles, vec2};
use image::RgbaImage;
use itertools::iproduct;

use super::layout::{Layout, ray, stroke_width};
use super::optotype::{RADIUS, shape};
use crate::frame::{Frame, Rect};
use crate::pipeline::{Condition, Pipeline, PipelineError};

/// A stroke is crossed by about so many samples, which keeps its width true to 0.02 logMAR.
const SAMPLES_PER_STROKE: f32 = 24.0;
/// A percept that changes in time is judged, and kept, as its mean over so long.
const GLANCE_S: f64 = 0.5;

/// One symbol, at its size and place.
#[derive(Debug, Clone, Copy)]
pub(super) struct Target<'a> {
    pub symbol: &'a str,
    pub logmar: f64,
    /// How far it is moved to the right and up.
    pub offset_deg: [f64; 2],
    pub dark_on_light: bool,
}

impl Target<'_> {
    /// The camera's picture. A pixel's level is the share of it that is white, since the pipeline,
    /// too, averages levels and not light.
    pub fn photograph(&self, layout: &Layout) -> RgbaImage {
        let camera = &layout.camera;
        let camera_from_symbol = layout.camera_from_symbol(self.offset_deg);
        let symbol_from_camera = camera_from_symbol.transpose();
        let stroke = stroke_width(self.logmar);
        let is_ink = shape(self.symbol);
        let is_ink_at = |at_px: Vec2| {
            let toward = symbol_from_camera * ray(camera, at_px);
            is_ink(vec2(toward.x, -toward.y) / (toward.z * stroke))
        };
        let corner_px = |corner: Vec2| {
            let toward = camera_from_symbol * (RADIUS * stroke * corner).extend(1.0);
            camera.size_px.as_vec2() / 2.0 + camera.focal_px * toward.xy() / toward.z.max(1e-3)
        };
        let corners = [Vec2::ONE, Vec2::NEG_ONE, vec2(1.0, -1.0), vec2(-1.0, 1.0)];
        let bounds_px = Rect::bounding(corners.map(corner_px));
        let bounds_px = Rect::around(bounds_px.centre(), bounds_px.size() + 2.0);
        let per_side = (SAMPLES_PER_STROKE / (stroke * camera.focal_px)).ceil().max(2.0) as u32;

        let colour = |ink: f32| {
            let white = if self.dark_on_light { 1.0 - ink } else { ink };
            let level = (255.0 * white).round() as u8;
            [level, level, level, u8::MAX]
        };
        let blank = colour(0.0).repeat(camera.size_px.element_product() as usize);
        let mut picture = RgbaImage::from_raw(camera.size_px.x, camera.size_px.y, blank)
            .expect("it has a colour for each pixel");
        let (columns, rows) = bounds_px.pixels(camera.size_px);
        for (y, x) in iproduct!(rows, columns) {
            let sample_px = |(across, down): (u32, u32)| {
                vec2(x as f32, y as f32)
                    + (vec2(across as f32, down as f32) + 0.5) / per_side as f32
            };
            let samples_px = iproduct!(0..per_side, 0..per_side).map(sample_px);
            let inked = samples_px.filter(|&at_px| is_ink_at(at_px)).count();
            picture[(x as u32, y as u32)].0 = colour(inked as f32 / per_side.pow(2) as f32);
        }
        picture
    }

    /// The first percepts after the symbol goes up before an eye that has rested.
    pub fn percepts(
        &self,
        layout: &Layout,
        condition: &Condition,
        pipeline: &mut Pipeline,
        count: usize,
    ) -> Result<Vec<RgbaImage>, PipelineError> {
        let frame = Frame {
            intrinsics: layout.camera,
            ..Frame::of_picture(self.photograph(layout), condition.camera.field_deg)
        };
        // The number of the first frame is 0, which resets the pipeline.
        let percept = |number: u64| {
            let frame = Frame { stamp: condition.stamp(number), ..frame.clone() };
            Ok(pipeline.step(frame)?.percept.picture)
        };
        (0..count as u64).map(percept).collect()
    }
}

/// How many of a presentation's first percepts make up a glance.
pub(super) fn frames_of_a_glance(condition: &Condition) -> usize {
    condition.frames_within(GLANCE_S)
}
