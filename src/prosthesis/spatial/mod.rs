//! How stimulation looks in space.

mod axon_map;
mod blobs;
mod built;
mod bundles;
mod meridian;
mod model;
mod smooth;
mod spread;

pub use axon_map::Axons;
pub use blobs::Blobs;
pub use built::Spatial;
pub use bundles::bundle_deg;
pub use model::Model;
pub(super) use model::{MAX_RHO_UM, MIN_RHO_UM};
pub use smooth::{Smooth, Tone};
pub use spread::Weight;
