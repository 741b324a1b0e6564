//! From a simplified image to electrode amplitudes, and from those to what the wearer sees.
//!
//! Places on the retina are in microns from the fovea. +x is seen to the right, and +y downward.
//! [`Prosthesis`] takes pictures, as a condition does. [`Spatial`] takes amplitudes, as
//! pulse2percept does:
//!
//! ```
//! use phosnav::frame::Eye;
//! use phosnav::prosthesis::{Axons, Grid, ImplantKind, Model, Retinotopy, Spatial};
//!
//! let implant = ImplantKind::Argus2.build(Eye::Right, |_| unreachable!("it needs no file"))?;
//! let grid = Grid::over_field([-15.0, 15.0], [-10.0, 10.0], 0.5, Retinotopy::Watson)?;
//! let model = Model::AxonMap(Axons { lambda_um: 800.0, ..Axons::default() });
//! let spatial = Spatial::new(&implant, &model, Some(150.0), Eye::Right, &grid)?;
//!
//! // Building is slow, and each frame is then quick.
//! let amplitudes = Vec::from_iter(implant.names.iter().map(|name| f32::from(name == "B9")));
//! let brightness = spatial.brightness(&amplitudes);
//!
//! // B9 is seen 7.5 degrees to the right and 3 up, and its streak stays above the horizontal.
//! let rows = Vec::from_iter(brightness.chunks(grid.size.x as usize));
//! assert!(rows[14][45] > 0.9 && rows[21..].concat().iter().all(|&level| level < 0.01));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod devices;
mod encoder;
mod error;
mod grid;
mod implant;
mod lattice;
mod means;
mod nearest;
mod raster;
mod retinotopy;
mod settings;
mod spatial;
mod tables;
mod temporal;
mod thresholds;
mod worn;

pub use devices::ImplantKind;
pub(crate) use encoder::read_amplitudes;
pub use encoder::{EncoderKind, deliverable};
pub use error::ProsthesisError;
pub use grid::Grid;
pub use implant::Implant;
pub use lattice::Lattice;
pub use raster::{Pattern, Raster};
pub use retinotopy::Retinotopy;
pub use settings::{Geometry, ProsthesisSettings};
pub use spatial::{Axons, Blobs, Model, Smooth, Spatial, Tone, Weight, bundle_deg};
pub use temporal::{Adaptation, Time, approach, photovoltaic_response};
pub use worn::Prosthesis;

#[cfg(test)]
mod tests;
