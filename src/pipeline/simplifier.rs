//! From a frame to the simplified image of its crop: a condition's scene, ready to run.

use anyhow::Context;
use glam::Vec3Swizzles;
use image::DynamicImage;

use super::Scene;
use crate::frame::Frame;
use crate::inference::{Library, Provenance};
use crate::vision::ranking::{Ranker, outlines};
use crate::vision::{
    Crop, Depth, Edges, Guide, Perceiver, Perception, Predictor, Saliency, Selection, Smart, View,
};

/// Beyond every street: the anchor of a box that holds only ground or sky.
const NOWHERE_M: glam::Vec2 = glam::Vec2::splat(1e5);

pub(super) enum Simplifier {
    Whole,
    Black,
    Crop,
    Depth(Depth),
    Edges(Edges),
    Smart(Smart, Box<Perceiver>),
    Guided(Box<Guide>, Box<Perceiver>),
    Priority(Box<Ranker>, Box<Perceiver>),
    Saliency(Saliency, Predictor),
}

/// The image, and what was found and chosen for it.
type Simplified = (Option<DynamicImage>, Option<(Perception, Selection)>);

impl Simplifier {
    pub fn new(scene: &Scene, library: Library, seed: u64) -> anyhow::Result<Self> {
        let perceiver = |sources| Perceiver::new(sources, library, seed).map(Box::new);
        Ok(match scene {
            Scene::Street => Self::Whole,
            Scene::Black => Self::Black,
            Scene::Priority(priority) => Self::Priority(
                Ranker::new(priority, library)?.into(),
                perceiver(&priority.sources)?,
            ),
            Scene::Saliency(saliency) => {
                Self::Saliency(saliency.clone(), Predictor::new(&saliency.model, library)?)
            }
            Scene::Camera => Self::Crop,
            Scene::Depth(depth) => Self::Depth(depth.clone()),
            Scene::Edges(edges) => Self::Edges(edges.clone()),
            Scene::Smart(smart) => Self::Smart(smart.clone(), perceiver(&smart.sources)?),
            Scene::Guided(guided) => {
                Self::Guided(Guide::new(guided.clone()).into(), perceiver(&guided.sources)?)
            }
        })
    }

    pub fn networks(&self) -> Vec<&Provenance> {
        match self {
            Self::Smart(_, perceiver) | Self::Guided(_, perceiver) => {
                perceiver.networks().collect()
            }
            Self::Priority(ranker, perceiver) => {
                perceiver.networks().chain([&ranker.network.provenance]).collect()
            }
            Self::Saliency(_, predictor) => predictor.provenance().into_iter().collect(),
            _ => Vec::new(),
        }
    }

    pub fn simplify(&mut self, frame: &Frame, crop: &Crop) -> anyhow::Result<Simplified> {
        let depth_m = || frame.depth_m.as_ref().context("its scene needs a frame with depth");
        Ok(match self {
            Self::Whole | Self::Black => (None, None),
            Self::Crop => (Some(crop.cut(&frame.colour).into()), None),
            Self::Depth(depth) => (Some(depth.draw(depth_m()?, crop).into()), None),
            Self::Edges(edges) => (Some(edges.draw(frame, crop).into()), None),
            Self::Smart(smart, perceiver) => {
                let (depth_m, seen) = (depth_m()?, perceiver.perceive(frame, smart.min_score)?);
                let mut selection = smart.select(&seen, depth_m, &frame.intrinsics, crop);
                anchor(&mut selection, frame, &seen);
                (Some(selection.draw(crop).into()), Some((seen, selection)))
            }
            Self::Saliency(saliency, predictor) => {
                (Some(saliency.draw(predictor, &crop.cut(&frame.colour).into())?.into()), None)
            }
            Self::Priority(ranker, _) if let Some(objects) = &frame.objects => {
                (Some(ranker.draw(objects, frame, depth_m()?, crop)?.1.into()), None)
            }
            Self::Priority(ranker, perceiver) => {
                ranker.settings.context.require_target_among(
                    crate::frame::Class::ALL.map(|class| class.name()).into(),
                )?;
                let (depth_m, seen) =
                    (depth_m()?, perceiver.perceive(frame, ranker.settings.min_score)?);
                let (obstacles, drawing) =
                    ranker.draw(&outlines(&seen, depth_m), frame, depth_m, crop)?;
                let mut selection =
                    Selection { obstacles, anchors_m: Vec::new(), centreline: None, ball: None };
                anchor(&mut selection, frame, &seen);
                (Some(drawing.into()), Some((seen, selection)))
            }
            Self::Guided(guide, perceiver) => {
                let seen = perceiver.perceive(frame, guide.settings.min_score)?;
                let (selection, drawing) = guide.step(frame, &seen, crop)?;
                (Some(drawing.into()), Some((seen, selection)))
            }
        })
    }
}

/// Finds a point in the world on each chosen box, if the frame has a pose.
fn anchor(selection: &mut Selection, frame: &Frame, seen: &Perception) {
    if let Some(view) = View::of(frame) {
        let anchor_m = |rect| view.anchor_m(rect, seen).map_or(NOWHERE_M, |at_m| at_m.xz());
        selection.anchors_m = selection.obstacles.iter().map(anchor_m).collect();
    }
}
