//! The boxes in a detector's output, in each layout that Ultralytics exports.
//!
//! | Model | First output | Each box |
//! |---|---|---|
//! | YOLOv8, YOLO11 | `[1, values, boxes]`, or transposed | centre and size in pixels, a score for each class |
//! | YOLOv5 | `[1, boxes, values]` | centre and size in pixels, objectness, a score for each class |
//! | End to end, or with NMS | `[1, boxes, 6]` | corners in pixels, score, class number |
//! | RT-DETR | `[1, boxes, 6]` | centre and size in shares, score, class number |
//! | Older RT-DETR | `[1, boxes, values]` | centre and size in shares, a score for each class |
//!
//! Segmentation and pose models add mask coefficients or keypoints after those.

use glam::{UVec2, Vec2, vec2};

use super::notes::Notes;
use crate::frame::Rect;
use crate::inference::{InferenceError, Tensor};

/// Scores may pass 0 or 1 by this much in a quantised network.
const SCORE_SLACK: f32 = 0.05;

/// Why a detector's output would be misread.
#[derive(Debug, thiserror::Error)]
pub(super) enum LayoutError {
    #[error(transparent)]
    Output(#[from] InferenceError),
    #[error("it gives the score {0}; expected scores from 0 to 1, as Ultralytics exports them")]
    Score(f32),
    #[error(
        "its boxes are in shares of the picture; expected pixels, unless its metadata has \
         head=RTDETRDecoder, as Ultralytics exports an RT-DETR"
    )]
    BoxesInShares,
    #[error("its sixth column holds {0}; expected a class's number, as it is end to end")]
    ClassNumber(f32),
}

/// One box of an output, in the pixels of the network's input.
pub(super) struct Candidate {
    pub class_number: usize,
    pub score: f32,
    pub rect: Rect,
}

/// What is known of a detector before it has run.
pub(super) struct Head {
    pub notes: Notes,
    /// The detector has at least so many classes, since the condition names the last of them.
    pub fewest_classes: usize,
    pub input_px: UVec2,
}

/// What follows a box's four numbers.
#[derive(Clone, Copy, PartialEq)]
enum Scores {
    /// One score, and the number of its class.
    Best,
    /// A score for each of so many classes.
    EachClass(usize),
    /// An objectness, and a factor of it for each of so many classes.
    Objectness(usize),
}

/// A first output, with its layout.
struct Boxes<'a> {
    values: &'a [f32],
    count: usize,
    /// How far apart two boxes are among the values.
    box_step: usize,
    /// How far apart two numbers of one box are.
    value_step: usize,
    scores: Scores,
}

impl Head {
    /// The boxes that score at least `min_score`.
    pub fn candidates(
        &self,
        outputs: &[Tensor],
        min_score: f32,
    ) -> Result<Vec<Candidate>, LayoutError> {
        let boxes = self.boxes(outputs)?;
        let mut candidates = Vec::new();
        let mut largest_coordinate = 0.0_f32;
        for index in 0..boxes.count {
            let place = [0, 1, 2, 3].map(|column| boxes.at(index, column));
            largest_coordinate = place.into_iter().fold(largest_coordinate, f32::max);
            let (class_number, score) = self.best_class(&boxes, index)?;
            if !(-SCORE_SLACK..=1.0 + SCORE_SLACK).contains(&score) {
                return Err(LayoutError::Score(score));
            }
            if score >= min_score {
                candidates.push(Candidate { class_number, score, rect: self.rect(place, &boxes) });
            }
        }
        if !self.notes.is_rt_detr && !candidates.is_empty() && largest_coordinate <= 2.0 {
            return Err(LayoutError::BoxesInShares);
        }
        Ok(candidates)
    }

    fn rect(&self, [a, b, c, d]: [f32; 4], boxes: &Boxes) -> Rect {
        if boxes.scores == Scores::Best && !self.notes.is_rt_detr {
            return Rect { min: vec2(a, b), max: vec2(c, d) };
        }
        let unit_px = if self.notes.is_rt_detr { self.input_px.as_vec2() } else { Vec2::ONE };
        Rect::around(vec2(a, b) * unit_px, vec2(c, d) * unit_px)
    }

    /// The number and the score of a box's class.
    fn best_class(&self, boxes: &Boxes, index: usize) -> Result<(usize, f32), LayoutError> {
        let (first_column, class_count, factor) = match boxes.scores {
            Scores::EachClass(count) => (4, count, 1.0),
            Scores::Objectness(count) => (5, count, boxes.at(index, 4)),
            Scores::Best => return self.stated_class(boxes, index),
        };
        let scores = (0..class_count).map(|number| boxes.at(index, first_column + number) * factor);
        // The first of equals wins, as in PyTorch.
        let best = scores.enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1));
        Ok(best.unwrap_or_default())
    }

    /// The number and the score of a box's class, where the output states them.
    fn stated_class(&self, boxes: &Boxes, index: usize) -> Result<(usize, f32), LayoutError> {
        let number = boxes.at(index, 5);
        let is_named = self.class_count().is_none_or(|count| (number as usize) < count);
        if number.fract() != 0.0 || !is_named {
            return Err(LayoutError::ClassNumber(number));
        }
        // Some exporters fill the unused rows with -1.
        let score = if number < 0.0 { 0.0 } else { boxes.at(index, 4) };
        Ok((number as usize, score))
    }

    /// The number of the detector's classes, if its file names them.
    fn class_count(&self) -> Option<usize> {
        Some(self.notes.names.len()).filter(|&count| count > 0)
    }

    fn boxes<'a>(&self, outputs: &[Tensor<'a>]) -> Result<Boxes<'a>, InferenceError> {
        let mask_values = match outputs.get(1) {
            Some(&Tensor { shape: &[1, prototypes, _, _], .. }) => prototypes as usize,
            _ => 0,
        };
        let extra = mask_values + self.notes.keypoint_values;
        let mismatch = || Tensor::mismatch(outputs, &self.expected(extra));
        let [output @ Tensor { shape: &[1, rows, columns], .. }, ..] = *outputs else {
            return Err(mismatch());
        };
        let values = output.checked()?;
        let rows = rows as usize;
        let columns = columns as usize;
        if let Some(scores) = self.scores_in_rows(values, rows, columns.saturating_sub(extra)) {
            return Ok(Boxes { values, count: rows, box_step: columns, value_step: 1, scores });
        }
        let class_count = rows.saturating_sub(4 + extra);
        let fits = match self.class_count() {
            Some(named) => class_count == named,
            None => class_count >= self.fewest_classes && rows < columns,
        };
        if !fits || self.notes.is_rt_detr {
            return Err(mismatch());
        }
        let scores = Scores::EachClass(class_count);
        Ok(Boxes { values, count: columns, box_step: 1, value_step: columns, scores })
    }

    /// What the scores are, if the output has a box in each of its rows. `width` leaves out masks and
    /// keypoints.
    fn scores_in_rows(&self, values: &[f32], rows: usize, width: usize) -> Option<Scores> {
        if self.notes.is_rt_detr {
            // An older export with two classes is six wide too, but no sigmoid gives whole numbers only.
            let is_numbered =
                width == 6 && values.iter().skip(5).step_by(6).all(|value| value.fract() == 0.0);
            let class_count = width.checked_sub(4)?;
            let fits = self.class_count().is_none_or(|named| named == class_count);
            let each_class = fits.then_some(Scores::EachClass(class_count));
            return if is_numbered { Some(Scores::Best) } else { each_class };
        }
        // Without names, YOLOv5's objectness could not be told from a class.
        let raw = self.class_count().and_then(|named| match width.checked_sub(named)? {
            4 => Some(Scores::EachClass(named)),
            5 if !self.notes.names_task => Some(Scores::Objectness(named)),
            _ => None,
        });
        // With one or two classes, these are as wide as an end-to-end output. Their length tells.
        match raw {
            Some(_) if width != 6 || self.is_whole_grid(rows) => raw,
            _ => (width == 6).then_some(Scores::Best),
        }
    }

    /// Whether there is a box for each cell at the strides of 8, 16 and 32 pixels, or YOLOv5's three.
    /// The larger models add a stride of 64.
    fn is_whole_grid(&self, box_count: usize) -> bool {
        let cells = |stride: u32| self.input_px.map(|px| px.div_ceil(stride)).element_product();
        let usual = cells(8) + cells(16) + cells(32);
        let grids = [usual, usual + cells(64)];
        grids.iter().any(|&cells| [1, 3].map(|each| each * cells as usize).contains(&box_count))
    }

    /// The shapes that would work, for an error. `extra` counts masks and keypoints.
    fn expected(&self, extra: usize) -> String {
        let rows = match self.class_count() {
            Some(count) => (4 + count + extra).to_string(),
            None => format!("{} + at least {} classes", 4 + extra, self.fewest_classes),
        };
        let others = match self.class_count() {
            Some(_) => "",
            None => {
                "; other layouts need the classes' names in the file, as Ultralytics notes them"
            }
        };
        let width = 6 + extra;
        format!(
            "[1, {rows}, boxes] as from YOLOv8 and YOLO11, or [1, boxes, {width}] end to end{others}"
        )
    }
}

impl Boxes<'_> {
    fn at(&self, index: usize, column: usize) -> f32 {
        self.values[index * self.box_step + column * self.value_step]
    }
}
