//! The places on the retina at which a percept is sampled.

use glam::{DVec2, UVec2, Vec2};

use crate::files::require_within;
use crate::frame::Rect;

/// Larger grids are refused.
pub const MAX_SAMPLES: usize = 2048 * 2048;

/// Rows of samples, from the top left as the wearer sees them.
#[derive(Debug, Clone)]
pub struct Grid {
    /// Columns and rows.
    pub size: UVec2,
    pub(super) points_um: Vec<Vec2>,
}

impl Grid {
    /// Samples of the visual field (+y is up), from edge to edge of both ranges, mapped to the
    /// retina after Watson (2014). As in pulse2percept, a step that does not divide a range is
    /// changed to the nearest that does.
    pub fn over_field(
        x_range_deg: [f64; 2],
        y_range_deg: [f64; 2],
        step_deg: f64,
    ) -> Result<Self, String> {
        require_within("the step", step_deg, 1e-4..=180.0)?;
        for (axis, [from, to]) in [("x", x_range_deg), ("y", y_range_deg)] {
            require_within(&format!("the start of the {axis} range"), from, -90.0..=90.0)?;
            require_within(&format!("the end of the {axis} range"), to, from..=90.0)?;
        }
        let top_left = DVec2::new(x_range_deg[0], y_range_deg[1]);
        let extent = DVec2::new(x_range_deg[1], y_range_deg[0]) - top_left;
        let steps = (extent.abs() / step_deg).map(f64::round_ties_even);
        let size = (steps + 1.0).as_uvec2();
        if (steps + 1.0).element_product() > MAX_SAMPLES as f64 {
            return Err(format!(
                "a grid of {} by {} is past the limit of {MAX_SAMPLES} samples; use a larger step",
                size.x, size.y
            ));
        }
        Ok(Self::from_fn(size, |at| {
            watson_um(top_left + extent * at.as_dvec2() / steps.max(DVec2::ONE)).as_vec2()
        }))
    }

    /// The centres of the pixels of a picture that covers a rectangle of the retina.
    pub fn over_retina(area_um: &Rect, size: UVec2) -> Self {
        Self::from_fn(size, |at| {
            area_um.min + area_um.size() * (at.as_vec2() + 0.5) / size.as_vec2()
        })
    }

    fn from_fn(size: UVec2, point_um: impl Fn(UVec2) -> Vec2) -> Self {
        let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        Self { size, points_um: places.map(point_um).collect() }
    }
}

fn watson_um(field_deg: DVec2) -> DVec2 {
    let eccentricity_deg = field_deg.length();
    let mm_per_deg = 0.268 + 3.427e-4 * eccentricity_deg - 8.3309e-6 * eccentricity_deg.powi(2);
    field_deg.with_y(-field_deg.y) * mm_per_deg * 1000.0
}
