//! The true geometry: the glasses project the simplified image over the view, and the implant,
//! which moves with the eye, takes only the part that falls on it.

use glam::{UVec2, Vec2};
use image::{DynamicImage, RgbaImage};
use itertools::iproduct;

use super::canvas::{black, paint};
use super::condition::{Condition, Periphery};
use super::error::PipelineError;
use crate::frame::{Frame, Intrinsics, Rect};
use crate::inference::{InferenceError, SMOOTH, resized};
use crate::prosthesis::Prosthesis;

/// The side of the picture of the view.
const VIEW_PX: u32 = 512;
/// The side of the picture of what falls on the implant.
const PATCH_PX: u32 = 192;
/// A scotoma fades into natural vision over this angle.
const RIM_DEG: f32 = 1.5;

pub(super) struct Projection {
    view_deg: f32,
    /// Where the implant lies from the gaze, with +y downward.
    implant_deg: Rect,
    /// Where the percept lies from the gaze, with +y downward. It reaches past the implant.
    percept_deg: Rect,
    sees_with_eye: bool,
    periphery: Option<Periphery>,
}

impl Projection {
    /// Refuses an implant that does not fit the view.
    pub fn new(
        condition: &Condition,
        prosthesis: &Prosthesis,
        view_deg: f32,
    ) -> Result<Self, PipelineError> {
        let needed_deg = (2.0 * prosthesis.reach_deg()).ceil();
        let fits = needed_deg <= view_deg.ceil();
        if !fits {
            let condition = condition.name.clone();
            return Err(PipelineError::ImplantTooWide {
                condition,
                window_deg: view_deg,
                needed_deg,
            });
        }
        let [implant_deg, percept_deg] = prosthesis.fields_deg();
        Ok(Self {
            view_deg,
            implant_deg,
            percept_deg,
            sees_with_eye: prosthesis.sees_with_eye,
            periphery: condition.periphery.clone(),
        })
    }

    /// The part of the simplified image that falls on the implant. Beyond the view it is dark.
    pub fn patch(
        &self,
        shapes: &DynamicImage,
        gaze_deg: Vec2,
    ) -> Result<DynamicImage, InferenceError> {
        let view = Intrinsics::from_field_deg(UVec2::splat(shapes.width()), self.view_deg);
        // A camera on the head sends the same part wherever the eye looks.
        let gaze_deg = if self.sees_with_eye { gaze_deg } else { Vec2::ZERO };
        let implant_px = area_px(&self.implant_deg, &view, gaze_deg);
        let scale = PATCH_PX as f32 / implant_px.size().max(Vec2::splat(1e-3));
        let view_on_patch = Rect {
            min: -implant_px.min * scale,
            max: (view.size_px.as_vec2() - implant_px.min) * scale,
        };
        let mut patch = black(PATCH_PX);
        paint(&mut patch, shapes, &view_on_patch)?;
        Ok(patch.into())
    }

    /// The phosphenes at their place and size, on black or within the natural periphery.
    pub fn place(
        &self,
        phosphenes: &DynamicImage,
        gaze_deg: Vec2,
        frame: &Frame,
    ) -> Result<RgbaImage, InferenceError> {
        let Some(periphery) = &self.periphery else {
            let view = Intrinsics::from_field_deg(UVec2::splat(VIEW_PX), self.view_deg);
            let mut picture = black(VIEW_PX);
            paint(&mut picture, phosphenes, &area_px(&self.percept_deg, &view, gaze_deg))?;
            return Ok(picture);
        };
        // The phosphenes need more pixels than a small camera has.
        let scale = (2 * VIEW_PX / frame.intrinsics.size_px.max_element()).max(1);
        let field = Intrinsics {
            size_px: frame.intrinsics.size_px * scale,
            focal_px: frame.intrinsics.focal_px * scale as f32,
        };
        let mut picture =
            resized(&frame.colour.clone().into(), field.size_px, SMOOTH)?.into_rgba8();
        darken_scotoma(&mut picture, &field, periphery.scotoma_deg, gaze_deg);
        lighten(&mut picture, phosphenes, &area_px(&self.percept_deg, &field, gaze_deg))?;
        Ok(picture)
    }
}

/// Where an area that moves with the gaze lies in a flat picture.
fn area_px(area_deg: &Rect, picture: &Intrinsics, gaze_deg: Vec2) -> Rect {
    let gaze_downward_deg = gaze_deg.with_y(-gaze_deg.y);
    let place_px = |from_gaze_deg: Vec2| {
        let at_deg = from_gaze_deg + gaze_downward_deg;
        let tangents = at_deg.map(|deg| deg.clamp(-80.0, 80.0).to_radians().tan());
        picture.size_px.as_vec2() / 2.0 + picture.focal_px * tangents
    };
    Rect { min: place_px(area_deg.min), max: place_px(area_deg.max) }
}

/// Blacks out the scotoma, and fades its rim.
fn darken_scotoma(picture: &mut RgbaImage, field: &Intrinsics, scotoma_deg: f32, gaze_deg: Vec2) {
    let reach_deg = scotoma_deg / 2.0 + RIM_DEG;
    let with_rim_deg = Rect { min: Vec2::splat(-reach_deg), max: Vec2::splat(reach_deg) };
    let with_rim_px = area_px(&with_rim_deg, field, gaze_deg);
    let (columns, rows) = with_rim_px.pixels(field.size_px);
    for (y, x) in iproduct!(rows, columns) {
        let offset_px = Vec2::new(x as f32, y as f32) + 0.5 - with_rim_px.centre();
        let share_of_reach = 2.0 * (offset_px / with_rim_px.size()).length();
        let share_seen = ((share_of_reach - 1.0) * reach_deg / RIM_DEG + 1.0).clamp(0.0, 1.0);
        for level in &mut picture[(x as u32, y as u32)].0[..3] {
            *level = (f32::from(*level) * share_seen) as u8;
        }
    }
}

/// Stretches the phosphenes over an area of a picture, and keeps whichever is lighter.
fn lighten(
    picture: &mut RgbaImage,
    phosphenes: &DynamicImage,
    area_px: &Rect,
) -> Result<(), InferenceError> {
    let (columns, rows) = area_px.pixels(picture.dimensions().into());
    let corner_px = Vec2::new(columns.start as f32, rows.start as f32);
    let on_layer = Rect { min: area_px.min - corner_px, max: area_px.max - corner_px };
    let mut layer = RgbaImage::new(columns.len() as u32, rows.len() as u32);
    paint(&mut layer, phosphenes, &on_layer)?;
    for (x, y, light) in layer.enumerate_pixels() {
        let pixel = &mut picture[(x + columns.start as u32, y + rows.start as u32)];
        pixel.0 = std::array::from_fn(|channel| pixel.0[channel].max(light.0[channel]));
    }
    Ok(())
}
