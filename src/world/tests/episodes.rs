//! Episodes share nothing: neither their neighbours nor their own past changes them.

use std::sync::Arc;

use rand::RngExt;
use rayon::prelude::*;

use super::*;
use crate::world::Moment;
use crate::world::scenario::{Layout, generate, with_traffic};

const EPISODES: u64 = 64;
const LEGS: u64 = 12;

/// One leg of a blundering walk, which depends only on the seed.
fn blunder(episode: &mut Episode, seed: u64, leg: u64) -> Moment {
    let heading_deg = crate::frame::seed::rng(seed, "test", leg).random_range(-80.0..80.0);
    walk_at(episode, heading_deg, 1.0, 1.0);
    episode.moment().clone()
}

fn whole_walk(episode: &mut Episode, seed: u64) -> Vec<Moment> {
    (0..LEGS).map(|leg| blunder(episode, seed, leg)).collect()
}

#[test]
fn sixty_four_episodes_in_one_process_each_equal_the_same_episode_run_alone() {
    let courses =
        [0, 1, 2, 3].map(|seed| Arc::new(with_traffic(&generate(seed, Layout::Street), seed)));
    let episode = |seed: u64| Episode::new(courses[seed as usize % 4].clone(), RULES, seed);
    let alone = Vec::from_iter((0..EPISODES).map(|seed| whole_walk(&mut episode(seed), seed)));
    let bumps = alone.iter().filter(|walk| walk.last().unwrap().contacts.collisions > 0);
    assert!(bumps.count() > 10, "the walks must meet things");

    // All are alive at once, and take their legs in turn, on several threads.
    let mut together = Vec::from_iter((0..EPISODES).map(episode));
    for leg in 0..LEGS {
        together.par_iter_mut().enumerate().for_each(|(seed, episode)| {
            assert_eq!(blunder(episode, seed as u64, leg), alone[seed][leg as usize]);
        });
    }

    together[0].reset(4);
    assert_eq!(whole_walk(&mut together[0], 4), alone[4]);
}

#[test]
fn a_step_carries_on_from_wherever_a_longer_one_ended() {
    let mut episode = square(json!({}));
    episode.step_to(10.0, &Intent::default());
    let time_s = episode.step(&Intent::default()).time_s;
    assert!((time_s - (10.0 + crate::world::TICK_S)).abs() < 1e-9, "{time_s}");
}
