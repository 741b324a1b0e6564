//! A live trial's way from head pose to window: camera, worker and delay.

use std::sync::Arc;

use glam::Vec2;

use super::background::Background;
use super::display::Content;
use crate::frame::{Frame, Pose, Stamp};
use crate::inference::Provenance;
use crate::lab::record::FrameRow;
use crate::lab::trial::{Trial, TrialSpec};
use crate::pipeline::{DelayLine, Pipeline, Scene, Shutter, Stages, Worker};
use crate::world::render::{Camera, Renderer, StreetMesh};

/// A worker that is silent for this long has its last picture taken down...
const STALE_S: f64 = 1.0;
/// ...and for this long, ends the trial.
const STALLED_S: f64 = 5.0;

pub(super) struct Feed {
    mesh: Arc<StreetMesh>,
    shows_street: bool,
    uses_camera: bool,
    camera: Camera,
    /// Loading a pipeline takes a while, and the first may have to install ONNX Runtime.
    loading: Option<Background<anyhow::Result<Pipeline>>>,
    worker: Option<Worker>,
    shutter: Shutter,
    delay_line: DelayLine,
    /// When the first frame went to the worker since it last answered.
    waiting_since_s: Option<f64>,
    content: Content,
    tick: u64,
    last_time_s: f64,
    /// It holds through a blink.
    gaze_deg: Vec2,
    pub latest: Option<Stages>,
    pub networks: Vec<Provenance>,
    pub electrodes: Vec<String>,
}

impl Feed {
    /// Begins to load the pipeline, and to warm its shaders and networks with one frame.
    pub fn new(renderer: &Renderer, mesh: Arc<StreetMesh>, spec: &TrialSpec) -> Self {
        let condition = &spec.condition;
        let camera = Camera::new(renderer, condition.camera.intrinsics())
            .with_truth(condition.needs_truth());
        let shot = camera.shoot(&mesh, Pose::default(), Stamp::default());
        let own_spec = spec.clone();
        let load = move || {
            let mut pipeline = own_spec.pipeline()?;
            pipeline.step(Frame { gaze_deg: Some(Vec2::ZERO), ..shot.develop()? })?;
            Ok(pipeline.limiting_flashes(own_spec.settings.flash_limiter))
        };
        Self {
            mesh,
            shows_street: condition.scene == Scene::Street,
            uses_camera: condition.uses_camera(),
            camera,
            loading: Some(Background::start(load)),
            worker: None,
            networks: Vec::new(),
            electrodes: Vec::new(),
            shutter: Shutter::new(condition),
            delay_line: DelayLine::new(condition),
            waiting_since_s: None,
            content: Content::Black,
            tick: 0,
            last_time_s: 0.0,
            gaze_deg: Vec2::ZERO,
            latest: None,
        }
    }

    /// Whether the pipeline has loaded.
    pub fn is_ready(&mut self) -> anyhow::Result<bool> {
        if let Some(loaded) = self.loading.take_if(|loading| loading.is_done()) {
            let pipeline = loaded.wait()?;
            self.networks = pipeline.networks();
            self.electrodes = pipeline.electrodes().unwrap_or_default().to_vec();
            self.worker = self.uses_camera.then(|| Worker::spawn(pipeline)).transpose()?;
        }
        Ok(self.loading.is_none())
    }

    /// Starts a capture if one is due, and returns the row of a percept that is new in this frame.
    pub fn step(&mut self, trial: &Trial) -> anyhow::Result<Option<FrameRow>> {
        if !self.is_ready()? {
            return Ok(None);
        }
        let time_s = trial.time_s();
        let bearing_deg = trial.goal_bearing_deg();
        self.mesh.place(trial.placements());
        self.tick += 1;
        self.gaze_deg = trial.gaze_deg.unwrap_or(self.gaze_deg);
        let last_time_s = std::mem::replace(&mut self.last_time_s, time_s);
        let stamp = self.shutter.due(time_s, self.tick);
        let Some(worker) = &self.worker else {
            return Ok(stamp.map(|Stamp { frame, time_s, .. }| FrameRow {
                frame,
                time_s,
                ..FrameRow::default()
            }));
        };
        while let Some(stages) = worker.finished()? {
            self.waiting_since_s = None;
            trial.stimulated(&stages);
            self.delay_line.push(stages);
        }
        let silent_s = self.waiting_since_s.map_or(0.0, |since_s| time_s - since_s);
        anyhow::ensure!(silent_s < STALLED_S, "the pipeline gave no percept for {STALLED_S} s");
        if silent_s > STALE_S {
            self.content = Content::Black;
        }
        if let Some(stamp) = stamp {
            let shot = self.camera.shoot(&self.mesh, trial.eye(), stamp);
            let gaze_deg = Some(self.gaze_deg);
            worker.submit(move || Ok(Frame { gaze_deg, ..shot.develop()?.with_goal(bearing_deg) }));
            self.waiting_since_s.get_or_insert(time_s);
        }
        Ok(self.delay_line.due(time_s).map(|stages| {
            self.content = Content::Picture(Arc::new(stages.percept.picture.clone()));
            let late = self.delay_line.was_due(stages.percept.stamp, last_time_s);
            FrameRow { late, ..FrameRow::new(self.latest.insert(stages), self.tick) }
        }))
    }

    /// What the window shows now.
    pub fn content(&self, street_from_room: Pose) -> Content {
        if self.shows_street {
            Content::Street(self.mesh.clone(), street_from_room)
        } else {
            self.content.clone()
        }
    }
}

#[test]
fn a_stalled_worker_has_its_picture_taken_down_and_then_ends_the_trial() {
    use crate::lab::record::{Placement, Results, Walker};
    let (folder, renderer) = (tempfile::tempdir().unwrap(), Renderer::headless().unwrap());
    let spec = TrialSpec {
        course: crate::world::scenario::Course::load("practice".as_ref()).unwrap().into(),
        condition: crate::pipeline::Condition::load("direct").unwrap(),
        settings: Default::default(),
        walker: Walker::Human,
        seed: 0,
        participant_seed: 0,
        results: Results::open(folder.path()).unwrap(),
        placement: Placement::Next { participant: "P01".parse().unwrap(), practice: false },
    };
    let mut feed = Feed::new(
        &renderer,
        StreetMesh::new(&renderer, &spec.course.street).unwrap().into(),
        &spec,
    );
    while !feed.is_ready().unwrap() {
        std::thread::yield_now();
    }
    let mut trial = Trial::start(spec.clone(), Default::default(), spec.first_eye()).unwrap();
    let (gate, waiting) = crossbeam_channel::bounded(0);
    feed.worker
        .as_ref()
        .unwrap()
        .submit(move || anyhow::bail!("released after {}", waiting.iter().count()));
    gate.send(()).unwrap();
    feed.content = Content::Picture(Default::default());
    let mut step_to = |time_s| {
        trial.advance(time_s, &Default::default());
        feed.step(&trial).map(|_| matches!(feed.content, Content::Black))
    };
    assert_eq!([0.0, 0.9, 1.1].map(|time_s| step_to(time_s).unwrap()), [false, false, true]);
    assert!(step_to(5.1).unwrap_err().to_string().contains("no percept for 5 s"));
}
