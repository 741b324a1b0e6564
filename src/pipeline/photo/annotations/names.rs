//! Which of the listed pictures a photograph is. Labelling tools move and rename what they are given.

use std::path::Path;

use itertools::Itertools;
use percent_encoding::percent_decode_str;

use crate::files::typed_path;

/// The `file_name` of a listed picture.
pub(super) struct ListedName {
    /// The name as the listing gives it.
    pub typed: String,
    /// The picture's folders and file name, from the root. The listing's own folder comes first.
    parts: Vec<String>,
    /// The [`slug`]s of the names that the picture may have had before it was uploaded.
    originals: Vec<String>,
}

impl ListedName {
    /// Reads a `file_name` of the listing at `listing_path`.
    pub fn new(typed: String, listing_path: &Path) -> Self {
        let mut parts = parts_of(listing_path);
        parts.pop();
        parts.extend(typed_path(&typed).split('/').map(String::from));
        Self { originals: originals(&typed), typed, parts }
    }
}

/// The places in `listed` of the pictures that fit a photograph best: those of its own name, and among
/// them those that share the most folders with it; or else those that a tool renamed from its name.
pub(super) fn best_fits<'a>(
    photo: &Path,
    listed: impl Iterator<Item = &'a ListedName> + Clone,
) -> Vec<usize> {
    let parts = parts_of(photo);
    let shared_parts = |name: &ListedName| {
        let pairs = name.parts.iter().rev().zip(parts.iter().rev());
        pairs.take_while(|(listed, own)| listed == own).count()
    };
    let most = listed.clone().map(shared_parts).max().unwrap_or(0);
    if most > 0 {
        return listed.positions(|name| shared_parts(name) == most).collect();
    }
    let own = slug(&photo.file_name().unwrap_or_default().to_string_lossy());
    listed.positions(|name| name.originals.contains(&own)).collect()
}

fn parts_of(path: &Path) -> Vec<String> {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    whole.iter().map(|part| part.to_string_lossy().into()).collect()
}

/// A name's words in small letters. Tools replace spaces, dots and brackets, each in its own way.
fn slug(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).join("-").to_lowercase()
}

fn originals(file_name: &str) -> Vec<String> {
    // Label Studio may give an address, such as /data/local-files/?d=my%20photo.jpg.
    let decoded = typed_path(&percent_decode_str(file_name).decode_utf8_lossy());
    let name = decoded.rsplit('/').next().unwrap_or_default();
    let name = name.strip_prefix("?d=").unwrap_or(name);
    // Roboflow turns photo.png into photo_png.rf.HASH.jpg.
    let name = name.rsplit_once(".rf.").map_or(name, |(original, _)| original);
    std::iter::successors(Some(name), |name| without_prefix(name)).map(slug).collect()
}

/// Label Studio puts eight hexadecimal digits and "-" before an upload, and eight more and "__"
/// before a download. A date such as 20240131 is part of the name.
fn without_prefix(name: &str) -> Option<&str> {
    let (prefix, rest) = name.split_at_checked(8)?;
    let is_date = jiff::civil::Date::strptime("%Y%m%d", prefix)
        .is_ok_and(|date| (1900..2100).contains(&date.year()));
    if is_date || !prefix.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    rest.strip_prefix('-').or(rest.strip_prefix("__"))
}
