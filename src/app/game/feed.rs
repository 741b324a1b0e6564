//! A live trial's way from head pose to view: the camera, and the capture loop once it has loaded.

use std::sync::Arc;

use glam::Vec2;

use super::background::Background;
use super::display::Content;
use super::percepts::Percepts;
use crate::frame::{Pose, Stamp};
use crate::inference::Provenance;
use crate::lab::record::FrameRow;
use crate::lab::trial::{Trial, TrialError, TrialSpec};
use crate::pipeline::{CaptureError, Condition, Pipeline, Scene, Shutter, Stages};
use crate::world::render::{Renderer, StreetMesh};
use crate::world::{HeadCamera, Viewpoint};

pub(super) struct Feed {
    condition: Condition,
    pub camera: HeadCamera,
    /// Loading a pipeline takes a while, and the first may have to install ONNX Runtime.
    loading: Option<Background<Result<Pipeline, TrialError>>>,
    /// The capture loop, once the pipeline has loaded, if the condition has a camera.
    percepts: Option<Percepts>,
    /// A condition with no camera still gets a row of `frames.csv` for each period, from this shutter.
    shutter: Shutter,
    /// The last known gaze, which is kept through a blink.
    gaze_deg: Vec2,
    pub networks: Vec<Provenance>,
    pub electrodes: Vec<String>,
}

impl Feed {
    /// Begins to load the pipeline, and to warm its shaders and networks with one frame.
    pub fn new(renderer: &Renderer, mesh: Arc<StreetMesh>, spec: &TrialSpec) -> Self {
        let condition = spec.condition.clone();
        let camera = HeadCamera::new(renderer, mesh, &condition, condition.camera.intrinsics());
        let capture = camera.capture(Viewpoint::default(), Stamp::default());
        let spec = spec.clone();
        let load = move || {
            let mut pipeline = spec.pipeline()?;
            pipeline.rehearse(capture().map_err(CaptureError::Source)?)?;
            Ok(pipeline)
        };
        Self {
            shutter: Shutter::new(&condition),
            condition,
            camera,
            loading: Some(Background::start(load)),
            percepts: None,
            gaze_deg: Vec2::ZERO,
            networks: Vec::new(),
            electrodes: Vec::new(),
        }
    }

    /// Whether the pipeline has loaded.
    pub fn is_ready(&mut self) -> Result<bool, TrialError> {
        if let Some(loaded) = self.loading.take_if(|loading| loading.is_done()) {
            let pipeline = loaded.wait()?;
            self.networks = pipeline.networks();
            self.electrodes = pipeline.electrodes().unwrap_or_default().to_vec();
            if self.condition.uses_camera() {
                self.percepts = Some(Percepts::new(&self.condition, pipeline));
            }
        }
        Ok(self.loading.is_none())
    }

    /// Starts a capture if one is due, and returns the row of a percept that is new in this frame.
    pub fn step(&mut self, trial: &mut Trial) -> Result<Option<FrameRow>, TrialError> {
        if !self.is_ready()? {
            return Ok(None);
        }
        let Some(percepts) = &mut self.percepts else {
            let row =
                |Stamp { frame, time_s, .. }| FrameRow { frame, time_s, ..FrameRow::default() };
            return Ok(self.shutter.due(trial.time_s(), 0).map(row));
        };
        self.gaze_deg = trial.gaze_deg.unwrap_or(self.gaze_deg);
        let viewpoint = Viewpoint { gaze_deg: self.gaze_deg, ..trial.viewpoint() };
        let (stimulations, row) =
            percepts.step(trial.time_s(), |stamp| self.camera.capture(viewpoint, stamp))?;
        trial.stimulated(stimulations);
        Ok(row)
    }

    /// The stages of the percept that is showing.
    pub fn stages(&self) -> Option<&Stages> {
        self.percepts.as_ref()?.stages()
    }

    /// What the view shows now.
    pub fn content(&self, street_from_room: Pose) -> Content {
        match self.condition.scene {
            Scene::Street => Content::Street(self.camera.mesh.clone(), street_from_room),
            _ => self.percepts.as_ref().map_or(Content::Black, Percepts::content),
        }
    }
}
