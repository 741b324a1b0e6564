//! The eye tracker, through XR_EXT_eye_gaze_interaction.

use anyhow::Context;
use bevy::prelude::*;
use bevy_mod_openxr::helper_traits::ToQuat;
use bevy_mod_openxr::resources::OxrFrameState;
use bevy_mod_openxr::session::OxrSession;
use bevy_mod_xr::spaces::XrSpace;
use openxr::{Action, ActionSet, Binding, Instance, Path, Posef, SpaceLocationFlags, sys};

use super::tracking::HeadSpace;
use crate::app::game::head::TrackedHead;
use crate::app::game::order::FrameSystems;

#[derive(Resource)]
pub(super) struct EyeTracker {
    _action: Action<Posef>,
    space: XrSpace,
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Update, locate.after(FrameSystems::ReadHeadset).before(FrameSystems::Prepare));
}

/// A runtime may offer the extension for a headset that has no tracker.
pub(super) fn has_tracker(instance: &Instance, system: openxr::SystemId) -> bool {
    if instance.exts().ext_eye_gaze_interaction.is_none() {
        return false;
    }
    let mut gaze = sys::SystemEyeGazeInteractionPropertiesEXT {
        ty: sys::SystemEyeGazeInteractionPropertiesEXT::TYPE,
        next: std::ptr::null_mut(),
        supports_eye_gaze_interaction: false.into(),
    };
    let mut properties = sys::SystemProperties::out((&raw mut gaze).cast());
    let get_properties = instance.fp().get_system_properties;
    // SAFETY: both structures outlive the call, and are chained as the extension specifies.
    let result = unsafe { get_properties(instance.as_raw(), system, properties.as_mut_ptr()) };
    result == sys::Result::SUCCESS && gaze.supports_eye_gaze_interaction.into()
}

impl EyeTracker {
    /// Adds the gaze to a set of actions that is not yet attached, if the extension is on.
    pub fn bind(
        instance: &Instance,
        session: &OxrSession,
        set: &ActionSet,
    ) -> anyhow::Result<Option<Self>> {
        if instance.exts().ext_eye_gaze_interaction.is_none() {
            return Ok(None);
        }
        let action = set.create_action("gaze", "Gaze", &[])?;
        let binding =
            Binding::new(&action, instance.string_to_path("/user/eyes_ext/input/gaze_ext/pose")?);
        instance
            .suggest_interaction_profile_bindings(
                instance.string_to_path("/interaction_profiles/ext/eye_gaze_interaction")?,
                &[binding],
            )
            .context("the OpenXR runtime refused the binding for the gaze")?;
        Ok(Some(Self {
            space: session.create_action_space(&action, Path::NULL, Isometry3d::IDENTITY)?,
            _action: action,
        }))
    }
}

fn locate(
    session: If<Res<OxrSession>>,
    frame: If<Res<OxrFrameState>>,
    tracker: If<Res<EyeTracker>>,
    head_space: If<Res<HeadSpace>>,
    mut head: ResMut<TrackedHead>,
) {
    let location =
        session.locate_space(&tracker.space, &head_space.0.0, frame.predicted_display_time).ok();
    // A gaze that is valid but not tracked is the runtime's guess.
    let tracked = location.filter(|location| {
        location.location_flags.contains(SpaceLocationFlags::ORIENTATION_TRACKED)
    });
    head.look(tracked.map(|location| angles_deg(location.pose.orientation.to_quat())));
}

/// The gaze runs along its pose's -Z.
fn angles_deg(head_from_gaze: Quat) -> Vec2 {
    let ray = head_from_gaze * Vec3::NEG_Z;
    ray.truncate().map(|aside| aside.atan2(-ray.z).to_degrees())
}

#[test]
fn a_gaze_to_the_right_and_up_has_positive_angles() {
    assert!(
        angles_deg(Quat::from_rotation_y(-0.1)).abs_diff_eq(Vec2::X * 0.1_f32.to_degrees(), 1e-4)
    );
    assert!(
        angles_deg(Quat::from_rotation_x(0.1)).abs_diff_eq(Vec2::Y * 0.1_f32.to_degrees(), 1e-4)
    );
}
