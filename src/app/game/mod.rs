//! What a participant meets: the display, the controls, sound, the headset and live trials.

pub mod background;
pub mod controls;
pub mod display;
mod feed;
pub mod headset;
pub mod launch;
pub mod live;
pub mod sound;
