//! The places on the retina at which a percept is sampled.

use glam::{DVec2, UVec2, Vec2};

use super::{ProsthesisError, Retinotopy};
use crate::files::require_within;
use crate::frame::Rect;

/// Larger grids are refused.
const MAX_SAMPLES: usize = 2048 * 2048;

/// Rows of samples, from the top left as the wearer sees them.
#[derive(Debug, Clone)]
pub struct Grid {
    /// The number of columns and of rows.
    pub size: UVec2,
    pub(super) points_um: Vec<Vec2>,
    /// The top left and bottom right samples in the visual field.
    pub(super) corners_deg: [DVec2; 2],
    pub(super) retinotopy: Retinotopy,
}

impl Grid {
    /// Samples of the visual field (+y is up), from edge to edge of both ranges, mapped to the
    /// retina. As in pulse2percept, a step that does not divide a range is changed to the nearest
    /// that does.
    pub fn over_field(
        x_range_deg: [f64; 2],
        y_range_deg: [f64; 2],
        step_deg: f64,
        retinotopy: Retinotopy,
    ) -> Result<Self, ProsthesisError> {
        require_within("the step", step_deg, 1e-4..=180.0).map_err(ProsthesisError::Setting)?;
        check_range("x", x_range_deg).map_err(ProsthesisError::Setting)?;
        check_range("y", y_range_deg).map_err(ProsthesisError::Setting)?;
        let top_left_deg = DVec2::new(x_range_deg[0], y_range_deg[1]);
        let extent_deg = DVec2::new(x_range_deg[1], y_range_deg[0]) - top_left_deg;
        let steps = (extent_deg.abs() / step_deg).map(f64::round_ties_even);
        let size = (steps + 1.0).as_uvec2();
        if (steps + 1.0).element_product() > MAX_SAMPLES as f64 {
            let [columns, rows] = size.to_array();
            return Err(ProsthesisError::TooManySamples { columns, rows, limit: MAX_SAMPLES });
        }
        let point_um = |at: UVec2| {
            let at_deg = top_left_deg + extent_deg * at.as_dvec2() / steps.max(DVec2::ONE);
            retinotopy.to_um(at_deg).as_vec2()
        };
        Ok(Self {
            size,
            points_um: places(size).map(point_um).collect(),
            corners_deg: [top_left_deg, top_left_deg + extent_deg],
            retinotopy,
        })
    }

    /// The centres of the pixels of a picture that covers a rectangle of the retina.
    pub fn over_retina(area_um: &Rect, size: UVec2) -> Self {
        let point_um =
            |at: UVec2| area_um.min + area_um.size() * (at.as_vec2() + 0.5) / size.as_vec2();
        let retinotopy = Retinotopy::default();
        let corners_deg =
            [UVec2::ZERO, size - 1].map(|at| retinotopy.seen_at_deg(point_um(at).as_dvec2()));
        Self { size, points_um: places(size).map(point_um).collect(), corners_deg, retinotopy }
    }
}

fn check_range(axis: &str, [from_deg, to_deg]: [f64; 2]) -> Result<(), String> {
    require_within(&format!("the start of the {axis} range"), from_deg, -90.0..=90.0)?;
    require_within(&format!("the end of the {axis} range"), to_deg, from_deg..=90.0)
}

/// The column and row of every sample, row by row.
fn places(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| UVec2::new(x, y)))
}
