//! From a camera frame to a simplified image of the crop.

mod canny;
pub mod coco;
mod crop;
mod edges;
mod guide;
mod perception;
mod smart;

pub use canny::canny;
pub use crop::Crop;
pub use edges::Edges;
pub use guide::{Ball, Centreline};
pub use perception::{Detection, GroundSource, ObjectSource, Perceiver, Perception, Sources};
pub use smart::{Selection, Smart};
