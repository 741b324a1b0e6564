//! The fixed effects of a model of trials, in R's treatment coding.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};

/// A trial's place in the design.
#[derive(Debug, Clone, Copy)]
pub struct Cell {
    /// The condition's number. The lowest that occurs is the reference.
    pub condition: usize,
    /// The scenario's number. The lowest that occurs is the reference.
    pub scenario: usize,
    /// The repetition, whose effect is a slope.
    pub repetition: u32,
}

/// One column of the design.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    /// The reference condition in the reference scenario, at repetition 0.
    Intercept,
    /// This condition against the reference.
    Condition(usize),
    /// One more repetition.
    Repetition,
    /// This scenario against the reference.
    Scenario(usize),
}

impl Term {
    fn value(self, cell: &Cell) -> f64 {
        match self {
            Self::Intercept => 1.0,
            Self::Condition(level) => f64::from(cell.condition == level),
            Self::Repetition => cell.repetition.into(),
            Self::Scenario(level) => f64::from(cell.scenario == level),
        }
    }
}

/// A design of full rank.
#[derive(Debug, Clone)]
pub struct Design {
    /// What each column is.
    pub terms: Vec<Term>,
    /// A row for each trial.
    pub matrix: DMatrix<f64>,
}

impl Design {
    /// Leaves out the repetition or a scenario where it adds nothing to the others. There is no
    /// design if the effect of a condition cannot be told from theirs.
    pub fn new(cells: &[Cell], has_repetition: bool) -> Option<Self> {
        let beyond_first =
            |level: fn(&Cell) -> usize| cells.iter().map(level).sorted().dedup().skip(1);
        let candidates = [Term::Intercept]
            .into_iter()
            .chain(has_repetition.then_some(Term::Repetition))
            .chain(beyond_first(|cell| cell.scenario).map(Term::Scenario))
            .chain(beyond_first(|cell| cell.condition).map(Term::Condition));
        let mut terms = Vec::new();
        let mut basis = Vec::<DVector<f64>>::new();
        for term in candidates {
            let column = DVector::from_fn(cells.len(), |row, _| term.value(&cells[row]));
            let rest = basis.iter().fold(column, |rest, unit| &rest - unit * unit.dot(&rest));
            match rest.try_normalize(1e-6) {
                Some(unit) => {
                    terms.push(term);
                    basis.push(unit);
                }
                None if matches!(term, Term::Condition(_)) => return None,
                None => {}
            }
        }
        terms.sort();
        let matrix =
            DMatrix::from_fn(cells.len(), terms.len(), |row, at| terms[at].value(&cells[row]));
        Some(Self { terms, matrix })
    }

    /// The weights that give the log of the first condition's mean over the second's.
    pub fn contrast(&self, first: usize, second: usize) -> DVector<f64> {
        let is = |term, level| f64::from(term == Term::Condition(level));
        let weights = self.terms.iter().map(|&term| is(term, first) - is(term, second));
        DVector::from_iterator(self.terms.len(), weights)
    }

    /// The weights that give a condition's log mean, at the average of the other terms.
    pub fn at_condition(&self, condition: usize) -> DVector<f64> {
        DVector::from_fn(self.terms.len(), |at, _| match self.terms[at] {
            Term::Condition(level) => f64::from(level == condition),
            _ => self.matrix.column(at).mean(),
        })
    }
}
