//! A live trial's way from head pose to window: camera, worker and delay.

use std::sync::Arc;

use glam::Vec2;

use super::display::Content;
use super::render::{Camera, Renderer, StreetMesh};
use crate::frame::{Frame, Pose, Stamp};
use crate::inference::Provenance;
use crate::pipeline::{DelayLine, Scene, Shutter, Stages, Worker};
use crate::record::FrameRow;
use crate::trial::{Trial, TrialSpec};

/// A worker that is silent for this long has its last picture taken down...
const STALE_S: f64 = 1.0;
/// ...and for this long, ends the trial.
const STALLED_S: f64 = 5.0;

pub(super) struct Feed {
    mesh: Arc<StreetMesh>,
    shows_street: bool,
    source: Option<(Camera, Worker)>,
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
}

impl Feed {
    /// Takes one frame all the way, so that shaders and networks are warm before the start signal.
    pub fn new(
        renderer: &Renderer,
        mesh: Arc<StreetMesh>,
        spec: &TrialSpec,
    ) -> anyhow::Result<Self> {
        let condition = &spec.condition;
        let (camera, mut pipeline) = (
            Camera::new(renderer, condition.camera.intrinsics())
                .with_truth(condition.needs_truth()),
            spec.pipeline()?,
        );
        let frame = camera.shoot(&mesh, Pose::default(), Stamp::default()).develop()?;
        pipeline.step(Frame { gaze_deg: Some(Vec2::ZERO), ..frame })?;
        Ok(Self {
            mesh,
            shows_street: condition.scene == Scene::Street,
            networks: pipeline.networks(),
            source: if condition.uses_camera() {
                Some((
                    camera,
                    Worker::spawn(pipeline.limiting_flashes(spec.settings.flash_limiter))?,
                ))
            } else {
                None
            },
            shutter: Shutter::new(condition),
            delay_line: DelayLine::new(condition),
            waiting_since_s: None,
            content: Content::Black,
            tick: 0,
            last_time_s: 0.0,
            gaze_deg: Vec2::ZERO,
            latest: None,
        })
    }

    /// Starts a capture if one is due, and returns the row of a percept that is new in this frame.
    pub fn step(&mut self, trial: &Trial) -> anyhow::Result<Option<FrameRow>> {
        let (time_s, bearing_deg) = (trial.time_s(), trial.goal_bearing_deg());
        self.mesh.place(trial.placements());
        self.tick += 1;
        self.gaze_deg = trial.gaze_deg.unwrap_or(self.gaze_deg);
        let last_time_s = std::mem::replace(&mut self.last_time_s, time_s);
        let stamp = self.shutter.due(time_s, self.tick);
        let Some((camera, worker)) = &self.source else {
            return Ok(stamp.map(|Stamp { frame, time_s, .. }| FrameRow {
                frame,
                time_s,
                ..FrameRow::default()
            }));
        };
        while let Some(stages) = worker.finished()? {
            self.waiting_since_s = None;
            self.delay_line.push(stages);
        }
        let silent_s = self.waiting_since_s.map_or(0.0, |since_s| time_s - since_s);
        anyhow::ensure!(silent_s < STALLED_S, "the pipeline gave no percept for {STALLED_S} s");
        if silent_s > STALE_S {
            self.content = Content::Black;
        }
        if let Some(stamp) = stamp {
            let shot = camera.shoot(&self.mesh, trial.eye(), stamp);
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
    use crate::record::{Placement, Results, Walker};
    let (folder, renderer) = (tempfile::tempdir().unwrap(), Renderer::headless().unwrap());
    let spec = TrialSpec {
        course: crate::scenario::Course::load("practice".as_ref()).unwrap().into(),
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
    )
    .unwrap();
    let mut trial = Trial::start(spec.clone(), Default::default(), spec.first_eye()).unwrap();
    let (gate, waiting) = crossbeam_channel::bounded(0);
    feed.source
        .as_ref()
        .unwrap()
        .1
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
