//! What makes one simulated participant unlike the next.

use rand::RngExt;

use crate::frame::seed;

/// How one simulated participant differs from another.
pub(super) struct Traits {
    pub reaction_s: f64,
    pub pace: f64,
    pub berth_m: f64,
    pub turn_deg_per_s: f64,
    pub scan_deg: f64,
    pub scan_hz: f64,
    pub pitch_deg: f64,
    pub bearing_bias_deg: f64,
}

impl Traits {
    pub fn of(participant_seed: u64) -> Self {
        let mut rng = seed::rng(participant_seed, "traits", 0);
        Self {
            reaction_s: rng.random_range(0.2..0.4),
            pace: rng.random_range(0.75..1.0),
            berth_m: rng.random_range(0.35..0.45),
            turn_deg_per_s: rng.random_range(60.0..90.0),
            scan_deg: rng.random_range(8.0..16.0),
            scan_hz: rng.random_range(0.3..0.5),
            pitch_deg: rng.random_range(-16.0..-8.0),
            bearing_bias_deg: rng.random_range(-4.0..4.0),
        }
    }
}
