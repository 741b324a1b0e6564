//! The shipped network: boxes of the eight classes, and the walkable ground.

use std::borrow::Cow;

use glam::{UVec2, Vec2, vec2};
use image::imageops::{FilterType, resize};
use image::{GrayImage, RgbaImage};

use crate::frame::{Class, DepthImage, Rect};
use crate::inference::{Network, Provenance};

// `models/street.md` describes the network's input and outputs.
const SIZE_PX: usize = 256;
const STRIDE_PX: usize = 8;
const CELLS: usize = SIZE_PX / STRIDE_PX;
const MASK_PX: usize = 128;
const NEAREST_M: f32 = 0.25;

/// Boxes of one class that overlap by more than this are one object.
const SAME_OBJECT_IOU: f32 = 0.4;
/// Those that overlap by more than this are one object whatever their class, and help to place it.
const VOTING_IOU: f32 = 0.6;
/// A cell inside another box of its class must score this much to count as a second object.
const SURE_SCORE: f32 = 0.7;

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

/// The street network, ready to run.
pub struct Detector {
    network: Network,
    input: Vec<f32>,
}

impl Detector {
    /// Loads the shipped network.
    pub fn shipped() -> anyhow::Result<Self> {
        let network = Network::load("street", include_bytes!("../../models/street.onnx"))?;
        Ok(Self { network, input: vec![0.0; 4 * SIZE_PX * SIZE_PX] })
    }

    /// What the network is and what runs it.
    pub fn provenance(&self) -> &Provenance {
        &self.network.provenance
    }

    /// Finds the walkable ground, and the objects that score at least `min_score`.
    pub fn perceive(
        &mut self,
        colour: &RgbaImage,
        depth_m: &DepthImage,
        min_score: f32,
    ) -> anyhow::Result<Perception> {
        let size_px = UVec2::from(colour.dimensions());
        anyhow::ensure!(size_px.min_element() > 0, "the picture is empty");
        anyhow::ensure!(
            depth_m.dimensions() == colour.dimensions(),
            "the picture and its depth differ in size"
        );
        let side = SIZE_PX as u32;
        let (colour, depth_m) = match size_px == UVec2::splat(side) {
            true => (Cow::Borrowed(colour), Cow::Borrowed(depth_m.as_raw().as_slice())),
            false => (
                Cow::Owned(resize(colour, side, side, FilterType::Triangle)),
                Cow::Owned(nearest(depth_m, size_px, UVec2::splat(side))),
            ),
        };
        to_planes(&colour, &depth_m, &mut self.input);
        let outputs = ["scores", "sides", "ground"];
        self.network.run(
            [1, 4, SIZE_PX, SIZE_PX],
            &self.input,
            outputs,
            |[scores, sides, ground]| {
                let mask: Vec<_> =
                    ground.iter().map(|&logit| if logit > 0.0 { u8::MAX } else { 0 }).collect();
                let mask = nearest(&mask, UVec2::splat(MASK_PX as u32), size_px);
                Perception {
                    detections: merge(candidates(scores, sides, min_score, size_px.as_vec2())),
                    walkable: GrayImage::from_raw(size_px.x, size_px.y, mask)
                        .expect("it has this size"),
                }
            },
        )
    }
}

/// Resizes without blending, which would invent surfaces between near and far.
fn nearest<T: Copy>(pixels: &[T], from_px: UVec2, to_px: UVec2) -> Vec<T> {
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

#[multiversion::multiversion(targets = "simd")]
fn to_planes(rgba: &[u8], depth_m: &[f32], planes: &mut [f32]) {
    let (colour, inverse_depth) = planes.split_at_mut(3 * depth_m.len());
    for (channel, plane) in colour.chunks_exact_mut(depth_m.len()).enumerate() {
        for (level, &pixel) in plane.iter_mut().zip(rgba.as_chunks().0) {
            *level = (u32::from_le_bytes(pixel) >> (8 * channel) & 0xff) as f32 * (1.0 / 255.0);
        }
    }
    for (inverse, depth_m) in inverse_depth.iter_mut().zip(depth_m) {
        *inverse = 1.0 / depth_m.max(NEAREST_M);
    }
}

/// One cell's guess at the object that shows in it.
#[derive(Clone, Copy)]
struct Candidate {
    cell: Rect,
    found: Detection,
}

/// A box for each cell that scores enough, in a picture of `size_px`.
fn candidates(scores: &[f32], sides: &[f32], min_score: f32, size_px: Vec2) -> Vec<Candidate> {
    let picture = Rect { min: Vec2::ZERO, max: size_px };
    let scale = size_px / SIZE_PX as f32;
    let detection = |(index, &score): (usize, &f32)| {
        let (class, cell) = (Class::ALL[index / (CELLS * CELLS)], index % (CELLS * CELLS));
        let centre = (vec2((cell % CELLS) as f32, (cell / CELLS) as f32) + 0.5) * STRIDE_PX as f32;
        let [left, top, right, bottom] =
            [0, 1, 2, 3].map(|side| sides[side * CELLS * CELLS + cell]);
        let rect = Rect {
            min: (centre - vec2(left, top)) * scale,
            max: (centre + vec2(right, bottom)) * scale,
        };
        Candidate {
            cell: Rect::around(centre * scale, STRIDE_PX as f32 * scale),
            found: Detection { class, score, rect: rect.overlap(&picture) },
        }
    };
    let is_best_class = |index: usize| {
        scores
            .iter()
            .skip(index % (CELLS * CELLS))
            .step_by(CELLS * CELLS)
            .all(|&other| other <= scores[index])
    };
    let likely = scores
        .iter()
        .enumerate()
        .filter(|&(index, &score)| score >= min_score && is_best_class(index));
    likely.map(detection).filter(|candidate| candidate.found.rect.area() > 0.0).collect()
}

/// One box for each object: the weighted mean of those that agree with its best one.
fn merge(mut candidates: Vec<Candidate>) -> Vec<Detection> {
    candidates.sort_by(|a, b| b.found.score.total_cmp(&a.found.score));
    let mut objects = Vec::new();
    while let Some(&Candidate { found: best, .. }) = candidates.first() {
        let (mut min, mut max, mut total) = (Vec2::ZERO, Vec2::ZERO, 0.0);
        candidates.retain(|Candidate { cell, found }| {
            let iou = found.rect.iou(&best.rect);
            if iou > VOTING_IOU {
                let weight = (found.score * iou).powi(4).max(f32::MIN_POSITIVE);
                (min, max, total) =
                    (min + weight * found.rect.min, max + weight * found.rect.max, total + weight);
                return false;
            }
            // A cell on a large object may box only a piece of it, which would use up one of the top k.
            let is_piece = cell.overlap(&best.rect).area() > 0.0 && found.score < SURE_SCORE;
            found.class != best.class || !(is_piece || iou > SAME_OBJECT_IOU)
        });
        objects.push(Detection { rect: Rect { min: min / total, max: max / total }, ..best });
    }
    objects
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twins_and_pieces_of_an_object_become_one_box_and_its_neighbours_stay() {
        let at = |class, x, side| {
            let [cell, rect] =
                [8.0, side].map(|side| Rect::around(vec2(x, 50.0), Vec2::splat(side)));
            Candidate { cell, found: Detection { class, score: 0.6, rect } }
        };
        let (car, pole) = (Class::Car, Class::Pole);
        let merged = merge(vec![
            at(car, 50.0, 40.0),
            at(car, 51.0, 40.0),
            at(car, 60.0, 9.0),
            at(pole, 50.0, 9.0),
            at(car, 80.0, 40.0),
        ]);
        assert_eq!(Vec::from_iter(merged.iter().map(|found| found.class)), [car, pole, car]);
        assert!((50.3..50.5).contains(&merged[0].rect.centre().x), "{merged:?}");
    }
}
