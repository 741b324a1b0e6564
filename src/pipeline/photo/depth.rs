//! The depth images that belong to photographs.

use std::path::{Path, PathBuf};

use glam::UVec2;

use crate::files::{FileError, read_picture};
use crate::frame::DepthImage;
use crate::vision::coco::read_depth;

/// Relative depth has no scale, so it is spread between these distances.
const RELATIVE_M: [f32; 2] = [1.0, 20.0];

/// Where depth images are, and what their levels mean.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct DepthFiles {
    /// A 16-bit PNG of millimetres, or a folder of them [default: one beside the photo, or else MiDaS]
    #[arg(long = "depth", value_name = "PATH")]
    pub path: Option<PathBuf>,
    /// The depth images have no scale, and brighter is nearer
    #[arg(long = "relative-depth")]
    pub is_relative: bool,
}

impl DepthFiles {
    /// The depth image of a photograph: `name.png` in the folder that was given, or else
    /// `name_depth.png` beside it, or `name.png` in a folder `depth` beside it or beside its folder.
    pub fn of(&self, photo: &Path) -> Option<PathBuf> {
        let named = |folder: &Path, suffix: &str| {
            let mut name = photo.file_stem().unwrap_or_default().to_owned();
            name.push(suffix);
            folder.join(name)
        };
        let home = photo.parent().unwrap_or(photo);
        let usual = [
            named(home, "_depth.png"),
            named(&home.join("depth"), ".png"),
            named(&home.join("../depth"), ".png"),
        ];
        match &self.path {
            Some(folder) if folder.is_dir() => Some(named(folder, ".png")),
            Some(file) => Some(file.clone()),
            None => usual.into_iter().find(|path| path.is_file()),
        }
    }

    /// Reads one, which must have the shape of its picture.
    pub fn read(&self, path: &Path, picture_px: UVec2) -> Result<DepthImage, FileError> {
        let depth_m = match self.is_relative {
            true => from_nearness(read_picture(path)?.to_luma32f()),
            false => read_depth(path).map_err(|error| match path.exists() {
                true => FileError {
                    problem: format!(
                        "{}; if brighter is nearer, add --relative-depth",
                        error.problem
                    ),
                    ..error
                },
                false => error,
            })?,
        };
        if !super::have_one_shape(depth_m.dimensions().into(), picture_px) {
            return Err(FileError::at(path, "does not have the shape of its picture"));
        }
        Ok(depth_m)
    }
}

/// Distances from levels that rise as one over the distance does, on any scale.
pub(super) fn from_nearness(mut levels: DepthImage) -> DepthImage {
    let (least, most) = levels
        .iter()
        .fold((f32::MAX, f32::MIN), |(least, most), &level| (least.min(level), most.max(level)));
    let [near, far] = RELATIVE_M.map(f32::recip);
    levels.iter_mut().for_each(|level| {
        *level =
            (far + (near - far) * (*level - least) / (most - least).max(f32::MIN_POSITIVE)).recip()
    });
    levels
}
