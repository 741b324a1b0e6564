//! A COCO file of instances, as COCO itself, CVAT, Roboflow and Label Studio write it.

use std::str::FromStr;

use glam::UVec2;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

#[derive(Deserialize)]
pub(super) struct Listing {
    pub images: Vec<Image>,
    pub annotations: Vec<Annotation>,
    pub categories: Vec<Category>,
}

#[derive(Deserialize)]
pub(super) struct Image {
    pub id: Number<u64>,
    pub file_name: String,
    width: Option<Number<u32>>,
    height: Option<Number<u32>>,
}

#[derive(Deserialize)]
pub(super) struct Category {
    pub id: Number<u64>,
    pub name: String,
    pub supercategory: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Annotation {
    pub id: Number<u64>,
    pub image_id: Number<u64>,
    pub category_id: Number<u64>,
    /// Left, top, width and height, in pixels.
    pub bbox: [Number<f32>; 4],
    pub segmentation: Option<Segmentation>,
    /// Tools write this flag as a number or as a truth value.
    #[serde(default)]
    iscrowd: Value,
    /// CVAT adds attributes to every annotation. They are no part of COCO's own format.
    attributes: Option<Value>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a segmentation must be polygons, or run lengths under \"counts\"")]
pub(super) enum Segmentation {
    Polygons(Vec<Vec<f32>>),
    Polygon(Vec<f32>),
    /// The size is the height and then the width.
    Runs {
        size: [u32; 2],
        counts: Vec<u64>,
    },
    PackedRuns {
        size: [u32; 2],
        counts: String,
    },
    Empty(Nothing),
}

/// `{}`, which some tools write for a box without a mask.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Nothing {}

/// A number, which may stand in quotation marks.
#[derive(Clone, Copy)]
pub(super) struct Number<T>(pub T);

impl<'de, T: Deserialize<'de> + FromStr> Deserialize<'de> for Number<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => text
                .parse()
                .map(Self)
                .map_err(|_| Error::custom(format!("found {text:?}, expected a number"))),
            bare => T::deserialize(bare).map(Self).map_err(Error::custom),
        }
    }
}

impl Image {
    /// The picture's size, if the tool knew it. Label Studio writes null for an unknown one, and CVAT 0.
    pub fn size_px(&self) -> Option<UVec2> {
        let size_px = UVec2::new(self.width?.0, self.height?.0);
        (size_px.min_element() > 0).then_some(size_px)
    }
}

impl Annotation {
    /// Whether the annotation is a region of many objects. CVAT sets `iscrowd` on every object that was painted
    /// as a mask, so there the flag says nothing.
    pub fn is_crowd(&self) -> bool {
        let is_flagged = self.iscrowd == 1 || self.iscrowd == "1" || self.iscrowd == true;
        let has_runs = matches!(
            self.segmentation,
            Some(Segmentation::Runs { .. } | Segmentation::PackedRuns { .. })
        );
        is_flagged && !(has_runs && self.attributes.is_some())
    }

    /// How far CVAT's box is turned about its centre, clockwise. Its `bbox` is the box before that.
    pub fn rotation_deg(&self) -> f32 {
        let rotation = self.attributes.as_ref().and_then(|all| all["rotation"].as_f64());
        rotation.unwrap_or(0.0) as f32
    }
}
