//! Detected objects, followed from frame to frame in the world, so that turning the head moves none.

use std::collections::VecDeque;

use glam::{Vec2, Vec3Swizzles};

use super::super::{Perception, View};
use crate::frame::Class;

const RANGE_M: f32 = 14.0;
/// A velocity is the slope through the places of this long a time.
const HISTORY_S: f64 = 0.7;
/// One that is not seen again is kept this long, and carries on as it was going.
const COASTS_S: f64 = 1.5;

#[derive(Debug, Clone)]
pub(super) struct Track {
    pub id: u32,
    pub class: Class,
    /// A point on its near side.
    pub at_m: Vec2,
    /// Zero unless it clearly moves.
    pub velocity_mps: Vec2,
    history: VecDeque<(f64, Vec2)>,
}

#[derive(Debug, Default)]
pub(super) struct Tracker {
    pub tracks: Vec<Track>,
    next_id: u32,
}

impl Track {
    /// How far from `at_m` it may reach.
    pub fn reach_m(&self) -> f32 {
        if matches!(self.class, Class::Car | Class::BusStation) { 1.2 } else { 0.55 }
    }

    pub fn is_moving(&self) -> bool {
        self.velocity_mps != Vec2::ZERO
    }

    fn see(&mut self, at_m: Vec2, time_s: f64) {
        self.at_m = at_m;
        self.history.push_back((time_s, at_m));
        while self.history.pop_front_if(|(then_s, _)| time_s - *then_s > HISTORY_S).is_some() {}
        let ages =
            self.history.iter().map(|&(then_s, then_m)| ((then_s - time_s) as f32, then_m - at_m));
        let mean_s = ages.clone().map(|(age_s, _)| age_s).sum::<f32>() / self.history.len() as f32;
        let spread: f32 = ages.clone().map(|(age_s, _)| (age_s - mean_s).powi(2)).sum();
        if mean_s > -0.15 {
            return;
        }
        let slope_mps =
            ages.map(|(age_s, offset_m)| (age_s - mean_s) * offset_m).sum::<Vec2>() / spread;
        // The point on a parked car wanders as the car is passed.
        let slowest_mps = match self.class {
            Class::Person => 0.45,
            Class::Car => 2.5,
            _ => f32::INFINITY,
        };
        self.velocity_mps = if slope_mps.length() > slowest_mps { slope_mps } else { Vec2::ZERO };
    }
}

impl Tracker {
    pub fn update(&mut self, view: &View, seen: &Perception, time_s: f64) {
        self.tracks.retain_mut(|track| {
            let (seen_s, seen_m) = track.history[track.history.len() - 1];
            track.at_m = seen_m + track.velocity_mps * (time_s - seen_s) as f32;
            time_s - seen_s < COASTS_S
        });
        for found in seen.detections.iter().filter(|found| found.class.is_obstacle()) {
            let Some(at_m) = view.anchor_m(&found.rect, seen).map(Vec3Swizzles::xz) else {
                continue;
            };
            if at_m.distance(view.eye_m.xz()) > RANGE_M {
                continue;
            }
            let near = self.tracks.iter_mut().filter(|track| {
                track.class == found.class && track.at_m.distance(at_m) < track.reach_m()
            });
            match near.min_by(|a, b| a.at_m.distance(at_m).total_cmp(&b.at_m.distance(at_m))) {
                Some(track) if track.history.back().is_some_and(|(seen_s, _)| *seen_s < time_s) => {
                    track.see(at_m, time_s)
                }
                Some(_) => {}
                None => {
                    self.next_id += 1;
                    self.tracks.push(Track {
                        id: self.next_id,
                        class: found.class,
                        at_m,
                        velocity_mps: Vec2::ZERO,
                        history: [(time_s, at_m)].into(),
                    });
                }
            }
        }
    }
}
