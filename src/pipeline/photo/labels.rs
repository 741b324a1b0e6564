//! Which object of a photograph matters most, with the fields of the ranking paper's Table 1.

use std::path::Path;

use serde::Serialize;

use crate::files::{
    FileError, Row, Source, as_text_cell, csv_table, keep_copy, keyword, require_unique,
    write_atomically,
};
use crate::vision::ranking::{Context, Environment, Mode, Place, keywords};

keywords!(
    /// Why an object was chosen.
    Reason: Safety, Obstacle, Navigation, Task, Social, Contextual, ObjectSearch
);
keywords!(
    /// How far an object seems.
    Distance: Near, Medium, Far, Unknown
);

const COLUMNS: &str = "image environment scene mode target object annotation_id reason distance \
    importance confidence labelled_by";

/// A row of a file of labels.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Label {
    /// The photograph's file name.
    pub image: String,
    /// Whether the place is indoors or outdoors.
    pub environment: Environment,
    /// The kind of place.
    pub scene: Place,
    /// What the wearer is doing.
    pub mode: Mode,
    /// The class that a search looks for.
    pub target: Option<String>,
    /// The class of the chosen object.
    pub object: String,
    /// The chosen object's number among the annotations or detections.
    pub annotation_id: u64,
    /// Why the object was chosen.
    pub reason: Reason,
    /// How far the object seems.
    pub distance: Distance,
    /// How much the object matters, from 1 to 5.
    pub importance: u32,
    /// How sure the choice is, from 1 to 5.
    pub confidence: u32,
    /// The id of the person who chose.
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
    let typed = row.required(column, row.text(column))?;
    keyword(serde_json::Value::from(typed)).map_err(|error| row.error(format!("{column}: {error}")))
}

impl Label {
    /// Reads a file of labels.
    pub fn read_all(path: &Path) -> Result<Vec<Self>, FileError> {
        let source = Source::read(path)?;
        let table = source.table(&Vec::from_iter(COLUMNS.split(' ')), &[])?;
        let labels: Vec<_> = table.rows().map(Self::from_row).collect::<Result<_, _>>()?;
        require_unique("labelled pictures", labels.iter().map(|label| label.image.clone()))
            .map_err(|problem| source.error(problem))?;
        Ok(labels)
    }

    fn from_row(row: Row) -> Result<Self, FileError> {
        let text = |column| row.required(column, row.text(column)).map(String::from);
        let score = |column| row.required(column, row.whole(column, 1..=5)?);
        // An id may have more digits than a float holds.
        let id = |column| {
            let number = text(column)?.trim_end_matches(".0").parse::<u64>();
            number.map_err(|_| row.unusable(column, "a whole number"))
        };
        let label = Self {
            image: text("image")?,
            environment: word(&row, "environment")?,
            scene: word(&row, "scene")?,
            mode: word(&row, "mode")?,
            target: row.value("target").map(Into::into),
            object: text("object")?,
            annotation_id: id("annotation_id")?,
            reason: word(&row, "reason")?,
            distance: word(&row, "distance")?,
            importance: score("importance")?,
            confidence: score("confidence")?,
            labelled_by: row.text("labelled_by").unwrap_or_default().into(),
        };
        label.context().validate().map_err(|problem| row.error(problem))?;
        Ok(label)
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

    /// Adds this label to a file, in place of any label of its picture, and returns all of the
    /// file's labels. A file that holds more, such as a column of notes, is first kept under
    /// another name.
    pub fn save(&self, path: &Path) -> Result<Vec<Self>, FileError> {
        self.context().validate().map_err(|problem| FileError::at(&self.image, problem))?;
        let mut labels = if path.exists() { Self::read_all(path)? } else { Vec::new() };
        if std::fs::read(path).is_ok_and(|old| old != Self::table(&labels)) {
            keep_copy(path)?;
        }
        labels.retain(|label| label.image != self.image);
        labels.push(self.clone());
        write_atomically(path, &Self::table(&labels))?;
        Ok(labels)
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
