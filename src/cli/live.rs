use std::path::PathBuf;

use super::camera_flags::{CameraFlags, try_condition};
use super::walk::ViewFlags;
use crate::app::game::launch::Display;
use crate::app::game::real::Staffing;
use crate::app::windows;
use crate::files::check_ranges;
use crate::lab::record::{ParticipantId, Results, Summary};
use crate::lab::trial::RealSpec;
use crate::pipeline::Condition;
use crate::pipeline::live::LiveSettings;

/// See a real place through a condition, by a camera or a stream. Whoever walks needs a spotter
#[derive(clap::Args)]
#[command(mut_arg("camera", |camera| camera.required(true)))]
pub struct Live {
    /// A condition file, or a bundled name
    #[arg(long, value_name = "C")]
    condition: PathBuf,
    #[command(flatten)]
    source: CameraFlags,
    /// The angle from the left edge of the camera's picture to its right edge. It must be given
    #[arg(long, value_name = "DEG")]
    field_deg: Option<f32>,
    /// How far above the horizon the camera points while the head is level
    #[arg(long, value_name = "DEG", default_value_t = 0.0, allow_negative_numbers = true)]
    pitch_deg: f32,
    /// The walk is interrupted once the camera's newest picture is older than this
    #[arg(long, value_name = "S", default_value_t = LiveSettings::default_stall_s())]
    stall_s: f64,
    /// Use an OpenXR headset
    #[arg(long)]
    xr: bool,
    /// Record a trial in this folder of results. The keys S, C and E mark its start, collisions and end
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The id in the results
    #[arg(long, value_name = "ID", default_value = "anonymous", requires = "out")]
    participant: ParticipantId,
    /// The name of the real layout, which the results give as the scenario
    #[arg(long, value_name = "NAME", default_value = "a real place", requires = "out")]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    layout: String,
    /// Flag the trial as practice, which the analysis leaves out
    #[arg(long, requires = "out")]
    practice: bool,
    #[command(flatten)]
    view: ViewFlags,
}

impl Live {
    pub fn run(self) -> anyhow::Result<()> {
        let condition = Condition::load(&self.condition)?.for_photographs();
        let stated = self.stated_camera()?;
        self.source.check(Some(&stated))?;
        stated.check(&condition)?;
        let settings = self.view.settings()?;
        let display = Display::find(self.xr)?;

        let camera = self.source.worn(stated, &[&condition])?;
        if camera.hookup.has_video() {
            eprintln!("warning: this is a video that was recorded earlier; nobody may walk by it");
        }
        if let Err(slow) = try_condition(&camera, &condition, &settings)?.require_rate(&condition) {
            eprintln!("warning: frames will be dropped, since {slow}");
        }
        // Without --out the trial's files last only until its latencies have been summed up.
        let scratch = tempfile::tempdir()?;
        let out = self.out.as_deref().unwrap_or(scratch.path());
        let (results, placement) =
            Results::for_single_trial(out, &self.participant, self.practice)?;
        results.require_place(true)?;

        let spec =
            RealSpec { layout: self.layout, condition, settings, seed: 0, results, placement };
        let staffing = Staffing {
            marks_start: self.out.is_some(),
            marks_going_on: self.xr,
            is_of_study: false,
        };
        if let Some(finished) = windows::live::run(camera, spec, staffing, display)? {
            tell(&finished.summary);
            if self.out.is_some() {
                eprintln!("Its files are in {}", finished.folder.display());
            }
        }
        Ok(())
    }

    fn stated_camera(&self) -> anyhow::Result<LiveSettings> {
        let Some(field_deg) = self.field_deg else {
            anyhow::bail!(
                "give the camera's field of view from left to right, as in --field-deg 70, so that \
                 angles are true. To measure it, face a wall from 1 m: if the picture spans w \
                 metres of it, the field is 2 atan(w / 2)"
            );
        };
        let stated = LiveSettings {
            field_deg,
            pitch_deg: self.pitch_deg,
            depth: self.source.depth.is_some(),
            stall_s: self.stall_s,
            keep_pictures: false,
        };
        check_ranges(&stated).map_err(anyhow::Error::msg)?;
        Ok(stated)
    }
}

fn tell(summary: &Summary) {
    eprintln!("{summary}");
    if let Some(median_ms) = summary.latency_median_ms
        && let Some(p95_ms) = summary.latency_p95_ms
        && let Some(dropped) = summary.dropped_frames
    {
        eprintln!(
            "From a picture's arrival to the display: median {median_ms:.0} ms, 95th percentile \
             {p95_ms:.0} ms. Dropped frames: {dropped}"
        );
    }
}
