use std::path::PathBuf;

use super::output::{progress, require_empty};
use crate::files::{AtPath, as_text_cell, csv_bytes, save_picture, write_atomically};
use crate::pipeline::{Condition, Pipeline};
use crate::vision::coco;

/// Run a condition on a dataset's frames, and write its simplified images and amplitudes
#[derive(clap::Args)]
pub struct Encode {
    /// A folder that `dataset` wrote
    #[arg(value_name = "DIR")]
    dataset: PathBuf,
    /// A condition with an implant: a file, or a bundled name
    #[arg(long, value_name = "C")]
    condition: PathBuf,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Encode {
    pub fn run(self) -> anyhow::Result<()> {
        require_empty(&self.out)?;
        let images = coco::read_images(&self.dataset)?;
        let condition = Condition::load(&self.condition)?;
        let mut pipeline = Pipeline::new(&condition, &Default::default())?;
        let names = pipeline
            .electrodes()
            .ok_or("has no prosthesis to encode for")
            .at_path(&self.condition)?;
        let names = Vec::from_iter(names.iter().map(|name| as_text_cell(name)));
        let mut table = csv_bytes([("frame", names)]);
        let bar = progress(images.len(), "frames");
        for image in bar.wrap_iter(images.iter()) {
            let stages = pipeline.step(image.frame(&self.dataset, condition.camera.field_deg)?)?;
            table.extend(csv_bytes([(image.id, stages.amplitudes.unwrap_or_default())]));
            if let Some(shapes) = stages.shapes {
                save_picture(&self.out.join(format!("{:06}.png", image.id)), shapes)?;
            }
        }
        bar.finish_and_clear();
        write_atomically(&self.out.join("amplitudes.csv"), &table)?;
        eprintln!("Wrote {} frames to {}", images.len(), self.out.display());
        Ok(())
    }
}
