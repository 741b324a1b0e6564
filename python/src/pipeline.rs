//! A condition's pipeline, fed from arrays.

mod frames;

use glam::Vec2;
use image::{DynamicImage, RgbaImage};
use numpy::PyArrayDyn;
use numpy::ndarray::ArrayD;
use numpy::prelude::*;
use phosnav::frame::Frame;
use phosnav::lab::record::{ParticipantId, Settings};
use phosnav::pipeline::photo::{Companions, Needs, Origin, PhotoReader, Presentation, Presented};
use phosnav::pipeline::{self, PipelineError};
use pyo3::prelude::*;

use self::frames::{Arguments, Batch};
use crate::arrays::{self, Array};
use crate::condition::Condition;
use crate::errors::{pipeline_error, value_error};
use crate::input::parsed;
use crate::release::released;

type Levels<'py> = Bound<'py, PyArrayDyn<u8>>;
/// The percepts, the amplitudes and the simplified images of a batch, and the pipeline's time.
type Stepped<'py> = (Levels<'py>, Option<Bound<'py, PyArrayDyn<f32>>>, Shapes, f64);

/// What the pipeline made of each frame of a batch. What a condition lacks is empty.
#[derive(Default)]
struct Made {
    percepts: Vec<ArrayD<u8>>,
    amplitudes: Vec<ArrayD<f32>>,
    shapes: Vec<DynamicImage>,
    pipeline_ms: f64,
}

#[pyclass(module = "phosnav._native")]
pub struct Pipeline {
    presented: Presented,
    /// Finds the objects and the depth that a photograph lacks, if the frames are photographs.
    reader: Option<PhotoReader>,
    next_frame: u64,
}

/// Simplified images. Few callers want them, so they become an array only when asked for.
#[pyclass(frozen, module = "phosnav._native")]
pub struct Shapes(Vec<DynamicImage>);

#[pymethods]
impl Shapes {
    fn array<'py>(&self, py: Python<'py>) -> PyResult<Option<Levels<'py>>> {
        let each = Vec::from_iter(self.0.iter().cloned().map(arrays::of_picture));
        let all = (!each.is_empty()).then(|| arrays::stacked("shapes", each)).transpose()?;
        Ok(all.map(|all| all.into_pyarray(py)))
    }
}

#[pymethods]
impl Pipeline {
    #[new]
    fn new(
        py: Python,
        condition: &Condition,
        settings_json: &str,
        participant: &str,
        seed: u64,
        sees_photographs: bool,
    ) -> PyResult<Self> {
        let condition = &condition.0;
        let settings: Settings = parsed("settings", settings_json)?;
        settings.validate().map_err(value_error)?;
        let participant: ParticipantId = participant.parse().map_err(value_error)?;
        let viewer = settings.viewer(&participant, seed);
        let limits_flashes = settings.flash_limiter;
        released(py, || {
            if sees_photographs {
                let presentation = Presentation { viewer, limits_flashes, ..Default::default() };
                let presented = presentation.present(condition).map_err(pipeline_error)?;
                let needs = Needs::of([condition], Origin::Camera);
                let reader =
                    PhotoReader::new(&Companions::default(), needs).map_err(value_error)?;
                return Ok(Self { presented, reader: Some(reader), next_frame: 0 });
            }
            let pipeline = pipeline::Pipeline::new(condition, &viewer).map_err(pipeline_error)?;
            let presented = Presented {
                pipeline: pipeline.limiting_flashes(limits_flashes),
                field_deg: condition.camera.field_deg,
                condition: condition.clone(),
            };
            Ok(Self { presented, reader: None, next_frame: 0 })
        })
    }

    #[getter]
    fn electrodes(&self) -> Vec<String> {
        self.presented.pipeline.electrodes().unwrap_or_default().to_vec()
    }

    #[getter]
    fn positions_um(&self) -> Vec<[f32; 2]> {
        let implant = self.presented.pipeline.implant();
        implant.iter().flat_map(|implant| &implant.positions_um).map(Vec2::to_array).collect()
    }

    fn reset(&mut self) {
        self.presented.pipeline.reset();
        self.next_frame = 0;
    }

    fn step<'py>(&mut self, py: Python<'py>, arguments: Arguments<'py>) -> PyResult<Stepped<'py>> {
        let held = arguments.checked()?;
        let batch = held.batch();
        let made = released(py, || self.step_all(&batch))?;
        let percepts = arrays::stacked("the percept", made.percepts)?.into_pyarray(py);
        let mut amplitudes = None;
        if !made.amplitudes.is_empty() {
            amplitudes = Some(arrays::stacked("amplitudes", made.amplitudes)?.into_pyarray(py));
        }
        Ok((percepts, amplitudes, Shapes(made.shapes), made.pipeline_ms))
    }

    fn stimulate<'py>(&mut self, amplitudes: Array<'py>) -> PyResult<Levels<'py>> {
        let py = amplitudes.py();
        let Presented { pipeline, condition, .. } = &self.presented;
        let count =
            pipeline.electrodes().ok_or(PipelineError::NoImplant).map_err(value_error)?.len();
        if condition.periphery.is_some() {
            return Err(value_error("a periphery needs the camera's frames; use step"));
        }
        if !matches!(*amplitudes.shape(), [last] | [(1..), last] if last == count) {
            let expected = format!("({count},) or (frames, {count}): one for each electrode");
            return Err(arrays::wrong_shape("amplitudes", amplitudes.shape(), &expected));
        }
        let amplitudes = arrays::numbers("amplitudes", &amplitudes)?;
        let amplitudes = arrays::flat(&amplitudes.as_array());
        arrays::check_shares("amplitudes", amplitudes)?;
        let percepts = released(py, || {
            let each = amplitudes.chunks(count).map(|frame| self.stimulate_once(frame));
            arrays::stacked("the percept", each.collect::<PyResult<_>>()?)
        })?;
        Ok(percepts.into_pyarray(py))
    }
}

impl Pipeline {
    fn step_all(&mut self, batch: &Batch) -> PyResult<Made> {
        let mut made = Made::default();
        for index in 0..batch.count {
            let frame = batch.frame(index, &self.presented, self.reader.as_ref())?;
            let frame = self.stamped(frame);
            let Presented { pipeline, condition, .. } = &mut self.presented;
            let stages = pipeline.step(frame).map_err(pipeline_error)?;
            made.percepts.push(arrays::of_picture(condition.plain_picture(&stages.percept)));
            made.amplitudes.extend(stages.amplitudes.map(|all| arrays::shaped(&[all.len()], all)));
            made.shapes.extend(stages.shapes);
            made.pipeline_ms += stages.pipeline_ms;
        }
        Ok(made)
    }

    fn stimulate_once(&mut self, amplitudes: &[f32]) -> PyResult<ArrayD<u8>> {
        let blank = Frame::of_picture(RgbaImage::new(1, 1), self.presented.field_deg);
        let frame = self.stamped(Frame { gaze_deg: Some(Vec2::ZERO), ..blank });
        let Presented { pipeline, condition, .. } = &mut self.presented;
        let percept = pipeline.stimulate(amplitudes, &frame).map_err(pipeline_error)?;
        Ok(arrays::of_picture(condition.plain_picture(&percept)))
    }

    /// The frame as the next at the condition's rate.
    fn stamped(&mut self, frame: Frame) -> Frame {
        let stamp = self.presented.condition.stamp(self.next_frame);
        self.next_frame += 1;
        Frame { stamp, ..frame }
    }
}
