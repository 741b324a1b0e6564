//! From a camera frame to a simplified image of the crop.
//!
//! A [`Scene`] is a condition's way of simplifying. Each kind of scene is a `Stage`, in a file or
//! folder of its own under `scenes`. The other modules hold what the scenes share.

mod canny;
#[cfg(test)]
mod casting;
pub mod coco;
mod crop;
mod error;
mod extremes;
mod perception;
mod posed;
pub mod ranking;
mod retina;
mod saliency;
mod scenes;
mod selection;
mod setup;
mod sign;
mod stage;

pub use canny::{Norm, canny};
pub use crop::Crop;
pub use error::{SettingError, VisionError};
pub(crate) use perception::nearest;
pub use perception::{
    Detection, GroundSource, Hazard, HazardKind, ObjectSource, Perceiver, Perception, Sources,
    Strip,
};
pub(crate) use posed::PosedFrame;
pub use retina::{Parvo, Retina};
pub use saliency::{Predictor, SaliencyMap, SaliencyModel};
pub use scenes::*;
pub use selection::{Ball, Centreline, Selection};
pub use setup::Setup;
pub(crate) use sign::Sign;
pub(crate) use stage::{Audience, RunningStage, StageNeeds};
