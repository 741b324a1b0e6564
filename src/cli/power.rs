use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use itertools::Itertools;
use serde_json::json;

use super::flags::check_flag;
use super::output::{print, progress, require_distinct};
use crate::analysis::report::power_curve;
use crate::analysis::stats::MIN_GROUPS;
use crate::analysis::stats::compare::MAX_CENSORED_SHARE;
use crate::analysis::stats::power::{self, MAX_SD, Plan};
use crate::analysis::{Dataset, Measure, Model, Options, Trial};
use crate::files::{require_unique, suggestion, write_atomically};
use crate::lab::record::Settings;
use crate::lab::study::MARGIN;

/// The sizes that are tried, unless others are given. Each is a balanced set of three conditions.
const LADDER: [usize; 14] = [6, 12, 18, 24, 30, 36, 48, 60, 72, 96, 120, 180, 240, 360];
/// How much people differ in how a condition suits them, unless a pilot or the command line says.
const PARTICIPANT_CONDITION_SD: f64 = 0.3;

/// Estimate by simulation how many participants a contrast needs
#[derive(clap::Args)]
pub struct Power {
    /// A folder of results or a table of trials, whose fit stands for the truth
    #[arg(value_name = "PILOT", required_unless_present = "means")]
    pilot: Option<PathBuf>,
    /// The two conditions to compare
    #[arg(long, value_name = "A,B", value_delimiter = ',', required = true)]
    contrast: Vec<String>,
    /// What to compare them in
    #[arg(long, value_parser = measures(), default_value = "collisions")]
    measure: Measure,
    /// Without a pilot: a typical participant's mean under every condition of the study
    #[arg(long, value_name = "NAME=MEAN,...", value_delimiter = ',', value_parser = named_mean)]
    #[arg(conflicts_with = "pilot", requires_all = ["participant_sd", "dispersion"])]
    means: Vec<(String, f64)>,
    /// The standard deviation of the participants' log means
    #[arg(long, value_name = "SD")]
    participant_sd: Option<f64>,
    /// The standard deviation, in logs, of how well each condition suits each participant [default:
    /// the pilot's, or 0.3]
    #[arg(long, value_name = "SD")]
    participant_condition_sd: Option<f64>,
    /// Theta for collisions, or the Gamma shape. Larger is less scatter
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

/// Reads a modelled measure. The paper's have short names, and any other goes by its column.
fn measures() -> impl TypedValueParser<Value = Measure> {
    let choice = |measure: Measure| match measure {
        Measure::COLLISIONS => PossibleValue::new("collisions").help("Collisions in a trial"),
        Measure::TIME => PossibleValue::new("time").help("Completion time, in seconds"),
        Measure::DEVIATION => {
            PossibleValue::new("deviation").help("Mean path deviation, in metres")
        }
        _ => PossibleValue::new(measure.column()).help(measure.definition().description),
    };
    PossibleValuesParser::new(Measure::all().map(choice)).map(move |word| {
        let named = Measure::all().find(|&measure| choice(measure).get_name() == word);
        named.expect("clap lets only these words through")
    })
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

/// What a pilot says, or else the command line.
struct Assumed {
    means: Vec<(String, f64)>,
    participant_sd: f64,
    participant_condition_sd: f64,
    dispersion: f64,
    repetitions: u32,
    scenarios: usize,
    time_limit_s: f64,
    notes: Vec<String>,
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
        let assumed = self.assumed()?;
        let plan = self.plan(&assumed)?;
        let curve = self.curve(&plan);
        let names = assumed.means.iter().map(|(name, _)| name).collect_vec();
        let [first, second] = plan.contrast;
        let aim = self
            .margin
            .map_or("a difference".into(), |margin| format!("equivalence within {margin}"));
        let ratio = plan.means[first] / plan.means[second];
        let title = format!(
            "Power to show {aim} in {}, if {} / {} is {ratio:.2}",
            self.measure.noun(),
            names[first],
            names[second]
        );
        if let Some(out) = &self.out {
            write_atomically(out, power_curve(&title, &curve, self.target).as_bytes())?;
        }
        let needed =
            curve.iter().find(|point| point.power >= self.target).map(|point| point.participants);
        if self.json {
            let report = json!({
                "simulated": true,
                "measure": self.measure,
                "contrast": [names[first], names[second]],
                "ratio": ratio,
                "conditions": names,
                "assumed": plan,
                "notes": assumed.notes,
                "studies": self.studies,
                "target": self.target,
                "participants_needed": needed,
                "curve": curve,
            });
            return print(format_args!("{report:#}"));
        }
        let means = names
            .iter()
            .zip(&plan.means)
            .map(|(name, mean)| format!("{name} {mean:.3}"))
            .join(", ");
        print(format_args!("{title}, from {} simulated studies of each size.", self.studies))?;
        print(format_args!(
            "Assumed: means {means}; participant SD {:.3}; participant-by-condition SD {:.2}; \
             dispersion {:.3}. Everyone walks every condition; repetitions: {}.",
            plan.participant_sd, plan.participant_condition_sd, plan.dispersion, plan.repetitions
        ))?;
        for note in &assumed.notes {
            print(note)?;
        }
        print_curve(&curve)?;
        if let Some(limit_s) = plan.limit
            && plan.margin.is_some()
            && curve.iter().any(|point| point.studies_without_fit > 0)
        {
            print(format_args!(
                "\nA study without a test counts as a failure. Equivalence is not tested once over \
                 {:.0}% of a condition's trials reach the limit of {limit_s} s; try a longer \
                 --time-limit-s.",
                100.0 * MAX_CENSORED_SHARE
            ))?;
        }
        print(match needed {
            Some(count) => format!(
                "\n{count} participants is the smallest of these with a power of {}.",
                self.target
            ),
            None => format!("\nNone of these sizes has a power of {}.", self.target),
        })
    }

    fn assumed(&self) -> anyhow::Result<Assumed> {
        let stated = Assumed {
            means: self.means.clone(),
            participant_sd: 0.0,
            participant_condition_sd: PARTICIPANT_CONDITION_SD,
            dispersion: 1.0,
            repetitions: 2,
            scenarios: 3,
            time_limit_s: Settings::default().time_limit_s,
            notes: Vec::new(),
        };
        let Some(pilot) = &self.pilot else { return Ok(stated) };
        let data = Dataset::read(pilot, &Options::default())?;
        let all = data.trials.iter().collect_vec();
        let model = if self.measure == Measure::TIME {
            Model::censored(&data, &all)
        } else {
            Model::new(&data, &all, self.measure)
        };
        let mut notes = model.warnings;
        let Some(fitted) = model.fitted else {
            bail!("{}: {} State the effects with --means instead", pilot.display(), notes.join(" "))
        };
        if data.simulated == Some(true) {
            notes.push("The pilot is simulated data, and no evidence about people.".into());
        }
        if self.ratio.is_none() {
            notes.push(
                "A pilot's own ratio is uncertain. Give the smallest that matters with --ratio."
                    .into(),
            );
        }
        let cells =
            data.trials.iter().unique_by(|trial| (&trial.participant, &trial.condition)).count();
        let limits_s = data
            .trials
            .iter()
            .filter(|trial| trial.is_timeout())
            .filter_map(Trial::completion_time_s);
        let longest_s = data
            .trials
            .iter()
            .filter_map(Trial::completion_time_s)
            .fold(stated.time_limit_s, f64::max);
        let mut assumed = Assumed {
            means: fitted.means,
            participant_sd: fitted.fit.group_sd,
            participant_condition_sd: PARTICIPANT_CONDITION_SD,
            dispersion: fitted.fit.dispersion.min(1e9),
            repetitions: (data.trials.len() as f64 / cells as f64).round() as u32,
            scenarios: data.scenarios.len(),
            time_limit_s: limits_s.reduce(f64::max).unwrap_or(longest_s),
            notes,
        };
        if self.participant_condition_sd.is_none() {
            self.match_pilots_differences(&data, &mut assumed)?;
        }
        Ok(assumed)
    }

    /// Makes the simulated participants' contrasts scatter as much as the pilot's did.
    fn match_pilots_differences(
        &self,
        data: &Dataset,
        assumed: &mut Assumed,
    ) -> anyhow::Result<()> {
        let contrast = self.contrast(assumed)?;
        let [first, second] = contrast.map(|place| {
            data.conditions.iter().position(|name| *name == assumed.means[place].0).unwrap_or(0)
        });
        let comparisons = data.comparisons(self.measure);
        let Some(found) = comparisons.between(first, second).filter(|one| one.pair.is_paired())
        else {
            assumed.notes.push(format!(
                "The pilot cannot say how people differ in this contrast, so an SD of \
                 {PARTICIPANT_CONDITION_SD} is assumed."
            ));
            return Ok(());
        };
        let pilot = self.unchanged_plan(assumed, contrast);
        assumed.participant_condition_sd = pilot.matching_sd(found.pair.contrast_variance());
        assumed.notes.push(
            "The participant-by-condition SD makes the contrast scatter as in the pilot. A small \
             pilot leaves it uncertain, so try others with --participant-condition-sd."
                .into(),
        );
        Ok(())
    }

    /// The study that was assumed, before any flag changes it.
    fn unchanged_plan(&self, assumed: &Assumed, contrast: [usize; 2]) -> Plan {
        Plan {
            family: self.measure.family(),
            means: assumed.means.iter().map(|(_, mean)| *mean).collect(),
            participant_sd: assumed.participant_sd,
            participant_condition_sd: assumed.participant_condition_sd,
            dispersion: assumed.dispersion,
            repetitions: assumed.repetitions,
            scenarios: assumed.scenarios,
            limit: (self.measure == Measure::TIME).then_some(assumed.time_limit_s),
            contrast,
            margin: self.margin,
        }
    }

    /// The places of the two conditions among those that have a mean.
    fn contrast(&self, assumed: &Assumed) -> anyhow::Result<[usize; 2]> {
        let names = assumed.means.iter().map(|(name, _)| name.as_str()).collect_vec();
        let place = |name: &String| {
            let known = names.iter().position(|known| known.eq_ignore_ascii_case(name.trim()));
            known.ok_or_else(|| {
                anyhow!(
                    "{name:?} has no mean; use one of {}{} {}",
                    names.join(", "),
                    suggestion(name, names.iter().copied()),
                    assumed.notes.first().map_or("", String::as_str)
                )
            })
        };
        let contrast: Vec<_> = self.contrast.iter().map(place).try_collect()?;
        contrast
            .into_iter()
            .collect_array()
            .filter(|[a, b]| a != b)
            .context("--contrast needs two different conditions, as in edges,smart_k3")
    }

    fn plan(&self, assumed: &Assumed) -> anyhow::Result<Plan> {
        let names = assumed.means.iter().map(|(name, _)| name.as_str()).collect_vec();
        let mut plan = self.unchanged_plan(assumed, self.contrast(assumed)?);
        if let Some(ratio) = self.ratio {
            plan.means[plan.contrast[0]] = ratio * plan.means[plan.contrast[1]];
        }
        let limit_s = self.time_limit_s.unwrap_or(assumed.time_limit_s);
        plan.limit = plan.limit.and(Some(limit_s));
        plan.participant_sd = self.participant_sd.unwrap_or(plan.participant_sd);
        plan.participant_condition_sd =
            self.participant_condition_sd.unwrap_or(plan.participant_condition_sd);
        plan.dispersion = self.dispersion.unwrap_or(plan.dispersion);
        plan.repetitions = self.repetitions.unwrap_or(plan.repetitions);
        let lowercase_names = names.iter().map(|name| name.to_lowercase());
        require_unique("conditions", lowercase_names).map_err(anyhow::Error::msg)?;
        check_flag("the number of conditions", names.len() as f64, 2.0..=24.0)?;
        check_flag("--ratio", self.ratio.unwrap_or(1.0), 0.001..=1000.0)?;
        check_flag("--participant-sd", plan.participant_sd, 0.0..=MAX_SD)?;
        check_flag("--participant-condition-sd", plan.participant_condition_sd, 0.0..=MAX_SD)?;
        check_flag("--dispersion", plan.dispersion, 0.1..=1e9)?;
        check_flag("--margin", self.margin.unwrap_or(2.0), MARGIN)?;
        check_flag("--time-limit-s", limit_s, 0.1..=36_000.0)?;
        check_flag("--target", self.target, 0.05..=0.999)?;
        let most = if self.measure.is_count() { 100.0 } else { 36_000.0 };
        for (name, &mean) in names.iter().zip(&plan.means) {
            check_flag(&format!("the mean of {name}"), mean, 1e-4..=most)?;
        }
        for &count in &self.participants {
            check_flag("--participants", count as f64, MIN_GROUPS as f64..=2000.0)?;
        }
        Ok(plan)
    }

    fn curve(&self, plan: &Plan) -> Vec<power::Power> {
        let sizes = if self.participants.is_empty() {
            LADDER.into()
        } else {
            self.participants.iter().copied().sorted().dedup().collect_vec()
        };
        let bar = progress(sizes.len(), "sizes");
        let ample = self.target.midpoint(1.0);
        let mut curve = Vec::new();
        for participants in bar.wrap_iter(sizes.into_iter()) {
            let point = plan.power(participants, self.studies as usize, self.seed);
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
