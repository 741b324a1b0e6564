//! From a simplified image to the amplitudes of the electrodes.

use image::DynamicImage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::means::Squares;
use super::{Implant, ProsthesisError};
use crate::inference::{InferenceError, Library, Network, PictureNetwork, Provenance, Tensor};

/// What decides the amplitudes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum EncoderKind {
    /// The shipped network that makes the percept most like the image.
    Neural,
    /// Each electrode takes the brightness under it.
    Sample,
    /// Each electrode takes the mean brightness of the square of one pitch around it.
    Mean,
    /// The shipped network that marks objects' outlines in the camera's crop, with few electrodes.
    Sparse,
    /// The last of the condition's filters gives the amplitudes, in place of a picture.
    Filter,
    /// Your own ONNX file, by its path from the condition's folder.
    #[serde(rename = "model")]
    Network(String),
}

/// An encoder that is ready to run.
pub(super) struct Encoder {
    method: Method,
    levels: u32,
}

enum Method {
    Sample,
    Mean(Squares),
    Filter,
    Network(Box<PictureNetwork>),
}

impl Method {
    fn of_network(network: Network) -> Result<Self, InferenceError> {
        Ok(Self::Network(Box::new(PictureNetwork::new(network)?)))
    }
}

impl Encoder {
    /// Loads the encoder's network, if it has one.
    pub fn new(kind: &EncoderKind, levels: u32, library: Library) -> Result<Self, InferenceError> {
        let method = match kind {
            EncoderKind::Sample => Method::Sample,
            EncoderKind::Mean => Method::Mean(Squares::default()),
            EncoderKind::Filter => Method::Filter,
            EncoderKind::Neural => Method::of_network(library.shipped("encoder")?)?,
            EncoderKind::Sparse => Method::of_network(library.shipped("sparse")?)?,
            EncoderKind::Network(path) => Method::of_network(library.own(path)?)?,
        };
        Ok(Self { method, levels })
    }

    pub fn provenance(&self) -> Option<&Provenance> {
        match &self.method {
            Method::Network(network) => Some(&network.network.provenance),
            Method::Sample | Method::Mean(_) | Method::Filter => None,
        }
    }

    /// Amplitudes that the implant can deliver, whatever a network gives.
    pub fn encode(
        &mut self,
        picture: &DynamicImage,
        implant: &Implant,
    ) -> Result<Vec<f32>, ProsthesisError> {
        let wanted = match &mut self.method {
            Method::Sample => {
                let grey = picture.to_luma8();
                let level = |x, y| f32::from(grey[(x, y)].0[0]) / 255.0;
                implant.sample(grey.dimensions().into(), level)
            }
            Method::Mean(squares) => squares.means(implant, &picture.to_luma8()),
            Method::Filter => {
                let problem = "the encoder \"filter\" takes no picture";
                return Err(ProsthesisError::Setting(problem.into()));
            }
            Method::Network(network) => {
                network.run(picture, |outputs| read_amplitudes(outputs, implant.names.len()))?
            }
        };
        Ok(self.deliverable(&wanted))
    }

    pub fn deliverable(&self, wanted: &[f32]) -> Vec<f32> {
        wanted.iter().map(|&wanted| deliverable(wanted, self.levels)).collect()
    }
}

/// Reads the one output of a network that gives an amplitude for each electrode.
pub(crate) fn read_amplitudes(
    outputs: &[Tensor],
    electrodes: usize,
) -> Result<Vec<f32>, InferenceError> {
    if let [output] = outputs
        && output.values.len() == electrodes
        && output.shape.contains(&(electrodes as i64))
    {
        return Ok(output.checked()?.to_vec());
    }
    Err(Tensor::mismatch(outputs, &format!("one amplitude for each electrode, [1, {electrodes}]")))
}

/// The nearest amplitude that a device with so many `levels` above zero can deliver.
pub fn deliverable(wanted: f32, levels: u32) -> f32 {
    (wanted.clamp(0.0, 1.0) * levels as f32).round_ties_even() / levels as f32
}
