use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::output::print;
use crate::analysis::report::counted;
use crate::files::{FileError, Source, rounded};
use crate::frame::Class;
use crate::lab::record::WIDEST_WINDOW_DEG;
use crate::lab::study::{self, Protocol, Questionnaire};
use crate::pipeline::{self, Condition};
use crate::world::scenario::{self, Course, Difficulty};

/// Check scenarios, conditions, studies or questionnaires, and compare the scenarios' difficulty
#[derive(clap::Args)]
pub struct Check {
    /// Files, or bundled names
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print only JSON
    #[arg(long)]
    json: bool,
}

/// What there is to say about one valid file.
struct Verdict {
    json: Value,
    lines: Vec<String>,
    warnings: Vec<String>,
    difficulty: Option<Difficulty>,
}

impl Check {
    pub fn run(self) -> anyhow::Result<()> {
        let mut verdicts =
            self.files.iter().map(|file| check(file)).collect::<Result<Vec<_>, _>>()?;
        let differences = Difficulty::differences(&Vec::from_iter(
            verdicts.iter().filter_map(|verdict| verdict.difficulty.clone()),
        ));
        let warnings = verdicts.iter().flat_map(|verdict| &verdict.warnings).chain(&differences);
        warnings.for_each(|warning| eprintln!("warning: {warning}"));
        if !self.json {
            return verdicts.iter().flat_map(|verdict| &verdict.lines).try_for_each(print);
        }
        verdicts.iter_mut().for_each(|verdict| verdict.json["warnings"] = json!(verdict.warnings));
        let each: Vec<_> = verdicts.into_iter().map(|verdict| verdict.json).collect();
        match each.as_slice() {
            [only] => print(format_args!("{only:#}")),
            _ => print(format_args!("{:#}", json!({"files": each, "warnings": differences}))),
        }
    }
}

fn check(file: &Path) -> Result<Verdict, FileError> {
    let others = [&pipeline::BUNDLED, &study::BUNDLED];
    let source = scenario::BUNDLED
        .resolve(file)
        .or_else(|error| others.iter().find_map(|bundle| bundle.resolve(file).ok()).ok_or(error))?;
    let plain =
        |json, line| Verdict { json, lines: vec![line], warnings: Vec::new(), difficulty: None };
    let has_any = |keys: &[&str]| keys.iter().any(|key| source.has_key(key));
    if has_any(&["ground"]) {
        check_scenario(&source)
    } else if has_any(&["scene", "prosthesis"]) {
        let condition = Condition::checked(&source)?;
        if condition.is_untried() {
            let failure = |error| source.error(format!("{error:#}"));
            condition.try_pipeline(WIDEST_WINDOW_DEG).map_err(failure)?;
        }
        Ok(plain(json!(condition), format!("{} is a valid condition", condition.name)))
    } else if has_any(&["conditions", "scenarios", "recognition"]) {
        Ok(check_study(&Protocol::load_checked(file)?))
    } else if has_any(&["items"]) {
        Questionnaire::checked(&source)
            .map(|form| plain(json!(form), format!("{} is a valid questionnaire", form.name)))
    } else {
        check_scenario(&source)
    }
}

fn check_scenario(source: &Source) -> Result<Verdict, FileError> {
    let course = Course::parse(source)?;
    let (scenario, difficulty) = (course.scenario(), Difficulty::of(&course));
    let counts = Class::ALL.map(|class| {
        (class.name(), scenario.objects.iter().filter(|item| item.class == class).count())
    });
    let goal = |(index, route): (usize, &scenario::Route)| json!({"name": scenario.goal_name(index), "optimal_path_m": rounded(route.length_m(), 3)});
    let mut json = json!(difficulty);
    json["objects"] =
        Map::from_iter(counts.map(|(class, count)| (class.into(), count.into()))).into();
    json["structures"] = scenario.structures.len().into();
    json["goals"] = course.routes.iter().enumerate().map(goal).collect();
    let present: Vec<_> = counts
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(class, count)| format!("{class} {count}"))
        .collect();
    let mut lines = vec![format!("{} can be walked: {difficulty}", scenario.name)];
    lines.extend((!present.is_empty()).then(|| format!("  objects: {}", present.join(", "))));
    let warnings = course
        .street
        .warnings()
        .into_iter()
        .map(|problem| format!("{}: {}", scenario.name, problem.message))
        .collect();
    Ok(Verdict { json, lines, warnings, difficulty: Some(difficulty) })
}

fn check_study(protocol: &Protocol) -> Verdict {
    let (study, layouts) =
        (protocol.study(), Vec::from_iter(protocol.layouts().map(Difficulty::of)));
    let walks = study.schedules().next().map_or(0, |schedule| schedule.len());
    let mut lines = vec![format!(
        "{} is a valid study: {} each, balanced for every {}",
        study.name,
        counted(walks, "walk"),
        counted(study.orders(), "participant")
    )];
    lines.extend(study.recognition.iter().map(|looks| {
        format!(
            "  recognition: {}, {}",
            counted(looks.stimuli.len(), "photograph"),
            counted(looks.conditions.len(), "condition")
        )
    }));
    lines.extend(layouts.iter().map(|layout| format!("  {}: {layout}", layout.name)));
    let mut json = json!(study);
    json["layouts"] = json!(layouts);
    Verdict { json, lines, warnings: Difficulty::differences(&layouts), difficulty: None }
}
