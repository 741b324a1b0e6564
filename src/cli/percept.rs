use std::path::PathBuf;

use glam::DVec2;
use image::GrayImage;

use super::output::require_distinct;
use crate::files::{FileError, Source, csv_bytes, require_within, save_png, write_atomically};
use crate::frame::Eye;
use crate::prosthesis::{Grid, Implant, ImplantKind, Scoreboard};

/// Turn electrode amplitudes into a percept
#[derive(clap::Args)]
pub struct Percept {
    /// The device
    #[arg(long, default_value = "prima", ignore_case = true)]
    implant: ImplantKind,
    /// How stimulation looks
    #[arg(long, default_value = "scoreboard", ignore_case = true)]
    model: Model,
    /// The implanted eye. PRIMA's scoreboard percept is the same in both
    #[arg(long, default_value = "right", ignore_case = true)]
    eye: Eye,
    /// The standard deviation of a phosphene, on the retina
    #[arg(long, value_name = "R", default_value_t = 50.0)]
    rho_um: f64,
    /// The implant's place on the retina: +x is seen to the right, +y downward
    #[arg(long, value_name = "X,Y", default_value = "0,0", value_parser = pair, allow_hyphen_values = true)]
    position_um: [f64; 2],
    /// The implant's turn, clockwise as the wearer sees it
    #[arg(long, value_name = "T", default_value_t = 0.0, allow_hyphen_values = true)]
    rotation_deg: f64,
    /// The visual field from left to right
    #[arg(long, value_name = "A,B", default_value = "-5,5", value_parser = pair, allow_hyphen_values = true)]
    x_range_deg: [f64; 2],
    /// The visual field from bottom to top
    #[arg(long, value_name = "A,B", default_value = "-5,5", value_parser = pair, allow_hyphen_values = true)]
    y_range_deg: [f64; 2],
    /// The distance between samples
    #[arg(long, value_name = "S", default_value_t = 0.05)]
    step_deg: f64,
    /// A table with the columns electrode,amplitude
    #[arg(long, value_name = "CSV")]
    amplitudes: PathBuf,
    /// A .csv for the bare matrix, or a .png in which all electrodes at 1 is white
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Model {
    /// A round Gaussian phosphene for each electrode
    Scoreboard,
}

fn pair(text: &str) -> Result<[f64; 2], &'static str> {
    let parse = |(first, second): (&str, &str)| {
        Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
    };
    text.split_once(',')
        .and_then(parse)
        .ok_or("give two numbers with a comma between them, such as -5,5")
}

impl Percept {
    pub fn run(self) -> anyhow::Result<()> {
        let extension = self.out.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "csv" && extension != "png" {
            return Err(FileError::at(&self.out, "must end in .csv or .png").into());
        }
        require_distinct(&self.amplitudes, &self.out)?;
        let grid = self.grid().map_err(anyhow::Error::msg)?;
        let implant = Implant::new(self.implant)
            .placed(DVec2::from(self.position_um).as_vec2(), self.rotation_deg as f32);
        let amplitudes = implant.read_amplitudes(&Source::read(&self.amplitudes)?)?;
        let (positions_um, rho_um) = (&implant.positions_um, self.rho_um as f32);
        let brightness = match self.model {
            Model::Scoreboard => {
                Scoreboard::brightness_once(positions_um, rho_um, &grid, &amplitudes)
            }
        };
        if extension == "csv" {
            return Ok(write_atomically(
                &self.out,
                &csv_bytes(brightness.chunks(grid.size.x as usize)),
            )?);
        }
        let white = Scoreboard::white(positions_um, rho_um);
        let levels = brightness.iter().map(|value| (value / white * 255.0).round() as u8).collect();
        Ok(save_png(
            &self.out,
            GrayImage::from_raw(grid.size.x, grid.size.y, levels).expect("it has this size"),
        )?)
    }

    fn grid(&self) -> Result<Grid, String> {
        require_within("--rho-um", self.rho_um, 1.0..=10_000.0)?;
        require_within("--rotation-deg", self.rotation_deg, -3600.0..=3600.0)?;
        self.position_um
            .into_iter()
            .try_for_each(|um| require_within("--position-um", um, -25_000.0..=25_000.0))?;
        Grid::over_field(self.x_range_deg, self.y_range_deg, self.step_deg)
    }
}
