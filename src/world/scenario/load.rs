//! From a scenario's file or bundled name to a course.

use std::path::Path;

use super::{Course, CourseError, Models, Scenario, Street};
use crate::files::{Bundle, FileError, Source, Versioned, tidy_json, write_atomically};

/// The scenarios that ship with phosnav.
pub static BUNDLED: Bundle =
    Bundle { noun: "scenario", folder: include_dir::include_dir!("$CARGO_MANIFEST_DIR/scenarios") };

impl Course {
    /// Loads a scenario file or a bundled scenario, and checks that it can be walked.
    pub fn load(file_or_name: &Path) -> Result<Self, FileError> {
        Self::parse(&BUNDLED.resolve(file_or_name)?)
    }

    /// Parses a scenario, and checks that it can be walked.
    pub fn parse(source: &Source) -> Result<Self, FileError> {
        if source.has_key("entities") {
            return Err(source.error("is a Dawn Pilot file; convert it with `phosnav import`"));
        }
        let scenario = Scenario::parse(source)?;
        let folder = Path::new(&source.origin).parent().unwrap_or(Path::new(""));
        Self::with_models_from(scenario, folder).map_err(|error| source.error(error))
    }

    /// Builds a scenario whose models' paths start at `folder`, and finds its routes.
    pub fn with_models_from(scenario: Scenario, folder: &Path) -> Result<Self, CourseError> {
        let models = Models::load(&scenario, folder)?;
        Self::through(Street::build(scenario, models)?)
    }
}

impl Scenario {
    /// Writes the file, and says whether it did. Scenarios get edited by hand, so one that differs
    /// is replaced only by `force`.
    pub fn save(&self, path: &Path, force: bool) -> Result<bool, FileError> {
        let text = tidy_json(self);
        let holds_other =
            std::fs::read(path).is_ok_and(|old| !old.is_empty() && old != text.as_bytes());
        if holds_other && !force {
            return Ok(false);
        }
        write_atomically(path, text.as_bytes())?;
        Ok(true)
    }
}
