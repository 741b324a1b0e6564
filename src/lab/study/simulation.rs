//! A study with simulated participants, who answer nothing and only walk.

use std::fs::File;
use std::path::Path;

use super::visit::{Status, VisitFile};
use super::{Enrolment, Protocol, folder};
use crate::files::FileError;
use crate::lab::record::{Results, Walker};
use crate::lab::trial::TrialSpec;

/// One simulated participant's visit. Nothing in it depends on who else has been simulated, so
/// visits from any machines can be put into one folder.
pub struct SimulatedVisit {
    /// The trials that have not yet run to their end.
    pub remaining: Vec<TrialSpec>,
    results: Results,
    file: VisitFile,
    _lock: File,
}

impl Protocol {
    /// Makes a folder hold this study as a simulated one, or checks that it does.
    pub fn open_simulation(&self, out: &Path) -> Result<(Results, String), FileError> {
        let results = Results::open(out)?;
        let _lock = results.lock()?;
        let sha256 = folder::seal(&results, &self.materials, folder::Venue::Simulated)?;
        Ok((results, sha256))
    }

    /// Begins or resumes the visit of the participant in a slot.
    pub fn simulated_visit(
        &self,
        (results, sha256): &(Results, String),
        slot: u32,
    ) -> Result<SimulatedVisit, FileError> {
        let participant = format!("P{slot:02}").parse().expect("it is a plain word");
        let _lock = folder::lock_participant(results, &participant)?;
        let attempts = results.summaries_in(&results.path.join(participant.as_str()))?;
        let schedule =
            self.study().schedules().nth(slot as usize - 1).expect("the schedules have no end");
        let mut file = VisitFile::new(
            &Enrolment { participant, replaces: None, has_headset: false },
            slot,
            schedule,
        );
        file.first_visit_utc =
            attempts.first().map_or(file.first_visit_utc, |first| first.started_utc);
        let remaining = file.schedule.iter().filter_map(|planned| {
            let last = attempts.iter().rfind(|attempt| attempt.trial == planned.trial);
            let spec = self.spec(planned, &file.participant, last, (results, sha256));
            let is_due = last.is_none_or(|last| !last.outcome.is_finished());
            is_due.then_some(TrialSpec { walker: Walker::Percept, ..spec })
        });
        let remaining = remaining.collect();
        Ok(SimulatedVisit { remaining, results: results.clone(), file, _lock })
    }

    /// Rebuilds the tables from the participants' folders, as after shards have been put together.
    pub fn index_simulation(&self, results: &Results) -> Result<(), FileError> {
        let _lock = results.lock()?;
        let participants =
            super::tables::tables(&self.materials, &folder::visits(results)?).swap_remove(0);
        results.write_table(participants.0, &participants.1);
        results.write_index()
    }
}

impl SimulatedVisit {
    /// Records how far it has come.
    pub fn save(&mut self) -> Result<(), FileError> {
        self.file.status =
            if self.remaining.is_empty() { Status::Complete } else { Status::InProgress };
        folder::write_visit(&self.results, &self.file)
    }
}
