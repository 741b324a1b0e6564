//! A window that plays a recorded trial back.

use std::sync::Arc;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, PrimaryEguiContext, egui};

use super::panels::{self, MapPanel, StagesPanel};
use crate::app::game::controls::Controls;
use crate::app::game::display::{Content, Monitor, Showing};
use crate::app::game::failure::or_exit;
use crate::app::game::launch::{self, Display};
use crate::app::game::order::FrameSystems;
use crate::lab::replay::{Replayer, Walked};
use crate::pipeline::{Condition, Stages};
use crate::world::render::Renderer;

#[derive(Resource)]
struct Playback {
    walked: Walked,
    conditions: Vec<Condition>,
    chosen: usize,
    replayer: Option<Replayer>,
    stages: Option<Stages>,
    time_s: f64,
    speed: f64,
    is_playing: bool,
    stages_panel: StagesPanel,
}

/// Plays a trial under the first of `conditions`, and offers the others.
pub fn run(walked: Walked, conditions: Vec<Condition>, display: Display) -> anyhow::Result<()> {
    let playback = Playback {
        walked,
        conditions,
        chosen: 0,
        replayer: None,
        stages: None,
        time_s: 0.0,
        speed: 1.0,
        is_playing: true,
        stages_panel: default(),
    };
    launch::run("phosnav replay", display, |app| {
        let add_camera = |mut commands: Commands| {
            commands.spawn((Monitor::default(), PrimaryEguiContext));
        };
        app.add_plugins(super::egui_plugin)
            .insert_resource(playback)
            .add_systems(Startup, add_camera)
            .add_systems(
                Update,
                (move_playhead, render.pipe(or_exit)).chain().in_set(FrameSystems::Direct),
            )
            .add_systems(EguiPrimaryContextPass, show);
    })
}

fn move_playhead(
    mut playback: ResMut<Playback>,
    controls: Res<Controls>,
    time: Res<Time>,
    mut exit: MessageWriter<AppExit>,
) {
    let end_s = playback.walked.recording.duration_s();
    if controls.confirm {
        playback.toggle();
    }
    let played_s = if playback.is_playing { time.delta_secs_f64() * playback.speed } else { 0.0 };
    playback.time_s = (playback.time_s + played_s + f64::from(controls.choose)).clamp(0.0, end_s);
    playback.is_playing &= playback.time_s < end_s;
    if controls.stop {
        exit.write(AppExit::Success);
    }
}

fn render(
    playback: ResMut<Playback>,
    renderer: Res<Renderer>,
    mut showing: ResMut<Showing>,
) -> anyhow::Result<()> {
    let Playback { walked, conditions, chosen, replayer, stages, time_s, stages_panel, .. } =
        playback.into_inner();
    let replayer = match replayer {
        Some(replayer) if replayer.condition == conditions[*chosen] => replayer,
        _ => {
            *stages = None;
            *stages_panel = default();
            replayer.insert(Replayer::new(&renderer, walked, conditions[*chosen].clone())?)
        }
    };
    let now = replayer.stages_at(*time_s)?;
    if now.map(|now| now.frame.stamp) != stages.as_ref().map(|before| before.frame.stamp) {
        *stages = now.cloned();
        showing.content = now
            .map_or(Content::Black, |now| Content::Picture(Arc::new(now.percept.picture.clone())));
    }
    showing.tick_deg = walked.tick_deg(*time_s);
    Ok(())
}

fn show(
    mut contexts: EguiContexts,
    playback: ResMut<Playback>,
    mut monitor: Single<&mut Monitor>,
    mut map: Local<MapPanel>,
) -> Result {
    let mut ui = panels::root(contexts.ctx_mut()?);
    let playback = playback.into_inner();
    egui::Panel::bottom("transport")
        .resizable(false)
        .show(&mut ui, |ui| ui.horizontal(|ui| playback.transport(ui)));
    egui::Panel::right("walk").exact_size(320.0).resizable(false).show(&mut ui, |ui| {
        let walked = &playback.walked;
        let time_s = playback.time_s;
        ui.label(walked.title(&playback.conditions[playback.chosen]));
        egui::ScrollArea::vertical().max_height(110.0).show(ui, |ui| {
            for event in &walked.recording.events {
                let label = format!("{:.1} s  {:?}  {}", event.time_s, event.event, event.detail);
                if ui.selectable_label(false, label).clicked() {
                    playback.time_s = event.time_s;
                }
            }
        });
        map.show(
            ui,
            &walked.course,
            &walked.trail(time_s),
            Some(walked.recording.sample_at(time_s).eye()),
        );
    });
    egui::Panel::bottom("stages")
        .resizable(false)
        .show(&mut ui, |ui| playback.stages_panel.show(ui, playback.stages.as_ref(), 0.0));
    panels::view(&ui, &mut monitor);
    Ok(())
}

impl Playback {
    fn toggle(&mut self) {
        self.is_playing = !self.is_playing;
        if self.time_s >= self.walked.recording.duration_s() {
            self.time_s = 0.0;
        }
    }

    fn transport(&mut self, ui: &mut egui::Ui) {
        ui.set_height(32.0);
        let label = if self.is_playing { "Pause (Space)" } else { "Play (Space)" };
        if ui.add_sized([100.0, 22.0], egui::Button::new(label)).clicked() {
            self.toggle();
        }
        egui::ComboBox::from_id_salt("condition").show_index(
            ui,
            &mut self.chosen,
            self.conditions.len(),
            |index| self.conditions[index].name.clone(),
        );
        for speed in [0.25, 1.0, 4.0] {
            ui.selectable_value(&mut self.speed, speed, format!("{speed}x"));
        }
        ui.spacing_mut().slider_width = (ui.available_width() - 80.0).max(50.0);
        let slider = egui::Slider::new(&mut self.time_s, 0.0..=self.walked.recording.duration_s());
        ui.add(
            slider
                .clamping(egui::SliderClamping::Edits)
                .suffix(" s")
                .custom_formatter(|time_s, _| format!("{time_s:.2}")),
        );
    }
}
