//! Seeing a recorded walk again. The poses are set as recorded; no physics runs.

use std::path::Path;
use std::sync::Arc;

use glam::{UVec2, Vec2};
use image::imageops::{FilterType, replace, resize};
use image::{Rgba, RgbaImage};

use crate::files::AtPath;
use crate::files::video::VideoWriter;
use crate::frame::{Frame, Stamp};
use crate::lab::pictures::{Map, caption};
use crate::lab::record::{Event, Recording, Stimulation};
use crate::lab::trial::{Traffic, Trail};
use crate::pipeline::{Condition, Gaze, Pipeline, Stages};
use crate::world::render::{Camera, Renderer, StreetMesh, WindowArea, WindowPass};
use crate::world::scenario::Course;

/// After a jump, the flash limiter is shown this much of what came before.
const LEAD_IN_S: f64 = 2.0;
const VIDEO_HZ: u32 = 30;
const PANEL_PX: u32 = 480;
const CAPTION_PX: u32 = 32;

/// A recording and its street.
#[derive(Clone)]
pub struct Walked {
    /// The trial.
    pub recording: Arc<Recording>,
    /// The street, rebuilt from the manifest.
    pub course: Arc<Course>,
    /// The amplitudes that were recorded, in order of frame.
    stimulations: Arc<[Stimulation]>,
}

impl Walked {
    /// Reads a trial's folder.
    pub fn read(folder: &Path) -> anyhow::Result<Self> {
        let mut recording = Recording::read(folder)?;
        recording.manifest.restore_condition(folder)?;
        let manifest = &recording.manifest;
        manifest
            .settings
            .validate()
            .and_then(|()| manifest.condition.validate())
            .at_path(folder.join("manifest.json"))?;
        let course = manifest.course(folder)?;
        let stimulations = recording.read_stimulations(folder)?.into();
        Ok(Self { recording: Arc::new(recording), course: Arc::new(course), stimulations })
    }

    /// Whether a replay under the trial's own condition has to work out its percepts again, and so
    /// may differ from what was seen.
    pub fn is_reconstruction(&self) -> bool {
        let manifest = &self.recording.manifest;
        manifest.is_of_first_release()
            || self.recording.changes_condition()
            || (manifest.condition.uses_camera() && self.stimulations.is_empty())
    }

    /// The walk up to a moment.
    pub fn trail(&self, time_s: f64) -> Trail {
        let mut trail = Trail::default();
        self.recording
            .samples_until(time_s)
            .iter()
            .for_each(|sample| trail.extend_to(sample.body_m()));
        let events = self.recording.events.iter().filter(|event| event.time_s <= time_s);
        trail.collisions_m = events.filter_map(Event::collision_m).collect();
        trail
    }

    /// The goal's tick at a moment, if the trial had one.
    pub fn tick_deg(&self, time_s: f64) -> Option<f32> {
        self.recording
            .manifest
            .settings
            .goal_tick
            .then(|| self.recording.sample_at(time_s).goal_bearing_deg as f32)
    }

    /// Whose walk it is, and how it is being shown.
    pub fn title(&self, condition: &Condition) -> String {
        let manifest = &self.recording.manifest;
        let simulated = if manifest.simulated { " (simulated)" } else { "" };
        let other = if *condition != manifest.condition {
            format!(", shown as {}", condition.name)
        } else if self.is_reconstruction() {
            " (a reconstruction)".into()
        } else {
            String::new()
        };
        format!(
            "{}{simulated}, trial {}, walked under {}{other}",
            manifest.slot.participant, manifest.slot.trial, manifest.condition.name
        )
    }
}

/// Makes the percept for any moment of a recording.
pub struct Replayer {
    /// The condition that it shows.
    pub condition: Condition,
    walked: Walked,
    traffic: Traffic,
    mesh: StreetMesh,
    camera: Camera,
    pipeline: Pipeline,
    latest: Option<Stages>,
}

impl Replayer {
    /// A replay of `walked` under `condition`.
    pub fn new(renderer: &Renderer, walked: &Walked, condition: Condition) -> anyhow::Result<Self> {
        let manifest = &walked.recording.manifest;
        let has_gaze = condition.gaze != Gaze::Live || manifest.condition.gaze == Gaze::Live;
        anyhow::ensure!(
            has_gaze,
            "{} follows the eye, but no gaze was recorded in this walk",
            condition.name
        );
        // The first release never limited a simulated walker's flashes, but a person is watching.
        let limits_flashes = manifest.settings.flash_limiter
            || (manifest.equipment.headless && manifest.is_of_first_release());
        Ok(Self {
            walked: walked.clone(),
            traffic: Traffic::replayed(
                &walked.course.street,
                manifest.seed,
                &walked.recording.events,
            ),
            mesh: StreetMesh::new(renderer, &walked.course.street)?,
            camera: Camera::new(renderer, condition.intrinsics(manifest.settings.window_deg, 512))
                .with_truth(condition.needs_truth()),
            pipeline: Pipeline::new(&condition, &manifest.viewer())?
                .limiting_flashes(limits_flashes),
            condition,
            latest: None,
        })
    }

    /// The stages of the percept that is showing at a moment, if one has arrived by then.
    pub fn stages_at(&mut self, time_s: f64) -> anyhow::Result<Option<&Stages>> {
        let Some(stamp) = self.showing_at(time_s) else { return Ok(None) };
        let shown = self.latest.as_ref().map(|stages| stages.frame.stamp);
        let is_own = self.condition == self.walked.recording.manifest.condition;
        let recorded = self.walked.stimulations.binary_search_by_key(&stamp.frame, |row| row.frame);
        match recorded {
            Ok(_) if is_own && shown.is_some_and(|shown| shown.frame == stamp.frame) => {}
            Ok(index) if is_own => self.repeat_up_to(index)?,
            _ if shown == Some(stamp) => {}
            _ => {
                for stamp in self.passed_over(stamp).into_iter().chain([stamp]) {
                    let frame = self.capture(stamp)?;
                    self.latest = Some(self.pipeline.step(frame)?);
                }
            }
        }
        Ok(self.latest.as_ref())
    }

    /// Shows recorded amplitudes again, after all the earlier ones that still have an effect.
    fn repeat_up_to(&mut self, index: usize) -> anyhow::Result<()> {
        let stimulations = self.walked.stimulations.clone();
        let wanted = &stimulations[index];
        let shown = self.latest.as_ref().map(|stages| stages.frame.stamp.frame);
        let shown = shown.filter(|&frame| frame < wanted.frame);
        for row in stimulations[..=index].iter().filter(|row| Some(row.frame) > shown) {
            let is_recent = wanted.time_s - row.time_s < LEAD_IN_S;
            let stamp = Stamp { frame: row.frame, time_s: row.time_s, ..Stamp::default() };
            // Only a periphery, and the pictures of the stages, need the camera.
            let needs_camera = self.condition.periphery.is_some() || self.condition.has_memory();
            if row.frame == wanted.frame || (is_recent && needs_camera) {
                let frame = self.capture(stamp)?;
                self.latest = Some(self.pipeline.step_with(frame, Some(&row.amplitudes))?);
            } else if is_recent || self.condition.changes_in_time() {
                let gaze_deg = Some(self.walked.recording.gaze_at(row.time_s));
                let blank =
                    Frame::of_picture(RgbaImage::new(1, 1), self.condition.camera.field_deg);
                self.pipeline.stimulate(&row.amplitudes, &Frame { stamp, gaze_deg, ..blank })?;
            }
        }
        Ok(())
    }

    /// What the camera saw at a moment.
    fn capture(&mut self, stamp: Stamp) -> anyhow::Result<Frame> {
        let sample = self.walked.recording.sample_at(stamp.time_s);
        self.mesh.place(self.traffic.placements(&self.walked.course.street, sample.time_s));
        let frame = self.camera.shoot(&self.mesh, sample.eye(), stamp).develop()?;
        let gaze_deg = Some(self.walked.recording.gaze_at(stamp.time_s));
        Ok(Frame { gaze_deg, ..frame.with_goal(sample.goal_bearing_deg) })
    }

    /// The frames since the last that was made, for a condition that remembers them. After a jump
    /// it starts afresh.
    fn passed_over(&self, next: Stamp) -> Vec<Stamp> {
        let last = self.latest.as_ref().map(|stages| stages.frame.stamp);
        let Some(last) =
            last.filter(|last| self.condition.has_memory() && next.time_s - last.time_s < 1.0)
        else {
            return Vec::new();
        };
        let recording = &self.walked.recording;
        if self.condition != recording.manifest.condition {
            return (last.frame + 1..next.frame).map(|frame| self.condition.stamp(frame)).collect();
        }
        let later =
            &recording.frames[recording.frames.partition_point(|row| row.frame <= last.frame)..];
        let rows = later.iter().take_while(|row| row.frame < next.frame);
        rows.map(|row| Stamp { frame: row.frame, time_s: row.time_s, ..Stamp::default() }).collect()
    }

    /// Under its own condition a trial keeps its true latencies and dropped frames.
    fn showing_at(&self, time_s: f64) -> Option<Stamp> {
        if !self.condition.uses_camera() {
            return Some(Stamp { time_s, ..Stamp::default() });
        }
        if self.condition == self.walked.recording.manifest.condition {
            let frames = &self.walked.recording.frames;
            let row = frames
                [..frames.partition_point(|row| row.time_s + row.latency_ms / 1000.0 <= time_s)]
                .last()?;
            return Some(Stamp { frame: row.frame, time_s: row.time_s, ..Stamp::default() });
        }
        let frame = ((time_s - self.condition.display_delay_ms / 1000.0)
            * self.condition.update_rate_hz)
            .floor();
        (frame >= 0.0).then(|| self.condition.stamp(frame as u64))
    }
}

/// Writes the camera, the participant's view and the map side by side, through ffmpeg.
pub fn write_video(
    walked: &Walked,
    condition: Condition,
    out: &Path,
    on_frame: impl Fn(usize, usize),
) -> anyhow::Result<()> {
    let renderer = Renderer::headless()?;
    let title = walked.title(&condition);
    let (mut replayer, mut window) =
        (Replayer::new(&renderer, walked, condition)?, WindowPass::new(&renderer));
    let map = Map::new(&walked.course, PANEL_PX.into());
    let backdrop = map.picture();
    let size_px =
        UVec2::new(2 * PANEL_PX + backdrop.width().next_multiple_of(2), PANEL_PX + CAPTION_PX);

    let mut video = VideoWriter::create(out, VIDEO_HZ.into())?;
    let count = (walked.recording.duration_s() * f64::from(VIDEO_HZ)) as usize + 1;
    for index in 0..count {
        let time_s = index as f64 / f64::from(VIDEO_HZ);
        let (trail, stages) = (walked.trail(time_s), replayer.stages_at(time_s)?);
        let mut picture = RgbaImage::from_pixel(size_px.x, size_px.y, Rgba([0, 0, 0, 255]));
        let text = format!("{title}: {time_s:.1} s, collisions: {}", trail.collisions_m.len());
        replace(&mut picture, &caption(&text, size_px.with_y(CAPTION_PX)), 0, 0);
        if let Some(stages) = stages {
            let (panel_px, top) = (Vec2::splat(PANEL_PX as f32), CAPTION_PX.into());
            let placement = WindowArea::on_monitor(panel_px / 2.0, panel_px.x, panel_px)
                .with_tick(walked.tick_deg(time_s));
            replace(
                &mut picture,
                &resize(&stages.frame.colour, PANEL_PX, PANEL_PX, FilterType::Triangle),
                0,
                top,
            );
            replace(
                &mut picture,
                &window.photograph(&stages.percept.picture, &placement, panel_px.as_uvec2())?,
                PANEL_PX.into(),
                top,
            );
        }
        replace(
            &mut picture,
            &map.trail_over(backdrop.clone(), &trail),
            (2 * PANEL_PX).into(),
            CAPTION_PX.into(),
        );
        on_frame(index + 1, count);
        video.write(&picture)?;
    }
    video.finish()
}
