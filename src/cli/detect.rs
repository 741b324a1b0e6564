use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use serde_json::json;

use super::output::{progress, require_distinct};
use crate::files::{AtPath, read_picture, save_png, write_atomically};
use crate::vision::{Detector, coco};

/// Low enough to trace the whole curve of precision against recall.
const MIN_SCORE: f32 = 0.05;

/// Run the shipped network on a dataset's frames, and write COCO results
#[derive(clap::Args)]
pub struct Detect {
    /// A folder that `dataset` wrote
    #[arg(value_name = "DIR")]
    dataset: PathBuf,
    /// The JSON file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also write each frame's walkable ground into this folder
    #[arg(long, value_name = "DIR")]
    masks: Option<PathBuf>,
}

#[derive(serde::Deserialize)]
struct Listing {
    images: Vec<coco::Image>,
}

impl Detect {
    pub fn run(self) -> anyhow::Result<()> {
        let annotations = self.dataset.join(coco::ANNOTATIONS);
        require_distinct(&annotations, &self.out)?;
        if let Some(masks) = &self.masks {
            coco::SUBFOLDERS
                .iter()
                .try_for_each(|name| require_distinct(&self.dataset.join(name), masks))?;
        }
        // Streamed, since annotations outgrow the limit on hand-written files.
        let file = BufReader::new(File::open(&annotations).at_path(&annotations)?);
        let Listing { images } = serde_json::from_reader(file).at_path(&annotations)?;
        let mut detector = Detector::shipped()?;
        let mut results = Vec::new();
        let bar = progress(images.len(), "frames");
        for image in bar.wrap_iter(images.iter()) {
            let path = self.dataset.join(&image.file_name);
            let depth_m = coco::read_depth(&image.companion(&self.dataset, "depth"))?;
            let seen = detector
                .perceive(&read_picture(&path)?.into_rgba8(), &depth_m, MIN_SCORE)
                .at_path(&path)?;
            results.extend(seen.detections.iter().map(|found| {
                json!({
                    "image_id": image.id,
                    "category_id": coco::category_id(found.class),
                    "bbox": coco::bbox(&found.rect),
                    "score": found.score,
                })
            }));
            if let Some(masks) = &self.masks {
                save_png(&image.companion(masks, ""), seen.walkable)?;
            }
        }
        bar.finish_and_clear();
        write_atomically(&self.out, &serde_json::to_vec(&results)?)?;
        eprintln!(
            "Wrote {} detections in {} frames to {}",
            results.len(),
            images.len(),
            self.out.display()
        );
        Ok(())
    }
}
