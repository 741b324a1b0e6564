//! The command line: one file for each command.

mod analyze;
mod bench;
mod check;
mod dataset;
mod demo;
mod detect;
mod doctor;
mod edit;
mod encode;
mod export;
mod features;
mod generate;
mod import;
mod label;
mod output;
mod percept;
mod power;
mod render;
mod replay;
mod saliency;
mod schema;
mod simulate;
mod study;
mod walk;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// Walk city streets seeing only what a retinal implant would show.
#[derive(Parser)]
#[command(version, after_help = "Without a command, phosnav opens its launcher.")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    Demo(demo::Demo),
    Walk(walk::Walk),
    #[command(subcommand)]
    Study(study::Study),
    Replay(replay::Replay),
    Analyze(analyze::Analyze),
    Power(power::Power),
    Export(export::Export),
    Doctor(doctor::Doctor),
    Edit(edit::Edit),
    Check(check::Check),
    Import(import::Import),
    Generate(generate::Generate),
    Schema(schema::Schema),
    Render(render::Render),
    Percept(percept::Percept),
    Label(label::Label),
    Features(features::Features),
    #[command(subcommand)]
    Saliency(saliency::Saliency),
    Dataset(dataset::Dataset),
    Detect(detect::Detect),
    Encode(encode::Encode),
    Bench(bench::Bench),
    /// Print the script that completes phosnav's commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command in this process's arguments.
pub fn main() -> ExitCode {
    let result = match Arguments::parse().command {
        Some(command) => command.run(),
        None if crate::app::game::launch::has_display() => crate::app::windows::launcher::run(),
        None => output::print(Arguments::command().render_help()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Demo(command) => command.run(),
            Self::Walk(command) => command.run(),
            Self::Bench(command) => command.run(),
            Self::Edit(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Import(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Schema(command) => command.run(),
            Self::Render(command) => command.run(),
            Self::Percept(command) => command.run(),
            Self::Label(command) => command.run(),
            Self::Features(command) => command.run(),
            Self::Saliency(command) => command.run(),
            Self::Dataset(command) => command.run(),
            Self::Detect(command) => command.run(),
            Self::Encode(command) => command.run(),
            Self::Study(command) => command.run(),
            Self::Replay(command) => command.run(),
            Self::Analyze(command) => command.run(),
            Self::Power(command) => command.run(),
            Self::Export(command) => command.run(),
            Self::Doctor(command) => command.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "phosnav", &mut script);
                output::print(String::from_utf8(script)?.trim_end())
            }
        }
    }
}
