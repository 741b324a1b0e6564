//! Where an implant's electrodes are, and what lies under each in a picture.

use glam::{UVec2, Vec2};

use crate::frame::Rect;

/// An implant has at most as many electrodes as the usual percept has pixels.
pub(super) const MAX_ELECTRODES: usize = 256 * 256;
/// No place on the retina is further from the fovea.
pub(super) const REACH_UM: f64 = 25_000.0;

/// An array of electrodes.
#[derive(Debug, Clone)]
pub struct Implant {
    /// Each electrode's name.
    pub names: Vec<String>,
    /// Each electrode's centre.
    pub positions_um: Vec<Vec2>,
    /// The median distance from an electrode to its nearest neighbour.
    pub pitch_um: f32,
    /// The indices, in rising order, of the electrodes that only return the current.
    pub returns: Vec<usize>,
}

impl Implant {
    /// The implant turned about its origin, clockwise as the wearer sees it, and then moved.
    pub fn placed(mut self, position_um: Vec2, rotation_deg: f32) -> Self {
        let turn = Vec2::from_angle(rotation_deg.to_radians());
        for at_um in &mut self.positions_um {
            *at_um = turn.rotate(*at_um) + position_um;
        }
        self
    }

    /// The implant with only the electrodes that a picture drives.
    pub fn without_returns(self) -> Self {
        let electrodes = self.names.into_iter().zip(self.positions_um).enumerate();
        let (names, positions_um) = electrodes
            .filter(|(index, _)| self.returns.binary_search(index).is_err())
            .map(|(_, electrode)| electrode)
            .unzip();
        Self { names, positions_um, pitch_um: self.pitch_um, returns: Vec::new() }
    }

    /// The part of the retina that a picture is laid over: the box around the electrodes' centres,
    /// made square unless it nearly is, so that no shape is distorted.
    pub fn picture_um(&self) -> Rect {
        let bounds = Rect::bounding(self.positions_um.iter().copied());
        let side_um = bounds.size().max_element();
        let is_square = bounds.size().min_element() > 0.95 * side_um;
        if is_square { bounds } else { Rect::around(bounds.centre(), Vec2::splat(side_um)) }
    }

    /// The part of the retina that a percept covers: a square around the electrodes, or nearly one,
    /// with half a pitch on each side for the outermost phosphenes.
    pub fn percept_um(&self) -> Rect {
        let picture_um = self.picture_um();
        Rect::around(picture_um.centre(), picture_um.size() + self.pitch_um)
    }

    /// A range of the visual field, across or down, that holds the implant's phosphenes.
    pub fn usual_range_deg(&self) -> [f64; 2] {
        let area_um = self.clone().without_returns().percept_um();
        let reach_um = f64::from(area_um.min.abs().max(area_um.max.abs()).max_element());
        // A quarter beyond the implant, at about 280 um to the degree.
        let half_deg = (1.25 * reach_um / 280.0).ceil().min(50.0);
        [-half_deg, half_deg]
    }

    /// The bilinear sample under each electrode, of a picture whose outermost pixel centres meet the
    /// outermost electrodes. That is pulse2percept's rule.
    pub fn sample(&self, size_px: UVec2, grey_at: impl Fn(u32, u32) -> f32) -> Vec<f32> {
        let area_um = self.picture_um();
        let last_px = size_px - 1;
        let sample = |at_um: &Vec2| {
            let in_area = 0.5 + (at_um - area_um.centre()) / area_um.size().max(Vec2::ONE);
            let at_px = in_area.clamp(Vec2::ZERO, Vec2::ONE) * last_px.as_vec2();
            let from = at_px.as_uvec2();
            let to = (from + 1).min(last_px);
            let share = at_px.fract();
            let along = |y| grey_at(from.x, y) * (1.0 - share.x) + grey_at(to.x, y) * share.x;
            along(from.y) * (1.0 - share.y) + along(to.y) * share.y
        };
        self.positions_um.iter().map(sample).collect()
    }
}
