//! Our own guidance: a steady choice of the obstacles that matter, and a ball on a planned way.
//!
//! It knows only the frames: their depth, the camera's pose and the goal's bearing. Places on the
//! ground are (x, z). `guide` takes each frame through the other modules in turn.

mod choice;
mod costs;
mod drawing;
mod goal;
mod grid;
mod guide;
mod obstacle;
mod plan;
mod roads;
mod settings;
mod stage;
mod surroundings;
mod tracks;
mod walker;

pub use settings::Guided;

#[cfg(test)]
mod tests;
