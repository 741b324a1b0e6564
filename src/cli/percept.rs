use std::path::PathBuf;

use glam::DVec2;
use image::GrayImage;

use super::flags::{check_flag, one_of, pair};
use crate::files::{
    FileError, Source, csv_bytes, require_distinct, save_picture, write_atomically,
};
use crate::frame::Eye;
use crate::prosthesis::{Axons, Grid, Implant, ImplantKind, Model, Retinotopy, Spatial};

/// Turn electrode amplitudes into a percept
#[derive(clap::Args)]
pub struct Percept {
    /// A device, such as prima, argus2 or alpha_ams; a grid, such as 32x32; or a CSV of electrode,x_um,y_um
    #[arg(long, default_value = "prima")]
    implant: ImplantKind,
    /// How stimulation looks
    #[arg(long, default_value = "scoreboard", ignore_case = true)]
    model: ModelName,
    /// The implanted eye
    #[arg(long, default_value = "right", ignore_case = true, value_parser = one_of::<Eye>())]
    eye: Eye,
    /// The standard deviation of a phosphene, on the retina [default: half the pitch; for blobs a quarter]
    #[arg(long, value_name = "R")]
    rho_um: Option<f32>,
    /// The axon map's standard deviation along a fibre [default: 500]
    #[arg(long, value_name = "L")]
    lambda_um: Option<f32>,
    /// The axon map's blur over the horizontal meridian [default: 0; pulse2percept has 1]
    #[arg(long, value_name = "W")]
    meridian_blend_deg: Option<f32>,
    /// The map from the visual field to the retina
    #[arg(long, default_value = "watson", ignore_case = true)]
    #[arg(value_parser = one_of::<Retinotopy>())]
    retinotopy: Retinotopy,
    /// The implant's place on the retina: +x is seen to the right, +y downward
    #[arg(long, value_name = "X,Y", default_value = "0,0")]
    #[arg(value_parser = pair, allow_hyphen_values = true)]
    position_um: [f64; 2],
    /// The implant's turn, clockwise as the wearer sees it
    #[arg(long, value_name = "T", default_value_t = 0.0, allow_hyphen_values = true)]
    rotation_deg: f64,
    /// The visual field from left to right [default: around the implant]
    #[arg(long, value_name = "A,B", value_parser = pair, allow_hyphen_values = true)]
    x_range_deg: Option<[f64; 2]>,
    /// The visual field from bottom to top [default: around the implant]
    #[arg(long, value_name = "A,B", value_parser = pair, allow_hyphen_values = true)]
    y_range_deg: Option<[f64; 2]>,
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
enum ModelName {
    /// A round Gaussian phosphene for each electrode
    Scoreboard,
    /// Phosphenes that streak along the nerve fibres
    #[value(alias = "axon_map")]
    AxonMap,
    /// One blob in each electrode's cell
    Blobs,
    /// A blurred picture, without dots
    Smooth,
}

impl Percept {
    pub fn run(self) -> anyhow::Result<()> {
        let extension = self.out.extension().unwrap_or_default().to_ascii_lowercase();
        if extension != "csv" && extension != "png" {
            return Err(FileError::at(&self.out, "must end in .csv or .png").into());
        }
        require_distinct(&self.amplitudes, &self.out)?;
        let implant = self.placed_implant()?;
        let model = self.model()?;
        let grid = self.grid(&implant)?;
        let amplitudes = self.read_amplitudes(&implant, &model)?;
        let (brightness, white) =
            Spatial::once(&implant, &model, self.rho_um, self.eye, &grid, &amplitudes)?;
        if extension == "csv" {
            let rows = brightness.chunks(grid.size.x as usize);
            write_atomically(&self.out, &csv_bytes(rows))?;
        } else {
            let level = |value: &f32| (value / white * 255.0).round() as u8;
            let levels = brightness.iter().map(level).collect();
            let picture = GrayImage::from_raw(grid.size.x, grid.size.y, levels);
            save_picture(&self.out, picture.expect("there is a level for each sample"))?;
        }
        Ok(())
    }

    fn placed_implant(&self) -> anyhow::Result<Implant> {
        let implant = self.implant.build(self.eye, |path| Source::read(path.as_ref()))?;
        if let ImplantKind::Csv(path) = &self.implant {
            require_distinct(path.as_ref(), &self.out)?;
        }
        check_flag("--rotation-deg", self.rotation_deg, -3600.0..=3600.0)?;
        for um in self.position_um {
            check_flag("--position-um", um, -25_000.0..=25_000.0)?;
        }
        Ok(implant.placed(DVec2::from(self.position_um).as_vec2(), self.rotation_deg as f32))
    }

    /// Reads the amplitudes, and refuses any that the model cannot show.
    fn read_amplitudes(&self, implant: &Implant, model: &Model) -> Result<Vec<f32>, FileError> {
        let source = Source::read(&self.amplitudes)?;
        let amplitudes = implant.read_amplitudes(&source)?;
        for (name, found) in implant.names.iter().zip(&amplitudes) {
            if let Err(wanted) = model.check_amplitude(*found) {
                let problem =
                    format!("{name} has the amplitude {found}; this model takes {wanted}");
                return Err(source.error(problem));
            }
        }
        Ok(amplitudes)
    }

    fn model(&self) -> anyhow::Result<Model> {
        let usual = Axons::default();
        let model = match self.model {
            ModelName::Scoreboard => Model::Scoreboard,
            ModelName::AxonMap => Model::AxonMap(Axons {
                lambda_um: self.lambda_um.unwrap_or(usual.lambda_um),
                meridian_blend_deg: self.meridian_blend_deg.unwrap_or(usual.meridian_blend_deg),
            }),
            ModelName::Blobs => Model::Blobs(Default::default()),
            ModelName::Smooth => Model::Smooth(Default::default()),
        };
        let has_axon_flags = self.lambda_um.is_some() || self.meridian_blend_deg.is_some();
        anyhow::ensure!(
            matches!(model, Model::AxonMap(_)) || !has_axon_flags,
            "--lambda-um and --meridian-blend-deg have no effect without --model axon-map"
        );
        Ok(model)
    }

    fn grid(&self, implant: &Implant) -> anyhow::Result<Grid> {
        let x_range_deg = self.x_range_deg.unwrap_or(implant.usual_range_deg());
        let y_range_deg = self.y_range_deg.unwrap_or(implant.usual_range_deg());
        Ok(Grid::over_field(x_range_deg, y_range_deg, self.step_deg, self.retinotopy)?)
    }
}
