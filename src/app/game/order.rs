//! The order of a display frame's work.

use bevy::prelude::*;

/// The steps of a display frame, in the order in which they run.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FrameSystems {
    /// Keys, mouse and gamepad are read.
    ReadDesktop,
    /// The headset's pose and its controllers are read.
    ReadHeadset,
    /// A trial that is not being walked moves toward its start signal.
    Prepare,
    /// The walk moves on, and what it shows is chosen.
    Walk,
    /// A trial that has ended is written and reported.
    Conclude,
    /// Whatever runs the trials reacts to them.
    Direct,
    /// Sounds are played, and controllers pulse.
    Signal,
}

pub(super) fn plugin(app: &mut App) {
    use FrameSystems::*;
    let in_order = (ReadDesktop, ReadHeadset, Prepare, Walk, Conclude, Direct, Signal).chain();
    app.configure_sets(Update, in_order);
}
