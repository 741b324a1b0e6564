//! The pipeline on its own thread, so that the render loop never waits for it.

use std::thread;

use crossbeam_channel::{Receiver, Sender, TryRecvError, TrySendError};

use super::{Pipeline, Stages};
use crate::frame::Frame;

/// Finishes a capture. It may wait for the graphics device, so the worker calls it.
type Capture = Box<dyn FnOnce() -> anyhow::Result<Frame> + Send>;

/// A running pipeline. Its thread ends when this is dropped.
pub struct Worker {
    captures: Sender<Capture>,
    /// The worker's own end of `captures`, for taking back a frame that it has not started on.
    unstarted: Receiver<Capture>,
    results: Receiver<anyhow::Result<Stages>>,
}

impl Worker {
    /// Starts the thread.
    pub fn spawn(mut pipeline: Pipeline) -> std::io::Result<Self> {
        let (captures, inbox) = crossbeam_channel::bounded::<Capture>(1);
        let (outbox, results) = crossbeam_channel::unbounded();
        let unstarted = inbox.clone();
        let work = move || {
            inbox.iter().try_for_each(|capture| {
                outbox.send(capture().and_then(|frame| pipeline.step(frame))).ok()
            })
        };
        thread::Builder::new().name("pipeline".into()).spawn(work)?;
        Ok(Self { captures, unstarted, results })
    }

    /// Hands over a frame. It replaces any that is still waiting: the newest wins.
    pub fn submit(&self, capture: impl FnOnce() -> anyhow::Result<Frame> + Send + 'static) {
        let mut capture: Capture = Box::new(capture);
        while let Err(TrySendError::Full(returned)) = self.captures.try_send(capture) {
            capture = returned;
            drop(self.unstarted.try_recv());
        }
    }

    /// The next finished frame, if there is one yet.
    pub fn finished(&self) -> anyhow::Result<Option<Stages>> {
        match self.results.try_recv() {
            Ok(result) => result.map(Some),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => anyhow::bail!("the pipeline's thread crashed"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Stamp;
    use crate::pipeline::Condition;

    fn frame(number: u64) -> anyhow::Result<Frame> {
        let stamp = Stamp { frame: number, ..Stamp::default() };
        Ok(Frame { stamp, ..super::super::blank_frame(&Condition::load("blind")?) })
    }

    #[test]
    fn a_busy_worker_blocks_nobody_and_then_takes_the_newest_frame() {
        let worker = Worker::spawn(
            Pipeline::new(&Condition::load("blind").unwrap(), &Default::default()).unwrap(),
        )
        .unwrap();
        let (gate, waiting) = crossbeam_channel::bounded(0);
        worker.submit(move || {
            waiting.iter().count();
            frame(0)
        });
        gate.send(()).unwrap();
        (1..=5).for_each(|number| worker.submit(move || frame(number)));
        assert!(worker.finished().unwrap().is_none());
        drop(gate);
        let finished =
            [(); 2].map(|()| worker.results.recv().unwrap().unwrap().percept.stamp.frame);
        assert_eq!(finished, [0, 5]);
    }
}
