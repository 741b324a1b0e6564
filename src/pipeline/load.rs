//! Reading a condition, with the files that it names.

use std::path::{Path, PathBuf};

use super::condition::{Condition, Contents};
use super::gaze::Gaze;
use super::sensor::Sensor;
use crate::files::{
    AtPath, Bundle, FileError, MAX_FILE_BYTES, Source, Versioned, check_ranges, read_bytes,
    sha256_hex,
};
use crate::frame::Eye;
use crate::inference::{Library, locate};
use crate::prosthesis::{ImplantKind, ProsthesisError, ProsthesisSettings};
use crate::vision::Audience;

/// The four conditions of the published study.
pub const PUBLISHED: [&str; 4] = ["normal", "edges", "smart_k1", "smart_k3"];

/// The conditions that ship with phosnav.
pub static BUNDLED: Bundle = Bundle {
    noun: "condition",
    folder: include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets/conditions"),
};

impl Condition {
    /// Loads and checks a condition file or a bundled condition.
    pub fn load(file_or_name: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::checked(&BUNDLED.resolve(file_or_name.as_ref())?)
    }

    /// Loads and checks a condition, with `implant` in place of its own. The path of an implant's CSV
    /// starts from the current folder.
    pub fn load_with_implant(
        file_or_name: &Path,
        mut implant: ImplantKind,
    ) -> Result<Self, FileError> {
        let source = BUNDLED.resolve(file_or_name)?;
        if let ImplantKind::Csv(path) = &mut implant {
            *path = std::path::absolute(&path).at_path(&path)?.to_string_lossy().into();
        }
        let mut condition = Self::parse(&source)?;
        let Some(prosthesis) = &mut condition.prosthesis else {
            let problem = "has no implant to replace; leave it out, or leave out --implant";
            return Err(source.error(problem));
        };
        prosthesis.implant = implant;
        condition.resolved(&source, &Contents::new())
    }

    /// These conditions, and then every bundled one that is not among them.
    pub fn with_bundled(first: impl IntoIterator<Item = Self>) -> Result<Vec<Self>, FileError> {
        let bundled = PUBLISHED.into_iter().chain(BUNDLED.names()).map(Self::load);
        let mut conditions = Vec::new();
        for condition in first.into_iter().map(Ok).chain(bundled) {
            let condition = condition?;
            if !conditions.contains(&condition) {
                conditions.push(condition);
            }
        }
        Ok(conditions)
    }

    /// Parses and checks a condition.
    pub fn checked(source: &Source) -> Result<Self, FileError> {
        Self::checked_with(source, &Contents::new())
    }

    /// Parses and checks a condition, some of whose files are `given` and not on a disk.
    pub fn checked_with(source: &Source, given: &Contents) -> Result<Self, FileError> {
        Self::parse(source)?.resolved(source, given)
    }

    /// Reads the files that the condition names. `locate` finds each from its path in the
    /// condition and its known hash, which may be empty.
    pub fn with_files(self, locate: impl Fn(&str, &str) -> PathBuf) -> Result<Self, FileError> {
        self.with_files_given(&Contents::new(), locate)
    }

    fn with_files_given(
        mut self,
        given: &Contents,
        locate: impl Fn(&str, &str) -> PathBuf,
    ) -> Result<Self, FileError> {
        let paths = self.named_files();
        if let Some(path) = self.sha256.keys().find(|path| !paths.contains(path)) {
            let problem = "is under sha256, but no stage uses it; remove it there";
            return Err(FileError::at(path, problem));
        }
        for path in paths {
            let known = self.sha256.get(&path);
            let file = locate(&path, known.map_or("", String::as_str));
            let bytes = match given.get(&path) {
                Some(bytes) => bytes.clone(),
                None => read_bytes(&file, MAX_FILE_BYTES)?.into(),
            };
            let found = sha256_hex(&bytes);
            if let Some(known) = known
                && !known.eq_ignore_ascii_case(&found)
            {
                let problem = format!("has the SHA-256 {found}, but the condition says {known}");
                return Err(FileError::at(file, problem));
            }
            self.sha256.insert(path.clone(), found);
            self.files.0.insert(path, bytes);
        }
        Ok(self)
    }

    /// The paths of the researcher's own files, as the condition gives them.
    fn named_files(&self) -> Vec<String> {
        let mut paths = self.needs().files;
        paths.extend(self.prosthesis.iter().flat_map(ProsthesisSettings::files));
        if let Gaze::Recording(path) = &self.gaze {
            paths.push(path);
        }
        paths.into_iter().cloned().collect()
    }

    /// Checks the condition, reads its files from beside its source, and fills in its defaults.
    fn resolved(self, source: &Source, given: &Contents) -> Result<Self, FileError> {
        check_ranges(&self).map_err(|problem| source.error(problem))?;
        let folder = Path::new(&source.origin).parent().unwrap_or(Path::new(""));
        let mut condition = self
            .with_files_given(given, |path, _| locate(folder, path))
            .map_err(|error| source.error(format!("its file {error}")))?;
        for filter in condition.filters.iter_mut().filter(|filter| !filter.is_python()) {
            filter.read_inputs(&condition.files.0[&filter.file]);
        }
        // Whether a gaze has any effect is known only now that the networks' inputs are.
        condition.validate().map_err(|problem| source.error(problem))?;
        condition
            .fill_in_defaults()
            .map_err(|error| source.error(format!("its implant: {error}")))?;
        Ok(condition)
    }

    /// Writes out the defaults that depend on the implant or on other keys, so that a record of the
    /// condition states them. Only an implant's table can fail.
    fn fill_in_defaults(&mut self) -> Result<(), ProsthesisError> {
        let mut electrode_pitch_deg = None;
        let library = Library { files: &self.files.0, provider: self.provider };
        if let Some(prosthesis) = &mut self.prosthesis {
            let implant = prosthesis.placed_implant(Eye::default(), |path| library.text(path))?;
            prosthesis.encoder = Some(prosthesis.encoder());
            prosthesis.rho_um = prosthesis.rho_um.or(prosthesis.model.usual_rho_um(&implant));
            let used_deg = self.crop_deg / self.zoom;
            let width_um = implant.percept_um().size().max_element();
            electrode_pitch_deg = Some(used_deg * implant.pitch_um / width_um);
        }
        self.camera.sensor = self.camera.faults().map(Sensor::Faults);
        self.scene.suit(Audience { electrode_pitch_deg, sees_photographs: false });
        Ok(())
    }
}
