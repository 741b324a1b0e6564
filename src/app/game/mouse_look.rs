//! Without a headset, keys, a stick and the mouse turn the head, and the pointer is the gaze.

use std::time::Instant;

use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};

use super::controls::{Typing, axis, past_dead_zone};
use super::display::Monitor;
use super::head::TrackedHead;
use super::live::LiveTrial;
use super::order::FrameSystems;
use crate::frame::Attitude;
use crate::world::render::MONITOR_SHARE;

const TURN_DEG_PER_S: f32 = 60.0;
const MOUSE_DEG_PER_COUNT: f32 = 0.05;
const MAX_PITCH_DEG: f32 = 85.0;
/// A window's y runs downward, and an angle's upward.
const UP_FROM_DOWN: Vec2 = Vec2::new(1.0, -1.0);

/// A window in which a click captures the mouse for looking around.
#[derive(Component)]
pub struct MouseLook;

pub(super) fn plugin(app: &mut App) {
    let systems = (capture_mouse, turn_head, gaze_at_pointer).chain();
    let has_no_headset = |head: Res<TrackedHead>| head.headset.is_none();
    app.add_systems(Update, systems.in_set(FrameSystems::ReadDesktop).run_if(has_no_headset));
}

/// A click captures the mouse, and a pause or a stop frees it. While it is the gaze, it stays free.
fn capture_mouse(
    keys: Res<ButtonInput<KeyCode>>,
    buttons: Res<ButtonInput<MouseButton>>,
    mut windows: Query<(&Window, &mut CursorOptions), With<MouseLook>>,
    live: Option<Res<LiveTrial>>,
) {
    let is_gaze = live.is_some_and(|live| live.follows_gaze());
    let is_freed = is_gaze || keys.any_just_pressed([KeyCode::Escape, KeyCode::KeyP]);
    for (window, mut cursor) in &mut windows {
        let was_captured = !cursor.visible;
        let is_clicked =
            buttons.just_pressed(MouseButton::Left) && window.cursor_position().is_some();
        let is_captured = (was_captured || is_clicked) && !is_freed;
        if is_captured != was_captured {
            cursor.visible = !is_captured;
            cursor.grab_mode =
                if is_captured { CursorGrabMode::Locked } else { CursorGrabMode::None };
        }
    }
}

fn turn_head(
    keys: Res<ButtonInput<KeyCode>>,
    typing: Res<Typing>,
    motion: Res<AccumulatedMouseMotion>,
    gamepads: Query<&Gamepad>,
    cursors: Query<&CursorOptions, With<MouseLook>>,
    mut head: ResMut<TrackedHead>,
) {
    use KeyCode::*;
    let now = Instant::now();
    let elapsed = now - head.read_at;
    head.clock_s += elapsed.as_secs_f64();
    head.read_at = now;

    let mut tilt: Vec2 = gamepads.iter().map(|gamepad| past_dead_zone(gamepad.right_stick())).sum();
    if !typing.0 {
        tilt += Vec2::new(axis(&keys, ArrowLeft, ArrowRight), axis(&keys, ArrowDown, ArrowUp));
    }
    let mut turn_deg = tilt * TURN_DEG_PER_S * elapsed.as_secs_f32();
    if cursors.iter().any(|cursor| !cursor.visible) {
        turn_deg += motion.delta * UP_FROM_DOWN * MOUSE_DEG_PER_COUNT;
    }
    let before = Attitude::of(head.pose.rotation);
    let after = Attitude {
        heading_deg: before.heading_deg + turn_deg.x,
        pitch_deg: (before.pitch_deg + turn_deg.y).clamp(-MAX_PITCH_DEG, MAX_PITCH_DEG),
        roll_deg: 0.0,
    };
    head.pose.rotation = after.rotation();
}

fn gaze_at_pointer(
    window: Single<&Window, With<MouseLook>>,
    monitors: Query<&Monitor>,
    live: If<Res<LiveTrial>>,
    mut head: ResMut<TrackedHead>,
) {
    let monitor = monitors.iter().find(|monitor| !monitor.is_mirror);
    let whole_px = Rect::from_corners(Vec2::ZERO, window.physical_size().as_vec2());
    let area_px = monitor.and_then(|monitor| monitor.area_px).unwrap_or(whole_px);
    let half_view_px = MONITOR_SHARE * area_px.half_size().min_element();
    let slope_per_px = (live.shown_deg() / 2.0).to_radians().tan() / half_view_px;
    let gaze_deg = |pointer_px: Vec2| {
        let slopes = (pointer_px - area_px.center()) * UP_FROM_DOWN * slope_per_px;
        slopes.map(|slope| slope.atan().to_degrees())
    };
    head.look(window.physical_cursor_position().map(gaze_deg));
}
