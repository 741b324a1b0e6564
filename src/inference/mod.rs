//! Everything that touches ONNX Runtime.

mod error;
mod external;
mod library;
mod network;
mod paths;
mod picture;
mod provider;
mod resize;
mod runtime;
mod tensor;

pub use error::InferenceError;
pub use library::{Library, SHIPPED};
pub use network::{Network, Provenance};
pub use paths::installed_folder;
pub(crate) use paths::locate;
pub use picture::PictureNetwork;
pub(crate) use picture::add_planes;
pub use provider::Provider;
pub(crate) use resize::{SMOOTH, resized};
pub use runtime::RuntimeError;
pub use tensor::Tensor;
