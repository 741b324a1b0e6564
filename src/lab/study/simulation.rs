//! A study with simulated participants, who walk and take the acuity test, and answer nothing else.

use std::fs::File;
use std::path::Path;

use super::folder::{self, Venue};
use super::protocol::Protocol;
use super::tables::{participants_table, tables_of_task};
use super::visit_file::{Status, VisitFile, now};
use crate::files::FileError;
use crate::lab::headless::{Learned, Policy};
use crate::lab::record::{Manifest, Results, Settings, Walker};
use crate::lab::tasks::acuity::{self, IdealObserver};
use crate::lab::tasks::{PlannedTrial, Reply, ReplyId, Step, StimulusError, last_attempt};
use crate::lab::trial::TrialSpec;
use crate::pipeline::Condition;

/// A folder of results that holds a study as a simulated one.
pub struct Simulation<'a> {
    /// The study's folder of results.
    pub results: Results,
    protocol: &'a Protocol,
    study_sha256: String,
    /// Without these, the hand-written walker goes.
    learned: Option<Learned>,
}

/// One simulated participant's visit. Nothing in it depends on who else has been simulated, so
/// visits from any machines can be put into one folder.
pub struct SimulatedVisit {
    /// The trials that have not yet run to their end.
    pub remaining: Vec<TrialSpec>,
    results: Results,
    file: VisitFile,
    /// Whether the study has an acuity test that is still to be taken.
    awaits_acuity: bool,
    _lock: File,
}

impl<'a> Simulation<'a> {
    /// Makes a folder hold this study as a simulated one, or checks that it does.
    pub fn open(protocol: &'a Protocol, out: &Path) -> Result<Self, FileError> {
        let results = Results::open(out)?;
        let _lock = results.lock()?;
        let study_sha256 = folder::seal(&results, protocol, Venue::Simulated)?;
        Ok(Self { results, protocol, study_sha256, learned: None })
    }

    /// Says who walks, and refuses anyone but those who walked the trials that the folder holds.
    pub fn walked_by(self, learned: Option<Learned>) -> Result<Self, FileError> {
        let simulation = Self { learned, ..self };
        let results = &simulation.results;
        for visit in folder::visits(results)? {
            for row in results.summaries_in(&results.path.join(visit.participant.as_str()))? {
                let manifest =
                    Manifest::read(&results.folder(&row.participant, row.trial, row.attempt))?;
                let policy =
                    simulation.policy(visit.slot, &manifest.condition, &manifest.settings)?;
                let walked_sha256 = manifest.equipment.walker.map(|network| network.sha256);
                if policy.map(Policy::sha256) != walked_sha256.as_deref() {
                    let problem = "holds trials of other simulated participants; give the same \
                                   --walker as before, or use a new folder";
                    return Err(FileError::at(&results.path, problem));
                }
            }
        }
        Ok(simulation)
    }

    /// The network that walks one of a slot's trials, if the participants are learned ones.
    pub fn policy(
        &self,
        slot: u32,
        condition: &Condition,
        settings: &Settings,
    ) -> Result<Option<&Policy>, FileError> {
        let turn = u64::from(slot - 1);
        self.learned.as_ref().map(|learned| learned.policy(turn, condition, settings)).transpose()
    }

    /// Begins or resumes the visit of the participant in a slot. Slots count from 1.
    pub fn visit(&self, slot: u32) -> Result<SimulatedVisit, FileError> {
        let participant = format!("P{slot:02}").parse().expect("it is a plain word");
        let lock = folder::lock_participant(&self.results, &participant)?;
        let attempts = folder::attempts(&self.results, &participant)?;
        let mut schedule = self.protocol.study().schedule(slot);
        schedule.retain(PlannedTrial::is_plain_walk);
        let mut file = VisitFile::new(participant, slot, schedule);
        if let Some(first) = attempts.first() {
            file.first_visit_utc = first.started_utc;
        }
        if let Some(earlier) = folder::visit(&self.results, &file.participant)? {
            file.replies = earlier.replies;
        }
        let awaits_acuity = self.protocol.study().acuity.is_some() && file.replies.is_empty();
        let setup = self.protocol.setup(&self.results, &self.study_sha256, &file, &attempts);
        let mut remaining = Vec::new();
        for step in self.protocol.materials.steps_of_tasks(&setup, &file) {
            let Step::Walk(walk) = step else { continue };
            let last = last_attempt(&attempts, walk.planned.trial);
            if last.is_none_or(|last| !last.outcome.is_finished())
                && let Some(spec) = walk.spec.in_street()
            {
                remaining.push(TrialSpec { walker: Walker::Percept, ..spec.clone() });
            }
        }
        Ok(SimulatedVisit {
            remaining,
            results: self.results.clone(),
            file,
            awaits_acuity,
            _lock: lock,
        })
    }

    /// Has the ideal observer take a visit's acuity test, if that is still to be taken.
    pub fn measure_acuity(&self, visit: &mut SimulatedVisit) -> Result<(), StimulusError> {
        let task = self.protocol.study().acuity_task();
        let Some(task) = task.filter(|_| visit.awaits_acuity) else { return Ok(()) };
        let setup = self.protocol.setup(&self.results, &self.study_sha256, &visit.file, &[]);
        let sitting = self.protocol.materials.sitting(&task, &visit.file);
        for (item, value) in IdealObserver::default().sit(&task, &setup, &sitting)? {
            let id = ReplyId::new(acuity::NAME, &item);
            let reply =
                Reply { id, value, after_attempt: None, time_utc: now(), is_retracted: false };
            visit.file.replies.push(reply);
        }
        visit.awaits_acuity = false;
        Ok(())
    }

    /// Rebuilds the tables from the participants' folders, as after shards have been put together.
    pub fn write_tables(&self) -> Result<(), FileError> {
        let _lock = self.results.lock()?;
        let visits = folder::visits(&self.results)?;
        let study = self.protocol.study();
        let mut tables = vec![participants_table(study, &visits)];
        if let Some(acuity) = &study.acuity {
            tables.extend(tables_of_task(&self.protocol.materials, acuity, &visits));
        }
        for table in tables {
            self.results.write_table(table.name, &table.contents);
        }
        self.results.write_index()
    }
}

impl SimulatedVisit {
    /// Records how far the participant has come.
    pub fn save(&mut self) -> Result<(), FileError> {
        let is_done = self.remaining.is_empty() && !self.awaits_acuity;
        self.file.status = if is_done { Status::Complete } else { Status::InProgress };
        folder::write_visit(&self.results, &self.file)
    }
}
