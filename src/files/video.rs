//! Videos, through ffmpeg.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, ensure};
use image::{DynamicImage, ImageFormat, RgbaImage};

use super::{AtPath, FileError};

const EXTENSIONS: [&str; 5] = ["mp4", "mkv", "mov", "webm", "gif"];

/// Checks that a video can be written under this name.
pub fn require_name(path: &Path) -> Result<(), FileError> {
    match EXTENSIONS
        .iter()
        .any(|known| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(known)))
    {
        true => Ok(()),
        false => {
            Err(FileError::at(path, format!("must end in one of .{}", EXTENSIONS.join(", ."))))
        }
    }
}

/// It is stopped when this is dropped.
struct Ffmpeg(Child);

impl Ffmpeg {
    fn start(configure: impl FnOnce(&mut Command) -> &mut Command) -> anyhow::Result<Self> {
        let mut command = Command::new("ffmpeg");
        command.args(["-nostdin", "-loglevel", "error"]);
        Ok(Self(configure(&mut command).spawn().context("a video needs ffmpeg; install it")?))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // It may have ended already.
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}

/// A video's frames, upright, at a steady rate.
pub struct VideoReader {
    ffmpeg: Ffmpeg,
    path: PathBuf,
}

impl VideoReader {
    /// Frames come with square pixels, and `side_px` on their longer side.
    pub fn open(path: &Path, rate_hz: f64, side_px: u32) -> anyhow::Result<Self> {
        let size = format!("w='max(1,{side_px}*min(1,dar))':h='max(1,{side_px}/max(1,dar))'");
        // An absolute path cannot be taken for an option or a protocol.
        let whole = std::path::absolute(path).at_path(path)?;
        let ffmpeg = Ffmpeg::start(|command| {
            command
                // A damaged file must not pass for a shorter one.
                .args(["-xerror", "-protocol_whitelist", "file", "-i"])
                .arg(whole)
                .args(["-vf", &format!("fps={rate_hz}:eof_action=pass,scale={size}:flags=area")])
                .args(["-f", "image2pipe", "-c:v", "bmp", "-pix_fmt", "bgr24", "-"])
                .stdout(Stdio::piped())
        })?;
        Ok(Self { ffmpeg, path: path.into() })
    }

    /// The frames a second that its file has.
    pub fn own_rate_hz(&self) -> anyhow::Result<f64> {
        let arguments = "-v error -protocol_whitelist file -select_streams v:0 -show_entries stream=avg_frame_rate -of default=nw=1:nk=1";
        let output = Command::new("ffprobe")
            .args(arguments.split(' '))
            .arg(std::path::absolute(&self.path)?)
            .output()
            .context("a video needs ffprobe; install ffmpeg")?;
        let text = String::from_utf8_lossy(&output.stdout);
        let rate_hz = text.trim().split_once('/').and_then(|(frames, seconds)| {
            Some(frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?)
        });
        rate_hz
            .filter(|rate_hz| rate_hz.is_normal())
            .with_context(|| format!("{} does not state its frame rate", self.path.display()))
    }

    /// The next frame, until there is none.
    pub fn read(&mut self) -> anyhow::Result<Option<DynamicImage>> {
        let (pipe, mut bytes) = (self.ffmpeg.0.stdout.as_mut().expect("it is piped"), Vec::new());
        pipe.take(6).read_to_end(&mut bytes)?;
        // A BMP file begins with its length.
        let [b'B', b'M', a, b, c, d] = bytes[..] else {
            ensure!(
                self.ffmpeg.0.wait()?.success(),
                "{} is neither a picture nor a video that ffmpeg can read to its end",
                self.path.display()
            );
            return Ok(None);
        };
        pipe.take(u64::from(u32::from_le_bytes([a, b, c, d])) - 6).read_to_end(&mut bytes)?;
        Ok(Some(image::load_from_memory_with_format(&bytes, ImageFormat::Bmp).at_path(&self.path)?))
    }
}

/// A video that appears whole or not at all.
pub struct VideoWriter {
    ffmpeg: Option<Ffmpeg>,
    scratch: tempfile::TempDir,
    /// ffmpeg never sees a name that it could misread.
    draft: PathBuf,
    out: PathBuf,
    rate_hz: f64,
}

impl VideoWriter {
    /// Prepares to write `out`.
    pub fn create(out: &Path, rate_hz: f64) -> anyhow::Result<Self> {
        require_name(out)?;
        let out = std::path::absolute(out)?;
        let folder = out.parent().context("--out needs a file name")?;
        let scratch = std::fs::create_dir_all(folder)
            .and_then(|()| tempfile::tempdir_in(folder))
            .at_path(&out)?;
        let draft = Path::new("video")
            .with_extension(out.extension().unwrap_or_default().to_ascii_lowercase());
        Ok(Self { ffmpeg: None, scratch, draft, out, rate_hz })
    }

    /// Adds a frame. All must have the size of the first.
    pub fn write(&mut self, picture: &RgbaImage) -> anyhow::Result<()> {
        let ffmpeg = match &mut self.ffmpeg {
            Some(ffmpeg) => ffmpeg,
            none => none.insert(Ffmpeg::start(|command| {
                // Players expect this format, and it needs even sides.
                let playable = [
                    "-vf",
                    "pad=ceil(iw/2)*2:ceil(ih/2)*2",
                    "-pix_fmt",
                    "yuv420p",
                    "-preset",
                    "veryfast",
                ];
                command
                    .args([
                        "-f",
                        "rawvideo",
                        "-pixel_format",
                        "rgba",
                        "-framerate",
                        &self.rate_hz.to_string(),
                    ])
                    .args([
                        "-video_size",
                        &format!("{}x{}", picture.width(), picture.height()),
                        "-i",
                        "-",
                    ])
                    .args(playable.iter().filter(|_| !self.draft.ends_with("video.gif")))
                    .arg(&self.draft)
                    .current_dir(&self.scratch)
                    .stdin(Stdio::piped())
            })?),
        };
        let pipe = ffmpeg.0.stdin.as_mut().expect("it is piped");
        pipe.write_all(picture)
            .with_context(|| format!("ffmpeg could not write {}", self.out.display()))
    }

    /// Gives it its name.
    pub fn finish(self) -> anyhow::Result<()> {
        let mut ffmpeg = self.ffmpeg.context("the video has no frames")?;
        // Waiting closes the pipe.
        ensure!(ffmpeg.0.wait()?.success(), "ffmpeg could not write {}", self.out.display());
        Ok(std::fs::rename(self.scratch.path().join(self.draft), &self.out).at_path(&self.out)?)
    }
}
