//! A filter that is an ONNX network: its inputs are fed by name, and its states go round.

use glam::UVec2;
use itertools::Itertools;

use super::{FAR_M, Filter, FilterError, Filtered, Input, SeenObject, Sight, Value, label_names};
use crate::inference::{
    InferenceError, Network, PictureInput, Provenance, Tensor, read_picture, shape_in_words,
};
use crate::prosthesis::read_amplitudes;

/// A larger state is refused before its memory is asked for.
const MAX_STATE_VALUES: usize = 1 << 26;
/// The numbers that describe an object: its box, its score, its label and its distance.
const OBJECT_COLUMNS: usize = 7;
/// The number of objects that a network gets if it leaves that open.
const USUAL_OBJECT_ROWS: usize = 32;

pub(super) struct NetworkFilter {
    network: Network,
    /// One for each of the network's inputs, in their order.
    ports: Vec<Port>,
}

/// One of a network's inputs, with the values that it will get.
struct Port {
    name: String,
    input: Input,
    /// The shape that the file states, in which an open dimension is -1.
    stated_shape: Vec<i64>,
    shape: Vec<usize>,
    values: Vec<f32>,
}

impl NetworkFilter {
    pub fn new(filter: &Filter, network: Network) -> Result<Self, FilterError> {
        let inputs = network.inputs()?;
        let is_plain = inputs.len() == 1 && filter.takes_only_shapes();
        let mut ports = Vec::new();
        for (name, stated_shape) in inputs {
            let named = Input::of_network(&name).filter(|&input| filter.takes(input));
            let Some(input) = is_plain.then_some(Input::Shapes).or(named) else {
                let known = Input::ALL.iter().join(", ");
                return Err(FilterError::UnknownInput { file: filter.file.clone(), name, known });
            };
            let mut port =
                Port { name, input, stated_shape, shape: Vec::new(), values: Vec::new() };
            if input == Input::State {
                port.make_state(&filter.file)?;
            }
            ports.push(port);
        }
        Ok(Self { network, ports })
    }

    pub fn provenance(&self) -> &Provenance {
        &self.network.provenance
    }

    pub fn reset(&mut self) {
        for port in &mut self.ports {
            port.values.fill(0.0);
        }
    }

    pub fn step(
        &mut self,
        sight: &Sight,
        amplitude_count: Option<usize>,
    ) -> Result<Filtered, FilterError> {
        let Self { network, ports } = self;
        for port in ports.iter_mut().filter(|port| port.input != Input::State) {
            port.feed(sight, &network.provenance.name)?;
        }
        let inputs = Vec::from_iter(ports.iter().map(|port| (&port.shape[..], &port.values[..])));
        let states = Vec::from_iter(ports.iter().filter(|port| port.input == Input::State));
        let read = |outputs: &[Tensor]| -> Result<_, InferenceError> {
            let next_states: Vec<_> = states.iter().map(|port| port.next(outputs)).try_collect()?;
            let mut results = outputs.to_vec();
            results.retain(|output| !states.iter().any(|port| port.is_fed_by(output)));
            let filtered = match amplitude_count {
                Some(count) => Filtered::Amplitudes(read_amplitudes(&results, count)?),
                None => Filtered::Picture(read_picture(&results)?),
            };
            Ok((filtered, next_states))
        };
        let (filtered, next_states) = network.run_on(&inputs, read)?;
        let states = ports.iter_mut().filter(|port| port.input == Input::State);
        for (port, values) in states.zip(next_states) {
            port.values = values;
        }
        Ok(filtered)
    }
}

impl Port {
    /// Gives a state its zeros. An open dimension, such as the batch's, has the length 1.
    fn make_state(&mut self, file: &str) -> Result<(), InferenceError> {
        self.shape = self.stated_shape.iter().map(|&length| length.max(1) as usize).collect();
        let count = self.shape.iter().fold(1_usize, |count, &length| count.saturating_mul(length));
        if count > MAX_STATE_VALUES {
            return Err(self.mismatch(file, format!("at most {MAX_STATE_VALUES} values")));
        }
        self.values = vec![0.0; count];
        Ok(())
    }

    fn is_fed_by(&self, output: &Tensor) -> bool {
        output.name.strip_prefix("next_") == Some(&self.name)
    }

    /// The values that a state will have in the next frame.
    fn next(&self, outputs: &[Tensor]) -> Result<Vec<f32>, InferenceError> {
        match outputs.iter().find(|output| self.is_fed_by(output)) {
            Some(output) if output.values.len() == self.values.len() => {
                Ok(output.checked()?.into())
            }
            _ => {
                let Self { name, shape, .. } = self;
                let expected = format!("an output called next_{name}, of the shape {shape:?}");
                Err(Tensor::mismatch(outputs, &expected))
            }
        }
    }

    fn feed(&mut self, sight: &Sight, file: &str) -> Result<(), FilterError> {
        if matches!(self.input, Input::Shapes | Input::Colour | Input::DepthM | Input::Labels) {
            return self.feed_picture(sight, file);
        }
        // In a picture of one pixel, boxes are in shares of the crop's width and height.
        let shape = match sight.value(self.input, UVec2::ONE)? {
            Value::Objects(objects) => {
                let stated_rows = self.stated_shape.get(1).and_then(|&rows| rows.try_into().ok());
                let rows = stated_rows.unwrap_or(USUAL_OBJECT_ROWS).min(MAX_STATE_VALUES);
                self.values = objects.iter().flat_map(row_of).collect();
                self.values.resize(rows * OBJECT_COLUMNS, 0.0);
                vec![rows, OBJECT_COLUMNS]
            }
            Value::Number(number) => {
                self.values = vec![if number.is_nan() { 0.0 } else { number as f32 }];
                vec![1]
            }
            Value::Numbers(numbers) => {
                self.values = numbers.iter().copied().collect();
                numbers.shape().to_vec()
            }
            Value::Picture(_) | Value::Labels(_) => unreachable!("pictures are fed above"),
        };
        self.shape = [vec![1], shape].concat();
        let fits = |(&stated, &length): (&i64, &usize)| stated < 0 || stated == length as i64;
        let has_rank = self.stated_shape.len() == self.shape.len();
        if !has_rank || !self.stated_shape.iter().zip(&self.shape).all(fits) {
            return Err(self.mismatch(file, format!("{:?}", self.shape)).into());
        }
        Ok(())
    }

    fn feed_picture(&mut self, sight: &Sight, file: &str) -> Result<(), FilterError> {
        let picture = PictureInput::new(&self.described(file), &self.stated_shape)?;
        let size_px = picture.size_px(sight.size_px());
        self.shape = vec![1, picture.channels, size_px.y as usize, size_px.x as usize];
        self.values = match (sight.value(self.input, size_px)?, picture.channels) {
            (Value::Picture(levels), _) => picture.planes(&levels, size_px)?,
            (Value::Labels(labels), 1) => labels.iter().map(|&label| label.into()).collect(),
            (Value::Numbers(depth_m), 1) => depth_m.iter().map(|at_m| at_m.min(FAR_M)).collect(),
            _ => return Err(self.mismatch(file, "[1, 1, height, width]".into()).into()),
        };
        Ok(())
    }

    fn described(&self, file: &str) -> String {
        format!("the input {} of {file}", self.name)
    }

    fn mismatch(&self, file: &str, expected: String) -> InferenceError {
        let found = shape_in_words(&self.stated_shape);
        InferenceError::Input { name: self.described(file), found, expected }
    }
}

fn row_of(object: &SeenObject) -> [f32; OBJECT_COLUMNS] {
    let SeenObject { class, score, rect, distance_m } = object;
    let label = label_names().iter().position(|name| name == class).unwrap_or(0);
    // `min` passes over a NaN, so an unknown distance is far too.
    [rect.min.x, rect.min.y, rect.max.x, rect.max.y, *score, label as f32, distance_m.min(FAR_M)]
}
