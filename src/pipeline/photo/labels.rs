//! Which object of a photograph matters most, with the fields of the ranking paper's Table 1.

use std::path::Path;

use serde::Serialize;

use crate::files::{
    FileError, Row, Source, as_text_cell, csv_table, keyword, require_unique, write_atomically,
};
use crate::vision::ranking::{Context, Environment, Mode, Place, keywords};

keywords!(
    /// Why an object was chosen.
    Reason: Safety, Obstacle, Navigation, Task, Social, Contextual, ObjectSearch
);
keywords!(
    /// How far it seems.
    Distance: Near, Medium, Far, Unknown
);

/// A row of a file of labels.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Label {
    /// The photograph's file name.
    pub image: String,
    /// The kind of place.
    pub environment: Environment,
    /// The place.
    pub scene: Place,
    /// The activity.
    pub mode: Mode,
    /// What is looked for.
    pub target: Option<String>,
    /// The class of the chosen object.
    pub object: String,
    /// Its number among the annotations or detections.
    pub annotation_id: u64,
    /// Why it was chosen.
    pub reason: Reason,
    /// How far it seems.
    pub distance: Distance,
    /// From 1 to 5.
    pub importance: u32,
    /// From 1 to 5.
    pub confidence: u32,
    /// Who chose.
    pub labelled_by: String,
}

impl Default for Label {
    fn default() -> Self {
        Self {
            image: String::new(),
            environment: Environment::Unknown,
            scene: Place::General,
            mode: Mode::Walking,
            target: None,
            object: String::new(),
            annotation_id: 0,
            reason: Reason::Obstacle,
            distance: Distance::Unknown,
            importance: 3,
            confidence: 3,
            labelled_by: String::new(),
        }
    }
}

fn word<T: serde::de::DeserializeOwned>(row: &Row, column: &str) -> Result<T, FileError> {
    keyword(serde_json::Value::from(row.required(column, row.text(column))?))
        .map_err(|error| row.error(format!("{column}: {error}")))
}

impl Label {
    /// Reads a file of labels.
    pub fn read_all(path: &Path) -> Result<Vec<Self>, FileError> {
        let source = Source::read(path)?;
        let columns = "image environment scene mode target object annotation_id reason distance importance confidence labelled_by";
        let table = source.table(&Vec::from_iter(columns.split(' ')), &[])?;
        let read = |row: Row| {
            let text = |column| row.required(column, row.text(column)).map(String::from);
            let score = |column| row.required(column, row.whole(column, 1..=5)?);
            let label = Self {
                image: text("image")?,
                environment: word(&row, "environment")?,
                scene: word(&row, "scene")?,
                mode: word(&row, "mode")?,
                target: row.value("target").map(Into::into),
                object: text("object")?,
                annotation_id: text("annotation_id")?
                    .trim_end_matches(".0")
                    .parse()
                    .map_err(|_| row.unusable("annotation_id", "a whole number"))?,
                reason: word(&row, "reason")?,
                distance: word(&row, "distance")?,
                importance: score("importance")?,
                confidence: score("confidence")?,
                labelled_by: row.text("labelled_by").unwrap_or_default().into(),
            };
            label.context().validate().map_err(|problem| row.error(problem)).map(|()| label)
        };
        let labels: Vec<_> = table.rows().map(read).collect::<Result<_, _>>()?;
        require_unique("labelled pictures", labels.iter().map(|label| label.image.clone()))
            .map_err(|problem| source.error(problem))?;
        Ok(labels)
    }

    /// The bytes of a file of labels.
    pub fn table(labels: &[Self]) -> Vec<u8> {
        let as_text = |label: &Self| Self {
            image: as_text_cell(&label.image),
            target: label.target.as_deref().map(as_text_cell),
            object: as_text_cell(&label.object),
            labelled_by: as_text_cell(&label.labelled_by),
            ..label.clone()
        };
        csv_table(&Vec::from_iter(labels.iter().map(as_text)))
    }

    /// Adds it to a file, in place of any label of its picture, and returns all. A file that holds more than labels,
    /// such as a column of notes, is first kept under another name.
    pub fn save(&self, path: &Path) -> Result<Vec<Self>, FileError> {
        self.context().validate().map_err(|problem| FileError::at(&self.image, problem))?;
        let mut labels = if path.exists() { Self::read_all(path)? } else { Vec::new() };
        if std::fs::read(path).is_ok_and(|old| old != Self::table(&labels)) {
            crate::files::keep_copy(path)?;
        }
        labels.retain(|label| label.image != self.image);
        labels.push(self.clone());
        write_atomically(path, &Self::table(&labels)).map(|()| labels)
    }

    /// What the wearer is doing, and where.
    pub fn context(&self) -> Context {
        Context {
            environment: self.environment,
            scene: self.scene,
            mode: self.mode,
            target: self.target.clone(),
        }
    }
}
