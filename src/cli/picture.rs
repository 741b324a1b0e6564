use std::path::PathBuf;

use glam::{UVec2, Vec3};

use super::flags::{check_flag, check_picture_name, one_of};
use crate::files::save_picture;
use crate::lab::pictures::{MAX_STILL_PX, Still, Vantage};
use crate::world::render::Look;
use crate::world::scenario::Course;

const MAX_TIME_S: f64 = 3600.0;
const MAX_REACH_M: f32 = 10_000.0;

/// Draw a large picture of a scenario, for a paper
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Picture {
    /// A scenario file, or a bundled name
    scenario: PathBuf,
    /// The picture: .png, .jpg, .tif, .webp or .bmp
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How the place is drawn
    #[arg(long, default_value = "realistic", ignore_case = true, value_parser = one_of::<Look>())]
    look: Look,
    /// Where the camera is
    #[arg(long, default_value = "start", ignore_case = true, value_parser = one_of::<Vantage>())]
    from: Vantage,
    /// Put the camera here instead, in metres; Y is up
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = place)]
    eye_m: Option<Vec3>,
    /// Turn the camera this far clockwise from north
    #[arg(long, value_name = "DEG")]
    heading_deg: Option<f32>,
    /// Tilt the camera this far up from the horizon; -90 looks straight down
    #[arg(long, value_name = "DEG")]
    pitch_deg: Option<f32>,
    /// The angle from the picture's left edge to its right
    #[arg(long, value_name = "DEG", default_value_t = 75.0)]
    field_deg: f32,
    /// The picture's width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1600x900", value_parser = size)]
    size: UVec2,
    /// Show the traffic this long after the start signal
    #[arg(long, value_name = "S", default_value_t = 0.0)]
    time_s: f64,
    /// Seeds the delays of traffic
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

fn place(text: &str) -> Result<Vec3, String> {
    let numbers: Result<Vec<f32>, _> = text.split(',').map(|each| each.trim().parse()).collect();
    match numbers.as_deref() {
        Ok(all @ &[x, y, z]) if all.iter().all(|each| each.abs() <= MAX_REACH_M) => {
            Ok(Vec3::new(x, y, z))
        }
        _ => Err(format!("give three numbers within {MAX_REACH_M} of 0, such as -2,1.6,10")),
    }
}

fn size(text: &str) -> Result<UVec2, String> {
    let side = |text: &str| text.trim().parse().ok().filter(|px| (1..=MAX_STILL_PX).contains(px));
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)))
        .ok_or_else(|| format!("give two sides from 1 to {MAX_STILL_PX}, such as 1600x900"))
}

impl Picture {
    pub fn run(self) -> anyhow::Result<()> {
        check_flag("--heading-deg", self.heading_deg.unwrap_or(0.0).into(), -360.0..=360.0)?;
        check_flag("--pitch-deg", self.pitch_deg.unwrap_or(0.0).into(), -90.0..=90.0)?;
        check_flag("--field-deg", self.field_deg.into(), 1.0..=150.0)?;
        check_flag("--time-s", self.time_s, 0.0..=MAX_TIME_S)?;
        check_picture_name(&self.out)?;
        let still = Still {
            look: self.look,
            size_px: self.size,
            field_deg: self.field_deg,
            vantage: self.from,
            eye_m: self.eye_m,
            heading_deg: self.heading_deg,
            pitch_deg: self.pitch_deg,
            time_s: self.time_s,
            seed: self.seed,
        };
        let (picture, shown_s) = still.take(Course::load(&self.scenario)?.into())?;
        if shown_s < self.time_s {
            eprintln!("note: the walk ends after {shown_s:.1} s, so the picture shows that moment");
        }
        save_picture(&self.out, picture)?;
        eprintln!("Wrote {}", self.out.display());
        Ok(())
    }
}
