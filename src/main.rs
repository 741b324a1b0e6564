//! The `phosnav` program.

fn main() -> std::process::ExitCode {
    phosnav::cli::main()
}
