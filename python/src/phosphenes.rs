//! A spatial model of one implant: amplitudes in, brightness out.

use glam::{UVec2, Vec2};
use numpy::prelude::*;
use numpy::{PyArray1, PyArrayDyn};
use phosnav::files::{Source, keyword};
use phosnav::frame::{Eye, Rect};
use phosnav::prosthesis::{Grid, Implant, ImplantKind, Model, Retinotopy, Spatial};
use pyo3::prelude::*;
use rayon::prelude::*;
use serde::Deserialize;

use crate::arrays::{self, Array};
use crate::errors::value_error;
use crate::input::parsed;
use crate::release::released;

const MAX_SIDE_PX: u32 = 2048;
const FURTHEST_UM: f32 = 25_000.0;

/// The arguments of `phosnav.Phosphenes`.
#[derive(Deserialize)]
struct Arguments {
    implant: String,
    #[serde(deserialize_with = "keyword")]
    model: Model,
    #[serde(deserialize_with = "keyword")]
    eye: Eye,
    rho_um: Option<f32>,
    position_um: [f32; 2],
    rotation_deg: f32,
    /// The height and the width.
    size_px: Option<[u32; 2]>,
    margin: bool,
    x_range_deg: Option<[f64; 2]>,
    y_range_deg: Option<[f64; 2]>,
    step_deg: f64,
    #[serde(deserialize_with = "keyword")]
    retinotopy: Retinotopy,
}

impl Arguments {
    fn implant(&self) -> PyResult<Implant> {
        let position_um = Vec2::from(self.position_um);
        let is_on_retina =
            position_um.is_finite() && position_um.abs().max_element() <= FURTHEST_UM;
        if !is_on_retina || !self.rotation_deg.is_finite() {
            let problem =
                format!("position_um must be within {FURTHEST_UM}, and rotation_deg finite");
            return Err(value_error(problem));
        }
        let kind: ImplantKind = self.implant.parse().map_err(value_error)?;
        let implant = kind.build(self.eye, |path| Source::read(path.as_ref()));
        Ok(implant.map_err(value_error)?.without_returns().placed(position_um, self.rotation_deg))
    }

    fn grid(&self, implant: &Implant) -> PyResult<Grid> {
        let Some([height, width]) = self.size_px else {
            let x_range_deg = self.x_range_deg.unwrap_or(implant.usual_range_deg());
            let y_range_deg = self.y_range_deg.unwrap_or(implant.usual_range_deg());
            return Grid::over_field(x_range_deg, y_range_deg, self.step_deg, self.retinotopy)
                .map_err(value_error);
        };
        if self.x_range_deg.is_some() || self.y_range_deg.is_some() {
            return Err(value_error("size_px covers the implant, so it cannot go with a range"));
        }
        if ![height, width].iter().all(|side| (2..=MAX_SIDE_PX).contains(side)) {
            return Err(value_error(format!("size_px must be from 2 to {MAX_SIDE_PX}")));
        }
        let size = UVec2::new(width, height);
        if self.margin {
            return Ok(Grid::over_retina(&implant.percept_um(), size));
        }
        // The pixels' centres, not their edges, are to meet the outermost electrodes.
        let centres_um = implant.picture_um();
        let size_um = centres_um.size() * size.as_vec2() / (size - 1).as_vec2();
        Ok(Grid::over_retina(&Rect::around(centres_um.centre(), size_um), size))
    }
}

/// For each weight, its electrode, its sample and its share.
type Weights<'py> =
    (Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<i64>>, Bound<'py, PyArray1<f32>>);

#[pyclass(frozen, module = "phosnav._native")]
pub struct Phosphenes {
    implant: Implant,
    model: Model,
    spatial: Spatial,
    /// The height and the width.
    #[pyo3(get)]
    shape: (usize, usize),
}

#[pymethods]
impl Phosphenes {
    #[new]
    fn new(py: Python, arguments_json: &str) -> PyResult<Self> {
        let arguments: Arguments = parsed("Phosphenes", arguments_json)?;
        released(py, || {
            let implant = arguments.implant()?;
            let grid = arguments.grid(&implant)?;
            let Arguments { model, rho_um, eye, .. } = arguments;
            let spatial = Spatial::new(&implant, &model, rho_um, eye, &grid);
            let shape = (grid.size.y as usize, grid.size.x as usize);
            Ok(Self { spatial: spatial.map_err(value_error)?, implant, model, shape })
        })
    }

    #[getter]
    fn electrodes(&self) -> Vec<String> {
        self.implant.names.clone()
    }

    #[getter]
    fn positions_um(&self) -> Vec<[f32; 2]> {
        self.implant.positions_um.iter().map(Vec2::to_array).collect()
    }

    #[getter]
    fn white(&self) -> f32 {
        self.spatial.white
    }

    /// Whether the weighted sum is clipped to 0 and 1.
    #[getter]
    fn is_clipped(&self) -> bool {
        matches!(self.model, Model::Smooth(_))
    }

    fn brightness<'py>(&self, amplitudes: Array<'py>) -> PyResult<Bound<'py, PyArrayDyn<f32>>> {
        let py = amplitudes.py();
        let count = self.implant.names.len();
        let Some((_, batch)) = amplitudes.shape().split_last().filter(|(last, _)| **last == count)
        else {
            let expected = format!("({count},) or (frames, {count}): one for each electrode");
            return Err(arrays::wrong_shape("amplitudes", amplitudes.shape(), &expected));
        };
        let shape = [batch, &[self.shape.0, self.shape.1]].concat();
        let amplitudes = arrays::numbers("amplitudes", &amplitudes)?;
        let amplitudes = arrays::flat(&amplitudes.as_array());
        let brightness = released(py, || {
            self.check(amplitudes)?;
            if amplitudes.len() == count {
                return Ok(self.spatial.brightness(amplitudes));
            }
            let samples = self.shape.0 * self.shape.1;
            let mut all = arrays::zeros(amplitudes.len() / count * samples)?;
            let frames = all.par_chunks_mut(samples).zip(amplitudes.par_chunks(count));
            frames.for_each(|(to, frame)| to.copy_from_slice(&self.spatial.brightness(frame)));
            Ok(all)
        })?;
        Ok(arrays::shaped(&shape, brightness).into_pyarray(py))
    }

    fn weights<'py>(&self, py: Python<'py>) -> PyResult<Weights<'py>> {
        let problem = "the model is not linear; use scoreboard, smooth without a tone curve, or \
                       blobs with a dim_size of 1";
        let weights = released(py, || self.spatial.weights().ok_or_else(|| value_error(problem)))?;
        Ok((
            PyArray1::from_iter(py, weights.iter().map(|weight| weight.electrode as i64)),
            PyArray1::from_iter(py, weights.iter().map(|weight| weight.sample as i64)),
            PyArray1::from_iter(py, weights.iter().map(|weight| weight.share)),
        ))
    }
}

impl Phosphenes {
    fn check(&self, amplitudes: &[f32]) -> PyResult<()> {
        for (name, &found) in self.implant.names.iter().cycle().zip(amplitudes) {
            if let Err(wanted) = self.model.check_amplitude(found) {
                let problem =
                    format!("{name} has the amplitude {found}; this model takes {wanted}");
                return Err(value_error(problem));
            }
        }
        Ok(())
    }
}
