//! `phosnav._native`: the library, with NumPy's arrays and Python's exceptions.
//!
//! Users call the package's Python modules, which hold the signatures and the docstrings.
//! `_native.pyi` states what is here.

mod analysis;
mod arrays;
mod command;
mod condition;
mod errors;
mod input;
mod interpreter;
mod phosphenes;
mod pipeline;
mod practice;
mod release;
mod results;
mod scenario;
mod worlds;

use pyo3::prelude::*;

/// The system's allocator hands each frame's memory back, and then faults it in again for the next.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::analysis::analyze;
    #[pymodule_export]
    use super::command::{prefer_runtime, run_command};
    #[pymodule_export]
    use super::condition::Condition;
    #[pymodule_export]
    use super::phosphenes::Phosphenes;
    #[pymodule_export]
    use super::pipeline::{Pipeline, Shapes};
    #[pymodule_export]
    use super::practice::Practice;
    #[pymodule_export]
    use super::results::{Recording, trial_folder, trials_csv};
    #[pymodule_export]
    use super::scenario::Scenario;
    #[pymodule_export]
    use super::worlds::Worlds;
    use super::*;

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        release::note_process();
        let inputs = phosnav::pipeline::Input::ALL.map(|input| input.to_string());
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("INPUTS", inputs)?;
        module.add("LABELS", phosnav::pipeline::label_names())?;
        module.add("GLANCE_S", phosnav::world::walker::GLANCE_S)?;
        module.add("TURN_DEG_PER_S", phosnav::lab::headless::TURN_DEG_PER_S)?;
        module.add("NOD_DEG_PER_S", phosnav::lab::headless::NOD_DEG_PER_S)?;
        module.add("FAR_M", phosnav::pipeline::FAR_M)
    }
}
