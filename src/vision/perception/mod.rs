//! Finding the objects and the walkable ground, from whichever sources a condition names.

mod outline;
mod segmentation;
mod street;
mod truth;
mod yolo;

use anyhow::Context;
use glam::UVec2;
use image::GrayImage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::segmentation::{Segmentation, Segmenter};
use self::street::StreetNetwork;
use self::truth::Errors;
use self::yolo::{Yolo, YoloDetector};
use crate::frame::{Class, Frame, Rect};
use crate::inference::{Library, Provenance};

/// One object in a picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Detection {
    /// What it is.
    pub class: Class,
    /// The network's confidence, from 0 to 1.
    pub score: f32,
    /// The box around its visible pixels.
    pub rect: Rect,
}

/// What was found in one frame.
#[derive(Debug, Clone)]
pub struct Perception {
    /// The objects, the most certain first.
    pub detections: Vec<Detection>,
    /// 255 where the ground can be walked on, at the picture's size.
    pub walkable: GrayImage,
}

/// Where a scene's knowledge of the street comes from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Sources {
    /// What finds the objects.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub objects: ObjectSource,
    /// What finds the walkable ground.
    #[serde(deserialize_with = "crate::files::keyword")]
    pub ground: GroundSource,
    /// Your own training of the street network, in place of the shipped one: an ONNX file, by its
    /// path from the condition's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub street_model: Option<String>,
}

/// What finds the objects.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ObjectSource {
    /// The shipped network.
    #[default]
    Street,
    /// Your own detector, as Ultralytics exports it.
    Yolo(Yolo),
    /// The renderer's own labels, with errors at set rates.
    Truth(Errors),
}

/// What finds the walkable ground.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum GroundSource {
    /// The shipped network.
    #[default]
    Street,
    /// Your own network.
    Segmentation(Segmentation),
    /// The renderer's own labels.
    Truth,
}

impl Sources {
    fn needs_street(&self) -> bool {
        self.objects == ObjectSource::Street || self.ground == GroundSource::Street
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        if self.street_model.is_some() && !self.needs_street() {
            return Err(
                "street_model has no effect, since no source is \"street\"; unset it".into()
            );
        }
        match &self.objects {
            ObjectSource::Street => Ok(()),
            ObjectSource::Yolo(yolo) => yolo.validate(),
            ObjectSource::Truth(errors) => errors.validate(),
        }
    }

    /// Whether frames must carry the truth.
    pub fn needs_truth(&self) -> bool {
        matches!(self.objects, ObjectSource::Truth(_)) || self.ground == GroundSource::Truth
    }

    /// The researcher's files that it names.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        let detector =
            if let ObjectSource::Yolo(yolo) = &self.objects { Some(&yolo.model) } else { None };
        let segmenter = if let GroundSource::Segmentation(own) = &self.ground {
            Some(&own.model)
        } else {
            None
        };
        detector.into_iter().chain(segmenter).chain(&self.street_model)
    }
}

enum Objects {
    Street,
    Yolo(Box<YoloDetector>),
    Truth(Errors, u64),
}

enum Ground {
    Street,
    Segmenter(Box<Segmenter>),
    Truth,
}

/// Sources that are ready to run.
pub struct Perceiver {
    street: Option<StreetNetwork>,
    objects: Objects,
    ground: Ground,
}

impl Perceiver {
    /// Loads the networks. The seed decides the truth's errors.
    pub fn new(sources: &Sources, library: Library, seed: u64) -> anyhow::Result<Self> {
        let objects = match &sources.objects {
            ObjectSource::Street => Objects::Street,
            ObjectSource::Yolo(yolo) => Objects::Yolo(YoloDetector::new(yolo, library)?.into()),
            ObjectSource::Truth(errors) => Objects::Truth(errors.clone(), seed),
        };
        let ground = match &sources.ground {
            GroundSource::Street => Ground::Street,
            GroundSource::Segmentation(own) => {
                Ground::Segmenter(Segmenter::new(own, library)?.into())
            }
            GroundSource::Truth => Ground::Truth,
        };
        let load = || {
            sources
                .street_model
                .as_ref()
                .map_or_else(|| library.shipped("street"), |path| library.own(path))
        };
        Ok(Self {
            street: sources.needs_street().then(load).transpose()?.map(StreetNetwork::new),
            objects,
            ground,
        })
    }

    /// The networks that it runs.
    pub fn networks(&self) -> impl Iterator<Item = &Provenance> {
        let detector = if let Objects::Yolo(yolo) = &self.objects {
            Some(&yolo.network.network)
        } else {
            None
        };
        let segmenter = if let Ground::Segmenter(own) = &self.ground {
            Some(&own.network.network)
        } else {
            None
        };
        let street = self.street.iter().map(|street| &street.network);
        street.chain(detector).chain(segmenter).map(|network| &network.provenance)
    }

    /// Finds the walkable ground, and the objects that score at least `min_score`.
    pub fn perceive(&mut self, frame: &Frame, min_score: f32) -> anyhow::Result<Perception> {
        let truth = || {
            frame.truth.as_ref().context("the source \"truth\" needs frames of a rendered street")
        };
        let mut seen = match &mut self.street {
            Some(street) => {
                let depth_m = frame
                    .depth_m
                    .as_ref()
                    .context("the street network needs a frame with depth")?;
                street.perceive(&frame.colour, depth_m, min_score)?
            }
            None => Perception { detections: Vec::new(), walkable: GrayImage::default() },
        };
        match &mut self.objects {
            Objects::Street => {}
            Objects::Yolo(yolo) => seen.detections = yolo.detect(&frame.colour, min_score)?,
            Objects::Truth(errors, seed) => {
                seen.detections = errors.apply(truth()?, frame.stamp, *seed)
            }
        }
        match &mut self.ground {
            Ground::Street => {}
            Ground::Segmenter(own) => seen.walkable = own.walkable(&frame.colour)?,
            Ground::Truth => seen.walkable = truth()?.walkable.clone(),
        }
        Ok(seen)
    }
}

/// A picture of `to_px` from the rows of a network's mask.
fn mask(is_set: impl Iterator<Item = bool>, from_px: UVec2, to_px: UVec2) -> GrayImage {
    let levels = Vec::from_iter(is_set.map(|is_set| if is_set { u8::MAX } else { 0 }));
    GrayImage::from_raw(to_px.x, to_px.y, nearest(&levels, from_px, to_px))
        .expect("it has this size")
}

/// Resizes without blending, which would invent surfaces between near and far.
pub fn nearest<T: Copy>(pixels: &[T], from_px: UVec2, to_px: UVec2) -> Vec<T> {
    let sources = |from: u32, to: u32| {
        (0..to as usize).map(move |at| (2 * at + 1) * from as usize / (2 * to as usize))
    };
    let columns: Vec<_> = sources(from_px.x, to_px.x).collect();
    let mut resized = Vec::with_capacity(columns.len() * to_px.y as usize);
    for y in sources(from_px.y, to_px.y) {
        let row = &pixels[y * from_px.x as usize..];
        resized.extend(columns.iter().map(|&x| row[x]));
    }
    resized
}
