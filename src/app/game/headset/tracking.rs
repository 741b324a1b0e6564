//! The head's pose, and whether it can be trusted.

use std::time::Instant;

use bevy::prelude::*;
use bevy::render::extract_resource::ExtractResource;
use bevy_mod_openxr::helper_traits::{ToQuat, ToVec3};
use bevy_mod_openxr::poll_events::{OxrEventHandlerExt, OxrEventIn};
use bevy_mod_openxr::resources::OxrFrameState;
use bevy_mod_openxr::session::OxrSession;
use bevy_mod_xr::session::XrSessionCreated;
use bevy_mod_xr::spaces::{XrPrimaryReferenceSpace, XrReferenceSpace};
use openxr::{Event, ReferenceSpaceType, SessionState, SpaceLocationFlags, ViewConfigurationType};

use crate::app::game::controls::Head;
use crate::app::game::launch::{FrameSystems, or_exit};
use crate::frame::Pose;

/// What the runtime has announced. Bevy's own state calls an unfocused session running.
#[derive(Resource, Default)]
struct Announcements {
    is_focused: bool,
    /// Only runtimes with a wear sensor ever say so.
    is_taken_off: bool,
    /// The display time from which the room has a new origin.
    recentre_at: Option<openxr::Time>,
}

/// The space that moves with the head.
#[derive(Resource, ExtractResource, Clone)]
pub(super) struct HeadSpace(pub XrReferenceSpace);

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Announcements>()
        .add_oxr_event_handler(listen)
        .add_systems(XrSessionCreated, create_head_space.pipe(or_exit))
        .add_systems(Update, locate_head.in_set(FrameSystems::ReadHeadset));
}

fn listen(event: OxrEventIn, mut announced: ResMut<Announcements>) {
    match *event {
        Event::SessionStateChanged(change) => {
            announced.is_focused = change.state() == SessionState::FOCUSED
        }
        Event::UserPresenceChangedEXT(change) => announced.is_taken_off = !change.is_user_present(),
        Event::ReferenceSpaceChangePending(change)
            if change.reference_space_type() == ReferenceSpaceType::STAGE =>
        {
            announced.recentre_at = Some(change.change_time());
        }
        _ => {}
    }
}

fn create_head_space(
    session: Option<Res<OxrSession>>,
    mut commands: Commands,
) -> anyhow::Result<()> {
    let session =
        session.ok_or_else(|| anyhow::anyhow!("the OpenXR runtime refused to start a session"))?;
    commands.insert_resource(HeadSpace(
        session.create_reference_space(ReferenceSpaceType::VIEW, Isometry3d::IDENTITY)?,
    ));
    Ok(())
}

fn locate_head(
    (session, frame): (Option<Res<OxrSession>>, Option<Res<OxrFrameState>>),
    (head_space, room): (Option<Res<HeadSpace>>, Option<Res<XrPrimaryReferenceSpace>>),
    mut announced: ResMut<Announcements>,
    mut head: ResMut<Head>,
    mut required: Local<SpaceLocationFlags>,
) {
    if let Some(frame) = &frame {
        head.clock_s = frame.predicted_display_time.as_nanos() as f64 / 1e9;
        let period_s = frame.predicted_display_period.as_nanos() as f64 / 1e9;
        head.display_period_s = (period_s > 0.0).then_some(period_s);
    }
    let time = frame.map(|frame| frame.predicted_display_time);
    let locate = || {
        let (session, head_space) = (session?, &head_space?.0);
        let location = session.locate_space(head_space, room?.as_ref(), time?).ok()?;
        let (_, views) =
            session.locate_views(ViewConfigurationType::PRIMARY_STEREO, time?, head_space).ok()?;
        // A pose that is valid but not tracked is the runtime's guess. Some headsets track only
        // their orientation, so position is required once it has been tracked.
        *required |= SpaceLocationFlags::ORIENTATION_TRACKED
            | (location.location_flags & SpaceLocationFlags::POSITION_TRACKED);
        let is_tracked = location.location_flags.contains(*required);
        let &[left, right] = views.as_slice() else { return None };
        is_tracked.then(|| (to_pose(location.pose), [left, right]))
    };
    let located = locate();
    head.read_at = Instant::now();
    if let Some((pose, views)) = located {
        head.pose = pose;
        head.eyes = views.map(|view| to_pose(view.pose));
        head.field_tangents = (views[0].fov.angle_up.tan() - views[0].fov.angle_down.tan()).abs();
    }
    let has_come =
        |change: &mut openxr::Time| time.is_some_and(|now| now.as_nanos() >= change.as_nanos());
    head.was_recentred = announced.recentre_at.take_if(has_come).is_some();
    let hindrances = [
        (announced.is_taken_off, "the headset is not being worn"),
        (!announced.is_focused, "the headset is showing something else"),
        (located.is_none(), "the headset has lost tracking"),
    ];
    head.hindrance = hindrances.into_iter().find_map(|(applies, reason)| applies.then_some(reason));
}

fn to_pose(pose: openxr::Posef) -> Pose {
    Pose { position_m: pose.position.to_vec3(), rotation: pose.orientation.to_quat().normalize() }
}
