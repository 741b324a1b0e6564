use std::path::{Path, PathBuf};

use anyhow::Context;
use image::{DynamicImage, ImageBuffer, Luma};
use rayon::prelude::*;
use serde_json::{Map, Value, json};

use super::output::{print, progress, require_distinct};
use crate::analysis::fixations::{FixationTable, picture_name};
use crate::analysis::stats::SaliencyScores;
use crate::files::{
    as_text_cell, csv_bytes, csv_header, keyword, on_black, read_bytes, read_picture,
    require_unique, require_within, rounded, save_picture, write_atomically,
};
use crate::inference::{Library, locate};
use crate::pipeline::photo::pictures_in;
use crate::vision::{Predictor, Retina, SaliencyModel};

/// Predict where people look in photos, and score that against their fixations
#[derive(clap::Subcommand)]
pub enum Saliency {
    /// Write a 16-bit saliency map of each picture
    Maps {
        #[command(flatten)]
        folders: Folders,
        /// shipped, frequency_tuned, centre, or an ONNX file
        #[arg(long, value_name = "M", default_value = "shipped")]
        model: String,
        /// Put each picture through the retina first
        #[arg(long)]
        retina: bool,
    },
    /// Write each picture as the retina's parvocellular channel passes it on
    Retina(Folders),
    /// Score maps with AUC-Judd, AUC-Borji, shuffled AUC, NSS, CC, SIM, KL and EMD
    Score {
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
    },
}

#[derive(clap::Args)]
pub struct Folders {
    /// A folder of pictures
    pictures: PathBuf,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Saliency {
    pub fn run(self) -> anyhow::Result<()> {
        let filtered =
            |picture: DynamicImage| DynamicImage::from(Retina::settled(&picture.into_rgba8()));
        match self {
            Self::Retina(folders) => {
                folders.convert(|| Ok(()), |(), picture| Ok(filtered(picture).into_rgb8().into()))
            }
            Self::Maps { folders, model, retina } => {
                let (mut files, path) =
                    (std::collections::BTreeMap::new(), locate("".as_ref(), &model));
                let model = if path.extension().is_some() {
                    files.insert(model.clone(), read_bytes(&path, 1 << 30)?.into());
                    SaliencyModel::Network(model)
                } else {
                    keyword(Value::from(model)).ok().context(
                        "--model must be shipped, frequency_tuned, centre, or an ONNX file",
                    )?
                };
                let load = || {
                    Predictor::new(&model, Library { files: &files, provider: Default::default() })
                };
                folders.convert(load, |predictor, picture| {
                    let map =
                        predictor.predict(&if retina { filtered(picture) } else { picture })?;
                    let gain = 65535.0 / map.iter().copied().fold(1e-6, f32::max);
                    Ok(ImageBuffer::from_fn(map.width(), map.height(), |x, y| {
                        Luma([(map[(x, y)].0[0] * gain).round() as u16])
                    })
                    .into())
                })
            }
            Self::Score { maps, fixations, sigma, out, json } => {
                out.iter().try_for_each(|out| require_distinct(&fixations, out))?;
                let rows = score(&maps, &fixations, sigma)?;
                out.map(|out| {
                    write_atomically(
                        &out,
                        &[b"image,".into(), csv_header::<SaliencyScores>(), csv_bytes(&rows)]
                            .concat(),
                    )
                })
                .transpose()?;
                let each = Vec::from_iter(rows.iter().map(|(_, scores)| json!(scores)));
                let mean = |key: &String| {
                    each.iter()
                        .map(|scores| scores[key].as_f64())
                        .sum::<Option<f64>>()
                        .map(|sum| rounded(sum / each.len() as f64, 6))
                };
                let means = Map::from_iter(
                    each[0]
                        .as_object()
                        .into_iter()
                        .flat_map(Map::keys)
                        .map(|key| (key.clone(), mean(key).into())),
                );
                match json {
                    true => {
                        print(format_args!("{:#}", json!({"pictures": each.len(), "means": means})))
                    }
                    false => {
                        means.iter().try_for_each(|(key, mean)| print(format!("{key:<14}{mean}")))
                    }
                }
            }
        }
    }
}

fn named_pictures(folder: &Path) -> anyhow::Result<Vec<(String, PathBuf)>> {
    let pictures =
        Vec::from_iter(pictures_in(folder)?.into_iter().map(|path| (picture_name(&path), path)));
    require_unique("pictures", pictures.iter().map(|(name, _)| name.clone()))
        .map_err(anyhow::Error::msg)?;
    Ok(pictures)
}

impl Folders {
    /// Each thread makes its own tool.
    fn convert<T>(
        &self,
        make: impl Fn() -> anyhow::Result<T> + Sync,
        convert: impl Fn(&mut T, DynamicImage) -> anyhow::Result<DynamicImage> + Sync,
    ) -> anyhow::Result<()> {
        require_distinct(&self.pictures, &self.out)?;
        let pictures = named_pictures(&self.pictures)?;
        let bar = progress(pictures.len(), "pictures");
        pictures.par_chunks(pictures.len().div_ceil(rayon::current_num_threads())).try_for_each(
            |pictures| {
                let mut tool = make()?;
                pictures.iter().try_for_each(|(name, path)| {
                    bar.inc(1);
                    anyhow::Ok(save_picture(
                        &self.out.join(format!("{name}.png")),
                        convert(&mut tool, on_black(read_picture(path)?))?,
                    )?)
                })
            },
        )?;
        bar.finish_and_clear();
        eprintln!("Wrote {} pictures to {}", pictures.len(), self.out.display());
        Ok(())
    }
}

fn score(
    maps: &Path,
    fixations: &Path,
    sigma: f64,
) -> anyhow::Result<Vec<(String, SaliencyScores)>> {
    require_within("--sigma", sigma, 0.001..=1.0).map_err(anyhow::Error::msg)?;
    let (maps, table) = (named_pictures(maps)?, FixationTable::read(fixations)?);
    let unmapped =
        Vec::from_iter(table.names().filter(|name| maps.iter().all(|map| map.0 != **name)));
    if let Some(first) = unmapped.first() {
        eprintln!(
            "note: no map for {} of the table's pictures, such as {first}; they count only in the shuffled AUC",
            unmapped.len()
        );
    }
    let bar = progress(maps.len(), "maps");
    let score = |(name, path): &(String, PathBuf)| {
        let map = on_black(read_picture(path)?).into_rgb16();
        anyhow::ensure!(
            map.pixels().all(|pixel| pixel.0 == [pixel.0[0]; 3]),
            "{} has colours; a map must be grey",
            path.display()
        );
        let looks = table
            .of(name, map.dimensions().into(), sigma)
            .with_context(|| format!("{} has no fixation on {name}", fixations.display()))?;
        bar.inc(1);
        Ok((
            as_text_cell(name),
            looks.score(&Vec::from_iter(map.pixels().map(|pixel| f64::from(pixel.0[0])))),
        ))
    };
    maps.par_iter().map(score).collect::<anyhow::Result<_>>().inspect(|_| bar.finish_and_clear())
}
