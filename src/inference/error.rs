//! What can go wrong with a network.

use super::RuntimeError;
use crate::files::FileError;

/// Why a network could not be loaded or run. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
pub enum InferenceError {
    /// ONNX Runtime could not be found, installed or started.
    #[error("{0}")]
    Runtime(&'static RuntimeError),
    /// ONNX Runtime refused a call.
    #[error(transparent)]
    Call(#[from] ort::Error),
    /// The network's file could not be had.
    #[error(transparent)]
    File(#[from] FileError),
    /// The name is none of [`SHIPPED`](super::SHIPPED).
    #[error("no network called {0} is shipped")]
    NotShipped(String),
    /// This build of ONNX Runtime, or this machine, lacks the provider.
    #[error(
        "the provider {provider} cannot be used; set ORT_DYLIB_PATH to the library in Microsoft's \
         {package}, or use \"cpu\": {cause}"
    )]
    Provider {
        /// The provider's name in a condition.
        provider: &'static str,
        /// The build of ONNX Runtime that has the provider.
        package: &'static str,
        /// What ONNX Runtime said.
        cause: ort::Error,
    },
    /// The network's weights are not all in its own file.
    #[error(
        "{name} keeps its weights in another file, where a trial could neither hash nor keep \
         them. Export it with external_data=False, or from the condition's folder embed them \
         with: python -c \"import onnx; onnx.save(onnx.load('{path}'), '{path}')\""
    )]
    ExternalWeights {
        /// The network's name.
        name: String,
        /// The network's file, from the condition's folder.
        path: String,
    },
    /// ONNX Runtime could not load the file.
    #[error("{name} is not an ONNX file that can be run: {cause}")]
    NotOnnx {
        /// The network's name.
        name: String,
        /// What ONNX Runtime said.
        cause: ort::Error,
    },
    /// A network that should take one picture has more inputs, or none.
    #[error("{name} has {count} inputs; expected one")]
    InputCount {
        /// The network's name.
        name: String,
        /// The number of inputs that the network has.
        count: usize,
    },
    /// The network's input has the wrong type or shape.
    #[error("{name} takes {found}; expected {expected}")]
    Input {
        /// The network's name.
        name: String,
        /// The type or shape that the network takes.
        found: String,
        /// The type or shape that would work.
        expected: String,
    },
    /// The network's outputs have the wrong shapes.
    #[error("it gives {found}; expected {expected}")]
    Outputs {
        /// The shapes that the network gave.
        found: String,
        /// The shapes that would work.
        expected: String,
    },
    /// An output holds values that are not numbers.
    #[error("it gave NaN")]
    NotANumber,
    /// A run failed, or its outputs were refused.
    #[error("the network {name}: {cause}")]
    Run {
        /// The network's name.
        name: String,
        /// The error of ONNX Runtime, or of the code that read the outputs.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A picture that should be resized has no pixels.
    #[error("the picture is empty")]
    EmptyPicture,
    /// A picture could not be resized.
    #[error(transparent)]
    Resize(#[from] fast_image_resize::ResizeError),
}
