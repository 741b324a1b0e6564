//! The researcher's window.

use bevy::prelude::{Local, Res, ResMut, Result, Single, With};
use bevy_egui::egui::{self, Key, RichText, Ui};
use bevy_egui::{EguiContexts, PrimaryEguiContext};

use super::cards::Card;
use super::{Request, Session};
use crate::app::game::controls::{Head, Typing};
use crate::app::game::display::Monitor;
use crate::app::game::live::LiveTrial;
use crate::app::windows::panels::{self, MapPanel, StagesPanel, WARNING};
use crate::lab::pictures::Trail;
use crate::lab::record::SLOW_DISPLAY_MS;
use crate::lab::study::{NoteKind, Stage};

/// The pictures of the stages are renewed this seldom.
const STAGES_EVERY_S: f64 = 0.25;
/// A dropped frame is pointed out for this long.
const WARN_FOR_S: f64 = 3.0;

#[derive(Default)]
pub(super) struct Panels {
    stages: StagesPanel,
    map: MapPanel,
}

pub(super) fn show(
    mut contexts: EguiContexts,
    (mut session, mut live, head): (ResMut<Session>, Option<ResMut<LiveTrial>>, Res<Head>),
    mut typing: ResMut<Typing>,
    mut monitor: Single<&mut Monitor, With<PrimaryEguiContext>>,
    mut shown: Local<Panels>,
) -> Result {
    let context = contexts.ctx_mut()?;
    let mut ui = panels::root(context);
    egui::Panel::left("schedule").exact_size(330.0).resizable(false).show(&mut ui, |ui| {
        heading(ui, &session, &head);
        notes(ui, &mut session, live.is_some());
        schedule(ui, &mut session, live.is_some());
    });
    egui::Panel::right("walk")
        .exact_size(300.0)
        .resizable(false)
        .show(&mut ui, |ui| walk(ui, &session, live.as_deref(), &mut shown.map));
    egui::Panel::top("step").exact_size(120.0).resizable(false).show(&mut ui, |ui| {
        ui.add_space(6.0);
        match &mut live {
            Some(live) => trial_controls(ui, live, &head),
            None => step_controls(ui, &mut session, &head),
        }
        session.problem.as_ref().inspect(|problem| drop(ui.colored_label(WARNING, *problem)));
    });
    egui::Panel::bottom("stages").resizable(false).show(&mut ui, |ui| {
        shown.stages.show(ui, live.as_ref().and_then(|live| live.stages()), STAGES_EVERY_S);
    });
    panels::view(&ui, &mut monitor);
    // Keys pressed in the participant's own window walk, even while a note is half typed.
    typing.0 = context.egui_wants_keyboard_input() && context.input(|input| input.focused);
    Ok(())
}

fn heading(ui: &mut Ui, session: &Session, head: &Head) {
    let visit = &session.visit;
    ui.add_space(6.0);
    ui.heading(format!("{}, slot {}", visit.participant(), visit.slot()));
    ui.label(format!("{}, into {}", visit.protocol.study().name, visit.results.path.display()));
    if visit.is_new() {
        let place = visit.replaces().map_or(String::new(), |old| format!(" in place of {old}"));
        ui.strong(format!("A new participant{place}. If that is wrong, close this window."));
    }
    ui.label(head.headset.as_deref().unwrap_or("On the desktop"));
    head.hindrance.inspect(|reason| drop(ui.colored_label(WARNING, *reason)));
    if visit.protocol.study().settings.goal_sound
        && crate::app::game::sound::device_name().is_none()
    {
        ui.colored_label(WARNING, "There is no sound device: the goal's ping is silent");
    }
    ui.add(egui::ProgressBar::new(visit.progress()).show_percentage());
    ui.separator();
}

fn notes(ui: &mut Ui, session: &mut Session, is_walking: bool) {
    let hint = "A note, or a reason (F2)";
    let field = ui.add(
        egui::TextEdit::singleline(&mut session.note).hint_text(hint).desired_width(f32::INFINITY),
    );
    if is_pressed(ui, Key::F2) {
        field.request_focus();
    }
    let about = match &session.stage {
        Stage::Stopped(trial) => Some(trial.trial),
        Stage::Ready(trial) if is_walking => Some(trial.trial),
        _ => session.visit.latest_trial(),
    };
    // One that is due again, after a redo or an interruption, can be left as it is.
    let open = match &session.stage {
        Stage::Ready(trial) | Stage::Stopped(trial) => {
            session.visit.last_attempt(trial.trial).map(|last| last.trial)
        }
        _ => None,
    };
    let presence = match session.stage {
        Stage::Withdrawn => (NoteKind::Rejoin, "Carry on after all"),
        _ => (NoteKind::Withdraw, "Withdraw"),
    };
    ui.horizontal_wrapped(|ui| {
        let is_entered = field.lost_focus() && is_pressed(ui, Key::Enter);
        if is_entered && !session.note.is_empty() {
            // The next sentence must not become the participant's keys. Enter alone leaves the field.
            field.request_focus();
        }
        if ui.button("Add note").clicked() || (is_entered && !session.note.is_empty()) {
            session.requests.push(Request::Note(NoteKind::Note, about));
        }
        let redo = about.map_or("Redo (F3)".into(), |trial| format!("Redo {trial} (F3)"));
        for (kind, label, key, trial) in [
            (NoteKind::Redo, redo.as_str(), Key::F3, about),
            (NoteKind::MoveOn, "Move on (F4)", Key::F4, open),
        ] {
            let applies = trial.is_some() && !is_walking;
            if ui.add_enabled(applies, egui::Button::new(label)).clicked()
                || (applies && is_pressed(ui, key))
            {
                session.requests.push(Request::Note(kind, trial));
                field.surrender_focus();
            }
        }
        if ui.add_enabled(!is_walking, egui::Button::new(presence.1)).clicked() {
            session.requests.push(Request::Note(presence.0, None));
        }
    });
    ui.separator();
}

fn schedule(ui: &mut Ui, session: &mut Session, is_walking: bool) {
    let (visit, materials) = (&session.visit, &session.visit.protocol.materials);
    let current = match &session.stage {
        Stage::Ready(trial) | Stage::Stopped(trial) => Some(trial.trial),
        _ => None,
    };
    egui::ScrollArea::both().show(ui, |ui| {
        egui::Grid::new("trials").striped(true).min_col_width(10.0).show(ui, |ui| {
            for trial in visit.schedule() {
                let (is_current, last) =
                    (current == Some(trial.trial), visit.last_attempt(trial.trial));
                let cell = |text: String| {
                    if is_current { RichText::new(text).strong() } else { RichText::new(text) }
                };
                let practice = if trial.practice { " (practice)" } else { "" };
                ui.label(cell(trial.trial.to_string()));
                ui.label(cell(format!(
                    "{}{practice}\n{}",
                    materials.conditions[&trial.condition].name,
                    materials.scenarios[&trial.scenario].name
                )));
                ui.label(cell(match last {
                    _ if is_current && is_walking => "walking".into(),
                    Some(last) if last.attempt > 1 => {
                        format!("{}\nattempt {}", last.outcome.name(), last.attempt)
                    }
                    Some(last) => last.outcome.name().into(),
                    None => String::new(),
                }));
                if last.is_some()
                    && !is_walking
                    && ui.button("Redo").on_hover_text("Type the reason above first").clicked()
                {
                    session.requests.push(Request::Note(NoteKind::Redo, Some(trial.trial)));
                }
                ui.end_row();
            }
        });
    });
}

fn trial_controls(ui: &mut Ui, live: &mut LiveTrial, head: &Head) {
    ui.heading(format!("{} in {}", live.spec().condition.name, live.spec().course.scenario().name));
    ui.horizontal(|ui| {
        live.is_held ^= ui.button(if live.is_held { "Resume (P)" } else { "Pause (P)" }).clicked();
        if ui.button("Abort (Esc)").clicked() {
            live.abort = Some("the researcher".into());
        }
    });
    live.hindrance(head)
        .inspect(|reason| drop(ui.colored_label(WARNING, format!("Paused: {reason}"))));
}

fn step_controls(ui: &mut Ui, session: &mut Session, head: &Head) {
    ui.heading(Card::of(session, head).title);
    ui.horizontal_wrapped(|ui| {
        for (index, option) in session.options().into_iter().enumerate() {
            ui.selectable_value(&mut session.chosen, Some(index), option);
        }
    });
    // Arrows choose answers. egui would also move the focus with them, onto Withdraw or Redo.
    if [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown]
        .into_iter()
        .any(|key| ui.input(|input| input.key_pressed(key)))
    {
        ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    }
    let mut is_confirmed = false;
    if session.wants_typing() {
        let field = ui.add(
            egui::TextEdit::singleline(&mut session.typed)
                .id(egui::Id::new(session.since))
                .hint_text("Type the answer")
                .desired_width(f32::INFINITY),
        );
        is_confirmed = field.lost_focus() && is_pressed(ui, Key::Enter);
        if !is_confirmed && session.is_stick_free && ui.memory(|memory| memory.focused().is_none())
        {
            field.request_focus();
        }
    }
    ui.horizontal(|ui| {
        is_confirmed |= match session.stage {
            Stage::Prompt(_) => ui.button("Next (Enter)").clicked(),
            Stage::Ready(_) => ui.button("Start (Enter)").clicked(),
            _ => false,
        };
        if session.visit.can_go_back() && ui.button("Take back the last answer").clicked() {
            session.requests.push(Request::Back);
        }
        ui.label(match session.stage {
            Stage::Stopped(_) => "Type a reason on the left, then redo the trial or move on.",
            Stage::Excluded => "An answer rules this participant out. Close this window.",
            Stage::Withdrawn => "The participant has withdrawn. Close this window.",
            Stage::Complete => "The visit is complete and saved. Close this window.",
            _ => "",
        });
    });
    session.requests.extend(is_confirmed.then_some(Request::Confirm));
}

fn walk(ui: &mut Ui, session: &Session, live: Option<&LiveTrial>, map: &mut MapPanel) {
    ui.add_space(6.0);
    match (live.and_then(LiveTrial::trial), &session.stage) {
        (Some(trial), _) => {
            let (timings, condition) = (&trial.timings, &trial.spec.condition);
            ui.heading(format!(
                "{:.1} s, collisions: {}",
                trial.time_s(),
                trial.trail.collisions_m.len()
            ));
            let is_recent =
                |at_s: Option<f64>| at_s.is_some_and(|at_s| trial.time_s() - at_s < WARN_FOR_S);
            let missed = timings.display_period_s.map(|period_s| {
                let text = missed_frames(timings.missed_frames, 1000.0 * period_s);
                (text, is_recent(timings.last_missed_s) || 1000.0 * period_s > SLOW_DISPLAY_MS)
            });
            let counts = [
                (
                    format!("Dropped frames: {}", timings.dropped_frames),
                    is_recent(timings.last_drop_s),
                ),
                (
                    format!("Percepts not ready in time: {}", timings.late_frames),
                    is_recent(timings.last_late_s),
                ),
                (
                    format!("Flash-limited frames: {}", timings.flash_limited_frames),
                    is_recent(timings.last_limited_s),
                ),
            ];
            for (text, warns) in missed.into_iter().chain(counts) {
                ui.label(if warns {
                    RichText::new(format!("⚠ {text}")).color(WARNING)
                } else {
                    RichText::new(text)
                });
            }
            panels::latency_plot(
                ui,
                &timings.latencies_ms,
                if condition.uses_camera() { condition.display_delay_ms } else { 0.0 },
            );
            map.show(ui, &trial.spec.course, &trial.trail, Some(trial.eye()));
        }
        (None, stage) => {
            if let Some(last) = &session.last_trial {
                ui.label(format!("Last: {}", last.summary));
                if let Some(count @ 1..) = last.summary.dropped_frames {
                    ui.colored_label(WARNING, format!("Dropped frames: {count}"));
                }
                if let Some(count @ 1..) = last.summary.missed_display_frames
                    && let Some(period_ms) = last.summary.display_period_ms
                {
                    ui.colored_label(WARNING, missed_frames(count, period_ms));
                }
            }
            if let Stage::Ready(next) = stage {
                ui.label("Next:");
                map.show(ui, &session.visit.spec(next).course, &Trail::default(), None);
            }
        }
    }
}

fn missed_frames(count: u64, period_ms: f64) -> String {
    format!("Missed display frames: {count}, at {:.0} Hz", 1000.0 / period_ms)
}

fn is_pressed(ui: &Ui, key: Key) -> bool {
    ui.input(|input| input.key_pressed(key))
}
