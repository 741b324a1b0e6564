//! The command line: one file for each command.

mod bench;
mod check;
mod dataset;
mod demo;
mod detect;
mod generate;
mod import;
mod output;
mod percept;
mod schema;
mod walk;

use std::process::ExitCode;

use clap::Parser;

/// Walk city streets seeing only what a retinal implant would show.
#[derive(Parser)]
#[command(version)]
enum Command {
    Demo(demo::Demo),
    Walk(walk::Walk),
    Check(check::Check),
    Import(import::Import),
    Generate(generate::Generate),
    Schema(schema::Schema),
    Percept(percept::Percept),
    Dataset(dataset::Dataset),
    Detect(detect::Detect),
    Bench(bench::Bench),
}

/// Runs the command in this process's arguments.
pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Demo(command) => command.run(),
        Command::Walk(command) => command.run(),
        Command::Bench(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Import(command) => command.run(),
        Command::Generate(command) => command.run(),
        Command::Schema(command) => command.run(),
        Command::Percept(command) => command.run(),
        Command::Dataset(command) => command.run(),
        Command::Detect(command) => command.run(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
