//! The flags that say where the objects and the depth of photographs are.

use std::path::PathBuf;

use crate::pipeline::photo::{ClassMap, Companions, DepthFiles};

#[derive(clap::Args)]
pub struct ObjectFlags {
    /// COCO instance annotations, or a folder of them [default: DETR and SAM find the objects]
    #[arg(long, value_name = "PATH")]
    annotations: Option<PathBuf>,
    /// Take a class of the annotations for a known one, as in rollator=chair. Several, with commas or repeated
    #[arg(long, value_name = "NAME=KNOWN", requires = "annotations")]
    #[arg(value_parser = class_pair, value_delimiter = ',')]
    class: Vec<(String, String)>,
}

#[derive(clap::Args)]
pub struct CompanionFlags {
    #[command(flatten)]
    objects: ObjectFlags,
    /// A 16-bit PNG of millimetres, or a folder of them [default: one beside the photo, or else MiDaS]
    #[arg(long, value_name = "PATH")]
    depth: Option<PathBuf>,
    /// The depth images have no scale, and brighter is nearer
    #[arg(long)]
    relative_depth: bool,
}

fn class_pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, known) = text.rsplit_once('=').ok_or("give two classes, as in rollator=chair")?;
    Ok((name.into(), known.trim().into()))
}

impl ObjectFlags {
    pub fn companions(&self) -> Companions {
        Companions {
            annotations: self.annotations.clone(),
            classes: ClassMap { pairs: self.class.clone() },
            depth: DepthFiles::default(),
        }
    }
}

impl CompanionFlags {
    pub fn companions(&self) -> Companions {
        let depth = DepthFiles { path: self.depth.clone(), is_relative: self.relative_depth };
        Companions { depth, ..self.objects.companions() }
    }
}
