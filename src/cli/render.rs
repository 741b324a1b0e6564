use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, ensure};
use image::{DynamicImage, RgbaImage};
use indicatif::ProgressBar;
use itertools::{Itertools, iproduct};

use super::flags::{check_flag, one_of, pair};
use super::output::{progress, require_empty};
use super::parallel::for_each_with_tool;
use super::photo_flags::CompanionFlags;
use crate::files::video::VideoWriter;
use crate::files::{AtPath, FileError, is_picture, require_distinct, save_picture};
use crate::frame::Eye;
use crate::lab::pictures::{Sheet, stage_pictures};
use crate::lab::record::{ParticipantId, WIDEST_WINDOW_DEG};
use crate::pipeline::photo::{
    AFTER_S, Companions, Footage, Lens, Needs, Origin, Photo, PhotoReader, Presentation,
    pictures_in, write_found,
};
use crate::pipeline::{Condition, Gaze, Scene, Viewer};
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
    /// The angle that the picture spans along its longer side, for finding the ground [default: the condition's camera's]
    #[arg(long, value_name = "DEG", conflicts_with = "crop")]
    lens_deg: Option<f32>,
    /// The pictures are phosnav's own renderings, so the shipped street network may look at them
    #[arg(long)]
    rendered: bool,
    /// Show each stage of one condition side by side: camera, depth, detections, shapes and percept
    #[arg(long)]
    stages: bool,
    /// Also write each photo's ground and objects into this folder, as one smart condition finds them
    #[arg(long, value_name = "DIR")]
    found: Option<PathBuf>,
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
        if let Some(lens_deg) = self.lens_deg {
            check_flag("--lens-deg", lens_deg.into(), 5.0..=160.0)?;
        }
        let is_folder = self.input.metadata().at_path(&self.input)?.is_dir();
        let is_video = !is_folder && !is_picture(&self.input) && !is_picture(&self.out);
        let companions = self.photo_flags.companions();
        require_distinct(&self.input, &self.out)?;
        for input in companions.paths() {
            require_distinct(input, &self.out)?;
        }

        if let Some(found) = &self.found {
            ensure!(!is_video, "--found is for photographs, not for a video");
            ensure!(
                std::path::absolute(found)? != std::path::absolute(&self.out)?,
                "--found and --out must be different folders"
            );
            require_empty(found)?;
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
        ensure!(!self.stages || conditions.len() == 1, "--stages takes one condition and implant");
        let is_one_smart = matches!(conditions[..], [Condition { scene: Scene::Smart(_), .. }]);
        ensure!(self.found.is_none() || is_one_smart, "--found takes one condition, a smart one");
        let origin = Origin::of(self.rendered);
        if companions.annotations.is_none() {
            warn_of_unseen_classes(&conditions, origin);
        }
        let reader = PhotoReader::new(companions, Needs::of(&conditions, origin))?;
        reader.require_targets(&conditions)?;

        let viewer = Viewer {
            participant: self.participant.to_string(),
            eye: self.eye,
            window_deg: self.window_deg,
            ..Viewer::default()
        };
        let presentation = Presentation {
            viewer,
            origin,
            crops: self.crop,
            lens_deg: self.lens_deg,
            gaze_deg: self.gaze_deg.map(|deg| deg as f32).into(),
            limits_flashes: is_video && !self.no_flash_limiter,
        };
        let comparison = (conditions.len() > 1).then(|| self.comparison(&captions));
        Ok(Views { conditions, presentation, comparison, shows_stages: self.stages, reader })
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
        for lens in lenses.iter_mut() {
            let percept = lens.still(&photo, self.after_s);
            percepts.push(percept.with_context(|| input.display().to_string())?);
        }
        if let (Some(folder), Some(stages)) = (&self.found, lenses[0].stages()) {
            write_found(stages, &folder.join(out.file_stem().unwrap_or_default()))?;
        }
        let picture = DynamicImage::from(views.arrange(&photo, lenses, percepts));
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
        let mut footage = Footage::open(&self.input, rate_hz, &views.reader)?;
        let bar = match footage.expected_frames() {
            Some(count) => progress(count, "frames"),
            None => ProgressBar::new_spinner(),
        };
        while let Some((time_s, photo)) = footage.read()? {
            let mut percepts = Vec::new();
            for lens in lenses.iter_mut() {
                percepts.push(lens.video(&photo, time_s)?);
            }
            writer.write(&views.arrange(&photo, lenses, percepts))?;
            bar.inc(1);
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
    /// Whether the only condition's stages are shown beside its percept.
    shows_stages: bool,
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

    /// The picture to write: the only percept, its stages, or a sheet of all the percepts.
    fn arrange(&self, photo: &Photo, lenses: &[Lens], mut percepts: Vec<RgbaImage>) -> RgbaImage {
        if self.shows_stages
            && let Some(stages) = lenses[0].stages()
        {
            let named = stage_pictures(stages).into_iter().map(|(name, it)| (name.to_owned(), it));
            let (captions, pictures): (Vec<_>, Vec<_>) = named.unzip();
            return Sheet::new(&captions, captions.len()).fill(pictures);
        }
        let Some(Comparison { sheet, percepts_per_input }) = &self.comparison else {
            return percepts.swap_remove(0);
        };
        sheet.fill(with_input(&percepts, *percepts_per_input, photo.picture.to_rgba8()))
    }
}

/// Says which of the eight classes a smart condition will miss, if DETR is to find its objects.
fn warn_of_unseen_classes(conditions: &[Condition], origin: Origin) {
    let uses_detr = |condition: &Condition| {
        matches!(condition.scene, Scene::Smart(_)) && origin.suited(condition).needs_objects()
    };
    if conditions.iter().any(uses_detr) {
        eprintln!(
            "warning: DETR finds people, vehicles, potted plants, hydrants and parking meters, but \
             no other poles, tree trunks, bins or bus shelters. smart_depth shows obstacles of any kind"
        );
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
