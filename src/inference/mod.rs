//! Everything that touches ONNX Runtime.

mod runtime;

use ort::session::Session;
use ort::value::TensorRef;
use serde::{Deserialize, Serialize};

use crate::files::sha256_hex;

/// What ran a network, for the manifest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The network's name.
    pub name: String,
    /// The hash of its file.
    pub sha256: String,
    /// ONNX Runtime's execution provider.
    pub provider: String,
    /// ONNX Runtime's description of its own build.
    pub runtime: String,
}

/// An ONNX network with one input, run on the calling thread.
pub struct Network {
    session: Session,
    /// What it is and what runs it.
    pub provenance: Provenance,
}

impl Network {
    /// Loads the contents of an ONNX file.
    pub fn load(name: &str, onnx: &[u8]) -> anyhow::Result<Self> {
        // More threads, or spinning ones, would take cores from the render loop.
        let session = Session::builder(runtime::environment()?)?
            .with_intra_threads(1)
            .map_err(ort::Error::<()>::from)?
            .with_intra_op_spinning(false)
            .map_err(ort::Error::<()>::from)?
            .commit_from_memory(onnx)?;
        let provenance = Provenance {
            name: name.into(),
            sha256: sha256_hex(onnx),
            provider: "cpu".into(),
            runtime: ort::info().into(),
        };
        Ok(Self { session, provenance })
    }

    /// Runs it, and lends the named outputs to `read`.
    pub fn run<const OUTPUTS: usize, T>(
        &mut self,
        shape: [usize; 4],
        input: &[f32],
        names: [&str; OUTPUTS],
        read: impl FnOnce([&[f32]; OUTPUTS]) -> T,
    ) -> anyhow::Result<T> {
        let outputs =
            self.session.run(ort::inputs![TensorRef::from_array_view((shape, input))?])?;
        let mut values = [[].as_slice(); OUTPUTS];
        for (value, name) in values.iter_mut().zip(names) {
            let output = outputs
                .get(name)
                .ok_or_else(|| anyhow::anyhow!("the network has no output {name:?}"))?;
            *value = output.try_extract_tensor()?.1;
        }
        Ok(read(values))
    }
}
