//! The true geometry: the glasses project the scene over the window, and the implant, which moves
//! with the eye, takes only the part that falls on it.

use glam::{UVec2, Vec2};
use image::imageops::replace;
use image::{DynamicImage, RgbaImage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::BLACK;
use crate::frame::{Frame, Intrinsics, Rect};
use crate::inference::resized;
use crate::prosthesis::Prosthesis;

const WINDOW_PX: u32 = 512;
/// A scotoma fades into natural vision over this angle.
const RIM_DEG: f32 = 1.5;

/// Natural vision around a central scotoma. The display then shows the camera's whole field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Periphery {
    /// The diameter of the blind area, which moves with the gaze.
    pub scotoma_deg: f32,
}

impl Default for Periphery {
    fn default() -> Self {
        Self { scotoma_deg: 15.0 }
    }
}

pub(super) struct Projection {
    window_deg: f32,
    /// Where the implant lies from the gaze, with +y downward.
    implant_deg: Rect,
    /// The same for its percept, which reaches further.
    percept_deg: Rect,
    sees_with_eye: bool,
    periphery: Option<Periphery>,
}

/// Where a direction, with +y downward, meets a flat picture.
fn place_px(picture: &Intrinsics, at_deg: Vec2) -> Vec2 {
    picture.size_px.as_vec2() / 2.0
        + picture.focal_px * at_deg.map(|deg| deg.clamp(-80.0, 80.0).to_radians().tan())
}

fn downward(gaze_deg: Vec2) -> Vec2 {
    gaze_deg.with_y(-gaze_deg.y)
}

fn area_px(area_deg: &Rect, picture: &Intrinsics, gaze_deg: Vec2) -> Rect {
    let [min, max] =
        [area_deg.min, area_deg.max].map(|deg| place_px(picture, deg + downward(gaze_deg)));
    Rect { min, max }
}

impl Projection {
    pub fn new(
        prosthesis: &Prosthesis,
        window_deg: f32,
        periphery: Option<Periphery>,
    ) -> anyhow::Result<Self> {
        let ([implant_deg, percept_deg], needed_deg) =
            (prosthesis.fields_deg(), (2.0 * prosthesis.reach_deg()).ceil());
        anyhow::ensure!(
            needed_deg <= window_deg.ceil(),
            "at its true size the implant reaches past the window of {window_deg} degrees; make --window-deg, or a study's settings.window_deg, {needed_deg} or more"
        );
        Ok(Self {
            window_deg,
            implant_deg,
            percept_deg,
            sees_with_eye: prosthesis.sees_with_eye,
            periphery,
        })
    }

    /// What falls on the implant. Beyond the window it is dark.
    pub fn patch(&self, shapes: &DynamicImage, gaze_deg: Vec2) -> anyhow::Result<DynamicImage> {
        let window =
            Intrinsics::from_field_deg(UVec2::new(shapes.width(), shapes.width()), self.window_deg);
        let area = area_px(
            &self.implant_deg,
            &window,
            if self.sees_with_eye { gaze_deg } else { Vec2::ZERO },
        );
        let mut patch = RgbaImage::from_pixel(PATCH_PX, PATCH_PX, BLACK);
        let scale = PATCH_PX as f32 / area.size().max(Vec2::splat(1e-3));
        paint(
            &mut patch,
            shapes,
            &Rect { min: -area.min * scale, max: (window.size_px.as_vec2() - area.min) * scale },
        )?;
        Ok(patch.into())
    }

    /// The percept at its place and size, on black or in the natural view.
    pub fn view(
        &self,
        percept: RgbaImage,
        gaze_deg: Vec2,
        frame: &Frame,
    ) -> anyhow::Result<RgbaImage> {
        let Some(periphery) = &self.periphery else {
            let (window, mut view) = (
                Intrinsics::from_field_deg(UVec2::splat(WINDOW_PX), self.window_deg),
                RgbaImage::from_pixel(WINDOW_PX, WINDOW_PX, BLACK),
            );
            paint(&mut view, &percept.into(), &area_px(&self.percept_deg, &window, gaze_deg))?;
            return Ok(view);
        };
        // The percept needs more pixels than a small camera has.
        let scale = (2 * WINDOW_PX / frame.intrinsics.size_px.max_element()).max(1);
        let field = Intrinsics {
            size_px: frame.intrinsics.size_px * scale,
            focal_px: frame.intrinsics.focal_px * scale as f32,
        };
        let mut view =
            resized(&frame.colour.clone().into(), field.size_px, crate::inference::SMOOTH)?
                .into_rgba8();
        let reach_deg = periphery.scotoma_deg / 2.0 + RIM_DEG;
        let [min, max] =
            [-reach_deg, reach_deg].map(|deg| place_px(&field, downward(gaze_deg) + deg));
        let (scotoma, (columns, rows)) =
            (Rect { min, max }, Rect { min, max }.pixels(field.size_px));
        for (y, x) in itertools::iproduct!(rows, columns).map(|(y, x)| (y as u32, x as u32)) {
            let out = 2.0
                * ((UVec2::new(x, y).as_vec2() + 0.5 - scotoma.centre()) / scotoma.size()).length();
            let seen = ((out - 1.0) * reach_deg / RIM_DEG + 1.0).clamp(0.0, 1.0);
            view[(x, y)].0[..3]
                .iter_mut()
                .for_each(|level| *level = (f32::from(*level) * seen) as u8);
        }
        let area = area_px(&self.percept_deg, &field, gaze_deg);
        let (columns, rows) = area.pixels(field.size_px);
        let mut phosphenes = RgbaImage::new(columns.len() as u32, rows.len() as u32);
        let corner_px = Vec2::new(columns.start as f32, rows.start as f32);
        paint(
            &mut phosphenes,
            &percept.into(),
            &Rect { min: area.min - corner_px, max: area.max - corner_px },
        )?;
        for (x, y, light) in phosphenes.enumerate_pixels() {
            let pixel = &mut view[(x + columns.start as u32, y + rows.start as u32)];
            pixel.0 = std::array::from_fn(|channel| pixel.0[channel].max(light.0[channel]));
        }
        Ok(view)
    }
}

const PATCH_PX: u32 = 192;

/// Stretches a picture over an area of a canvas. Only the part on the canvas is worked out.
fn paint(canvas: &mut RgbaImage, picture: &DynamicImage, area_px: &Rect) -> anyhow::Result<()> {
    let (columns, rows) = area_px.pixels(canvas.dimensions().into());
    if columns.is_empty() || rows.is_empty() {
        return Ok(());
    }
    let size_px = UVec2::new(picture.width(), picture.height()).as_dvec2();
    let [from, to] = [(columns.start, rows.start), (columns.end, rows.end)].map(|(x, y)| {
        ((Vec2::new(x as f32, y as f32) - area_px.min) / area_px.size())
            .as_dvec2()
            .clamp([0.0; 2].into(), [1.0; 2].into())
            * size_px
    });
    let mut part = DynamicImage::new(columns.len() as u32, rows.len() as u32, picture.color());
    let options = fast_image_resize::ResizeOptions::new()
        .resize_alg(crate::inference::SMOOTH)
        .use_alpha(false);
    // A hair less, since a sum that rounds past the edge would be refused.
    let span = (to - from) * (1.0 - 1e-9);
    fast_image_resize::Resizer::new().resize(
        picture,
        &mut part,
        &options.crop(from.x, from.y, span.x, span.y),
    )?;
    replace(canvas, &part.into_rgba8(), columns.start as i64, rows.start as i64);
    Ok(())
}
