//! Walking and answering with either hand's controller.

use anyhow::Context;
use bevy::prelude::*;
use bevy_mod_openxr::resources::OxrInstance;
use bevy_mod_openxr::session::OxrSession;
use bevy_mod_xr::session::XrSessionCreated;
use openxr::{Action, ActionSet, Binding, Haptic, HapticVibration, Path, Vector2f};

use crate::app::game::controls::Controls;
use crate::app::game::failure::or_exit;
use crate::app::game::live::Bumped;
use crate::app::game::order::FrameSystems;
use crate::app::game::rumble::PULSE;

/// The inputs of one of the OpenXR specification's interaction profiles.
struct Profile {
    path: &'static str,
    stick: Option<&'static str>,
    confirm: &'static str,
    /// The stop button of the left hand, and that of the right.
    stop: [&'static str; 2],
}

const PROFILES: [Profile; 4] = [
    Profile {
        path: "oculus/touch_controller",
        stick: Some("thumbstick"),
        confirm: "trigger/value",
        stop: ["y/click", "b/click"],
    },
    Profile {
        path: "valve/index_controller",
        stick: Some("thumbstick"),
        confirm: "trigger/click",
        stop: ["b/click"; 2],
    },
    Profile {
        path: "htc/vive_controller",
        stick: Some("trackpad"),
        confirm: "trigger/click",
        stop: ["menu/click"; 2],
    },
    // It has no stick, so its one button also walks forward.
    Profile {
        path: "khr/simple_controller",
        stick: None,
        confirm: "select/click",
        stop: ["menu/click"; 2],
    },
];

#[derive(Resource)]
struct Actions {
    set: ActionSet,
    stick: Action<Vector2f>,
    forward: Action<bool>,
    confirm: Action<bool>,
    stop: Action<bool>,
    pulse: Action<Haptic>,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(XrSessionCreated, attach.pipe(or_exit)).add_systems(
        Update,
        (read.in_set(FrameSystems::ReadHeadset), pulse.in_set(FrameSystems::Signal)),
    );
}

/// Binds the actions here, since the plugin's own binding only logs a refused profile.
fn attach(
    instance: Res<OxrInstance>,
    session: Option<Res<OxrSession>>,
    mut commands: Commands,
) -> anyhow::Result<()> {
    let Some(session) = session else { return Ok(()) };
    let set = instance.create_action_set("walking", "Walking", 0)?;
    let actions = Actions {
        stick: set.create_action("walk", "Walk", &[])?,
        forward: set.create_action("forward", "Walk forward", &[])?,
        confirm: set.create_action("confirm", "Confirm", &[])?,
        stop: set.create_action("stop", "Stop", &[])?,
        pulse: set.create_action("pulse", "Collision", &[])?,
        set,
    };
    for profile in PROFILES {
        let mut bindings = Vec::new();
        for (hand, stop) in ["left", "right"].into_iter().zip(profile.stop) {
            let input = |name| instance.string_to_path(&format!("/user/hand/{hand}/input/{name}"));
            bindings.extend([
                match profile.stick {
                    Some(stick) => Binding::new(&actions.stick, input(stick)?),
                    None => Binding::new(&actions.forward, input(profile.confirm)?),
                },
                Binding::new(&actions.confirm, input(profile.confirm)?),
                Binding::new(&actions.stop, input(stop)?),
                Binding::new(
                    &actions.pulse,
                    instance.string_to_path(&format!("/user/hand/{hand}/output/haptic"))?,
                ),
            ]);
        }
        let path = instance.string_to_path(&format!("/interaction_profiles/{}", profile.path))?;
        instance.suggest_interaction_profile_bindings(path, &bindings).with_context(|| {
            format!("the OpenXR runtime refused the bindings for {}", profile.path)
        })?;
    }
    if let Some(tracker) = super::gaze::EyeTracker::bind(&instance, &session, &actions.set)? {
        commands.insert_resource(tracker);
    }
    session.attach_action_sets(&[&actions.set])?;
    commands.insert_resource(actions);
    Ok(())
}

fn read(session: If<Res<OxrSession>>, actions: If<Res<Actions>>, mut controls: ResMut<Controls>) {
    // It fails only while the session is not running, and then the trial is paused.
    if session.sync_actions(&[(&actions.set).into()]).is_err() {
        return;
    }
    if let Ok(stick) = actions.stick.state(&session, Path::NULL) {
        controls.add_stick(Vec2::new(stick.current_state.x, stick.current_state.y));
    }
    let button = |action: &Action<bool>| {
        action.state(&session, Path::NULL).ok().filter(|state| state.current_state)
    };
    let went_down = |action| button(action).is_some_and(|state| state.changed_since_last_sync);
    controls.walk.y += f32::from(button(&actions.forward).is_some());
    controls.confirm |= went_down(&actions.confirm);
    controls.stop |= went_down(&actions.stop);
}

fn pulse(
    session: If<Res<OxrSession>>,
    actions: If<Res<Actions>>,
    mut bumps: MessageReader<Bumped>,
) {
    for _ in bumps.read().filter(|Bumped(settings)| settings.bump_pulse) {
        let vibration = HapticVibration::new()
            .amplitude(1.0)
            .duration(openxr::Duration::from_nanos(PULSE.as_nanos() as i64));
        if let Err(error) = actions.pulse.apply_feedback(&session, Path::NULL, &vibration) {
            warn!("the controllers did not pulse: {error}");
        }
    }
}
