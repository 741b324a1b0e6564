//! Detected objects, followed from frame to frame in the world, so that turning the head moves none.

use std::collections::VecDeque;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::frame::Class;
use crate::vision::perception::{Detection, Perception};
use crate::vision::posed::PosedFrame;

const RANGE_M: f32 = 18.0;
const CAR_RANGE_M: f32 = 45.0;
/// A car that has no depth is placed by its wheels within this distance. A pixel there is a metre.
const BY_WHEELS_M: f32 = 22.0;
/// The share of its distance by which such a place may be out.
const BY_WHEELS_SLACK: f32 = 0.08;
/// A velocity is the slope through the places of this long a time.
const HISTORY_S: f64 = 1.0;
/// Sightings give a velocity only once they are this old on average.
const SHORTEST_MEAN_AGE_S: f32 = 0.15;
/// Something that is seen, but whose velocity cannot be measured, keeps its last one this long.
const UNMEASURED_S: f64 = 1.5;
/// A track that is not seen again is kept this long, and carries on as it was going.
const COASTS_S: f64 = 1.5;
/// A moving track is kept this long if it has left the picture, or is a car and may be behind a
/// parked one.
const COASTS_HIDDEN_S: f64 = 5.0;
const LANE_MEMORY_S: f64 = 30.0;
/// A track that turns further than this from its lane begins another.
const LANE_TURN_RAD: f32 = 0.6;

#[derive(Debug, Clone, Copy)]
struct Sighting {
    time_s: f64,
    at_m: Vec2,
}

#[derive(Debug, Clone)]
pub(super) struct Track {
    pub id: u32,
    pub class: Class,
    /// A point on the object's near side.
    pub at_m: Vec2,
    /// Zero unless the object clearly moves.
    pub velocity_mps: Vec2,
    /// When the velocity was last measured.
    measured_s: f64,
    /// The oldest first. It is never empty.
    sightings: VecDeque<Sighting>,
}

/// The line along which one thing moved.
#[derive(Debug, Clone)]
pub(super) struct Lane {
    track_id: u32,
    seen_s: f64,
    /// The first and the last place at which the thing was seen going this way.
    pub ends_m: [Vec2; 2],
    pub class: Class,
}

#[derive(Debug, Default)]
pub(super) struct Tracker {
    pub tracks: Vec<Track>,
    /// Where things have been seen to move, since others may follow or they may come back.
    pub lanes: Vec<Lane>,
    last_track_id: u32,
}

impl Track {
    /// Whether a point may be part of the object while it moves. A car reaches far only along its
    /// way.
    pub fn covers(&self, point_m: Vec2) -> bool {
        let offset_m = point_m - self.at_m;
        if self.class != Class::Car {
            return offset_m.length_squared() < self.reach_m().powi(2);
        }
        let ahead = self.velocity_mps.normalize();
        ahead.dot(offset_m).abs() < 4.0 && ahead.perp_dot(offset_m).abs() < self.reach_m()
    }

    /// How far from `at_m` the object may reach.
    fn reach_m(&self) -> f32 {
        if matches!(self.class, Class::Car | Class::BusStation) { 1.2 } else { 0.55 }
    }

    fn is_moving(&self) -> bool {
        self.velocity_mps != Vec2::ZERO
    }

    fn last_sighting(&self) -> Sighting {
        self.sightings[self.sightings.len() - 1]
    }

    /// Moves the track on to where the object should be by now.
    fn coast(&mut self, time_s: f64) {
        let last = self.last_sighting();
        self.at_m = last.at_m + self.velocity_mps * (time_s - last.time_s) as f32;
    }

    fn is_lost(&self, posed: &PosedFrame, time_s: f64) -> bool {
        let columns_px = 0.0..posed.depth_m.width() as f32;
        let projected = posed.project(Vec3::new(self.at_m.x, posed.eye_m.y, self.at_m.y));
        let is_in_picture = projected.is_some_and(|(at_px, _)| columns_px.contains(&at_px.x));
        let may_be_hidden = self.is_moving() && (!is_in_picture || self.class == Class::Car);
        let kept_s = if may_be_hidden { COASTS_HIDDEN_S } else { COASTS_S };
        time_s - self.last_sighting().time_s >= kept_s
    }

    fn see(&mut self, sighting: Sighting, is_whole: bool) {
        self.at_m = sighting.at_m;
        // The middle of a box that the picture's edge cuts moves as the head turns.
        if !is_whole && self.class == Class::Car {
            self.sightings.clear();
        }
        self.sightings.push_back(sighting);
        self.sightings.retain(|earlier| sighting.time_s - earlier.time_s <= HISTORY_S);

        let Some(slope_mps) = self.slope_mps() else {
            // A car that has braked for the walker fills the picture, and must not be waited for.
            if sighting.time_s - self.measured_s > UNMEASURED_S {
                self.velocity_mps = Vec2::ZERO;
            }
            return;
        };
        self.measured_s = sighting.time_s;
        // The point on a parked car wanders as the car is passed.
        let noise_mps = match self.class {
            Class::Person => 0.45,
            Class::Car => 2.5,
            _ => f32::INFINITY,
        };
        self.velocity_mps = if slope_mps.length() > noise_mps { slope_mps } else { Vec2::ZERO };
    }

    /// The least-squares velocity through the sightings, if they span enough time.
    fn slope_mps(&self) -> Option<Vec2> {
        let last = self.last_sighting();
        let times_s = self.sightings.iter().map(|each| (each.time_s - last.time_s) as f32);
        let offsets_m = self.sightings.iter().map(|each| each.at_m - last.at_m);
        let mean_s = times_s.clone().sum::<f32>() / self.sightings.len() as f32;
        if mean_s > -SHORTEST_MEAN_AGE_S {
            return None;
        }
        let centred_s = times_s.map(|time_s| time_s - mean_s);
        let spread_s2: f32 = centred_s.clone().map(|time_s| time_s.powi(2)).sum();
        let moment: Vec2 = centred_s.zip(offsets_m).map(|(time_s, at_m)| time_s * at_m).sum();
        Some(moment / spread_s2)
    }
}

impl Tracker {
    /// Cars that have no depth are followed only if `wheels_on_m` gives the height of their floor.
    pub fn update(
        &mut self,
        posed: &PosedFrame,
        seen: &Perception,
        wheels_on_m: Option<f32>,
        time_s: f64,
    ) {
        for track in &mut self.tracks {
            track.coast(time_s);
        }
        self.tracks.retain(|track| !track.is_lost(posed, time_s));

        let width_px = posed.depth_m.width() as f32;
        for found in seen.obstacles() {
            let by_depth = locate(found, posed, seen).map(|at_m| (at_m, 0.0));
            if let Some((at_m, slack_m)) =
                by_depth.or_else(|| locate_far_car(found, posed, wheels_on_m?))
            {
                let is_whole = found.rect.min.x > 1.0 && found.rect.max.x < width_px - 1.0;
                self.add_sighting(found.class, Sighting { time_s, at_m }, slack_m, is_whole);
            }
        }
        self.note_lanes(time_s);
    }

    pub fn moving(&self) -> impl Iterator<Item = &Track> {
        self.tracks.iter().filter(|track| track.is_moving())
    }

    /// Gives a sighting to the nearest track of its class, or begins a track with it. The sighting's
    /// place may be `slack_m` out.
    fn add_sighting(&mut self, class: Class, sighting: Sighting, slack_m: f32, is_whole: bool) {
        let distance_m = |track: &Track| track.at_m.distance(sighting.at_m);
        let is_near =
            |track: &Track| track.class == class && distance_m(track) < track.reach_m() + slack_m;
        let near = self.tracks.iter_mut().filter(|track| is_near(track));
        let Some(nearest) = near.min_by(|a, b| distance_m(a).total_cmp(&distance_m(b))) else {
            self.last_track_id += 1;
            self.tracks.push(Track {
                id: self.last_track_id,
                class,
                at_m: sighting.at_m,
                velocity_mps: Vec2::ZERO,
                measured_s: sighting.time_s,
                sightings: [sighting].into(),
            });
            return;
        };
        // A second box on one object is passed over.
        if nearest.last_sighting().time_s < sighting.time_s {
            nearest.see(sighting, is_whole);
        }
    }

    fn note_lanes(&mut self, time_s: f64) {
        self.lanes.retain(|lane| time_s - lane.seen_s < LANE_MEMORY_S);
        for track in &self.tracks {
            if !track.is_moving() || track.last_sighting().time_s != time_s {
                continue;
            }
            let is_followed = |lane: &Lane| {
                let [from_m, to_m] = lane.ends_m;
                lane.track_id == track.id
                    && (to_m - from_m).angle_to(track.velocity_mps).abs() < LANE_TURN_RAD
            };
            if let Some(lane) = self.lanes.iter_mut().rfind(|lane| is_followed(lane)) {
                lane.ends_m[1] = track.at_m;
                lane.seen_s = time_s;
            } else {
                self.lanes.push(Lane {
                    track_id: track.id,
                    seen_s: time_s,
                    ends_m: [track.sightings[0].at_m, track.at_m],
                    class: track.class,
                });
            }
        }
    }
}

/// Where a detected object stands, if it is near enough to be followed.
fn locate(found: &Detection, posed: &PosedFrame, seen: &Perception) -> Option<Vec2> {
    let (anchor_px, depth_m) = posed.project(posed.anchor_m(&found.rect, seen)?)?;
    // The box's middle is steadier than any one pixel's place in it.
    let ray = posed.ray(anchor_px.with_x(found.rect.centre().x));
    let at_m = (posed.eye_m + ray * depth_m).xz();
    let range_m = if found.class == Class::Car { CAR_RANGE_M } else { RANGE_M };
    (at_m.distance(posed.standing_at_m()) <= range_m).then_some(at_m)
}

/// Where the foot of a car's box meets the floor, and how far that may be out. A car beyond a depth
/// camera's range can be here in a second.
fn locate_far_car(found: &Detection, posed: &PosedFrame, floor_m: f32) -> Option<(Vec2, f32)> {
    let ray = posed.ray(found.rect.centre().with_y(found.rect.max.y));
    let offset_m = ray.xz() * (floor_m - posed.eye_m.y) / ray.y;
    let distance_m = offset_m.length();
    let is_placed = found.class == Class::Car && ray.y < 0.0 && distance_m < BY_WHEELS_M;
    is_placed.then(|| (posed.standing_at_m() + offset_m, BY_WHEELS_SLACK * distance_m))
}
