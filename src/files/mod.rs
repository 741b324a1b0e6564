//! Reading and writing users' files: size limits, located errors and bundled names.

mod bundled;
#[cfg(feature = "app")]
mod choices;
mod error;
mod finite;
mod hash;
mod json;
mod keyword;
mod names;
mod paths;
mod picture;
mod ranges;
mod source;
mod table;
pub mod video;
mod write;

pub use bundled::Bundle;
#[cfg(feature = "app")]
pub(crate) use choices::{Choice, choices};
pub(crate) use error::AtPath;
pub use error::FileError;
pub use hash::{sha256_hex, sha256_of_file};
pub use json::{Versioned, read_record, tidy_json};
pub use keyword::keyword;
pub(crate) use keyword::{optional_keyword, plain_keyword};
pub(crate) use names::{require_unique, suggestion};
pub use paths::files_in;
pub(crate) use paths::{paths_in, typed_path};
pub(crate) use picture::{PICTURE_ADVICE, is_picture, on_black};
pub use picture::{read_picture, save_picture};
pub(crate) use ranges::{check_ranges, require_within};
pub use source::Source;
pub(crate) use source::{MAX_FILE_BYTES, read_bytes};
pub use table::{Row, Table, csv_table};
pub(crate) use table::{as_text_cell, csv_bytes, csv_header, csv_table_with, rounded};
pub(crate) use write::{keep_copy, require_distinct, write_atomically};
