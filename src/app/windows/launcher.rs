//! The window that opens without arguments. Each task runs as a command of its own.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use bevy::prelude::*;
use bevy::winit::WinitSettings;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, PrimaryEguiContext, egui};
use crossbeam_channel::{Receiver, TryRecvError};

use super::panels;
use crate::app::game::launch;

#[derive(Resource)]
struct Launcher {
    xr: bool,
    study: String,
    participant: String,
    replaces: String,
    out: String,
    trial: String,
    /// The lines that the running task prints. It closes when the task ends.
    running: Option<Receiver<String>>,
    output: String,
}

/// Runs until the window is closed.
pub fn run() -> anyhow::Result<()> {
    let (study, out) = ("published".into(), "study-results".into());
    let launcher = Launcher {
        xr: false,
        study,
        participant: default(),
        replaces: default(),
        out,
        trial: default(),
        running: None,
        output: default(),
    };
    launch::run("phosnav launcher", launch::Display::find(false)?, |app| {
        // It stays open beside a trial, and must not take that trial's frames.
        let idle =
            bevy::winit::UpdateMode::reactive_low_power(std::time::Duration::from_millis(500));
        app.add_plugins(super::egui_plugin)
            .insert_resource(launcher)
            .insert_resource(WinitSettings { focused_mode: idle, unfocused_mode: idle })
            .add_systems(Startup, |mut commands: Commands| {
                commands.spawn((Camera3d::default(), PrimaryEguiContext));
            })
            .add_systems(EguiPrimaryContextPass, show);
    })
}

fn show(mut contexts: EguiContexts, mut launcher: ResMut<Launcher>) -> Result {
    while let Some(line) = launcher
        .running
        .as_ref()
        .map(Receiver::try_recv)
        .filter(|line| *line != Err(TryRecvError::Empty))
    {
        match line {
            // The system's libraries chatter, and the task then says the same more plainly.
            Ok(line) if line.starts_with("ALSA lib") || line.contains("OpenXR-Loader") => {}
            Ok(line) => launcher.output += &(line + "\n"),
            Err(_) => launcher.running = None,
        }
    }
    let mut ui = panels::root(contexts.ctx_mut()?);
    egui::CentralPanel::default().show(&mut ui, |ui| {
        ui.spacing_mut().item_spacing.y = 8.0;
        if let Some(arguments) =
            ui.add_enabled_ui(launcher.running.is_none(), |ui| launcher.tasks(ui)).inner
        {
            launcher.output = format!("phosnav {}\n", arguments.join(" "));
            match start(&arguments) {
                Ok(lines) => (launcher.running, launcher.replaces) = (Some(lines), String::new()),
                Err(error) => launcher.output += &format!("error: {error}"),
            }
        }
        ui.separator();
        egui::ScrollArea::vertical()
            .stick_to_bottom(true)
            .show(ui, |ui| ui.monospace(&launcher.output));
    });
    Ok(())
}

impl Launcher {
    /// The arguments of the task whose button was clicked.
    fn tasks(&mut self, ui: &mut egui::Ui) -> Option<Vec<String>> {
        let mut chosen = None;
        let xr = self.xr.then(|| "--xr".to_owned());
        let mut offer = |ui: &mut egui::Ui,
                         label: &str,
                         is_ready: bool,
                         arguments: &[&str],
                         more: &[Option<String>]| {
            if ui.add_enabled(is_ready, egui::Button::new(label)).clicked() {
                chosen = Some(
                    arguments
                        .iter()
                        .map(|&word| word.to_owned())
                        .chain(more.iter().flatten().cloned())
                        .collect(),
                );
            }
        };
        ui.heading("phosnav");
        ui.horizontal(|ui| {
            offer(ui, "Walk the demo", true, &["demo"], std::slice::from_ref(&xr));
            offer(ui, "Build a street", true, &["edit"], &[]);
            offer(ui, "Check this machine", true, &["doctor"], std::slice::from_ref(&xr));
            ui.checkbox(&mut self.xr, "Use the headset");
        });
        ui.separator();
        egui::Grid::new("study").spacing([12.0, 8.0]).show(ui, |ui| {
            field(ui, "Study", &mut self.study, "A file, or published");
            field(ui, "Participant", &mut self.participant, "P01");
            field(ui, "In place of", &mut self.replaces, "Only for a replacement");
            field(ui, "Results", &mut self.out, "A folder");
        });
        ui.horizontal(|ui| {
            let (participant, out) = (
                format!("--participant={}", self.participant),
                format!("--out={}", self.out.trim()),
            );
            let replaces =
                (!self.replaces.trim().is_empty()).then(|| format!("--replaces={}", self.replaces));
            let more = [xr, replaces, Some("--".into()), Some(self.study.trim().into())];
            let is_ready =
                [&self.participant, &self.out].iter().all(|text| !text.trim().is_empty());
            offer(
                ui,
                "Run or resume the visit",
                is_ready,
                &["study", "run", &participant, &out],
                &more,
            );
            offer(ui, "Check the study", true, &["check", "--", self.study.trim()], &[]);
            let report = format!("{}-report", out.trim_end_matches(['/', '\\']));
            offer(
                ui,
                "Analyse the results",
                !self.out.trim().is_empty(),
                &["analyze", &report, "--", self.out.trim()],
                &[],
            );
        });
        ui.separator();
        egui::Grid::new("replay")
            .spacing([12.0, 8.0])
            .show(ui, |ui| field(ui, "Trial", &mut self.trial, "study-results/P01/trial-03"));
        offer(
            ui,
            "Replay",
            !self.trial.trim().is_empty(),
            &["replay", "--", self.trial.trim()],
            &[],
        );
        chosen
    }
}

fn field(ui: &mut egui::Ui, label: &str, text: &mut String, hint: &str) {
    ui.add_sized([80.0, 20.0], egui::Label::new(label));
    ui.add_sized([420.0, 20.0], egui::TextEdit::singleline(text).hint_text(hint));
    ui.end_row();
}

fn start(arguments: &[String]) -> std::io::Result<Receiver<String>> {
    // A file, where a pipe would fail the task's next message if the launcher were closed.
    let log = tempfile::NamedTempFile::new()?;
    let mut reader = BufReader::new(log.reopen()?);
    let log = log.into_file();
    let mut command = Command::new(std::env::current_exe()?);
    let mut task = command
        .args(arguments)
        .env("NO_COLOR", "1")
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log)
        .spawn()?;
    let (sender, lines) = crossbeam_channel::unbounded();
    std::thread::spawn(move || {
        loop {
            let has_ended = !matches!(task.try_wait(), Ok(None));
            (&mut reader)
                .lines()
                .map_while(std::io::Result::ok)
                .for_each(|line| drop(sender.send(line)));
            if has_ended {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
    });
    Ok(lines)
}
