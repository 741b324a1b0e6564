//! How much of each 10 degree field some pixels cover, as the eye sees them.

use glam::{UVec2, Vec2};

/// WCAG allows 0.006 sr of flashing in a field. The margin is for the display's own resampling.
const ALLOWED_SR: f32 = 0.0057;
/// Pixels are counted in cells of this much longitude and latitude.
const CELL_DEG: f32 = 0.25;
/// A field's radius, and the most by which a pixel and a field's centre can lie off their cells'.
const REACH_DEG: f32 = 5.0 + std::f32::consts::SQRT_2 * CELL_DEG;
const REACH_ROWS: usize = (REACH_DEG / CELL_DEG) as usize;
/// The sums of this many fields are kept in the processor's vectors at a time.
const LANES: usize = 24;

/// The directions of a flat picture's pixels, and a field around each cell.
pub(super) struct Fields {
    cells_across: usize,
    /// Each pixel's cell, and its solid angle in steradians.
    pixels: Vec<(u32, f32)>,
    /// For the fields of each row: the rows that they reach, and how many cells to each side there.
    reaches: Vec<Vec<(usize, usize)>>,
}

/// For each cell, the number of fields around it that have too much flashing.
pub(super) struct Overfull(Vec<f32>);

impl Fields {
    pub fn new(size_px: UVec2, field_deg: f32) -> Self {
        let half_tangent = (field_deg / 2.0).to_radians().tan();
        let cells_across = (field_deg / CELL_DEG).ceil() as usize;
        let cell_at = |angle_rad: f32| {
            let from_edge_deg = angle_rad.to_degrees() + field_deg / 2.0;
            ((from_edge_deg / CELL_DEG) as usize).min(cells_across - 1)
        };
        let pixel_size = 2.0 * half_tangent / size_px.as_vec2();
        let locate = |(y, x): (u32, u32)| {
            let at = (Vec2::new(x as f32, y as f32) + 0.5) * pixel_size - half_tangent;
            let distance = at.extend(1.0).length();
            let cell = cell_at((at.y / distance).asin()) * cells_across + cell_at(at.x.atan());
            (cell as u32, pixel_size.element_product() / distance.powi(3))
        };
        let latitude_rad =
            |row: usize| f64::from((row as f32 + 0.5) * CELL_DEG - field_deg / 2.0).to_radians();
        let reaches_of = |row: usize| {
            let near = row.saturating_sub(REACH_ROWS)..cells_across.min(row + REACH_ROWS + 1);
            near.map(|other| (other, reach_cells(latitude_rad(row), latitude_rad(other)))).collect()
        };
        Self {
            cells_across,
            pixels: itertools::iproduct!(0..size_px.y, 0..size_px.x).map(locate).collect(),
            reaches: (0..cells_across).map(reaches_of).collect(),
        }
    }

    /// Finds the fields that these pixels would overfill, if there are any.
    pub fn overfull(&self, flashing: impl Iterator<Item = usize>) -> Option<Overfull> {
        let mut areas_sr = vec![0.0; self.cells_across.pow(2)];
        for (cell, area_sr) in flashing.map(|pixel| self.pixels[pixel]) {
            areas_sr[cell as usize] += area_sr;
        }
        if areas_sr.iter().sum::<f32>() <= ALLOWED_SR {
            return None;
        }
        let field_areas_sr = field_sums(&areas_sr, self.cells_across, &self.reaches);
        let is_centre = field_areas_sr.into_iter().map(|area_sr| f32::from(area_sr > ALLOWED_SR));
        Some(Overfull(field_sums(&Vec::from_iter(is_centre), self.cells_across, &self.reaches)))
    }

    /// Whether a pixel lies in a field that has too much flashing.
    pub fn is_in(&self, overfull: &Overfull, pixel: usize) -> bool {
        overfull.0[self.pixels[pixel].0 as usize] > 0.0
    }
}

/// For each cell, the sum of the values in the field around it.
#[multiversion::multiversion(targets = "simd")]
fn field_sums(values: &[f32], across: usize, reaches: &[Vec<(usize, usize)>]) -> Vec<f32> {
    // Running sums along each row, which stay level beyond each end for as far as a field reaches.
    // The fields' rows are padded to whole vectors.
    let padded = across.next_multiple_of(LANES);
    let stride = 2 * across + padded + 1;
    let mut running_sums = vec![0.0; across * stride];
    for (sums, row) in running_sums.chunks_mut(stride).zip(values.chunks(across)) {
        let (within, beyond) = sums[across + 1..].split_at_mut(across);
        let mut total = 0.0;
        for (sum, value) in within.iter_mut().zip(row) {
            total += value;
            *sum = total;
        }
        beyond.fill(total);
    }
    let mut totals = Vec::with_capacity(across * across + LANES);
    for (row, reaches) in reaches.iter().enumerate() {
        for first in (0..across).step_by(LANES) {
            let mut lanes = [0.0; LANES];
            for &(other_row, reach) in reaches {
                let middle = other_row * stride + across + first;
                let reach = reach.min(across);
                let before = &running_sums[middle - reach..][..LANES];
                let through = &running_sums[middle + reach + 1..][..LANES];
                lanes = std::array::from_fn(|lane| lanes[lane] + (through[lane] - before[lane]));
            }
            totals.extend(lanes);
        }
        totals.truncate((row + 1) * across);
    }
    totals
}

/// How many cells to each side a field reaches at another latitude, by the spherical law of cosines.
fn reach_cells(centre_rad: f64, other_rad: f64) -> usize {
    let cosine = (f64::from(REACH_DEG).to_radians().cos() - centre_rad.sin() * other_rad.sin())
        / (centre_rad.cos() * other_rad.cos());
    (cosine.clamp(-1.0, 1.0).acos().to_degrees() / f64::from(CELL_DEG)) as usize
}
