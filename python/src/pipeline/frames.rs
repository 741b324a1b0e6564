//! The camera's frames, from the arrays that a step is given.

use glam::{Vec2, Vec3};
use numpy::PyReadonlyArrayDyn;
use numpy::prelude::*;
use phosnav::frame::{Attitude, DepthImage, Frame, Pose};
use phosnav::pipeline::photo::{Photo, PhotoReader, Presented};
use pyo3::prelude::*;

use crate::arrays::{self, Array};
use crate::errors::{runtime_error, value_error};

/// No scenario reaches further, and no angle needs to.
const LARGEST_NUMBER: f32 = 1e5;

/// The arguments of `Pipeline.step`: rgb, depth_m, pose, gaze_deg and goal_bearing_deg.
#[derive(FromPyObject)]
pub struct Arguments<'py>(
    Array<'py>,
    Option<Array<'py>>,
    Option<Array<'py>>,
    Option<Array<'py>>,
    Option<Array<'py>>,
);

/// Arguments of the right types and shapes, which keep NumPy's memory alive.
pub struct Held<'py> {
    rgb: PyReadonlyArrayDyn<'py, u8>,
    depth_m: Option<PyReadonlyArrayDyn<'py, f32>>,
    /// The frames' count, height and width.
    size: [usize; 3],
    poses: Vec<f32>,
    gazes_deg: Vec<f32>,
    goal_bearings_deg: Vec<f32>,
}

/// Frames that can be read without the GIL. A list of numbers that was not given is empty.
pub struct Batch<'a> {
    pub count: usize,
    height: usize,
    width: usize,
    rgb: &'a [u8],
    depth_m: Option<&'a [f32]>,
    poses: &'a [[f32; 6]],
    gazes_deg: &'a [[f32; 2]],
    goal_bearings_deg: &'a [f32],
}

impl<'py> Arguments<'py> {
    pub fn checked(self) -> PyResult<Held<'py>> {
        let Self(rgb, depth_m, pose, gaze_deg, goal_bearing_deg) = self;
        let (batch, height, width) = match rgb.shape() {
            [batch @ .., height, width, 3] if matches!(batch, [] | [(1..)]) => {
                (batch, *height, *width)
            }
            found => {
                let expected = "(height, width, 3) or (frames, height, width, 3)";
                return Err(arrays::wrong_shape("rgb", found, expected));
            }
        };
        arrays::check_sides("rgb", height, width)?;
        if let Some(depth_m) = &depth_m {
            require_shape("depth_m", depth_m, batch, &[height, width])?;
        }
        Ok(Held {
            rgb: arrays::levels("rgb", &rgb)?,
            depth_m: depth_m.map(|depth_m| arrays::metres("depth_m", &depth_m)).transpose()?,
            size: [batch.iter().product(), height, width],
            poses: few_numbers("pose", pose, batch, &[6])?,
            gazes_deg: few_numbers("gaze_deg", gaze_deg, batch, &[2])?,
            goal_bearings_deg: few_numbers("goal_bearing_deg", goal_bearing_deg, batch, &[])?,
        })
    }
}

fn require_shape(name: &str, array: &Array, batch: &[usize], each: &[usize]) -> PyResult<()> {
    let expected = [batch, each].concat();
    if array.shape() == expected {
        return Ok(());
    }
    let expected = format!("{}, to go with rgb", arrays::shape_in_words(&expected));
    Err(arrays::wrong_shape(name, array.shape(), &expected))
}

fn few_numbers(
    name: &str,
    array: Option<Array>,
    batch: &[usize],
    each: &[usize],
) -> PyResult<Vec<f32>> {
    let Some(array) = array else { return Ok(Vec::new()) };
    require_shape(name, &array, batch, each)?;
    let numbers = arrays::flat(&arrays::numbers::<f32>(name, &array)?.as_array()).to_vec();
    match numbers.iter().find(|number| !(-LARGEST_NUMBER..=LARGEST_NUMBER).contains(*number)) {
        Some(found) => {
            Err(value_error(format!("{name} holds {found}; expected at most {LARGEST_NUMBER}")))
        }
        None => Ok(numbers),
    }
}

impl Held<'_> {
    pub fn batch(&self) -> Batch<'_> {
        let [count, height, width] = self.size;
        Batch {
            count,
            height,
            width,
            rgb: arrays::flat(&self.rgb.as_array()),
            depth_m: self.depth_m.as_ref().map(|depth_m| arrays::flat(&depth_m.as_array())),
            poses: self.poses.as_chunks().0,
            gazes_deg: self.gazes_deg.as_chunks().0,
            goal_bearings_deg: &self.goal_bearings_deg,
        }
    }
}

impl Batch<'_> {
    /// One frame, without its stamp. With a `reader` it is a photograph.
    pub fn frame(
        &self,
        index: usize,
        presented: &Presented,
        reader: Option<&PhotoReader>,
    ) -> PyResult<Frame> {
        let Presented { condition, field_deg, .. } = presented;
        let pixels = self.height * self.width;
        let colour =
            arrays::opaque(&self.rgb[3 * index * pixels..][..3 * pixels], self.width, self.height);
        let mut depth_m = None;
        if let Some(all_m) = self.depth_m.filter(|_| condition.needs_depth()) {
            let readings_m = readings_m(&all_m[index * pixels..][..pixels]).ok_or_else(|| {
                value_error("depth_m holds a negative distance; expected 0 or NaN for no reading")
            })?;
            depth_m = DepthImage::from_raw(self.width as u32, self.height as u32, readings_m);
        }
        let frame = match reader {
            None => Frame { depth_m, ..Frame::of_picture(colour, *field_deg) },
            Some(reader) => {
                let photo = Photo { depth_m, ..Photo::new(colour.into()) };
                let photo = reader.complete(photo).map_err(runtime_error)?;
                photo.frame(condition.camera.size_px, *field_deg).map_err(value_error)?
            }
        };
        Ok(Frame {
            pose: self.poses.get(index).map(pose),
            gaze_deg: self.gazes_deg.get(index).copied().map(Vec2::from),
            goal_bearing_deg: self.goal_bearings_deg.get(index).copied().map(f64::from),
            ..frame
        })
    }
}

fn pose(&[x_m, y_m, z_m, heading_deg, pitch_deg, roll_deg]: &[f32; 6]) -> Pose {
    let rotation = Attitude { heading_deg, pitch_deg, roll_deg }.rotation();
    Pose { position_m: Vec3::new(x_m, y_m, z_m), rotation }
}

/// The distances, with infinity where a camera has no reading, unless one is negative.
#[multiversion::multiversion(targets = "simd")]
fn readings_m(distances_m: &[f32]) -> Option<Vec<f32>> {
    let mut readings_m = distances_m.to_vec();
    let mut is_negative = false;
    for reading_m in &mut readings_m {
        is_negative |= *reading_m < 0.0;
        *reading_m = if *reading_m > 0.0 { *reading_m } else { f32::INFINITY };
    }
    (!is_negative).then_some(readings_m)
}
