//! The report's section on the recognition trials.

use itertools::Itertools;
use maud::{Markup, html};

use crate::analysis::report::words::optional;
use crate::analysis::{NO_ANSWER, RecognitionSummary};

pub(super) fn section(summaries: &[RecognitionSummary]) -> Markup {
    html! {
        @if !summaries.is_empty() {
            h2 { "Recognition" }
            table {
                caption {
                    "Accuracy is the mean over participants, with a 95% t interval; no answer counts as wrong. "
                    "The time is the median of the right answers, and confidence the mean, from 1 to 5. Replaced participants are left out."
                }
                thead { tr {
                    th.text { "Condition" }
                    @for title in ["Participants", "Correct", "Incorrect", "No answer", "Accuracy", "Time (s)", "Confidence"] { th { (title) } }
                } }
                tbody { @for summary in summaries { tr {
                    td.text { (summary.condition) }
                    @for count in [summary.n_participants, summary.n_correct, summary.n_incorrect, summary.n_no_answer] { td { (count) } }
                    td { (summary.accuracy_text()) }
                    td { (optional(summary.response_time_s.as_ref().map(|times| times.median))) }
                    td { (optional(summary.confidence.as_ref().map(|scores| scores.mean))) }
                } } }
            }
            @for summary in summaries { (confusions(summary)) }
        }
    }
}

fn confusions(summary: &RecognitionSummary) -> Markup {
    let given = summary
        .confusions
        .values()
        .flat_map(|row| row.keys())
        .sorted_by_key(|answer| (*answer == NO_ANSWER, *answer));
    let answers = summary.confusions.keys().chain(given).unique().collect_vec();
    html! {
        div style="overflow-x: auto" { table {
            caption { "Confusions under " (summary.condition) ". A row is what was shown, and a column what was answered." }
            thead { tr { th {} @for answer in &answers { th { (answer) } } th { "Recall" } } }
            tbody { @for (truth, counts) in &summary.confusions { tr {
                @let share = |answer| counts.get(answer).map_or(0.0, |&count| count as f64 / counts.values().sum::<usize>() as f64);
                td.text { (truth) }
                @for &answer in &answers {
                    td style=(format!("background: rgba(31, 95, 209, {:.2})", 0.5 * share(answer))) { (counts.get(answer).unwrap_or(&0)) }
                }
                td { (format!("{:.0}%", 100.0 * share(truth))) }
            } } }
        } }
    }
}
