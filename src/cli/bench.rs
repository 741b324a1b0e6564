use std::hint::black_box;
use std::time::Instant;

use glam::dvec3;
use image::imageops::{blur, replace};
use image::{GrayImage, Luma};
use rand::RngExt;
use serde_json::{Map, Value, json};

use super::output::print;
use crate::analysis::stats::{Cell, Design, Fit, Observations};
use crate::analysis::{Measure, Trial};
use crate::files::{Source, rounded};
use crate::frame::quantile;
use crate::frame::{Attitude, Eye, Pose, Stamp, heading_deg_of};
use crate::pipeline::{self, CameraSettings, Condition, Pipeline};
use crate::prosthesis::{Axons, Grid, ImplantKind, Model, Retinotopy, Spatial};
use crate::vision::{Parvo, Retina, canny};
use crate::world::render::{Camera, Renderer, StreetMesh};
use crate::world::scenario::{Course, Layout, generate};

const FRAMES: u32 = 100;
/// Each frame is timed this many times, after one round that is not counted.
const ROUNDS: usize = 3;

/// Time each stage on one thread, on frames along a random street
#[derive(clap::Args)]
pub struct Bench {
    /// Print only JSON
    #[arg(long)]
    json: bool,
    /// The street
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Bench {
    pub fn run(self) -> anyhow::Result<()> {
        let (renderer, course) = (Renderer::headless()?, generate(self.seed, Layout::Street));
        let (mesh, poses) = (StreetMesh::new(&renderer, &course.street)?, poses_along(&course));
        let camera = Camera::new(&renderer, CameraSettings::default().intrinsics());
        let mut stamps =
            (0..).map(|frame| Stamp { frame, time_s: frame as f64 / 30.0, tick: frame });
        let mut capture = |pose| {
            let shot = camera.shoot(&mesh, pose, stamps.next().unwrap_or_default());
            anyhow::Ok(shot.develop()?.with_goal(0.0))
        };
        let frames: Vec<_> = poses.iter().copied().map(&mut capture).collect::<Result<_, _>>()?;

        let (mut medians, mut tails) = (Map::new(), Map::new());
        for name in pipeline::BUNDLED.names() {
            let mut pipeline =
                Pipeline::new(&Condition::load(name)?, &Default::default())?.limiting_flashes(true);
            let times_ms = time_each(&frames, |frame| pipeline.step(frame))?;
            medians.insert(name.into(), at(&times_ms, 0.5));
            tails.insert(name.into(), at(&times_ms, 0.99));
        }
        let mut retina = Retina::default();
        let figures = json!({
            "pipeline_ms": medians,
            "pipeline_p99_ms": tails,
            "scoreboard_prima_256_ms": at(&spatial_ms(ImplantKind::Prima, Model::Scoreboard, 50.0, 4.0)?, 0.5),
            "axon_map_argus2_256_ms": at(&spatial_ms(ImplantKind::Argus2, Model::AxonMap(Axons::default()), 300.0, 15.0)?, 0.5),
            "canny_640x480_ms": at(&canny_ms(self.seed)?, 0.5),
            "retina_grey_256_ms": at(&retina_ms(&frames)?, 0.5),
            "retina_colour_256_ms": at(&time_each(&frames, |frame| Ok(retina.step(&frame.colour)))?, 0.5),
            "glmm_pair_n12_ms": at(&glmm_pair_ms()?, 0.5),
            "capture_256_ms": at(&time_each(&poses, capture)?, 0.5),
            "gpu": renderer.description(),
        });
        if self.json { print(format_args!("{figures:#}")) } else { print_lines("", &figures) }
    }
}

fn poses_along(course: &Course) -> Vec<Pose> {
    let route = course.shortest_route();
    let pose = |frame| {
        let along_m = route.length_m() * f64::from(frame) / f64::from(FRAMES);
        let (at_m, ahead_m) = (route.point_at(along_m), route.point_at(along_m + 2.0));
        let position_m = dvec3(at_m.x, course.street.floor_height_m(at_m) + 1.65, at_m.y).as_vec3();
        Pose {
            position_m,
            rotation: Attitude::level(heading_deg_of(ahead_m - at_m) as f32).rotation(),
        }
    };
    (0..FRAMES).map(pose).collect()
}

/// Every electrode on, with new amplitudes in each frame.
fn spatial_ms(
    kind: ImplantKind,
    model: Model,
    rho_um: f32,
    half_field_deg: f64,
) -> anyhow::Result<Vec<f64>> {
    let (range_deg, implant) = (
        [-half_field_deg, half_field_deg],
        kind.build(Eye::Right, |_| unreachable!("it is bundled"))?,
    );
    let spatial =
        Grid::over_field(range_deg, range_deg, 2.0 * half_field_deg / 255.0, Retinotopy::Watson)
            .and_then(|grid| Spatial::new(&implant, &model, Some(rho_um), Eye::Right, &grid))
            .map_err(anyhow::Error::msg)?;
    let mut rng = crate::frame::seed::rng(0, "bench", 0);
    let frames: Vec<Vec<f32>> = (0..FRAMES)
        .map(|_| implant.names.iter().map(|_| rng.random_range(0.05..1.0)).collect())
        .collect();
    time_each(&frames, |amplitudes| Ok(spatial.brightness(&amplitudes)))
}

fn retina_ms(frames: &[crate::frame::Frame]) -> anyhow::Result<Vec<f64>> {
    let (mut cells, greys) = (
        Parvo::new(256, 256),
        Vec::from_iter(frames.iter().map(|frame| image::imageops::grayscale(&frame.colour))),
    );
    time_each(&greys, |grey| {
        let mut levels = Vec::from_iter(grey.iter().map(|&level| f32::from(level)));
        cells.step(&mut levels);
        Ok(levels)
    })
}

/// Sixty soft, noisy rectangles, which is the picture that OpenCV is timed on.
fn canny_ms(seed: u64) -> anyhow::Result<Vec<f64>> {
    let mut rng = crate::frame::seed::rng(seed, "bench", 1);
    let mut scene = GrayImage::from_pixel(640, 480, Luma([110]));
    for _ in 0..60 {
        let [left, top, width, height] = [600, 440, 160, 160].map(|most| rng.random_range(0..most));
        replace(
            &mut scene,
            &GrayImage::from_pixel(width, height, Luma([rng.random()])),
            left.into(),
            top.into(),
        );
    }
    let soft = blur(&scene, 1.0);
    let noisy = |_| {
        let mut picture = soft.clone();
        picture
            .iter_mut()
            .for_each(|level| *level = level.saturating_add_signed(rng.random_range(-7..=7)));
        picture
    };
    time_each(&Vec::from_iter((0..FRAMES).map(noisy)), |picture| {
        Ok(canny(&picture, 50, 150, Default::default()))
    })
}

/// The models of collisions and time, with their standard errors, on the data that glmmTMB is timed on.
fn glmm_pair_ms() -> anyhow::Result<Vec<f64>> {
    let text = include_str!("../../tests/fixtures/simulated_n12.csv").into();
    let trials = Trial::read_all(&Source { origin: "simulated_n12".into(), text })?;
    let fit = |measure: Measure| {
        let (mut cells, mut groups, mut responses) = (Vec::new(), Vec::new(), Vec::new());
        for (trial, value) in trials.iter().filter_map(|trial| Some((trial, measure.of(trial)?))) {
            let level = |name: fn(&Trial) -> &String| {
                trials.iter().position(|other| name(other) == name(trial)).unwrap_or(0)
            };
            cells.push(Cell {
                condition: level(|trial| &trial.condition),
                scenario: level(|trial| &trial.scenario),
                repetition: trial.repetition,
            });
            groups.push(level(|trial| &trial.participant));
            responses.push(value.into());
        }
        let design =
            Design::new(&cells, measure == Measure::Collisions).expect("it is balanced").matrix;
        Fit::new(measure.family(), &Observations { design, groups, responses })
    };
    time_each(&[(); 20], |()| Ok([fit(Measure::Collisions)?, fit(Measure::Time)?]))
}

fn time_each<I: Clone, O>(
    inputs: &[I],
    mut work: impl FnMut(I) -> anyhow::Result<O>,
) -> anyhow::Result<Vec<f64>> {
    let mut times_ms = Vec::new();
    for input in inputs.iter().cycle().take((ROUNDS + 1) * inputs.len()).cloned() {
        let started = Instant::now();
        black_box(work(input)?);
        times_ms.push(started.elapsed().as_secs_f64() * 1000.0);
    }
    Ok(times_ms.split_off(inputs.len()))
}

fn at(times_ms: &[f64], share: f64) -> Value {
    quantile(times_ms, share).map(|ms| rounded(ms, 4)).into()
}

fn print_lines(key: &str, value: &Value) -> anyhow::Result<()> {
    match value {
        Value::Object(entries) => entries.iter().try_for_each(|(inner, value)| {
            print_lines(format!("{key}.{inner}").trim_start_matches('.'), value)
        }),
        _ => print(format!("{key:<32}{value}")),
    }
}
