//! The hardware that runs a network.

use ort::ep;
use ort::session::builder::SessionBuilder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::InferenceError;

/// One of ONNX Runtime's execution providers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Provider {
    /// One thread of the processor.
    #[default]
    Cpu,
    /// An NVIDIA GPU.
    Cuda,
    /// A GPU on Windows.
    Directml,
    /// Apple's hardware.
    Coreml,
}

impl Provider {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
            Self::Directml => "directml",
            Self::Coreml => "coreml",
        }
    }

    /// Makes a session use this provider or fail. Left to itself, ONNX Runtime would fall back to
    /// the CPU without a word.
    pub(super) fn register(
        self,
        builder: SessionBuilder,
    ) -> Result<SessionBuilder, InferenceError> {
        let (dispatch, package) = match self {
            Self::Cpu => return Ok(builder),
            Self::Cuda => (ep::CUDA::default().build(), "onnxruntime-gpu"),
            Self::Directml => (ep::DirectML::default().build(), "onnxruntime-directml"),
            Self::Coreml => (ep::CoreML::default().build(), "onnxruntime for macOS"),
        };
        let has_memory_patterns = self != Self::Directml;
        let builder =
            builder.with_memory_pattern(has_memory_patterns).map_err(ort::Error::<()>::from)?;
        builder.with_execution_providers([dispatch.error_on_failure()]).map_err(|cause| {
            InferenceError::Provider { provider: self.name(), package, cause: cause.into() }
        })
    }
}
