//! Where networks come from, and what runs them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use ort::ep;
use ort::session::builder::SessionBuilder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Network;
use crate::files::Source;

/// The networks inside the binary. Each has a card in `models/`.
pub const SHIPPED: [(&str, &[u8]); 5] = [
    ("street", include_bytes!("../../models/street.onnx")),
    ("encoder", include_bytes!("../../models/encoder.onnx")),
    ("sparse", include_bytes!("../../models/sparse.onnx")),
    ("ranker", include_bytes!("../../models/ranker.onnx")),
    ("saliency", include_bytes!("../../models/saliency.onnx")),
];

/// Where the networks that are too large to ship are put.
pub fn installed_folder() -> PathBuf {
    dirs::data_local_dir().unwrap_or_default().join("phosnav").join("networks")
}

/// The file that a user names from `folder`. `installed:NAME` is one in the [`installed_folder`].
pub fn locate(folder: &Path, typed: &str) -> PathBuf {
    let typed = crate::files::typed_path(typed);
    typed
        .strip_prefix("installed:")
        .map_or_else(|| folder.join(&typed), |name| installed_folder().join(name))
}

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
        ["cpu", "cuda", "directml", "coreml"][self as usize]
    }

    /// Left to itself, ONNX Runtime would fall back to the CPU without a word.
    pub(super) fn register(self, builder: SessionBuilder) -> anyhow::Result<SessionBuilder> {
        let (dispatch, package) = match self {
            Self::Cpu => return Ok(builder),
            Self::Cuda => (ep::CUDA::default().build(), "onnxruntime-gpu"),
            Self::Directml => (ep::DirectML::default().build(), "onnxruntime-directml"),
            Self::Coreml => (ep::CoreML::default().build(), "onnxruntime for macOS"),
        };
        // DirectML cannot work with memory patterns.
        let builder =
            builder.with_memory_pattern(self != Self::Directml).map_err(ort::Error::<()>::from)?;
        builder.with_execution_providers([dispatch.error_on_failure()]).map_err(ort::Error::<()>::from).with_context(|| {
            format!(
                "the provider {} cannot be used; set ORT_DYLIB_PATH to the library in Microsoft's {package}, or use \"cpu\"",
                self.name()
            )
        })
    }
}

/// The networks and tables that one condition can use.
#[derive(Clone, Copy)]
pub struct Library<'a> {
    /// The contents of the researcher's own files, by the paths that the condition gives them.
    pub files: &'a BTreeMap<String, Arc<[u8]>>,
    /// What runs them all.
    pub provider: Provider,
}

impl Library<'_> {
    /// Loads one of [`SHIPPED`].
    pub fn shipped(&self, name: &str) -> anyhow::Result<Network> {
        let (_, onnx) = SHIPPED
            .iter()
            .find(|shipped| shipped.0 == name)
            .context("no such network is shipped")?;
        Network::load(name, onnx, self.provider)
    }

    /// Loads one of the researcher's networks.
    pub fn own(&self, path: &str) -> anyhow::Result<Network> {
        Network::load(path, self.bytes(path)?, self.provider)
    }

    /// One of the researcher's tables.
    pub fn text(&self, path: &str) -> anyhow::Result<Source> {
        Ok(Source::decode(path.as_ref(), self.bytes(path)?)?)
    }

    fn bytes(&self, path: &str) -> anyhow::Result<&[u8]> {
        Ok(self
            .files
            .get(path)
            .with_context(|| format!("{path} was not read with its condition"))?)
    }
}
