use std::path::{Path, PathBuf};

use anyhow::Context;
use schemars::schema_for;
use serde_json::{Value, json};

use super::output::print;
use crate::analysis::report::counted;
use crate::files::{FileError, Source, rounded};
use crate::lab::record::WIDEST_WINDOW_DEG;
use crate::lab::study::{self, Protocol, Questionnaire, Study};
use crate::pipeline::{self, Condition};
use crate::world::scenario::ObjectClass;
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

impl Verdict {
    /// The verdict on a file of which there is only one line to say.
    fn plain(json: Value, line: String) -> Self {
        Self { json, lines: vec![line], warnings: Vec::new(), difficulty: None }
    }

    fn into_json(mut self) -> Value {
        self.json["warnings"] = json!(self.warnings);
        self.json
    }
}

impl Check {
    pub fn run(self) -> anyhow::Result<()> {
        let verdicts: Vec<_> =
            self.files.iter().map(|file| check(file)).collect::<Result<_, _>>()?;
        let difficulties = verdicts.iter().filter_map(|verdict| verdict.difficulty.clone());
        let differences = Difficulty::differences(&Vec::from_iter(difficulties));
        for warning in verdicts.iter().flat_map(|verdict| &verdict.warnings).chain(&differences) {
            eprintln!("warning: {warning}");
        }
        if !self.json {
            return verdicts.iter().flat_map(|verdict| &verdict.lines).try_for_each(print);
        }
        let each = Vec::from_iter(verdicts.into_iter().map(Verdict::into_json));
        match each.as_slice() {
            [only] => print(format_args!("{only:#}")),
            _ => print(format_args!("{:#}", json!({"files": each, "warnings": differences}))),
        }
    }
}

/// Checks a file as the kind that its keys suggest, or else as a scenario.
fn check(file: &Path) -> anyhow::Result<Verdict> {
    let source = resolve(file)?;
    let has_any = |keys: &[&str]| keys.iter().any(|key| source.has_key(key));
    if has_any(&["ground"]) {
        check_scenario(&source)
    } else if has_any(&["scene", "prosthesis"]) {
        check_condition(&source)
    } else if has_any(&["items"]) {
        let form = Questionnaire::checked(&source)?;
        Ok(Verdict::plain(json!(form), format!("{} is a valid questionnaire", form.name)))
    } else if has_study_key(&source) {
        Ok(check_study(&Protocol::load_checked(file)?))
    } else {
        check_scenario(&source)
    }
}

/// Whether the file has a key that a study can have and a scenario cannot.
fn has_study_key(source: &Source) -> bool {
    let study = schema_for!(Study);
    let scenario = schema_for!(scenario::Scenario);
    let is_scenario_key = |key: &String| scenario.as_value()["properties"].get(key).is_some();
    let mut keys = study.as_value()["properties"].as_object().expect("a study has keys").keys();
    keys.any(|key| !is_scenario_key(key) && source.has_key(key))
}

/// The text of a file, or of a bundled scenario, condition or study.
fn resolve(file: &Path) -> Result<Source, FileError> {
    let other = || pipeline::BUNDLED.resolve(file).or_else(|_| study::BUNDLED.resolve(file));
    scenario::BUNDLED.resolve(file).or_else(|error| other().map_err(|_| error))
}

fn check_condition(source: &Source) -> anyhow::Result<Verdict> {
    let condition = Condition::checked(source)?;
    if condition.is_untried() {
        condition.try_unbarred(WIDEST_WINDOW_DEG).context(source.origin.clone())?;
    }
    let line = format!("{} is a valid condition", condition.name);
    let warnings = Vec::from_iter(unrun_python(&condition));
    Ok(Verdict { warnings, ..Verdict::plain(json!(condition), line) })
}

fn unrun_python(condition: &Condition) -> Option<String> {
    let file = &condition.barred_filter()?.file;
    Some(format!(
        "the filters of {} were not tried, since {file} is Python; if you trust it, add \
         --allow-python",
        condition.name
    ))
}

fn check_scenario(source: &Source) -> anyhow::Result<Verdict> {
    let course = Course::parse(source)?;
    let scenario = course.scenario();
    let difficulty = Difficulty::of(&course);

    let mut json = json!(difficulty);
    json["objects"] = json!({});
    let mut present = Vec::new();
    for class in ObjectClass::ALL {
        let count = scenario.objects.iter().filter(|item| item.class == class).count();
        json["objects"][class.name()] = count.into();
        if count > 0 {
            present.push(format!("{} {count}", class.name()));
        }
    }
    json["structures"] = scenario.structures.len().into();
    let mut goals = Vec::new();
    for (index, route) in course.routes.iter().enumerate() {
        let length_m = rounded(route.length_m(), 3);
        goals.push(json!({"name": scenario.goal_name(index), "optimal_path_m": length_m}));
    }
    json["goals"] = goals.into();

    let mut lines = vec![format!("{} can be walked: {difficulty}", scenario.name)];
    if !present.is_empty() {
        lines.push(format!("  objects: {}", present.join(", ")));
    }
    let warnings = course.named_warnings();
    Ok(Verdict { json, lines, warnings, difficulty: Some(difficulty) })
}

fn check_study(protocol: &Protocol) -> Verdict {
    let study = protocol.study();
    let layouts = protocol.difficulties();
    let walks = study.walks_each();
    let mut lines = vec![format!(
        "{} is a valid study: {} each, balanced for every {}",
        study.name,
        counted(walks, "walk"),
        counted(study.orders(), "participant")
    )];
    for factor in &study.factors {
        let kind = if factor.between { "between" } else { "within" };
        let levels = Vec::from_iter(factor.levels.iter().map(|level| level.name.as_str()));
        lines.push(format!("  {}, {kind} people: {}", factor.name, levels.join(", ")));
    }
    if let Some(search) = &study.search {
        let targets = counted(search.targets.len(), "target");
        let conditions = counted(protocol.materials.searched_conditions().len(), "condition");
        lines.push(format!("  search: {targets}, {conditions}"));
    }
    if let Some(recognition) = &study.recognition {
        let photographs = counted(recognition.stimuli.len(), "photograph");
        let conditions = counted(recognition.conditions.len(), "condition");
        lines.push(format!("  recognition: {photographs}, {conditions}"));
    }
    if let Some(acuity) = study.acuity_task() {
        let conditions = counted(acuity.conditions.len(), "condition");
        let optotypes = counted(acuity.optotypes.len(), "optotype");
        let each = acuity.presentations;
        lines.push(format!("  acuity: {conditions}, {optotypes}, {each} presentations each"));
    }
    for layout in &layouts {
        lines.push(format!("  {}: {layout}", layout.name));
    }
    let mut json = json!(study);
    json["layouts"] = json!(layouts);
    let mut warnings = protocol.warnings();
    warnings.extend(protocol.materials.conditions.values().filter_map(unrun_python));
    Verdict { json, lines, warnings, difficulty: None }
}
