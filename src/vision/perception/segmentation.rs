//! A researcher's own network for the walkable ground.

use glam::UVec2;
use image::{GrayImage, RgbaImage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::inference::{Library, PictureNetwork, Tensor};

/// The mean and standard deviation of red, green and blue in ImageNet, as torchvision has them.
const IMAGENET: [[f32; 2]; 3] = [[0.485, 0.229], [0.456, 0.224], [0.406, 0.225]];

/// A network from the camera's picture to [1, channels, height, width]. Further outputs are ignored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Segmentation {
    /// The ONNX file, by its path from the condition's folder.
    pub model: String,
    /// The input that it was trained on. A wrong guess would go unnoticed, so there is no default.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub input: Levels,
    /// Where its output means walkable.
    pub walkable: Walkable,
}

/// How a picture's levels are given to a network.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Levels {
    /// From 0 to 1.
    Unit,
    /// Less ImageNet's mean, over its standard deviation.
    Imagenet,
}

/// Where an output means walkable.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Walkable {
    /// Where the largest of its channels is one of these, counted from 0.
    Channels(Vec<usize>),
    /// Where its one channel is above this: 0 for logits, 0.5 for probabilities.
    Above(f32),
}

pub(super) struct Segmenter {
    pub network: PictureNetwork,
    rule: Walkable,
}

impl Segmenter {
    pub fn new(settings: &Segmentation, library: Library) -> anyhow::Result<Self> {
        let mut network = PictureNetwork::new(library.own(&settings.model)?)?;
        if settings.input == Levels::Imagenet {
            network.normal = IMAGENET;
        }
        anyhow::ensure!(
            settings.walkable != Walkable::Channels(Vec::new()),
            "walkable.channels is empty; list at least one"
        );
        Ok(Self { network, rule: settings.walkable.clone() })
    }

    pub fn walkable(&mut self, colour: &RgbaImage) -> anyhow::Result<GrayImage> {
        let fewest = match &self.rule {
            Walkable::Above(_) => None,
            Walkable::Channels(channels) => {
                channels.iter().map(|channel| channel.saturating_add(1).max(2)).max()
            }
        };
        let expected = format!(
            "[1, {}, height, width]",
            fewest.map_or("1".into(), |count| format!("{count} or more"))
        );
        let input_px = self.network.size_px(colour.dimensions().into());
        Ok(self.network.run(&colour.clone().into(), |outputs| {
            let [output @ Tensor { shape: &[1, channels, height @ (1..), width @ (1..)], .. }, ..] =
                *outputs
            else {
                return Err(Tensor::mismatch(outputs, &expected));
            };
            // TensorFlow's exports put the channels last.
            let has_input_shape = |rows: i64, columns: i64| {
                let ratio = (columns * i64::from(input_px.y)) as f64
                    / (rows * i64::from(input_px.x)) as f64;
                (0.8..1.25).contains(&ratio)
            };
            if has_input_shape(channels, height) && !has_input_shape(height, width) {
                return Err(Tensor::mismatch(outputs, &format!("{expected}, channels first")));
            }
            if fewest.map_or(channels != 1, |count| (channels as usize) < count) {
                return Err(Tensor::mismatch(outputs, &expected));
            }
            let (values, area) = (output.checked()?, (height * width) as usize);
            let is_walkable = |pixel: usize| match &self.rule {
                Walkable::Above(threshold) => values[pixel] > *threshold,
                Walkable::Channels(wanted) => {
                    // The first of equals wins, as in NumPy and PyTorch.
                    let best = (0..channels as usize).rev().max_by(|a, b| {
                        values[a * area + pixel].total_cmp(&values[b * area + pixel])
                    });
                    best.is_some_and(|best| wanted.contains(&best))
                }
            };
            Ok(super::mask(
                (0..area).map(is_walkable),
                UVec2::new(width as u32, height as u32),
                colour.dimensions().into(),
            ))
        })?)
    }
}
