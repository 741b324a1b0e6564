//! From a camera frame to a simplified image of the crop.

mod canny;
pub mod coco;
mod crop;
mod detector;
mod edges;
mod guide;
mod smart;

pub use canny::canny;
pub use crop::Crop;
pub use detector::{Detection, Detector, Perception};
pub use edges::Edges;
pub use guide::{Ball, Centreline};
pub use smart::{Selection, Smart};
