//! The paths of the retina's nerve fibre bundles (Jansonius et al. 2009).

use glam::{DVec2, dvec2};

use crate::frame::Eye;

/// The optic disc's place in a right eye. It is above the horizon, as in pulse2percept.
const OPTIC_DISC_DEG: DVec2 = dvec2(15.5, 1.5);
const POINTS_PER_BUNDLE: u32 = 500;
const LONGEST_DEG: f64 = 50.0;

/// A bundle turns by `bend * radius.powf(power)` degrees: the paper's b and c.
struct Curve {
    bend: f64,
    power: f64,
}

impl Curve {
    fn from_disc(start_deg: f64) -> Self {
        if start_deg > 0.0 {
            let blend = ((start_deg - 121.0) / 14.0).tanh();
            Self { bend: (-1.9 - 3.9 * blend).exp(), power: 1.9 + 1.4 * blend }
        } else {
            let blend = ((-start_deg - 90.0) / 25.0).tanh();
            Self { bend: -(0.5 - 1.5 * blend).exp(), power: 1.0 + 0.5 * blend }
        }
    }
}

/// The places in the visual field of the bundle that leaves the optic disc at `start_deg`, from the
/// disc outward, until it would cross the horizontal.
pub fn bundle_deg(start_deg: f64, eye: Eye) -> Vec<DVec2> {
    let is_upper = start_deg > 0.0;
    let Curve { bend, power } = Curve::from_disc(start_deg);
    let from_disc = |index| {
        let radius_deg = LONGEST_DEG * f64::from(index) / f64::from(POINTS_PER_BUNDLE - 1);
        radius_deg * DVec2::from_angle((start_deg + bend * radius_deg.powf(power)).to_radians())
    };
    let in_field = |offset_deg: DVec2| {
        let x_deg = offset_deg.x + OPTIC_DISC_DEG.x;
        let lift_deg = OPTIC_DISC_DEG.y * (x_deg.max(0.0) / OPTIC_DISC_DEG.x).powi(2);
        dvec2(if eye == Eye::Left { -x_deg } else { x_deg }, offset_deg.y + lift_deg)
    };
    let is_on_its_side =
        |offset_deg: &DVec2| if is_upper { offset_deg.y >= 0.0 } else { offset_deg.y <= 0.0 };
    (0..POINTS_PER_BUNDLE).map(from_disc).take_while(is_on_its_side).map(in_field).collect()
}
