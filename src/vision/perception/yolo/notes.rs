//! What Ultralytics's exporters note in an ONNX file's metadata.

use crate::vision::error::VisionError;

/// What a detector's file says of itself. One from another exporter says nothing.
#[derive(Debug, Default)]
pub(super) struct Notes {
    /// The names of the detector's classes, in the order of their numbers.
    pub names: Vec<String>,
    /// Whether the detector is an RT-DETR, which takes a stretched picture and gives boxes in
    /// shares of it.
    pub is_rt_detr: bool,
    /// Whether the file names a task. YOLOv5's own exporter does not, and only that gives an objectness.
    pub names_task: bool,
    /// How many numbers a pose model adds to each box.
    pub keypoint_values: usize,
}

impl Notes {
    /// Reads a network's notes with `metadata`, and refuses one whose task gives no upright boxes.
    pub fn read(
        network: &str,
        metadata: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, VisionError> {
        let task = metadata("task");
        if let Some(task) = &task
            && !["detect", "segment", "pose"].contains(&task.as_str())
        {
            return Err(VisionError::DetectorTask { network: network.into(), task: task.clone() });
        }
        // Older exports have no head, and begin their description with "Ultralytics rtdetr-l model".
        let description = metadata("description").unwrap_or_default();
        let model = description.split(' ').nth(1).map(String::from);
        let head = metadata("head").or(model).unwrap_or_default();
        Ok(Self {
            names: metadata("names").map_or(Vec::new(), |listing| class_names(&listing)),
            is_rt_detr: head.to_lowercase().replace('-', "").contains("rtdetr"),
            names_task: task.is_some(),
            keypoint_values: metadata("kpt_shape").map_or(0, |shape| product(&shape)),
        })
    }
}

/// The product of a list such as `[17, 3]`.
fn product(list: &str) -> usize {
    let numbers = list.split(|letter: char| !letter.is_ascii_digit());
    let numbers = numbers.filter_map(|digits| digits.parse::<u16>().ok());
    numbers.take(2).map(usize::from).product()
}

/// The names are noted as Python prints a dictionary, `{0: 'person', 1: "driver's cab"}`, or by older
/// releases of YOLOv5 as it prints a list. Either way they are what stands in quotation marks.
fn class_names(listing: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut letters = listing.chars();
    while let Some(mark) = letters.find(|letter| ['\'', '"'].contains(letter)) {
        let mut name = String::new();
        while let Some(letter) = letters.next().filter(|&letter| letter != mark) {
            let unescaped = if letter == '\\' { letters.next() } else { Some(letter) };
            name.extend(unescaped);
        }
        // Written as JSON, a dictionary has its keys in quotation marks too.
        if !letters.as_str().starts_with(':') {
            names.push(name);
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_may_hold_commas_and_quotes() {
        for listing in [
            r#"{0: 'person', 1: "bin, driver's", 2: 'car'}"#,
            r#"['person', 'bin, driver\'s', 'car']"#,
            r#"{"0": "person", "1": "bin, driver's", "2": "car"}"#,
        ] {
            assert_eq!(class_names(listing), ["person", "bin, driver's", "car"], "{listing}");
        }
    }
}
