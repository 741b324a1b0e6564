//! Filters in Python. The library has no interpreter; the Python package lends it one.

use std::error::Error;
use std::sync::{Arc, OnceLock};

use super::{Filter, FilterError, Filtered, Input, Sight, Value};
use crate::inference::Library;

/// An exception, whose text is its traceback.
pub type ScriptError = Box<dyn Error + Send + Sync>;

/// Makes a filter's source ready to run.
pub trait Interpreter: Send + Sync {
    /// Runs the source, and finds what the filter calls. No two scripts may share any state.
    fn load(&self, filter: &Filter, source: &str) -> Result<Box<dyn Script>, ScriptError>;
}

/// A filter's function or object.
pub trait Script: Send + Sync {
    /// Forgets all earlier frames.
    fn reset(&mut self);

    /// Calls the filter. The script keeps the input `state` itself, so that is not among these.
    fn step(&mut self, inputs: Vec<(Input, Value)>) -> Result<Filtered, ScriptError>;
}

/// The user's leave to run one filter's Python, with what runs it. No file can give this.
#[derive(Clone, Default)]
pub struct Permit(pub Option<Arc<dyn Interpreter>>);

/// Conditions are the same whoever may run them.
impl PartialEq for Permit {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Permit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_tuple("Permit").field(&self.0.is_some()).finish()
    }
}

static FOR_ALL: OnceLock<Arc<dyn Interpreter>> = OnceLock::new();

/// Lets every condition in this process run its Python, as `--allow-python` does.
pub fn permit_all_python(interpreter: Arc<dyn Interpreter>) {
    FOR_ALL.get_or_init(|| interpreter);
}

impl Filter {
    /// Whether the filter is Python that the user has not allowed to run.
    pub fn is_barred(&self) -> bool {
        self.is_python() && self.interpreter().is_none()
    }

    fn interpreter(&self) -> Option<&Arc<dyn Interpreter>> {
        self.permit.0.as_ref().or(FOR_ALL.get().filter(|_| !self.is_part_of_a_script()))
    }

    /// Whether the filter was given as a function, whose made-up path is in angle brackets. Its
    /// source is then the whole script around it, and to load that would be to run the script again.
    fn is_part_of_a_script(&self) -> bool {
        self.file.starts_with('<')
    }

    fn refusal(&self) -> FilterError {
        let file = self.file.clone();
        if self.is_part_of_a_script() {
            FilterError::PartOfAScript { file }
        } else {
            FilterError::NotPermitted { file }
        }
    }

    fn failure(&self, cause: ScriptError) -> FilterError {
        FilterError::Python { file: self.file.clone(), cause }
    }
}

/// Loads the very bytes that were hashed, and never the file again.
pub(super) fn load(filter: &Filter, library: Library) -> Result<Box<dyn Script>, FilterError> {
    let interpreter = filter.interpreter().ok_or_else(|| filter.refusal())?;
    let source = library.text(&filter.file)?;
    interpreter.load(filter, &source.text).map_err(|cause| filter.failure(cause))
}

pub(super) fn step(
    script: &mut dyn Script,
    filter: &Filter,
    sight: &Sight,
) -> Result<Filtered, FilterError> {
    let mut inputs = Vec::new();
    for &input in filter.inputs.iter().filter(|&&input| input != Input::State) {
        inputs.push((input, sight.value(input, sight.size_px())?));
    }
    script.step(inputs).map_err(|cause| filter.failure(cause))
}
