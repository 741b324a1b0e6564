//! Where the files of networks lie.

use std::path::{Path, PathBuf};

use crate::files::typed_path;

/// Where the networks that are too large to ship are put.
pub fn installed_folder() -> PathBuf {
    dirs::data_local_dir().unwrap_or_default().join("phosnav").join("networks")
}

/// The file that a user names from `folder`. `installed:NAME` is one in the [`installed_folder`].
pub(crate) fn locate(folder: &Path, typed: &str) -> PathBuf {
    let typed = typed_path(typed);
    match typed.strip_prefix("installed:") {
        Some(name) => installed_folder().join(name),
        None => folder.join(&typed),
    }
}
