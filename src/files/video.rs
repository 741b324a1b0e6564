//! Videos, through ffmpeg.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, ensure};
use image::{DynamicImage, ImageFormat, RgbaImage};

use super::{AtPath, FileError, PICTURE_ADVICE};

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

/// What ffprobe says of a file's first video stream. It says nothing of a file that is no video.
#[derive(Default, serde::Deserialize)]
#[serde(default)]
struct Stream {
    avg_frame_rate: String,
    color_transfer: String,
    color_primaries: String,
    color_space: String,
}

impl Stream {
    fn probe(whole_path: &Path) -> anyhow::Result<Self> {
        let output = Command::new("ffprobe")
            .args(["-v", "error", "-protocol_whitelist", "file", "-select_streams", "V:0"])
            .args(["-show_streams", "-of", "json"])
            .arg(whole_path)
            .output()
            .context("a video needs ffmpeg, with its ffprobe; install it")?;
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        Ok(serde_json::from_value(report["streams"][0].clone()).unwrap_or_default())
    }

    /// Whether its levels are those of PQ or of HLG, the two transfer functions of ITU-R BT.2100.
    fn is_hdr(&self) -> bool {
        ["smpte2084", "arib-std-b67"].contains(&self.color_transfer.as_str())
    }

    /// The rest of a chain of filters that ends in `scale`, which takes HDR to ordinary levels.
    ///
    /// HDR's reference white of 203 cd/m² (ITU-R BT.2408) is the unit. Light up to half of that is
    /// shown as an ordinary video would show it, and the rest is compressed so that 1,000 cd/m² is white.
    /// That peak is fixed, so that no file's metadata changes the contrast of its edges.
    fn tone_mapping(&self) -> String {
        // An untagged HDR video has BT.2100's own matrix and primaries.
        let matrix = if self.color_space == "bt709" { "bt709" } else { "bt2020" };
        let primaries = match self.color_primaries.as_str() {
            known @ ("bt709" | "smpte432") => known,
            _ => "bt2020",
        };
        let transfer = &self.color_transfer;
        format!(
            ":in_color_matrix={matrix},format=gbrp16le,\
             setparams=range=pc:colorspace=gbr:color_primaries={primaries}:color_trc={transfer},\
             zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,\
             tonemap=mobius:param=0.5:peak=4.926:desat=0,zscale=t=bt709,format=gbrp"
        )
    }
}

/// A video's frames, upright, at a steady rate, and tone-mapped if it is HDR.
pub struct VideoReader {
    ffmpeg: Ffmpeg,
    stream: Stream,
    path: PathBuf,
}

impl VideoReader {
    /// Frames come with square pixels, and `side_px` on their longer side.
    pub fn open(path: &Path, rate_hz: f64, side_px: u32) -> anyhow::Result<Self> {
        let size = format!("w='max(1,{side_px}*min(1,dar))':h='max(1,{side_px}/max(1,dar))'");
        // An absolute path cannot be taken for an option or a protocol.
        let whole = std::path::absolute(path).at_path(path)?;
        let stream = Stream::probe(&whole)?;
        let mut filters = format!("fps={rate_hz}:eof_action=pass,scale={size}:flags=area");
        if stream.is_hdr() {
            filters += &stream.tone_mapping();
        }
        let ffmpeg = Ffmpeg::start(|command| {
            command
                // A damaged file must not pass for a shorter one.
                .args(["-xerror", "-protocol_whitelist", "file", "-i"])
                .arg(whole)
                .args(["-map", "0:V:0", "-vf", &filters])
                .args(["-f", "image2pipe", "-c:v", "bmp", "-pix_fmt", "bgr24", "-"])
                .stdout(Stdio::piped())
        })?;
        Ok(Self { ffmpeg, stream, path: path.into() })
    }

    /// The frames a second that its file has.
    pub fn own_rate_hz(&self) -> anyhow::Result<f64> {
        let rate_hz = self.stream.avg_frame_rate.split_once('/').and_then(|(frames, seconds)| {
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
            let advice = if self.stream.is_hdr() {
                "An HDR video needs an ffmpeg with the filter zscale"
            } else {
                PICTURE_ADVICE
            };
            ensure!(
                self.ffmpeg.0.wait()?.success(),
                "{} is neither a picture nor a video that ffmpeg can read to its end. {advice}",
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
