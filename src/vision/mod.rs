//! From a camera frame to a simplified image of the crop.

mod canny;
pub mod coco;
mod crop;
mod depth;
mod edges;
mod guide;
mod guided;
mod perception;
pub mod ranking;
mod retina;
mod saliency;
mod smart;
mod view;

pub use canny::{Norm, canny};
pub use crop::Crop;
pub use depth::Depth;
pub use edges::Edges;
pub use guide::{Ball, Centreline};
pub use guided::{Guide, Guided};
pub use perception::{
    Detection, GroundSource, ObjectSource, Perceiver, Perception, Sources, nearest,
};
pub use retina::{Parvo, Retina};
pub use saliency::{Predictor, Saliency, SaliencyMap, SaliencyModel};
pub use smart::{Selection, Smart};
pub use view::View;
