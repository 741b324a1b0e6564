//! The `phosnav` program.

use std::env;

fn main() -> std::process::ExitCode {
    // SAFETY: no other thread exists yet.
    unsafe {
        // ONNX Runtime starts its telemetry before its API can switch that off.
        env::set_var("ORT_DISABLE_TELEMETRY", "1");
        // Outside a desktop session, Mesa's layer that picks a GPU prints a harmless "error".
        if env::var_os("XDG_RUNTIME_DIR").is_none() {
            env::set_var("NODEVICE_SELECT", "1");
        }
    }
    phosnav::cli::main()
}
