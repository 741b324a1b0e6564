//! The results in plain sentences.

use crate::analysis::{Analysis, Contrast, Measure};
use crate::report::words::{counted, interval, listed, number, p_is};

/// More undecided pairs than this are counted, and left to the table.
const MAX_LISTED: usize = 6;

/// Who walked, and how often they arrived.
pub fn overview(analysis: &Analysis) -> String {
    let kind =
        if analysis.simulated == Some(true) { "simulated participant" } else { "participant" };
    let (trials, reached) = (analysis.n_rows, analysis.n_rows - analysis.n_timeouts);
    let timeouts = analysis.descriptives.iter().filter(|summary| summary.n_timeouts > 0);
    let timeouts = listed(timeouts.map(|summary| {
        format!("{} of {} under {}", summary.n_timeouts, summary.n_trials, summary.condition)
    }));
    format!(
        "{} walked {} under {}, and reached the goal in {reached} ({:.1}%).{}",
        counted(analysis.n_participants, kind),
        counted(trials, "trial"),
        counted(analysis.descriptives.len(), "condition"),
        100.0 * reached as f64 / trials as f64,
        if timeouts.is_empty() { timeouts } else { format!(" Time ran out in {timeouts}.") },
    )
}

/// What the model of a measure shows, and what it leaves open.
pub fn findings(analysis: &Analysis, measure: Measure) -> Vec<String> {
    let (model, margin) =
        (&analysis.models[measure], measure.margin(&analysis.equivalence_margins));
    let censored = |pair: &Contrast| {
        let is_needed = measure == Measure::Time && pair.timeouts_first + pair.timeouts_second > 0;
        is_needed.then(|| analysis.completion_time_censored_s.contrast_like(pair))
    };
    let (mut sentences, mut open) = (model.warnings.clone(), Vec::new());
    for pair in model.contrasts() {
        let is_turned = pair.ratio < 1.0;
        let ([larger, smaller], ratio, ends) = oriented(pair, is_turned);
        let is_disputed = censored(pair).is_some_and(|other| {
            other.is_none_or(|other| {
                (other.differs(), other.is_equivalent()) != (pair.differs(), pair.is_equivalent())
                    || (pair.differs() && (other.ratio < 1.0) != is_turned)
            })
        });
        let timeouts = censored(pair)
            .map_or(String::new(), |other| timeouts(pair, other, is_turned, is_disputed));
        let within = margin.filter(|_| pair.is_equivalent());
        if pair.differs() {
            let claim = match measure {
                Measure::Collisions => format!("had {ratio} times as many collisions as"),
                Measure::Time => format!("took {ratio} times as long as"),
                Measure::Deviation => format!("strayed {ratio} times as far as"),
            };
            let small = within
                .map_or(String::new(), |margin| format!(" That is within the margin of {margin}."));
            sentences.push(format!(
                "Walks under {larger} {claim} under {smaller} ({ends}, {}).{small}{timeouts}",
                p_is(pair.p_bonferroni)
            ));
        } else if let Some(margin) = within {
            sentences.push(format!("{larger} and {smaller} were equivalent within a factor of {margin} (ratio {ratio}, {ends}).{timeouts}"));
        } else if timeouts.is_empty() {
            open.push(format!("{larger} against {smaller} (ratio {ratio}, {ends})"));
        } else {
            sentences.push(format!("No difference was shown for {larger} against {smaller} (ratio {ratio}, {ends}).{timeouts}"));
        }
    }
    sentences.extend(
        (model.converged && model.contrasts().is_empty())
            .then(|| "Only one condition has an estimate, so there is no ratio.".into()),
    );
    if !open.is_empty() {
        let pairs =
            if open.len() > MAX_LISTED { counted(open.len(), "pair") } else { listed(open) };
        let caveat = margin.map_or(
            "That is no evidence that they are alike, and the study states no margin to test that."
                .into(),
            |margin| {
                format!(
                    "Nor was equivalence within a factor of {margin}: the data leave this open."
                )
            },
        );
        sentences.push(format!("No difference was shown for {pairs}. {caveat}"));
    }
    let diagnostics = model.fitted.as_ref().and_then(|fitted| fitted.diagnostics.as_ref());
    sentences.extend(diagnostics.filter(|found| found.shows_misfit()).map(|_| {
        "The diagnostics show that this model fits poorly, so weigh its intervals against the rank tests.".into()
    }));
    sentences
}

/// The names, ratio and interval, perhaps of second over first.
fn oriented(pair: &Contrast, is_turned: bool) -> ([&str; 2], String, String) {
    let (low, high) = (pair.ratio_ci95_bonferroni_low, pair.ratio_ci95_bonferroni_high);
    let (names, ratio, ends) = match is_turned {
        true => ([&pair.second, &pair.first], 1.0 / pair.ratio, [1.0 / high, 1.0 / low]),
        false => ([&pair.first, &pair.second], pair.ratio, [low, high]),
    };
    (names.map(String::as_str), number(ratio), interval(ends))
}

fn timeouts(
    pair: &Contrast,
    censored: Option<&Contrast>,
    is_turned: bool,
    is_disputed: bool,
) -> String {
    let counts = [(pair.timeouts_first, &pair.first), (pair.timeouts_second, &pair.second)];
    let counts = counts.into_iter().filter(|(count, _)| *count > 0);
    let counts =
        listed(counts.map(|(count, name)| format!("{} under {name}", counted(count, "timeout"))));
    let Some(censored) = censored else {
        return format!(
            " That leaves out {counts}, and the censored model has no estimate for it: do not rely on it."
        );
    };
    let (_, ratio, ends) = oriented(censored, is_turned);
    let verdict = if is_disputed {
        format!(", {}, which changes the conclusion", p_is(censored.p_bonferroni))
    } else {
        String::new()
    };
    format!(
        " That leaves out {counts}; with timeouts as censored the ratio is {ratio} ({ends}){verdict}."
    )
}
