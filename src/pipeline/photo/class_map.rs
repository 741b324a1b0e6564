//! The user's word on what the classes of their annotations are.

use crate::files::{plain_keyword, suggestion};
use crate::vision::ranking::{known_class, known_classes};

/// Takes classes of the annotations to classes that the ranker knows.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct ClassMap {
    /// Take a class of the annotations for a known one, as in rollator=chair. Several, with commas or repeated
    #[arg(long = "class", value_name = "NAME=KNOWN", value_parser = pair, value_delimiter = ',', requires = "annotations")]
    pub pairs: Vec<(String, String)>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, known) = text.rsplit_once('=').ok_or("give two classes, as in rollator=chair")?;
    Ok((name.into(), known.trim().into()))
}

impl ClassMap {
    /// The class that an object goes by.
    pub fn apply<'a>(&'a self, class: &'a str) -> &'a str {
        let pair = self.pairs.iter().find(|(name, _)| plain_keyword(name) == plain_keyword(class));
        pair.map_or(class, |(_, known)| known)
    }

    /// Checks that it takes each of its names, which must be among `classes`, to one known class.
    pub(super) fn require_among(&self, classes: &[String]) -> Result<(), String> {
        for (name, known) in &self.pairs {
            if classes.iter().all(|class| plain_keyword(class) != plain_keyword(name)) {
                let hint = suggestion(name, classes.iter().map(String::as_str));
                return Err(format!("has no class {name:?} to take for {known}{hint}"));
            }
            if known_class(known).is_none() {
                let hint = suggestion(known, known_classes());
                return Err(format!(
                    "its class {name:?} is to be taken for {known:?}, which is unknown too; use one \
                     of COCO's classes or the street's{hint}"
                ));
            }
            if self.apply(name) != known {
                return Err(format!("its class {name:?} is to be taken for two others; keep one"));
            }
        }
        Ok(())
    }
}
