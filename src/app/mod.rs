//! The Bevy game, and the windows around it.

pub mod editor;
pub mod game;
pub mod windows;
