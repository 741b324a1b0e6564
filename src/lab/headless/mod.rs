//! Walks without a window, in simulated time. The same specification gives the same walk.
//!
//! [`run_headless`] runs a trial with one of phosnav's walkers. In [`Worlds`], the caller walks.

mod action;
mod agent;
mod learned;
mod observation;
mod others;
mod run;
mod setting;
mod trial;
mod worlds;

pub use action::{Action, NOD_DEG_PER_S, TURN_DEG_PER_S};
pub use agent::{Ended, Order, Step};
pub use learned::{Learned, Policy, Practice};
pub use observation::{Observation, Status};
pub use setting::{Extra, Places, Setting};
pub use trial::run_headless;
pub use worlds::{NO_TRAFFIC, Worlds, WorldsError};
