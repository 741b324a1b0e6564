//! The nouns that every stage shares.
//!
//! The world is right-handed and in metres: +X east, +Y up, -Z north. A heading is a compass
//! angle, 0 for north and 90 for east. A camera looks along its own -Z. Image coordinates run right
//! and down from the top left corner, so the first pixel's centre is at (0.5, 0.5).

mod camera;
mod class;
mod objects;
mod percept;
mod pose;
mod quantile;
mod rect;
pub mod seed;

pub use camera::{DepthImage, Frame, Intrinsics, Mount, Stamp, USUAL_EYE_HEIGHT_M};
pub use class::Class;
pub use objects::{Outline, ROAD, TrueObject, Truth, WALKWAY};
pub use percept::{Eye, Percept};
pub(crate) use percept::{mean_of, rounded_level};
pub(crate) use pose::pointing;
pub use pose::{Attitude, Pose, ground_direction, heading_deg_of, wrap_deg};
pub use quantile::quantile;
pub use rect::Rect;
