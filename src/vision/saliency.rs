//! Predicting where people would look.

use glam::{DVec3, UVec2, Vec3};
use image::{DynamicImage, ImageBuffer, Luma};
use palette::{FromColor, Lab, Srgb};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error::VisionError;
use crate::inference::{Library, PictureNetwork, Provenance, SMOOTH, resized};

/// No colour is further than this from another, in Lab.
pub(super) const WIDEST_LAB: f32 = 260.0;
/// The standard deviation of the baseline's Gaussian, as a share of the picture's side.
const CENTRE_SD: f32 = 0.2;

/// How likely each pixel is to be looked at, from 0 to 1.
pub type SaliencyMap = ImageBuffer<Luma<f32>, Vec<f32>>;

/// What predicts the saliency.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum SaliencyModel {
    /// The small network that is distilled from Retina-VGG16.
    Shipped,
    /// Each colour's distance from the picture's mean (Achanta et al. 2009).
    FrequencyTuned,
    /// A baseline: a Gaussian around the middle, whatever the picture shows.
    Centre,
    /// An ONNX file from picture to map, by its path from the condition's folder.
    Network(String),
}

/// A saliency model that is ready to run.
pub enum Predictor {
    /// The shipped network, or a researcher's own.
    Network(Box<PictureNetwork>),
    /// See [`SaliencyModel::FrequencyTuned`].
    FrequencyTuned,
    /// See [`SaliencyModel::Centre`].
    Centre,
}

impl Predictor {
    /// Loads the model's network, if it has one.
    pub fn new(model: &SaliencyModel, library: Library) -> Result<Self, VisionError> {
        let network = match model {
            SaliencyModel::Shipped => library.shipped("saliency")?,
            SaliencyModel::Network(path) => library.own(path)?,
            SaliencyModel::FrequencyTuned => return Ok(Self::FrequencyTuned),
            SaliencyModel::Centre => return Ok(Self::Centre),
        };
        Ok(Self::Network(PictureNetwork::new(network)?.into()))
    }

    /// The saliency map of a picture, at the picture's size.
    pub fn predict(&mut self, picture: &DynamicImage) -> Result<SaliencyMap, VisionError> {
        let size_px = UVec2::new(picture.width(), picture.height());
        match self {
            Self::Network(network) => by_network(network, picture, size_px),
            Self::FrequencyTuned => Ok(frequency_tuned(picture)),
            Self::Centre => Ok(centre_bias(size_px)),
        }
    }

    pub(super) fn provenance(&self) -> Option<&Provenance> {
        match self {
            Self::Network(network) => Some(&network.network.provenance),
            Self::FrequencyTuned | Self::Centre => None,
        }
    }
}

fn by_network(
    network: &mut PictureNetwork,
    picture: &DynamicImage,
    size_px: UVec2,
) -> Result<SaliencyMap, VisionError> {
    let map = network.map(picture)?;
    if !map.iter().all(|level| (-0.01..=1.01).contains(level)) {
        let network = network.network.provenance.name.clone();
        return Err(VisionError::SaliencyScale { network });
    }
    let level = |x, y| Luma([(map[(x, y)].0[0] * 65535.0) as u16]);
    let levels = ImageBuffer::from_fn(map.width(), map.height(), level);
    Ok(resized(&DynamicImage::ImageLuma16(levels), size_px, SMOOTH)?.to_luma32f())
}

fn frequency_tuned(picture: &DynamicImage) -> SaliencyMap {
    // The paper's binomial filter of five taps has this standard deviation.
    let soft = image::imageops::blur(&picture.to_rgb8(), 1.0);
    let lab = |pixel: &image::Rgb<u8>| {
        let light = Srgb::from(pixel.0).into_linear::<f32>();
        Vec3::from(Lab::from_color(light).into_components())
    };
    let colours = Vec::from_iter(soft.pixels().map(lab));
    let sum: DVec3 = colours.iter().map(|colour| colour.as_dvec3()).sum();
    let mean = (sum / colours.len() as f64).as_vec3();
    let saliencies = colours.iter().map(|colour| colour.distance(mean) / WIDEST_LAB).collect();
    SaliencyMap::from_raw(soft.width(), soft.height(), saliencies).expect("each pixel has one")
}

fn centre_bias(size_px: UVec2) -> SaliencyMap {
    SaliencyMap::from_fn(size_px.x, size_px.y, |x, y| {
        let offset = (UVec2::new(x, y).as_vec2() + 0.5) / size_px.as_vec2() - 0.5;
        Luma([(offset.length_squared() / (-2.0 * CENTRE_SD * CENTRE_SD)).exp()])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_red_spot_on_grey_is_as_salient_as_the_two_colours_are_apart() {
        let colour = |x, y| if x < 10 && y < 10 { [255, 0, 0] } else { [119; 3] };
        let picture = image::RgbImage::from_fn(400, 400, |x, y| colour(x, y).into());
        let map = frequency_tuned(&picture.into());
        // sRGB's red is (53.2, 80.1, 67.2) in Lab, and this grey (50, 0, 0).
        assert!((map[(4, 4)].0[0] * WIDEST_LAB - 104.6).abs() < 0.5);
        assert!(map[(200, 200)].0[0] < 0.001);
    }
}
