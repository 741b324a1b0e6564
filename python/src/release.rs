//! Doing the library's work while other Python threads run.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The id of the process that imported the package.
static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();

pub fn note_process() {
    FIRST_PROCESS.get_or_init(std::process::id);
}

/// Does `work` without the GIL. A panic, which is a fault in phosnav, becomes an ordinary exception.
pub fn released<T: Send>(py: Python, work: impl FnOnce() -> PyResult<T> + Send) -> PyResult<T> {
    let pool = pool_after_fork()?;
    let in_pool = || match pool {
        Some(pool) => pool.install(work),
        None => work(),
    };
    py.detach(|| catch_unwind(AssertUnwindSafe(in_pool))).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        Err(PyRuntimeError::new_err(format!("phosnav failed; please report this: {text}")))
    })
}

/// A forked process has none of its parent's threads, and would wait for them for ever. Gymnasium
/// and PyTorch both fork their workers, so each of those gets a pool of its own.
fn pool_after_fork() -> PyResult<Option<Arc<ThreadPool>>> {
    static POOLS: Mutex<Vec<(u32, Arc<ThreadPool>)>> = Mutex::new(Vec::new());
    let process = std::process::id();
    if FIRST_PROCESS.get() == Some(&process) {
        return Ok(None);
    }
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if pools.last().is_none_or(|&(owner, _)| owner != process) {
        let pool = ThreadPoolBuilder::new().build();
        let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        pools.push((process, pool.into()));
    }
    Ok(pools.last().map(|(_, pool)| pool.clone()))
}
