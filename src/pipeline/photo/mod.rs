//! Photographs and videos as an implant's wearer would see them.

mod annotations;
mod class_map;
mod depth;
mod error;
mod folder;
mod footage;
mod found;
mod install;
mod installed;
mod labels;
mod lens;
mod networks;
mod origin;
mod picture;
mod reader;
mod steady;

pub use class_map::ClassMap;
pub use depth::DepthFiles;
pub use error::PhotoError;
pub use folder::pictures_in;
pub use footage::Footage;
pub use found::write_found;
pub use install::{InstallError, install};
pub use installed::PhotoNetwork;
pub use labels::{Distance, Label, Reason};
pub use lens::{AFTER_S, Lens, Presentation, Presented};
pub use origin::Origin;
pub use picture::Photo;
pub use reader::{Companions, Needs, PhotoReader};
