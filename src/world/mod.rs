//! The street as a Bevy world: things, traffic, the body, the head and goals are entities.
//!
//! [`plugin`] gives an app the systems, [`load`] spawns a street, and [`advance`] moves it on by a
//! display frame. An [`Episode`] is all of that without a window.

mod body;
mod contacts;
mod encounters;
mod episode;
mod footfalls;
mod goals;
mod head_camera;
mod lookout;
mod moment;
mod plugin;
pub mod render;
mod rig;
mod roadway;
pub mod scenario;
mod steering;
mod things;
mod tick;
mod traffic;
pub mod walker;
mod walking;

pub use body::{Body, Head};
pub use contacts::Contacts;
pub use episode::Episode;
pub use goals::Goal;
pub use head_camera::{HeadCamera, Viewpoint};
pub use lookout::{Lookout, Probe, Way};
pub use moment::{Ending, Intent, Moment, Rules};
pub use plugin::{advance, load, look, plugin};
pub use rig::{NECK_M, Rig};
pub use roadway::{RoadUse, Roadway};
pub use steering::{follow_route, take_stride};
pub use things::ThingIndex;
pub use tick::{Happening, HappeningKind, Moved, TICK_S, Tick, TickSystems};
pub use traffic::{Crossings, Sighting, Traffic};

#[cfg(test)]
mod tests;
