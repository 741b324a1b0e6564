use std::path::PathBuf;

use serde_json::{Map, json};

use super::output::print;
use crate::files::{Source, rounded};
use crate::frame::Class;
use crate::pipeline::{self, Condition};
use crate::scenario::{self, Course};
use crate::study::{self, Protocol, Questionnaire};

/// Obstacles this near the body on its optimal path make up a layout's clutter.
const NEAR_ROUTE_M: f64 = 1.5;

/// Check a scenario, condition, study or questionnaire
#[derive(clap::Args)]
pub struct Check {
    /// A file, or a bundled name
    file: PathBuf,
    /// Print only JSON
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self) -> anyhow::Result<()> {
        let others = [&pipeline::BUNDLED, &study::BUNDLED];
        let source = scenario::BUNDLED.resolve(&self.file).or_else(|error| {
            others.iter().find_map(|bundle| bundle.resolve(&self.file).ok()).ok_or(error)
        })?;
        let has_any = |keys: &[&str]| keys.iter().any(|key| source.has_key(key));
        let (resolved, verdict) = if has_any(&["scene", "prosthesis"]) {
            let condition = Condition::checked(&source)?;
            (json!(condition), format!("{} is a valid condition", condition.name))
        } else if has_any(&["conditions", "scenarios"]) {
            let study = Protocol::load(&self.file)?.materials.study;
            let trials = study.schedules().next().map_or(0, |schedule| schedule.len());
            let verdict = format!(
                "{} is a valid study: {trials} walks each, balanced for every {} participants",
                study.name,
                study.orders()
            );
            (json!(study), verdict)
        } else if has_any(&["items"]) {
            let questionnaire = Questionnaire::checked(&source)?;
            (json!(questionnaire), format!("{} is a valid questionnaire", questionnaire.name))
        } else {
            return self.describe(&source);
        };
        print(if self.json { format!("{resolved:#}") } else { verdict })
    }

    fn describe(&self, source: &Source) -> anyhow::Result<()> {
        let course = Course::parse(source)?;
        let scenario = course.scenario();
        let counts = Class::ALL.map(|class| {
            (class.name(), scenario.objects.iter().filter(|item| item.class == class).count())
        });
        let lengths_m = course.routes.iter().map(|route| rounded(route.length_m(), 3));
        let goals: Vec<_> = (0..)
            .map(|index| scenario.goal_name(index))
            .take(course.routes.len())
            .zip(lengths_m)
            .collect();
        let near_route = course.obstacles_near_route(NEAR_ROUTE_M);
        if self.json {
            return print(format_args!(
                "{:#}",
                json!({
                    "name": scenario.name,
                    "objects": Map::from_iter(counts.map(|(class, count)| (class.into(), count.into()))),
                    "structures": scenario.structures.len(),
                    "optimal_path_m": goals[course.nearest_goal()].1,
                    "obstacles_near_route": near_route,
                    "goals": Vec::from_iter(goals.iter().map(|(name, m)| json!({"name": name, "optimal_path_m": m}))),
                })
            ));
        }
        print(format!("{} can be walked", scenario.name))?;
        for (name, length_m) in &goals {
            print(format!("  optimal path to {name}: {length_m:.2} m"))?;
        }
        print(format!("  obstacles within {NEAR_ROUTE_M} m of the shortest: {near_route}"))?;
        let mut present = counts.iter().filter(|(_, count)| *count > 0);
        present.try_for_each(|(class, count)| print(format!("  {class}: {count}")))
    }
}
