use std::path::PathBuf;

use crate::app::game::launch::Display;
use crate::files::require_unique;
use crate::pipeline::photo::{ClassMap, Companions, Label as Row, Needs, PhotoReader, pictures_in};

/// Mark the most important object of each photo, to train a ranker on
#[derive(clap::Args)]
pub struct Label {
    /// The folders that hold the photos
    #[arg(required = true, value_name = "DIR")]
    photos: Vec<PathBuf>,
    /// COCO instance annotations, or a folder of them [default: DETR and SAM find the objects]
    #[arg(long, value_name = "PATH")]
    annotations: Option<PathBuf>,
    #[command(flatten)]
    classes: ClassMap,
    /// The table of labels, which is carried on if it exists
    #[arg(long, value_name = "CSV")]
    out: PathBuf,
    /// Who chooses, for the column labelled_by
    #[arg(long, value_name = "ID", default_value = "")]
    by: String,
}

impl Label {
    pub fn run(self) -> anyhow::Result<()> {
        let photos = self
            .photos
            .iter()
            .map(|folder| pictures_in(folder))
            .collect::<Result<Vec<_>, _>>()?
            .concat();
        require_unique(
            "photos",
            photos.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy().into()),
        )
        .map_err(anyhow::Error::msg)?;
        let labels = if self.out.exists() { Row::read_all(&self.out)? } else { Vec::new() };
        if let Some(other) = labels.iter().find(|label| label.labelled_by != self.by.trim()) {
            anyhow::bail!(
                "{} holds the labels of {:?}; give that as --by, or choose another --out",
                self.out.display(),
                other.labelled_by
            );
        }
        let reader = PhotoReader::new(
            &Companions {
                annotations: self.annotations,
                classes: self.classes,
                ..Default::default()
            },
            Needs { depth: false, objects: true, side_px: 0 },
        )?;
        crate::app::windows::label::run(
            crate::app::windows::label::Job {
                photos,
                labels,
                out: self.out,
                by: self.by.trim().into(),
            },
            reader,
            Display::find(false)?,
        )
    }
}
