use std::path::PathBuf;

use anyhow::Context;
use rayon::prelude::*;

use super::output::{progress, require_distinct};
use crate::files::{as_text_cell, csv_bytes, write_atomically};
use crate::pipeline::CameraSettings;
use crate::pipeline::photo::{Companions, Label, Needs, PhotoReader};
use crate::vision::ranking::{FEATURES, features};

/// Write the features of labelled photos' objects, from which a ranker is trained
#[derive(clap::Args)]
pub struct Features {
    /// The folders that hold the photos
    #[arg(required = true, value_name = "DIR")]
    photos: Vec<PathBuf>,
    /// A file that `label` wrote
    #[arg(long, value_name = "CSV")]
    labels: PathBuf,
    #[command(flatten)]
    companions: Companions,
    /// The table to write, with a row for each object
    #[arg(long, value_name = "CSV")]
    out: PathBuf,
}

impl Features {
    pub fn run(self) -> anyhow::Result<()> {
        [&self.labels]
            .into_iter()
            .chain(self.companions.paths())
            .try_for_each(|read| require_distinct(read, &self.out))?;
        let (labels, camera) = (Label::read_all(&self.labels)?, CameraSettings::default());
        anyhow::ensure!(!labels.is_empty(), "{} holds no label", self.labels.display());
        let reader = PhotoReader::new(
            &self.companions,
            Needs { depth: true, objects: true, side_px: camera.size_px },
        )?;
        labels.iter().try_for_each(|label| reader.require_target(&label.context()))?;
        let find = |label: &Label| {
            let path = self
                .photos
                .iter()
                .map(|folder| folder.join(&label.image))
                .find(|path| path.is_file());
            path.with_context(|| {
                format!(
                    "{} labels {}, which is in none of the folders",
                    self.labels.display(),
                    label.image
                )
            })
        };
        let (paths, bar) = (
            labels.iter().map(find).collect::<Result<Vec<_>, _>>()?,
            progress(labels.len(), "photos"),
        );
        let rows = |(label, path): (&Label, &PathBuf)| {
            // At the size at which a condition sees it.
            let frame = reader.read(path)?.frame(camera.size_px, camera.field_deg)?;
            let (objects, depth_m) =
                frame.objects.zip(frame.depth_m).expect("the reader gives both");
            // It may have been labelled before its class was mapped.
            let classes = [label.object.as_str(), self.companions.classes.apply(&label.object)];
            anyhow::ensure!(
                objects.iter().any(|object| object.id == label.annotation_id
                    && classes.contains(&object.class.as_str())),
                "{} has no {} with the id {}; use the annotations that it was labelled with",
                path.display(),
                label.object,
                label.annotation_id
            );
            bar.inc(1);
            Ok(csv_bytes(objects.iter().zip(features(&objects, &depth_m, &label.context())).map(
                |(object, features)| {
                    let names = (
                        as_text_cell(&path.to_string_lossy()),
                        object.id,
                        as_text_cell(&object.class),
                        object.id == label.annotation_id,
                    );
                    (names, object.rect.min.to_array(), object.rect.max.to_array(), features)
                },
            )))
        };
        let header = csv_bytes([(
            ["image", "annotation_id", "object", "chosen", "left", "top", "right", "bottom"],
            FEATURES,
        )]);
        let rows: Vec<_> =
            labels.par_iter().zip(&paths).map(rows).collect::<anyhow::Result<_>>()?;
        bar.finish_and_clear();
        write_atomically(&self.out, &[header, rows.concat()].concat())?;
        eprintln!("Wrote the objects of {} photos to {}", labels.len(), self.out.display());
        Ok(())
    }
}
