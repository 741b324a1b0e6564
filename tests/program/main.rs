//! Tests of the program as users run it. They share one binary, since each would link Bevy.

mod abuse;
mod analysis;
mod commands;
mod desktop;
mod editor;
mod field_annotations;
mod field_inputs;
mod field_networks;
mod findings;
mod folders;
mod gallery;
mod headless;
mod headset;
mod manual;
mod networks;
mod peers;
mod published_layouts;
mod ranking;
mod released;
mod remote_headset;
mod render;
mod replay;
mod screen;
mod simulation;
mod study;
mod support;
