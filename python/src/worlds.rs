//! Worlds that Python steps, with their observations as arrays.

use std::path::PathBuf;

use numpy::prelude::*;
use numpy::{PyArray1, PyArrayDyn};
use phosnav::lab::headless::{self, Action, Ended, Extra, Order, Places, Setting, Status, Step};
use phosnav::lab::record::measures::MEASURES;
use phosnav::lab::record::{ParticipantId, Results};
use phosnav::world::Way;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;

use crate::arrays::{self, Array};
use crate::condition::Condition;
use crate::errors::{os_error, runtime_error, value_error, worlds_error};
use crate::input::{parsed, word};
use crate::release::released;
use crate::scenario::Scenario;

/// The arguments of the environments.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Arguments {
    count: usize,
    /// Without one, places of the layout are generated.
    scenario: Option<Py<Scenario>>,
    layout: String,
    has_traffic: bool,
    condition: Py<Condition>,
    other_conditions: Vec<Py<Condition>>,
    settings_json: String,
    participant: String,
    observation_px: u32,
    extras: Vec<String>,
    record: Option<PathBuf>,
}

impl Arguments {
    fn setting(&self) -> PyResult<Setting> {
        let places = match &self.scenario {
            Some(scenario) => Places::One(scenario.get().0.clone()),
            None => {
                let layout = word("layout", &self.layout)?;
                Places::Generated { layout, has_traffic: self.has_traffic }
            }
        };
        let mut participant: ParticipantId = self.participant.parse().map_err(value_error)?;
        let settings = parsed("settings", &self.settings_json)?;
        let extras =
            self.extras.iter().map(|extra| word("observe", extra)).collect::<PyResult<_>>()?;
        let mut record = None;
        if let Some(path) = &self.record {
            let (results, placement) =
                Results::for_single_trial(path, &participant, false).map_err(value_error)?;
            participant = placement.participant().clone();
            record = Some((results, placement));
        }
        Ok(Setting {
            places,
            condition: self.condition.get().0.clone(),
            other_conditions: self.other_conditions.iter().map(|it| it.get().0.clone()).collect(),
            settings,
            participant,
            observation_px: self.observation_px,
            extras,
            record,
        })
    }
}

/// The observations, the rewards, each world's info, and as JSON the measures of each episode that ended.
type Stepped<'py> =
    (Bound<'py, PyDict>, Bound<'py, PyArray1<f64>>, Vec<Bound<'py, PyDict>>, Vec<Option<String>>);

#[pyclass(module = "phosnav._native")]
pub struct Worlds {
    /// There are none only while this is dropped.
    worlds: Option<headless::Worlds>,
    /// The id of the process that made them. A fork of it has none of the renderer's threads.
    process: u32,
}

impl Drop for Worlds {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            // Freeing them would wait for those threads.
            std::mem::forget(self.worlds.take());
        }
    }
}

#[pymethods]
impl Worlds {
    #[new]
    fn new(py: Python, arguments: Arguments) -> PyResult<Self> {
        released(py, || {
            let worlds = headless::Worlds::new(arguments.setting()?, arguments.count);
            Ok(Self { worlds: Some(worlds.map_err(worlds_error)?), process: std::process::id() })
        })
    }

    #[getter]
    fn electrodes(&self) -> Vec<String> {
        self.worlds().electrodes().to_vec()
    }

    /// The keys of an observation, besides those of the other conditions' percepts.
    #[getter]
    fn observed(&self) -> Vec<&'static str> {
        let extras = self.worlds().setting.extras.iter().map(|&extra| key_of(extra));
        ["percept", "goal"].into_iter().chain(extras).collect()
    }

    /// Resets each world that has a seed, and has each other one act.
    fn step<'py>(
        &mut self,
        actions: Array<'py>,
        seeds: Vec<Option<u64>>,
    ) -> PyResult<Stepped<'py>> {
        let py = actions.py();
        let orders = self.orders(&actions, &seeds)?;
        let steps = released(py, || self.for_work()?.step(&orders).map_err(worlds_error))?;
        let rewards = PyArray1::from_iter(py, steps.iter().map(|step| step.reward));
        let endings = steps.iter().map(|step| step.ended.as_ref().map(measures_json)).collect();
        let infos = steps.iter().map(|step| info(py, &step.status)).collect::<PyResult<_>>()?;
        Ok((self.observations(py, &steps)?, rewards, infos, endings))
    }

    /// For each world and bearing: `fixed_m`, `present_m`, `traffic_m` and `gained_m`.
    fn survey<'py>(
        &mut self,
        py: Python<'py>,
        bearings_deg: Vec<f64>,
        radius_m: f64,
        reach_m: f64,
        pace: f64,
    ) -> PyResult<Bound<'py, PyArrayDyn<f64>>> {
        let survey = || {
            self.for_work()?.survey(&bearings_deg, radius_m, reach_m, pace).map_err(worlds_error)
        };
        let ways = released(py, survey)?;
        let numbers = |way: &Way| [way.fixed_m, way.present_m, way.traffic_m, way.gained_m];
        let values = ways.iter().flatten().flat_map(numbers).collect();
        Ok(arrays::shaped(&[ways.len(), bearings_deg.len(), 4], values).into_pyarray(py))
    }

    fn close(&mut self, py: Python) -> PyResult<()> {
        released(py, || self.for_work()?.close().map_err(os_error))
    }
}

impl Worlds {
    fn worlds(&self) -> &headless::Worlds {
        self.worlds.as_ref().expect("they have not been dropped")
    }

    fn for_work(&mut self) -> PyResult<&mut headless::Worlds> {
        let is_own = self.process == std::process::id();
        let problem = "this environment was made before a fork; make one in each process";
        self.worlds.as_mut().filter(|_| is_own).ok_or_else(|| runtime_error(problem))
    }

    fn orders(&self, actions: &Array, seeds: &[Option<u64>]) -> PyResult<Vec<Order>> {
        let count = self.worlds().count();
        if actions.shape() != [count, 4] || seeds.len() != count {
            let expected = format!("({count}, 4): forward, right, turn and nod for each world");
            return Err(arrays::wrong_shape("the action", actions.shape(), &expected));
        }
        let actions = arrays::numbers::<f64>("the action", actions)?;
        let order = |(&numbers, seed): (&[f64; 4], &Option<u64>)| {
            let order = seed.map(Order::Reset).or_else(|| Action::new(numbers).map(Order::Act));
            order.ok_or_else(|| value_error(format!("the action is {numbers:?}; expected -1 to 1")))
        };
        arrays::flat(&actions.as_array()).as_chunks().0.iter().zip(seeds).map(order).collect()
    }

    fn observations<'py>(&self, py: Python<'py>, steps: &[Step]) -> PyResult<Bound<'py, PyDict>> {
        let setting = &self.worlds().setting;
        let each = || steps.iter().map(|step| &step.observation);
        let side = setting.observation_px as usize;
        let shape = |may_show_colour| [side, side, if may_show_colour { 3 } else { 1 }];
        let all = PyDict::new(py);
        let percepts = each().map(|it| it.percept.as_bytes());
        put(&all, "percept", &shape(setting.condition.may_show_colour()), percepts)?;
        for (index, other) in setting.other_conditions.iter().enumerate() {
            let percepts = each().map(|it| it.other_percepts[index].as_bytes());
            put(
                &all,
                &format!("percept_{}", index + 1),
                &shape(other.may_show_colour()),
                percepts,
            )?;
        }
        put(&all, "goal", &[2], each().map(|it| &it.goal[..]))?;
        for &extra in &setting.extras {
            let key = key_of(extra);
            match extra {
                Extra::Camera => {
                    let pictures = each().flat_map(|it| it.camera.as_deref());
                    put(&all, key, &[side, side, 3], pictures)
                }
                Extra::DepthM => {
                    let pictures = each().flat_map(|it| it.depth_m.as_deref());
                    put(&all, key, &[side, side], pictures)
                }
                Extra::Amplitudes => {
                    let amplitudes = each().flat_map(|it| it.amplitudes.as_deref());
                    put(&all, key, &[self.worlds().electrodes().len()], amplitudes)
                }
                Extra::Touch => {
                    let touches = each().map(|it| if it.is_touching { &[1_i8][..] } else { &[0] });
                    put(&all, key, &[1], touches)
                }
            }?;
        }
        Ok(all)
    }
}

fn key_of(extra: Extra) -> &'static str {
    match extra {
        Extra::Camera => "camera",
        Extra::DepthM => "depth_m",
        Extra::Amplitudes => "amplitudes",
        Extra::Touch => "touch",
    }
}

/// Adds an array with one part of the same shape for each world.
fn put<'a, T: numpy::Element + Copy + 'a>(
    all: &Bound<PyDict>,
    key: &str,
    shape: &[usize],
    parts: impl Iterator<Item = &'a [T]>,
) -> PyResult<()> {
    let parts = Vec::from_iter(parts);
    let shape = [&[parts.len()], shape].concat();
    all.set_item(key, arrays::shaped(&shape, parts.concat()).into_pyarray(all.py()))
}

fn info<'py>(py: Python<'py>, status: &Status) -> PyResult<Bound<'py, PyDict>> {
    let info = PyDict::new(py);
    info.set_item(intern!(py, "seed"), status.seed)?;
    info.set_item(intern!(py, "time_s"), status.time_s)?;
    info.set_item(intern!(py, "x_m"), status.position_m[0])?;
    info.set_item(intern!(py, "z_m"), status.position_m[1])?;
    info.set_item(intern!(py, "floor_m"), status.floor_m)?;
    info.set_item(intern!(py, "heading_deg"), status.head.heading_deg)?;
    info.set_item(intern!(py, "pitch_deg"), status.head.pitch_deg)?;
    info.set_item(intern!(py, "remaining_m"), status.remaining_m)?;
    info.set_item(intern!(py, "path_length_m"), status.path_length_m)?;
    info.set_item(intern!(py, "collisions"), status.collisions)?;
    info.set_item(intern!(py, "trips"), status.trips)?;
    info.set_item(intern!(py, "falls"), status.falls)?;
    Ok(info)
}

fn measures_json(ended: &Ended) -> String {
    let row = json!(ended.summary);
    let mut measures = json!({"outcome": row["outcome"]});
    for column in MEASURES.iter().map(|measure| measure.column) {
        measures[column] = row[column].clone();
    }
    if let Some(folder) = &ended.folder {
        measures["folder"] = folder.to_string_lossy().into();
    }
    measures.to_string()
}
