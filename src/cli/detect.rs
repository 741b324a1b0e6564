use std::path::PathBuf;

use serde_json::json;

use super::output::progress;
use crate::files::{AtPath, require_distinct, rounded, save_picture, write_atomically};
use crate::frame::USUAL_EYE_HEIGHT_M;
use crate::pipeline::{CameraSettings, Condition};
use crate::vision::{ObjectSource, Perceiver, Setup, coco};

/// Low enough to trace the whole curve of precision against recall.
const MIN_SCORE: f32 = 0.05;

/// Run the shipped network, or your own, on a dataset's frames, and write COCO results
#[derive(clap::Args)]
pub struct Detect {
    /// A folder that `dataset` wrote
    #[arg(value_name = "DIR")]
    dataset: PathBuf,
    /// The JSON file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also write each frame's walkable ground, and any hazards, into this folder
    #[arg(long, value_name = "DIR")]
    masks: Option<PathBuf>,
    /// Take the networks from this condition
    #[arg(long, value_name = "C", default_value = "smart_k3")]
    condition: PathBuf,
    /// Withhold the camera's pitch and roll from the source "depth"
    #[arg(long)]
    without_pose: bool,
}

impl Detect {
    pub fn run(self) -> anyhow::Result<()> {
        let annotations = self.dataset.join(coco::ANNOTATIONS);
        require_distinct(&annotations, &self.out)?;
        if let Some(masks) = &self.masks {
            for name in coco::SUBFOLDERS {
                require_distinct(&self.dataset.join(name), masks)?;
            }
        }
        let images = coco::read_images(&self.dataset)?;
        let condition = Condition::load(&self.condition)?;
        let sources = condition
            .sources()
            .ok_or("its scene detects nothing; use a smart one")
            .at_path(&self.condition)?;
        let mut perceiver = Perceiver::new(sources, Setup::new(condition.library()))?;
        let mut results = Vec::new();
        let bar = progress(images.len(), "frames");
        for image in bar.wrap_iter(images.iter()) {
            let mut frame = image.frame(&self.dataset, CameraSettings::default().field_deg)?;
            frame.pose.take_if(|_| self.without_pose);
            perceiver
                .set_eye_height_m(image.eye_height_m.map_or(USUAL_EYE_HEIGHT_M, |it| it as f32));
            let seen = perceiver.perceive(&frame, MIN_SCORE)?;
            results.extend(seen.detections.iter().map(|found| {
                json!({
                    "image_id": image.id,
                    "category_id": coco::category_id(found.class),
                    "bbox": coco::bbox(&found.rect),
                    "score": found.score,
                })
            }));
            results.extend((1..).zip(&seen.hazards).map(|(number, hazard): (u16, _)| {
                json!({
                    "image_id": image.id,
                    "hazard": hazard.kind,
                    "number": number,
                    "bbox": coco::bbox(&hazard.rect),
                    "distance_m": rounded(hazard.distance_m, 2),
                })
            }));
            if let Some(masks) = &self.masks {
                if sources.objects == ObjectSource::Depth {
                    let numbers = coco::hazard_numbers(&seen.hazards, frame.intrinsics.size_px);
                    save_picture(&image.companion(masks, "hazards"), numbers)?;
                }
                save_picture(&image.companion(masks, ""), seen.walkable)?;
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
