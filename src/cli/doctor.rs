use anyhow::Context;
use serde_json::{Map, json};

use super::output::print;
use crate::app::game::{headset, launch, sound};
use crate::frame::{Pose, Stamp};
use crate::pipeline::{CameraSettings, Condition, Pipeline};
use crate::world::render::{Camera, Renderer, StreetMesh};
use crate::world::scenario::Course;

/// Say whether the GPU, ONNX Runtime and the headset are ready, and how to mend each
#[derive(clap::Args)]
pub struct Doctor {
    /// Fail unless the headset, sound and a display are ready too
    #[arg(long)]
    xr: bool,
    /// Print only JSON
    #[arg(long)]
    json: bool,
}

impl Doctor {
    pub fn run(self) -> anyhow::Result<()> {
        let display = launch::has_display()
            .then(|| "windows can be opened".into())
            .context("there is none, so only headless trials and videos work");
        let ffmpeg = std::process::Command::new("ffmpeg").arg("-version").output();
        let checks = [
            ("gpu", true, graphics()),
            ("onnx_runtime", true, onnx_runtime()),
            ("display", self.xr, display),
            ("headset", self.xr, headset::probe(false)),
            (
                "sound",
                self.xr,
                sound::device_name()
                    .context("there is no device for the goal's ping; connect headphones"),
            ),
            (
                "ffmpeg",
                false,
                ffmpeg
                    .map(|_| "videos can be written".into())
                    .ok()
                    .context("install it to write replays as videos"),
            ),
        ];
        let mut report = Map::new();
        for (name, _, result) in &checks {
            let detail = result.as_ref().map_or_else(|error| format!("{error:#}"), String::clone);
            report.insert(name.to_string(), json!({"ready": result.is_ok(), "detail": detail}));
            if !self.json {
                print(format!(
                    "{name:<14}{:<11}{detail}",
                    if result.is_ok() { "ready" } else { "not ready" }
                ))?;
            }
        }
        if self.json {
            print(serde_json::to_string_pretty(&report)?)?;
        }
        let failed = checks.iter().find(|(_, is_needed, result)| *is_needed && result.is_err());
        failed.map_or(Ok(()), |(name, ..)| Err(anyhow::anyhow!("{name} is not ready")))
    }
}

/// Draws a real frame, since a driver can start and still draw nothing.
fn graphics() -> anyhow::Result<String> {
    let (renderer, course) = (Renderer::headless()?, Course::load("practice".as_ref())?);
    let camera = Camera::new(&renderer, CameraSettings::default().intrinsics());
    let pose = Pose { position_m: glam::Vec3::Y * 1.65, ..Pose::default() };
    let frame = camera
        .shoot(&StreetMesh::new(&renderer, &course.street)?, pose, Stamp::default())
        .develop()?;
    let is_drawn = frame.depth_m.is_some_and(|depth_m| depth_m.iter().any(|m| m.is_finite()));
    anyhow::ensure!(is_drawn, "{} draws nothing; update its driver", renderer.description());
    let caveat = if renderer.is_software() {
        "; this is software, too slow for a headset: install your GPU's Vulkan driver"
    } else {
        ""
    };
    Ok(renderer.description() + caveat)
}

fn onnx_runtime() -> anyhow::Result<String> {
    let networks = Pipeline::new(&Condition::load("smart_k3")?, &Default::default())?.networks();
    Ok(networks
        .iter()
        .map(|network| format!("the {} network loads on the {}", network.name, network.provider))
        .collect())
}
