//! The shipped network: boxes of the eight classes, and the walkable ground.

use std::borrow::Cow;

use glam::{UVec2, Vec2, vec2};
use image::RgbaImage;
use image::imageops::{FilterType, resize};

use super::outline::fit_to_depth;
use super::{Detection, Perception, mask, nearest};
use crate::frame::{Class, DepthImage, Rect};
use crate::inference::{Network, Tensor};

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

/// Cells that score this much help to place a box, whatever a box must score to be shown.
const VOTING_SCORE: f32 = 0.05;

/// The street network, ready to run.
pub(super) struct StreetNetwork {
    pub network: Network,
    input: Vec<f32>,
}

impl StreetNetwork {
    pub fn new(network: Network) -> Self {
        Self { network, input: vec![0.0; 4 * SIZE_PX * SIZE_PX] }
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
        let (colour, small_m) = match size_px == UVec2::splat(side) {
            true => (Cow::Borrowed(colour), Cow::Borrowed(depth_m.as_raw().as_slice())),
            false => (
                Cow::Owned(resize(colour, side, side, FilterType::Triangle)),
                Cow::Owned(nearest(depth_m, size_px, UVec2::splat(side))),
            ),
        };
        to_planes(&colour, &small_m, &mut self.input);
        Ok(self.network.run([1, 4, SIZE_PX, SIZE_PX], &self.input, |outputs| {
            let shapes = [(Class::ALL.len(), CELLS), (4, CELLS), (1, MASK_PX)]
                .map(|(planes, side)| [1, planes, side, side].map(|size| size as i64));
            if !outputs.iter().map(|output| output.shape).eq(&shapes) {
                return Err(Tensor::mismatch(outputs, &format!("{shapes:?}")));
            }
            let [scores, sides, ground] = [outputs[0], outputs[1], outputs[2]];
            let mut detections = merge(
                candidates(scores.checked()?, sides.checked()?, min_score.min(VOTING_SCORE)),
                min_score,
            );
            let scale = size_px.as_vec2() / SIZE_PX as f32;
            for Detection { class, rect, .. } in &mut detections {
                let fitted = fit_to_depth(rect, class.is_obstacle(), &small_m, SIZE_PX);
                *rect = Rect { min: fitted.min * scale, max: fitted.max * scale };
            }
            let is_walkable = ground.values.iter().map(|&logit| logit > 0.0);
            Ok(Perception {
                detections,
                walkable: mask(is_walkable, UVec2::splat(MASK_PX as u32), size_px),
            })
        })?)
    }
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

/// A box for each cell that scores enough.
fn candidates(scores: &[f32], sides: &[f32], min_score: f32) -> Vec<Candidate> {
    let picture = Rect { min: Vec2::ZERO, max: Vec2::splat(SIZE_PX as f32) };
    let detection = |(index, &score): (usize, &f32)| {
        let (class, cell) = (Class::ALL[index / (CELLS * CELLS)], index % (CELLS * CELLS));
        let centre = (vec2((cell % CELLS) as f32, (cell / CELLS) as f32) + 0.5) * STRIDE_PX as f32;
        let [left, top, right, bottom] =
            [0, 1, 2, 3].map(|side| sides[side * CELLS * CELLS + cell]);
        let rect = Rect { min: centre - vec2(left, top), max: centre + vec2(right, bottom) };
        Candidate {
            cell: Rect::around(centre, Vec2::splat(STRIDE_PX as f32)),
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
fn merge(mut candidates: Vec<Candidate>, min_score: f32) -> Vec<Detection> {
    candidates.sort_by(|a, b| b.found.score.total_cmp(&a.found.score));
    let mut objects = Vec::new();
    while let Some(&Candidate { found: best, .. }) =
        candidates.first().filter(|best| best.found.score >= min_score)
    {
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
        let merged = merge(
            vec![
                at(car, 50.0, 40.0),
                at(car, 51.0, 40.0),
                at(car, 60.0, 9.0),
                at(pole, 50.0, 9.0),
                at(car, 80.0, 40.0),
            ],
            0.5,
        );
        assert_eq!(Vec::from_iter(merged.iter().map(|found| found.class)), [car, pole, car]);
        assert!((50.3..50.5).contains(&merged[0].rect.centre().x), "{merged:?}");
    }
}
