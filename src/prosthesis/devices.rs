//! The implants that a condition can name. Electrodes have pulse2percept's names and places.

use std::fmt;
use std::path::Path;

use garde::Validate;
use glam::vec2;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Implant, Lattice, ProsthesisError};
use crate::files::{FileError, Source, keyword};
use crate::frame::Eye;

/// A device that phosnav knows, a regular grid, or your own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, Validate)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[garde(allow_unvalidated)]
pub enum ImplantKind {
    /// PRIMA: 378 photovoltaic pixels, 100 um apart, with 14 pulse widths.
    Prima,
    /// Argus I: 4 by 4 epiretinal electrodes, 800 um apart.
    Argus1,
    /// Argus II: 10 by 6 epiretinal electrodes, 575 um apart.
    Argus2,
    /// Alpha IMS: 1,500 subretinal pixels, 72 um apart.
    AlphaIms,
    /// Alpha AMS: 1,600 subretinal pixels, 70 um apart.
    AlphaAms,
    /// IMIE: 256 epiretinal electrodes, 350 um apart.
    Imie,
    /// 502 photovoltaic pixels of 40 um (Ho et al. 2019).
    #[serde(rename = "photovoltaic_40um")]
    Photovoltaic40,
    /// 250 photovoltaic pixels of 55 um (Ho et al. 2019).
    #[serde(rename = "photovoltaic_55um")]
    Photovoltaic55,
    /// 142 photovoltaic pixels of 75 um (Lorach et al. 2015).
    #[serde(rename = "photovoltaic_75um")]
    Photovoltaic75,
    /// The 24-channel suprachoroidal array: 33 electrodes and two returns.
    Suprachoroidal24,
    /// The 44-channel suprachoroidal array, and two returns.
    Suprachoroidal44,
    /// A square grid of electrodes.
    Grid(#[garde(dive)] Lattice),
    /// Your own implant: a CSV with the columns electrode,x_um,y_um, by its path from the condition's folder.
    Csv(String),
}

impl ImplantKind {
    /// The device in an eye, centred on the fovea. `read` gives the text of a researcher's file.
    pub fn build(
        &self,
        eye: Eye,
        read: impl FnOnce(&str) -> Result<Source, FileError>,
    ) -> Result<Implant, ProsthesisError> {
        macro_rules! listed {
            ($name:literal) => {{
                let text = include_str!(concat!("../../assets/implants/", $name, ".csv")).into();
                Implant::read(&Source { origin: $name.into(), text })?
            }};
        }
        let square = |columns, rows, pitch_um| Lattice { columns, rows, pitch_um }.implant();
        let mut implant = match self {
            Self::Prima => Implant::prima(),
            Self::Argus1 => {
                let names =
                    (1..=4).flat_map(|row| ('A'..='D').map(move |column| format!("{column}{row}")));
                Implant { names: names.collect(), ..square(4, 4, 800.0) }
            }
            Self::Argus2 => square(10, 6, 575.0),
            Self::AlphaIms => listed!("alpha_ims"),
            Self::AlphaAms => square(40, 40, 70.0),
            Self::Imie => listed!("imie"),
            Self::Photovoltaic40 => listed!("photovoltaic_40um"),
            Self::Photovoltaic55 => listed!("photovoltaic_55um"),
            Self::Photovoltaic75 => listed!("photovoltaic_75um"),
            Self::Suprachoroidal24 => listed!("suprachoroidal24"),
            Self::Suprachoroidal44 => listed!("suprachoroidal44"),
            Self::Grid(lattice) => {
                lattice.check_size().map_err(ProsthesisError::Setting)?;
                lattice.implant()
            }
            Self::Csv(path) => Implant::read(&read(path)?)?,
        };
        if self.listed_eye().is_some_and(|listed| listed != eye) {
            for at_um in &mut implant.positions_um {
                at_um.x = -at_um.x;
            }
        }
        Ok(implant)
    }

    /// The eye for which the device's places are given, if the device lies mirrored in the other.
    fn listed_eye(&self) -> Option<Eye> {
        match self {
            Self::Argus1
            | Self::Argus2
            | Self::AlphaIms
            | Self::AlphaAms
            | Self::Imie
            | Self::Suprachoroidal24 => Some(Eye::Right),
            Self::Suprachoroidal44 => Some(Eye::Left),
            _ => None,
        }
    }

    /// Whether the device is driven by light that enters the eye, and not by a camera on the head.
    pub(super) fn sees_with_eye(&self) -> bool {
        matches!(
            self,
            Self::Prima
                | Self::AlphaIms
                | Self::AlphaAms
                | Self::Photovoltaic40
                | Self::Photovoltaic55
                | Self::Photovoltaic75
        )
    }
}

/// Reads a device's name, COLUMNSxROWS, or the path of a CSV file.
impl std::str::FromStr for ImplantKind {
    type Err = ProsthesisError;

    fn from_str(text: &str) -> Result<Self, ProsthesisError> {
        if let Some((columns, rows)) = text.split_once(['x', 'X'])
            && let Ok(columns) = columns.parse()
            && let Ok(rows) = rows.parse()
        {
            return Ok(Self::Grid(Lattice {
                columns,
                rows,
                pitch_um: Lattice::default_pitch_um(),
            }));
        }
        if Path::new(text).extension().is_some() {
            return Ok(Self::Csv(text.into()));
        }
        keyword(serde_json::Value::from(text)).map_err(|error| {
            let devices = error.to_string().replace(", `grid`, `csv`", "");
            ProsthesisError::Setting(format!("{devices}, or a grid such as 32x32, or a CSV file"))
        })
    }
}

impl fmt::Display for ImplantKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Prima => write!(formatter, "PRIMA"),
            Self::Grid(Lattice { columns, rows, .. }) => write!(formatter, "{columns}x{rows}"),
            Self::Csv(path) => write!(formatter, "{path}"),
            named => write!(formatter, "{}", serde_json::json!(named).as_str().unwrap_or_default()),
        }
    }
}

impl Implant {
    /// PRIMA, centred on the fovea: a hexagonal grid of 19 rows and 22 columns, trimmed to the
    /// chip's outline.
    pub fn prima() -> Self {
        const PITCH_UM: f32 = 100.0;
        let mut names = Vec::new();
        let mut positions_um = Vec::new();
        for (row, letter) in (0_u8..).zip('A'..='S') {
            for column in prima_columns(letter) {
                let stagger = if column % 2 == 0 { -0.25 } else { 0.25 };
                let x_pitches = (f32::from(column) - 11.5) * 0.75_f32.sqrt();
                let y_pitches = f32::from(row) - 9.0 + stagger;
                names.push(format!("{letter}{column}"));
                positions_um.push(vec2(x_pitches, y_pitches) * PITCH_UM);
            }
        }
        Self { names, positions_um, pitch_um: PITCH_UM, returns: Vec::new() }
    }
}

/// The columns in which one of PRIMA's rows has a pixel.
fn prima_columns(row: char) -> impl Iterator<Item = u8> {
    let columns = match row {
        'A' => 5..=15,
        'B' => 3..=17,
        'C' => 2..=19,
        'D' | 'E' => 1..=21,
        'P' => 2..=22,
        'Q' => 2..=21,
        'R' => 3..=20,
        'S' => 4..=18,
        _ => 1..=22,
    };
    columns.filter(move |&column| !matches!((row, column), ('A', 14) | ('S', 5)))
}
