//! Work on a thread of its own, so that no display frame waits for a disk or a network.

use std::thread::{self, JoinHandle};

/// A job that is under way, or whose result has not been taken yet.
pub struct Background<T>(JoinHandle<T>);

impl<T: Send + 'static> Background<T> {
    /// Starts the job.
    pub fn start(job: impl FnOnce() -> T + Send + 'static) -> Self {
        Self(thread::spawn(job))
    }

    /// Whether [`wait`](Self::wait) would return at once.
    pub fn is_done(&self) -> bool {
        self.0.is_finished()
    }

    /// The job's result.
    pub fn wait(self) -> T {
        self.0.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
