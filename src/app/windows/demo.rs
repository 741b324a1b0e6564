//! The demo: walk a street, and change the condition with a key.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use crate::app::game::controls::Controls;
use crate::app::game::display::Showing;
use crate::app::game::failure::or_exit;
use crate::app::game::launch::{self, Display};
use crate::app::game::live::{Ended, LiveTrial};
use crate::app::game::order::FrameSystems;
use crate::lab::trial::TrialSpec;
use crate::pipeline::Condition;
use crate::world::render::Renderer;

/// The key that chooses each condition, and the character on it.
const KEYS: [(KeyCode, char); 14] = {
    use KeyCode::*;
    [
        (Digit1, '1'),
        (Digit2, '2'),
        (Digit3, '3'),
        (Digit4, '4'),
        (Digit5, '5'),
        (Digit6, '6'),
        (Digit7, '7'),
        (Digit8, '8'),
        (Digit9, '9'),
        (Digit0, '0'),
        (KeyU, 'U'),
        (KeyI, 'I'),
        (KeyO, 'O'),
        (KeyK, 'K'),
    ]
};

#[derive(Resource)]
struct Demo {
    spec: TrialSpec,
    conditions: Vec<Condition>,
    has_begun: bool,
}

/// Runs trials of `spec` until the window closes. The keys choose among `conditions`.
pub fn run(spec: TrialSpec, conditions: Vec<Condition>, display: Display) -> anyhow::Result<()> {
    launch::run("phosnav demo", display, |app| {
        app.add_plugins(super::egui_plugin)
            .insert_resource(Demo { spec, conditions, has_begun: false })
            .add_systems(Startup, super::view_in_main_window)
            .add_systems(
                Update,
                (direct.pipe(or_exit), report.pipe(or_exit)).chain().in_set(FrameSystems::Direct),
            )
            .add_systems(EguiPrimaryContextPass, show_keys);
    })
}

fn direct(
    mut demo: ResMut<Demo>,
    (keys, controls, renderer): (Res<ButtonInput<KeyCode>>, Res<Controls>, Res<Renderer>),
    (live, endings): (Option<ResMut<LiveTrial>>, Res<Messages<Ended>>),
    mut commands: Commands,
) -> anyhow::Result<()> {
    let mut choices = KEYS.into_iter().zip(&demo.conditions);
    let chosen = choices
        .find(|((key, _), _)| keys.just_pressed(*key))
        .map(|(_, condition)| condition.clone());
    if let Some(condition) = &chosen {
        demo.spec.condition = condition.clone();
    }
    match live {
        Some(mut live) if live.spec().condition != demo.spec.condition => {
            live.change_condition(&renderer, demo.spec.condition.clone())
        }
        Some(_) => {}
        // The press that stopped a walk must not also close the window.
        None if !endings.is_empty() => {}
        None if controls.stop => {
            commands.write_message(AppExit::Success);
        }
        None if controls.confirm || chosen.is_some() || !demo.has_begun => {
            demo.has_begun = true;
            commands.insert_resource(LiveTrial::new(&renderer, demo.spec.clone())?);
        }
        None => {}
    }
    Ok(())
}

fn report(
    mut endings: ResMut<Messages<Ended>>,
    mut showing: ResMut<Showing>,
) -> anyhow::Result<()> {
    for Ended(ending) in endings.drain() {
        let result = ending?.map_or_else(String::new, |finished| finished.summary.to_string());
        eprintln!("{result}");
        *showing = Showing::card(
            "The walk is over",
            &format!("{result}\n\nSpace walks again, and Esc leaves."),
        );
    }
    Ok(())
}

fn show_keys(mut contexts: EguiContexts, demo: Res<Demo>, live: Option<Res<LiveTrial>>) -> Result {
    egui::Area::new("keys".into()).fixed_pos([16.0, 16.0]).interactable(false).show(
        contexts.ctx_mut()?,
        |ui| {
            ui.set_width(190.0);
            for ((_, key), condition) in KEYS.into_iter().zip(&demo.conditions) {
                let label = egui::RichText::new(format!("{key}   {}", condition.name)).size(15.0);
                ui.label(if *condition == demo.spec.condition { label.strong() } else { label });
            }
            ui.add_space(8.0);
            ui.label(&demo.spec.condition.description);
            ui.add_space(8.0);
            ui.label("W A S D   walk\nArrows, or click and mouse   look\nP   pause\nEsc   stop");
            ui.add_space(8.0);
            ui.label("The amber tick points to the goal: at the top, it is straight ahead.");
            if let Some(trial) = live.as_ref().and_then(|live| live.trial()) {
                ui.add_space(8.0);
                ui.strong(format!(
                    "{:.0} s, collisions: {}",
                    trial.time_s(),
                    trial.trail.collisions_m.len()
                ));
            }
        },
    );
    Ok(())
}
