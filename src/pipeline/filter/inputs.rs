//! What a filter is given of one frame. Networks and Python get the same.

use glam::{UVec2, Vec2};
use image::{DynamicImage, GrayImage, Luma};
use ndarray::{Array1, Array2, ArrayD};

use super::{FilterError, Input};
use crate::frame::{Attitude, Class, Frame, ROAD, Rect, Truth, WALKWAY, quantile};
use crate::inference::{SMOOTH, resized};
use crate::vision::{Crop, Perception, nearest};

/// Where infinity would spoil a network's sums, the sky is taken to be this far away.
pub const FAR_M: f32 = 1000.0;

/// The labels of what is no object. Those of the classes follow, in their order.
const GROUND_LABELS: [&str; 3] = ["other", "walkway", "road"];

/// The name of each number in the input `labels`.
pub fn label_names() -> Vec<&'static str> {
    GROUND_LABELS.into_iter().chain(Class::ALL.map(Class::name)).collect()
}

/// One input's value.
#[derive(Debug)]
pub enum Value {
    /// A picture in sRGB.
    Picture(DynamicImage),
    /// Each pixel's number among the [`label_names`].
    Labels(Array2<u8>),
    /// Any other array.
    Numbers(ArrayD<f32>),
    /// A single number, which is NaN if it is not known.
    Number(f64),
    /// The objects that reach into the crop.
    Objects(Vec<SeenObject>),
}

/// An object in the crop.
#[derive(Debug, Clone)]
pub struct SeenObject {
    /// The object's class.
    pub class: String,
    /// The detector's confidence, from 0 to 1. A true object has 1.
    pub score: f32,
    /// The part of its box that lies in the crop, in the pixels of the filter's pictures.
    pub rect: Rect,
    /// The object's distance along the camera's axis, or NaN if that is not known.
    pub distance_m: f32,
}

/// All that is known of one frame, once the scene has looked at it.
pub struct Sight<'a> {
    pub shapes: &'a DynamicImage,
    /// The frame as the camera gave it, with its sensor's faults.
    pub frame: &'a Frame,
    pub crop: Crop,
    /// What the scene found, if it looks for objects.
    pub perception: Option<&'a Perception>,
    pub gaze_deg: Vec2,
    pub electrodes_um: &'a [Vec2],
}

impl Sight<'_> {
    /// The size of the picture so far. Python gets every picture at this size, so that they align.
    pub(super) fn size_px(&self) -> UVec2 {
        UVec2::new(self.shapes.width(), self.shapes.height())
    }

    /// An input's value. If it is a picture, it has `size_px`.
    pub(super) fn value(&self, input: Input, size_px: UVec2) -> Result<Value, FilterError> {
        let Self { frame, crop, .. } = self;
        let lacking = || FilterError::FrameLacks(input);
        let numbers = |numbers: &[f32]| Value::Numbers(Array1::from(numbers.to_vec()).into_dyn());
        Ok(match input {
            Input::Shapes => Value::Picture(resized(self.shapes, size_px, SMOOTH)?),
            Input::Colour => {
                Value::Picture(resized(&crop.cut(&frame.colour).into(), size_px, SMOOTH)?)
            }
            Input::DepthM => {
                let depth_m = crop.cut(frame.depth_m.as_ref().ok_or_else(lacking)?);
                Value::Numbers(self.plane(&depth_m, size_px).into_dyn())
            }
            Input::Labels => {
                let labels = crop.cut(&labels(frame.truth.as_ref().ok_or_else(lacking)?));
                Value::Labels(self.plane(&labels, size_px))
            }
            Input::Objects => Value::Objects(self.objects(size_px).ok_or_else(lacking)?),
            Input::Pose => {
                let pose = frame.pose.ok_or_else(lacking)?;
                let [x_m, y_m, z_m] = pose.position_m.to_array();
                let Attitude { heading_deg, pitch_deg, roll_deg } = Attitude::of(pose.rotation);
                numbers(&[x_m, y_m, z_m, heading_deg, pitch_deg, roll_deg])
            }
            Input::GazeDeg => numbers(&self.gaze_deg.to_array()),
            Input::GoalBearingDeg => Value::Number(frame.goal_bearing_deg.unwrap_or(f64::NAN)),
            Input::TimeS => Value::Number(frame.stamp.time_s),
            Input::ElectrodesUm => {
                let shape = (self.electrodes_um.len(), 2);
                let place_um =
                    |(electrode, axis): (usize, usize)| self.electrodes_um[electrode][axis];
                Value::Numbers(Array2::from_shape_fn(shape, place_um).into_dyn())
            }
            Input::State => return Err(lacking()),
        })
    }

    /// Values that cover the crop, at another size. They are never blended, since a value between
    /// two distances or two labels would belong to nothing.
    fn plane<T: Copy>(&self, values: &[T], size_px: UVec2) -> Array2<T> {
        let shape = (size_px.y as usize, size_px.x as usize);
        Array2::from_shape_vec(shape, nearest(values, self.crop.size_px, size_px))
            .expect("there is a value for each pixel")
    }

    /// The objects in the crop, the nearest first.
    fn objects(&self, size_px: UVec2) -> Option<Vec<SeenObject>> {
        let mut objects = self.found_objects().or_else(|| self.known_objects())?;
        let area_px = self.crop.rect();
        objects.retain(|object| object.rect.overlap(&area_px).area() > 0.0);
        for object in &mut objects {
            let Rect { min, max } = object.rect.overlap(&area_px);
            let moved = |at_px: Vec2| (at_px - area_px.min) * size_px.as_vec2() / area_px.size();
            object.rect = Rect { min: moved(min), max: moved(max) };
        }
        objects.sort_by(|a, b| a.distance_m.total_cmp(&b.distance_m));
        Some(objects)
    }

    /// The scene's detections, with boxes in the frame's pixels.
    fn found_objects(&self) -> Option<Vec<SeenObject>> {
        let perception = self.perception?;
        let objects = perception.detections.iter().map(|found| {
            let depth_m = self.frame.depth_m.as_ref();
            let pixel =
                depth_m.and_then(|depth_m| perception.pixel_on_object(&found.rect, depth_m));
            SeenObject {
                class: found.class.name().into(),
                score: found.score,
                rect: found.rect,
                distance_m: pixel.map_or(f32::NAN, |(distance_m, _)| distance_m),
            }
        });
        Some(objects.collect())
    }

    /// The objects that came with a photograph, or else the renderer's, in the frame's pixels.
    fn known_objects(&self) -> Option<Vec<SeenObject>> {
        let size_px = self.frame.intrinsics.size_px;
        let Some(outlines) = &self.frame.objects else {
            let objects = self.frame.truth.as_ref()?.objects.iter().map(|object| SeenObject {
                class: object.class.name().into(),
                score: 1.0,
                rect: object.rect(),
                distance_m: self.distance_m(object.pixels.iter().copied()),
            });
            return Some(objects.collect());
        };
        let in_px = |share: Vec2| share * size_px.as_vec2();
        let objects = outlines.iter().map(|outline| SeenObject {
            class: outline.class.clone(),
            score: outline.score,
            rect: Rect { min: in_px(outline.rect.min), max: in_px(outline.rect.max) },
            distance_m: self.distance_m(outline.pixels(size_px)),
        });
        Some(objects.collect())
    }

    /// The nearer quartile of the pixels' distances, since a box also holds some background.
    fn distance_m(&self, pixels: impl Iterator<Item = UVec2>) -> f32 {
        let Some(depth_m) = &self.frame.depth_m else { return f32::NAN };
        let distances_m = pixels.map(|at| f64::from(depth_m[(at.x, at.y)].0[0]));
        let distances_m = Vec::from_iter(distances_m.filter(|distance_m| distance_m.is_finite()));
        quantile(&distances_m, 0.25).map_or(f32::NAN, |distance_m| distance_m as f32)
    }
}

fn labels(truth: &Truth) -> GrayImage {
    let mut labels = truth.walkable.clone();
    for label in labels.iter_mut() {
        *label = match *label {
            WALKWAY => 1,
            ROAD => 2,
            _ => 0,
        };
    }
    for object in &truth.objects {
        for at in &object.pixels {
            labels[(at.x, at.y)] = Luma([GROUND_LABELS.len() as u8 + object.class as u8]);
        }
    }
    labels
}
