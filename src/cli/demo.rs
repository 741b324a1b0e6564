use std::path::PathBuf;

use super::walk::TrialOptions;
use crate::app::game::launch::{Display, has_display};
use crate::app::windows;
use crate::lab::headless::run_headless;
use crate::lab::trial::TrialSpec;
use crate::pipeline::{Condition, PUBLISHED};
use crate::world::render::Renderer;
use crate::world::scenario::Course;

/// Walk a bundled street; without a display, a simulated walker does the published conditions
#[derive(clap::Args)]
pub struct Demo {
    /// The folder of results to add the trials to
    #[arg(long, value_name = "DIR", default_value = "phosnav-results")]
    out: PathBuf,
    #[command(flatten)]
    options: TrialOptions,
}

impl Demo {
    pub fn run(mut self) -> anyhow::Result<()> {
        if !(self.options.headless || self.options.xr || has_display()) {
            eprintln!("There is no display, so a simulated walker takes the walk.");
            self.options.headless = true;
        }
        let course = Course::load("street_a".as_ref())?;
        let mut spec = self.options.resolve(course, Condition::load("smart_k3")?, &self.out)?;
        let index = spec.results.index_path();
        if self.options.headless {
            let renderer = Renderer::headless()?;
            for name in PUBLISHED {
                let spec = TrialSpec { condition: Condition::load(name)?, ..spec.clone() };
                eprintln!("{}", run_headless(&renderer, spec, true)?.summary);
            }
        } else {
            spec.settings.bump_sound = true;
            spec.settings.bump_pulse = true;
            let conditions = Condition::with_bundled([])?;
            windows::demo::run(spec, conditions, Display::find(self.options.xr)?)?;
        }
        if index.exists() {
            eprintln!(
                "The trials are in {}, and their pictures in the folders beside it.",
                index.display()
            );
        }
        Ok(())
    }
}
