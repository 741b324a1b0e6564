//! Writing a video, frame by frame.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use image::RgbaImage;

use super::ffmpeg::Ffmpeg;
use crate::files::{AtPath, FileError};

const EXTENSIONS: [&str; 5] = ["mp4", "mkv", "mov", "webm", "gif"];

/// A video that appears whole or not at all.
pub struct VideoWriter {
    /// Started by the first frame, which gives the video's size.
    ffmpeg: Option<Ffmpeg>,
    scratch: tempfile::TempDir,
    /// The video's name in the scratch folder, so that ffmpeg never sees one that it could misread.
    draft: String,
    out: PathBuf,
    rate_hz: f64,
}

impl VideoWriter {
    /// Prepares to write `out`, whose extension chooses the format.
    pub fn create(out: &Path, rate_hz: f64) -> Result<Self, FileError> {
        let found = out.extension().unwrap_or_default();
        let Some(extension) = EXTENSIONS.iter().find(|known| found.eq_ignore_ascii_case(known))
        else {
            let problem = format!("must end in one of .{}", EXTENSIONS.join(", ."));
            return Err(FileError::at(out, problem));
        };
        let out = std::path::absolute(out).at_path(out)?;
        let folder = out.parent().expect("a file with an extension lies in a folder");
        fs::create_dir_all(folder).at_path(&out)?;
        let scratch = tempfile::tempdir_in(folder).at_path(&out)?;
        Ok(Self { ffmpeg: None, scratch, draft: format!("video.{extension}"), out, rate_hz })
    }

    /// Adds a frame. All frames must have the size of the first.
    pub fn write(&mut self, picture: &RgbaImage) -> Result<(), FileError> {
        let ffmpeg = match self.ffmpeg.take() {
            Some(running) => running,
            None => self.start(picture)?,
        };
        let pipe = self.ffmpeg.insert(ffmpeg).0.stdin.as_mut().expect("it is piped");
        pipe.write_all(picture).map_err(|cause| {
            FileError::at(&self.out, format!("ffmpeg could not write it: {cause}"))
        })
    }

    /// Ends the video, and gives it its name.
    pub fn finish(self) -> Result<(), FileError> {
        let mut ffmpeg = self.ffmpeg.ok_or("the video has no frames").at_path(&self.out)?;
        if !ffmpeg.succeeds() {
            return Err(FileError::at(&self.out, "ffmpeg could not write it"));
        }
        fs::rename(self.scratch.path().join(self.draft), &self.out).at_path(&self.out)
    }

    fn start(&self, first_frame: &RgbaImage) -> Result<Ffmpeg, FileError> {
        let (width, height) = first_frame.dimensions();
        let mut command = Ffmpeg::command();
        command.args(["-f", "rawvideo", "-pixel_format", "rgba"]);
        command.args(["-framerate", &self.rate_hz.to_string()]);
        command.args(["-video_size", &format!("{width}x{height}"), "-i", "-"]);
        if !self.draft.ends_with(".gif") {
            // Players expect yuv420p, and that needs even sides.
            command.args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2"]);
            command.args(["-pix_fmt", "yuv420p", "-preset", "veryfast"]);
        }
        command.arg(&self.draft).current_dir(&self.scratch).stdin(Stdio::piped());
        Ffmpeg::start(&mut command, &self.out)
    }
}
