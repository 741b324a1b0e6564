//! One of the paper's mixed models, with its contrasts. The findings do not rest on these.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Dataset, Measure, Trial};
use crate::analysis::stats::compare::NoTest;
use crate::analysis::stats::{
    Cell, Design, Diagnostics, Estimate, Family, Fit, FitError, Observations, Response, Term,
    bonferroni, tukey_p,
};
use crate::frame::seed;

/// What stands beside every result of these models.
pub const PAPERS_METHOD: &str = "The paper's mixed model, which is too ready to find differences: \
    it assumes that a condition suits everyone alike. Report the findings instead.";

/// A model, or the reason why there is none.
#[derive(Debug, Serialize)]
pub struct Model {
    /// Whose method this is, and its fault.
    pub method: &'static str,
    /// The model in R's notation.
    pub formula: String,
    /// The distribution by glmmTMB's name: "nbinom2" or "gamma".
    pub family: &'static str,
    /// The link function, which is always "log".
    pub link: &'static str,
    /// The number of trials in the model.
    pub n_rows: usize,
    /// Whether there is a fit.
    pub converged: bool,
    /// How the search ended, or why there was none.
    pub optimiser_message: String,
    /// The fit.
    #[serde(flatten)]
    pub fitted: Option<Fitted>,
    /// What a reader must know, in sentences.
    pub warnings: Vec<String>,
}

/// What a fit found.
#[derive(Debug, Serialize)]
pub struct Fitted {
    /// The fit itself.
    #[serde(skip)]
    pub fit: Fit,
    /// For each condition with an estimate, a typical participant's mean.
    #[serde(skip)]
    pub means: Vec<(String, f64)>,
    /// The fixed effects, on the log scale.
    pub coefficients: Vec<Coefficient>,
    /// Every pair of conditions with an estimate.
    pub pairwise: Vec<Contrast>,
    /// Checks of the model. A censored one has none.
    pub diagnostics: Option<Diagnostics>,
    /// Variances, likelihood and boundary, under glmmTMB's names.
    #[serde(flatten)]
    details: Value,
}

/// One fixed effect.
#[derive(Debug, Clone, Serialize)]
pub struct Coefficient {
    /// The effect as R names it.
    pub term: String,
    /// The effect's size on the log scale.
    pub estimate: f64,
    /// The estimate's standard error.
    pub se: f64,
    /// Wald's statistic.
    pub z: f64,
    /// The two-sided p-value against zero.
    pub p: f64,
}

/// The ratio of two conditions' means, first over second. The names say the rest.
#[derive(Debug, Clone, Serialize)]
#[allow(missing_docs)]
pub struct Contrast {
    pub first: String,
    pub second: String,
    pub log_ratio: f64,
    pub log_ratio_se: f64,
    pub ratio: f64,
    pub z: f64,
    pub p: f64,
    pub p_bonferroni: f64,
    pub p_tukey: f64,
    pub ratio_ci95_low: f64,
    pub ratio_ci95_high: f64,
    pub ratio_ci95_bonferroni_low: f64,
    pub ratio_ci95_bonferroni_high: f64,
    /// Two one-sided tests against the study's margin.
    pub p_equivalence: Option<f64>,
    pub p_equivalence_bonferroni: Option<f64>,
    /// The timeouts among the trials that the model was offered.
    pub timeouts_first: usize,
    pub timeouts_second: usize,
}

impl Model {
    /// The model of a measure in these trials. That of time leaves out the timeouts.
    pub fn new(data: &Dataset, trials: &[&Trial], measure: Measure) -> Self {
        let rows = trials.iter().filter_map(|&trial| Some((trial, measure.of(trial)?.into())));
        Fitter { data, trials, measure, rows: rows.collect(), warnings: Vec::new() }.finish()
    }

    /// The model of time in which a timeout means "at least the limit".
    pub fn censored(data: &Dataset, trials: &[&Trial]) -> Self {
        let row = |trial: &Trial| {
            let value = trial.completion_time_s()?;
            Some(Response { value, is_censored: trial.is_timeout() })
        };
        let rows = trials.iter().filter_map(|&trial| Some((trial, row(trial)?))).collect_vec();
        let lacks_limits =
            trials.iter().any(|trial| trial.is_timeout() && trial.completion_time_s().is_none());
        let model =
            Fitter { data, trials, measure: Measure::TIME, rows, warnings: Vec::new() }.finish();
        if !lacks_limits {
            return model;
        }
        let reason = "a timeout's completion_time_s does not hold the time limit";
        let warnings = vec![format!("There is no censored model, because {reason}.")];
        Self { converged: false, optimiser_message: reason.into(), fitted: None, warnings, ..model }
    }

    /// The model's contrasts, if it has a fit.
    pub fn contrasts(&self) -> &[Contrast] {
        self.fitted.as_ref().map_or(&[], |fitted| &fitted.pairwise)
    }
}

/// Why a measure has no model.
#[derive(Debug, thiserror::Error)]
enum NoModel {
    #[error("no trial has a value that it could use")]
    NoValues,
    #[error("{}", NoTest::Confounded)]
    Confounded,
    #[error(transparent)]
    Fit(FitError),
}

/// What a model has effects for.
#[derive(Clone, Copy, PartialEq)]
enum Factor {
    Condition,
    Scenario,
    Repetition,
}

impl Factor {
    fn noun(self) -> &'static str {
        match self {
            Self::Condition => "condition",
            Self::Scenario => "scenario",
            Self::Repetition => "repetition",
        }
    }

    fn level(self, trial: &Trial) -> String {
        match self {
            Self::Condition => trial.condition.clone(),
            Self::Scenario => trial.scenario.clone(),
            Self::Repetition => trial.repetition.to_string(),
        }
    }
}

struct Fitter<'a> {
    data: &'a Dataset,
    trials: &'a [&'a Trial],
    measure: Measure,
    rows: Vec<(&'a Trial, Response)>,
    warnings: Vec<String>,
}

impl Fitter<'_> {
    fn finish(mut self) -> Model {
        for factor in [Factor::Condition, Factor::Scenario, Factor::Repetition] {
            self.drop_levels_without_estimate(factor);
        }
        self.raise_zero_amounts();
        let cells = self.rows.iter().map(|(trial, _)| self.data.cell_of(trial)).collect_vec();
        let design = Design::new(&cells, self.measure.is_count());
        let formula = formula(self.measure, design.as_ref());
        let fitted = match design {
            _ if cells.is_empty() => Err(NoModel::NoValues),
            None => Err(NoModel::Confounded),
            Some(design) => self.fit(&design, &cells).map_err(NoModel::Fit),
        };
        let optimiser_message = match &fitted {
            Ok(_) => "at a maximum of the likelihood".into(),
            Err(reason) => {
                self.warnings.push(format!(
                    "There is no model of {}, because {reason}.",
                    self.measure.noun()
                ));
                reason.to_string()
            }
        };
        Model {
            method: PAPERS_METHOD,
            formula,
            family: if self.measure.family() == Family::Gamma { "gamma" } else { "nbinom2" },
            link: "log",
            n_rows: self.rows.len(),
            converged: fitted.is_ok(),
            optimiser_message,
            fitted: fitted.ok(),
            warnings: self.warnings,
        }
    }

    /// Such a level's estimate is infinite, or for amounts would rest on what stands in for zero.
    fn drop_levels_without_estimate(&mut self, factor: Factor) {
        let measure = self.measure;
        let family = measure.family();
        let informed = self.rows.iter().filter(|(_, response)| !family.is_one_sided(*response));
        let mut kept = informed.counts_by(|(trial, _)| factor.level(trial));
        let all = self.rows.iter().counts_by(|(trial, _)| factor.level(trial));
        if !measure.is_count() && measure != Measure::TIME {
            kept.retain(|level, count| 2 * *count >= all[level]);
        }
        // The repetition is a slope, which only a single one that has counts makes infinite.
        if factor == Factor::Repetition && (!measure.is_count() || kept.len() > 1) {
            return;
        }
        let walked = match factor {
            Factor::Condition => self.trials.iter().map(|trial| factor.level(trial)).collect_vec(),
            _ => all.into_keys().collect(),
        };
        let dropped = walked.into_iter().filter(|level| !kept.contains_key(level));
        let dropped = dropped.sorted().dedup().join(", ");
        self.rows.retain(|(trial, _)| kept.contains_key(&factor.level(trial)));
        if dropped.is_empty() {
            return;
        }
        let lack = match measure {
            Measure::TIME => "was no completed trial".into(),
            _ if measure.is_count() => format!("were no {} at all", measure.noun()),
            _ => format!("was a {} of zero, or none, in most trials", measure.noun()),
        };
        self.warnings.push(format!(
            "There {lack} for the {} {dropped}, so no ratio with it can be estimated, and its \
             trials are left out of this model.",
            factor.noun()
        ));
    }

    fn raise_zero_amounts(&mut self) {
        let values = || self.rows.iter().map(|(_, response)| response.value);
        let zeros = values().filter(|&value| value == 0.0).count();
        if self.measure.is_count() || zeros == 0 {
            return;
        }
        let floor = values().filter(|&value| value > 0.0).fold(f64::MAX, f64::min) / 2.0;
        for (_, response) in &mut self.rows {
            response.value = response.value.max(floor);
        }
        self.warnings.push(format!(
            "A Gamma model cannot take zero, so {} of zero ({zeros}) count as {}, half the \
             smallest other one. The intervals depend on that choice, and the findings do not.",
            self.measure.plural(),
            self.measure.with_unit(floor)
        ));
    }

    fn warn_of_boundaries(&mut self, fit: &Fit) {
        if fit.is_variance_zero() {
            let warning = "The fit lies on the boundary: participants differ no more than chance \
                would have them, so their variance is estimated as zero. The ratios are those of \
                the same model without it.";
            self.warnings.push(warning.into());
        }
        if fit.is_theta_infinite() {
            let warning = "The fit lies on the boundary: the counts scatter no more than Poisson \
                counts, so theta is infinite. The ratios are those of a Poisson model.";
            self.warnings.push(warning.into());
        }
    }

    fn fit(&mut self, design: &Design, cells: &[Cell]) -> Result<Fitted, FitError> {
        let numbers = self.data.participant_numbers();
        let observations = Observations {
            design: design.matrix.clone(),
            groups: self.rows.iter().map(|(trial, _)| numbers[&trial.participant]).collect(),
            responses: self.rows.iter().map(|(_, response)| *response).collect(),
        };
        let is_censored = observations.responses.iter().any(|response| response.is_censored);
        let fit = Fit::new(self.measure.family(), &observations)?;
        self.warn_of_boundaries(&fit);
        let coefficients = (0..)
            .zip(&design.terms)
            .map(|(at, &term)| self.coefficient(term, fit.coefficient(at)))
            .collect_vec();
        let levels = || cells.iter().map(|cell| cell.condition).sorted().dedup();
        let mean = |level: usize| {
            let log_mean = fit.estimate(&design.at_condition(level)).value;
            (self.data.conditions[level].clone(), log_mean.exp())
        };
        let contrast = |pair @ [first, second]: [usize; 2]| {
            self.contrast(pair, fit.estimate(&design.contrast(first, second)))
        };
        let mut rng = seed::rng(0, "residuals", 0);
        Ok(Fitted {
            means: levels().map(mean).collect(),
            pairwise: levels().array_combinations().map(contrast).collect(),
            diagnostics: (!is_censored).then(|| Diagnostics::of(&fit, &observations, &mut rng)),
            details: details(&fit, &coefficients),
            coefficients,
            fit,
        })
    }

    fn coefficient(&self, term: Term, estimate: Estimate) -> Coefficient {
        let term = match term {
            Term::Intercept => "(Intercept)".into(),
            Term::Condition(level) => format!("condition{}", self.data.conditions[level]),
            Term::Repetition => "repetition".into(),
            Term::Scenario(level) => format!("scenario{}", self.data.scenarios[level]),
        };
        Coefficient {
            term,
            estimate: estimate.value,
            se: estimate.se,
            z: estimate.z(),
            p: estimate.p(),
        }
    }

    /// The family is all pairs that were walked, whether or not each has an estimate.
    fn contrast(&self, pair: [usize; 2], estimate: Estimate) -> Contrast {
        let conditions = self.data.conditions.len();
        let tests = conditions * (conditions - 1) / 2;
        let [first, second] = pair.map(|level| self.data.conditions[level].clone());
        let [timeouts_first, timeouts_second] = [&first, &second].map(|name| {
            self.trials
                .iter()
                .filter(|trial| trial.is_timeout() && trial.condition == *name)
                .count()
        });
        let [low, high] = estimate.ratio_interval(1);
        let [wide_low, wide_high] = estimate.ratio_interval(tests);
        let p_equivalence =
            self.measure.margin(&self.data.margins).map(|margin| estimate.equivalence_p(margin));
        Contrast {
            first,
            second,
            log_ratio: estimate.value,
            log_ratio_se: estimate.se,
            ratio: estimate.value.exp(),
            z: estimate.z(),
            p: estimate.p(),
            p_bonferroni: bonferroni(estimate.p(), tests),
            p_tukey: tukey_p(estimate.z(), conditions),
            ratio_ci95_low: low,
            ratio_ci95_high: high,
            ratio_ci95_bonferroni_low: wide_low,
            ratio_ci95_bonferroni_high: wide_high,
            p_equivalence,
            p_equivalence_bonferroni: p_equivalence.map(|p| bonferroni(p, tests)),
            timeouts_first,
            timeouts_second,
        }
    }
}

fn formula(measure: Measure, design: Option<&Design>) -> String {
    let name = |term: &Term| match term {
        Term::Intercept => None,
        Term::Condition(_) => Some("condition"),
        Term::Repetition => Some("repetition"),
        Term::Scenario(_) => Some("scenario"),
    };
    let terms = design.map_or(&[Term::Condition(0), Term::Scenario(0)][..], |design| &design.terms);
    let terms = terms.iter().filter_map(name).dedup().chain(["(1 | participant)"]).join(" + ");
    format!("{} ~ {terms}", measure.column())
}

fn details(fit: &Fit, coefficients: &[Coefficient]) -> Value {
    let parameters = coefficients.len() + 2;
    let is_gamma = fit.family == Family::Gamma;
    let dispersion = match fit.family {
        Family::Gamma => json!({"shape": fit.dispersion, "sigma_squared": 1.0 / fit.dispersion}),
        // JSON has no infinity.
        Family::NegativeBinomial => json!({"theta": fit.dispersion.min(1e15)}),
    };
    let mut details = json!({
        "n_groups": fit.groups,
        "n_parameters": parameters,
        "random_effect": {
            "group": "participant",
            "variance": fit.group_sd.powi(2),
            "sd": fit.group_sd,
        },
        "dispersion": dispersion,
        "log_lik": fit.log_lik,
        "aic": 2.0 * (parameters as f64 - fit.log_lik),
        "hessian_positive_definite": true,
        "boundary": {
            "variance_zero": fit.is_variance_zero(),
            "theta_infinite": fit.is_theta_infinite(),
        },
    });
    // Our parameters reach the boundary itself, so the fit there is the plain model.
    if fit.is_variance_zero() && (is_gamma || fit.is_theta_infinite()) {
        let model = if is_gamma { "gamma GLM" } else { "poisson GLM" };
        details["boundary_limit"] =
            json!({"model": model, "log_lik": fit.log_lik, "coefficients": coefficients});
        if is_gamma {
            details["boundary_limit"]["shape"] = fit.dispersion.into();
        }
    }
    details
}
