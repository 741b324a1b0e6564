//! A run of the program ffmpeg.

use std::path::Path;
use std::process::{Child, Command};

use crate::files::FileError;

/// A running ffmpeg, which is stopped when this is dropped.
pub(super) struct Ffmpeg(pub Child);

impl Ffmpeg {
    /// The command, with the arguments that every run has.
    pub fn command() -> Command {
        let mut command = Command::new("ffmpeg");
        command.args(["-nostdin", "-loglevel", "error"]);
        command
    }

    /// Starts a command that reads or writes `video`.
    pub fn start(command: &mut Command, video: &Path) -> Result<Self, FileError> {
        match command.spawn() {
            Ok(child) => Ok(Self(child)),
            Err(cause) => {
                Err(FileError::at(video, format!("a video needs ffmpeg; install it: {cause}")))
            }
        }
    }

    /// Closes ffmpeg's input, waits for it to end, and says whether it succeeded.
    pub fn succeeds(&mut self) -> bool {
        self.0.wait().is_ok_and(|status| status.success())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        // It may have ended already.
        drop(self.0.kill().and_then(|()| self.0.wait()));
    }
}
