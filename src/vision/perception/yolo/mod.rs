//! A researcher's own detector, in the layouts that Ultralytics exports.

mod layout;
mod notes;

use std::collections::BTreeMap;

use fast_image_resize::{FilterType, ResizeAlg};
use garde::Validate;
use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::layout::{Head, LayoutError};
use self::notes::Notes;
use super::detection::Detection;
use crate::files::suggestion;
use crate::frame::{Class, Rect};
use crate::inference::{InferenceError, Library, PictureNetwork, Tensor, resized};
use crate::vision::error::VisionError;

/// The grey with which Ultralytics pads a picture.
const PADDING: Rgba<u8> = Rgba([114, 114, 114, 255]);
/// Ultralytics keeps this many boxes too.
const MAX_DETECTIONS: usize = 300;

/// A YOLOv8 or YOLO11 detector, or one whose output is end to end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub struct Yolo {
    /// The ONNX file, by its path from the condition's folder.
    pub model: String,
    /// Takes the detector's classes, by name or number, to phosnav's. Classes that are not listed are
    /// ignored.
    #[garde(length(min = 1, max = 100_000))]
    pub classes: BTreeMap<String, Class>,
    /// Boxes of one class that overlap by more than this are one object.
    #[serde(default = "Yolo::default_iou")]
    #[garde(range(min = 0.0, max = 1.0))]
    pub iou: f32,
    /// The side of the detector's input, if the file leaves that open.
    #[serde(default = "Yolo::default_size_px")]
    #[garde(range(min = 32, max = 4096))]
    pub size_px: u32,
}

impl Yolo {
    fn default_iou() -> f32 {
        0.7
    }

    fn default_size_px() -> u32 {
        640
    }

    /// The number of the class that a key of `classes` means, in a detector with these `names`.
    fn class_number(&self, key: &str, names: &[String]) -> Result<usize, VisionError> {
        let by_name = names.iter().position(|name| name.eq_ignore_ascii_case(key));
        let by_number = key.parse().ok().filter(|&number| names.is_empty() || number < names.len());
        by_name.or(by_number).ok_or_else(|| VisionError::UnknownClass {
            network: self.model.clone(),
            class: key.into(),
            count: names.len(),
            hint: suggestion(key, names.iter().map(String::as_str)),
        })
    }
}

/// A detector, ready to run.
pub(super) struct YoloDetector {
    pub network: PictureNetwork,
    decoder: Decoder,
}

/// Turns a detector's outputs into detections, in the pixels of its input.
struct Decoder {
    head: Head,
    classes: BTreeMap<usize, Class>,
    iou: f32,
}

impl YoloDetector {
    pub fn new(settings: &Yolo, library: Library) -> Result<Self, VisionError> {
        let network = PictureNetwork::new(library.own(&settings.model)?)?;
        let notes = Notes::read(&settings.model, |key| network.network.metadata(key))?;
        let mut classes = BTreeMap::new();
        for (key, &class) in &settings.classes {
            classes.insert(settings.class_number(key, &notes.names)?, class);
        }
        let head = Head {
            notes,
            fewest_classes: classes.keys().max().map_or(1, |last| last.saturating_add(1)),
            input_px: network.size_px(UVec2::splat(settings.size_px)),
        };
        Ok(Self { network, decoder: Decoder { head, classes, iou: settings.iou } })
    }

    pub fn detect(
        &mut self,
        colour: &RgbaImage,
        min_score: f32,
    ) -> Result<Vec<Detection>, InferenceError> {
        let picture_px = UVec2::from(colour.dimensions()).as_vec2();
        let input_px = self.decoder.head.input_px;
        let inner_px = self.inner_px(picture_px);
        let margin_px = (input_px - inner_px) / 2;
        let method = ResizeAlg::Interpolation(FilterType::Bilinear);
        let inner = resized(&colour.clone().into(), inner_px, method)?.into_rgba8();
        let mut letterbox = RgbaImage::from_pixel(input_px.x, input_px.y, PADDING);
        image::imageops::replace(&mut letterbox, &inner, margin_px.x.into(), margin_px.y.into());

        let mut detections = self
            .network
            .run(&letterbox.into(), |outputs| self.decoder.decode(outputs, min_score))?;

        let in_picture =
            |at_px: Vec2| (at_px - margin_px.as_vec2()) * picture_px / inner_px.as_vec2();
        let picture = Rect { min: Vec2::ZERO, max: picture_px };
        for Detection { rect, .. } in &mut detections {
            *rect = Rect { min: in_picture(rect.min), max: in_picture(rect.max) }.overlap(&picture);
        }
        detections.retain(|found| found.rect.area() > 0.0);
        Ok(detections)
    }

    /// The size of a picture inside the input. Ultralytics stretches it for an RT-DETR, and pads it
    /// for the others.
    fn inner_px(&self, picture_px: Vec2) -> UVec2 {
        let head = &self.decoder.head;
        if head.notes.is_rt_detr {
            return head.input_px;
        }
        let scale = (head.input_px.as_vec2() / picture_px).min_element();
        (picture_px * scale).round().as_uvec2().max(UVec2::ONE)
    }
}

impl Decoder {
    fn decode(&self, outputs: &[Tensor], min_score: f32) -> Result<Vec<Detection>, LayoutError> {
        let mut boxes = Vec::new();
        for candidate in self.head.candidates(outputs, min_score)? {
            if let Some(&class) = self.classes.get(&candidate.class_number) {
                boxes.push(Detection { class, score: candidate.score, rect: candidate.rect });
            }
        }
        // An end-to-end output can have twins too, since two of its classes may be one of ours.
        boxes.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut kept: Vec<Detection> = Vec::new();
        for found in boxes {
            let is_apart = |other: &Detection| {
                other.class != found.class || other.rect.iou(&found.rect) <= self.iou
            };
            if kept.len() < MAX_DETECTIONS && kept.iter().all(is_apart) {
                kept.push(found);
            }
        }
        Ok(kept)
    }
}

#[cfg(test)]
mod tests;
