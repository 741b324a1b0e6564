//! Pictures on disk.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::write::write_without_waiting;
use super::{AtPath, FileError};

/// Larger pictures are refused before they are decoded.
const MAX_MEGAPIXELS: u64 = 120;

/// What to do about a picture of another kind, such as a phone's HEIC.
pub const PICTURE_ADVICE: &str =
    "phosnav reads PNG, JPEG, TIFF, WebP and BMP; save any other picture as JPEG or PNG";

/// Whether a file's extension is that of a picture which can be read and written.
pub fn is_picture(path: &Path) -> bool {
    ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled())
}

/// Reads a PNG, JPEG, TIFF, WebP or BMP, turned upright as its EXIF data say.
pub fn read_picture(path: &Path) -> Result<DynamicImage, FileError> {
    let reader =
        ImageReader::open(path).and_then(ImageReader::with_guessed_format).at_path(path)?;
    if reader.format() == Some(ImageFormat::Jpeg) && is_cut_short(&fs::read(path).at_path(path)?) {
        return Err(FileError::at(path, "is cut short, so part of it is missing; copy it again"));
    }
    let is_known = reader.format().is_some();
    let mut decoder = reader.into_decoder().map_err(|error| {
        let cause = if is_known { format!(" ({error})") } else { String::new() };
        FileError::at(path, format!("cannot be read as a picture{cause}. {PICTURE_ADVICE}"))
    })?;
    let (width, height) = decoder.dimensions();
    let pixel_count = u64::from(width) * u64::from(height);
    if !(1..=MAX_MEGAPIXELS * 1_000_000).contains(&pixel_count) {
        return Err(FileError::at(
            path,
            format!("has {width} by {height} pixels; the limit is {MAX_MEGAPIXELS} megapixels"),
        ));
    }
    let orientation = decoder.orientation().at_path(path)?;
    let mut picture = DynamicImage::from_decoder(decoder).at_path(path)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

/// Whether a JPEG lacks its end-of-image marker. The decoder would fill the rest with grey.
fn is_cut_short(jpeg: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xDA;
    let Some(mut rest) = jpeg.strip_prefix(b"\xFF\xD8") else { return false };
    // The segments before the scan are stepped over, since a thumbnail in them has an end of its own.
    while let [0xFF, marker, high, low, ..] = *rest {
        if marker == START_OF_SCAN {
            return memchr::memmem::find(rest, b"\xFF\xD9").is_none();
        }
        let length = usize::from(u16::from_be_bytes([high, low]));
        rest = rest.get(2 + length..).unwrap_or_default();
    }
    false
}

/// A picture without transparency. What was transparent sends no light.
pub fn on_black(picture: DynamicImage) -> DynamicImage {
    if !picture.has_alpha() {
        return picture;
    }
    let mut picture = picture.into_rgba8();
    for pixel in picture.pixels_mut().filter(|pixel| pixel.0[3] < u8::MAX) {
        let alpha = u16::from(pixel.0[3]);
        pixel.0 = pixel.0.map(|level| (u16::from(level) * alpha / 255) as u8);
        pixel.0[3] = u8::MAX;
    }
    picture.into()
}

/// Writes a picture in the format of its extension.
pub fn save_picture(path: &Path, picture: impl Into<DynamicImage>) -> Result<(), FileError> {
    let format = ImageFormat::from_path(path).at_path(path)?;
    let mut bytes = Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).at_path(path)?;
    write_without_waiting(path, bytes.get_ref())
}
