//! Comparing answers however they were typed.

/// The last of the choices, for a participant who has recognised nothing.
pub(super) const NO_IDEA: &str = "don't know";

/// An answer without capitals, punctuation or a leading article.
pub(super) fn plain(answer: &str) -> String {
    let lower = answer.to_lowercase().replace(['\'', '’'], "");
    let is_gap = |letter: char| letter.is_whitespace() || "_-.,;:!?\"".contains(letter);
    let words: Vec<_> = lower.split(is_gap).filter(|word| !word.is_empty()).collect();
    match words[..] {
        ["a" | "an" | "the", _, ..] => words[1..].join(" "),
        _ => words.join(" "),
    }
}

/// Whether an answer names no object. The researcher types "none" for a participant who cannot.
pub(super) fn is_no_answer(answer: &str) -> bool {
    ["", "none", NO_IDEA].map(plain).contains(&plain(answer))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_counts_however_it_is_typed() {
        assert_eq!(plain(" The Bus-Station."), "bus station");
        assert_eq!(plain("bus_station"), "bus station");
        assert_eq!(plain("A"), "a");
        assert!(is_no_answer("Don’t know"));
        assert!(!is_no_answer("car"));
    }
}
