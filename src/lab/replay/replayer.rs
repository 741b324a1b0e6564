//! The percept for any moment of a recording, under its own condition or another.

use super::Walked;
use super::amplitudes::{LEAD_IN_S, stimulate};
use crate::frame::{Frame, Stamp};
use crate::lab::record::FrameRow;
use crate::lab::trial::TrialError;
use crate::pipeline::{
    Capture, CaptureError, CaptureLoop, Condition, FrameSource, Gaze, Pipeline, Scene, Stages,
};
use crate::world::render::{Renderer, StreetMesh};
use crate::world::{HeadCamera, Viewpoint};

/// A longer step forward is a jump, after which the pipeline starts afresh.
const JUMP_S: f64 = 1.0;
/// The side of the picture of the street itself, which has no camera of its own.
const STREET_PX: u32 = 512;

/// Makes the percept for any moment of a recording.
pub struct Replayer {
    /// The condition that it shows.
    pub condition: Condition,
    source: RecordedCamera,
    timing: Timing,
}

/// When percepts appear.
enum Timing {
    /// When they did in the trial, with its latencies and dropped frames.
    AsRecorded(Box<AsRecorded>),
    /// When they would have, had the trial been walked under another condition or in another look.
    AsConfigured(Box<AsConfigured>),
}

impl Replayer {
    /// A replay of `walked` under `condition`.
    pub fn new(
        renderer: &Renderer,
        walked: &Walked,
        condition: Condition,
    ) -> Result<Self, TrialError> {
        let manifest = &walked.recording.manifest;
        if condition.gaze == Gaze::Live && manifest.condition.gaze != Gaze::Live {
            return Err(TrialError::NoGaze { condition: condition.name });
        }
        // The first release never limited a simulated walker's flashes, but a person is watching.
        let limits_flashes = manifest.settings.flash_limiter
            || (manifest.equipment.headless && manifest.is_of_first_release());
        let is_as_walked = condition == manifest.condition && walked.look == manifest.settings.look;
        // Recorded amplitudes show what was seen, without the Python that made them.
        let has_amplitudes = !walked.stimulations.is_empty() || walked.recording.frames.is_empty();
        let spares_python = condition.barred_filter().is_some() && is_as_walked && has_amplitudes;
        let running = if spares_python {
            &Condition { scene: Scene::Black, ..condition.without_networks() }
        } else {
            &condition
        };
        let pipeline = Pipeline::new(running, &manifest.viewer())?.limiting_flashes(limits_flashes);
        let mesh = StreetMesh::new(renderer, &walked.course.street, walked.look)?;
        let intrinsics = condition.intrinsics(manifest.settings.window_deg, STREET_PX);
        let camera = HeadCamera::new(renderer, mesh.into(), &condition, intrinsics);
        let timing = if condition.uses_camera() && !is_as_walked {
            let capture_loop = CaptureLoop::waiting(&condition, pipeline);
            Timing::AsConfigured(AsConfigured { capture_loop, next_frame: 0, time_s: 0.0 }.into())
        } else {
            Timing::AsRecorded(AsRecorded { pipeline, latest: None }.into())
        };
        let source = RecordedCamera { camera, walked: walked.clone() };
        Ok(Self { condition, source, timing })
    }

    /// The stages of the percept that is showing at a moment, if one has arrived by then.
    pub fn stages_at(&mut self, time_s: f64) -> Result<Option<&Stages>, TrialError> {
        match &mut self.timing {
            Timing::AsRecorded(timing) => timing.stages_at(time_s, &self.condition, &self.source),
            Timing::AsConfigured(timing) => timing.stages_at(time_s, &self.condition, &self.source),
        }
    }
}

/// The head camera, moved as it was in the trial.
struct RecordedCamera {
    camera: HeadCamera,
    walked: Walked,
}

impl FrameSource for &RecordedCamera {
    fn capture(&mut self, stamp: Stamp) -> Capture {
        let recording = &self.walked.recording;
        let sample = recording.sample_at(stamp.time_s);
        self.camera.mesh.place(self.walked.postures(sample.time_s));
        let viewpoint = Viewpoint {
            gaze_deg: recording.gaze_at(stamp.time_s),
            ..Viewpoint::in_course(&self.walked.course, sample.eye(), sample.goal_bearing_deg)
        };
        self.camera.capture(viewpoint, stamp)
    }
}

impl RecordedCamera {
    fn frame(mut self: &Self, stamp: Stamp) -> Result<Frame, CaptureError> {
        self.capture(stamp)().map_err(CaptureError::Source)
    }
}

struct AsConfigured {
    capture_loop: CaptureLoop,
    next_frame: u64,
    time_s: f64,
}

impl AsConfigured {
    fn stages_at(
        &mut self,
        time_s: f64,
        condition: &Condition,
        source: &RecordedCamera,
    ) -> Result<Option<&Stages>, TrialError> {
        let frame_at = |time_s: f64| (time_s * condition.update_rate_hz + 1e-6) as u64;
        let step_s = time_s - std::mem::replace(&mut self.time_s, time_s);
        let is_jump = !(0.0..JUMP_S).contains(&step_s);
        if is_jump {
            self.capture_loop.rewind();
            self.next_frame = 0;
        }
        if !condition.has_memory() || is_jump {
            let showing = frame_at(time_s - condition.display_delay_ms / 1000.0);
            self.next_frame = self.next_frame.max(showing);
        }
        // Each frame is taken exactly on time, wherever the playhead happens to stop.
        while self.next_frame <= frame_at(time_s) {
            self.capture_loop.step(condition.stamp(self.next_frame).time_s, source)?;
            self.next_frame += 1;
        }
        self.capture_loop.step(time_s, source)?;
        Ok(self.capture_loop.showing())
    }
}

struct AsRecorded {
    pipeline: Pipeline,
    latest: Option<Stages>,
}

impl AsRecorded {
    fn stages_at(
        &mut self,
        time_s: f64,
        condition: &Condition,
        source: &RecordedCamera,
    ) -> Result<Option<&Stages>, TrialError> {
        if !condition.uses_camera() {
            // The street itself is seen with no delay.
            let stamp = Stamp { time_s, ..Stamp::default() };
            if self.shown() != Some(stamp) {
                self.latest = Some(self.pipeline.step(source.frame(stamp)?)?);
            }
            return Ok(self.latest.as_ref());
        }
        let arrived = source.walked.recording.frames_arrived_by(time_s);
        let Some(wanted) = arrived.last() else { return Ok(None) };
        if self.shown().is_none_or(|shown| shown.frame != wanted.frame) {
            match source.walked.stimulations.binary_search_by_key(&wanted.frame, |row| row.frame) {
                Ok(index) => self.repeat_up_to(index, condition, source)?,
                Err(_) => self.reconstruct(arrived, condition, source)?,
            }
        }
        Ok(self.latest.as_ref())
    }

    fn shown(&self) -> Option<Stamp> {
        self.latest.as_ref().map(|stages| stages.frame.stamp)
    }

    /// Shows recorded amplitudes again, after all the earlier ones that still have an effect.
    fn repeat_up_to(
        &mut self,
        index: usize,
        condition: &Condition,
        source: &RecordedCamera,
    ) -> Result<(), TrialError> {
        let stimulations = &source.walked.stimulations[..=index];
        let wanted = &stimulations[index];
        let shown = self.shown().map(|stamp| stamp.frame).filter(|&frame| frame < wanted.frame);
        // Only a periphery, and the pictures of the stages, need the camera.
        let needs_camera = condition.periphery.is_some() || condition.has_memory();
        for row in &stimulations[stimulations.partition_point(|row| Some(row.frame) <= shown)..] {
            let is_recent = wanted.time_s - row.time_s < LEAD_IN_S;
            let stamp = Stamp { frame: row.frame, time_s: row.time_s, ..Stamp::default() };
            if row.frame == wanted.frame || (is_recent && needs_camera) {
                let frame = source.frame(stamp)?;
                self.latest = Some(self.pipeline.step_with(frame, Some(&row.amplitudes))?);
            } else if is_recent || condition.changes_in_time() {
                stimulate(&mut self.pipeline, &source.walked.recording, row)?;
            }
        }
        Ok(())
    }

    /// Works out the last of these percepts again, and those on the way if the condition remembers.
    fn reconstruct(
        &mut self,
        frames: &[FrameRow],
        condition: &Condition,
        source: &RecordedCamera,
    ) -> Result<(), TrialError> {
        let last = frames.len() - 1;
        let is_close =
            |shown: &Stamp| (0.0..JUMP_S).contains(&(frames[last].time_s - shown.time_s));
        let before = self.shown().filter(is_close);
        if before.is_none() {
            self.pipeline.reset();
        }
        let first = match before {
            Some(shown) if condition.has_memory() => {
                frames.partition_point(|row| row.frame <= shown.frame)
            }
            _ => last,
        };
        for row in &frames[first..] {
            let stamp = Stamp { frame: row.frame, time_s: row.time_s, ..Stamp::default() };
            self.latest = Some(self.pipeline.step(source.frame(stamp)?)?);
        }
        Ok(())
    }
}
