//! The one way from a frame source to the display: shutter, pipeline and delay line.

use super::timing::{DelayLine, Shutter};
use super::worker::{Capture, CaptureError, Worker, finish};
use super::{Condition, Pipeline, Stages};
use crate::frame::Stamp;

/// A worker that is silent for this long is stale, and its last picture is taken down.
const STALE_S: f64 = 1.0;
/// A worker that is silent for this long has stalled.
const STALLED_S: f64 = 5.0;

/// Whatever takes frames: a renderer, a recorded walk, a video, a camera.
pub trait FrameSource {
    /// Whether a frame could be taken now. The shutter waits for a camera's next picture.
    fn has_frame(&self) -> bool {
        true
    }

    /// Begins to take the frame with this stamp. It must not wait for the pixels.
    fn capture(&mut self, stamp: Stamp) -> Capture;
}

impl<F: FnMut(Stamp) -> Capture> FrameSource for F {
    fn capture(&mut self, stamp: Stamp) -> Capture {
        self(stamp)
    }
}

/// Where the pipeline runs.
enum Runner {
    /// On the caller's thread, which waits for it. Simulated time stands still meanwhile.
    Waiting(Box<Pipeline>),
    /// On a worker, so that the display never waits.
    Background(Worker),
}

/// What one display frame brought.
#[derive(Default)]
pub struct Progress {
    /// The stamps and amplitudes of all frames that the pipeline finished, shown or not.
    pub stimulations: Vec<(Stamp, Vec<f32>)>,
    /// The percept that is new in this display frame.
    pub arrival: Option<Arrival>,
}

/// How a percept came to be shown. [`CaptureLoop::showing`] has its stages.
#[derive(Debug, Clone, Copy)]
pub struct Arrival {
    /// How many display frames after its pose it is shown.
    pub display_frames: u64,
    /// Whether it missed the display frame at which the display delay was over.
    pub is_late: bool,
}

/// Takes frames at a condition's rate, and shows their percepts after its delay.
pub struct CaptureLoop {
    shutter: Shutter,
    runner: Runner,
    delay_line: DelayLine,
    showing: Option<Stages>,
    /// Counts the display frames.
    display_frame: u64,
    time_s: f64,
    /// When the first frame went to the worker since it last answered.
    waiting_since_s: Option<f64>,
}

impl CaptureLoop {
    /// A loop in simulated time, which waits for each percept.
    pub fn waiting(condition: &Condition, pipeline: Pipeline) -> Self {
        Self::new(condition, Runner::Waiting(pipeline.into()))
    }

    /// A loop on the real clock, which never waits. If the pipeline is slow, the newest frame wins.
    pub fn in_background(condition: &Condition, pipeline: Pipeline) -> Self {
        Self::new(condition, Runner::Background(Worker::spawn(pipeline)))
    }

    fn new(condition: &Condition, runner: Runner) -> Self {
        Self {
            shutter: Shutter::new(condition),
            runner,
            delay_line: DelayLine::new(condition),
            showing: None,
            display_frame: 0,
            time_s: 0.0,
            waiting_since_s: None,
        }
    }

    /// Shows each percept as soon as it is made, whatever the condition's delay.
    pub fn without_delay(self) -> Self {
        Self { delay_line: DelayLine::default(), ..self }
    }

    /// Lets the time of a [`waiting`](Self::waiting) loop start again from anywhere. A
    /// loop that waits for its percepts also resets its pipeline.
    pub fn rewind(&mut self) {
        if let Runner::Waiting(pipeline) = &mut self.runner {
            pipeline.reset();
        }
        self.shutter.rewind();
        self.delay_line.clear();
        self.showing = None;
        self.time_s = 0.0;
    }

    /// The stages of the percept that is showing.
    pub fn showing(&self) -> Option<&Stages> {
        self.showing.as_ref()
    }

    /// Whether the worker has been silent for so long that its last percept would mislead.
    pub fn is_stale(&self) -> bool {
        self.silent_s() > STALE_S
    }

    /// Whether a step at `time_s` would take a frame.
    pub fn is_due(&self, time_s: f64) -> bool {
        self.shutter.clone().due(time_s, self.display_frame).is_some()
    }

    /// Does the work of the display frame at `time_s`.
    pub fn step(
        &mut self,
        time_s: f64,
        mut source: impl FrameSource,
    ) -> Result<Progress, CaptureError> {
        let previous_s = std::mem::replace(&mut self.time_s, time_s);
        self.display_frame += 1;
        let due = source.has_frame().then(|| self.shutter.due(time_s, self.display_frame));
        let capture = due.flatten().map(|stamp| source.capture(stamp));
        let mut progress = Progress::default();
        for stages in self.run(capture)? {
            let amplitudes = stages.amplitudes.clone();
            progress.stimulations.extend(amplitudes.map(|each| (stages.percept.stamp, each)));
            self.delay_line.push(stages);
        }
        if let Some(stages) = self.delay_line.due(time_s) {
            let stamp = stages.percept.stamp;
            let is_late = self.delay_line.is_late(stamp, previous_s);
            progress.arrival =
                Some(Arrival { display_frames: self.display_frame - stamp.display_frame, is_late });
            self.showing = Some(stages);
        }
        Ok(progress)
    }

    /// Hands a capture to the pipeline, and returns the frames that it has finished.
    fn run(&mut self, capture: Option<Capture>) -> Result<Vec<Stages>, CaptureError> {
        let worker = match &mut self.runner {
            Runner::Waiting(pipeline) => {
                return capture.into_iter().map(|capture| finish(capture, pipeline)).collect();
            }
            Runner::Background(worker) => worker,
        };
        let finished = worker.finished()?;
        if !finished.is_empty() {
            self.waiting_since_s = None;
        }
        if let Some(capture) = capture {
            worker.submit(capture);
            self.waiting_since_s.get_or_insert(self.time_s);
        }
        if self.silent_s() >= STALLED_S {
            return Err(CaptureError::Stalled { silent_s: STALLED_S });
        }
        Ok(finished)
    }

    fn silent_s(&self) -> f64 {
        self.waiting_since_s.map_or(0.0, |since_s| self.time_s - since_s)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Frame;

    fn frame(stamp: Stamp) -> Frame {
        Frame { stamp, ..Frame::of_picture(image::RgbaImage::new(32, 32), 60.0) }
    }

    fn control() -> (Condition, Pipeline) {
        let condition = Condition::load("normal_matched").unwrap();
        let pipeline = Pipeline::new(&condition, &Default::default()).unwrap();
        (condition, pipeline)
    }

    #[test]
    fn at_90_hz_every_third_display_frame_brings_the_percept_of_two_frames_before() {
        let (condition, pipeline) = control();
        let mut capture_loop = CaptureLoop::waiting(&condition, pipeline);
        let source = |stamp| -> Capture { Box::new(move || Ok(frame(stamp))) };
        let ages = [0, 1, 2, 3, 4, 5].map(|display_frame| {
            let progress = capture_loop.step(f64::from(display_frame) / 90.0, source).unwrap();
            progress.arrival.map(|arrival| (arrival.display_frames, arrival.is_late))
        });
        assert_eq!(ages, [None, None, Some((2, false)), None, None, Some((2, false))]);
    }

    #[test]
    fn a_stalled_worker_goes_stale_and_then_fails() {
        let (condition, pipeline) = control();
        let mut capture_loop = CaptureLoop::in_background(&condition, pipeline);
        let (_gate, waiting) = crossbeam_channel::bounded::<()>(0);
        let source = |stamp| -> Capture {
            let waiting = waiting.clone();
            Box::new(move || Ok(waiting.recv().map(|()| frame(stamp))?))
        };
        let mut is_stale_at =
            |time_s| capture_loop.step(time_s, source).map(|_| capture_loop.is_stale());
        assert_eq!(
            [0.0, 0.9, 1.1].map(|time_s| is_stale_at(time_s).unwrap()),
            [false, false, true]
        );
        assert!(is_stale_at(5.1).unwrap_err().to_string().contains("no percept for 5 s"));
    }
}
