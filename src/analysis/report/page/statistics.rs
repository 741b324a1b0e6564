//! The paragraphs on statistics. Each sentence is there only if these data were treated so.

use itertools::Itertools;

use crate::analysis::report::words::listed;
use crate::analysis::stats::compare::{FEW_COUNTS, WORKING_THETA};
use crate::analysis::{Analysis, Dataset, Finding, LEAST_DEVIATION_M, Measure, Model};

/// How the findings were reached.
pub(super) fn of_findings(data: &Dataset, analysis: &Analysis) -> String {
    if analysis.findings.is_empty() {
        return "The data did not allow a comparison of conditions.".into();
    }
    let measures_where = |holds: fn(&Finding) -> bool| {
        let findings = analysis.findings.iter().filter(|finding| holds(finding));
        findings.map(|finding| finding.measure).dedup().collect_vec()
    };
    let compared = measures_where(|_| true);
    let mut sentences = vec![format!(
        "Conditions were compared in {} through each participant's mean under each condition (phosnav {}).",
        nouns(&compared),
        env!("CARGO_PKG_VERSION")
    )];
    sentences.extend(allowance(data));
    if compared.contains(&Measure::Time) && analysis.n_timeouts > 0 {
        sentences.push("A timeout counted as the time limit.".into());
    }
    let mut deviations_m = data.trials.iter().filter_map(|trial| trial.path_deviation_mean_m);
    if compared.contains(&Measure::Deviation) && deviations_m.any(|m| m < LEAST_DEVIATION_M) {
        sentences
            .push(format!("A path deviation under {LEAST_DEVIATION_M} m counted as that much."));
    }
    if analysis.missing_values.iter().any(|missing| compared.contains(&missing.measure)) {
        sentences.push("A trial that lacked a measure was left out of that measure alone.".into());
    }
    let paired = measures_where(|finding| finding.paired);
    if !paired.is_empty() {
        sentences.push(format!(
            "Pairs of conditions had paired t tests, over the participants who walked both, of {}.",
            scales(&paired, &format!("log(mean + {WORKING_THETA}) for collisions"))
        ));
    }
    if paired.contains(&Measure::Collisions) {
        sentences.push("That test of collisions was extended to unequal exposures and to other ratios through the negative binomial score, and the ratio reported is the one at which the mean contrast is zero.".into());
    }
    let apart = measures_where(|finding| !finding.paired);
    if !apart.is_empty() {
        sentences.push(format!(
            "Conditions that different participants walked had Welch's t tests of {}.",
            scales(&apart, "the means for collisions")
        ));
    }
    if !measures_where(|finding| finding.few_collisions).is_empty() {
        sentences.push(format!(
            "Where a condition had under {FEW_COUNTS} collisions in all, the larger p-value of the t test and a Poisson score test was taken."
        ));
    }
    sentences.push("The p-values were adjusted by Holm's method within each measure, at the 5% level. Each interval holds the ratios that its test does not reject at the level of its step in that method.".into());
    let margins = measures_where(|finding| finding.p_equivalence_adjusted.is_some());
    let margins = listed(margins.into_iter().filter_map(|measure| {
        Some(format!("{} for {}", measure.margin(&data.margins)?, measure.noun()))
    }));
    if !margins.is_empty() {
        sentences.push(format!(
            "Equivalence was tested by two one-sided tests, adjusted likewise, against a factor of {margins}."
        ));
    }
    let uncompared = Measure::ALL.into_iter().filter(|measure| !compared.contains(measure));
    let uncompared = nouns(&uncompared.collect_vec());
    if !uncompared.is_empty() {
        sentences.push(format!("The data did not allow a comparison of {uncompared}."));
    }
    sentences.join(" ")
}

fn nouns(measures: &[Measure]) -> String {
    listed(measures.iter().map(|measure| measure.noun()))
}

/// What the t tests of these measures were made on.
fn scales(measures: &[Measure], of_collisions: &str) -> String {
    let (counts, amounts): (Vec<_>, Vec<_>) =
        measures.iter().partition(|&&measure| measure == Measure::Collisions);
    let amounts =
        (!amounts.is_empty()).then(|| format!("the log of the mean for {}", nouns(&amounts)));
    counts.iter().map(|_| of_collisions.to_owned()).chain(amounts).join(", and of ")
}

fn allowance(data: &Dataset) -> Option<String> {
    let has_repetitions = !data.trials.iter().map(|trial| trial.repetition).all_equal();
    let terms = [(data.scenarios.len() > 1, "the scenario"), (has_repetitions, "the repetition")];
    let terms = listed(terms.into_iter().filter(|(varies, _)| *varies).map(|(_, term)| term));
    (!terms.is_empty()).then(|| {
        format!(
            "The means were corrected for {terms} by a log-linear regression, and the errors and degrees of freedom allow for that."
        )
    })
}

/// Which of the paper's models and rank tests were made as well.
pub(super) fn of_papers_methods(data: &Dataset, analysis: &Analysis) -> String {
    let mut sentences = papers_models(analysis);
    let measures_where = |holds: &dyn Fn(Measure) -> bool| {
        nouns(&Measure::ALL.into_iter().filter(|&measure| holds(measure)).collect_vec())
    };
    let friedman = measures_where(&|measure| analysis.rank_tests[measure].friedman.is_some());
    let wilcoxon = measures_where(&|measure| !analysis.rank_tests[measure].wilcoxon.is_empty());
    if !wilcoxon.is_empty() {
        let friedman = match friedman.as_str() {
            "" => String::new(),
            same if same == wilcoxon => ", and by Friedman's test".into(),
            some => format!(", and in {some} by Friedman's test"),
        };
        sentences.push(format!(
            "In repetition {}, {} were also compared in {wilcoxon} by Wilcoxon's signed-rank tests with Holm's adjustment{friedman}.",
            data.repetitions()[1],
            listed(&data.compared),
        ));
    }
    let learning = measures_where(&|measure| !analysis.repetition_tests[measure].is_empty());
    if !learning.is_empty() {
        sentences.push(format!(
            "The first and last repetitions were compared in {learning} by Wilcoxon's signed-rank tests."
        ));
    }
    sentences.join(" ")
}

fn papers_models(analysis: &Analysis) -> Vec<String> {
    let has_timeouts = analysis.n_timeouts > 0;
    let mut fitted = Vec::new();
    for measure in Measure::ALL {
        let is_partial = measure == Measure::Time && has_timeouts;
        let trials = if is_partial { " in completed trials" } else { "" };
        fitted.extend(described(&analysis.models[measure], trials));
    }
    if has_timeouts {
        fitted.extend(described(
            &analysis.completion_time_censored_s,
            " with timeouts as right-censored",
        ));
    }
    if fitted.is_empty() {
        return Vec::new();
    }
    let mut sentences = vec![
        format!(
            "For comparison with Abdellatif et al., the paper's mixed models were fitted with a log link, by maximum likelihood with Laplace's approximation: {}.",
            fitted.join("; ")
        ),
        "Their Wald tests, adjusted by Bonferroni's method, are too ready to find differences, and no finding rests on them.".into(),
    ];
    if let Some(last) = &analysis.last_repetition {
        let again = Measure::ALL.into_iter().filter(|&measure| last.models[measure].converged);
        let again = nouns(&again.collect_vec());
        if !again.is_empty() {
            sentences.push(format!(
                "For {again}, repetition {} was also fitted alone.",
                last.repetition
            ));
        }
    }
    sentences
}

/// The family, formula and `trials` of a model that has a fit.
fn described(model: &Model, trials: &str) -> Option<String> {
    let fit = &model.fitted.as_ref()?.fit;
    let family = match model.family {
        "gamma" => "Gamma",
        _ if fit.is_theta_infinite() => "Poisson, since theta came out infinite,",
        _ => "negative binomial",
    };
    let boundary = if fit.is_variance_zero() {
        ", where the participants' variance came out as zero"
    } else {
        ""
    };
    Some(format!("{family} for {}{trials}{boundary}", model.formula))
}
