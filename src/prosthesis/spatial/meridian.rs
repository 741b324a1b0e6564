//! A blur over the horizontal meridian, where the seam of the nerve fibres would show as a line.

use crate::prosthesis::Grid;

/// A Gaussian blur of a grid's columns, which fades out with the distance from the meridian.
pub(super) struct MeridianBlend {
    /// The Gaussian's standard deviation, or 0 for no blur.
    width_deg: f64,
    top_deg: f64,
    bottom_deg: f64,
    columns: usize,
}

impl MeridianBlend {
    pub fn new(width_deg: f32, grid: &Grid) -> Self {
        let [top_left, bottom_right] = grid.corners_deg;
        Self {
            width_deg: width_deg.into(),
            top_deg: top_left.y,
            bottom_deg: bottom_right.y,
            columns: grid.size.x as usize,
        }
    }

    pub fn apply(&self, brightness: &mut [f32]) {
        let rows = brightness.len() / self.columns;
        if self.width_deg == 0.0 || rows < 2 {
            return;
        }
        let step_deg = (self.top_deg - self.bottom_deg) / (rows - 1) as f64;
        let gaussian = |deg: f64| (-0.5 * (deg / self.width_deg).powi(2)).exp();
        let reach = (4.0 * self.width_deg / step_deg).round() as isize;
        let taps = (-reach..=reach).map(|offset| (offset, gaussian(offset as f64 * step_deg)));
        let total: f64 = taps.clone().map(|(_, tap)| tap).sum();
        let sharp = brightness.to_vec();
        for (y, row) in brightness.chunks_exact_mut(self.columns).enumerate() {
            let blurred_share = gaussian(self.top_deg - y as f64 * step_deg);
            if blurred_share < 1e-5 {
                continue;
            }
            let mut weights = vec![0.0; rows];
            weights[y] = 1.0 - blurred_share;
            for (offset, tap) in taps.clone() {
                // Beyond the grid its edge rows repeat.
                let other_y = y.saturating_add_signed(offset).min(rows - 1);
                weights[other_y] += blurred_share * tap / total;
            }
            mix_rows(&sharp, &weights, row);
        }
    }
}

/// Sets `row` to the weighted sum of all the rows of `picture`.
fn mix_rows(picture: &[f32], weights: &[f64], row: &mut [f32]) {
    row.fill(0.0);
    for (other, &weight) in picture.chunks_exact(row.len()).zip(weights) {
        if weight > 0.0 {
            for (sum, value) in row.iter_mut().zip(other) {
                *sum += weight as f32 * value;
            }
        }
    }
}
