//! Objects from COCO's instance annotations.

mod listing;
mod names;
mod outline;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use glam::UVec2;
use itertools::Itertools;
use listing::{Annotation, Listing};
use names::ListedName;

use super::ClassMap;
use super::picture::have_one_shape;
use crate::files::{AtPath, FileError, MAX_FILE_BYTES, Source, files_in, suggestion};
use crate::frame::Outline;
use crate::vision::ranking::known_class;

/// How the annotations in a folder's names begin and end: COCO's and CVAT's, Roboflow's, Label
/// Studio's for shapes and for brushes, and those of `phosnav dataset`.
const FILE_NAMES: [[&str; 2]; 5] = [
    ["instances", ".json"],
    ["", "_annotations.coco.json"],
    ["result.json", ""],
    ["result_coco.json", ""],
    [crate::vision::coco::ANNOTATIONS, ""],
];
/// Where in an unpacked export they may be.
const SUBFOLDERS: [&str; 5] = ["", "annotations", "train", "valid", "test"];

/// The objects of many pictures.
pub struct Annotations {
    path: PathBuf,
    /// The names of the categories, after the user's mapping.
    pub classes: BTreeSet<String>,
    pictures: Vec<Picture>,
    crowd_count: usize,
}

struct Picture {
    name: ListedName,
    size_px: Option<UVec2>,
    /// The picture's annotations, each with the name of its class.
    objects: Vec<(String, Annotation)>,
}

impl Annotations {
    /// Reads a file, or the files of an export's folder. Crowds are left out.
    pub fn read(path: &Path, class_map: &ClassMap) -> Result<Self, FileError> {
        let mut annotations = Self {
            path: path.into(),
            classes: BTreeSet::new(),
            pictures: Vec::new(),
            crowd_count: 0,
        };
        let mut own_names = Vec::new();
        for file in listing_files(path)? {
            let listing: Listing = Source::read_up_to(&file, MAX_FILE_BYTES)?.json()?;
            own_names.extend(listing.categories.iter().map(|category| category.name.clone()));
            annotations.add(listing, &file, class_map).at_path(&file)?;
        }
        class_map.require_among(&own_names).at_path(path)?;
        Ok(annotations)
    }

    fn add(&mut self, listing: Listing, file: &Path, class_map: &ClassMap) -> Result<(), String> {
        let is_in_shares = |object: &Annotation| object.bbox.iter().all(|px| px.0 <= 1.0);
        if !listing.annotations.is_empty() && listing.annotations.iter().all(is_in_shares) {
            return Err(
                "has no box beyond the first pixel; give them in pixels, not in shares".into()
            );
        }
        require_distinct_ids("images", listing.images.iter().map(|image| image.id.0))?;
        let classes = classes_by_id(&listing, class_map)?;
        let mut objects = HashMap::<u64, Vec<_>>::new();
        for object in listing.annotations {
            if object.is_crowd() {
                self.crowd_count += 1;
                continue;
            }
            let class = classes
                .get(&object.category_id.0)
                .ok_or_else(|| format!("the annotation {} has no known category", object.id.0))?;
            objects.entry(object.image_id.0).or_default().push((class.clone(), object));
        }
        self.classes.extend(classes.into_values());
        for image in listing.images {
            self.pictures.push(Picture {
                size_px: image.size_px(),
                objects: objects.remove(&image.id.0).unwrap_or_default(),
                name: ListedName::new(image.file_name, file),
            });
        }
        match objects.keys().min() {
            Some(id) => Err(format!("has annotations for the image {id}, which it does not list")),
            None => Ok(()),
        }
    }

    /// What the user should know: what was left out, and which classes the ranker does not know.
    pub fn warnings(&self) -> Vec<String> {
        let path = self.path.display();
        let mut warnings = Vec::new();
        if self.crowd_count > 0 {
            warnings.push(format!(
                "{path}: crowds (iscrowd) are no single objects, and are left out: {}",
                self.crowd_count
            ));
        }
        let mut unknown = BTreeMap::<&str, usize>::new();
        for (class, _) in self.pictures.iter().flat_map(|picture| &picture.objects) {
            *unknown.entry(class).or_default() += 1;
        }
        unknown.retain(|class, _| known_class(class).is_none());
        if !unknown.is_empty() {
            let mut counts = unknown.iter().map(|(class, count)| format!("{class} ({count})"));
            warnings.push(format!(
                "{path}: these classes are unknown, so their objects rank as harmless: {}; say what \
                 each is like, with --class NAME=car or a study's recognition.classes",
                counts.join(", ")
            ));
        }
        warnings
    }

    /// The objects of a photograph of this size, and how many more are left out because their boxes
    /// cover none of it.
    pub fn of(&self, photo: &Path, photo_px: UVec2) -> Result<(Vec<Outline>, usize), FileError> {
        let picture = self.picture_of(photo).at_path(&self.path)?;
        let size_px = picture.size_px.unwrap_or(photo_px);
        if !have_one_shape(size_px, photo_px) {
            let problem = format!(
                "gives {} as {} by {} pixels, but {} has another shape, {} by {}; use the pictures \
                 that were exported with it",
                picture.name.typed,
                size_px.x,
                size_px.y,
                photo.display(),
                photo_px.x,
                photo_px.y
            );
            return Err(FileError::at(&self.path, problem));
        }
        let mut outlines = Vec::new();
        for (class, object) in &picture.objects {
            if let Some(outline) = object.outline(class, size_px).at_path(&self.path)? {
                outlines.push(outline);
            }
        }
        let left_out = picture.objects.len() - outlines.len();
        Ok((outlines, left_out))
    }

    fn picture_of(&self, photo: &Path) -> Result<&Picture, String> {
        let names = self.pictures.iter().map(|picture| &picture.name);
        let name = photo.file_name().unwrap_or_default().to_string_lossy();
        match names::best_fits(photo, names.clone())[..] {
            [only] => Ok(&self.pictures[only]),
            [] => {
                let hint = suggestion(&name, names.map(|listed| listed.typed.as_str()));
                Err(format!("does not list {name}{hint}"))
            }
            [first, second, ..] => Err(format!(
                "lists {name} more than once, as {} and as {}; keep one, or use the pictures that \
                 were exported with it",
                self.pictures[first].name.typed, self.pictures[second].name.typed
            )),
        }
    }
}

/// The file itself, or a folder's files of the first kind that it has.
fn listing_files(path: &Path) -> Result<Vec<PathBuf>, FileError> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let folders = SUBFOLDERS.map(|name| path.join(name));
    for [start, end] in FILE_NAMES {
        let mut files = Vec::new();
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            files.extend(files_in(folder, |name| name.starts_with(start) && name.ends_with(end))?);
        }
        if !files.is_empty() {
            return Ok(files);
        }
    }
    Err(FileError::at(
        path,
        "holds no instances*.json, _annotations.coco.json or result.json; name the file itself",
    ))
}

/// The name of each category that is a class. Roboflow lists its project as a category above the others, which is no class.
fn classes_by_id(listing: &Listing, class_map: &ClassMap) -> Result<HashMap<u64, String>, String> {
    let categories = Vec::from_iter(
        listing.categories.iter().unique_by(|category| (category.id.0, &category.name)),
    );
    require_distinct_ids("categories", categories.iter().map(|category| category.id.0))?;
    let used: HashSet<_> = listing.annotations.iter().map(|object| object.category_id.0).collect();
    let parents: HashSet<_> = categories
        .iter()
        .filter_map(|child| child.supercategory.as_ref().filter(|parent| **parent != child.name))
        .collect();
    let classes = categories
        .iter()
        .filter(|category| used.contains(&category.id.0) || !parents.contains(&category.name));
    Ok(classes.map(|category| (category.id.0, class_map.apply(&category.name).into())).collect())
}

fn require_distinct_ids(things: &str, ids: impl Iterator<Item = u64>) -> Result<(), String> {
    match ids.duplicates().next() {
        Some(id) => Err(format!("two {things} have the id {id}; each needs its own")),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests;
