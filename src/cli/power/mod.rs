//! `power`: its flags, and what a pair of conditions and a design of factors share.

mod design;
mod pair;

use std::path::PathBuf;

use anyhow::ensure;
use itertools::Itertools;
use serde_json::{Value, json};

use super::column_flags::ColumnFlags;
use super::flags::check_flag;
use super::output::{print, progress};
use crate::analysis::Measure;
use crate::analysis::report::power_curve;
use crate::analysis::stats::{MIN_GROUPS, power};
use crate::files::{require_distinct, write_atomically};

/// The sizes that are tried, unless others are given. Each is a balanced set of three conditions.
const LADDER: [usize; 14] = [6, 12, 18, 24, 30, 36, 48, 60, 72, 96, 120, 180, 240, 360];
/// How much people differ in how a condition suits them, unless a pilot or the command line says.
const PARTICIPANT_CONDITION_SD: f64 = 0.3;

const SIMULATED_PILOT: &str = "The pilot is simulated data, and no evidence about people.";

/// Estimate by simulation how many participants a contrast or an effect needs
#[derive(clap::Args)]
pub struct Power {
    /// A folder of results or a table of trials, whose fit stands for the truth
    #[arg(value_name = "PILOT", required_unless_present = "means")]
    pilot: Option<PathBuf>,
    /// The two conditions to compare
    #[arg(long, value_name = "A,B", value_delimiter = ',', required_unless_present = "term")]
    contrast: Vec<String>,
    /// Instead, a main effect, an interaction such as a:b, or a planned contrast of the pilot's study
    #[arg(long, conflicts_with_all = ["contrast", "ratio", "margin"])]
    term: Option<String>,
    /// collisions, time or deviation. With --term, also any measure of the pilot, or COLUMN:KIND
    #[arg(long, default_value = "collisions")]
    measure: String,
    /// A typical participant's mean under every condition. With --term, name each cell by its levels,
    /// as in prima:edges=4
    #[arg(long, value_name = "NAME=MEAN,...", value_delimiter = ',', value_parser = named_mean)]
    means: Vec<(String, f64)>,
    #[command(flatten)]
    columns: ColumnFlags,
    /// Without a pilot: those of the factors that vary between people
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    #[arg(conflicts_with_all = ["pilot", "contrast"])]
    between: Vec<String>,
    /// How many of their group's cells each participant has [default: the pilot's, or all]
    #[arg(long, value_name = "N", conflicts_with = "contrast")]
    conditions_each: Option<usize>,
    /// The standard deviation of the participants' log means
    #[arg(long, value_name = "SD")]
    participant_sd: Option<f64>,
    /// The standard deviation, in logs, of how well each condition suits each participant [default:
    /// the pilot's, or 0.3]
    #[arg(long, value_name = "SD")]
    participant_condition_sd: Option<f64>,
    /// Theta for counts or the Gamma shape, of which more is less scatter; or the residual SD of a
    /// continuous measure
    #[arg(long)]
    dispersion: Option<f64>,
    /// Assume this true ratio of A to B, by changing A's mean
    #[arg(long)]
    ratio: Option<f64>,
    /// Aim to show that the ratio lies within this factor of 1, instead of a difference
    #[arg(long, value_name = "FACTOR")]
    margin: Option<f64>,
    /// Trials under each condition [default: the pilot's, or 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=20))]
    repetitions: Option<u32>,
    /// Longer times are timeouts [default: the pilot's, or 360]
    #[arg(long, value_name = "S")]
    time_limit_s: Option<f64>,
    /// The sizes of study to try [default: from 6 up, until the power is ample]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    participants: Vec<usize>,
    /// Simulated studies of each size
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u32).range(10..=1_000_000))]
    studies: u32,
    /// The power to reach
    #[arg(long, default_value_t = 0.8)]
    target: f64,
    /// The same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Draw the curve into this SVG file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print only JSON
    #[arg(long)]
    json: bool,
}

fn named_mean(text: &str) -> Result<(String, f64), String> {
    let pair = text
        .rsplit_once('=')
        .and_then(|(name, mean)| Some((name.trim().into(), mean.trim().parse().ok()?)));
    pair.ok_or("write a condition and its mean, as in edges=4.3".into())
}

fn print_curve(curve: &[power::Power]) -> anyhow::Result<()> {
    print("\nparticipants  power  95% interval    unadjusted  without a test")?;
    for point in curve {
        let [low, high] = point.power_ci95;
        print(format_args!(
            "{:>12}  {:.3}  {low:.3} to {high:.3}  {:>10.3}  {:>14}",
            point.participants, point.power, point.power_unadjusted, point.studies_without_fit
        ))?;
    }
    Ok(())
}

/// What was simulated, and what came of it.
struct Simulated {
    title: String,
    /// The truth, in sentences.
    assumptions: String,
    /// The keys of the JSON that say what was asked and assumed.
    keys: Value,
    notes: Vec<String>,
    curve: Vec<power::Power>,
    /// What to try, if some studies had no test.
    advice: Option<String>,
}

impl Power {
    pub fn run(self) -> anyhow::Result<()> {
        if let Some(out) = &self.out {
            ensure!(
                out.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("svg")),
                "--out must name an SVG file, such as power.svg"
            );
            if let Some(pilot) = &self.pilot {
                require_distinct(pilot, out)?;
            }
        }
        check_flag("--target", self.target, 0.05..=0.999)?;
        for &count in &self.participants {
            check_flag("--participants", count as f64, MIN_GROUPS as f64..=2000.0)?;
        }
        let study = match &self.term {
            Some(term) => self.study_of_design(term)?,
            None => self.study_of_pair()?,
        };
        if let Some(out) = &self.out {
            write_atomically(out, power_curve(&study.title, &study.curve, self.target).as_bytes())?;
        }
        self.tell(study)
    }

    fn tell(&self, study: Simulated) -> anyhow::Result<()> {
        let Simulated { title, assumptions, mut keys, notes, curve, advice } = study;
        let needed =
            curve.iter().find(|point| point.power >= self.target).map(|point| point.participants);
        if self.json {
            keys["simulated"] = true.into();
            keys["notes"] = notes.into();
            keys["studies"] = self.studies.into();
            keys["target"] = self.target.into();
            keys["participants_needed"] = needed.into();
            keys["curve"] = json!(curve);
            return print(format_args!("{keys:#}"));
        }
        print(format_args!("{title}, from {} simulated studies of each size.", self.studies))?;
        print(format_args!("Assumed: {assumptions}"))?;
        for note in &notes {
            print(note)?;
        }
        print_curve(&curve)?;
        if let Some(advice) = advice {
            print(format_args!("\n{advice}"))?;
        }
        print(match needed {
            Some(count) => format!(
                "\n{count} participants is the smallest of these with a power of {}.",
                self.target
            ),
            None => format!("\nNone of these sizes has a power of {}.", self.target),
        })
    }

    /// The column that `--measure` means. Two of the paper's measures have short names.
    fn measure_column(&self) -> &str {
        match self.measure.trim() {
            "time" => Measure::TIME.column(),
            "deviation" => Measure::DEVIATION.column(),
            column => column,
        }
    }

    /// The power at each size. Unless sizes are given, each fills so many `groups` equally.
    fn curve(&self, groups: usize, power_of: impl Fn(usize) -> power::Power) -> Vec<power::Power> {
        let sizes = if self.participants.is_empty() {
            LADDER.iter().map(|size| size.next_multiple_of(groups)).dedup().collect_vec()
        } else {
            self.participants.iter().copied().sorted().dedup().collect_vec()
        };
        let bar = progress(sizes.len(), "sizes");
        let ample = self.target.midpoint(1.0);
        let mut curve = Vec::new();
        for participants in bar.wrap_iter(sizes.into_iter()) {
            let point = power_of(participants);
            let is_enough = self.participants.is_empty() && point.power >= ample;
            curve.push(point);
            if is_enough {
                break;
            }
        }
        bar.finish_and_clear();
        curve
    }
}
