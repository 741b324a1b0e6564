use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, ensure};
use image::{DynamicImage, RgbaImage};
use indicatif::ProgressBar;
use itertools::{Itertools, iproduct};

use super::flags::{check_flag, one_of, pair};
use super::output::{progress, require_distinct};
use super::parallel::for_each_with_tool;
use super::photo_flags::CompanionFlags;
use crate::files::video::{VideoReader, VideoWriter};
use crate::files::{AtPath, FileError, is_picture, save_picture};
use crate::frame::Eye;
use crate::lab::pictures::Sheet;
use crate::lab::record::{ParticipantId, WIDEST_WINDOW_DEG};
use crate::pipeline::photo::{
    AFTER_S, Companions, Lens, Needs, Photo, PhotoReader, Presentation, pictures_in,
};
use crate::pipeline::{Condition, Gaze, Viewer};
use crate::prosthesis::ImplantKind;

const MAX_PERCEPTS: usize = 100;
/// A sheet that is not a table of implants by conditions is at most this many pictures wide.
const MAX_COLUMNS: usize = 5;

/// Show a photo, a folder of them or a video as an implant's wearer would see it
#[derive(clap::Args)]
pub struct Render {
    /// A picture (PNG, JPEG, TIFF, WebP or BMP), a folder of pictures, or a video
    input: PathBuf,
    /// A condition file, or a bundled name. Several, with commas or repeated, give a sheet
    #[arg(long, value_name = "C", required = true, value_delimiter = ',')]
    condition: Vec<PathBuf>,
    /// Replace each condition's implant, as in `percept`. Several give a sheet
    #[arg(long, value_name = "I", value_delimiter = ',')]
    implant: Vec<ImplantKind>,
    /// A picture, a folder or a video, as the input is
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    photo_flags: CompanionFlags,
    /// Take the picture for the camera's whole view, and show only the condition's crop of it
    #[arg(long)]
    crop: bool,
    /// The implanted eye
    #[arg(long, default_value = "right", ignore_case = true, value_parser = one_of::<Eye>())]
    eye: Eye,
    /// The width of the projection, for the true geometry
    #[arg(long, value_name = "DEG", default_value_t = Viewer::default().window_deg)]
    window_deg: f32,
    /// Whose dropout and thresholds to use
    #[arg(long, value_name = "ID", default_value = "anonymous")]
    participant: ParticipantId,
    /// Where the eye looks under the gaze "live": to the right, and up
    #[arg(long, value_name = "X,Y", default_value = "0,0")]
    #[arg(value_parser = pair, allow_hyphen_values = true)]
    gaze_deg: [f64; 2],
    /// How long a photo has been in view, for conditions that change in time
    #[arg(long, value_name = "S", default_value_t = AFTER_S)]
    after_s: f64,
    /// Let a video flash more than three times a second
    #[arg(long)]
    no_flash_limiter: bool,
}

impl Render {
    pub fn run(self) -> anyhow::Result<()> {
        check_flag("--after-s", self.after_s, 0.0..=600.0)?;
        for deg in self.gaze_deg {
            check_flag("--gaze-deg", deg, -80.0..=80.0)?;
        }
        check_flag("--window-deg", self.window_deg.into(), 1.0..=WIDEST_WINDOW_DEG.into())?;
        let is_folder = self.input.metadata().at_path(&self.input)?.is_dir();
        let is_video = !is_folder && !is_picture(&self.input) && !is_picture(&self.out);
        let companions = self.photo_flags.companions();
        require_distinct(&self.input, &self.out)?;
        for input in companions.paths() {
            require_distinct(input, &self.out)?;
        }

        let views = self.views(&companions, is_video)?;
        if is_folder {
            self.folder(&views)?;
        } else if is_video {
            let mut lenses = views.lenses()?;
            ensure!(
                companions.annotations.is_none(),
                "--annotations is for photographs, not for a video"
            );
            self.video(&views, &mut lenses)?;
        } else {
            ensure!(
                is_picture(&self.out),
                FileError::at(&self.out, "must end in .png, .jpg, .tiff, .webp or .bmp")
            );
            self.still(&views, &mut views.lenses()?, &self.input, &self.out)?;
        }
        eprintln!("Wrote {}", self.out.display());
        Ok(())
    }

    fn views(&self, companions: &Companions, is_video: bool) -> anyhow::Result<Views> {
        let (captions, conditions): (Vec<_>, Vec<_>) = self.load_conditions()?.into_iter().unzip();
        ensure!(conditions.len() <= MAX_PERCEPTS, "a sheet holds at most {MAX_PERCEPTS} percepts");
        let has_live_gaze = conditions.iter().any(|condition| condition.gaze == Gaze::Live);
        ensure!(
            self.gaze_deg == [0.0; 2] || has_live_gaze,
            "--gaze-deg has no effect unless a condition has the gaze \"live\""
        );
        let reader = PhotoReader::new(companions, Needs::of(&conditions))?;
        reader.require_targets(&conditions)?;

        let viewer = Viewer {
            participant: self.participant.to_string(),
            eye: self.eye,
            window_deg: self.window_deg,
            ..Viewer::default()
        };
        let presentation = Presentation {
            viewer,
            crops: self.crop,
            gaze_deg: self.gaze_deg.map(|deg| deg as f32).into(),
            limits_flashes: is_video && !self.no_flash_limiter,
        };
        let comparison = (conditions.len() > 1).then(|| self.comparison(&captions));
        Ok(Views { conditions, presentation, comparison, reader })
    }

    /// Each condition with each implant, and its caption.
    fn load_conditions(&self) -> Result<Vec<(String, Condition)>, FileError> {
        let mut captioned = Vec::new();
        if self.implant.is_empty() {
            for file in &self.condition {
                let condition = Condition::load(file)?;
                captioned.push((condition.name.clone(), condition));
            }
        }
        for (implant, file) in iproduct!(&self.implant, &self.condition) {
            let condition = Condition::load_with_implant(file, implant.clone())?;
            captioned.push((format!("{}, {implant}", condition.name), condition));
        }
        Ok(captioned)
    }

    fn comparison(&self, captions: &[String]) -> Comparison {
        // With several of each, every implant gets a row.
        let is_table = self.implant.len() > 1 && self.condition.len() > 1;
        let percepts_per_input = if is_table { self.condition.len() } else { captions.len() };
        let captions = with_input(captions, percepts_per_input, "input".into());
        let rows = if is_table { self.implant.len() } else { captions.len().div_ceil(MAX_COLUMNS) };
        let sheet = Sheet::new(&captions, captions.len().div_ceil(rows));
        Comparison { sheet, percepts_per_input }
    }

    fn still(
        &self,
        views: &Views,
        lenses: &mut [Lens],
        input: &Path,
        out: &Path,
    ) -> anyhow::Result<()> {
        if let Some(depth) = views.reader.depths.of(input) {
            require_distinct(&depth, out)?;
        }
        let photo = views.reader.read(input)?;
        let mut percepts = Vec::new();
        for lens in lenses {
            let percept = lens.still(&photo, self.after_s);
            percepts.push(percept.with_context(|| input.display().to_string())?);
        }
        let picture = DynamicImage::from(views.arrange(&photo, percepts));
        Ok(save_picture(out, picture.into_rgb8())?)
    }

    /// Renders each picture of a folder. One that cannot be read does not stop the others.
    fn folder(&self, views: &Views) -> anyhow::Result<()> {
        ensure!(
            views.reader.depths.path.as_ref().is_none_or(|path| path.is_dir()),
            "for a folder of pictures, --depth must be a folder too"
        );
        let inputs = pictures_in(&self.input)?;
        ensure!(
            !std::path::absolute(&self.out)?.ends_with("depth"),
            "a folder called depth would be taken for the pictures' depth images; choose another --out"
        );
        // Some file systems ignore letter case.
        let stem = |input: &PathBuf| input.file_stem().unwrap_or_default().to_ascii_lowercase();
        let stem_counts = inputs.iter().map(stem).counts();

        let bar = progress(inputs.len(), "pictures");
        let failures = AtomicUsize::new(0);
        let render = |lenses: &mut Vec<Lens>, input: &PathBuf| {
            let shares_stem = stem_counts[&stem(input)] > 1;
            let name = if shares_stem { input.file_name() } else { input.file_stem() };
            let out = self.out.join(name.unwrap_or_default()).with_added_extension("png");
            if let Err(error) = self.still(views, lenses, input, &out) {
                bar.suspend(|| eprintln!("error: {error:#}"));
                failures.fetch_add(1, Ordering::Relaxed);
            }
            bar.inc(1);
            Ok(())
        };
        for_each_with_tool(&inputs, || views.lenses(), render)?;
        bar.finish_and_clear();

        let failures = failures.into_inner();
        ensure!(
            failures == 0,
            "{failures} of {} pictures failed; the others are in {}",
            inputs.len(),
            self.out.display()
        );
        Ok(())
    }

    fn video(&self, views: &Views, lenses: &mut [Lens]) -> anyhow::Result<()> {
        let rates_hz = views.conditions.iter().map(|condition| condition.update_rate_hz);
        let rate_hz = rates_hz.fold(1.0, f64::max);
        let mut writer = VideoWriter::create(&self.out, rate_hz)?;
        let mut reader = VideoReader::open(&self.input, rate_hz, views.reader.needs.side_px)?;
        let depth_frames = match &views.reader.depths.path {
            Some(folder) => Some(DepthFrames::open(folder, &reader)?),
            None => None,
        };
        let bar = ProgressBar::new_spinner();
        for number in 0_u32.. {
            let Some(picture) = reader.read()? else { break };
            let time_s = f64::from(number) / rate_hz;
            let mut photo = Photo::new(picture);
            if let Some(depth_frames) = &depth_frames {
                let path = depth_frames.at(time_s, rate_hz)?;
                photo.depth_m = Some(views.reader.depths.read(path, photo.size_px())?);
            }
            let photo = views.reader.complete(photo)?;
            let mut percepts = Vec::new();
            for lens in lenses.iter_mut() {
                percepts.push(lens.video(&photo, time_s)?);
            }
            writer.write(&views.arrange(&photo, percepts))?;
            bar.inc(1);
            bar.set_message(format!("{time_s:.0} s"));
        }
        bar.finish_and_clear();
        Ok(writer.finish()?)
    }
}

/// The ways in which each picture is shown.
struct Views {
    conditions: Vec<Condition>,
    presentation: Presentation,
    /// How the percepts are set side by side, if there are several.
    comparison: Option<Comparison>,
    reader: PhotoReader,
}

/// A sheet of percepts, in groups that each begin with a copy of the input.
struct Comparison {
    sheet: Sheet,
    percepts_per_input: usize,
}

impl Views {
    fn lenses(&self) -> anyhow::Result<Vec<Lens>> {
        let mut lenses = Vec::new();
        for condition in &self.conditions {
            lenses.push(Lens::new(condition, &self.presentation)?);
        }
        Ok(lenses)
    }

    /// The picture to write: the only percept, or a sheet of them all.
    fn arrange(&self, photo: &Photo, mut percepts: Vec<RgbaImage>) -> RgbaImage {
        let Some(Comparison { sheet, percepts_per_input }) = &self.comparison else {
            return percepts.swap_remove(0);
        };
        sheet.fill(with_input(&percepts, *percepts_per_input, photo.picture.to_rgba8()))
    }
}

/// The percepts, or their captions, with the input's before each group of them.
fn with_input<T: Clone>(percepts: &[T], group_size: usize, input: T) -> Vec<T> {
    let mut all = Vec::new();
    for group in percepts.chunks(group_size) {
        all.push(input.clone());
        all.extend_from_slice(group);
    }
    all
}

/// A folder with a depth image for each frame of a video's file.
struct DepthFrames<'a> {
    folder: &'a Path,
    paths: Vec<PathBuf>,
    rate_hz: f64,
}

impl<'a> DepthFrames<'a> {
    fn open(folder: &'a Path, video: &VideoReader) -> Result<Self, FileError> {
        Ok(Self { folder, paths: pictures_in(folder)?, rate_hz: video.own_rate_hz()? })
    }

    /// The depth image of the frame that ffmpeg gives for a moment, when it reads at `read_hz`:
    /// the last frame that is nearer to this moment than to the next.
    fn at(&self, time_s: f64, read_hz: f64) -> Result<&Path, FileError> {
        if time_s * self.rate_hz >= self.paths.len() as f64 {
            return Err(FileError::at(self.folder, "has fewer images than the video has frames"));
        }
        let halfway_s = time_s + 0.5 / read_hz;
        let index = (halfway_s * self.rate_hz - 1e-6) as usize;
        Ok(&self.paths[index.min(self.paths.len() - 1)])
    }
}
