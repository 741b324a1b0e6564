//! What a body's nearness to obstacles and to the ground's edge adds up to.

use crate::world::scenario::Obstacles;

/// An obstacle, or the edge, can count again once the body has been this clear of it.
pub(super) const REARM_M: f64 = 0.2;

/// What is around the body after one step.
#[derive(Debug, Default)]
pub(super) struct Surroundings {
    /// The things that it touches.
    pub touching: Vec<usize>,
    /// The things within [`REARM_M`] of it.
    pub near: Vec<usize>,
    /// Whether the edge of the ground shortened the step.
    pub is_pushing_edge: bool,
    /// Whether the edge of the ground is within [`REARM_M`].
    pub is_near_edge: bool,
}

/// What began in one step.
#[derive(Debug, Default)]
pub(super) struct Onsets {
    /// One thing of each obstacle that was newly hit.
    pub collisions: Vec<usize>,
    pub pushes_edge: bool,
}

/// The contacts of one trial so far.
#[derive(Debug, Default)]
pub(super) struct Contacts {
    /// The obstacles that were hit, and have not been clear since.
    held: Vec<usize>,
    is_edge_held: bool,
    /// Whether something is against the body just now.
    pub is_touching: bool,
    pub contact_time_s: f64,
    pub edge_pushes: u32,
    /// The smallest gap between the body and an obstacle, once there has been any obstacle.
    pub least_clearance_m: Option<f64>,
}

impl Contacts {
    /// Adds a step that lasted `duration_s`.
    pub fn add(&mut self, around: &Surroundings, obstacles: &Obstacles, duration_s: f64) -> Onsets {
        let is_near = |obstacle: &usize| {
            around.near.iter().any(|&thing| obstacles.obstacle_of(thing) == *obstacle)
        };
        self.held.retain(is_near);
        let mut onsets = Onsets::default();
        for &thing in &around.touching {
            if !self.held.contains(&obstacles.obstacle_of(thing)) {
                self.held.push(obstacles.obstacle_of(thing));
                onsets.collisions.push(thing);
            }
        }
        self.is_touching = !around.touching.is_empty();
        if self.is_touching {
            self.contact_time_s += duration_s;
        }

        onsets.pushes_edge = around.is_pushing_edge && !self.is_edge_held;
        self.edge_pushes += u32::from(onsets.pushes_edge);
        self.is_edge_held = around.is_near_edge && (self.is_edge_held || around.is_pushing_edge);
        onsets
    }

    /// Notes the gap between the body and an obstacle. The body gives a little, but no gap is negative.
    pub fn note_clearance(&mut self, gap_m: f64) {
        let least_m = self.least_clearance_m.map_or(gap_m, |least_m| least_m.min(gap_m));
        self.least_clearance_m = Some(least_m.max(0.0));
    }
}
