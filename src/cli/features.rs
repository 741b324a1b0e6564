use std::path::{Path, PathBuf};

use anyhow::Context;
use rayon::prelude::*;

use super::output::progress;
use super::photo_flags::CompanionFlags;
use crate::files::{as_text_cell, csv_bytes, require_distinct, write_atomically};
use crate::pipeline::CameraSettings;
use crate::pipeline::photo::{ClassMap, Label, Needs, PhotoReader};
use crate::vision::ranking::{FEATURES, features};

/// The columns that come before the features.
const FIRST_COLUMNS: [&str; 8] =
    ["image", "annotation_id", "object", "chosen", "left", "top", "right", "bottom"];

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
    photo_flags: CompanionFlags,
    /// The table to write, with a row for each object
    #[arg(long, value_name = "CSV")]
    out: PathBuf,
}

impl Features {
    pub fn run(self) -> anyhow::Result<()> {
        let companions = self.photo_flags.companions();
        require_distinct(&self.labels, &self.out)?;
        for input in companions.paths() {
            require_distinct(input, &self.out)?;
        }
        let labels = Label::read_all(&self.labels)?;
        anyhow::ensure!(!labels.is_empty(), "{} holds no label", self.labels.display());
        let needs = Needs {
            depth: true,
            objects: true,
            masks: true,
            side_px: CameraSettings::default().size_px,
        };
        let reader = PhotoReader::new(&companions, needs)?;
        for label in &labels {
            reader.require_target(&label.context())?;
        }
        let paths: Vec<_> =
            labels.iter().map(|label| self.find(label)).collect::<Result<_, _>>()?;

        let bar = progress(labels.len(), "photos");
        let rows_of = |(label, path): (&Label, &PathBuf)| {
            let rows = object_rows(&reader, &companions.classes, label, path);
            bar.inc(1);
            rows
        };
        let rows: Vec<_> = labels.par_iter().zip(&paths).map(rows_of).collect::<Result<_, _>>()?;
        bar.finish_and_clear();

        let header = csv_bytes([(FIRST_COLUMNS, FEATURES)]);
        write_atomically(&self.out, &[header, rows.concat()].concat())?;
        eprintln!("Wrote the objects of {} photos to {}", labels.len(), self.out.display());
        Ok(())
    }

    /// The path of a label's photo.
    fn find(&self, label: &Label) -> anyhow::Result<PathBuf> {
        let mut paths = self.photos.iter().map(|folder| folder.join(&label.image));
        paths.find(|path| path.is_file()).with_context(|| {
            let labels = self.labels.display();
            format!("{labels} labels {}, which is in none of the folders", label.image)
        })
    }
}

/// The CSV rows of one labelled photo's objects.
fn object_rows(
    reader: &PhotoReader,
    class_map: &ClassMap,
    label: &Label,
    path: &Path,
) -> anyhow::Result<Vec<u8>> {
    // The features are those of the size at which a condition sees the photo.
    let camera = CameraSettings::default();
    let frame = reader.read(path)?.frame(camera.size_px, camera.field_deg)?;
    let objects = frame.objects.expect("the reader gives objects");
    let depth_m = frame.depth_m.expect("the reader gives depth");

    // The photo may have been labelled before its class was mapped.
    let classes = [label.object.as_str(), class_map.apply(&label.object)];
    let has_chosen = objects
        .iter()
        .any(|object| object.id == label.annotation_id && classes.contains(&object.class.as_str()));
    anyhow::ensure!(
        has_chosen,
        "{} has no {} with the id {}; use the annotations that it was labelled with",
        path.display(),
        label.object,
        label.annotation_id
    );

    let image = as_text_cell(&path.to_string_lossy());
    let mut rows = Vec::new();
    for (object, features) in objects.iter().zip(features(&objects, &depth_m, &label.context())) {
        let is_chosen = object.id == label.annotation_id;
        let corners = [object.rect.min.to_array(), object.rect.max.to_array()];
        rows.push((&image, object.id, as_text_cell(&object.class), is_chosen, corners, features));
    }
    Ok(csv_bytes(rows))
}
