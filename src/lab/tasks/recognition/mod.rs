//! The recognition task: name the most important object of a photograph, under each condition, in
//! random order.

mod design;
mod stimuli;
mod table;
mod trial;
mod words;

pub use self::design::{Recognition, Stimulus};
pub(crate) use self::stimuli::KeptPercepts;
pub use self::table::{Recognised, Verdict};
use super::{CsvFile, Requirements, Setup, Sitting, Step, StimulusError, Task};
use crate::pipeline::{Condition, Gaze};

impl Task for Recognition {
    fn name(&self) -> Option<&'static str> {
        Some(design::NAME)
    }

    fn check(&self) -> Result<(), String> {
        self.check_names()?;
        self.check_answers()
    }

    fn requirements(&self) -> Requirements<'_> {
        Requirements {
            conditions: self.conditions.iter().collect(),
            compared_conditions: self.conditions.iter().collect(),
            photographs: self.examples_and_stimuli().map(|stimulus| &stimulus.picture).collect(),
            other_files: self.annotations.iter().collect(),
            prepares_percepts: true,
            ..Requirements::default()
        }
    }

    fn check_condition(&self, condition: &Condition) -> Result<(), String> {
        let condition = condition.clone().for_photographs();
        let needs_a_street = condition.needs_truth() || condition.needs_pose();
        if condition.gaze != Gaze::Fixed || condition.changes_in_time() || needs_a_street {
            return Err(format!(
                "recognition shows still photographs, so {:?} cannot change in time, follow a \
                 gaze, use the truth, or guide",
                condition.name
            ));
        }
        Ok(())
    }

    fn prepare(
        &self,
        setup: &Setup,
        sitting: &Sitting,
        on_progress: &dyn Fn(usize, usize),
    ) -> Result<(), StimulusError> {
        stimuli::make_missing(self, setup, sitting, on_progress)
    }

    fn steps(&self, setup: &Setup, sitting: &Sitting) -> Vec<Step> {
        trial::steps(self, setup, sitting)
    }

    fn tables(&self, sittings: &[Sitting]) -> Vec<CsvFile> {
        let rows: Vec<_> = sittings.iter().flat_map(|sitting| self.rows(sitting)).collect();
        vec![CsvFile { name: "recognition.csv", contents: Recognised::table(&rows) }]
    }
}
