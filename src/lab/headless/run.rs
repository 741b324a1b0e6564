//! A world, a camera in it and the loop that makes its percepts, in simulated time.

use image::RgbaImage;

use crate::frame::{Frame, Stamp};
use crate::lab::record::{Equipment, FrameRow, Outcome};
use crate::lab::trial::{Meter, Trial, TrialError};
use crate::pipeline::{Capture, CaptureLoop, Pipeline};
use crate::world::render::Renderer;
use crate::world::{Episode, HeadCamera, Intent, Viewpoint};

/// A walk under way. Each tick is a [`look`](Self::look) and then a [`walk`](Self::walk).
pub(super) struct Run {
    pub episode: Episode,
    pub camera: HeadCamera,
    pub capture_loop: CaptureLoop,
}

/// What is told of all that happens in a run.
pub(super) enum Witness<'a> {
    /// A trial, which measures the run and records it.
    Trial(&'a mut Trial),
    /// A meter, which leaves nothing on a disk.
    Meter(&'a mut Meter),
}

impl Run {
    /// Whether the next look takes a frame.
    pub fn wants_frame(&self) -> bool {
        self.capture_loop.is_due(self.episode.moment().time_s)
    }

    /// Records the taking of a frame of the street as it stands.
    pub fn expose(&mut self, encoder: &mut wgpu::CommandEncoder) -> Capture {
        self.camera.mesh.place(self.episode.lookout().postures());
        let now = self.episode.moment();
        let viewpoint = Viewpoint::in_course(self.episode.course(), now.eye, now.goal_bearing_deg);
        self.camera.expose(encoder, viewpoint)
    }

    /// Makes a percept of the frame that was [wanted](Self::wants_frame), and says whether one has
    /// arrived. Without a capture the frame is blank, for a condition that looks at nothing.
    pub fn look(
        &mut self,
        mut capture: Option<Capture>,
        witness: Witness,
    ) -> Result<bool, TrialError> {
        let source = |stamp: Stamp| -> Capture {
            let blank = || Ok(Frame::of_picture(RgbaImage::new(1, 1), 60.0));
            let capture = capture.take().unwrap_or_else(|| Box::new(blank));
            Box::new(move || Ok(Frame { stamp, ..capture()? }))
        };
        let time_s = self.episode.moment().time_s;
        let progress = self.capture_loop.step(time_s, source)?;
        let arrived = progress.arrival.zip(self.capture_loop.showing());
        let row = arrived.map(|(arrival, stages)| FrameRow::new(stages, arrival));
        let has_arrived = row.is_some();
        let latency_s = arrived.map_or(0.0, |(_, stages)| time_s - stages.percept.stamp.time_s);
        match (witness, row) {
            (Witness::Trial(trial), row) => {
                trial.stimulated(progress.stimulations);
                if let Some(row) = row {
                    trial.shown(row, latency_s, &self.episode.lookout());
                }
            }
            (Witness::Meter(meter), Some(row)) => {
                meter.shown(&row.with_latency(latency_s), &self.episode.lookout());
            }
            (Witness::Meter(_), None) => {}
        }
        Ok(has_arrived)
    }

    /// Moves the world on by a tick, and says if the walk is over.
    pub fn walk(&mut self, intent: &Intent, witness: Witness) -> Option<Outcome> {
        let moment = self.episode.step(intent).clone();
        match witness {
            Witness::Trial(trial) => trial.observe(moment),
            Witness::Meter(meter) => {
                meter.observe(moment, &self.episode.course().street);
                meter.moment.ending.map(Outcome::from)
            }
        }
    }
}

/// What a trial without a window runs on.
pub(super) fn equipment(renderer: &Renderer, pipeline: &Pipeline) -> Equipment {
    Equipment {
        gpu: renderer.description(),
        headset: None,
        audio: None,
        headless: true,
        networks: pipeline.networks(),
        walker: None,
        electrodes: pipeline.electrodes().unwrap_or_default().to_vec(),
    }
}
