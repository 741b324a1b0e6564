//! Who took part.

use itertools::Itertools;

use crate::analysis::report::words::{listed, number, participants, were};
use crate::analysis::stats::Description;
use crate::analysis::{Dataset, summaries};
use crate::lab::record::Walker;
use crate::lab::study::{Person, Records, Status};

pub(super) fn of_walks(data: &Dataset) -> String {
    let everyone = data.records.iter().flat_map(|records| &records.people).collect_vec();
    let (counting, others): (Vec<&Person>, _) =
        everyone.iter().partition(|person| data.participants.contains(&person.id));
    let is_simulated = data.simulated == Some(true);
    let who = participants(data.participants.len(), is_simulated);
    let mut sentences = vec![format!("The data are from {who}{}.", details(&counting))];
    sentences.extend(attrition(&counting, &others));
    if is_simulated {
        sentences
            .extend(data.walks.iter().filter_map(|walk| program(walk.manifest.walker)).unique());
        sentences.push("Their results are no evidence about people.".into());
    }
    sentences.join(" ")
}

pub(super) fn without_walks(records: &Records) -> String {
    let (counting, others) = split(records);
    let who = participants(counting.len(), records.is_simulated);
    let mut sentences = vec![format!("The data are from {who}{}.", details(&counting))];
    sentences.extend(attrition(&counting, &others));
    sentences.join(" ")
}

/// The first sentence of a report without walks.
pub fn who_took_part(records: &Records) -> String {
    format!("{} took part.", participants(split(records).0.len(), records.is_simulated))
}

/// Those whose answers count, and the others.
fn split(records: &Records) -> (Vec<&Person>, Vec<&Person>) {
    let counts = |person: &&Person| {
        person.status != Status::Excluded && summaries::counts(records, &person.id)
    };
    records.people.iter().partition(counts)
}

/// Sex and age in brackets, as far as they were asked.
fn details(people: &[&Person]) -> String {
    let sexes = people.iter().filter_map(|person| person.sex.as_deref()).counts();
    let sex = |(sex, count)| match sex {
        "not given" => format!("{count} who did not give their sex"),
        _ => format!("{count} {sex}"),
    };
    let mut details = vec![listed(sexes.into_iter().sorted().map(sex))];
    if let Some(age) = Description::of(people.iter().filter_map(|person| person.age)) {
        details.push(match age.sd.filter(|_| age.min < age.max) {
            Some(sd) => format!(
                "aged {} to {} years, mean {}, SD {}",
                age.min,
                age.max,
                number(age.mean),
                number(sd)
            ),
            None => format!("aged {} years", age.min),
        });
    }
    details.retain(|detail| !detail.is_empty());
    if details.is_empty() { String::new() } else { format!(" ({})", details.join("; ")) }
}

fn program(walker: Walker) -> Option<String> {
    let sentence = match walker {
        Walker::Human => return None,
        Walker::Route => {
            "Walks were made by a program that followed the optimal path, whatever it saw."
        }
        Walker::Percept => "Walks were made by a program that steered by what its window showed.",
        Walker::Learned => {
            "Walks were made by a program whose network had practised each condition, and that \
             steered by what its window showed."
        }
        Walker::Agent => "Walks were made by the researchers' own program, through Python.",
    };
    Some(sentence.into())
}

/// What became of those who did not finish, and of those who do not count.
fn attrition(counting: &[&Person], others: &[&Person]) -> Vec<String> {
    let mut sentences = Vec::new();
    let with = |status| counting.iter().filter(|person| person.status == status).count();
    let unfinished =
        [(with(Status::Withdrawn), "withdrew"), (with(Status::InProgress), "had not finished")];
    let unfinished = unfinished.iter().filter(|(count, _)| *count > 0);
    let unfinished = listed(unfinished.map(|(count, verb)| format!("{count} {verb}")));
    if !unfinished.is_empty() {
        sentences.push(format!("Of these, {unfinished}; their trials up to then were kept."));
    }
    let fate = |person: &&Person| match person.status {
        Status::Excluded => "ruled out at consent or screening",
        _ if person.replaced_by.is_some() => "replaced",
        _ => "enrolled but finished no trial",
    };
    let fates = others.iter().counts_by(fate).into_iter().sorted();
    let fates = listed(fates.map(|(fate, count)| format!("{count} {} {fate}", were(count))));
    if !fates.is_empty() {
        sentences.push(format!("Another {fates}."));
    }
    sentences
}
