use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::flags::one_of;
use super::walker_flag::{WalkerFlag, WalkerParser};
use crate::app::game::launch::Display;
use crate::app::windows;
use crate::files::FileError;
use crate::frame::Eye;
use crate::lab::headless::{Learned, run_headless};
use crate::lab::record::{ParticipantId, Results, Settings, Walker};
use crate::lab::trial::{Finished, NO_EYES, TrialSpec};
use crate::pipeline::{Condition, Gaze};
use crate::world::render::{Look, Renderer};
use crate::world::scenario::Course;

/// Run one trial
#[derive(clap::Args)]
pub struct Walk {
    /// A scenario file, or a bundled name
    scenario: PathBuf,
    /// A condition file, or a bundled name
    #[arg(long, value_name = "C")]
    condition: PathBuf,
    /// The folder of results to add the trial to
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    options: TrialOptions,
}

#[derive(clap::Args)]
pub struct TrialOptions {
    /// Use an OpenXR headset
    #[arg(long, conflicts_with = "headless")]
    pub xr: bool,
    /// Run without a window, in simulated time
    #[arg(long)]
    pub headless: bool,
    /// Who walks: one of the words below, or a folder of learned participants [default: human, or
    /// route if headless]
    #[arg(long, value_parser = WalkerParser)]
    walker: Option<WalkerFlag>,
    /// Seeds whatever uses chance: a simulated participant's traits, and the delays of traffic
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The id in the results [default: anonymous, or simulated]
    #[arg(long, value_name = "ID")]
    participant: Option<ParticipantId>,
    /// Flag the trial as practice, which the analysis leaves out
    #[arg(long)]
    practice: bool,
    /// How the street is drawn [default: plain; for the demo, realistic if there is a GPU]
    #[arg(long, ignore_case = true, value_parser = one_of::<Look>())]
    pub look: Option<Look>,
    #[command(flatten)]
    view: ViewFlags,
}

#[derive(clap::Args)]
pub struct ViewFlags {
    /// The eye that sees the window
    #[arg(long, default_value = "right", ignore_case = true, value_parser = one_of::<Eye>())]
    eye: Eye,
    /// The window's width and height
    #[arg(long, value_name = "DEG", default_value_t = Settings::default().window_deg)]
    window_deg: f32,
    /// When the trial ends as a timeout
    #[arg(long, value_name = "S", default_value_t = Settings::default().time_limit_s)]
    time_limit_s: f64,
    /// Let the window flash more than three times a second
    #[arg(long)]
    no_flash_limiter: bool,
}

impl ViewFlags {
    pub fn settings(&self) -> anyhow::Result<Settings> {
        let settings = Settings {
            eye: self.eye,
            window_deg: self.window_deg,
            time_limit_s: self.time_limit_s,
            flash_limiter: !self.no_flash_limiter,
            ..Settings::default()
        };
        settings.validate().map_err(anyhow::Error::msg)?;
        Ok(settings)
    }
}

impl TrialOptions {
    /// Checks all that can be checked before a window opens or a folder is made.
    pub fn resolve(
        &self,
        course: Course,
        condition: Condition,
        out: &Path,
        learned: Option<&Learned>,
    ) -> anyhow::Result<TrialSpec> {
        let usual_walker = if self.headless { Walker::Route } else { Walker::Human };
        let walker = self.walker.as_ref().map_or(usual_walker, WalkerFlag::kind);
        anyhow::ensure!(
            !self.headless || walker != Walker::Human,
            "a person needs a window; leave out --headless or --walker"
        );
        anyhow::ensure!(
            self.headless || matches!(walker, Walker::Human | Walker::Route),
            "a simulated participant needs no window; add --headless"
        );
        let settings = Settings { look: self.look.unwrap_or_default(), ..self.view.settings()? };
        anyhow::ensure!(!self.headless || condition.gaze != Gaze::Live, NO_EYES);
        // The shipped networks on the CPU are known to work, and loading them twice takes time.
        if condition.is_untried() {
            condition.try_pipeline(settings.window_deg)?;
        }
        if let Some(learned) = learned {
            learned.policy(self.seed, &condition, &settings)?;
        }
        let unnamed = if walker == Walker::Human { "anonymous" } else { "simulated" };
        let participant = self
            .participant
            .clone()
            .unwrap_or_else(|| unnamed.parse().expect("it is a plain word"));
        let (results, placement) = Results::for_single_trial(out, &participant, self.practice)?;
        results.require_place(false)?;
        results.require_look(settings.look)?;
        Ok(TrialSpec {
            course: Arc::new(course),
            condition,
            settings,
            walker,
            seed: self.seed,
            participant_seed: self.seed,
            results,
            placement,
            search: None,
        })
    }

    /// The learned participants, if such are to walk.
    pub fn learned(&self) -> Result<Option<Learned>, FileError> {
        self.walker.as_ref().map_or(Ok(None), WalkerFlag::learned)
    }

    /// Runs a trial that these options have resolved, without a window.
    pub fn run_headless(
        &self,
        renderer: &Renderer,
        spec: TrialSpec,
        learned: Option<&Learned>,
    ) -> anyhow::Result<Finished> {
        let policy = learned.map(|all| all.policy(self.seed, &spec.condition, &spec.settings));
        Ok(run_headless(renderer, spec, policy.transpose()?, true)?)
    }
}

impl Walk {
    pub fn run(self) -> anyhow::Result<()> {
        let course = Course::load(&self.scenario)?;
        for problem in course.route_warnings() {
            eprintln!("warning: {}", problem.message);
        }
        let condition = Condition::load(&self.condition)?;
        let learned = self.options.learned()?;
        let spec = self.options.resolve(course, condition, &self.out, learned.as_ref())?;
        let finished = if self.options.headless {
            Some(self.options.run_headless(&Renderer::headless()?, spec, learned.as_ref())?)
        } else {
            let needs_gaze = spec.condition.gaze == Gaze::Live;
            let display = Display::find_with_gaze(self.options.xr, needs_gaze)?;
            windows::walk::run(spec, display)?
        };
        if let Some(finished) = finished {
            eprintln!("{}\nIts files are in {}", finished.summary, finished.folder.display());
        }
        Ok(())
    }
}
