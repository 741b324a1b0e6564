//! The command line: one file for each command.

mod check;
mod dataset;
mod detect;
mod generate;
mod import;
mod output;
mod percept;
mod schema;

use std::process::ExitCode;

use clap::Parser;

/// Walk city streets seeing only what a retinal implant would show.
#[derive(Parser)]
#[command(version)]
enum Command {
    Check(check::Check),
    Import(import::Import),
    Generate(generate::Generate),
    Schema(schema::Schema),
    Percept(percept::Percept),
    Dataset(dataset::Dataset),
    Detect(detect::Detect),
}

/// Runs the command in this process's arguments.
pub fn main() -> ExitCode {
    let result = match Command::parse() {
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
