//! The bounds within which a scenario's numbers must lie.

use std::ops::RangeInclusive;

/// A position. Within this range, single-precision geometry is true to a tenth of a millimetre.
pub const COORDINATE_M: RangeInclusive<f64> = -1000.0..=1000.0;
/// The ground's width or length.
pub const GROUND_SIZE_M: RangeInclusive<f64> = 1.0..=2000.0;
/// A goal's radius.
pub const GOAL_RADIUS_M: RangeInclusive<f64> = 0.1..=50.0;
/// A structure's width or length.
pub const STRUCTURE_SIZE_M: RangeInclusive<f64> = 0.01..=2000.0;
/// A wall's or building's height.
pub const STRUCTURE_HEIGHT_M: RangeInclusive<f64> = 0.02..=200.0;
/// An object's width, height or length.
pub const OBJECT_SIZE_M: RangeInclusive<f64> = 0.02..=50.0;
/// The highest kerb that the body steps up.
pub const MAX_STEP_M: f64 = 0.2;
/// The most goals.
pub const MAX_GOALS: usize = 16;
/// The most structures and objects together.
pub const MAX_THINGS: usize = 20_000;
/// A model that is larger is probably in centimetres.
pub const MAX_MODEL_M: f32 = 100.0;
/// A moving object's speed.
pub const SPEED_MPS: RangeInclusive<f64> = 0.05..=30.0;
/// Its random delay.
pub const DELAY_S: RangeInclusive<f64> = 0.0..=3600.0;
/// Its most waypoints.
pub const MAX_WAYPOINTS: usize = 100;
/// The most objects that move.
pub const MAX_MOVERS: usize = 500;
