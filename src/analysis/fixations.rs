//! Where people looked in photographs.

use std::collections::BTreeMap;
use std::path::Path;

use glam::{DVec2, UVec2};

use crate::analysis::stats::Fixations;
use crate::files::{FileError, Source};

const MAX_TABLE_BYTES: u64 = 256 << 20;

/// The fixations of each picture, in shares of its width and height.
pub struct FixationTable(BTreeMap<String, Vec<DVec2>>);

/// The name that a map shares with its photograph, whatever their folders and extensions.
pub fn picture_name(path: &Path) -> String {
    let name = if crate::files::is_picture(path) { path.file_stem() } else { path.file_name() };
    name.unwrap_or_default().to_string_lossy().into()
}

impl FixationTable {
    /// Reads the columns `image,x,y`.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let source = Source::read_up_to(path, MAX_TABLE_BYTES)?;
        let mut pictures = BTreeMap::<_, Vec<_>>::new();
        for row in source.table(&["image", "x", "y"], &[])?.rows() {
            let share = |column| row.required(column, row.number_within(column, 0.0..=1.0)?);
            let name = crate::files::typed_path(row.required("image", row.text("image"))?);
            pictures
                .entry(picture_name(name.as_ref()))
                .or_default()
                .push(DVec2::new(share("x")?, share("y")?));
        }
        Ok(Self(pictures))
    }

    /// The pictures that have fixations.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// One picture's fixations, beside those of all other pictures in the table. `sigma` is a share
    /// of the longer side.
    pub fn of(&self, name: &str, size_px: UVec2, sigma: f64) -> Option<Fixations> {
        let pixel = |at: &DVec2| (at * size_px.as_dvec2()).as_uvec2().min(size_px - 1);
        let others =
            self.0.iter().filter(|(other, _)| *other != name).flat_map(|(_, places)| places);
        Some(Fixations::new(
            size_px,
            self.0.get(name)?.iter().map(pixel).collect(),
            others.map(pixel).collect(),
            sigma * f64::from(size_px.max_element()),
        ))
    }
}
