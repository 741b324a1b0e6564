//! The pictures of a folder.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::DepthFiles;
use crate::files::{FileError, PICTURE_ADVICE, files_in, is_picture};

/// The extensions of the labels, notes and thumbnails that lie among pictures. Any other file may be a
/// picture: cameras alone have dozens of formats.
const NO_PICTURES: [&str; 14] = [
    "json", "csv", "tsv", "txt", "md", "xml", "yaml", "yml", "xlsx", "onnx", "xmp", "aae", "db",
    "ini",
];

/// The pictures in a folder, with 2.png before 10.png, and without their depth images. A warning
/// names each file that may be a picture but cannot be read.
pub fn pictures_in(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let mut paths = files_in(folder, may_be_picture)?;
    let depth_images: HashSet<_> =
        paths.iter().filter_map(|path| DepthFiles::default().of(path)).collect();
    paths.retain(|path| !depth_images.contains(path));
    let (pictures, skipped): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|path| is_picture(path));
    if !skipped.is_empty() {
        let mut names = skipped.iter().map(|path| path.file_name().unwrap_or_default().display());
        eprintln!("warning: {}: skipped {}. {PICTURE_ADVICE}", folder.display(), names.join(", "));
    }
    if pictures.is_empty() {
        return Err(FileError::at(folder, "holds no PNG, JPEG, TIFF, WebP or BMP picture"));
    }
    Ok(pictures)
}

fn may_be_picture(name: &str) -> bool {
    let extension = Path::new(name).extension().unwrap_or_default();
    !NO_PICTURES.iter().any(|known| extension.eq_ignore_ascii_case(known))
}
