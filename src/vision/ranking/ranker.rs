//! The network that scores objects.

use glam::{UVec2, Vec2};
use image::{DynamicImage, RgbaImage};

use super::features::{FEATURES, Features};
use crate::frame::{Outline, Rect};
use crate::inference::{InferenceError, Library, Network, Provenance, Tensor, add_planes};
use crate::vision::error::VisionError;

/// The side of the pictures that the paper's ranker takes.
const PICTURE_PX: u32 = 224;

/// A network that takes each object's features. The paper's also takes the whole picture, and the
/// part of it in each object's box.
pub(in crate::vision) struct Ranker {
    network: Network,
}

impl Ranker {
    /// Loads the researcher's own ranker or else the shipped one, and tries it on two objects.
    pub fn new(own_path: Option<&str>, library: Library) -> Result<Self, VisionError> {
        let network = match own_path {
            Some(path) => library.own(path)?,
            None => library.shipped("ranker")?,
        };
        if !matches!(network.input_count(), 1 | 3) {
            return Err(VisionError::RankerInputs { network: network.provenance.name });
        }
        let mut ranker = Self { network };
        let object = Outline::of_box(String::new(), Rect { min: Vec2::ZERO, max: Vec2::ONE });
        ranker.scores(&[&object; 2], &[Features::default(); 2], &RgbaImage::new(1, 1))?;
        Ok(ranker)
    }

    pub fn provenance(&self) -> &Provenance {
        &self.network.provenance
    }

    /// A score for each object. The higher it is, the more the object matters.
    pub fn scores(
        &mut self,
        objects: &[&Outline],
        features: &[Features],
        picture: &RgbaImage,
    ) -> Result<Vec<f32>, InferenceError> {
        let input_count = self.network.input_count();
        let mut picture_planes = Vec::new();
        let mut object_planes = Vec::new();
        if input_count > 1 {
            let picture = DynamicImage::from(picture.clone());
            let input_px = UVec2::splat(PICTURE_PX);
            add_planes(&picture, input_px, &mut picture_planes)?;
            for object in objects {
                add_planes(&part_in_box(&picture, object), input_px, &mut object_planes)?;
            }
        }
        let count = objects.len();
        let side = PICTURE_PX as usize;
        let inputs: [(&[usize], &[f32]); 3] = [
            (&[count, FEATURES.len()], features.as_flattened()),
            (&[1, 3, side, side], &picture_planes),
            (&[count, 3, side, side], &object_planes),
        ];
        self.network.run_on(&inputs[..input_count], |outputs| match *outputs {
            [output] if output.values.len() == count => Ok(output.checked()?.to_vec()),
            _ => Err(Tensor::mismatch(outputs, "one score for each object")),
        })
    }
}

fn part_in_box(picture: &DynamicImage, object: &Outline) -> DynamicImage {
    let (columns, rows) = object.span(UVec2::new(picture.width(), picture.height()));
    picture.crop_imm(columns.start, rows.start, columns.len() as u32, rows.len() as u32)
}
