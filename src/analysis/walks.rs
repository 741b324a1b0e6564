//! What the trials' own folders add to their rows: the path, and how it was recorded.

use std::path::PathBuf;

use geo::{LineString, Simplify};
use glam::DVec2;
use rayon::prelude::*;
use serde::Deserialize;

use super::{Dataset, Trial};
use crate::files::{FileError, read_record};
use crate::record::{Event, Manifest, read_rows};
use crate::trial::Trail;

/// A path is drawn true to this distance, which keeps the page small.
const DRAWN_WITHIN_M: f64 = 0.04;

/// A trial with its folder.
pub struct Walk<'a> {
    /// Its row.
    pub trial: &'a Trial,
    /// Its folder.
    pub folder: PathBuf,
    /// Its manifest, without the things in its scenario.
    pub manifest: Manifest,
    /// Where it went.
    pub trail: Trail,
}

impl Walk<'_> {
    /// The street that was walked.
    pub fn course(&self) -> Result<crate::scenario::Course, FileError> {
        read_record::<Manifest>(&self.folder.join("manifest.json"))?.course(&self.folder)
    }
}

#[derive(Deserialize)]
struct Place {
    x_m: f64,
    z_m: f64,
}

impl Dataset {
    /// A trial's folder and manifest, if it is there and is that trial's.
    pub(super) fn folder_of(
        &self,
        trial: &Trial,
    ) -> Result<Option<(PathBuf, Manifest)>, FileError> {
        let Ok(id) = trial.participant.parse::<crate::record::ParticipantId>() else {
            return Ok(None);
        };
        let folder = self.results.folder(id.as_str(), trial.trial, trial.attempt.unwrap_or(1));
        if !folder.is_dir() {
            return Ok(None);
        }
        let manifest: Manifest = read_record(&folder.join("manifest.json"))?;
        let is_same = |own: &str, row: &str| own.trim().to_lowercase() == row.to_lowercase();
        let is_it = is_same(&manifest.condition.name, &trial.condition)
            && is_same(&manifest.scenario.name, &trial.scenario);
        Ok(is_it.then_some((folder, manifest)))
    }

    /// The trials that count and have a folder, and the error of each folder that cannot be read.
    pub fn walks(&self) -> (Vec<Walk<'_>>, Vec<FileError>) {
        let walks: Vec<_> =
            self.trials.par_iter().filter_map(|trial| self.walk(trial).transpose()).collect();
        itertools::Itertools::partition_result(walks.into_iter())
    }

    fn walk<'a>(&self, trial: &'a Trial) -> Result<Option<Walk<'a>>, FileError> {
        let Some((folder, mut manifest)) = self.folder_of(trial)? else { return Ok(None) };
        (manifest.scenario.objects, manifest.scenario.structures) = Default::default();
        let mut trail = Trail::default();
        let places = read_rows::<Place>(&folder.join("samples.csv"))?;
        places
            .into_iter()
            .map(|at| DVec2::new(at.x_m, at.z_m))
            .filter(|at_m| at_m.is_finite())
            .for_each(|at_m| trail.extend_to(at_m));
        let line = LineString::from_iter(trail.points_m.iter().map(DVec2::to_array))
            .simplify(DRAWN_WITHIN_M);
        trail.points_m = line.coords().map(|corner| corner.x_y().into()).collect();
        trail.collisions_m =
            read_rows(&folder.join("events.csv"))?.iter().filter_map(Event::collision_m).collect();
        Ok(Some(Walk { trial, folder, manifest, trail }))
    }
}
