//! From a simplified image to the amplitudes of the electrodes.

use image::DynamicImage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Implant;
use crate::inference::{Library, PictureNetwork, Provenance, Tensor};

/// What decides the amplitudes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum EncoderKind {
    /// The shipped network that makes the percept most like the image.
    Neural,
    /// Each electrode takes the brightness under it.
    Sample,
    /// The shipped network that marks objects' outlines in the camera's crop, with few electrodes.
    Sparse,
    /// Your own ONNX file, by its path from the condition's folder.
    Model(String),
}

/// An encoder that is ready to run.
pub struct Encoder {
    implant: Implant,
    network: Option<PictureNetwork>,
}

impl Encoder {
    /// Loads its network, if it has one.
    pub fn new(kind: &EncoderKind, implant: Implant, library: Library) -> anyhow::Result<Self> {
        let network = match kind {
            EncoderKind::Sample => None,
            EncoderKind::Neural => Some(library.shipped("encoder")?),
            EncoderKind::Sparse => Some(library.shipped("sparse")?),
            EncoderKind::Model(path) => Some(library.own(path)?),
        };
        Ok(Self { implant, network: network.map(PictureNetwork::new).transpose()? })
    }

    /// Its network, if it has one.
    pub fn provenance(&self) -> Option<&Provenance> {
        self.network.as_ref().map(|network| &network.network.provenance)
    }

    /// Amplitudes that the implant can deliver, whatever a network gives.
    pub fn encode(&mut self, picture: &DynamicImage) -> anyhow::Result<Vec<f32>> {
        let Some(network) = &mut self.network else {
            let grey = picture.to_luma8();
            return Ok(self
                .implant
                .encode(grey.dimensions().into(), |x, y| f32::from(grey[(x, y)].0[0]) / 255.0));
        };
        let count = self.implant.names.len();
        network.run(picture, |outputs| match *outputs {
            [output] if output.values.len() == count && output.shape.contains(&(count as i64)) => {
                Ok(output
                    .checked()?
                    .iter()
                    .map(|&wanted| self.implant.deliverable(wanted))
                    .collect())
            }
            _ => Err(Tensor::mismatch(
                outputs,
                &format!("one amplitude for each electrode, [1, {count}]"),
            )),
        })
    }
}

#[cfg(test)]
mod tests {
    use image::{GrayImage, Luma};

    use super::*;
    use crate::prosthesis::{ImplantKind, Prosthesis, ProsthesisSettings};

    fn encode(kind: &EncoderKind, level: impl Fn(u32, u32) -> u8) -> Vec<f32> {
        let library = Library { files: &Default::default(), provider: Default::default() };
        let mut encoder = Encoder::new(kind, Implant::new(ImplantKind::Prima), library).unwrap();
        encoder.encode(&GrayImage::from_fn(118, 128, |x, y| Luma([level(x, y)])).into()).unwrap()
    }

    #[test]
    fn black_gives_black_and_noise_only_pulse_widths_that_prima_has() {
        for kind in [EncoderKind::Neural, EncoderKind::Sample, EncoderKind::Sparse] {
            assert_eq!(encode(&kind, |_, _| 0), [0.0; 378]);
            let amplitudes =
                encode(&kind, |x, y| if (x / 9 * 7 + y / 5 * x) % 3 == 0 { 255 } else { 0 });
            let is_width =
                |amplitude: &f32| (0..=14_u8).any(|width| *amplitude == f32::from(width) / 14.0);
            assert!(
                amplitudes.iter().all(is_width)
                    && amplitudes.iter().any(|&amplitude| amplitude > 0.0)
            );
        }
    }

    #[test]
    fn the_percept_is_upright_and_not_mirrored_and_grey_stays_grey() {
        let prosthesis = Prosthesis::new(&ProsthesisSettings::default());
        for kind in [EncoderKind::Neural, EncoderKind::Sample] {
            let percept =
                prosthesis.percept(&encode(&kind, |x, y| if x < 59 && y < 64 { 255 } else { 0 }));
            let levels = [(64, 64), (192, 64), (64, 192), (192, 192)].map(|at| percept[at].0[0]);
            assert!(levels[0] > 200 && levels[1..] == [0; 3], "{kind:?}: {levels:?}");
            let grey = prosthesis.percept(&encode(&kind, |_, _| 128))[(128, 128)].0[0];
            assert!(grey.abs_diff(128) < 20, "{kind:?}: {grey}");
        }
    }
}
