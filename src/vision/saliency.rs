//! Where people would look, as brightness.

use glam::{UVec2, Vec3};
use image::{DynamicImage, GrayImage, ImageBuffer, Luma};
use palette::{FromColor, Lab, Srgb};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::files::require_within;
use crate::inference::{Library, PictureNetwork, Provenance, SMOOTH, resized};

/// No colour is further than this from another, in Lab.
const WIDEST_LAB: f32 = 260.0;
/// In a drawing, a colour this far from the picture's mean counts as a saliency of 1.
const WHITE_LAB: f32 = 130.0;

/// How likely each pixel is to be looked at, from 0 to 1.
pub type SaliencyMap = ImageBuffer<Luma<f32>, Vec<f32>>;

/// The more salient, the brighter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Saliency {
    /// What predicts the saliency.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub model: SaliencyModel,
    /// Less saliency than this, from 0 to 1, is black.
    pub floor: f32,
    /// More than this is white.
    pub ceiling: f32,
    /// Whether the saliency weighs the picture's luminance, instead of being shown itself.
    pub keeps_texture: bool,
}

impl Default for Saliency {
    fn default() -> Self {
        Self { model: SaliencyModel::Shipped, floor: 0.05, ceiling: 0.5, keeps_texture: false }
    }
}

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

/// A model that is ready to run.
pub enum Predictor {
    /// It has a network.
    Network(Box<PictureNetwork>),
    /// See [`SaliencyModel::FrequencyTuned`].
    FrequencyTuned,
    /// See [`SaliencyModel::Centre`].
    Centre,
}

impl Predictor {
    /// Loads its network, if it has one.
    pub fn new(model: &SaliencyModel, library: Library) -> anyhow::Result<Self> {
        let network = match model {
            SaliencyModel::Shipped => library.shipped("saliency")?,
            SaliencyModel::Network(path) => library.own(path)?,
            SaliencyModel::FrequencyTuned => return Ok(Self::FrequencyTuned),
            SaliencyModel::Centre => return Ok(Self::Centre),
        };
        Ok(Self::Network(PictureNetwork::new(network)?.into()))
    }

    /// Its network, if it has one.
    pub fn provenance(&self) -> Option<&Provenance> {
        if let Self::Network(network) = self { Some(&network.network.provenance) } else { None }
    }

    /// The map of a picture, at its size.
    pub fn predict(&mut self, picture: &DynamicImage) -> anyhow::Result<SaliencyMap> {
        let size_px = UVec2::new(picture.width(), picture.height());
        Ok(match self {
            Self::Network(network) => {
                let map = network.map(picture)?;
                anyhow::ensure!(
                    map.iter().all(|level| (-0.01..=1.01).contains(level)),
                    "{} gives saliencies outside 0 to 1",
                    network.network.provenance.name
                );
                let levels =
                    ImageBuffer::<Luma<u16>, _>::from_fn(map.width(), map.height(), |x, y| {
                        Luma([(map[(x, y)].0[0] * 65535.0) as u16])
                    });
                resized(&levels.into(), size_px, SMOOTH)?.to_luma32f()
            }
            Self::FrequencyTuned => frequency_tuned(picture),
            Self::Centre => SaliencyMap::from_fn(size_px.x, size_px.y, |x, y| {
                let offset = (UVec2::new(x, y).as_vec2() + 0.5) / size_px.as_vec2() - 0.5;
                Luma([(offset.length_squared() / (-2.0 * 0.2 * 0.2)).exp()])
            }),
        })
    }
}

fn frequency_tuned(picture: &DynamicImage) -> SaliencyMap {
    // The paper's binomial filter of five taps has this standard deviation.
    let soft = image::imageops::blur(&picture.to_rgb8(), 1.0);
    let lab = |pixel: &image::Rgb<u8>| {
        Vec3::from(Lab::from_color(Srgb::from(pixel.0).into_linear::<f32>()).into_components())
    };
    let colours = Vec::from_iter(soft.pixels().map(lab));
    let mean = (colours.iter().map(|colour| colour.as_dvec3()).sum::<glam::DVec3>()
        / colours.len() as f64)
        .as_vec3();
    SaliencyMap::from_raw(
        soft.width(),
        soft.height(),
        colours.iter().map(|colour| colour.distance(mean) / WIDEST_LAB).collect(),
    )
    .expect("it has this size")
}

impl Saliency {
    pub(crate) fn validate(&self) -> Result<(), String> {
        require_within("floor", self.floor.into(), 0.0..=0.99)?;
        require_within("ceiling", self.ceiling.into(), f64::from(self.floor + 0.005)..=1.0)
    }

    /// The drawing of a crop. The gain is fixed, so a dull view stays dim.
    pub fn draw(
        &self,
        predictor: &mut Predictor,
        crop: &DynamicImage,
    ) -> anyhow::Result<GrayImage> {
        let gain = if matches!(predictor, Predictor::FrequencyTuned) {
            WIDEST_LAB / WHITE_LAB
        } else {
            1.0
        };
        let mut drawing = if self.keeps_texture {
            crop.to_luma8()
        } else {
            GrayImage::from_pixel(crop.width(), crop.height(), Luma([u8::MAX]))
        };
        for (level, saliency) in drawing.iter_mut().zip(predictor.predict(crop)?.iter()) {
            *level = (f32::from(*level)
                * ((gain * saliency - self.floor) / (self.ceiling - self.floor)).min(1.0)
                + 0.5) as u8;
        }
        Ok(drawing)
    }
}

#[test]
fn a_red_spot_on_grey_is_as_salient_as_the_two_colours_are_apart() {
    let picture = image::RgbImage::from_fn(400, 400, |x, y| {
        if x < 10 && y < 10 { [255, 0, 0] } else { [119; 3] }.into()
    });
    let map = frequency_tuned(&picture.into());
    // sRGB's red is (53.2, 80.1, 67.2) in Lab, and this grey (50, 0, 0).
    assert!((map[(4, 4)].0[0] * WIDEST_LAB - 104.6).abs() < 0.5 && map[(200, 200)].0[0] < 0.001);
}
