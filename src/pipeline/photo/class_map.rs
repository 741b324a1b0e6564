//! The user's word on what the classes of their annotations are.

use crate::files::{plain_keyword, suggestion};
use crate::vision::ranking::{known_class, known_classes};

/// Takes classes of the annotations to classes that the ranker knows.
#[derive(Debug, Clone, Default)]
pub struct ClassMap {
    /// Each class of the annotations that is taken for another, with that known class.
    pub pairs: Vec<(String, String)>,
}

impl ClassMap {
    /// The class that an object goes by.
    pub fn apply<'a>(&'a self, class: &'a str) -> &'a str {
        let pair = self.pairs.iter().find(|(name, _)| plain_keyword(name) == plain_keyword(class));
        pair.map_or(class, |(_, known)| known)
    }

    /// Checks that each mapped name is among `classes`, and is taken to one known class.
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
