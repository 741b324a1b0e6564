//! The large networks that find a photograph's objects and depth. They are loaded when first needed.

use anyhow::{Context, ensure};
use glam::{UVec2, Vec2};
use image::{DynamicImage, GrayImage, Luma};

use super::depth::from_nearness;
use crate::frame::{DepthImage, Outline, Rect};
use crate::inference::{Network, PictureNetwork, Tensor, add_planes, installed_folder};

/// As much of a picture as any of them takes.
pub(super) const SIDE_PX: u32 = 1024;
const MIN_SCORE: f32 = 0.6;
/// Of two boxes that overlap this much, the less certain is the same object again.
const SAME_IOU: f32 = 0.8;

#[derive(Default)]
pub(super) struct Networks {
    detector: Option<PictureNetwork>,
    masks: Option<Network>,
    depth: Option<PictureNetwork>,
}

fn load<'a, T>(
    slot: &'a mut Option<T>,
    name: &str,
    instead: &str,
    wrap: fn(Network) -> Result<T, crate::inference::InferenceError>,
) -> anyhow::Result<&'a mut T> {
    let path = installed_folder().join(name).with_extension("onnx");
    match slot {
        Some(network) => Ok(network),
        None => {
            ensure!(
                path.exists(),
                "{} is not installed; give {instead}, or run `python -m training.export_photo_networks` in phosnav's folder models",
                path.display()
            );
            Ok(slot.insert(wrap(Network::open(&path)?)?))
        }
    }
}

impl Networks {
    pub fn depth_m(&mut self, picture: &DynamicImage) -> anyhow::Result<DepthImage> {
        Ok(from_nearness(
            load(&mut self.depth, "depth", "a depth image", PictureNetwork::new)?.map(picture)?,
        ))
    }

    /// The most certain first.
    pub fn objects(&mut self, picture: &DynamicImage) -> anyhow::Result<Vec<Outline>> {
        let mut objects = self.boxes(picture)?;
        if objects.is_empty() {
            return Ok(objects);
        }
        let (corners, mut planes) = (
            Vec::from_iter(
                objects
                    .iter()
                    .flat_map(|object| [object.rect.min, object.rect.max])
                    .flat_map(|at| at.to_array()),
            ),
            Vec::new(),
        );
        add_planes(picture, UVec2::splat(SIDE_PX), &mut planes)?;
        let inputs: [(&[usize], &[f32]); 2] = [
            (&[1, 3, SIDE_PX as usize, SIDE_PX as usize], &planes),
            (&[objects.len(), 4], &corners),
        ];
        load(&mut self.masks, "masks", "annotations", Ok)?.run_on(
            &inputs,
            |outputs| match *outputs {
                [
                    output @ Tensor {
                        shape: &[count, 1, height @ 1..=4096, width @ 1..=4096], ..
                    },
                ] if count == objects.len() as i64 => {
                    for (object, logits) in objects
                        .iter_mut()
                        .zip(output.checked()?.chunks_exact((width * height) as usize))
                    {
                        let (columns, rows) = object.span(UVec2::new(width as u32, height as u32));
                        object.mask =
                            GrayImage::from_fn(columns.len() as u32, rows.len() as u32, |x, y| {
                                Luma([u8::from(
                                    logits[((rows.start + y) * width as u32 + columns.start + x)
                                        as usize]
                                        > 0.0,
                                )])
                            });
                    }
                    Ok(())
                }
                _ => {
                    Err(Tensor::mismatch(outputs, "a mask for each box, [count, 1, height, width]"))
                }
            },
        )?;
        Ok(objects)
    }

    fn boxes(&mut self, picture: &DynamicImage) -> anyhow::Result<Vec<Outline>> {
        let detector = load(&mut self.detector, "detector", "annotations", PictureNetwork::new)?;
        let names: Vec<String> =
            serde_json::from_str(&detector.network.metadata("names").unwrap_or_default())
                .context("the detector does not list its classes' names")?;
        let mut rows = detector.run(picture, |outputs| match *outputs {
            [output @ Tensor { shape: [1, _, 6], .. }] => {
                Ok(output.checked()?.as_chunks::<6>().0.to_vec())
            }
            _ => Err(Tensor::mismatch(outputs, "boxes, [1, count, 6]")),
        })?;
        rows.sort_by(|a, b| b[4].total_cmp(&a[4]));
        let mut objects = Vec::<Outline>::new();
        for [left, top, right, bottom, _, class] in
            rows.into_iter().take_while(|row| row[4] >= MIN_SCORE)
        {
            let rect = Rect { min: Vec2::new(left, top), max: Vec2::new(right, bottom) };
            if objects.iter().all(|other| other.rect.iou(&rect) < SAME_IOU) {
                let class = names
                    .get(class as usize)
                    .context("the detector gave a class that it does not list")?;
                objects.push(Outline {
                    id: objects.len() as u64 + 1,
                    ..Outline::of_box(class.clone(), rect)
                });
            }
        }
        Ok(objects)
    }
}
