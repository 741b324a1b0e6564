//! How much each object of a picture matters, for what the wearer is doing.

mod classes;
mod context;
mod features;
mod keywords;
mod ranker;
mod synonyms;

pub(crate) use classes::known_classes;
pub use context::{Context, Environment, Mode, Place};
pub(super) use features::DEPTH_MEAN;
pub use features::{FEATURES, features};
pub(crate) use keywords::keywords;
pub(super) use ranker::Ranker;
pub(crate) use synonyms::known_class;
