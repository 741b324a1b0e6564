//! A running trial: it is told what the world and the display do, and hands rows to its sinks.

use std::path::PathBuf;
use std::thread::{self, JoinHandle};

use glam::Vec2;

use super::logbook::{Logbook, keep_file};
use super::meter::Meter;
use super::spec::TrialSpec;
use crate::files::{FileError, Versioned};
use crate::frame::{Pose, Stamp};
use crate::lab::pictures::Trail;
use crate::lab::record::{
    Equipment, Event, EventKind, FrameRow, Manifest, Outcome, Row, Sample, Sink, Slot, Summary,
    TrafficRow, Walker,
};
use crate::pipeline::{Condition, Scene};
use crate::world::{Lookout, Moment, Viewpoint};

/// A trial that has ended, and is on disk.
#[derive(Debug, Clone)]
pub struct Finished {
    /// The trial's row of `trials.csv`.
    pub summary: Summary,
    /// The trial's folder.
    pub folder: PathBuf,
    /// Where the walker went.
    pub trail: Trail,
}

/// A running trial. If it is dropped, its rows stay on disk and it stays listed as interrupted.
pub struct Trial {
    /// What is being run.
    pub spec: TrialSpec,
    /// Where the walker has been.
    pub trail: Trail,
    /// What has been measured so far.
    pub meter: Meter,
    /// Where the eye looks just now, if it is being followed.
    pub gaze_deg: Option<Vec2>,
    logbook: Logbook,
    /// Once the condition has been changed, the thread that lists the trial as mixed.
    relisting: Option<JoinHandle<Result<(), FileError>>>,
}

impl Trial {
    /// Makes the trial's folder and gives the start signal. Rows go to its CSV files, and to any
    /// `other_sinks`.
    pub fn start(
        spec: TrialSpec,
        equipment: Equipment,
        moment: Moment,
        other_sinks: Vec<Box<dyn Sink>>,
    ) -> Result<Self, FileError> {
        let TrialSpec { results, placement, condition, .. } = &spec;
        for file in spec.course.street.models.files.values() {
            keep_file(results, &file.sha256, &file.bytes)?;
        }
        let electrodes = equipment.electrodes.clone();
        let manifest = |slot| manifest(&spec, slot, equipment);
        let logbook =
            Logbook::begin(results, placement, condition, &electrodes, other_sinks, manifest)?;
        let mut trial = Self {
            spec,
            trail: Trail::default(),
            meter: Meter::new(moment.clone()),
            gaze_deg: None,
            logbook,
            relisting: None,
        };
        trial.log(EventKind::Start, "");
        trial.observe(moment);
        Ok(trial)
    }

    /// The walk as it stands.
    pub fn moment(&self) -> &Moment {
        &self.meter.moment
    }

    /// The time since the start signal, without pauses.
    pub fn time_s(&self) -> f64 {
        self.meter.moment.time_s
    }

    /// The eye in the street.
    pub fn eye(&self) -> Pose {
        self.meter.moment.eye
    }

    /// From where a frame would be taken now, for an eye that looks straight ahead.
    pub fn viewpoint(&self) -> Viewpoint {
        Viewpoint::in_course(
            &self.spec.course,
            self.meter.moment.eye,
            self.meter.moment.goal_bearing_deg,
        )
    }

    /// Records what the world did in a display frame, and says if the trial is over.
    pub fn observe(&mut self, moment: Moment) -> Option<Outcome> {
        let street = &self.spec.course.street;
        for sighting in &moment.sightings {
            self.logbook.send(Row::Traffic(TrafficRow::new(sighting, street)));
        }
        for event in self.meter.observe(moment, street) {
            self.trail.mark(event);
            self.logbook.send(Row::Event(event.clone()));
        }
        let moment = &self.meter.moment;
        self.trail.extend_to(moment.position_m);
        self.logbook.send(Row::Sample(Sample::new(moment, self.gaze_deg)));
        if self.logbook.has_failed() {
            return Some(Outcome::Interrupted);
        }
        moment.ending.map(Outcome::from)
    }

    /// Judges a press that says "here it is", and says if the trial is over. A walk takes none.
    pub fn press(&mut self) -> Option<Outcome> {
        let course = &self.spec.course;
        let (quest, target) = self.spec.search.as_ref().zip(course.target)?;
        let Moment { time_s, position_m, eye, .. } = self.meter.moment;
        let miss = target.miss(&course.street, eye, quest.reach);
        self.tally(match miss {
            Some(miss) => Event::new(EventKind::WrongPress, miss.name(), time_s, position_m),
            None => Event::new(EventKind::Found, &quest.target, time_s, position_m),
        });
        miss.is_none().then_some(Outcome::Completed)
    }

    /// Records an event that the measures count.
    fn tally(&mut self, event: Event) {
        self.trail.mark(&event);
        self.meter.events.push(event.clone());
        self.logbook.send(Row::Event(event));
    }

    /// Records an event at the present time and place.
    pub fn log(&mut self, event: EventKind, detail: &str) {
        let Moment { time_s, position_m, .. } = self.meter.moment;
        self.logbook.send(Row::Event(Event::new(event, detail, time_s, position_m)));
    }

    /// Records the amplitudes of the frames that the pipeline has finished, shown or not.
    pub fn stimulated(&mut self, stimulations: Vec<(Stamp, Vec<f32>)>) {
        // After a change of condition, the file's columns may belong to another implant.
        if self.relisting.is_none() {
            self.logbook.stimulated(stimulations);
        }
    }

    /// Records a percept that was submitted to the display `latency_s` after its pose was read.
    pub fn shown(&mut self, frame: FrameRow, latency_s: f64, lookout: &Lookout) {
        let row = frame.with_latency(latency_s);
        if self.meter.timings.begins_limiting(&row) {
            self.log(EventKind::FlashLimit, "");
        }
        self.meter.shown(&row, lookout);
        self.logbook.send(Row::Frame(row));
    }

    /// Notes a change of condition. The trial then belongs to none, and counts as practice.
    pub fn change_condition(&mut self, condition: Condition) {
        self.log(EventKind::Condition, &condition.name);
        self.logbook.summary.condition = "mixed".into();
        self.logbook.summary.practice = true;
        self.meter.timings.expect((self.time_s() * condition.update_rate_hz) as u64);
        self.spec.condition = condition;
        if self.relisting.is_none() {
            // If the trial is killed, it must not stay listed under its first condition.
            let results = self.spec.results.clone();
            let slot = self.logbook.slot.clone();
            let summary = self.logbook.summary.clone();
            self.relisting = Some(thread::spawn(move || results.update(&slot, &summary)));
        }
    }

    /// Closes the sinks and writes the trial's row. If rows were lost, it stays interrupted.
    pub fn finish(mut self, outcome: Outcome, cause: &str) -> Result<Finished, FileError> {
        self.log(EventKind::End, &outcome.with_cause(cause));
        let has_natural_vision =
            self.spec.condition.scene == Scene::Street && self.relisting.is_none();
        let listed = self.logbook.summary.clone();
        let summary = self.meter.summarise(listed, outcome, &self.spec.course, has_natural_vision);
        if let Some(relisting) = self.relisting {
            relisting.join().expect("writing a row does not panic")?;
        }
        let folder = self.logbook.folder();
        self.logbook.close(&summary)?;
        Ok(Finished { summary, folder, trail: self.trail })
    }

    /// Finishes with an outcome and its cause, or else as interrupted by an error, which it returns.
    pub fn end<E>(self, ending: Result<(Outcome, String), E>) -> Result<Finished, E>
    where
        E: std::fmt::Display + From<FileError>,
    {
        match ending {
            Ok((outcome, cause)) => Ok(self.finish(outcome, &cause)?),
            Err(error) => {
                self.finish(Outcome::Interrupted, &format!("{error:#}"))?;
                Err(error)
            }
        }
    }
}

fn manifest(spec: &TrialSpec, slot: Slot, equipment: Equipment) -> Manifest {
    Manifest {
        version: Manifest::VERSION,
        program_version: env!("CARGO_PKG_VERSION").into(),
        started_utc: jiff::Timestamp::now(),
        slot,
        walker: spec.walker,
        simulated: spec.walker != Walker::Human,
        seed: spec.seed,
        participant_seed: spec.participant_seed,
        settings: spec.settings.clone(),
        equipment,
        condition: spec.condition.clone(),
        scenario: Some(spec.course.scenario().clone()),
        real: None,
        model_files: spec.course.street.models.hashes(),
        search: spec.search.clone(),
    }
}
