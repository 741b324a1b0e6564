//! The nouns that every stage shares.
//!
//! The world is right-handed and in metres: +X east, +Y up, -Z north. A heading is a compass
//! angle, 0 for north and 90 for east. A camera looks along its own -Z. Image coordinates run right
//! and down from the top left corner, so the first pixel's centre is at (0.5, 0.5).

mod quantile;
pub mod seed;

use glam::{DVec2, EulerRot, Quat, UVec2, Vec2, Vec3};
use image::{GrayImage, ImageBuffer, Luma, RgbaImage};
pub use quantile::quantile;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The eight classes of the published detector, in the order of their ids.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// Someone standing.
    Person,
    /// A zebra crossing: detected, but never an obstacle.
    Crossway,
    /// A shrub in a pot or a planter.
    PottedPlant,
    /// A lamp post or a sign post. Its detection box is the shaft.
    Pole,
    /// A litter bin or a wheeled bin.
    Garbage,
    /// A bus shelter, open toward its heading.
    BusStation,
    /// A parked car.
    Car,
    /// A tree, or a stump if under 2 m tall. Its detection box is the trunk.
    TreeTrunk,
}

impl Class {
    /// Every class, in the order of their ids.
    pub const ALL: [Self; 8] = [
        Self::Person,
        Self::Crossway,
        Self::PottedPlant,
        Self::Pole,
        Self::Garbage,
        Self::BusStation,
        Self::Car,
        Self::TreeTrunk,
    ];

    /// The name used in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::Crossway => "crossway",
            Self::PottedPlant => "potted_plant",
            Self::Pole => "pole",
            Self::Garbage => "garbage",
            Self::BusStation => "bus_station",
            Self::Car => "car",
            Self::TreeTrunk => "tree_trunk",
        }
    }

    /// Whether a walker can collide with it.
    pub fn is_obstacle(self) -> bool {
        self != Self::Crossway
    }
}

/// One of a participant's eyes.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum Eye {
    /// The left eye.
    Left,
    /// The right eye.
    #[default]
    Right,
}

/// Where a head or camera is, and how it is turned.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Pose {
    /// The eye's position in the world.
    pub position_m: Vec3,
    /// Turns head space into the world.
    pub rotation: Quat,
}

impl Pose {
    /// The pose that undoes this one.
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.inverse();
        Self { position_m: rotation * -self.position_m, rotation }
    }
}

/// `a_from_b * b_from_c` is `a_from_c`.
impl std::ops::Mul for Pose {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self {
            position_m: self.position_m + self.rotation * inner.position_m,
            rotation: self.rotation * inner.rotation,
        }
    }
}

/// Which way something faces, in the angles that files use.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Attitude {
    /// Clockwise from north.
    pub heading_deg: f32,
    /// Up from the horizon.
    pub pitch_deg: f32,
    /// Toward the right shoulder.
    pub roll_deg: f32,
}

impl Attitude {
    /// Upright, facing `heading_deg`.
    pub fn level(heading_deg: f32) -> Self {
        Self { heading_deg, ..Self::default() }
    }

    /// The angles of a rotation.
    pub fn of(rotation: Quat) -> Self {
        let (about_y, about_x, about_z) = rotation.to_euler(EulerRot::YXZ);
        Self {
            heading_deg: -about_y.to_degrees(),
            pitch_deg: about_x.to_degrees(),
            roll_deg: -about_z.to_degrees(),
        }
    }

    /// The rotation with these angles.
    pub fn rotation(self) -> Quat {
        let [heading, pitch, roll] =
            [self.heading_deg, self.pitch_deg, self.roll_deg].map(f32::to_radians);
        Quat::from_euler(EulerRot::YXZ, -heading, pitch, -roll)
    }
}

/// The unit vector on the ground, as (x, z), that points along a heading.
pub fn ground_direction(heading_deg: f64) -> DVec2 {
    let (sin, cos) = heading_deg.to_radians().sin_cos();
    DVec2::new(sin, -cos)
}

/// The heading of a ground vector (x, z).
pub fn heading_deg_of(direction: DVec2) -> f64 {
    direction.x.atan2(-direction.y).to_degrees()
}

/// The same angle, from -180 up to 180.
pub fn wrap_deg(angle_deg: f64) -> f64 {
    (angle_deg + 180.0).rem_euclid(360.0) - 180.0
}

/// A pinhole camera with square pixels, whose axis meets the middle of the picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Intrinsics {
    /// Width and height.
    pub size_px: UVec2,
    /// The focal length.
    pub focal_px: f32,
}

impl Intrinsics {
    /// A camera that sees `field_deg` from its left edge to its right.
    pub fn from_field_deg(size_px: UVec2, field_deg: f32) -> Self {
        Self { size_px, focal_px: size_px.x as f32 / 2.0 / (field_deg / 2.0).to_radians().tan() }
    }

    /// The pixels that an angle covers in the middle of the picture.
    pub fn span_px(&self, angle_deg: f32) -> f32 {
        2.0 * self.focal_px * (angle_deg / 2.0).to_radians().tan()
    }
}

/// An upright rectangle.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rect {
    /// The corner with the smallest coordinates.
    pub min: Vec2,
    /// The opposite corner.
    pub max: Vec2,
}

impl Rect {
    /// The rectangle of `size` around `centre`.
    pub fn around(centre: Vec2, size: Vec2) -> Self {
        Self { min: centre - size / 2.0, max: centre + size / 2.0 }
    }

    /// The smallest rectangle that holds all `points`.
    pub fn bounding(points: impl IntoIterator<Item = Vec2>) -> Self {
        let empty = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
        let grow = |rect: Self, point| Self { min: rect.min.min(point), max: rect.max.max(point) };
        points.into_iter().fold(empty, grow)
    }

    /// Its middle.
    pub fn centre(&self) -> Vec2 {
        self.min.midpoint(self.max)
    }

    /// Its width and height, never negative.
    pub fn size(&self) -> Vec2 {
        (self.max - self.min).max(Vec2::ZERO)
    }

    /// Its area.
    pub fn area(&self) -> f32 {
        self.size().element_product()
    }

    /// The part that it shares with `other`, which may have no area.
    pub fn overlap(&self, other: &Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Intersection over union.
    pub fn iou(&self, other: &Self) -> f32 {
        let shared = self.overlap(other).area();
        shared / (self.area() + other.area() - shared).max(f32::MIN_POSITIVE)
    }

    /// The columns and rows of an image whose pixel centres lie inside.
    pub fn pixels(&self, size_px: UVec2) -> (std::ops::Range<usize>, std::ops::Range<usize>) {
        let min = self.min.round().as_uvec2().min(size_px);
        let max = self.max.round().as_uvec2().clamp(min, size_px);
        (min.x as usize..max.x as usize, min.y as usize..max.y as usize)
    }
}

/// The nearest 8-bit level. Unlike a cast, this vectorises.
#[inline(always)]
pub(crate) fn rounded_level(level: f32) -> u32 {
    /// Adding this leaves a small number, rounded, in the low bits.
    const ROUNDER: f32 = (1 << 23) as f32;
    (level.clamp(0.0, 255.0) + ROUNDER).to_bits() & 0xff
}

/// Distances along the optical axis, in metres. The sky is infinitely far.
pub type DepthImage = ImageBuffer<Luma<f32>, Vec<f32>>;

/// Ties a capture, and the percept made from it, to a moment of a trial.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Stamp {
    /// Counts the periods of the update rate since the start signal.
    pub frame: u64,
    /// When the head pose was read, on the trial's clock.
    pub time_s: f64,
    /// Counts the display frames since the start signal.
    pub tick: u64,
}

/// What the camera saw.
#[derive(Debug, Clone)]
pub struct Frame {
    /// When it was captured.
    pub stamp: Stamp,
    /// The picture, in sRGB.
    pub colour: RgbaImage,
    /// Depth at the picture's size, if the camera has it.
    pub depth_m: Option<DepthImage>,
    /// The camera's geometry.
    pub intrinsics: Intrinsics,
    /// Where the camera was, if that is known.
    pub pose: Option<Pose>,
    /// The goal, clockwise from the camera's heading, as a compass and a map would give it.
    pub goal_bearing_deg: Option<f64>,
    /// Where the eye looked, to the right of and above straight ahead, if that is known.
    pub gaze_deg: Option<Vec2>,
    /// The objects of a photograph, if they have been found already.
    pub objects: Option<std::sync::Arc<[Outline]>>,
    /// What it truly shows. Only a condition that names the truth as its source gets this.
    pub truth: Option<Truth>,
}

impl Frame {
    /// A bare picture, from a camera that sees `field_deg` along its longer side.
    pub fn of_picture(colour: RgbaImage, field_deg: f32) -> Self {
        let size_px = UVec2::from(colour.dimensions());
        let square = Intrinsics::from_field_deg(UVec2::splat(size_px.max_element()), field_deg);
        Self {
            stamp: Stamp::default(),
            colour,
            depth_m: None,
            intrinsics: Intrinsics { size_px, ..square },
            pose: None,
            goal_bearing_deg: None,
            gaze_deg: None,
            objects: None,
            truth: None,
        }
    }

    /// The same frame, with the goal's bearing.
    pub fn with_goal(self, bearing_deg: f64) -> Self {
        Self { goal_bearing_deg: Some(bearing_deg), ..self }
    }
}

/// An object and its mask, for a picture of any size.
#[derive(Debug, Clone)]
pub struct Outline {
    /// Its number among the picture's annotations or detections.
    pub id: u64,
    /// What it is.
    pub class: String,
    /// Its box, in shares of the picture's width and height.
    pub rect: Rect,
    /// Stretched over the box, and above zero on the object.
    pub mask: GrayImage,
}

impl Outline {
    /// One that fills its box.
    pub fn of_box(class: String, rect: Rect) -> Self {
        Self { id: 0, class, rect, mask: GrayImage::from_pixel(1, 1, Luma([1])) }
    }

    /// The columns and rows of its box in a picture. There is at least one of each.
    pub fn span(&self, size_px: UVec2) -> (std::ops::Range<u32>, std::ops::Range<u32>) {
        let [min, max] = [self.rect.min, self.rect.max]
            .map(|share| (share * size_px.as_vec2()).round().as_uvec2());
        let min = min.min(size_px - 1);
        let max = max.clamp(min + 1, size_px);
        (min.x..max.x, min.y..max.y)
    }

    /// Its pixels in a picture.
    pub fn pixels(&self, size_px: UVec2) -> impl Iterator<Item = UVec2> {
        let (columns, rows) = self.span(size_px);
        let (first_px, box_px) = (
            UVec2::new(columns.start, rows.start),
            UVec2::new(columns.len() as u32, rows.len() as u32),
        );
        let scale = UVec2::from(self.mask.dimensions()).as_vec2() / box_px.as_vec2();
        let all = rows.flat_map(move |y| columns.clone().map(move |x| UVec2::new(x, y)));
        all.filter(move |at| {
            self.mask[(((at - first_px).as_vec2() + 0.5) * scale).as_uvec2().into()].0 != [0]
        })
    }
}

/// What a frame truly shows.
#[derive(Debug, Clone)]
pub struct Truth {
    /// The objects in view, in the scenario's order.
    pub objects: Vec<TrueObject>,
    /// 255 where the ground can be walked on.
    pub walkable: GrayImage,
}

/// An object in view.
#[derive(Debug, Clone)]
pub struct TrueObject {
    /// The same in every frame.
    pub id: usize,
    /// What it is.
    pub class: Class,
    /// Its visible pixels.
    pub pixels: Vec<UVec2>,
}

impl TrueObject {
    /// The box around its pixels.
    pub fn rect(&self) -> Rect {
        Rect::bounding(self.pixels.iter().flat_map(|at| [at.as_vec2(), at.as_vec2() + Vec2::ONE]))
    }
}

/// What the window shows for one frame.
#[derive(Debug, Clone)]
pub struct Percept {
    /// The stamp of the frame that it was made from.
    pub stamp: Stamp,
    /// The picture, in sRGB, to be stretched over the window.
    pub picture: RgbaImage,
    /// The share of electrodes that are on, if the condition has an implant.
    pub active_share: Option<f32>,
    /// The gaze that it was made for, if the condition follows one.
    pub gaze_deg: Option<Vec2>,
    /// Whether the flash limiter changed it.
    pub is_flash_limited: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_of_90_faces_east_and_positive_pitch_looks_up() {
        let east = Attitude::level(90.0).rotation() * Vec3::NEG_Z;
        assert!(east.abs_diff_eq(Vec3::X, 1e-6));
        assert!(ground_direction(90.0).abs_diff_eq(DVec2::X, 1e-9));
        let raised = Attitude { heading_deg: 40.0, pitch_deg: 30.0, roll_deg: 10.0 };
        assert!(((raised.rotation() * Vec3::NEG_Z).y - 0.5).abs() < 1e-6);
        assert!((raised.rotation() * Vec3::X).y < 0.0, "the right ear drops");
        assert!((Attitude::of(raised.rotation()).heading_deg - 40.0).abs() < 1e-4);
    }

    #[test]
    fn class_names_are_those_that_files_use() {
        for (id, class) in Class::ALL.into_iter().enumerate() {
            assert_eq!(serde_json::to_value(class).unwrap(), class.name());
            assert_eq!(class as usize, id);
        }
    }
}
