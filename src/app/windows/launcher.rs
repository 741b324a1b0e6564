//! The window that opens without arguments. Each task runs as a command of its own.

use std::ffi::OsString;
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
    /// The program that runs each task, and its first arguments.
    program: Vec<OsString>,
    xr: bool,
    study: String,
    participant: String,
    replaces: String,
    out: String,
    trial: String,
    /// The lines that the running task prints. The channel closes when the task ends.
    running: Option<Receiver<String>>,
    output: String,
}

/// Runs until the window is closed. `program` has the words that start phosnav anew.
pub fn run(program: Vec<OsString>) -> anyhow::Result<()> {
    let launcher = Launcher {
        program,
        xr: false,
        study: "published".into(),
        participant: default(),
        replaces: default(),
        out: "study-results".into(),
        trial: default(),
        running: None,
        output: default(),
    };
    launch::run("phosnav launcher", launch::Display::find(false)?, |app| {
        // The launcher stays open beside a trial, and must not take that trial's frames.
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
    launcher.read_output();
    let mut ui = panels::root(contexts.ctx_mut()?);
    egui::CentralPanel::default().show(&mut ui, |ui| {
        ui.spacing_mut().item_spacing.y = 8.0;
        let clicked = ui.add_enabled_ui(launcher.running.is_none(), |ui| launcher.tasks(ui)).inner;
        if let Some(arguments) = clicked {
            launcher.begin(&arguments);
        }
        ui.separator();
        egui::ScrollArea::vertical()
            .stick_to_bottom(true)
            .show(ui, |ui| ui.monospace(&launcher.output));
    });
    Ok(())
}

impl Launcher {
    fn begin(&mut self, arguments: &[String]) {
        self.output = format!("phosnav {}\n", arguments.join(" "));
        match start(&self.program, arguments) {
            Ok(lines) => {
                self.running = Some(lines);
                self.replaces.clear();
            }
            Err(error) => self.output += &format!("error: {error}"),
        }
    }

    /// Takes in what the running task has printed since the last frame.
    fn read_output(&mut self) {
        while let Some(lines) = &self.running {
            match lines.try_recv() {
                // The system's libraries chatter, and the task then says the same more plainly.
                Ok(line) if line.starts_with("ALSA lib") || line.contains("OpenXR-Loader") => {}
                Ok(line) => self.output += &(line + "\n"),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => self.running = None,
            }
        }
    }

    /// Shows every task, and returns the arguments of the one whose button was clicked.
    fn tasks(&mut self, ui: &mut egui::Ui) -> Option<Vec<String>> {
        let mut chosen = None;
        let mut offer = |ui: &mut egui::Ui, label: &str, is_ready: bool, arguments: Vec<String>| {
            if ui.add_enabled(is_ready, egui::Button::new(label)).clicked() {
                chosen = Some(arguments);
            }
        };
        ui.heading("phosnav");
        ui.horizontal(|ui| {
            offer(ui, "Walk the demo", true, self.with_xr(&["demo"]));
            offer(ui, "Build a street", true, words(&["edit"]));
            offer(ui, "Check this machine", true, self.with_xr(&["doctor"]));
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
            let out = self.out.trim();
            let can_visit = !self.participant.trim().is_empty() && !out.is_empty();
            offer(ui, "Run or resume the visit", can_visit, self.visit_arguments());
            offer(ui, "Check the study", true, words(&["check", "--", self.study.trim()]));
            let report = format!("--out={}-report", out.trim_end_matches(['/', '\\']));
            offer(
                ui,
                "Analyse the results",
                !out.is_empty(),
                words(&["analyze", &report, "--", out]),
            );
        });
        ui.separator();
        egui::Grid::new("replay")
            .spacing([12.0, 8.0])
            .show(ui, |ui| field(ui, "Trial", &mut self.trial, "study-results/P01/trial-03"));
        let trial = self.trial.trim();
        offer(ui, "Replay", !trial.is_empty(), words(&["replay", "--", trial]));
        chosen
    }

    fn visit_arguments(&self) -> Vec<String> {
        let participant = format!("--participant={}", self.participant);
        let out = format!("--out={}", self.out.trim());
        let mut arguments = self.with_xr(&["study", "run", &participant, &out]);
        if !self.replaces.trim().is_empty() {
            arguments.push(format!("--replaces={}", self.replaces));
        }
        arguments.extend(words(&["--", self.study.trim()]));
        arguments
    }

    /// The arguments, and `--xr` if the headset is to be used.
    fn with_xr(&self, arguments: &[&str]) -> Vec<String> {
        let mut arguments = words(arguments);
        if self.xr {
            arguments.push("--xr".into());
        }
        arguments
    }
}

fn words(arguments: &[&str]) -> Vec<String> {
    arguments.iter().map(|&word| word.to_owned()).collect()
}

fn field(ui: &mut egui::Ui, label: &str, text: &mut String, hint: &str) {
    ui.add_sized([80.0, 20.0], egui::Label::new(label));
    ui.add_sized([420.0, 20.0], egui::TextEdit::singleline(text).hint_text(hint));
    ui.end_row();
}

fn start(program: &[OsString], arguments: &[String]) -> std::io::Result<Receiver<String>> {
    // A file, where a pipe would fail the task's next message if the launcher were closed.
    let log = tempfile::NamedTempFile::new()?;
    let mut reader = BufReader::new(log.reopen()?);
    let log = log.into_file();
    let mut command = Command::new(&program[0]);
    let mut task = command
        .args(&program[1..])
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
            for line in (&mut reader).lines().map_while(std::io::Result::ok) {
                drop(sender.send(line));
            }
            if has_ended {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(200));
        }
    });
    Ok(lines)
}
