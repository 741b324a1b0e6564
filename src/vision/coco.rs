//! The layout of a folder of labelled frames: COCO annotations, pictures, depth and masks.

use std::path::{Path, PathBuf};

use image::{DynamicImage, ImageBuffer, Luma};
use serde::{Deserialize, Serialize};

use crate::files::{FileError, read_picture, rounded};
use crate::frame::{Class, DepthImage, Rect};

/// The name of the annotations inside a dataset's folder.
pub const ANNOTATIONS: &str = "annotations.json";

/// The folders of its pictures.
pub const SUBFOLDERS: [&str; 3] = ["images", "depth", "labels"];

/// A 16-bit grey picture.
pub type Grey16Image = ImageBuffer<Luma<u16>, Vec<u16>>;

/// One frame of a dataset.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Image {
    /// Its number.
    pub id: u64,
    /// The colour picture, relative to the dataset's folder.
    pub file_name: String,
    /// Its width in pixels.
    pub width: u32,
    /// Its height in pixels.
    pub height: u32,
}

impl Image {
    /// The file of the same name in `subfolder` of the dataset: "depth" or "labels".
    pub fn companion(&self, dataset: &Path, subfolder: &str) -> PathBuf {
        dataset.join(subfolder).join(Path::new(&self.file_name).file_name().unwrap_or_default())
    }
}

/// COCO numbers its categories from 1.
pub fn category_id(class: Class) -> usize {
    class as usize + 1
}

/// Left, top, width and height, to a hundredth of a pixel.
pub fn bbox(rect: &Rect) -> [f64; 4] {
    [rect.min.x, rect.min.y, rect.size().x, rect.size().y].map(|px| rounded(px, 2))
}

/// Depth as RGB-D cameras store it: millimetres, with 0 for the sky and all beyond 65 m.
pub fn depth_to_mm(depth_m: &DepthImage) -> Grey16Image {
    Grey16Image::from_fn(depth_m.width(), depth_m.height(), |x, y| {
        Luma([u16::try_from((depth_m[(x, y)].0[0] * 1000.0).round() as u32).unwrap_or(0)])
    })
}

/// Reads a picture that [`depth_to_mm`] made.
pub fn read_depth(path: &Path) -> Result<DepthImage, FileError> {
    let DynamicImage::ImageLuma16(depth_mm) = read_picture(path)? else {
        return Err(FileError::at(path, "is not a 16-bit grey picture of millimetres"));
    };
    Ok(DepthImage::from_fn(depth_mm.width(), depth_mm.height(), |x, y| match depth_mm[(x, y)].0 {
        [0] => Luma([f32::INFINITY]),
        [mm] => Luma([f32::from(mm) / 1000.0]),
    }))
}
