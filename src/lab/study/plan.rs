//! Who walks what, in which order.
//!
//! Orders come from a Williams design, in which each condition stands equally often in each place
//! and after each other. A participant takes the layouts in rotation, so that none comes twice in a
//! row; where each one's rotation starts is chosen to balance the layouts over the conditions.

use rand::RngExt;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::Study;
use crate::frame::seed::{self, Rng};

/// Longer schedules are refused.
pub const MAX_PARTICIPANTS: u32 = 1000;
/// Enough for the search to find the perfect balance of small designs.
const RESTARTS: usize = 40;

/// One trial of a participant's schedule. Files are named as the study names them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlannedTrial {
    /// Its number, from 1, with the practice walks.
    pub trial: u32,
    /// The condition.
    pub condition: String,
    /// The scenario.
    pub scenario: String,
    /// Counts the trials under this condition, from 1. Practice has its own count.
    pub repetition: u32,
    /// Whether it is practice.
    pub practice: bool,
}

impl Study {
    /// How many participants make a balanced set of orders.
    pub fn orders(&self) -> usize {
        if self.has_walks() { williams(self.conditions.len()).len() } else { 1 }
    }

    /// The schedule of each slot, from the first on. No slot depends on how many follow it.
    pub fn schedules(&self) -> impl Iterator<Item = Vec<PlannedTrial>> {
        let mut tally = Tally::new(self);
        (0..).flat_map(move |set| {
            if !self.has_walks() {
                return vec![Vec::new()];
            }
            let mut rng = seed::rng(self.seed, "plan", set);
            let mut orders = williams(self.conditions.len());
            orders.shuffle(&mut rng);
            let after_baseline = |order: &Vec<usize>| {
                (0..self.baseline.len())
                    .chain(order.iter().map(|index| index + self.baseline.len()))
                    .collect()
            };
            let orders: Vec<Vec<usize>> = orders.iter().map(after_baseline).collect();
            let starts = tally.add_balanced(&orders, &mut rng);
            orders
                .into_iter()
                .zip(starts)
                .map(|(order, start)| self.schedule(&order, start))
                .collect()
        })
    }

    fn schedule(&self, order: &[usize], first_layout: usize) -> Vec<PlannedTrial> {
        let names: Vec<_> = self.baseline.iter().chain(&self.conditions).collect();
        let practice = self.practice.iter().enumerate().map(|(index, walk)| {
            let repetition = self.practice[..=index]
                .iter()
                .filter(|other| other.condition == walk.condition)
                .count();
            (&walk.condition, &walk.scenario, repetition as u32, true)
        });
        let blocks = order.iter().flat_map(|&condition| {
            (1..=self.repetitions).map(move |repetition| (condition, repetition))
        });
        let layouts = self.scenarios.iter().cycle().skip(first_layout);
        let trials = blocks.zip(layouts).map(|((condition, repetition), scenario)| {
            (names[condition], scenario, repetition, false)
        });
        let planned = |(trial, (condition, scenario, repetition, practice)): (
            u32,
            (&String, &String, u32, bool),
        )| PlannedTrial {
            trial,
            condition: condition.clone(),
            scenario: scenario.clone(),
            repetition,
            practice,
        };
        (1..).zip(practice.chain(trials)).map(planned).collect()
    }
}

/// The rows 0, 1, n-1, 2, n-2, ... and their shifts; for an odd count, their reverses too.
fn williams(count: usize) -> Vec<Vec<usize>> {
    let first = |place: usize| if place % 2 == 1 { place.div_ceil(2) } else { count - place / 2 };
    let mut rows: Vec<Vec<_>> = (0..count)
        .map(|shift| (0..count).map(|place| (first(place) + shift) % count).collect())
        .collect();
    if count % 2 == 1 && count > 1 {
        rows.extend(rows.clone().into_iter().map(|row| row.into_iter().rev().collect()));
    }
    rows
}

/// How often each layout has met each condition, each of its repetitions, and each place.
#[derive(Clone)]
struct Tally {
    layouts: usize,
    repetitions: usize,
    counts: [Vec<i64>; 3],
}

impl Tally {
    /// Balance over conditions matters most, then over their repetitions, then over places.
    const WEIGHTS: [i64; 3] = [10_000, 100, 1];

    fn new(study: &Study) -> Self {
        let (layouts, repetitions) = (study.scenarios.len(), study.repetitions as usize);
        let cells =
            vec![0; (study.baseline.len() + study.conditions.len()) * repetitions * layouts];
        Self { layouts, repetitions, counts: [cells.clone(), cells.clone(), cells] }
    }

    /// Adds a participant, or with -1 takes one away. Returns the growth of the weighted sum of
    /// squared counts, which is least when the counts are even.
    fn add(&mut self, order: &[usize], start: usize, sign: i64) -> i64 {
        let mut growth = 0;
        for place in 0..order.len() * self.repetitions {
            let (condition, repetition) =
                (order[place / self.repetitions], place % self.repetitions);
            let rows = [condition, condition * self.repetitions + repetition, place];
            for ((counts, row), weight) in self.counts.iter_mut().zip(rows).zip(Self::WEIGHTS) {
                let count = &mut counts[row * self.layouts + (start + place) % self.layouts];
                growth += weight * (2 * sign * *count + 1);
                *count += sign;
            }
        }
        growth
    }

    /// Adds a set of participants, and returns the first layout of each.
    fn add_balanced(&mut self, orders: &[Vec<usize>], rng: &mut Rng) -> Vec<usize> {
        let attempts = (0..RESTARTS).map(|_| {
            let starts =
                orders.iter().map(|_| rng.random_range(0..self.layouts as u32) as usize).collect();
            self.clone().improve(orders, starts)
        });
        let (_, starts, tally) =
            attempts.min_by_key(|attempt| attempt.0).expect("there are restarts");
        *self = tally;
        starts
    }

    /// Moves one participant's start at a time, for as long as that evens the counts.
    fn improve(mut self, orders: &[Vec<usize>], mut starts: Vec<usize>) -> (i64, Vec<usize>, Self) {
        let mut cost: i64 =
            orders.iter().zip(&starts).map(|(order, &start)| self.add(order, start, 1)).sum();
        loop {
            let before = cost;
            for (order, start) in orders.iter().zip(&mut starts) {
                cost += self.add(order, *start, -1);
                let layouts = 0..self.layouts;
                let try_start = |&start: &usize| {
                    self.add(order, start, 1);
                    -self.add(order, start, -1)
                };
                *start = layouts.min_by_key(try_start).unwrap_or(*start);
                cost += self.add(order, *start, 1);
            }
            if cost == before {
                return (cost, starts, self);
            }
        }
    }
}
