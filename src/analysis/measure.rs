//! The three things that are measured in each trial.

use serde::Serialize;

use super::Trial;
use crate::analysis::stats::Family;
use crate::lab::study::Margins;

/// An outcome measure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Measure {
    /// Collisions in a trial
    Collisions,
    /// Completion time, in seconds
    Time,
    /// Mean path deviation, in metres
    Deviation,
}

impl Measure {
    /// All of them, in the order of a report.
    pub const ALL: [Self; 3] = [Self::Collisions, Self::Time, Self::Deviation];

    /// Its column in `trials.csv`.
    pub fn column(self) -> &'static str {
        ["collisions", "completion_time_s", "path_deviation_mean_m"][self as usize]
    }

    /// Its name in a sentence.
    pub fn noun(self) -> &'static str {
        ["collisions", "completion time", "path deviation"][self as usize]
    }

    /// Its name and unit, on an axis.
    pub fn label(self) -> &'static str {
        ["Collisions per trial", "Completion time (s)", "Mean path deviation (m)"][self as usize]
    }

    /// How it is distributed.
    pub fn family(self) -> Family {
        if self == Self::Collisions { Family::NegativeBinomial } else { Family::Gamma }
    }

    /// Its value in a trial. A timeout has no completion time.
    pub fn of(self, trial: &Trial) -> Option<f64> {
        match self {
            Self::Collisions => trial.collisions.map(f64::from),
            Self::Time => trial.completion_time_s.filter(|_| !trial.is_timeout()),
            Self::Deviation => trial.path_deviation_mean_m,
        }
    }

    /// Its margin of equivalence, if the study states one.
    pub fn margin(self, margins: &Margins) -> Option<f64> {
        [margins.collisions, margins.completion_time_s, margins.path_deviation_mean_m]
            [self as usize]
    }
}

/// In JSON a measure is its column.
impl Serialize for Measure {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.column())
    }
}

/// Something for each measure. In JSON the keys are their columns.
#[derive(Debug, Clone)]
pub struct PerMeasure<T>([T; 3]);

impl<T> PerMeasure<T> {
    /// Makes one for each.
    pub fn from_fn(make: impl FnMut(Measure) -> T) -> Self {
        Self(Measure::ALL.map(make))
    }
}

impl<T> std::ops::Index<Measure> for PerMeasure<T> {
    type Output = T;

    fn index(&self, measure: Measure) -> &T {
        &self.0[measure as usize]
    }
}

impl<T: Serialize> Serialize for PerMeasure<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Measure::ALL.map(Measure::column).into_iter().zip(&self.0))
    }
}
