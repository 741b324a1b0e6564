use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use image::{DynamicImage, RgbaImage};
use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::output::{progress, require_distinct};
use super::percept::pair;
use crate::files::video::{VideoReader, VideoWriter};
use crate::files::{AtPath, FileError, is_picture, require_within, save_picture};
use crate::frame::Eye;
use crate::lab::pictures::Sheet;
use crate::lab::record::ParticipantId;
use crate::pipeline::photo::{
    Companions, Lens, Needs, Photo, PhotoReader, Presentation, pictures_in,
};
use crate::pipeline::{Condition, Gaze, Viewer};
use crate::prosthesis::ImplantKind;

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
    companions: Companions,
    /// Take the picture for the camera's whole view, and show only the condition's crop of it
    #[arg(long)]
    crop: bool,
    /// The implanted eye
    #[arg(long, default_value = "right", ignore_case = true)]
    eye: Eye,
    /// The width of the projection, for the true geometry
    #[arg(long, value_name = "DEG", default_value_t = Viewer::default().window_deg)]
    window_deg: f32,
    /// Whose dropout and thresholds to use
    #[arg(long, value_name = "ID", default_value = "anonymous")]
    participant: ParticipantId,
    /// Where the eye looks under the gaze "live": to the right, and up
    #[arg(long, value_name = "X,Y", default_value = "0,0", value_parser = pair, allow_hyphen_values = true)]
    gaze_deg: [f64; 2],
    /// How long a photo has been in view, for conditions that change in time
    #[arg(long, value_name = "S", default_value_t = crate::pipeline::photo::AFTER_S)]
    after_s: f64,
    /// Let a video flash more than three times a second
    #[arg(long)]
    no_flash_limiter: bool,
}

/// The conditions to show, with their captions, and the sheet if there are several.
struct Views {
    conditions: Vec<Condition>,
    /// With how many percepts follow each copy of the input.
    sheet: Option<(Sheet, usize)>,
    reader: PhotoReader,
}

impl Views {
    fn lenses(&self, presentation: &Presentation) -> anyhow::Result<Vec<Lens>> {
        self.conditions.iter().map(|condition| Lens::new(condition, presentation)).collect()
    }

    fn arrange(&self, photo: &Photo, mut percepts: Vec<RgbaImage>) -> RgbaImage {
        match &self.sheet {
            Some((sheet, row)) => sheet.fill(
                percepts
                    .chunks(*row)
                    .flat_map(|row| [photo.picture.to_rgba8()].into_iter().chain(row.to_vec())),
            ),
            None => percepts.swap_remove(0),
        }
    }
}

impl Render {
    pub fn run(self) -> anyhow::Result<()> {
        require_within("--after-s", self.after_s, 0.0..=600.0).map_err(anyhow::Error::msg)?;
        self.gaze_deg
            .into_iter()
            .try_for_each(|deg| require_within("--gaze-deg", deg, -80.0..=80.0))
            .map_err(anyhow::Error::msg)?;
        require_within(
            "--window-deg",
            self.window_deg.into(),
            1.0..=crate::lab::record::WIDEST_WINDOW_DEG.into(),
        )
        .map_err(anyhow::Error::msg)?;
        let is_folder = self.input.metadata().at_path(&self.input)?.is_dir();
        [&self.input]
            .into_iter()
            .chain(self.companions.paths())
            .try_for_each(|read| require_distinct(read, &self.out))?;
        let views = self.views()?;
        let is_video = !is_folder && !is_picture(&self.input) && !is_picture(&self.out);
        let presentation = Presentation {
            viewer: Viewer {
                participant: self.participant.to_string(),
                eye: self.eye,
                window_deg: self.window_deg,
                ..Viewer::default()
            },
            crops: self.crop,
            gaze_deg: self.gaze_deg.map(|deg| deg as f32).into(),
            limits_flashes: is_video && !self.no_flash_limiter,
        };
        if is_folder {
            self.folder(&views, &presentation)?;
        } else if is_video {
            self.video(&views, views.lenses(&presentation)?)?;
        } else {
            ensure!(
                is_picture(&self.out),
                FileError::at(&self.out, "must end in .png, .jpg, .tiff, .webp or .bmp")
            );
            self.still(&views, &mut views.lenses(&presentation)?, [&self.input, &self.out])?;
        }
        eprintln!("Wrote {}", self.out.display());
        Ok(())
    }

    fn views(&self) -> anyhow::Result<Views> {
        let captioned = |(implant, file): (&ImplantKind, &PathBuf)| {
            Condition::load_with_implant(file, implant.clone())
                .map(|condition| (format!("{}, {implant}", condition.name), condition))
        };
        let (captions, conditions): (Vec<_>, Vec<_>) = match self.implant.is_empty() {
            true => self
                .condition
                .iter()
                .map(|file| {
                    Condition::load(file).map(|condition| (condition.name.clone(), condition))
                })
                .collect::<Result<_, _>>()?,
            false => iproduct!(&self.implant, &self.condition)
                .map(captioned)
                .collect::<Result<_, _>>()?,
        };
        ensure!(conditions.len() <= 100, "a sheet holds at most 100 percepts");
        ensure!(
            self.gaze_deg == [0.0; 2]
                || conditions.iter().any(|condition| condition.gaze == Gaze::Live),
            "--gaze-deg has no effect unless a condition has the gaze \"live\""
        );
        // With several of each, every implant gets a row.
        let is_table = self.implant.len() > 1 && self.condition.len() > 1;
        let row = if is_table { self.condition.len() } else { conditions.len() };
        let captions = captions
            .chunks(row)
            .flat_map(|row| ["input".into()].into_iter().chain(row.to_vec()))
            .collect_vec();
        let columns =
            if is_table { row + 1 } else { captions.len().div_ceil(captions.len().div_ceil(5)) };
        let reader = PhotoReader::new(&self.companions, Needs::of(&conditions))?;
        reader.require_targets(&conditions)?;
        Ok(Views {
            sheet: (conditions.len() > 1).then(|| (Sheet::new(&captions, columns), row)),
            conditions,
            reader,
        })
    }

    fn still(
        &self,
        views: &Views,

        lenses: &mut [Lens],
        [input, out]: [&Path; 2],
    ) -> anyhow::Result<()> {
        views.reader.depths.of(input).iter().try_for_each(|path| require_distinct(path, out))?;
        let photo = views.reader.read(input)?;
        let percepts = lenses
            .iter_mut()
            .map(|lens| lens.still(&photo, self.after_s))
            .collect::<Result<_, _>>();
        let picture = views.arrange(&photo, percepts.with_context(|| input.display().to_string())?);
        Ok(save_picture(out, DynamicImage::from(picture).into_rgb8())?)
    }

    /// A picture that cannot be read does not stop the others.
    fn folder(&self, views: &Views, presentation: &Presentation) -> anyhow::Result<()> {
        ensure!(
            self.companions.depth.path.as_ref().is_none_or(|path| path.is_dir()),
            "for a folder of pictures, --depth must be a folder too"
        );
        let inputs = pictures_in(&self.input)?;
        let out = std::path::absolute(&self.out)?;
        ensure!(
            !out.ends_with("depth"),
            "a folder called depth would be taken for the pictures' depth images; choose another --out"
        );
        // Some file systems ignore letter case.
        let stem = |input: &PathBuf| input.file_stem().unwrap_or_default().to_ascii_lowercase();
        let (stems, bar) = (inputs.iter().map(stem).counts(), progress(inputs.len(), "pictures"));
        let render_all = |inputs: &[PathBuf]| {
            let mut lenses = views.lenses(presentation)?;
            let failures = inputs.iter().filter(|input| {
                let name =
                    if stems[&stem(input)] > 1 { input.file_name() } else { input.file_stem() };
                let out = self.out.join(name.unwrap_or_default()).with_added_extension("png");
                bar.inc(1);
                self.still(views, &mut lenses, [input, &out])
                    .inspect_err(|error| bar.suspend(|| eprintln!("error: {error:#}")))
                    .is_err()
            });
            anyhow::Ok(failures.count())
        };
        let failures = inputs
            .par_chunks(inputs.len().div_ceil(rayon::current_num_threads()).max(1))
            .map(render_all)
            .sum::<anyhow::Result<usize>>()?;
        bar.finish_and_clear();
        ensure!(
            failures == 0,
            "{failures} of {} pictures failed; the others are in {}",
            inputs.len(),
            self.out.display()
        );
        Ok(())
    }

    fn video(&self, views: &Views, mut lenses: Vec<Lens>) -> anyhow::Result<()> {
        ensure!(
            self.companions.annotations.is_none(),
            "--annotations is for photographs, not for a video"
        );
        let rate_hz =
            views.conditions.iter().map(|condition| condition.update_rate_hz).fold(1.0, f64::max);
        let (mut writer, mut reader) = (
            VideoWriter::create(&self.out, rate_hz)?,
            VideoReader::open(&self.input, rate_hz, views.reader.needs.side_px)?,
        );
        let depth_frames = self
            .companions
            .depth
            .path
            .as_ref()
            .map(|folder| anyhow::Ok((folder, pictures_in(folder)?, reader.own_rate_hz()?)))
            .transpose()?;
        let bar = indicatif::ProgressBar::new_spinner();
        while let Some(picture) = reader.read()? {
            let (mut photo, time_s) = (Photo::new(picture), bar.position() as f64 / rate_hz);
            if let Some((folder, paths, own_rate_hz)) = &depth_frames {
                // As ffmpeg does, this takes the last frame that is nearer to this moment than to the next.
                let index =
                    (((time_s + 0.5 / rate_hz) * own_rate_hz - 1e-6) as usize).min(paths.len() - 1);
                ensure!(
                    time_s * own_rate_hz < paths.len() as f64,
                    FileError::at(folder, "has fewer images than the video has frames")
                );
                photo.depth_m = Some(views.reader.depths.read(&paths[index], photo.size_px())?);
            }
            let photo = views.reader.complete(photo)?;
            let percepts = lenses
                .iter_mut()
                .map(|lens| lens.video(&photo, time_s))
                .collect::<Result<_, _>>()?;
            writer.write(&views.arrange(&photo, percepts))?;
            bar.inc(1);
            bar.set_message(format!("{time_s:.0} s"));
        }
        bar.finish_and_clear();
        writer.finish()
    }
}
