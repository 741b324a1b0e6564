//! What the way avoids, and what may be shown.

use glam::Vec2;
use itertools::iproduct;

use super::tracks::Track;
use super::walker::Walker;
use crate::frame::Class;

/// The way of something that moves is foreseen for this long at most.
const SWEPT_S: f32 = 3.0;
/// The distance between the copies of an outline along that way.
const SWEPT_SPACING_M: f32 = 0.3;
/// The distance between the points of a moving obstacle's outline.
const OUTLINE_SPACING_M: f32 = 0.2;

/// Tells an obstacle from the others, from frame to frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Identity {
    Fixed(u32),
    Moving(u32),
}

/// A connected piece of the map, or something that moves.
#[derive(Debug, Clone)]
pub(super) struct Obstacle {
    pub identity: Identity,
    pub class: Option<Class>,
    pub points_m: Vec<Vec2>,
    pub velocity_mps: Vec2,
}

impl Obstacle {
    /// Only the near side of a moving thing is seen, so it gets the usual front and flanks of its
    /// class.
    pub fn moving(track: &Track) -> Self {
        let is_car = track.class == Class::Car;
        let points_aside: i8 = if is_car { 5 } else { 1 };
        let points_behind: i8 = if is_car { 10 } else { 1 };
        let footprint = iproduct!(-points_aside..=points_aside, -points_behind..=1);
        let outline = footprint.filter(|&(aside, along)| aside.abs() == points_aside || along == 1);
        let ahead = track.velocity_mps.normalize();
        let point_m = |(aside, along): (i8, i8)| {
            track.at_m + OUTLINE_SPACING_M * ahead.rotate(Vec2::new(along.into(), aside.into()))
        };
        Self {
            identity: Identity::Moving(track.id),
            class: Some(track.class),
            points_m: outline.map(point_m).collect(),
            velocity_mps: track.velocity_mps,
        }
    }

    pub fn is_moving(&self) -> bool {
        self.velocity_mps != Vec2::ZERO
    }

    /// The ground that a moving obstacle will cover until it is nearest to the walker.
    pub fn swept_m(&self, walker: &Walker) -> impl Iterator<Item = Vec2> {
        let closing_mps = walker.velocity_mps - self.velocity_mps;
        let offset_m = self.points_m[0] - walker.at_m;
        let nearest_s = offset_m.dot(closing_mps) / closing_mps.length_squared().max(0.1);
        let reach_m = self.velocity_mps * nearest_s.clamp(0.0, SWEPT_S);
        let steps = (reach_m.length() / SWEPT_SPACING_M) as u8;
        iproduct!(1..=steps, &self.points_m)
            .map(move |(step, at_m)| at_m + reach_m * f32::from(step) / f32::from(steps))
    }
}
