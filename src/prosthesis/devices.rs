//! The implants that a condition can name. Electrodes have pulse2percept's names and places.

use glam::{Vec2, vec2};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Implant;
use super::implant::{MAX_ELECTRODES, REACH_UM};
use crate::files::{Source, require_within};
use crate::frame::Eye;

/// A device that phosnav knows, a regular grid, or your own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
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
    /// A square grid.
    Grid(Lattice),
    /// Your own: a CSV with the columns electrode,x_um,y_um, by its path from the condition's folder.
    Csv(String),
}

/// Rows are lettered from the top as they are seen, and columns numbered from the left.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Lattice {
    /// Electrodes across.
    pub columns: u32,
    /// Electrodes down.
    pub rows: u32,
    /// The distance between neighbours.
    #[serde(default = "Lattice::default_pitch_um")]
    pub pitch_um: f32,
}

impl ImplantKind {
    /// The device in an eye, centred on the fovea. `read` gives the text of a researcher's file.
    pub fn build(
        &self,
        eye: Eye,
        read: impl FnOnce(&str) -> anyhow::Result<Source>,
    ) -> anyhow::Result<Implant> {
        macro_rules! listed {
            ($name:literal) => {{
                let text = include_str!(concat!("../../assets/implants/", $name, ".csv")).into();
                Implant::read(&Source { origin: $name.into(), text })?
            }};
        }
        let square = |columns, rows, pitch_um| Lattice { columns, rows, pitch_um }.implant();
        let mut implant = match self {
            Self::Prima => prima(),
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
                lattice.validate().map_err(anyhow::Error::msg)?;
                lattice.implant()
            }
            Self::Csv(path) => Implant::read(&read(path)?)?,
        };
        if self.listed_eye().is_some_and(|listed| listed != eye) {
            implant.positions_um.iter_mut().for_each(|at_um| at_um.x = -at_um.x);
        }
        Ok(implant)
    }

    /// The eye for which its places are given, if it lies mirrored in the other.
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

    /// Whether light that enters the eye drives it, and not a camera on the head.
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

/// On the command line: a device's name, COLUMNSxROWS, or the path of a CSV file.
impl std::str::FromStr for ImplantKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.to_lowercase();
        let sides = lower.split_once('x').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
        match sides {
            Some((columns, rows)) => {
                Ok(Self::Grid(Lattice { columns, rows, pitch_um: Lattice::default_pitch_um() }))
            }
            None if std::path::Path::new(text).extension().is_some() => Ok(Self::Csv(text.into())),
            None => crate::files::keyword(serde_json::Value::from(text)).map_err(|error| {
                format!(
                    "{}, or a grid such as 32x32, or a CSV file",
                    error.to_string().replace(", `grid`, `csv`", "")
                )
            }),
        }
    }
}

impl std::fmt::Display for ImplantKind {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Prima => write!(formatter, "PRIMA"),
            Self::Grid(Lattice { columns, rows, .. }) => write!(formatter, "{columns}x{rows}"),
            Self::Csv(path) => write!(formatter, "{path}"),
            named => write!(formatter, "{}", serde_json::json!(named).as_str().unwrap_or_default()),
        }
    }
}

impl Lattice {
    fn default_pitch_um() -> f32 {
        100.0
    }

    fn validate(&self) -> Result<(), String> {
        let count = f64::from(self.columns) * f64::from(self.rows);
        require_within("the grid's number of electrodes", count, 1.0..=MAX_ELECTRODES as f64)?;
        let widest_um = 2.0 * REACH_UM / f64::from(self.columns.max(self.rows));
        require_within("pitch_um", self.pitch_um.into(), 1.0..=widest_um.floor())
    }

    fn implant(&self) -> Implant {
        /// A to Z, and then AA.
        fn letters(row: u32) -> String {
            let before = (row / 26).checked_sub(1).map_or(String::new(), letters);
            format!("{before}{}", char::from(b'A' + (row % 26) as u8))
        }
        let middle = vec2(self.columns as f32 - 1.0, self.rows as f32 - 1.0) / 2.0;
        let electrode = |(row, column): (u32, u32)| {
            (
                format!("{}{}", letters(row), column + 1),
                (Vec2::new(column as f32, row as f32) - middle) * self.pitch_um,
            )
        };
        let (names, positions_um) =
            itertools::iproduct!(0..self.rows, 0..self.columns).map(electrode).unzip();
        Implant { names, positions_um, pitch_um: self.pitch_um, returns: Vec::new() }
    }
}

/// A hexagonal grid of 19 rows and 22 columns, trimmed to the chip's outline.
pub(super) fn prima() -> Implant {
    const PITCH_UM: f32 = 100.0;
    let (mut names, mut positions_um) = (Vec::new(), Vec::new());
    for (row, letter) in (0_u8..).zip('A'..='S') {
        let columns = match letter {
            'A' => 5..=15,
            'B' => 3..=17,
            'C' => 2..=19,
            'D' | 'E' => 1..=21,
            'P' => 2..=22,
            'Q' => 2..=21,
            'R' => 3..=20,
            'S' => 4..=18,
            _ => 1..=22_u8,
        };
        for column in columns.filter(|&column| !matches!((letter, column), ('A', 14) | ('S', 5))) {
            let stagger = if column % 2 == 0 { -0.25 } else { 0.25 };
            let place =
                vec2((f32::from(column) - 11.5) * 0.75_f32.sqrt(), f32::from(row) - 9.0 + stagger);
            names.push(format!("{letter}{column}"));
            positions_um.push(place * PITCH_UM);
        }
    }
    Implant { names, positions_um, pitch_um: PITCH_UM, returns: Vec::new() }
}
