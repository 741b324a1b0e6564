//! The researcher's own stages: ONNX networks and Python, which follow the scene.

mod error;
mod inputs;
mod network;
mod python;
mod settings;

pub use error::FilterError;
pub(super) use inputs::Sight;
pub use inputs::{FAR_M, SeenObject, Value, label_names};
pub use python::{Interpreter, Permit, Script, ScriptError, permit_all_python};
pub use settings::{Filter, Input};

use image::DynamicImage;

use self::network::NetworkFilter;
use crate::inference::{Library, Provenance};

/// What a filter gives.
#[derive(Debug)]
pub enum Filtered {
    /// A grey or RGB picture of any size.
    Picture(DynamicImage),
    /// An amplitude from 0 to 1 for each electrode.
    Amplitudes(Vec<f32>),
}

/// A filter that is ready to run.
pub(super) struct RunningFilter {
    filter: Filter,
    /// The number of amplitudes that it must give, if it stands for the encoder.
    amplitude_count: Option<usize>,
    runner: Runner,
}

enum Runner {
    Network(Box<NetworkFilter>),
    Python(Box<dyn Script>),
}

impl RunningFilter {
    pub fn load(
        filter: &Filter,
        library: Library,
        amplitude_count: Option<usize>,
    ) -> Result<Self, FilterError> {
        let runner = if filter.is_python() {
            Runner::Python(python::load(filter, library)?)
        } else {
            Runner::Network(NetworkFilter::new(filter, library.own(&filter.file)?)?.into())
        };
        Ok(Self { filter: filter.clone(), amplitude_count, runner })
    }

    pub fn provenance(&self) -> Option<&Provenance> {
        match &self.runner {
            Runner::Network(network) => Some(network.provenance()),
            Runner::Python(_) => None,
        }
    }

    pub fn reset(&mut self) {
        match &mut self.runner {
            Runner::Network(network) => network.reset(),
            Runner::Python(script) => script.reset(),
        }
    }

    /// Runs the filter, and refuses a result of the wrong kind.
    pub fn step(&mut self, sight: &Sight) -> Result<Filtered, FilterError> {
        let filtered = match &mut self.runner {
            Runner::Network(network) => network.step(sight, self.amplitude_count)?,
            Runner::Python(script) => python::step(script.as_mut(), &self.filter, sight)?,
        };
        let file = || self.filter.file.clone();
        match (&filtered, self.amplitude_count) {
            (Filtered::Picture(_), None) => Ok(filtered),
            (Filtered::Amplitudes(given), Some(count)) if given.len() == count => Ok(filtered),
            (Filtered::Amplitudes(_), None) => Err(FilterError::NotAPicture { file: file() }),
            (_, Some(count)) => Err(FilterError::NotAmplitudes { file: file(), count }),
        }
    }
}
