//! A researcher's own detector, in the layouts that Ultralytics exports.

mod layout;
mod notes;

use std::collections::BTreeMap;

use anyhow::Context;
use fast_image_resize::{FilterType, ResizeAlg};
use glam::{UVec2, Vec2};
use image::{Rgba, RgbaImage};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::layout::Head;
use self::notes::Notes;
use super::Detection;
use crate::files::{require_within, suggestion};
use crate::frame::{Class, Rect};
use crate::inference::{Library, PictureNetwork, Tensor, resized};

/// The grey with which Ultralytics pads a picture.
const PADDING: Rgba<u8> = Rgba([114, 114, 114, 255]);
/// Ultralytics keeps this many boxes too.
const MAX_DETECTIONS: usize = 300;

/// A YOLOv8 or YOLO11 detector, or one whose output is end to end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Yolo {
    /// The ONNX file, by its path from the condition's folder.
    pub model: String,
    /// Takes its classes, by name or number, to ours. Those that are not listed are ignored.
    pub classes: BTreeMap<String, Class>,
    /// Boxes of one class that overlap by more than this are one object.
    #[serde(default = "Yolo::default_iou")]
    pub iou: f32,
    /// The side of its input, if the file leaves that open.
    #[serde(default = "Yolo::default_size_px")]
    pub size_px: u32,
}

impl Yolo {
    fn default_iou() -> f32 {
        0.7
    }

    fn default_size_px() -> u32 {
        640
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        require_within("the number of classes", self.classes.len() as f64, 1.0..=100_000.0)?;
        require_within("iou", self.iou.into(), 0.0..=1.0)?;
        require_within("size_px", self.size_px.into(), 32.0..=4096.0)
    }
}

pub(super) struct YoloDetector {
    pub network: PictureNetwork,
    decoder: Decoder,
}

struct Decoder {
    head: Head,
    classes: BTreeMap<usize, Class>,
    iou: f32,
}

impl YoloDetector {
    pub fn new(settings: &Yolo, library: Library) -> anyhow::Result<Self> {
        let network = PictureNetwork::new(library.own(&settings.model)?)?;
        let notes = Notes::read(|key| network.network.metadata(key))
            .with_context(|| format!("the network {}", settings.model))?;
        let names = &notes.names;
        let number = |key: &String| {
            let named = names.iter().position(|name| name.eq_ignore_ascii_case(key));
            named
                .or(key.parse().ok().filter(|&number| names.is_empty() || number < names.len()))
                .with_context(|| {
                    let hint = suggestion(key, names.iter().map(String::as_str));
                    format!(
                        "{} has no class {key:?}; it names {}, and numbers count from 0{hint}",
                        settings.model,
                        names.len()
                    )
                })
        };
        let classes: BTreeMap<usize, Class> = settings
            .classes
            .iter()
            .map(|(key, &class)| anyhow::Ok((number(key)?, class)))
            .try_collect()?;
        let head = Head {
            notes,
            fewest_classes: classes.keys().max().map_or(1, |last| last.saturating_add(1)),
            input_px: network.size_px(UVec2::splat(settings.size_px)),
        };
        Ok(Self { network, decoder: Decoder { head, classes, iou: settings.iou } })
    }

    pub fn detect(&mut self, colour: &RgbaImage, min_score: f32) -> anyhow::Result<Vec<Detection>> {
        let picture_px = UVec2::from(colour.dimensions()).as_vec2();
        let input_px = self.decoder.head.input_px;
        // Ultralytics stretches the picture for an RT-DETR, and pads it for the others.
        let inner_px = if self.decoder.head.notes.is_rt_detr {
            input_px
        } else {
            let scale = (input_px.as_vec2() / picture_px).min_element();
            (picture_px * scale).round().as_uvec2().max(UVec2::ONE)
        };
        let margin_px = (input_px - inner_px) / 2;
        let inner = resized(
            &colour.clone().into(),
            inner_px,
            ResizeAlg::Interpolation(FilterType::Bilinear),
        )?;
        let mut letterbox = RgbaImage::from_pixel(input_px.x, input_px.y, PADDING);
        image::imageops::replace(
            &mut letterbox,
            &inner.into_rgba8(),
            margin_px.x.into(),
            margin_px.y.into(),
        );
        let mut found = self
            .network
            .run(&letterbox.into(), |outputs| self.decoder.decode(outputs, min_score))?;
        for Detection { rect, .. } in &mut found {
            let [min, max] = [rect.min, rect.max]
                .map(|at_px| (at_px - margin_px.as_vec2()) * picture_px / inner_px.as_vec2());
            *rect = Rect { min, max }.overlap(&Rect { min: Vec2::ZERO, max: picture_px });
        }
        found.retain(|found| found.rect.area() > 0.0);
        Ok(found)
    }
}

impl Decoder {
    fn decode(&self, outputs: &[Tensor], min_score: f32) -> anyhow::Result<Vec<Detection>> {
        let mut boxes = Vec::new();
        for candidate in self.head.candidates(outputs, min_score)? {
            if let Some(&class) = self.classes.get(&candidate.class_number) {
                boxes.push(Detection { class, score: candidate.score, rect: candidate.rect });
            }
        }
        // End to end too, since two of its classes may be one of ours.
        boxes.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut kept: Vec<Detection> = Vec::new();
        for found in boxes {
            if kept.len() < MAX_DETECTIONS
                && kept.iter().all(|other| {
                    other.class != found.class || other.rect.iou(&found.rect) <= self.iou
                })
            {
                kept.push(found);
            }
        }
        Ok(kept)
    }
}

#[cfg(test)]
mod tests;
