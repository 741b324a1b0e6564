//! Detected objects, followed from frame to frame in the world, so that turning the head moves none.

use std::collections::VecDeque;

use glam::{Vec2, Vec3Swizzles};

use super::super::{Perception, View};
use crate::frame::Class;

const RANGE_M: f32 = 18.0;
const CAR_RANGE_M: f32 = 45.0;
/// A velocity is the slope through the places of this long a time.
const HISTORY_S: f64 = 1.0;
/// One that is not seen again is kept this long, and carries on as it was going.
const COASTS_S: f64 = 1.5;
/// One that moves is kept longer if it has left the view, or is a car and may be behind a parked one.
const COASTS_HIDDEN_S: f64 = 5.0;
const LANE_MEMORY_S: f64 = 30.0;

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

/// The line along which one thing moved.
#[derive(Debug, Clone)]
pub(super) struct Lane {
    track: u32,
    seen_s: f64,
    /// The first and the last place at which it was seen going this way.
    pub ends_m: [Vec2; 2],
    pub class: Class,
}

#[derive(Debug, Default)]
pub(super) struct Tracker {
    pub tracks: Vec<Track>,
    /// Where things have been seen to move, since others may follow or they may come back.
    pub lanes: Vec<Lane>,
    next_id: u32,
}

impl Track {
    /// How far from `at_m` it may reach.
    pub fn reach_m(&self) -> f32 {
        if matches!(self.class, Class::Car | Class::BusStation) { 1.2 } else { 0.55 }
    }

    /// Whether a point may be part of it while it moves. A car reaches far only along its way.
    pub fn covers(&self, point_m: Vec2) -> bool {
        let offset_m = point_m - self.at_m;
        if self.class != Class::Car {
            return offset_m.length_squared() < self.reach_m().powi(2);
        }
        let ahead = self.velocity_mps.normalize();
        ahead.dot(offset_m).abs() < 4.0 && ahead.perp_dot(offset_m).abs() < self.reach_m()
    }

    pub fn is_moving(&self) -> bool {
        self.velocity_mps != Vec2::ZERO
    }

    fn see(&mut self, at_m: Vec2, time_s: f64, is_whole: bool) {
        self.at_m = at_m;
        // The middle of a box that the picture's edge cuts moves as the head turns.
        if !is_whole && self.class == Class::Car {
            self.history.clear();
        }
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
            let is_in_view = view
                .project(track.at_m.extend(view.eye_m.y).xzy())
                .is_some_and(|(at_px, _)| (0.0..view.depth_m.width() as f32).contains(&at_px.x));
            let is_hidden = track.is_moving() && (!is_in_view || track.class == Class::Car);
            time_s - seen_s < if is_hidden { COASTS_HIDDEN_S } else { COASTS_S }
        });
        for found in seen.detections.iter().filter(|found| found.class.is_obstacle()) {
            let Some((anchor_px, depth_m)) =
                view.anchor_m(&found.rect, seen).and_then(|at_m| view.project(at_m))
            else {
                continue;
            };
            // The box's middle is steadier than any one pixel's place in it.
            let at_m =
                (view.eye_m + view.ray(anchor_px.with_x(found.rect.centre().x)) * depth_m).xz();
            if at_m.distance(view.eye_m.xz())
                > if found.class == Class::Car { CAR_RANGE_M } else { RANGE_M }
            {
                continue;
            }
            let near = self.tracks.iter_mut().filter(|track| {
                track.class == found.class && track.at_m.distance(at_m) < track.reach_m()
            });
            match near.min_by(|a, b| a.at_m.distance(at_m).total_cmp(&b.at_m.distance(at_m))) {
                Some(track) if track.history.back().is_some_and(|(seen_s, _)| *seen_s < time_s) => {
                    track.see(
                        at_m,
                        time_s,
                        found.rect.min.x > 1.0
                            && found.rect.max.x < view.depth_m.width() as f32 - 1.0,
                    )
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
        self.note_lanes(time_s);
    }

    fn note_lanes(&mut self, time_s: f64) {
        self.lanes.retain(|lane| time_s - lane.seen_s < LANE_MEMORY_S);
        for track in self.tracks.iter().filter(|track| {
            track.is_moving() && track.history.back().is_some_and(|last| last.0 == time_s)
        }) {
            let carries_on = |lane: &&mut Lane| {
                lane.track == track.id
                    && (lane.ends_m[1] - lane.ends_m[0]).angle_to(track.velocity_mps).abs() < 0.6
            };
            match self.lanes.iter_mut().rev().find(carries_on) {
                Some(lane) => (lane.ends_m[1], lane.seen_s) = (track.at_m, time_s),
                None => self.lanes.push(Lane {
                    track: track.id,
                    seen_s: time_s,
                    ends_m: [track.history[0].1, track.at_m],
                    class: track.class,
                }),
            }
        }
    }
}
