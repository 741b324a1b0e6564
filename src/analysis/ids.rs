//! Participant ids that are spelt in several ways, such as P01, p01 and P1, or 007 and 7.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;

use super::Trial;
use crate::lab::record::plain_spelling;

/// Spellings that may be one person or two.
#[derive(Debug, thiserror::Error)]
#[error(
    "the ids {spellings} differ only in letter case or leading zeros, but {doubt}, so it is not \
     known who is who; give one person one id, and different people clearly different ones"
)]
pub(super) struct AmbiguousIds {
    spellings: String,
    doubt: Doubt,
}

/// Why several spellings may be several people.
#[derive(Debug, thiserror::Error)]
enum Doubt {
    #[error("{} each have a folder", .0.join(" and "))]
    Folders(Vec<String>),
    #[error("each has a trial {0}")]
    SharedTrial(u32),
}

/// Gives each participant one spelling, and returns a note on each id that had several. `recorded`
/// holds the ids that have a visit or trials of their own in the folder.
pub(super) fn unify(
    rows: &mut [Trial],
    recorded: &BTreeSet<String>,
) -> Result<Vec<String>, AmbiguousIds> {
    let recorded = recorded.iter().into_group_map_by(|id| plain_spelling(id));
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for row in rows.iter() {
        alike.entry(plain_spelling(&row.participant)).or_default().push(row);
    }
    let mut notes = Vec::new();
    let mut chosen = HashMap::new();
    for (plain, rows) in alike {
        let known = recorded.get(&plain).map_or(&[][..], Vec::as_slice);
        let written = rows.iter().map(|row| &row.participant).unique().collect_vec();
        let spellings = known.iter().chain(&written).copied().unique().collect_vec();
        if spellings.len() == 1 {
            continue;
        }
        let all = spellings.iter().sorted().join(" and ");
        if known.len() > 1 && spellings.len() == known.len() {
            notes.push(format!(
                "{all} count as different participants, since each has a folder of their own. If \
                 they are one person, give them one id and distinct trial and repetition numbers \
                 in a copy of trials.csv, and analyse that."
            ));
            continue;
        }
        let doubt = if known.len() > 1 {
            Some(Doubt::Folders(known.iter().map(ToString::to_string).collect()))
        } else {
            shared_trial(&rows).map(Doubt::SharedTrial)
        };
        if let Some(doubt) = doubt {
            return Err(AmbiguousIds { spellings: all, doubt });
        }
        // A spreadsheet strips zeros and never adds them, so the longest spelling is the original.
        let uses = |id: &String| rows.iter().filter(|row| row.participant == *id).count();
        let longest = written.iter().max_by_key(|id| (id.len(), uses(id)));
        let id = known.first().or(longest).map_or(plain.clone(), |id| (*id).clone());
        notes.push(format!("{all} count as one participant, {id}."));
        chosen.insert(plain, id);
    }
    for row in rows {
        if let Some(id) = chosen.get(&plain_spelling(&row.participant)) {
            row.participant.clone_from(id);
        }
    }
    Ok(notes)
}

/// The number of a trial that is there under two spellings.
fn shared_trial(rows: &[&Trial]) -> Option<u32> {
    let attempt = |row: &Trial| (row.trial, row.attempt.unwrap_or(1), row.practice, row.simulated);
    let distinct = rows.iter().unique_by(|row| (&row.participant, attempt(row)));
    distinct.duplicates_by(|row| attempt(row)).next().map(|row| row.trial)
}
