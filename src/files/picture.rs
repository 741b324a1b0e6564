//! Pictures on disk.

use std::path::Path;

use image::{DynamicImage, ImageFormat, ImageReader};

use super::{AtPath, FileError};

/// Reads a PNG or JPEG.
pub fn read_picture(path: &Path) -> Result<DynamicImage, FileError> {
    ImageReader::open(path)
        .and_then(ImageReader::with_guessed_format)
        .at_path(path)?
        .decode()
        .at_path(path)
}

/// Writes a PNG.
pub fn save_png(path: &Path, picture: impl Into<DynamicImage>) -> Result<(), FileError> {
    std::fs::create_dir_all(path.parent().unwrap_or(path)).at_path(path)?;
    picture.into().save_with_format(path, ImageFormat::Png).at_path(path)
}
