use std::path::PathBuf;

use anyhow::Context;

use super::flags::check_picture_name;
use crate::files::save_picture;
use crate::lab::pictures::sign_cards;
use crate::pipeline::{Condition, Viewer};

/// Draw practice cards that teach the signs of guidance, as an implant shows them
#[derive(clap::Args)]
pub struct Signs {
    /// A condition file, or a bundled name
    #[arg(long, value_name = "C", default_value = "guided")]
    condition: PathBuf,
    /// The picture: .png, .jpg, .tif, .webp or .bmp
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Signs {
    pub fn run(self) -> anyhow::Result<()> {
        check_picture_name(&self.out)?;
        let condition = Condition::load(&self.condition)?;
        let cards = sign_cards(&condition, &Viewer::default())?.with_context(|| {
            format!("{} draws no signs; only the scene \"guided\" does", condition.name)
        })?;
        save_picture(&self.out, cards)?;
        eprintln!("Wrote {}", self.out.display());
        Ok(())
    }
}
