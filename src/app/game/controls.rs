//! What the participant does in one display frame, from keys, mouse and gamepad.

use std::time::{Duration, Instant};

use bevy::input::gamepad::{GamepadRumbleIntensity, GamepadRumbleRequest};
use bevy::input::keyboard::KeyboardInput;
use bevy::input::mouse::AccumulatedMouseMotion;
use bevy::prelude::*;
use bevy::window::{CursorGrabMode, CursorOptions};

use super::display::Monitor;
use super::launch::FrameSystems;
use super::live::{Bumped, LiveTrial};
use crate::frame::{Attitude, Eye, Pose};
use crate::world::render::MONITOR_SHARE;

const TURN_DEG_PER_S: f32 = 60.0;
const MOUSE_DEG_PER_COUNT: f32 = 0.05;
const MAX_PITCH_DEG: f32 = 85.0;
const DEAD_ZONE: f32 = 0.15;
/// How long a controller pulses for a collision.
pub(super) const PULSE: Duration = Duration::from_millis(150);

/// This frame's input, from whichever device.
#[derive(Resource, Default)]
pub struct Controls {
    /// To the right and forward, as a share of the top speed.
    pub walk: Vec2,
    /// Steps to the right among a question's answers.
    pub choose: i32,
    /// Whether the button that says "yes" or "next" went down.
    pub confirm: bool,
    /// Whether the stop button went down.
    pub stop: bool,
    /// Whether the pause button went down.
    pub pause: bool,
}

impl Controls {
    /// Adds a thumbstick, with a round dead zone so that a resting one does not creep.
    pub fn add_stick(&mut self, stick: Vec2) {
        self.walk += past_dead_zone(stick);
    }
}

fn past_dead_zone(stick: Vec2) -> Vec2 {
    stick.normalize_or_zero() * ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
}

/// Set while the keyboard is writing text, so that it does not also walk.
#[derive(Resource, Default)]
pub struct Typing(pub bool);

/// The participant's head in the room. On the desktop, keys and mouse turn it.
#[derive(Resource, Clone)]
pub struct Head {
    /// Between the eyes.
    pub pose: Pose,
    /// When the pose was read.
    pub read_at: Instant,
    /// The clock of trials. In a headset it is the time at which this frame is predicted to be
    /// seen, and on the desktop the time at which the pose was read.
    pub clock_s: f64,
    /// The time from this frame to the next, as the headset's runtime predicts it.
    pub display_period_s: Option<f64>,
    /// The left eye and the right, in head space.
    pub eyes: [Pose; 2],
    /// The height of an eye's whole field in the headset, on a screen at unit distance.
    pub field_tangents: f32,
    /// Where the eye looks, to the right of and above straight ahead, if that is known just now.
    pub gaze_deg: Option<Vec2>,
    /// When it was last known.
    pub gazed_at: Option<Instant>,
    /// Why no trial can run just now.
    pub hindrance: Option<&'static str>,
    /// Whether the room's origin has moved since the last frame.
    pub was_recentred: bool,
    /// The headset and its runtime, if there is one.
    pub headset: Option<String>,
}

impl Head {
    /// The camera in the room: it sits at the seeing eye, and faces the way the head does.
    pub fn seeing_eye(&self, eye: Option<Eye>) -> Pose {
        let position_m = eye.map_or(Vec3::ZERO, |eye| self.eyes[eye as usize].position_m);
        self.pose * Pose { position_m, rotation: Quat::IDENTITY }
    }

    /// Notes this frame's gaze.
    pub(super) fn look(&mut self, gaze_deg: Option<Vec2>) {
        self.gaze_deg = gaze_deg.map(|deg| (deg * 1000.0).round() / 1000.0);
        self.gazed_at = gaze_deg.map(|_| self.read_at).or(self.gazed_at);
    }
}

/// A window in which a click captures the mouse for looking around.
#[derive(Component)]
pub struct MouseLook;

pub(super) fn plugin(app: &mut App) {
    let (pose, read_at) = (Pose::default(), Instant::now());
    app.insert_resource(Head {
        pose,
        read_at,
        clock_s: 0.0,
        display_period_s: None,
        eyes: [pose; 2],
        field_tangents: 2.0,
        gaze_deg: None,
        gazed_at: None,
        hindrance: None,
        was_recentred: false,
        headset: None,
    })
    .init_resource::<Controls>()
    .init_resource::<Typing>()
    .add_systems(
        Update,
        (
            (read_buttons, turn_head, gaze_with_mouse).chain().in_set(FrameSystems::ReadDesktop),
            choose_with_stick.after(FrameSystems::ReadHeadset).before(FrameSystems::Prepare),
            rumble.in_set(FrameSystems::Signal),
        ),
    );
}

fn axis(keys: &ButtonInput<KeyCode>, less: &[KeyCode], more: &[KeyCode]) -> f32 {
    f32::from(keys.any_pressed(more.iter().copied()))
        - f32::from(keys.any_pressed(less.iter().copied()))
}

fn read_buttons(
    keys: Res<ButtonInput<KeyCode>>,
    typing: Res<Typing>,
    mut presses: MessageReader<KeyboardInput>,
    gamepads: Query<&Gamepad>,
    mut controls: ResMut<Controls>,
) {
    use KeyCode::*;
    // Counted from the key's own messages, so that a held key repeats.
    let steps = presses.read().filter(|press| press.state.is_pressed()).map(|press| {
        i32::from(press.key_code == ArrowRight) - i32::from(press.key_code == ArrowLeft)
    });
    let choose = steps.sum();
    *controls = match typing.0 {
        true => Controls { stop: keys.just_pressed(Escape), ..Controls::default() },
        false => Controls {
            walk: Vec2::new(axis(&keys, &[KeyA], &[KeyD]), axis(&keys, &[KeyS], &[KeyW])),
            choose,
            confirm: keys.any_just_pressed([Enter, NumpadEnter, Space]),
            stop: keys.just_pressed(Escape),
            pause: keys.just_pressed(KeyP),
        },
    };
    for gamepad in &gamepads {
        controls.add_stick(gamepad.left_stick() + gamepad.dpad());
        controls.confirm |= gamepad.just_pressed(GamepadButton::South);
        controls.stop |= gamepad.just_pressed(GamepadButton::East);
        controls.pause |= gamepad.just_pressed(GamepadButton::Start);
    }
}

/// A stick that is pushed aside takes one step, and more if it is held.
fn choose_with_stick(mut controls: ResMut<Controls>, mut next_step: Local<Option<Instant>>) {
    let now = Instant::now();
    if controls.walk.x.abs() < 0.5 {
        *next_step = None;
    } else if next_step.is_none_or(|due| now >= due) {
        controls.choose += controls.walk.x.signum() as i32;
        *next_step = Some(now + Duration::from_millis(if next_step.is_none() { 450 } else { 150 }));
    }
}

fn rumble(
    mut bumps: MessageReader<Bumped>,
    gamepads: Query<Entity, With<Gamepad>>,
    mut requests: MessageWriter<GamepadRumbleRequest>,
) {
    for _ in bumps.read().filter(|Bumped(settings)| settings.bump_pulse) {
        let intensity = GamepadRumbleIntensity::MAX;
        requests.write_batch(gamepads.iter().map(|gamepad| GamepadRumbleRequest::Add {
            gamepad,
            duration: PULSE,
            intensity,
        }));
    }
}

fn turn_head(
    (keys, typing): (Res<ButtonInput<KeyCode>>, Res<Typing>),
    (buttons, motion): (Res<ButtonInput<MouseButton>>, Res<AccumulatedMouseMotion>),
    gamepads: Query<&Gamepad>,
    mut windows: Query<(&Window, &mut CursorOptions), With<MouseLook>>,
    live: Option<Res<LiveTrial>>,
    mut head: ResMut<Head>,
) {
    use KeyCode::*;
    if head.headset.is_some() {
        return;
    }
    let arrows =
        Vec2::new(axis(&keys, &[ArrowLeft], &[ArrowRight]), axis(&keys, &[ArrowDown], &[ArrowUp]));
    let sticks: Vec2 = gamepads.iter().map(|gamepad| past_dead_zone(gamepad.right_stick())).sum();
    let now = Instant::now();
    let mut turn_deg = (sticks + arrows * f32::from(!typing.0))
        * TURN_DEG_PER_S
        * (now - head.read_at).as_secs_f32();
    for (window, mut cursor) in &mut windows {
        let was_captured = !cursor.visible;
        let is_clicked =
            buttons.just_pressed(MouseButton::Left) && window.cursor_position().is_some();
        let is_captured = (was_captured || is_clicked)
            && !keys.any_just_pressed([Escape, KeyP])
            && !live.as_ref().is_some_and(|live| live.follows_gaze());
        if is_captured != was_captured {
            cursor.visible = !is_captured;
            cursor.grab_mode =
                if is_captured { CursorGrabMode::Locked } else { CursorGrabMode::None };
        }
        turn_deg +=
            motion.delta * Vec2::new(1.0, -1.0) * MOUSE_DEG_PER_COUNT * f32::from(is_captured);
    }
    let Attitude { heading_deg, pitch_deg, .. } = Attitude::of(head.pose.rotation);
    let pitch_deg = (pitch_deg + turn_deg.y).clamp(-MAX_PITCH_DEG, MAX_PITCH_DEG);
    head.pose.rotation =
        Attitude { heading_deg: heading_deg + turn_deg.x, pitch_deg, roll_deg: 0.0 }.rotation();
    head.clock_s += (now - head.read_at).as_secs_f64();
    head.read_at = now;
}

/// Without a headset, the eye looks at the pointer.
fn gaze_with_mouse(
    window: Single<&Window, With<MouseLook>>,
    monitors: Query<&Monitor>,
    live: If<Res<LiveTrial>>,
    mut head: ResMut<Head>,
) {
    if head.headset.is_some() {
        return;
    }
    let own_px =
        monitors.iter().find(|monitor| !monitor.is_mirror).and_then(|monitor| monitor.area_px);
    let area_px =
        own_px.unwrap_or(Rect::from_corners(Vec2::ZERO, window.physical_size().as_vec2()));
    let slope_per_px = (live.shown_deg() / 2.0).to_radians().tan()
        / (MONITOR_SHARE * area_px.half_size().min_element());
    let slope = window
        .physical_cursor_position()
        .map(|at_px| (at_px - area_px.center()) * Vec2::new(1.0, -1.0) * slope_per_px);
    head.look(slope.map(|slope| slope.map(|slope| slope.atan().to_degrees())));
}
