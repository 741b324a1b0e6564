//! `report.html`: one page that needs no other file.

mod findings;
mod methods;
mod recognition;
mod tables;

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use svg::Document;

pub use self::findings::{findings, overview};
use self::tables::Tables;
use super::words::{capitalised, counted, number, p_is};
use super::{Map, plots};
use crate::analysis::{Analysis, Dataset, Measure, Model, RecognitionSummary, Walk};
use crate::stats::Diagnostics;

/// A report and its figures.
pub struct Page {
    /// The page.
    pub html: String,
    /// The name and SVG of each figure in it.
    pub figures: Vec<(String, String)>,
}

struct Writer<'a> {
    data: &'a Dataset,
    analysis: &'a Analysis,
    tables: Tables<'a>,
    figures: Vec<(String, String)>,
}

impl Page {
    /// Lays out an analysis. A trial's folder that cannot be read is named on the page.
    pub fn new(data: &Dataset, analysis: &Analysis, recognition: &[RecognitionSummary]) -> Self {
        let mut writer = Writer { data, analysis, tables: Tables(analysis), figures: Vec::new() };
        let (walks, unreadable) = data.walks();
        let title = format!(
            "{}{}",
            data.name,
            if data.simulated == Some(true) { " (simulated data)" } else { "" }
        );
        let body = html! {
            @if data.simulated != Some(false) { p.banner { (analysis.note) } }
            (writer.summary())
            @for measure in Measure::ALL { (writer.measure(measure)) }
            (recognition::section(recognition))
            @if !analysis.questionnaires.is_empty() { h2 { "Questionnaires" } }
            @for items in analysis.questionnaires.chunk_by(|a, b| a.questionnaire == b.questionnaire) {
                (writer.tables.questionnaire(items))
            }
            (writer.paths(&walks))
            @for error in &unreadable { p.caveat { "A path is not drawn: " (error) } }
            h2 { "Methods" }
            @for paragraph in methods::methods(data, analysis, &walks) { p { (paragraph) } }
            h2 { "Trials left out" }
            @if analysis.excluded.is_empty() { p { "None." } }
            (writer.tables.excluded())
        };
        Self { html: document(&title, &body), figures: writer.figures }
    }

    /// The report of a study without walks.
    pub fn of_recognition(title: &str, summaries: &[RecognitionSummary]) -> Self {
        Self { html: document(title, &recognition::section(summaries)), figures: Vec::new() }
    }
}

fn document(title: &str, body: &Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(include_str!("../../../assets/report.css"))) }
            }
            body { h1 { "Analysis of " (title) } (body) }
        }
    };
    page.into_string()
}

impl Writer<'_> {
    fn figure(&mut self, name: String, document: Document, caption: &str) -> Markup {
        let svg = document.set("role", "img").to_string();
        let markup = html! { figure { (PreEscaped(&svg)) figcaption { (caption) } } };
        self.figures.push((name, svg));
        markup
    }

    fn summary(&self) -> Markup {
        let caveats = self.analysis.confounds.iter().chain(&self.analysis.notes).collect_vec();
        html! {
            h2 { "Findings" }
            p { (overview(self.analysis)) " Intervals are 95%; they and the p-values are adjusted for all pairs of conditions." }
            @for measure in Measure::ALL {
                h3 { (capitalised(measure.noun())) }
                ul { @for sentence in findings(self.analysis, measure) { li { (sentence) } } }
            }
            @if !caveats.is_empty() {
                h3 { "Confounds and caveats" }
                ul { @for sentence in caveats { li { (sentence) } } }
            }
            (self.tables.conditions())
        }
    }

    fn measure(&mut self, measure: Measure) -> Markup {
        let (data, analysis, column) = (self.data, self.analysis, measure.column());
        let (model, has_timeouts) =
            (&analysis.models[measure], measure == Measure::Time && analysis.n_timeouts > 0);
        let censored = has_timeouts.then_some(&analysis.completion_time_censored_s);
        let at_limit = if has_timeouts { " Here a timeout counts as its limit." } else { "" };
        let band = measure
            .margin(&data.margins)
            .map_or("", |_| " The green band is the margin of equivalence.");
        let colours = if has_timeouts {
            " Blue leaves timeouts out, and orange treats them as censored."
        } else {
            ""
        };
        let diagnostics = model.fitted.as_ref().and_then(|fitted| fitted.diagnostics.as_ref());
        html! {
            h2 { (capitalised(measure.noun())) }
            (self.figure(format!("{column}-participants"), plots::participants(data, measure), &format!("Each participant's mean, and in blue the mean of those.{at_limit}")))
            (self.tables.descriptives(measure))
            h3 { "Mixed model" }
            @if !model.contrasts().is_empty() {
                (self.figure(format!("{column}-ratios"), plots::forest(data, measure, model, censored), &format!("Ratios with Bonferroni-adjusted 95% intervals.{colours}{band}")))
            }
            (self.model("All repetitions.", measure, model))
            (self.tables.coefficients(model))
            @if let Some(found) = diagnostics {
                (self.figure(format!("{column}-residuals"), plots::residuals(found, data.simulated == Some(true)), &diagnosis(found)))
            }
            @if let Some(censored) = censored {
                h3 { "Timeouts as censored" }
                (self.model("All repetitions. A timeout counts as “at least the limit”.", measure, censored))
            }
            @if let Some(last) = &analysis.last_repetition {
                h3 { "The last repetition" }
                (self.model(&format!("Repetition {} alone.", last.repetition), measure, &last.models[measure]))
                @if has_timeouts { (self.model("The same, with timeouts as censored.", measure, &last.completion_time_censored_s)) }
            }
            h3 { "Rank tests" }
            (self.tables.rank_tests(&analysis.rank_tests[measure]))
            (self.tables.repetitions(&analysis.repetition_tests[measure]))
        }
    }

    fn model(&self, caption: &str, measure: Measure, model: &Model) -> Markup {
        html! {
            (self.tables.contrasts(caption, measure, model))
            @for warning in &model.warnings { p.caveat { (warning) } }
        }
    }

    fn paths(&mut self, walks: &[Walk]) -> Markup {
        let data = self.data;
        let mut maps = Vec::new();
        for (street, scenario) in (1..).zip(&data.scenarios) {
            let on_it = walks.iter().filter(|walk| walk.trial.scenario == *scenario).collect_vec();
            let Some(first) = on_it.first() else { continue };
            let map = first.course().map(|course| Map::new(&course, 560.0));
            let panels = (1..).zip(&data.conditions).filter_map(|(way, condition)| {
                let trails = on_it
                    .iter()
                    .filter(|walk| walk.trial.condition == *condition)
                    .map(|walk| &walk.trail)
                    .collect_vec();
                let document = map
                    .as_ref()
                    .ok()
                    .filter(|_| !trails.is_empty())?
                    .with_trails(&trails, data.simulated == Some(true));
                Some(self.figure(
                    format!("paths-scenario-{street}-condition-{way}"),
                    document,
                    &format!("{condition}: {}", counted(trails.len(), "walk")),
                ))
            });
            let panels = panels.collect_vec();
            maps.push(html! {
                h3 { (scenario) }
                @if let Err(error) = &map { p.caveat { "Its map cannot be drawn: " (error) } }
                div.maps { @for panel in panels { (panel) } }
            });
        }
        html! { @if !maps.is_empty() { h2 { "Paths" } } @for map in maps { (map) } }
    }
}

fn diagnosis(found: &Diagnostics) -> String {
    let comparisons = [("Dispersion", &found.dispersion), ("Zeros", &found.zero_inflation)];
    let comparisons = comparisons.into_iter().filter_map(|(name, test)| {
        test.as_ref().map(|test| {
            format!(" {name}: {} times the expected, {}.", number(test.ratio), p_is(test.p))
        })
    });
    format!(
        "Residuals from {} simulations. Under a right model they follow the diagonal, and spread evenly at every prediction.{}{} Outliers: {}.",
        found.simulations,
        found.uniformity_p.map_or(String::new(), |p| format!(" Uniformity: {}.", p_is(p))),
        String::from_iter(comparisons),
        found.outliers,
    )
}
