//! Where an implant's electrodes are, and what lies under each in a picture.

use glam::{UVec2, Vec2, vec2};
use image::GrayImage;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::files::{FileError, Source, require_unique};
use crate::frame::Rect;

/// As many as a percept has pixels.
pub const MAX_ELECTRODES: usize = 256 * 256;
/// No place on the retina is further from the fovea.
pub(super) const REACH_UM: f64 = 25_000.0;

/// What spreadsheets and people call a row that sums up a table, in several languages.
const SUMMARY_WORDS: &str = "total totals subtotal sum mean average avg median min max minimum \
    maximum count stdev summe gesamt gesamtergebnis ergebnis mittelwert somme moyenne suma soma \
    somma promedio media totale totaal gemiddelde";

/// An array of electrodes.
#[derive(Debug, Clone)]
pub struct Implant {
    /// Each electrode's name.
    pub names: Vec<String>,
    /// Each electrode's centre.
    pub positions_um: Vec<Vec2>,
    /// The median distance to the nearest neighbour.
    pub pitch_um: f32,
    /// The indices of those that only return the current.
    pub returns: Vec<usize>,
}

/// Finds the nearest of some points, and its index.
pub(super) type Nearest = RTree<GeomWithData<[f32; 2], usize>>;

pub(super) fn index_of(points_um: &[Vec2]) -> Nearest {
    RTree::bulk_load(
        points_um
            .iter()
            .enumerate()
            .map(|(index, at_um)| GeomWithData::new(at_um.to_array(), index))
            .collect(),
    )
}

/// Whether a row's name is one like "Total" or "Grand total:". Its numbers cannot tell: the fourth
/// corner of a square may be the sum of the other three.
fn is_summary(name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_alphanumeric());
    words.any(|word| SUMMARY_WORDS.split(' ').any(|known| word.eq_ignore_ascii_case(known)))
}

impl Implant {
    /// PRIMA, centred on the fovea.
    pub fn prima() -> Self {
        super::devices::prima()
    }

    /// Reads the columns `electrode,x_um,y_um`, and `return` if there is one.
    pub fn read(source: &Source) -> Result<Self, FileError> {
        let table = source.table(&["electrode", "x_um", "y_um"], &["return"])?;
        if table.rows().len() > MAX_ELECTRODES {
            return Err(source.error(format!("is past the limit of {MAX_ELECTRODES} electrodes")));
        }
        let (mut names, mut positions_um, mut returns) = (Vec::new(), Vec::new(), Vec::new());
        for row in table.rows() {
            let um =
                |column| row.required(column, row.number_within(column, -REACH_UM..=REACH_UM)?);
            returns.extend(row.flag("return")?.unwrap_or_default().then_some(names.len()));
            let name = row.required("electrode", row.text("electrode"))?;
            if is_summary(name) {
                return Err(row.error(format!(
                    "the row {name} sums up the others, and is no electrode; remove it"
                )));
            }
            names.push(name.to_owned());
            positions_um.push(vec2(um("x_um")? as f32, um("y_um")? as f32));
        }
        if names.len() < returns.len() + 2 {
            return Err(source.error(
                "has fewer than two electrodes that stimulate; for one, use a grid of 1 by 1",
            ));
        }
        require_unique("electrodes", names.iter().map(|name| name.to_ascii_uppercase()))
            .map_err(|problem| source.error(problem))?;
        let (index, mut gaps_um) = (index_of(&positions_um), Vec::new());
        for (row, at_um) in table.rows().zip(&positions_um) {
            let (_, squared_um2) = index
                .nearest_neighbor_iter_with_distance_2(at_um.to_array())
                .nth(1)
                .expect("there are two");
            if squared_um2 < 1.0 {
                return Err(row.error(
                    "another electrode is less than 1 um away; give the places in microns",
                ));
            }
            gaps_um.push(squared_um2.sqrt());
        }
        gaps_um.sort_by(f32::total_cmp);
        Ok(Self { names, positions_um, pitch_um: gaps_um[gaps_um.len() / 2], returns })
    }

    /// The same device turned about its origin, clockwise as the wearer sees it, and then moved.
    pub fn placed(mut self, position_um: Vec2, rotation_deg: f32) -> Self {
        let turn = Vec2::from_angle(rotation_deg.to_radians());
        self.positions_um.iter_mut().for_each(|at_um| *at_um = turn.rotate(*at_um) + position_um);
        self
    }

    /// Only the electrodes that a picture drives.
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

    /// The same, with room for the outermost phosphenes.
    pub fn percept_um(&self) -> Rect {
        Rect::around(self.picture_um().centre(), self.picture_um().size() + self.pitch_um)
    }

    /// The bilinear sample under each electrode, of a picture whose outermost pixel centres meet the
    /// outermost electrodes. That is pulse2percept's rule.
    pub fn sample(&self, size_px: UVec2, grey_at: impl Fn(u32, u32) -> f32) -> Vec<f32> {
        let (area_um, last_px) = (self.picture_um(), size_px - 1);
        let sample = |at_um: &Vec2| {
            let at_px = (0.5 + (at_um - area_um.centre()) / area_um.size().max(Vec2::ONE))
                .clamp(Vec2::ZERO, Vec2::ONE)
                * last_px.as_vec2();
            let (from, to, share) =
                (at_px.as_uvec2(), (at_px.as_uvec2() + 1).min(last_px), at_px.fract());
            let along = |y| grey_at(from.x, y) * (1.0 - share.x) + grey_at(to.x, y) * share.x;
            along(from.y) * (1.0 - share.y) + along(to.y) * share.y
        };
        self.positions_um.iter().map(sample).collect()
    }

    /// The mean, from 0 to 1, of the square of one pitch around each electrode.
    pub fn means(&self, grey: &GrayImage) -> Vec<f32> {
        let (area_um, size_px) = (self.percept_um(), UVec2::from(grey.dimensions()));
        let px_per_um = size_px.as_vec2() / area_um.size();
        let mean = |at_um: &Vec2| {
            // A little over one pixel, so that it holds a pixel's centre.
            let cell_px = (self.pitch_um * px_per_um).max(Vec2::splat(1.01));
            let (columns, rows) =
                Rect::around((at_um - area_um.min) * px_per_um, cell_px).pixels(size_px);
            let count = (columns.len() * rows.len()).max(1);
            let levels =
                rows.flat_map(|y| &grey.as_raw()[y * size_px.x as usize..][columns.clone()]);
            levels.map(|&level| u32::from(level)).sum::<u32>() as f32 / (255 * count) as f32
        };
        self.positions_um.iter().map(mean).collect()
    }
}

/// The nearest amplitude that a device with so many `levels` above zero can deliver.
pub fn deliverable(wanted: f32, levels: u32) -> f32 {
    (wanted.clamp(0.0, 1.0) * levels as f32).round_ties_even() / levels as f32
}
