//! Reads photographs, with the depth and objects that conditions need of them.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::annotations::Annotations;
use super::networks::{Networks, SIDE_PX};
use super::{ClassMap, DepthFiles, Origin, Photo, PhotoError, PhotoNetwork};
use crate::files::{FileError, read_picture};
use crate::pipeline::{Condition, Scene};
use crate::vision::ranking::{Context, known_classes};

/// Where the depth and the objects of photographs come from. What no file gives, networks find.
#[derive(Debug, Clone, Default)]
pub struct Companions {
    /// A file of COCO instance annotations, or a folder of them.
    pub annotations: Option<PathBuf>,
    /// What the classes of the annotations are taken for.
    pub classes: ClassMap,
    /// Where the depth images are.
    pub depth: DepthFiles,
}

impl Companions {
    /// The files and folders that are named.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.annotations.iter().chain(&self.depth.path)
    }
}

/// What is wanted of each photograph.
#[derive(Debug, Clone, Copy)]
pub struct Needs {
    /// Whether the photograph's depth is wanted.
    pub depth: bool,
    /// Whether the photograph's objects are wanted.
    pub objects: bool,
    /// Whether those objects need masks, and not only boxes.
    pub masks: bool,
    /// How many pixels are wanted along the picture's longer side.
    pub side_px: u32,
}

impl Needs {
    /// All that these conditions need of pictures of this origin.
    pub fn of<'a>(conditions: impl IntoIterator<Item = &'a Condition>, origin: Origin) -> Self {
        let mut needs = Self { depth: false, objects: false, masks: false, side_px: 256 };
        for condition in conditions {
            let condition = origin.suited(condition);
            needs.depth |= condition.needs_depth();
            needs.objects |= condition.needs_objects();
            needs.masks |= matches!(condition.scene, Scene::Priority(_));
            needs.side_px = needs.side_px.max(condition.camera.size_px);
        }
        needs
    }

    /// The networks that must run on a photograph that comes with or without objects and depth.
    pub fn networks(&self, has_objects: bool, has_depth: bool) -> Vec<PhotoNetwork> {
        let must_run = |network: &PhotoNetwork| match network {
            PhotoNetwork::Detector => self.objects && !has_objects,
            PhotoNetwork::Depth => self.depth && !has_depth,
            PhotoNetwork::Masks => self.masks && !has_objects,
        };
        PhotoNetwork::ALL.into_iter().filter(must_run).collect()
    }
}

/// Reads photographs. Threads may share one reader, and then share its networks too.
pub struct PhotoReader {
    /// What the reader gives of each photograph.
    pub needs: Needs,
    /// Where the reader looks for depth images.
    pub depths: DepthFiles,
    annotations: Option<Annotations>,
    networks: Mutex<Networks>,
}

impl PhotoReader {
    /// Reads the annotations, if they are needed.
    pub fn new(companions: &Companions, mut needs: Needs) -> Result<Self, FileError> {
        let may_run_networks = needs.objects || (needs.depth && companions.depth.path.is_none());
        if may_run_networks {
            needs.side_px = needs.side_px.max(SIDE_PX);
        }
        let annotations = match &companions.annotations {
            Some(path) if needs.objects => Some(Annotations::read(path, &companions.classes)?),
            _ => None,
        };
        for warning in annotations.iter().flat_map(Annotations::warnings) {
            eprintln!("warning: {warning}");
        }
        let depths = companions.depth.clone();
        Ok(Self { needs, depths, annotations, networks: Mutex::default() })
    }

    /// Checks that a search's target is a class which the reader can find.
    pub fn require_target(&self, context: &Context) -> Result<(), PhotoError> {
        let classes = match &self.annotations {
            Some(annotations) => annotations.classes.iter().map(String::as_str).collect(),
            None => known_classes(),
        };
        Ok(context.require_target_among(classes)?)
    }

    /// Checks that the reader can find the target of each condition that searches for one.
    pub fn require_targets<'a>(
        &self,
        conditions: impl IntoIterator<Item = &'a Condition>,
    ) -> Result<(), PhotoError> {
        for condition in conditions {
            if let Scene::Priority(priority) = &condition.scene {
                self.require_target(&priority.context)?;
            }
        }
        Ok(())
    }

    /// Reads a photograph.
    pub fn read(&self, path: &Path) -> Result<Photo, PhotoError> {
        let mut photo = Photo::new(read_picture(path)?);
        let size_px = photo.size_px();
        if size_px.max_element() > self.needs.side_px {
            photo.picture = photo.at_size(self.needs.side_px)?.into();
        }
        if self.needs.depth
            && let Some(depth_path) = self.depths.of(path)
        {
            self.depths.add_to(&mut photo, &depth_path)?;
        }
        let name = path.display();
        if let Some(annotations) = &self.annotations {
            let (objects, left_out) = annotations.of(path, size_px)?;
            if left_out > 0 {
                eprintln!(
                    "warning: {name}: boxes that are empty or outside it are left out: {left_out}"
                );
            }
            photo.objects = Some(objects.into());
        }
        let photo = self.complete(photo)?;
        if self.needs.masks && photo.objects.as_ref().is_some_and(|objects| objects.is_empty()) {
            eprintln!("warning: {name} has no objects to rank");
        }
        Ok(photo)
    }

    /// Runs the networks for whatever a photograph still lacks.
    pub fn complete(&self, mut photo: Photo) -> Result<Photo, PhotoError> {
        let mut missing = self.needs.networks(photo.objects.is_some(), photo.depth_m.is_some());
        missing.retain(|network| !network.path().exists());
        if !missing.is_empty() {
            return Err(PhotoError::NotInstalled { missing });
        }
        let networks = || self.networks.lock().unwrap_or_else(PoisonError::into_inner);
        if self.needs.objects && photo.objects.is_none() {
            let mut objects = networks().boxes(&photo.picture)?;
            if self.needs.masks {
                networks().add_masks(&photo.picture, &mut objects)?;
            }
            photo.objects = Some(objects.into());
        }
        if self.needs.depth && photo.depth_m.is_none() {
            photo.depth_m = Some(networks().depth_m(&photo.picture)?);
            photo.has_relative_depth = true;
        }
        Ok(photo)
    }
}
