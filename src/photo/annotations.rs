//! Objects from COCO's instance annotations.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{UVec2, Vec2};
use image::{GrayImage, Luma};
use resvg::tiny_skia::{FillRule, Mask, PathBuilder, Transform};
use serde::Deserialize;

use crate::files::{AtPath, FileError, Source};
use crate::frame::{Outline, Rect};
use crate::vision::coco::Image;

/// A mask is kept at no more than this size.
const MASK_PX: f32 = 256.0;

#[derive(Deserialize)]
struct Listing {
    images: Vec<Image>,
    annotations: Vec<Annotation>,
    categories: Vec<Category>,
}

#[derive(Deserialize)]
struct Category {
    id: u64,
    name: String,
}

#[derive(Deserialize)]
struct Annotation {
    id: u64,
    image_id: u64,
    category_id: u64,
    bbox: [f32; 4],
    segmentation: Option<Segmentation>,
    /// Tools write it as a number or as a truth value.
    #[serde(default)]
    iscrowd: serde_json::Value,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a segmentation must be polygons, or run lengths under \"counts\"")]
enum Segmentation {
    Polygons(Vec<Vec<f32>>),
    Runs { size: [u32; 2], counts: Vec<u64> },
    PackedRuns { size: [u32; 2], counts: String },
}

/// The objects of many pictures, by their files' names.
pub struct Annotations {
    path: PathBuf,
    /// The names of its categories.
    pub classes: Vec<String>,
    pictures: HashMap<PathBuf, (UVec2, Vec<(String, Annotation)>)>,
}

impl Annotations {
    /// Reads a file, or the files `instances*.json` of a folder. Crowds are left out.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let mut files = vec![path.to_owned()];
        if path.is_dir() {
            files = crate::files::files_in(path, |name| {
                name.starts_with("instances") && name.ends_with(".json")
            })?;
        }
        let (mut pictures, mut names) = (HashMap::new(), Vec::new());
        for file in &files {
            let listing: Listing = Source::read_up_to(file, 1 << 30)?.json()?;
            if !listing.annotations.is_empty()
                && listing.annotations.iter().flat_map(|object| object.bbox).all(|px| px <= 1.0)
            {
                return Err(FileError::at(
                    file,
                    "has no box beyond the first pixel; give them in pixels, not in shares",
                ));
            }
            let classes = HashMap::<_, _>::from_iter(
                listing.categories.into_iter().map(|category| (category.id, category.name)),
            );
            names.extend(classes.values().cloned());
            let mut objects = HashMap::<u64, Vec<_>>::new();
            for object in listing.annotations.into_iter().filter(|object| {
                object.iscrowd != 1 && object.iscrowd != "1" && object.iscrowd != true
            }) {
                let class = classes
                    .get(&object.category_id)
                    .ok_or(format!("the annotation {} has no known category", object.id))
                    .at_path(file)?;
                objects.entry(object.image_id).or_default().push((class.clone(), object));
            }
            for image in listing.images {
                let name = PathBuf::from(
                    Path::new(&crate::files::typed_path(&image.file_name))
                        .file_name()
                        .unwrap_or_default(),
                );
                if pictures
                    .insert(
                        name,
                        (
                            UVec2::new(image.width, image.height),
                            objects.remove(&image.id).unwrap_or_default(),
                        ),
                    )
                    .is_some()
                {
                    return Err(FileError::at(
                        file,
                        format!("two pictures are called {}", image.file_name),
                    ));
                }
            }
            if let Some(id) = objects.keys().min() {
                return Err(FileError::at(
                    file,
                    format!("has annotations for the image {id}, which it does not list"),
                ));
            }
        }
        Ok(Self { path: path.into(), classes: names, pictures })
    }

    /// The objects of a photograph of about this shape.
    pub fn of(&self, photo: &Path, photo_px: UVec2) -> Result<Vec<Outline>, FileError> {
        let name = Path::new(photo.file_name().unwrap_or_default());
        let (size_px, objects) = self
            .pictures
            .get(name)
            .ok_or_else(|| format!("does not list {}", name.display()))
            .at_path(&self.path)?;
        if !super::have_one_shape(*size_px, photo_px) {
            return Err(FileError::at(
                &self.path,
                format!("gives {} another shape than it has", name.display()),
            ));
        }
        Ok(objects.iter().filter_map(|(class, object)| object.outline(class, *size_px)).collect())
    }
}

impl Annotation {
    fn outline(&self, class: &str, size_px: UVec2) -> Option<Outline> {
        let [left, top, width, height] = self.bbox;
        let rect = Rect { min: Vec2::new(left, top), max: Vec2::new(left + width, top + height) }
            .overlap(&Rect { min: Vec2::ZERO, max: size_px.as_vec2() });
        let mask_px = Some(rect.size().ceil().min(Vec2::splat(MASK_PX)).as_uvec2())
            .filter(|_| rect.area() > 0.0)?;
        let scale = mask_px.as_vec2() / rect.size();
        // Runs go down the columns, and begin with one of background.
        let from_runs = |&[rows, columns]: &[u32; 2], counts: &[u64]| {
            let own_per_px = UVec2::new(columns, rows).as_vec2() / size_px.as_vec2();
            let ends = Vec::from_iter(counts.iter().scan(0_u64, |end, &count| {
                Some(*{
                    *end = end.saturating_add(count);
                    end
                })
            }));
            GrayImage::from_fn(mask_px.x, mask_px.y, |x, y| {
                let at_px = ((rect.min + (UVec2::new(x, y).as_vec2() + 0.5) / scale) * own_per_px)
                    .as_uvec2()
                    .as_u64vec2();
                Luma([
                    (ends.partition_point(|&end| end <= at_px.x * u64::from(rows) + at_px.y) % 2)
                        as u8,
                ])
            })
        };
        let whole = Outline::of_box(
            class.into(),
            Rect { min: rect.min / size_px.as_vec2(), max: rect.max / size_px.as_vec2() },
        );
        let mask = match &self.segmentation {
            Some(Segmentation::Polygons(polygons)) => {
                let mut mask = Mask::new(mask_px.x, mask_px.y)?;
                let transform = Transform::from_translate(-rect.min.x, -rect.min.y)
                    .post_scale(scale.x, scale.y);
                polygons
                    .iter()
                    .filter_map(|corners| path(corners))
                    .for_each(|path| mask.fill_path(&path, FillRule::Winding, false, transform));
                GrayImage::from_raw(mask_px.x, mask_px.y, mask.data().into())?
            }
            Some(Segmentation::Runs { size, counts }) => from_runs(size, counts),
            Some(Segmentation::PackedRuns { size, counts }) => from_runs(size, &unpack(counts)),
            None => GrayImage::default(),
        };
        // Without a mask, or with an empty one, the box serves.
        let mask = if mask.iter().any(|&level| level > 0) { mask } else { whole.mask.clone() };
        Some(Outline { id: self.id, mask, ..whole })
    }
}

fn path(coordinates: &[f32]) -> Option<resvg::tiny_skia::Path> {
    let ([x, y], rest) = coordinates.as_chunks().0.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(*x, *y);
    rest.iter().for_each(|&[x, y]| path.line_to(x, y));
    path.finish()
}

/// COCO's text: signed numbers in letters of five bits. From the fourth on, each is a change from two before.
fn unpack(text: &str) -> Vec<u64> {
    let mut counts = Vec::<u64>::new();
    let digits = Vec::from_iter(text.bytes().map(|letter| letter.wrapping_sub(48)));
    for number in digits.split_inclusive(|digit| digit & 0x20 == 0) {
        let sign = if number[number.len() - 1] & 0x10 == 0 { 0 } else { -1 };
        let value =
            number.iter().rfold(sign, |value: i64, digit| value << 5 | i64::from(digit & 0x1f));
        let before = if counts.len() > 2 { counts[counts.len() - 2] } else { 0 };
        counts.push(before.saturating_add_signed(value));
    }
    counts
}
