//! Photographs and videos as an implant's wearer would see them.

mod annotations;
mod class_map;
mod depth;
mod error;
mod folder;
mod labels;
mod lens;
mod networks;
mod picture;
mod reader;

pub use class_map::ClassMap;
pub use depth::DepthFiles;
pub use error::PhotoError;
pub use folder::pictures_in;
pub use labels::{Distance, Label, Reason};
pub use lens::{AFTER_S, Lens, Presentation};
pub use picture::Photo;
pub use reader::{Companions, Needs, PhotoReader};
