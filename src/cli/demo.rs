use std::path::{Path, PathBuf};

use super::walk::TrialOptions;
use crate::app::game::launch::{Display, has_display};
use crate::app::windows;
use crate::lab::record::Results;
use crate::lab::trial::TrialSpec;
use crate::pipeline::{Condition, PUBLISHED};
use crate::world::render::{Look, Renderer};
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
        if self.options.look.is_none() {
            self.options.look = Some(usual_look(&self.out));
        }
        let course = Course::load("street_a".as_ref())?;
        let learned = self.options.learned()?;
        let first = Condition::load("smart_k3")?;
        let mut spec = self.options.resolve(course, first, &self.out, learned.as_ref())?;
        let index = spec.results.index_path();
        if self.options.headless {
            let renderer = Renderer::headless()?;
            for name in PUBLISHED {
                let spec = TrialSpec { condition: Condition::load(name)?, ..spec.clone() };
                eprintln!(
                    "{}",
                    self.options.run_headless(&renderer, spec, learned.as_ref())?.summary
                );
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

/// The look of the trials that `out` holds already, or else the best that this machine can draw.
fn usual_look(out: &Path) -> Look {
    let best = Look::for_this_machine();
    // A folder that cannot be read is reported when it is opened.
    match (Results { path: out.to_owned() }).look() {
        Ok(Some(own)) if own != best => {
            eprintln!(
                "note: {} holds trials in the {own} look, so the demo keeps to it; \
                 another --out gets the {best} look",
                out.display()
            );
            own
        }
        _ => best,
    }
}
