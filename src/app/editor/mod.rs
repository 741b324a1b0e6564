//! Editing a scenario: changes and their undoing, files, and the background build. The window is
//! in `windows::editor`.

mod builder;
mod document;
mod edits;
mod file;
mod pose;
mod recovery;

pub use builder::Builder;
pub use document::Document;
pub use edits::{Edit, Piece, starter};
pub use file::OpenFile;
pub use pose::GroundPose;

#[cfg(test)]
mod tests;
