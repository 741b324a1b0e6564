//! Everything that touches ONNX Runtime.

mod error;
mod library;
mod network;
mod paths;
mod picture;
mod protobuf;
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
pub(crate) use picture::{PictureInput, add_planes, read_picture};
pub(crate) use protobuf::input_names;
pub use provider::Provider;
pub(crate) use resize::{SMOOTH, resized};
pub use runtime::{RuntimeError, prefer_runtime};
pub use tensor::Tensor;
pub(crate) use tensor::shape_in_words;
