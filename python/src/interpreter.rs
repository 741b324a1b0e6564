//! Runs filters that are written in Python, by way of `phosnav._filters`.

use numpy::IntoPyArray;
use numpy::prelude::*;
use phosnav::pipeline::{Filter, Filtered, Input, Interpreter, Script, ScriptError, Value};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{self, Array};

const HELPERS: &str = "phosnav._filters";

/// An exception from a filter, whose text is its traceback.
#[derive(Debug)]
pub struct Raised {
    pub exception: PyErr,
    traceback: String,
}

impl std::fmt::Display for Raised {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.traceback)
    }
}

impl std::error::Error for Raised {}

/// Runs a filter's Python. Any thread may call this.
fn attached<T>(work: impl FnOnce(Python) -> PyResult<T>) -> Result<T, ScriptError> {
    let with_traceback = |py: Python, exception: PyErr| -> ScriptError {
        let value = exception.clone_ref(py).into_value(py);
        let text = py.import(HELPERS).and_then(|it| it.call_method1("traceback_of", (value,)));
        let traceback = text.map_or_else(|_| exception.to_string(), |text| text.to_string());
        Box::new(Raised { exception, traceback })
    };
    let result = Python::try_attach(|py| work(py).map_err(|error| with_traceback(py, error)));
    result.unwrap_or_else(|| Err("Python has shut down".into()))
}

/// Loads filters from their source, or else one that the caller has given as an object.
pub struct Runner(pub Option<Py<PyAny>>);

impl Interpreter for Runner {
    fn load(&self, filter: &Filter, source: &str) -> Result<Box<dyn Script>, ScriptError> {
        attached(|py| {
            let helpers = py.import(HELPERS)?;
            let target = match &self.0 {
                Some(given) => given.bind(py).clone(),
                None => helpers.call_method1("defined", (source, &filter.file, filter.called()))?,
            };
            let inputs = Vec::from_iter(filter.inputs.iter().map(Input::to_string));
            let settings = serde_json::Value::from(filter.settings.clone()).to_string();
            let object = helpers.call_method1("Script", (target, inputs, settings))?.unbind();
            Ok(Box::new(Loaded { object, is_reset: false }) as Box<dyn Script>)
        })
    }
}

struct Loaded {
    object: Py<PyAny>,
    /// A reset runs the researcher's code, so it waits for a step, which can report a failure.
    is_reset: bool,
}

impl Script for Loaded {
    fn reset(&mut self) {
        self.is_reset = true;
    }

    fn step(&mut self, inputs: Vec<(Input, Value)>) -> Result<Filtered, ScriptError> {
        attached(|py| {
            let script = self.object.bind(py);
            if self.is_reset {
                script.call_method0("reset")?;
                self.is_reset = false;
            }
            let arguments = PyDict::new(py);
            for (input, value) in inputs {
                arguments.set_item(input.to_string(), in_python(py, value)?)?;
            }
            filtered(&script.call_method1("step", (arguments,))?.cast_into()?)
        })
    }
}

fn in_python(py: Python, value: Value) -> PyResult<Bound<PyAny>> {
    Ok(match value {
        Value::Picture(picture) => arrays::of_picture(picture).into_pyarray(py).into_any(),
        Value::Labels(labels) => labels.into_pyarray(py).into_any(),
        Value::Numbers(numbers) => numbers.into_pyarray(py).into_any(),
        Value::Number(number) => number.into_pyobject(py)?.into_any(),
        Value::Objects(objects) => {
            let class = py.import(HELPERS)?.getattr("SeenObject")?;
            let mut list = Vec::new();
            for object in objects {
                let [min, max] = [object.rect.min, object.rect.max];
                let box_px = (min.x, min.y, max.x, max.y);
                list.push(class.call1((object.class, object.score, box_px, object.distance_m))?);
            }
            list.into_pyobject(py)?
        }
    })
}

fn filtered(array: &Array) -> PyResult<Filtered> {
    const NAME: &str = "the filter's result";
    if array.ndim() != 1 {
        return arrays::picture(NAME, array).map(Filtered::Picture);
    }
    let amplitudes = arrays::flat(&arrays::numbers(NAME, array)?.as_array()).to_vec();
    arrays::check_shares(NAME, &amplitudes)?;
    Ok(Filtered::Amplitudes(amplitudes))
}
