//! The researcher's window.

use bevy::prelude::{Local, Res, ResMut, Result, Single, With};
use bevy_egui::egui::{self, Key, RichText, Ui};
use bevy_egui::{EguiContexts, PrimaryEguiContext};

use super::cards;
use super::session::Session;
use crate::app::game::controls::Typing;
use crate::app::game::display::Monitor;
use crate::app::game::head::TrackedHead;
use crate::app::game::live::LiveTrial;
use crate::app::game::real::CameraWalk;
use crate::app::game::sound_device;
use crate::app::windows::panels::{self, MapPanel, STAGES_EVERY_S, StagesPanel, WARNING};
use crate::app::windows::real_panels;
use crate::lab::pictures::Trail;
use crate::lab::record::Summary;
use crate::lab::study::{Due, NoteKind, Visit};
use crate::lab::tasks::WalkSpec;
use crate::lab::trial::Trial;

/// The panels that keep textures from one frame to the next.
#[derive(Default)]
pub(super) struct Panels {
    stages: StagesPanel,
    map: MapPanel,
}

pub(super) fn show(
    mut contexts: EguiContexts,
    mut session: ResMut<Session>,
    (mut live, mut real): (Option<ResMut<LiveTrial>>, Option<ResMut<CameraWalk>>),
    head: Res<TrackedHead>,
    mut typing: ResMut<Typing>,
    mut monitor: Single<&mut Monitor, With<PrimaryEguiContext>>,
    mut kept: Local<Panels>,
) -> Result {
    let context = contexts.ctx_mut()?;
    let mut ui = panels::root(context);
    let is_walking = live.is_some() || real.is_some();
    egui::Panel::left("schedule").exact_size(330.0).resizable(false).show(&mut ui, |ui| {
        heading(ui, &session.visit(), &head);
        // A half-typed note would swallow the keys that mark a walk in a real place.
        ui.add_enabled_ui(real.is_none(), |ui| notes(ui, &mut session, is_walking));
        schedule(ui, &mut session, is_walking);
    });
    egui::Panel::right("walk").exact_size(300.0).resizable(false).show(&mut ui, |ui| {
        ui.add_space(6.0);
        match (live.as_deref().and_then(LiveTrial::trial), &real) {
            (Some(trial), _) => running_walk(ui, trial, &mut kept.map),
            (None, Some(real)) => real_panels::progress(ui, real),
            (None, None) => last_and_next_walk(ui, &session, &mut kept.map),
        }
    });
    egui::Panel::top("step").exact_size(120.0).resizable(false).show(&mut ui, |ui| {
        ui.add_space(6.0);
        match (&mut live, &mut real) {
            (Some(live), _) => walk_controls(ui, live, &head),
            (None, Some(real)) => real_panels::controls(ui, real, &head),
            (None, None) => step_controls(ui, &mut session),
        }
        if let Some(problem) = &session.problem {
            ui.colored_label(WARNING, problem);
        }
    });
    egui::Panel::bottom("stages").resizable(false).show(&mut ui, |ui| {
        let stages = live.as_deref().and_then(LiveTrial::stages);
        let stages = stages.or(real.as_deref().and_then(CameraWalk::stages));
        kept.stages.show(ui, stages, STAGES_EVERY_S);
    });
    panels::view(&ui, &mut monitor);
    // Keys pressed in the participant's own window walk, even while a note is half typed.
    typing.0 = context.egui_wants_keyboard_input() && context.input(|input| input.focused);
    Ok(())
}

fn heading(ui: &mut Ui, visit: &Visit, head: &TrackedHead) {
    let study = visit.protocol.study();
    ui.add_space(6.0);
    ui.heading(format!("{}, slot {}", visit.participant(), visit.slot()));
    ui.label(format!("{}, into {}", study.name, visit.results.path.display()));
    if let Some(group) = study.group_name(visit.slot()) {
        ui.label(format!("In the group {group}"));
    }
    if visit.is_new() {
        let place = visit.replaces().map_or(String::new(), |old| format!(" in place of {old}"));
        ui.strong(format!("A new participant{place}. If that is wrong, close this window."));
    }
    ui.label(head.headset.as_deref().unwrap_or("On the desktop"));
    if let Some(reason) = head.hindrance {
        ui.colored_label(WARNING, reason);
    }
    let has_ping = study.has_walks() && study.live.is_none() && study.settings.goal_sound;
    if has_ping && sound_device::name().is_none() {
        ui.colored_label(WARNING, "There is no sound device: the goal's ping is silent");
    }
    ui.add(egui::ProgressBar::new(visit.progress()).show_percentage());
    ui.separator();
}

/// The field for a note, and the buttons that file it as a remark or as the reason for a decision.
fn notes(ui: &mut Ui, session: &mut Session, is_walking: bool) {
    let visit = session.visit();
    let field = egui::TextEdit::singleline(&mut session.note)
        .hint_text("A note, or a reason (F2)")
        .desired_width(f32::INFINITY);
    let field = ui.add(field);
    if is_pressed(ui, Key::F2) {
        field.request_focus();
    }
    let noted_trial = match visit.due() {
        Due::Stopped(planned) => Some(planned.trial),
        Due::Walk(walk) if is_walking => Some(walk.planned.trial),
        _ => visit.latest_trial(),
    };
    // A trial that is due again, after a redo or an interruption, can be left as it is.
    let open_trial = visit.due().trial().filter(|&trial| visit.last_attempt(trial).is_some());
    let (presence, presence_label) = match visit.due() {
        Due::Withdrawn => (NoteKind::Rejoin, "Carry on after all"),
        _ => (NoteKind::Withdraw, "Withdraw"),
    };
    let is_entered = field.lost_focus() && is_pressed(ui, Key::Enter) && !session.note.is_empty();
    if is_entered {
        // The next sentence must not become the participant's keys. Enter alone leaves the field.
        field.request_focus();
    }
    ui.horizontal_wrapped(|ui| {
        if ui.button("Add note").clicked() || is_entered {
            session.requests.note = Some((NoteKind::Note, noted_trial));
        }
        let redo = noted_trial.map_or("Redo (F3)".into(), |trial| format!("Redo {trial} (F3)"));
        for (kind, label, key, trial) in [
            (NoteKind::Redo, redo.as_str(), Key::F3, noted_trial),
            (NoteKind::MoveOn, "Move on (F4)", Key::F4, open_trial),
        ] {
            let applies = trial.is_some() && !is_walking;
            let is_clicked = ui.add_enabled(applies, egui::Button::new(label)).clicked();
            if is_clicked || (applies && is_pressed(ui, key)) {
                session.requests.note = Some((kind, trial));
                field.surrender_focus();
            }
        }
        if ui.add_enabled(!is_walking, egui::Button::new(presence_label)).clicked() {
            session.requests.note = Some((presence, None));
        }
    });
    ui.separator();
}

/// The list of the participant's walks.
fn schedule(ui: &mut Ui, session: &mut Session, is_walking: bool) {
    let visit = session.visit();
    let materials = &visit.protocol.materials;
    let rows = |ui: &mut Ui| {
        for planned in visit.schedule() {
            let is_current = visit.due().trial() == Some(planned.trial);
            let last = visit.last_attempt(planned.trial);
            let condition = &materials.conditions[&planned.condition].name;
            let scenario = materials.scenario_name(&planned.scenario).unwrap_or_default();
            let practice = if planned.practice { " (practice)" } else { "" };
            let sought = planned.target.as_ref().map_or(String::new(), |it| format!("{it} in "));
            let what = format!("{condition}{practice}\n{sought}{scenario}");
            let state = match last {
                _ if is_current && is_walking => "walking".into(),
                Some(last) if last.attempt > 1 => {
                    format!("{}\nattempt {}", last.outcome.name(), last.attempt)
                }
                Some(last) => last.outcome.name().into(),
                None => String::new(),
            };
            for cell in [planned.trial.to_string(), what, state].map(RichText::new) {
                ui.label(if is_current { cell.strong() } else { cell });
            }
            if last.is_some()
                && !is_walking
                && ui.button("Redo").on_hover_text("Type the reason above first").clicked()
            {
                session.requests.note = Some((NoteKind::Redo, Some(planned.trial)));
            }
            ui.end_row();
        }
    };
    egui::ScrollArea::both().show(ui, |ui| {
        egui::Grid::new("trials").striped(true).min_col_width(10.0).show(ui, rows);
    });
}

fn walk_controls(ui: &mut Ui, live: &mut LiveTrial, head: &TrackedHead) {
    ui.heading(format!("{} in {}", live.spec().condition.name, live.spec().course.scenario().name));
    ui.horizontal(|ui| {
        if ui.button(if live.is_held { "Resume (P)" } else { "Pause (P)" }).clicked() {
            live.is_held = !live.is_held;
        }
        if ui.button("Abort (Esc)").clicked() {
            live.abort = Some("the researcher".into());
        }
    });
    if let Some(reason) = live.hindrance(head) {
        ui.colored_label(WARNING, format!("Paused: {reason}"));
    }
}

/// What the researcher can do between walks: answer for the participant, move on, or go back.
fn step_controls(ui: &mut Ui, session: &mut Session) {
    let visit = session.visit();
    ui.heading(cards::title(visit.due()));
    let draft = &mut session.draft;
    ui.horizontal_wrapped(|ui| {
        for (index, option) in draft.options.iter().enumerate() {
            ui.selectable_value(&mut draft.chosen, Some(index), option);
        }
    });
    // Arrows choose answers. egui would also move the focus with them, onto Withdraw or Redo.
    let arrows = [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown];
    if arrows.into_iter().any(|key| is_pressed(ui, key)) {
        ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    }
    if let Due::OtherDisplay(next) = visit.due() {
        ui.strong(format!(
            "All is saved. Close this window and run the command again, but {}.",
            next.advice()
        ));
    }
    if session.draft.wants_typing() {
        answer_field(ui, session);
    }
    ui.horizontal(|ui| {
        session.requests.confirms |= match visit.due() {
            Due::Prompt(_) | Due::Exposure(_) => ui.button("Next (Enter)").clicked(),
            Due::Walk(_) => ui.button("Start (Enter)").clicked(),
            _ => false,
        };
        if visit.can_go_back() && ui.button("Take back the last answer").clicked() {
            session.requests.goes_back = true;
        }
        ui.label(match visit.due() {
            Due::Stopped(_) => "Type a reason on the left, then redo the trial or move on.",
            Due::Excluded => "An answer rules this participant out. Close this window.",
            Due::Withdrawn => "The participant has withdrawn. Close this window.",
            Due::Complete => "The visit is complete and saved. Close this window.",
            _ => "",
        });
    });
}

/// The field in which the researcher types an answer. Enter sends it.
fn answer_field(ui: &mut Ui, session: &mut Session) {
    let field = egui::TextEdit::singleline(&mut session.draft.typed)
        .id(egui::Id::new(session.draft.since))
        .hint_text("Type the answer")
        .desired_width(f32::INFINITY);
    let field = ui.add(field);
    if field.lost_focus() && is_pressed(ui, Key::Enter) {
        session.requests.confirms = true;
    } else if session.is_stick_free && ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
}

fn running_walk(ui: &mut Ui, trial: &Trial, map: &mut MapPanel) {
    ui.heading(format!("{:.1} s, collisions: {}", trial.time_s(), trial.trail.collisions_m.len()));
    panels::frame_counts(ui, &trial.meter.timings, trial.time_s());
    let condition = &trial.spec.condition;
    let delay_ms = if condition.uses_camera() { condition.display_delay_ms } else { 0.0 };
    panels::latency_plot(ui, &trial.meter.timings.latencies_ms, delay_ms);
    map.show(ui, &trial.spec.course, &trial.trail, Some(trial.eye()));
}

fn last_and_next_walk(ui: &mut Ui, session: &Session, map: &mut MapPanel) {
    if let Some(last) = &session.last_walk {
        last_walk(ui, &last.summary);
    }
    if let Due::Walk(next) = session.visit().due() {
        ui.label("Next:");
        match &next.spec {
            WalkSpec::Street(spec) => map.show(ui, &spec.course, &Trail::default(), None),
            WalkSpec::Real(spec) => drop(ui.heading(format!("Set up {}", spec.layout))),
        }
    }
}

fn last_walk(ui: &mut Ui, summary: &Summary) {
    ui.label(format!("Last: {summary}"));
    if let Some(count @ 1..) = summary.dropped_frames {
        ui.colored_label(WARNING, format!("Dropped frames: {count}"));
    }
    if let Some(count @ 1..) = summary.missed_display_frames
        && let Some(period_ms) = summary.display_period_ms
    {
        ui.colored_label(WARNING, panels::missed_frames(count, period_ms));
    }
}

fn is_pressed(ui: &Ui, key: Key) -> bool {
    ui.input(|input| input.key_pressed(key))
}
