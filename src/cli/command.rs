//! The list of commands, and the program's way in.

use std::ffi::OsString;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Context;
use clap::{CommandFactory, Parser};

use super::output::print;
use super::{
    acuity, analyze, bench, check, dataset, demo, detect, doctor, edit, encode, export, features,
    generate, import, label, live, networks, percept, picture, power, render, replay, saliency,
    schema, signs, study, walk,
};
use crate::app::game::launch::has_display;
use crate::app::windows::launcher;
use crate::pipeline::{Interpreter, permit_all_python};

/// Walk city streets seeing only what a retinal implant would show.
#[derive(Parser)]
#[command(version, after_help = "Without a command, phosnav opens its launcher.")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Run the Python that conditions name. It can do all that you can, so trust it first
    #[arg(long, global = true, help_heading = "Python")]
    allow_python: bool,
}

/// The Python in which the command runs, if pip installed it.
pub struct Host {
    /// What runs conditions' Python, if the user allows that.
    pub interpreter: Arc<dyn Interpreter>,
    /// The program and the arguments that start the command anew.
    pub program: Vec<OsString>,
}

#[derive(clap::Subcommand)]
enum Command {
    Demo(demo::Demo),
    Walk(walk::Walk),
    Live(live::Live),
    #[command(subcommand)]
    Study(study::Study),
    Replay(replay::Replay),
    Analyze(analyze::Analyze),
    Power(power::Power),
    Export(export::Export),
    Doctor(doctor::Doctor),
    Edit(edit::Edit),
    Check(check::Check),
    Picture(picture::Picture),
    Import(import::Import),
    Generate(generate::Generate),
    Schema(schema::Schema),
    Render(render::Render),
    Networks(networks::Networks),
    Percept(percept::Percept),
    Signs(signs::Signs),
    Acuity(acuity::Acuity),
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
        /// The shell to complete commands in
        shell: clap_complete::Shell,
    },
}

/// Runs the command in this process's arguments.
pub fn main() -> ExitCode {
    run(std::env::args_os().collect(), None).into()
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
pub fn run(words: Vec<OsString>, host: Option<Host>) -> u8 {
    match Arguments::parse_from(words).run(host) {
        Ok(()) => 0,
        Err(error) => {
            eprintln!("error: {error:#}");
            1
        }
    }
}

impl Arguments {
    fn run(self, host: Option<Host>) -> anyhow::Result<()> {
        if self.allow_python {
            let host = host.as_ref().context(
                "this phosnav has no Python in it; use the command of the Python package",
            )?;
            permit_all_python(host.interpreter.clone());
        }
        match self.command {
            Some(command) => command.run(),
            None if has_display() => {
                let mut program = match host {
                    Some(host) => host.program,
                    None => vec![std::env::current_exe()?.into()],
                };
                program.extend(self.allow_python.then(|| "--allow-python".into()));
                launcher::run(program)
            }
            None => print(Self::command().render_help()),
        }
    }
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Demo(command) => command.run(),
            Self::Walk(command) => command.run(),
            Self::Live(command) => command.run(),
            Self::Bench(command) => command.run(),
            Self::Edit(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Picture(command) => command.run(),
            Self::Import(command) => command.run(),
            Self::Generate(command) => command.run(),
            Self::Schema(command) => command.run(),
            Self::Render(command) => command.run(),
            Self::Networks(command) => command.run(),
            Self::Percept(command) => command.run(),
            Self::Signs(command) => command.run(),
            Self::Acuity(command) => command.run(),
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
                print(String::from_utf8(script)?.trim_end())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn help(command: &str) -> String {
        Arguments::try_parse_from(["phosnav", command, "--help"]).err().unwrap().to_string()
    }

    #[test]
    fn a_class_can_be_mapped_only_with_annotations() {
        let parses = |line: &str| Arguments::try_parse_from(line.split(' ')).is_ok();
        assert!(parses("phosnav label a --out b --class rollator=chair --annotations c"));
        assert!(!parses("phosnav label a --out b --class rollator=chair"));
    }

    #[test]
    fn help_lists_the_words_that_a_flag_takes_with_their_meanings() {
        let percept = help("percept");
        for line in ["left:", "The left eye\n", "curcio:", "280 um a degree\n"] {
            assert!(percept.contains(line), "{percept}");
        }
        assert!(help("walk").contains("route:"));
        assert!(help("generate").contains("square:"));
    }

    #[test]
    fn a_word_is_read_in_any_letter_case_and_a_wrong_one_gets_the_list() {
        let demo = |eye| Arguments::try_parse_from(["phosnav", "demo", "--eye", eye]);
        assert!(demo("LEFT").is_ok());
        assert!(demo("both").err().unwrap().to_string().contains("left, right"));
    }

    #[test]
    fn shared_flags_leave_a_command_its_own_summary() {
        assert!(help("render").starts_with("Show a photo"));
        assert!(help("label").starts_with("Mark the most"));
    }
}
