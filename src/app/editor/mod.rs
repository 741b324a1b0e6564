//! Editing a scenario: changes and their undoing, files, and the background build. The window is
//! in `ui`.

mod builder;
mod document;
mod edits;
mod file;
mod recovery;

pub use builder::Builder;
pub use document::Document;
pub use edits::{Edit, Piece, Pose2, starter};
pub use file::OpenFile;

#[cfg(test)]
mod tests;
