//! The objects that matter most in a context, brighter the higher they rank and the nearer they are.

mod context;
mod features;
mod synonyms;

use anyhow::ensure;
pub(crate) use context::keywords;
pub use context::{Context, Environment, Mode, Place, known_classes};
pub use features::{FEATURES, features};
use glam::UVec2;
use image::{DynamicImage, GrayImage, Luma};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use synonyms::known_class;

use super::view::near_pixel;
use super::{Crop, Detection, Edges, Perception, Sources};
use crate::files::require_within;
use crate::frame::{Class, DepthImage, Frame, Outline, Rect};
use crate::inference::{Library, Network, Tensor, add_planes};

/// The side of the pictures that the paper's ranker takes.
const PICTURE_PX: u32 = 224;

/// The masks of the highest-ranked objects, or the edges inside them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Priority {
    /// The brightness of each rank at the nearest depth. At the furthest it is half that.
    pub weights: Vec<f32>,
    /// If set, only these edges are shown, where they lie on a chosen object.
    pub edges: Option<Edges>,
    /// What the wearer is doing, and where.
    pub context: Context,
    /// An ONNX ranker in place of the shipped light one, by its path from the condition's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ranker: Option<String>,
    /// On a street, detections that score less are ignored.
    pub min_score: f32,
    /// What finds the objects and the ground on a street.
    pub sources: Sources,
}

impl Default for Priority {
    fn default() -> Self {
        Self {
            weights: vec![1.0, 0.75, 0.55, 0.4],
            edges: None,
            context: Context::default(),
            ranker: None,
            min_score: 0.45,
            sources: Sources::default(),
        }
    }
}

impl Priority {
    pub(crate) fn validate(&self) -> Result<(), String> {
        require_within("the number of weights", self.weights.len() as f64, 1.0..=100.0)?;
        self.weights
            .iter()
            .try_for_each(|&weight| require_within("a weight", weight.into(), 0.01..=1.0))?;
        require_within("min_score", self.min_score.into(), 0.01..=1.0)?;
        self.edges
            .iter()
            .try_for_each(Edges::validate)
            .and(self.context.validate())
            .and(self.sources.validate())
    }
}

/// The scene, ready to run.
pub struct Ranker {
    /// Its settings.
    pub settings: Priority,
    /// It takes the features, and perhaps the scene and each object's crop.
    pub network: Network,
}

impl Ranker {
    /// Loads the network, and tries it on two objects.
    pub fn new(settings: &Priority, library: Library) -> anyhow::Result<Self> {
        let network = settings
            .ranker
            .as_ref()
            .map_or_else(|| library.shipped("ranker"), |path| library.own(path))?;
        ensure!(
            matches!(network.input_count(), 1 | 3),
            "{} must take the features, or the features, the scene and the crops",
            network.provenance.name
        );
        let mut ranker = Self { settings: settings.clone(), network };
        let whole =
            Outline::of_box(String::new(), Rect { min: glam::Vec2::ZERO, max: glam::Vec2::ONE });
        ranker.scores(
            &[whole.clone(), whole],
            &[[0.0; FEATURES.len()]; 2],
            &image::RgbaImage::new(1, 1),
        )?;
        Ok(ranker)
    }

    fn scores(
        &mut self,
        objects: &[Outline],
        features: &[[f32; FEATURES.len()]],
        picture: &image::RgbaImage,
    ) -> anyhow::Result<Vec<f32>> {
        let (count, side) = (objects.len(), PICTURE_PX as usize);
        let (mut scene, mut crops) = (Vec::new(), Vec::new());
        if self.network.input_count() > 1 {
            let picture = DynamicImage::from(picture.clone());
            add_planes(&picture, UVec2::splat(PICTURE_PX), &mut scene)?;
            for object in objects {
                let (columns, rows) = object.span(UVec2::new(picture.width(), picture.height()));
                add_planes(
                    &picture.crop_imm(
                        columns.start,
                        rows.start,
                        columns.len() as u32,
                        rows.len() as u32,
                    ),
                    UVec2::splat(PICTURE_PX),
                    &mut crops,
                )?;
            }
        }
        let inputs: [(&[usize], &[f32]); 3] = [
            (&[count, FEATURES.len()], features.as_flattened()),
            (&[1, 3, side, side], &scene),
            (&[count, 3, side, side], &crops),
        ];
        Ok(self.network.run_on(
            &inputs[..self.network.input_count()],
            |outputs| match *outputs {
                [output] if output.values.len() == count => Ok(output.checked()?.to_vec()),
                _ => Err(Tensor::mismatch(outputs, "one score for each object")),
            },
        )?)
    }

    /// The boxes of the chosen objects, best first, and the drawing of the crop. Only objects that
    /// reach into the crop compete.
    pub fn draw(
        &mut self,
        objects: &[Outline],
        frame: &Frame,
        depth_m: &DepthImage,
        crop: &Crop,
    ) -> anyhow::Result<(Vec<Rect>, GrayImage)> {
        let size_px = frame.intrinsics.size_px;
        let in_crop = |at_px: UVec2| {
            at_px.checked_sub(crop.origin_px).filter(|at_px| at_px.cmplt(crop.size_px).all())
        };
        let objects = Vec::from_iter(
            objects
                .iter()
                .filter(|object| object.pixels(size_px).any(|at_px| in_crop(at_px).is_some()))
                .cloned(),
        );
        let (mut chosen, mut drawing) =
            (Vec::new(), GrayImage::new(crop.size_px.x, crop.size_px.y));
        if objects.is_empty() {
            return Ok((chosen, drawing));
        }
        let features = features(&objects, depth_m, &self.settings.context);
        let (scores, mut order) =
            (self.scores(&objects, &features, &frame.colour)?, Vec::from_iter(0..objects.len()));
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        // Left to the ranker, a quarter of search targets would not come first.
        order.sort_by_key(|&index| !self.settings.context.is_target(&objects[index].class));
        for (index, weight) in order.into_iter().zip(&self.settings.weights) {
            let level = (255.0 * weight * (0.5 + 0.5 * features[index][features::DEPTH_MEAN]))
                .round() as u8;
            for at_px in objects[index].pixels(size_px).filter_map(in_crop) {
                drawing[(at_px.x, at_px.y)].0[0] = level.max(drawing[(at_px.x, at_px.y)].0[0]);
            }
            let Rect { min, max } = objects[index].rect;
            chosen.push(Rect { min: min * size_px.as_vec2(), max: max * size_px.as_vec2() });
        }
        if let Some(edges) = &self.settings.edges {
            drawing
                .iter_mut()
                .zip(edges.draw(frame, crop).iter())
                .for_each(|(level, &edge)| *level = if *level > 0 { edge } else { 0 });
        }
        Ok((chosen, drawing))
    }
}

/// The obstacles of a street. Each one's mask is what its box holds above the ground at about its distance.
pub fn outlines(seen: &Perception, depth_m: &DepthImage) -> Vec<Outline> {
    let size_px = UVec2::from(depth_m.dimensions());
    let outline = |found: &Detection| {
        let (distance_m, _) = near_pixel(&found.rect, depth_m, seen)?;
        let reach_m = if matches!(found.class, Class::Car | Class::BusStation) { 4.0 } else { 0.7 };
        let rect = Rect {
            min: found.rect.min / size_px.as_vec2(),
            max: found.rect.max / size_px.as_vec2(),
        };
        let mut outline = Outline::of_box(found.class.name().into(), rect);
        let (columns, rows) = outline.span(size_px);
        outline.mask = GrayImage::from_fn(columns.len() as u32, rows.len() as u32, |x, y| {
            let at = (columns.start + x, rows.start + y);
            Luma([u8::from(
                seen.walkable[at].0 == [0]
                    && (-reach_m / 2.0..reach_m).contains(&(depth_m[at].0[0] - distance_m)),
            )])
        });
        Some(outline)
    };
    seen.detections.iter().filter(|found| found.class.is_obstacle()).filter_map(outline).collect()
}

#[cfg(test)]
mod tests;
