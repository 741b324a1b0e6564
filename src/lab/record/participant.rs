//! Participant ids, which name folders and fill spreadsheet cells.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

const MAX_CHARS: usize = 48;

/// An id that is safe as a folder's name on every system, and never a formula.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ParticipantId(String);

impl ParticipantId {
    /// The id as typed.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether two ids differ at most in letter case and leading zeros, as P01, p01 and P1 do.
    pub fn is_same_person(&self, other: &Self) -> bool {
        plain_spelling(&self.0) == plain_spelling(&other.0)
    }
}

/// An id in lower case, without the zeros that lead its numbers.
pub fn plain_spelling(id: &str) -> String {
    let letters = Vec::from_iter(id.to_lowercase().chars());
    let mut plain = String::new();
    for run in letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let zeros = run.iter().take_while(|&&letter| letter == '0').count();
        plain.extend(&run[zeros.min(run.len() - 1)..]);
    }
    plain
}

/// Text that cannot be a participant's id.
#[derive(Debug, thiserror::Error)]
#[error(
    "{0:?} cannot be a participant's id; use up to {MAX_CHARS} letters, digits, spaces, _ and -, \
     and begin with a letter or digit, as in P07"
)]
pub struct UnusableId(String);

impl FromStr for ParticipantId {
    type Err = UnusableId;

    fn from_str(text: &str) -> Result<Self, UnusableId> {
        let id = text.trim();
        let is_plain = id.starts_with(char::is_alphanumeric)
            && id.chars().all(|letter| letter.is_alphanumeric() || " _-".contains(letter))
            && id.chars().count() <= MAX_CHARS;
        if !is_plain {
            return Err(UnusableId(text.into()));
        }
        Ok(Self(id.into()))
    }
}

impl TryFrom<String> for ParticipantId {
    type Error = UnusableId;

    fn try_from(text: String) -> Result<Self, UnusableId> {
        text.parse()
    }
}

impl fmt::Display for ParticipantId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_case_and_leading_zeros_make_no_difference() {
        assert_eq!(["P01", "p1", "P001"].map(plain_spelling), ["p1"; 3]);
        assert_eq!(["P10", "007", "000", "É-02b"].map(plain_spelling), ["p10", "7", "0", "é-2b"]);
    }

    #[test]
    fn paths_and_formulas_are_refused_and_accents_are_not() {
        for id in ["../x", "/x", "a/b", "a\\b", "=1+1", "-1", "@a", "", "trials.csv", "a\nb"] {
            assert!(id.parse::<ParticipantId>().is_err(), "{id}");
        }
        assert_eq!(" Pé 07 ".parse::<ParticipantId>().unwrap().as_str(), "Pé 07");
    }
}
