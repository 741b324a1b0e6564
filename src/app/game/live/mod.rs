//! A trial on the real clock. Inserting a [`LiveTrial`] starts one, and [`Ended`] reports it.

mod clock;
mod life_cycle;
mod trial;
mod walking;

use bevy::prelude::*;
pub use trial::{Bumped, Ended, LiveTrial};

pub(super) fn plugin(app: &mut App) {
    app.add_message::<Ended>().add_message::<Bumped>();
    app.add_plugins((crate::world::plugin, life_cycle::plugin, walking::plugin));
}
