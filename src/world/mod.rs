//! The street, and what moves in it.

pub mod render;
pub mod scenario;
pub mod walker;
