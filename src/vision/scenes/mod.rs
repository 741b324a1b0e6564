//! The scenes that a condition can have.
//!
//! To add one, write a file here whose type implements `Stage`, and name it in the list below. The
//! type's name, in snake case, becomes its keyword in condition files, and its doc comments become
//! its descriptions in their JSON Schema.

mod camera;
mod declare;

declare::scenes! {
    depth::Depth,
    edges::Edges,
    smart::Smart,
    guided::Guided,
    priority::Priority,
    saliency::Saliency,
}

#[cfg(test)]
mod tests;
