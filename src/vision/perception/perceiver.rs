//! Running a scene's sources on a frame.

use super::detection::Perception;
use super::segmentation::Segmenter;
use super::sources::{GroundSource, ObjectSource, Sources};
use super::street::StreetNetwork;
use super::truth::Errors;
use super::yolo::YoloDetector;
use crate::frame::{Frame, Truth};
use crate::inference::{Library, Provenance};
use crate::vision::error::VisionError;

/// A scene's sources, ready to run.
pub struct Perceiver {
    /// One run of the street network gives both the objects and the ground.
    street: Option<StreetNetwork>,
    objects: ObjectFinder,
    ground: GroundFinder,
}

enum ObjectFinder {
    Street,
    Yolo(Box<YoloDetector>),
    Truth { errors: Errors, seed: u64 },
}

enum GroundFinder {
    Street,
    Segmenter(Box<Segmenter>),
    Truth,
}

impl Perceiver {
    /// Loads the networks. The seed decides the errors of the source "truth".
    pub fn new(sources: &Sources, library: Library, seed: u64) -> Result<Self, VisionError> {
        let objects = match &sources.objects {
            ObjectSource::Street => ObjectFinder::Street,
            ObjectSource::Yolo(yolo) => {
                ObjectFinder::Yolo(YoloDetector::new(yolo, library)?.into())
            }
            ObjectSource::Truth(errors) => ObjectFinder::Truth { errors: errors.clone(), seed },
        };
        let ground = match &sources.ground {
            GroundSource::Street => GroundFinder::Street,
            GroundSource::Segmentation(segmentation) => {
                GroundFinder::Segmenter(Segmenter::new(segmentation, library)?.into())
            }
            GroundSource::Truth => GroundFinder::Truth,
        };
        let street = match &sources.street_model {
            _ if !sources.needs_street_network() => None,
            Some(path) => Some(library.own(path)?),
            None => Some(library.shipped("street")?),
        };
        Ok(Self { street: street.map(StreetNetwork::new), objects, ground })
    }

    /// Finds the walkable ground, and the objects that score at least `min_score`.
    pub fn perceive(&mut self, frame: &Frame, min_score: f32) -> Result<Perception, VisionError> {
        let by_street_network = match &mut self.street {
            Some(street) => street.perceive(frame, min_score)?,
            None => Perception::default(),
        };
        let detections = match &mut self.objects {
            ObjectFinder::Street => by_street_network.detections,
            ObjectFinder::Yolo(yolo) => yolo.detect(&frame.colour, min_score)?,
            ObjectFinder::Truth { errors, seed } => {
                errors.apply(truth_of(frame)?, frame.stamp, *seed)
            }
        };
        let walkable = match &mut self.ground {
            GroundFinder::Street => by_street_network.walkable,
            GroundFinder::Segmenter(segmenter) => segmenter.walkable(&frame.colour)?,
            GroundFinder::Truth => truth_of(frame)?.walkable.clone(),
        };
        Ok(Perception { detections, walkable })
    }

    pub(in crate::vision) fn networks(&self) -> Vec<&Provenance> {
        let mut networks = Vec::new();
        if let Some(street) = &self.street {
            networks.push(&street.network.provenance);
        }
        if let ObjectFinder::Yolo(yolo) = &self.objects {
            networks.push(&yolo.network.network.provenance);
        }
        if let GroundFinder::Segmenter(segmenter) = &self.ground {
            networks.push(&segmenter.network.network.provenance);
        }
        networks
    }
}

fn truth_of(frame: &Frame) -> Result<&Truth, VisionError> {
    let lacking = "frames of a rendered street";
    frame.truth.as_ref().ok_or(VisionError::FrameLacks { part: "the source \"truth\"", lacking })
}
