//! A scenario with its selection and its history.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use super::Edit;
use crate::world::scenario::{Item, Scenario};

/// Older steps are forgotten.
const MAX_STEPS: usize = 1000;

#[derive(Debug, Clone)]
struct State {
    scenario: Arc<Scenario>,
    selection: Vec<Item>,
}

/// What is being edited. All changes between two calls of [`Self::end_step`] undo as one.
#[derive(Debug, Clone)]
pub struct Document {
    now: State,
    /// The state before the step that is under way.
    before_step: Option<State>,
    undone: Vec<State>,
    done: VecDeque<State>,
}

impl Document {
    /// A document without a history.
    pub fn new(scenario: Arc<Scenario>) -> Self {
        Self {
            now: State { scenario, selection: Vec::new() },
            before_step: None,
            undone: Vec::new(),
            done: VecDeque::new(),
        }
    }

    /// The scenario. Each change gives a new pointer.
    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.now.scenario
    }

    /// The selected items, in order.
    pub fn selection(&self) -> &[Item] {
        &self.now.selection
    }

    /// Selects these items alone.
    pub fn select(&mut self, items: impl IntoIterator<Item = Item>) {
        self.now.selection = BTreeSet::from_iter(items).into_iter().collect();
    }

    /// Selects an item alone, or with `is_adding` puts it into the selection or takes it out.
    pub fn click(&mut self, item: Item, is_adding: bool) {
        let mut items = if is_adding { self.now.selection.clone() } else { Vec::new() };
        if items.contains(&item) {
            items.retain(|&other| other != item);
        } else {
            items.push(item);
        }
        self.select(items);
    }

    /// Makes an edit.
    pub fn edit(&mut self, edit: &Edit) {
        self.change(|scenario, selection| edit.apply(scenario, selection));
    }

    /// Makes an edit in place of the step so far, so that a drag gathers no rounding.
    pub fn edit_instead(&mut self, edit: &Edit) {
        let shown = self.now.clone();
        self.now = self.before_step.clone().unwrap_or_else(|| shown.clone());
        self.edit(edit);
        if self.now.scenario == shown.scenario {
            self.now = shown;
        }
    }

    /// Makes any change. The selection must stay within the scenario.
    pub fn change(&mut self, change: impl FnOnce(&mut Scenario, &mut Vec<Item>)) {
        self.before_step.get_or_insert_with(|| self.now.clone());
        change(Arc::make_mut(&mut self.now.scenario), &mut self.now.selection);
    }

    /// Replaces the whole scenario, as one step.
    pub fn replace(&mut self, scenario: Scenario) {
        self.end_step();
        self.change(|old, selection| {
            *old = scenario;
            selection.clear();
        });
        self.end_step();
    }

    /// Ends the step under way. One that changed nothing leaves no trace.
    pub fn end_step(&mut self) {
        if let Some(before) = self.before_step.take()
            && before.scenario != self.now.scenario
        {
            self.undone.clear();
            self.done.push_back(before);
            self.done.drain(..self.done.len().saturating_sub(MAX_STEPS));
        }
    }

    /// Takes back a step, and says whether there was one.
    pub fn undo(&mut self) -> bool {
        self.end_step();
        let Some(earlier) = self.done.pop_back() else { return false };
        self.undone.push(std::mem::replace(&mut self.now, earlier));
        true
    }

    /// Takes the last undone step again, and says whether there was one.
    pub fn redo(&mut self) -> bool {
        self.end_step();
        let Some(later) = self.undone.pop() else { return false };
        self.done.push_back(std::mem::replace(&mut self.now, later));
        true
    }

    /// Changes the present and all of history alike.
    pub(super) fn rewrite_all(&mut self, rewrite: impl Fn(&mut Scenario)) {
        self.end_step();
        for state in self.done.iter_mut().chain(&mut self.undone).chain([&mut self.now]) {
            rewrite(Arc::make_mut(&mut state.scenario));
        }
    }
}
