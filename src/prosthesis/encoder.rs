//! From a simplified image to the amplitudes of the electrodes.

use image::DynamicImage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Implant, deliverable};
use crate::inference::{Library, PictureNetwork, Provenance, Tensor};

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
    /// Your own ONNX file, by its path from the condition's folder.
    Model(String),
}

/// An encoder that is ready to run.
pub(super) struct Encoder {
    takes_means: bool,
    network: Option<PictureNetwork>,
    levels: u32,
}

impl Encoder {
    /// Loads its network, if it has one.
    pub fn new(kind: &EncoderKind, levels: u32, library: Library) -> anyhow::Result<Self> {
        let network = match kind {
            EncoderKind::Sample | EncoderKind::Mean => None,
            EncoderKind::Neural => Some(library.shipped("encoder")?),
            EncoderKind::Sparse => Some(library.shipped("sparse")?),
            EncoderKind::Model(path) => Some(library.own(path)?),
        };
        Ok(Self {
            takes_means: *kind == EncoderKind::Mean,
            network: network.map(PictureNetwork::new).transpose()?,
            levels,
        })
    }

    pub fn provenance(&self) -> Option<&Provenance> {
        self.network.as_ref().map(|network| &network.network.provenance)
    }

    /// Amplitudes that the implant can deliver, whatever a network gives.
    pub fn encode(
        &mut self,
        picture: &DynamicImage,
        implant: &Implant,
    ) -> anyhow::Result<Vec<f32>> {
        let count = implant.names.len();
        let wanted = match &mut self.network {
            None if self.takes_means => implant.means(&picture.to_luma8()),
            None => {
                let grey = picture.to_luma8();
                implant
                    .sample(grey.dimensions().into(), |x, y| f32::from(grey[(x, y)].0[0]) / 255.0)
            }
            Some(network) => network.run(picture, |outputs| match *outputs {
                [output]
                    if output.values.len() == count && output.shape.contains(&(count as i64)) =>
                {
                    Ok(output.checked()?.to_vec())
                }
                _ => Err(Tensor::mismatch(
                    outputs,
                    &format!("one amplitude for each electrode, [1, {count}]"),
                )),
            })?,
        };
        Ok(wanted.into_iter().map(|wanted| deliverable(wanted, self.levels)).collect())
    }
}
