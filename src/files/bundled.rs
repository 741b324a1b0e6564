//! Files that ship inside the binary, and arguments that name either one of them or a path.

use std::path::Path;

use include_dir::Dir;

use super::{FileError, Source, suggestion};

/// An embedded folder of JSON files, each known by its name without the extension.
pub struct Bundle {
    /// What the files are, such as "scenario".
    pub noun: &'static str,
    /// The embedded folder.
    pub folder: Dir<'static>,
}

impl Bundle {
    /// The bundled names, in alphabetical order.
    pub fn names(&self) -> Vec<&str> {
        self.folder.files().filter_map(|file| file.path().file_stem()?.to_str()).collect()
    }

    /// The bundled file called `argument`, or else the file at that path. A bundled name wins, so
    /// that it means the same in every folder; `./name` is always a path.
    pub fn resolve(&self, argument: &Path) -> Result<Source, FileError> {
        self.resolve_from(Path::new(""), argument)
    }

    /// The bundled file called `argument`, or else the file at that path from `folder`.
    pub fn resolve_from(&self, folder: &Path, argument: &Path) -> Result<Source, FileError> {
        let name = argument.to_string_lossy();
        let bundled = self.folder.files().find(|file| file.path().with_extension("") == argument);
        if let Some(text) = bundled.and_then(|file| file.contents_utf8()) {
            return Ok(Source { origin: name.into_owned(), text: text.to_owned() });
        }
        let path = folder.join(argument);
        if path.exists() {
            return Source::read(&path);
        }
        let noun = self.noun;
        let names = self.names();
        let hint = suggestion(&name, names.iter().copied());
        let listed = names.join(", ");
        Err(FileError::at(path, format!("is neither a file nor a bundled {noun} ({listed}){hint}")))
    }
}
