//! Loading and running one network.

use std::error::Error;
use std::path::Path;

use itertools::Itertools;
use ort::session::builder::SessionBuilder;
use ort::session::{Session, SessionInputValue};
use ort::value::{TensorElementType, TensorRef};
use serde::{Deserialize, Serialize};

use super::protobuf::has_external_weights;
use super::{InferenceError, Provider, Tensor, locate, runtime};
use crate::files::{sha256_hex, typed_path};

/// Any error with which the reader of a network's outputs refuses them.
pub(super) type Refusal = Box<dyn Error + Send + Sync>;

/// Which network ran, and on what, for the manifest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The network's name.
    pub name: String,
    /// The hash of the network's file.
    pub sha256: String,
    /// ONNX Runtime's execution provider.
    pub provider: String,
    /// ONNX Runtime's description of its own build.
    pub runtime: String,
}

/// An ONNX network of 32-bit floats.
pub struct Network {
    session: Session,
    /// Which network this is, and what runs it.
    pub provenance: Provenance,
}

impl Network {
    /// Loads a network that runs on the calling thread, since more threads would take cores from
    /// the render loop.
    pub(crate) fn load(
        name: &str,
        onnx: &[u8],
        provider: Provider,
    ) -> Result<Self, InferenceError> {
        if has_external_weights(onnx) {
            let path = typed_path(&locate(Path::new(""), name).to_string_lossy());
            return Err(InferenceError::ExternalWeights { name: name.into(), path });
        }
        let session = provider
            .register(session_builder(1)?)?
            .commit_from_memory(onnx)
            .map_err(|cause| InferenceError::NotOnnx { name: name.into(), cause })?;
        Ok(Self::new(session, name.into(), sha256_hex(onnx), provider))
    }

    /// Opens a large network for photographs, which runs on every core. No trial runs such a
    /// network, so it is not hashed.
    pub fn open(path: &Path) -> Result<Self, InferenceError> {
        let name = path.display().to_string();
        let session = session_builder(rayon::current_num_threads())?
            .commit_from_file(path)
            .map_err(|cause| InferenceError::NotOnnx { name: name.clone(), cause })?;
        Ok(Self::new(session, name, String::new(), Provider::Cpu))
    }

    fn new(session: Session, name: String, sha256: String, provider: Provider) -> Self {
        let provider = provider.name().into();
        let runtime = ort::info().into();
        Self { session, provenance: Provenance { name, sha256, provider, runtime } }
    }

    /// The number of the network's inputs.
    pub fn input_count(&self) -> usize {
        self.session.inputs().len()
    }

    /// The name and shape of each input, which must be of 32-bit floats. An open dimension is -1.
    pub(crate) fn inputs(&self) -> Result<Vec<(String, Vec<i64>)>, InferenceError> {
        let mut inputs = Vec::new();
        for input in self.session.inputs() {
            let kind = input.dtype();
            if kind.tensor_type() != Some(TensorElementType::Float32) {
                let name = self.provenance.name.clone();
                let expected = "32-bit floats".into();
                return Err(InferenceError::Input { name, found: kind.to_string(), expected });
            }
            let shape = kind.tensor_shape().map_or(Vec::new(), |shape| shape.to_vec());
            inputs.push((input.name().to_owned(), shape));
        }
        Ok(inputs)
    }

    /// What the network's exporter noted under a key.
    pub fn metadata(&self, key: &str) -> Option<String> {
        self.session.metadata().ok()?.custom(key)
    }

    /// Runs a network of one input, and lends its outputs to `read`, in the file's order.
    /// `read` may fail with any error, which then gets the network's name.
    pub fn run<T, E: Into<Refusal>>(
        &mut self,
        shape: [usize; 4],
        input: &[f32],
        read: impl FnOnce(&[Tensor]) -> Result<T, E>,
    ) -> Result<T, InferenceError> {
        self.run_on(&[(&shape, input)], read)
    }

    /// Runs the network on the shape and values of each of its inputs, and lends its outputs to
    /// `read`, as [`run`](Self::run) does.
    pub fn run_on<T, E: Into<Refusal>>(
        &mut self,
        inputs: &[(&[usize], &[f32])],
        read: impl FnOnce(&[Tensor]) -> Result<T, E>,
    ) -> Result<T, InferenceError> {
        run_session(&mut self.session, inputs, read)
            .map_err(|cause| InferenceError::Run { name: self.provenance.name.clone(), cause })
    }
}

fn session_builder(threads: usize) -> Result<SessionBuilder, InferenceError> {
    let environment = runtime::environment().map_err(InferenceError::Runtime)?;
    let builder = Session::builder(environment)?;
    let builder = builder.with_intra_threads(threads).map_err(ort::Error::<()>::from)?;
    Ok(builder.with_intra_op_spinning(false).map_err(ort::Error::<()>::from)?)
}

fn run_session<T, E: Into<Refusal>>(
    session: &mut Session,
    inputs: &[(&[usize], &[f32])],
    read: impl FnOnce(&[Tensor]) -> Result<T, E>,
) -> Result<T, Refusal> {
    let names = session.outputs().iter().map(|output| output.name().to_owned()).collect_vec();
    let mut views = Vec::new();
    for &(shape, values) in inputs {
        let view = TensorRef::from_array_view((shape.to_vec(), values))?;
        views.push(SessionInputValue::from(view));
    }
    let outputs = session.run(views.as_slice())?;
    let mut tensors = Vec::new();
    for name in &names {
        match outputs[name.as_str()].try_extract_tensor() {
            Ok((shape, values)) => tensors.push(Tensor { name, shape, values }),
            Err(error) if tensors.is_empty() => return Err(error.into()),
            // Further outputs of other types, such as a segmentation's argmax, are of no use here.
            Err(_) => {}
        }
    }
    read(&tensors).map_err(Into::into)
}
