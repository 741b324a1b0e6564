//! Reading a condition, with the files that it names.

use std::path::{Path, PathBuf};

use super::{Condition, Gaze, PUBLISHED, Scene};
use crate::files::{AtPath, Bundle, FileError, Source, Versioned, read_bytes, sha256_hex};
use crate::inference::Library;
use crate::prosthesis::{ImplantKind, ProsthesisSettings};
use crate::vision::{Edges, Saliency, SaliencyModel, Sources};

/// The conditions that ship with phosnav.
pub static BUNDLED: Bundle = Bundle {
    noun: "condition",
    folder: include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets/conditions"),
};

const MAX_FILE_BYTES: u64 = 1 << 30;

impl Condition {
    /// Loads and checks a condition file or a bundled condition.
    pub fn load(file_or_name: impl AsRef<Path>) -> Result<Self, FileError> {
        Self::checked(&BUNDLED.resolve(file_or_name.as_ref())?)
    }

    /// The same with another implant. A CSV's path starts from the current folder.
    pub fn load_with_implant(
        file_or_name: &Path,
        mut implant: ImplantKind,
    ) -> Result<Self, FileError> {
        let source = BUNDLED.resolve(file_or_name)?;
        if let ImplantKind::Csv(path) = &mut implant {
            *path = std::path::absolute(&path).at_path(&path)?.to_string_lossy().into();
        }
        let mut condition = Self::parse(&source)?;
        condition
            .prosthesis
            .as_mut()
            .ok_or_else(|| {
                source.error("has no implant to replace; leave it out, or leave out --implant")
            })?
            .implant = implant;
        condition.resolved(&source)
    }

    /// These conditions, and then every bundled one that is not among them.
    pub fn with_bundled(first: impl IntoIterator<Item = Self>) -> Result<Vec<Self>, FileError> {
        let mut conditions = Vec::new();
        for condition in first
            .into_iter()
            .map(Ok)
            .chain(PUBLISHED.into_iter().chain(BUNDLED.names()).map(Self::load))
        {
            conditions.extend(Some(condition?).filter(|condition| !conditions.contains(condition)));
        }
        Ok(conditions)
    }

    /// Parses and checks a condition.
    pub fn checked(source: &Source) -> Result<Self, FileError> {
        Self::parse(source)?.resolved(source)
    }

    /// Checks it, reads the files that it names from beside its source, and fills in the defaults that depend
    /// on its implant.
    fn resolved(self, source: &Source) -> Result<Self, FileError> {
        self.validate().map_err(|problem| source.error(problem))?;
        let folder = Path::new(&source.origin).parent().unwrap_or(Path::new(""));
        let mut condition = self
            .with_files(|path, _| crate::inference::locate(folder, path))
            .map_err(|error| source.error(format!("its file {error}")))?;
        let library = Library { files: &condition.files.0, provider: condition.provider };
        if let Some(prosthesis) = &mut condition.prosthesis {
            let implant = prosthesis
                .placed_implant(Default::default(), |path| library.text(path))
                .map_err(|error| source.error(format!("its implant: {error}")))?;
            prosthesis.encoder = Some(prosthesis.encoder());
            prosthesis.rho_um = prosthesis.rho_um.or(prosthesis.model.usual_rho_um(&implant));
            let pitch_deg = condition.crop_deg / condition.zoom * implant.pitch_um
                / implant.percept_um().size().max_element();
            // A tenth wider, to the nearest tenth of a degree.
            let width_deg = ((11.0 * pitch_deg).round() / 10.0).min(Edges::WIDEST_DEG);
            condition.scene.edges_mut().map(|edges| edges.line_width_deg.get_or_insert(width_deg));
        }
        if let Some(edges) = condition.scene.edges_mut() {
            edges.fill_in_thresholds();
        }
        Ok(condition)
    }

    /// Reads the files that it names from where `locate` finds them, given each one's path and known hash.
    pub fn with_files(mut self, locate: impl Fn(&str, &str) -> PathBuf) -> Result<Self, FileError> {
        let gaze = if let Gaze::Recording(path) = &self.gaze { Some(path) } else { None };
        let scene = match &self.scene {
            Scene::Priority(priority) => priority.ranker.as_ref(),
            Scene::Saliency(Saliency { model: SaliencyModel::Network(path), .. }) => Some(path),
            _ => None,
        };
        let implant = self.prosthesis.iter().flat_map(ProsthesisSettings::files);
        let paths = self
            .sources()
            .into_iter()
            .flat_map(Sources::files)
            .chain(&self.filters)
            .chain(implant)
            .chain(gaze)
            .chain(scene);
        let paths = Vec::from_iter(paths.cloned());
        if let Some(path) = self.sha256.keys().find(|path| !paths.contains(path)) {
            return Err(FileError::at(
                path,
                "is under sha256, but no stage uses it; remove it there",
            ));
        }
        for path in paths {
            let file = locate(&path, self.sha256.get(&path).map_or("", String::as_str));
            let bytes = read_bytes(&file, MAX_FILE_BYTES)?;
            let found = sha256_hex(&bytes);
            if let Some(known) = self
                .sha256
                .insert(path.clone(), found.clone())
                .filter(|known| !known.eq_ignore_ascii_case(&found))
            {
                return Err(FileError::at(
                    file,
                    format!("has the SHA-256 {found}, but the condition says {known}"),
                ));
            }
            self.files.0.insert(path, bytes.into());
        }
        Ok(self)
    }
}
