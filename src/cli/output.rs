//! What the commands have in common when they write.

use std::io::{self, Write};
use std::path::Path;

use indicatif::{ProgressBar, ProgressStyle};

use crate::files::FileError;

/// Prints a line on standard output. A reader that has had enough, such as `head`, is no error.
pub fn print(text: impl std::fmt::Display) -> anyhow::Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// A bar on standard error, shown only in a terminal.
pub fn progress(count: usize, things: &str) -> ProgressBar {
    let template = format!("{{wide_bar}} {{pos}}/{{len}} {things}, {{eta}} left");
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(count as u64).with_style(style)
}

/// Moves a bar for work that says how much is done, and out of how much.
pub fn follow(bar: &ProgressBar) -> impl Fn(usize, usize) + Sync {
    |done, count| {
        bar.set_length(count as u64);
        bar.set_position(done as u64);
    }
}

/// Refuses to mix a dataset with what is in a folder already.
pub fn require_empty(folder: &Path) -> Result<(), FileError> {
    if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(FileError::at(folder, "is not empty; choose a new folder"));
    }
    Ok(())
}
