use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Context;
use image::{DynamicImage, ImageBuffer, Luma};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::flags::check_flag;
use super::output::{print, progress};
use super::parallel::for_each_with_tool;
use crate::analysis::fixations::{FixationTable, picture_name};
use crate::analysis::stats::SaliencyScores;
use crate::files::{
    MAX_FILE_BYTES, as_text_cell, csv_bytes, csv_header, keyword, on_black, read_bytes,
    read_picture, require_distinct, require_unique, rounded, save_picture, write_atomically,
};
use crate::inference::{Library, Provider, locate};
use crate::pipeline::photo::pictures_in;
use crate::vision::{Predictor, Retina, SaliencyModel};

/// Predict where people look in photos, and score that against their fixations
#[derive(clap::Subcommand)]
pub enum Saliency {
    /// Write a 16-bit saliency map of each picture
    Maps(Maps),
    /// Write each picture as the retina's parvocellular channel passes it on
    Retina(Folders),
    /// Score maps with AUC-Judd, AUC-Borji, shuffled AUC, NSS, CC, SIM, KL and EMD
    Score(Score),
}

#[derive(clap::Args)]
pub struct Folders {
    /// A folder of pictures
    pictures: PathBuf,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

#[derive(clap::Args)]
pub struct Maps {
    #[command(flatten)]
    folders: Folders,
    /// shipped, frequency_tuned, centre, or an ONNX file
    #[arg(long, value_name = "M", default_value = "shipped")]
    model: String,
    /// Put each picture through the retina first
    #[arg(long)]
    retina: bool,
}

#[derive(clap::Args)]
pub struct Score {
    /// A folder of grey maps, named as their pictures are
    maps: PathBuf,
    /// A table of image,x,y, in shares of the width and height from the top left
    #[arg(long, value_name = "CSV")]
    fixations: PathBuf,
    /// The blur that makes the fixations a density, as a share of the longer side
    #[arg(long, default_value_t = 0.03)]
    sigma: f64,
    /// Also write each map's scores
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    /// Print only JSON
    #[arg(long)]
    json: bool,
}

impl Saliency {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Maps(command) => command.run(),
            Self::Retina(folders) => folders
                .convert(|| Ok(()), |(), picture| Ok(through_retina(picture).into_rgb8().into())),
            Self::Score(command) => command.run(),
        }
    }
}

fn through_retina(picture: DynamicImage) -> DynamicImage {
    Retina::settled(&picture.into_rgba8()).into()
}

/// A picture's file, and the name by which a table of fixations knows it.
struct NamedPicture {
    name: String,
    path: PathBuf,
}

fn named_pictures(folder: &Path) -> anyhow::Result<Vec<NamedPicture>> {
    let named = |path: PathBuf| NamedPicture { name: picture_name(&path), path };
    let pictures = Vec::from_iter(pictures_in(folder)?.into_iter().map(named));
    require_unique("pictures", pictures.iter().map(|picture| picture.name.clone()))
        .map_err(anyhow::Error::msg)?;
    Ok(pictures)
}

impl Folders {
    /// Writes what `convert` makes of each picture. Each thread makes its own tool for that.
    fn convert<Tool>(
        &self,
        make_tool: impl Fn() -> anyhow::Result<Tool> + Sync,
        convert: impl Fn(&mut Tool, DynamicImage) -> anyhow::Result<DynamicImage> + Sync,
    ) -> anyhow::Result<()> {
        require_distinct(&self.pictures, &self.out)?;
        let pictures = named_pictures(&self.pictures)?;
        let bar = progress(pictures.len(), "pictures");
        for_each_with_tool(&pictures, make_tool, |tool, NamedPicture { name, path }| {
            let converted = convert(tool, on_black(read_picture(path)?))?;
            save_picture(&self.out.join(format!("{name}.png")), converted)?;
            bar.inc(1);
            Ok(())
        })?;
        bar.finish_and_clear();
        eprintln!("Wrote {} pictures to {}", pictures.len(), self.out.display());
        Ok(())
    }
}

impl Maps {
    fn run(self) -> anyhow::Result<()> {
        let mut files = BTreeMap::new();
        let path = locate(Path::new(""), &self.model);
        let method = if path.extension().is_some() {
            files.insert(self.model.clone(), read_bytes(&path, MAX_FILE_BYTES)?.into());
            SaliencyModel::Network(self.model)
        } else {
            let advice = "--model must be shipped, frequency_tuned, centre, or an ONNX file";
            keyword(Value::from(self.model)).ok().context(advice)?
        };
        let library = Library { files: &files, provider: Provider::Cpu };
        let load = || anyhow::Ok(Predictor::new(&method, library)?);
        self.folders.convert(load, |predictor, picture| {
            let picture = if self.retina { through_retina(picture) } else { picture };
            let map = predictor.predict(&picture)?;
            let gain = f32::from(u16::MAX) / map.iter().copied().fold(1e-6, f32::max);
            let level = |x, y| Luma([(map[(x, y)].0[0] * gain).round() as u16]);
            Ok(ImageBuffer::from_fn(map.width(), map.height(), level).into())
        })
    }
}

impl Score {
    fn run(self) -> anyhow::Result<()> {
        if let Some(out) = &self.out {
            require_distinct(&self.fixations, out)?;
        }
        check_flag("--sigma", self.sigma, 0.001..=1.0)?;
        let maps = named_pictures(&self.maps)?;
        let scores = self.score_all(&maps)?;
        if let Some(out) = &self.out {
            let rows = maps.iter().map(|map| as_text_cell(&map.name)).zip(&scores);
            let table = [b"image,".into(), csv_header::<SaliencyScores>(), csv_bytes(rows)];
            write_atomically(out, &table.concat())?;
        }
        let means = means(&scores);
        if self.json {
            return print(format_args!("{:#}", json!({"pictures": scores.len(), "means": means})));
        }
        for (key, mean) in means {
            print(format!("{key:<14}{mean}"))?;
        }
        Ok(())
    }

    fn score_all(&self, maps: &[NamedPicture]) -> anyhow::Result<Vec<SaliencyScores>> {
        let table = FixationTable::read(&self.fixations)?;
        let unmapped =
            Vec::from_iter(table.names().filter(|name| maps.iter().all(|map| map.name != **name)));
        if let Some(first) = unmapped.first() {
            eprintln!(
                "note: no map for {} of the table's pictures, such as {first}; they count only in \
                 the shuffled AUC",
                unmapped.len()
            );
        }
        let bar = progress(maps.len(), "maps");
        let score = |map: &NamedPicture| {
            let scores = self.score(map, &table);
            bar.inc(1);
            scores
        };
        let scores = maps.par_iter().map(score).collect();
        bar.finish_and_clear();
        scores
    }

    fn score(&self, map: &NamedPicture, table: &FixationTable) -> anyhow::Result<SaliencyScores> {
        let NamedPicture { name, path } = map;
        let map = on_black(read_picture(path)?).into_rgb16();
        let is_grey = map.pixels().all(|pixel| pixel.0 == [pixel.0[0]; 3]);
        anyhow::ensure!(is_grey, "{} has colours; a map must be grey", path.display());
        let fixations = table
            .of(name, map.dimensions().into(), self.sigma)
            .with_context(|| format!("{} has no fixation on {name}", self.fixations.display()))?;
        let levels = Vec::from_iter(map.pixels().map(|pixel| f64::from(pixel.0[0])));
        Ok(fixations.score(&levels))
    }
}

/// The mean of each score over all maps, or null for a score that some map lacks.
fn means(scores: &[SaliencyScores]) -> Map<String, Value> {
    let each = Vec::from_iter(scores.iter().map(|scores| json!(scores)));
    let mut means = Map::new();
    for key in each[0].as_object().into_iter().flat_map(Map::keys) {
        let sum: Option<f64> = each.iter().map(|scores| scores[key].as_f64()).sum();
        let mean = sum.map(|sum| rounded(sum / each.len() as f64, 6));
        means.insert(key.clone(), mean.into());
    }
    means
}
