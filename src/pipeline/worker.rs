//! The pipeline on its own thread, so that the render loop never waits for it.

use std::error::Error;
use std::thread;

use crossbeam_channel::{Receiver, Sender, TryRecvError, TrySendError};

use super::{Pipeline, PipelineError, Stages};
use crate::frame::Frame;

/// Finishes taking a frame. It may wait for a graphics device, so whoever runs the pipeline calls it.
pub type Capture = Box<dyn FnOnce() -> Result<Frame, Box<dyn Error + Send + Sync>> + Send>;

/// Why no percept could be made.
#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    /// The source could not finish a frame.
    #[error(transparent)]
    Source(Box<dyn Error + Send + Sync>),
    /// A stage failed.
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
    /// The worker has gone quiet.
    #[error("the pipeline gave no percept for {silent_s} s")]
    Stalled {
        /// How long it was waited for.
        silent_s: f64,
    },
    /// The worker has ended.
    #[error("the pipeline's thread crashed")]
    Crashed,
}

/// Waits for a frame, and makes its percept.
pub(super) fn finish(capture: Capture, pipeline: &mut Pipeline) -> Result<Stages, CaptureError> {
    let frame = capture().map_err(CaptureError::Source)?;
    Ok(pipeline.step(frame)?)
}

/// A running pipeline. Its thread ends when this is dropped.
pub(super) struct Worker {
    captures: Sender<Capture>,
    /// The worker's own end of `captures`, for taking back a frame that it has not started on.
    unstarted: Receiver<Capture>,
    results: Receiver<Result<Stages, CaptureError>>,
}

impl Worker {
    /// Starts the thread.
    pub fn spawn(mut pipeline: Pipeline) -> Self {
        let (captures, inbox) = crossbeam_channel::bounded::<Capture>(1);
        let (outbox, results) = crossbeam_channel::unbounded();
        let unstarted = inbox.clone();
        thread::spawn(move || {
            for capture in inbox {
                if outbox.send(finish(capture, &mut pipeline)).is_err() {
                    break;
                }
            }
        });
        Self { captures, unstarted, results }
    }

    /// Hands over a frame. It replaces any that is still waiting: the newest wins.
    pub fn submit(&self, mut capture: Capture) {
        while let Err(TrySendError::Full(returned)) = self.captures.try_send(capture) {
            capture = returned;
            drop(self.unstarted.try_recv());
        }
    }

    /// The frames that have been finished since the last call.
    pub fn finished(&self) -> Result<Vec<Stages>, CaptureError> {
        let mut finished = Vec::new();
        loop {
            match self.results.try_recv() {
                Ok(result) => finished.push(result?),
                Err(TryRecvError::Empty) => return Ok(finished),
                Err(TryRecvError::Disconnected) => return Err(CaptureError::Crashed),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Stamp;
    use crate::pipeline::Condition;

    fn frame(number: u64) -> Frame {
        let stamp = Stamp { frame: number, ..Stamp::default() };
        Frame { stamp, ..Frame::of_picture(image::RgbaImage::new(8, 8), 60.0) }
    }

    #[test]
    fn a_busy_worker_blocks_nobody_and_then_takes_the_newest_frame() {
        let blind = Condition::load("blind").unwrap();
        let worker = Worker::spawn(Pipeline::new(&blind, &Default::default()).unwrap());
        let (gate, waiting) = crossbeam_channel::bounded(0);
        worker.submit(Box::new(move || {
            waiting.iter().count();
            Ok(frame(0))
        }));
        gate.send(()).unwrap();
        for number in 1..=5 {
            worker.submit(Box::new(move || Ok(frame(number))));
        }
        assert!(worker.finished().unwrap().is_empty());
        drop(gate);
        let next_number = |()| worker.results.recv().unwrap().unwrap().percept.stamp.frame;
        assert_eq!([(); 2].map(next_number), [0, 5]);
    }
}
