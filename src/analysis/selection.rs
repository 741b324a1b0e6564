//! Which trials count, and why the others do not.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;
use serde::Serialize;

use super::Trial;
use crate::lab::study::Person;

/// A trial that is left out.
#[derive(Debug, Clone, Serialize)]
pub struct Exclusion {
    /// Whose.
    pub participant: String,
    /// Its number.
    pub trial: u32,
    /// Which attempt at it.
    pub attempt: Option<u32>,
    /// Its condition.
    pub condition: String,
    /// Why.
    pub reason: String,
}

/// Gives names that differ only in letter case one spelling: a known one, or else the first.
pub(super) fn unify_names<'a>(names: impl Iterator<Item = &'a mut String>, known: &[&str]) {
    let mut spellings: HashMap<_, _> =
        known.iter().rev().map(|&name| (name.to_lowercase(), name.to_owned())).collect();
    for name in names.filter(|name| !known.contains(&name.as_str())) {
        *name = spellings.entry(name.to_lowercase()).or_insert_with(|| name.clone()).clone();
    }
}

/// Splits the rows into those that count and the rest. The error names what cannot be explained.
pub(super) fn select(
    rows: Vec<Trial>,
    people: &[Person],
) -> Result<(Vec<Trial>, Vec<Exclusion>), String> {
    let counts_alone = |row: &&Trial| !row.practice && row.outcome.is_finished();
    let mut finished = rows.iter().filter(counts_alone);
    let has_people = finished.clone().any(|row| row.simulated == Some(false));
    if finished.clone().any(|row| row.simulated.is_some())
        && let Some(row) = finished.find(|row| row.simulated.is_none())
    {
        return Err(format!(
            "{} leaves simulated empty, though other trials have it; write true or false",
            row.title()
        ));
    }
    let key = |row: &Trial| {
        (row.participant.clone(), row.trial, row.practice, row.simulated == Some(true))
    };
    let last_attempts =
        rows.iter().map(|row| (key(row), row.attempt.unwrap_or(1))).into_grouping_map().max();
    let replacements: HashMap<_, _> = people
        .iter()
        .filter_map(|person| Some((&person.id, person.replaced_by.as_ref()?)))
        .collect();
    let reason = |row: &Trial| match last_attempts[&key(row)] {
        _ if row.practice => Some("practice".into()),
        _ if has_people && row.simulated == Some(true) => {
            Some("simulated, and never pooled with people".into())
        }
        last if row.attempt.unwrap_or(1) < last => {
            Some(format!("an earlier attempt; attempt {last} is the last"))
        }
        _ if !row.outcome.is_finished() => Some(row.outcome.name().into()),
        _ => replacements
            .get(&row.participant)
            .map(|other| format!("the participant was replaced by {other}")),
    };
    let (mut kept, mut excluded) = (Vec::new(), Vec::new());
    for row in rows {
        match reason(&row) {
            None => kept.push(row),
            Some(reason) => {
                let Trial { participant, trial, attempt, condition, .. } = row;
                excluded.push(Exclusion { participant, trial, attempt, condition, reason });
            }
        }
    }
    if kept.is_empty() {
        let reasons = excluded.iter().map(|row| &row.reason).unique().join("; ");
        let detail =
            if reasons.is_empty() { reasons } else { format!("; all are left out ({reasons})") };
        return Err(format!("has no trial to analyse{detail}"));
    }
    require_no_duplicates(&kept)?;
    require_one_version(
        "condition",
        kept.iter().map(|row| (&row.condition, &row.condition_hash, row)),
    )?;
    require_one_version(
        "scenario",
        kept.iter().map(|row| (&row.scenario, &row.scenario_hash, row)),
    )?;
    Ok((kept, excluded))
}

fn require_no_duplicates(trials: &[Trial]) -> Result<(), String> {
    if let Some(twin) = trials.iter().duplicates_by(|row| (&row.participant, row.trial)).next() {
        return Err(format!(
            "{} is there twice; remove one row, or number them in a column attempt",
            twin.title()
        ));
    }
    let mut cells = BTreeMap::<_, Vec<_>>::new();
    trials.iter().for_each(|row| {
        cells.entry((&row.participant, &row.condition, row.repetition)).or_default().push(row)
    });
    // A design may walk each condition on several scenarios in each repetition, but then as a rule.
    let is_crossed = 2 * cells.values().filter(|rows| rows.len() > 1).count() > cells.len();
    let mut pairs = cells.values().flat_map(|rows| rows.iter().array_combinations());
    pairs.find(|[a, b]| !is_crossed || a.scenario == b.scenario).map_or(Ok(()), |[a, b]| {
        Err(format!(
            "{} has {}, repetition {} twice, as trials {} and {}; remove one row, or give both one \
             trial number and tell them apart in a column attempt",
            a.participant, a.condition, a.repetition, a.trial, b.trial
        ))
    })
}

fn require_one_version<'a>(
    noun: &str,
    rows: impl Iterator<Item = (&'a String, &'a Option<String>, &'a Trial)>,
) -> Result<(), String> {
    let mut firsts = HashMap::new();
    for (name, hash, row) in rows.filter(|(_, hash, _)| hash.is_some()) {
        let &mut (first_hash, first) = firsts.entry(name).or_insert((hash, row));
        if first_hash != hash {
            return Err(format!(
                "the {noun} {name:?} was not the same in {} as in {} ({noun}_hash differs); in a \
                 copy of trials.csv, give each version its own name or remove one, and analyse that",
                first.title(),
                row.title()
            ));
        }
    }
    Ok(())
}
