//! One display frame of a walk, from the head's pose to what is shown.

use bevy::prelude::*;

use super::trial::{Bumped, LiveTrial, RunningWalk, TrialState};
use crate::app::game::controls::Controls;
use crate::app::game::display::{Showing, Submitted};
use crate::app::game::head::TrackedHead;
use crate::app::game::order::FrameSystems;
use crate::frame::{Attitude, ground_direction};
use crate::lab::record::{EventKind, Walker};
use crate::world::{self, Intent, Lookout, Moment, follow_route};

/// A display frame that takes longer counts as a pause, since the participant could see nothing.
const FROZEN_S: f64 = 0.5;

pub(super) fn plugin(app: &mut App) {
    let walk = keep_time.pipe(steer).pipe(move_world).pipe(record_moment);
    let frame = (record_latency, pause, follow_gaze, walk, judge_press, capture_and_show);
    let is_walking = in_state(TrialState::Walking).and_then(resource_exists::<LiveTrial>);
    app.add_systems(Update, frame.chain().in_set(FrameSystems::Walk).run_if(is_walking));
}

/// The last frame has been submitted by now, so the latency of its percept is known.
fn record_latency(mut live: ResMut<LiveTrial>, submitted: Res<Submitted>, lookout: Lookout) {
    if let Some(walk) = &mut live.walk
        && let Some(row) = walk.unsubmitted.take()
        && let Some(submitted_at) = submitted.at()
        && let Some(latency_s) = walk.clock.latency_s(row.display_frames, submitted_at)
    {
        walk.trial.shown(row, latency_s, &lookout);
    }
}

/// Stops the clock while anything hinders the trial, and over a frame that froze.
fn pause(
    mut live: ResMut<LiveTrial>,
    head: Res<TrackedHead>,
    mut state: ResMut<NextState<TrialState>>,
) {
    let hindrance = live.hindrance(&head);
    let Some(walk) = &mut live.walk else { return };
    if let Some(reason) = hindrance {
        walk.is_paused = true;
        walk.clock.stop();
        walk.trial.log(EventKind::Pause, reason);
        state.set(TrialState::CountingIn);
    } else if let Some(frozen_s) =
        walk.clock.elapsed_s(&head).filter(|&elapsed_s| elapsed_s > FROZEN_S)
    {
        walk.clock.stop();
        walk.trial.log(EventKind::Pause, &format!("the display froze for {frozen_s:.1} s"));
        walk.trial.log(EventKind::Resume, "");
    }
}

fn follow_gaze(mut live: ResMut<LiveTrial>, head: Res<TrackedHead>) {
    let gaze_deg = head.gaze_deg.filter(|_| live.follows_gaze());
    if let Some(walk) = &mut live.walk {
        walk.trial.gaze_deg = gaze_deg;
    }
}

/// Counts this display frame, and returns the time since the last, unless the clock was stopped.
fn keep_time(mut live: ResMut<LiveTrial>, head: Res<TrackedHead>) -> Option<f64> {
    let walk = live.walk.as_mut().filter(|walk| !walk.is_paused)?;
    let Some(elapsed_s) = walk.clock.note_frame(&head) else {
        // However the head has moved while the clock stood, the walk goes on from where it was.
        walk.rig.resume(head.pose);
        return None;
    };
    if let Some(period_s) = head.display_period_s {
        let time_s = walk.trial.time_s() + elapsed_s;
        walk.trial.meter.timings.add_display_frame(time_s, elapsed_s, period_s);
    }
    Some(elapsed_s)
}

/// What the walker means to do, and by when.
struct Move {
    intent: Intent,
    until_s: f64,
}

/// Turns the head and the stick into this frame's move.
fn steer(
    In(elapsed_s): In<Option<f64>>,
    mut live: ResMut<LiveTrial>,
    controls: Res<Controls>,
    head: Res<TrackedHead>,
) -> Option<Move> {
    let elapsed_s = elapsed_s?;
    let walk = live.walk.as_mut()?;
    let until_s = walk.trial.time_s() + elapsed_s;
    let spec = &walk.trial.spec;
    let intent = match spec.walker {
        Walker::Route => {
            follow_route(&spec.course, &spec.settings.rules(), walk.trial.moment(), until_s)
        }
        _ => follow_person(walk, &controls, &head, elapsed_s),
    };
    Some(Move { intent, until_s })
}

fn follow_person(
    walk: &mut RunningWalk,
    controls: &Controls,
    head: &TrackedHead,
    elapsed_s: f64,
) -> Intent {
    // A mouse can turn faster than any head.
    let has_jumped = head.headset.is_some() && walk.rig.is_jump(head.pose, elapsed_s);
    if head.was_recentred || has_jumped {
        walk.rig.recentre(head.pose);
        walk.trial.log(EventKind::Recentre, "");
    }
    let settings = &walk.trial.spec.settings;
    let on_foot_m = walk.rig.follow(head.pose);
    let eye = walk.rig.feet_from_room() * head.seeing_eye(Some(settings.eye));
    let ahead = ground_direction(Attitude::of(eye.rotation).heading_deg.into());
    let stick_mps = controls.walk.as_dvec2() * settings.speed_mps;
    Intent { velocity_mps: ahead * stick_mps.y + ahead.perp() * stick_mps.x, on_foot_m, eye }
}

fn move_world(In(next): In<Option<Move>>, world: &mut World) -> Option<Moment> {
    let Move { intent, until_s } = next?;
    Some(world::advance(world, until_s, &intent))
}

fn record_moment(
    In(moment): In<Option<Moment>>,
    mut live: ResMut<LiveTrial>,
    mut bumps: MessageWriter<Bumped>,
) {
    let (Some(moment), Some(walk)) = (moment, &mut live.walk) else { return };
    if moment.happenings.iter().any(|each| each.kind.is_jolt()) {
        bumps.write(Bumped(walk.trial.spec.settings.clone()));
    }
    if let Some(outcome) = walk.trial.observe(moment) {
        live.finish(Ok((outcome, String::new())));
    }
}

/// In a search, a press says that the head faces the target.
fn judge_press(mut live: ResMut<LiveTrial>, controls: Res<Controls>) {
    if controls.confirm
        && let Some(walk) = live.walk.as_mut().filter(|walk| !walk.is_paused)
        && let Some(outcome) = walk.trial.press()
    {
        live.finish(Ok((outcome, String::new())));
    }
}

/// Takes a frame if one is due, and puts the newest percept in the view.
fn capture_and_show(
    live: ResMut<LiveTrial>,
    head: Res<TrackedHead>,
    lookout: Lookout,
    mut showing: ResMut<Showing>,
) {
    let live = live.into_inner();
    let width_deg = live.shown_deg();
    let Some(walk) = live.walk.as_mut().filter(|walk| !walk.is_paused) else { return };
    live.feed.camera.mesh.place(lookout.postures());
    match live.feed.step(&mut walk.trial) {
        Ok(row) => walk.unsubmitted = row,
        Err(error) => return live.finish(Err(error.into())),
    }
    let settings = &live.spec.settings;
    let moment = walk.trial.moment();
    let street_from_eye = moment.eye;
    let room_from_eye = head.seeing_eye(Some(settings.eye));
    let street_from_room = street_from_eye * room_from_eye.inverse();
    *showing = Showing {
        content: live.feed.content(street_from_room),
        width_deg,
        eye: Some(settings.eye),
        tick_deg: settings.goal_tick.then_some(moment.goal_bearing_deg as f32),
    };
}
