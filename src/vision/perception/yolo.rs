//! A researcher's own detector, in the layouts that Ultralytics exports.

use std::collections::BTreeMap;

use anyhow::{Context, ensure};
use fast_image_resize::{FilterType, ResizeAlg};
use glam::{UVec2, Vec2, vec2};
use image::{Rgba, RgbaImage};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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
    size_px: UVec2,
}

struct Decoder {
    classes: BTreeMap<usize, Class>,
    /// How many classes the file names, if it does.
    count: Option<usize>,
    iou: f32,
}

impl YoloDetector {
    pub fn new(settings: &Yolo, library: Library) -> anyhow::Result<Self> {
        let network = PictureNetwork::new(library.own(&settings.model)?)?;
        let names = network
            .network
            .metadata("names")
            .map(|listing| class_names(&listing))
            .unwrap_or_default();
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
        let classes = settings
            .classes
            .iter()
            .map(|(key, &class)| anyhow::Ok((number(key)?, class)))
            .try_collect()?;
        let decoder = Decoder {
            classes,
            count: Some(names.len()).filter(|&count| count > 0),
            iou: settings.iou,
        };
        Ok(Self { size_px: network.size_px(UVec2::splat(settings.size_px)), network, decoder })
    }

    pub fn detect(&mut self, colour: &RgbaImage, min_score: f32) -> anyhow::Result<Vec<Detection>> {
        let picture_px = UVec2::from(colour.dimensions()).as_vec2();
        let inner_px = (picture_px * (self.size_px.as_vec2() / picture_px).min_element())
            .round()
            .as_uvec2()
            .max(UVec2::ONE);
        let margin_px = (self.size_px - inner_px) / 2;
        let inner = resized(
            &colour.clone().into(),
            inner_px,
            ResizeAlg::Interpolation(FilterType::Bilinear),
        )?;
        let mut letterbox = RgbaImage::from_pixel(self.size_px.x, self.size_px.y, PADDING);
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

/// Ultralytics notes them as Python prints a dictionary: `{0: 'person', 1: "driver's cab"}`.
fn class_names(listing: &str) -> Vec<String> {
    let mut rest = listing.trim().trim_end_matches('}').strip_prefix("{0: ");
    let names = (1..).map_while(|next| {
        let text = rest?;
        let (name, after) = text
            .split_once(&format!(", {next}: "))
            .map_or((text, None), |(name, after)| (name, Some(after)));
        rest = after;
        Some(name.trim_matches(['\'', '"']).to_owned())
    });
    names.collect()
}

impl Decoder {
    fn decode(&self, outputs: &[Tensor], min_score: f32) -> anyhow::Result<Vec<Detection>> {
        let fewest = self.classes.keys().max().map_or(1, |last| last.saturating_add(1));
        let fits = |classes: i64| {
            self.count.map_or(classes as usize >= fewest, |count| classes as usize == count)
        };
        let found = |number: usize, score: f32, rect| {
            Some(Detection {
                class: *self.classes.get(&number).filter(|_| score >= min_score)?,
                score,
                rect,
            })
        };
        let mut boxes = match *outputs {
            [output @ Tensor { shape: &[1, _, 6], .. }] => {
                let rows = output.checked()?.as_chunks().0;
                ensure!(
                    rows.iter().all(|row: &[f32; 6]| row[5].fract() == 0.0),
                    "its last column is not a class's number, as it is end to end"
                );
                let read = |&[left, top, right, bottom, score, number]: &[f32; 6]| {
                    found(
                        number as usize,
                        score,
                        Rect { min: vec2(left, top), max: vec2(right, bottom) },
                    )
                };
                rows.iter().filter_map(read).collect_vec()
            }
            [output @ Tensor { shape: &[1, rows @ (5..), anchors @ (1..)], .. }]
                if fits(rows - 4) && (self.count.is_some() || rows < anchors) =>
            {
                let rows = output.checked()?.chunks_exact(anchors as usize).collect_vec();
                let read = |at: usize| {
                    let (number, score) = rows[4..]
                        .iter()
                        .map(|row| row[at])
                        .enumerate()
                        .rev()
                        .max_by(|a, b| a.1.total_cmp(&b.1))?;
                    found(
                        number,
                        score,
                        Rect::around(
                            vec2(rows[0][at], rows[1][at]),
                            vec2(rows[2][at], rows[3][at]),
                        ),
                    )
                };
                (0..anchors as usize).filter_map(read).collect_vec()
            }
            _ => {
                let classes =
                    self.count.map_or(format!("4 + at least {fewest} classes"), |count| {
                        (4 + count).to_string()
                    });
                return Err(Tensor::mismatch(
                    outputs,
                    &format!(
                        "[1, {classes}, boxes] as from YOLOv8 and YOLO11, or [1, boxes, 6] end to end"
                    ),
                ));
            }
        };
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
mod tests {
    use super::*;

    #[test]
    fn names_may_hold_commas_and_quotes() {
        assert_eq!(
            class_names("{0: 'person', 1: \"bin, driver's\", 2: 'car'}"),
            ["person", "bin, driver's", "car"]
        );
    }

    #[test]
    fn both_layouts_give_the_same_boxes() {
        let decoder = Decoder { classes: [(1, Class::Car)].into(), count: Some(2), iou: 0.7 };
        let decode =
            |shape: &[i64], values: &[f32]| decoder.decode(&[Tensor { shape, values }], 0.5);
        // A car, its weaker twin, and something of the class that is not mapped.
        let columns =
            [[30.0, 31.0, 80.0], [20.0; 3], [40.0; 3], [10.0; 3], [0.1, 0.1, 0.9], [0.8, 0.7, 0.6]];
        let car = Detection {
            class: Class::Car,
            score: 0.8,
            rect: Rect { min: vec2(10.0, 15.0), max: vec2(50.0, 25.0) },
        };
        assert_eq!(decode(&[1, 6, 3], columns.as_flattened()).unwrap(), [car]);
        let rows = [[10.0, 15.0, 50.0, 25.0, 0.8, 1.0], [60.0, 15.0, 100.0, 25.0, 0.9, 0.0]];
        assert_eq!(decode(&[1, 2, 6], rows.as_flattened()).unwrap(), [car]);
        let error = decode(&[1, 9, 2], columns.as_flattened()).unwrap_err().to_string();
        assert!(error.starts_with("it gives [1, 9, 2]; expected [1, 6, boxes]"), "{error}");
    }
}
