//! Reads photographs, with the depth and objects that conditions need of them.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::annotations::Annotations;
use super::networks::{Networks, SIDE_PX};
use super::{ClassMap, DepthFiles, Photo};
use crate::files::{FileError, read_picture};
use crate::pipeline::{Condition, Scene};
use crate::vision::ranking::{Context, known_classes};

/// Where the depth and the objects of photographs come from. What no file gives, networks find.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct Companions {
    /// COCO instance annotations, or a folder of them [default: DETR and SAM find the objects]
    #[arg(long, value_name = "PATH")]
    pub annotations: Option<PathBuf>,
    /// What the classes of the annotations are
    #[command(flatten)]
    pub classes: ClassMap,
    /// Depth images
    #[command(flatten)]
    pub depth: DepthFiles,
}

impl Companions {
    /// The files and folders that it names.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.annotations.iter().chain(&self.depth.path)
    }
}

/// What is wanted of each photograph.
#[derive(Debug, Clone, Copy)]
pub struct Needs {
    /// Its depth.
    pub depth: bool,
    /// Its objects.
    pub objects: bool,
    /// This much of the picture, along its longer side.
    pub side_px: u32,
}

impl Needs {
    /// All that these conditions need.
    pub fn of<'a>(conditions: impl IntoIterator<Item = &'a Condition>) -> Self {
        conditions.into_iter().fold(
            Self { depth: false, objects: false, side_px: 256 },
            |needs, condition| Self {
                depth: needs.depth || condition.needs_depth(),
                objects: needs.objects || matches!(condition.scene, Scene::Priority(_)),
                side_px: needs.side_px.max(condition.camera.size_px),
            },
        )
    }
}

/// Threads may share it, and then share its networks too.
pub struct PhotoReader {
    /// What it gives of each photograph.
    pub needs: Needs,
    /// Where it looks for depth images.
    pub depths: DepthFiles,
    annotations: Option<Annotations>,
    networks: Mutex<Networks>,
}

impl PhotoReader {
    /// Reads the annotations, if they are needed.
    pub fn new(companions: &Companions, mut needs: Needs) -> Result<Self, FileError> {
        if needs.objects || (needs.depth && companions.depth.path.is_none()) {
            needs.side_px = needs.side_px.max(SIDE_PX);
        }
        let annotations = companions
            .annotations
            .as_deref()
            .filter(|_| needs.objects)
            .map(|path| Annotations::read(path, &companions.classes))
            .transpose()?;
        for warning in annotations.iter().flat_map(Annotations::warnings) {
            eprintln!("warning: {warning}");
        }
        Ok(Self {
            needs,
            depths: companions.depth.clone(),
            annotations,
            networks: Mutex::default(),
        })
    }

    /// Checks that a search's target is a class which it can find.
    pub fn require_target(&self, context: &Context) -> anyhow::Result<()> {
        let own = self
            .annotations
            .as_ref()
            .map(|annotations| Vec::from_iter(annotations.classes.iter().map(String::as_str)));
        context.require_target_among(own.unwrap_or_else(known_classes))
    }

    /// The same, for each of these conditions.
    pub fn require_targets<'a>(
        &self,
        conditions: impl IntoIterator<Item = &'a Condition>,
    ) -> anyhow::Result<()> {
        conditions.into_iter().try_for_each(|condition| match &condition.scene {
            Scene::Priority(priority) => self.require_target(&priority.context),
            _ => Ok(()),
        })
    }

    /// Reads a photograph.
    pub fn read(&self, path: &Path) -> anyhow::Result<Photo> {
        let mut photo = Photo::new(read_picture(path)?);
        let size_px = photo.size_px();
        if size_px.max_element() > self.needs.side_px {
            photo.picture = photo.at_size(self.needs.side_px)?.into();
        }
        photo.depth_m = self
            .depths
            .of(path)
            .filter(|_| self.needs.depth)
            .map(|path| self.depths.read(&path, size_px))
            .transpose()?;
        if let Some(annotations) = &self.annotations {
            let (objects, left_out) = annotations.of(path, size_px)?;
            if left_out > 0 {
                eprintln!(
                    "warning: {}: boxes that are empty or outside it are left out: {left_out}",
                    path.display()
                );
            }
            photo.objects = Some(objects.into());
        }
        let photo = self.complete(photo)?;
        if photo.objects.as_ref().is_some_and(|objects| objects.is_empty()) {
            eprintln!("warning: {} has no objects to rank", path.display());
        }
        Ok(photo)
    }

    /// Runs the networks for whatever a photograph still lacks.
    pub fn complete(&self, mut photo: Photo) -> anyhow::Result<Photo> {
        let networks = || self.networks.lock().unwrap_or_else(PoisonError::into_inner);
        if self.needs.objects && photo.objects.is_none() {
            photo.objects = Some(networks().objects(&photo.picture)?.into());
        }
        if self.needs.depth && photo.depth_m.is_none() {
            photo.depth_m = Some(networks().depth_m(&photo.picture)?);
        }
        Ok(photo)
    }
}
