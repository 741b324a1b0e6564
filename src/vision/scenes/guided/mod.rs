//! Our own guidance: a steady choice of the obstacles that matter, a ball on a planned way, and signs.
//!
//! It knows only the frames: their depth, the camera's pose and the goal's bearing. Places on the
//! ground are (x, z). `guide` takes each frame through the other modules in turn.

mod advice;
mod choice;
mod costs;
mod drawing;
mod evidence;
mod goal;
mod grid;
mod guide;
mod legend;
mod obstacle;
mod onward;
mod plan;
mod roads;
mod settings;
mod signs;
mod stage;
mod surroundings;
mod tracks;
mod walker;
mod warning;

pub use settings::Guided;

#[cfg(test)]
mod tests;
