//! Everything that touches ONNX Runtime.

mod external;
mod library;
mod picture;
mod runtime;

use anyhow::{Context, bail, ensure};
use itertools::Itertools;
pub use library::{Library, Provider, SHIPPED, installed_folder, locate};
use ort::session::builder::SessionBuilder;
use ort::session::{Session, SessionInputValue};
use ort::value::{TensorElementType, TensorRef};
pub use picture::{PictureNetwork, SMOOTH, add_planes, resized};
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

/// One of a network's outputs.
#[derive(Debug, Clone, Copy)]
pub struct Tensor<'a> {
    /// Its dimensions.
    pub shape: &'a [i64],
    /// Its values, with the last dimension running fastest.
    pub values: &'a [f32],
}

/// An ONNX network of 32-bit floats.
pub struct Network {
    session: Session,
    /// What it is and what runs it.
    pub provenance: Provenance,
}

fn session_builder(threads: usize) -> anyhow::Result<SessionBuilder> {
    let builder = Session::builder(runtime::environment()?)?
        .with_intra_threads(threads)
        .map_err(ort::Error::<()>::from)?;
    Ok(builder.with_intra_op_spinning(false).map_err(ort::Error::<()>::from)?)
}

impl Network {
    /// It runs on the calling thread, since more would take cores from the render loop.
    fn load(name: &str, onnx: &[u8], provider: Provider) -> anyhow::Result<Self> {
        ensure!(
            !external::has_external_weights(onnx),
            "{name} keeps its weights in another file, where a trial could neither hash nor keep \
             them. Export it with external_data=False, or from the condition's folder embed them \
             with: python -c \"import onnx; onnx.save(onnx.load('{path}'), '{path}')\"",
            path = locate("".as_ref(), name).display().to_string().replace('\\', "/")
        );
        let session = provider
            .register(session_builder(1)?)?
            .commit_from_memory(onnx)
            .with_context(|| format!("{name} is not an ONNX file that can be run"))?;
        Ok(Self::of(session, name, sha256_hex(onnx), provider))
    }

    /// A large network for photographs, on every core. No trial runs it, so it is not hashed.
    pub fn open(path: &std::path::Path) -> anyhow::Result<Self> {
        let name = path.display().to_string();
        let session = session_builder(rayon::current_num_threads())?
            .commit_from_file(path)
            .with_context(|| format!("{name} is not an ONNX file"))?;
        Ok(Self::of(session, &name, String::new(), Provider::Cpu))
    }

    fn of(session: Session, name: &str, sha256: String, provider: Provider) -> Self {
        let provenance = Provenance {
            name: name.into(),
            sha256,
            provider: provider.name().into(),
            runtime: ort::info().into(),
        };
        Self { session, provenance }
    }

    /// How many inputs it has.
    pub fn input_count(&self) -> usize {
        self.session.inputs().len()
    }

    /// The dimensions of its one input of 32-bit floats. Those that it leaves open are -1.
    fn input_shape(&self) -> anyhow::Result<Vec<i64>> {
        let (name, inputs) = (&self.provenance.name, self.session.inputs());
        let [input] = inputs else { bail!("{name} has {} inputs; expected one", inputs.len()) };
        let kind = input.dtype();
        ensure!(
            kind.tensor_type() == Some(TensorElementType::Float32),
            "{name} takes {kind}; expected 32-bit floats"
        );
        Ok(kind.tensor_shape().map_or(Vec::new(), |shape| shape.to_vec()))
    }

    /// What its exporter noted under a key.
    pub fn metadata(&self, key: &str) -> Option<String> {
        self.session.metadata().ok()?.custom(key)
    }

    /// Runs it, and lends its outputs to `read`, in the file's order.
    pub fn run<T>(
        &mut self,
        shape: [usize; 4],
        input: &[f32],
        read: impl FnOnce(&[Tensor]) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        self.run_on(&[(&shape, input)], read)
    }

    /// The same, with the shape and values of each of its inputs.
    pub fn run_on<T>(
        &mut self,
        inputs: &[(&[usize], &[f32])],
        read: impl FnOnce(&[Tensor]) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let names =
            self.session.outputs().iter().map(|output| output.name().to_owned()).collect_vec();
        let run = || {
            let tensors = inputs.iter().map(|&(shape, values)| {
                TensorRef::from_array_view((shape.to_vec(), values)).map(SessionInputValue::from)
            });
            let tensors: Vec<_> = tensors.try_collect()?;
            let outputs = self.session.run(tensors.as_slice())?;
            let tensor = |name: &String| {
                outputs[name.as_str()]
                    .try_extract_tensor()
                    .map(|(shape, values)| Tensor { shape, values })
            };
            // Further outputs of other types, such as a segmentation's argmax, are of no use here.
            let mut tensors = names.iter().map(tensor);
            let first = tensors.next().transpose()?;
            read(&first.into_iter().chain(tensors.flatten()).collect_vec())
        };
        run().with_context(|| format!("the network {}", self.provenance.name))
    }
}

impl<'a> Tensor<'a> {
    /// The error for outputs that are not what is `expected`.
    pub fn mismatch(outputs: &[Self], expected: &str) -> anyhow::Error {
        let found = outputs.iter().map(|output| spelt(output.shape)).join(" and ");
        anyhow::anyhow!("it gives {found}; expected {expected}")
    }

    /// Its values, unless some are not numbers, which no later stage could notice.
    pub fn checked(self) -> anyhow::Result<&'a [f32]> {
        ensure!(!self.values.iter().fold(false, |any, value| any | value.is_nan()), "it gave NaN");
        Ok(self.values)
    }
}

fn spelt(shape: &[i64]) -> String {
    format!(
        "[{}]",
        shape.iter().map(|&size| if size < 0 { "any".into() } else { size.to_string() }).join(", ")
    )
}
