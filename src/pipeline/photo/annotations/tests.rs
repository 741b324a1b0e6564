use glam::uvec2;
use serde_json::{Value, json};

use super::*;

const SIZE_PX: UVec2 = uvec2(20, 10);

/// A listing of pictures of [`SIZE_PX`], each with one object. Ids count from 0.
fn listing(file_names: &[&str]) -> Value {
    let image = |(id, name)| json!({"id": id, "file_name": name, "width": 20, "height": 10});
    let object = |id| json!({"id": id, "image_id": id, "category_id": 0, "bbox": [2, 3, 4, 2]});
    json!({
        "images": Vec::from_iter(file_names.iter().enumerate().map(image)),
        "categories": [{"id": 0, "name": "car"}],
        "annotations": Vec::from_iter((0..file_names.len()).map(object)),
    })
}

fn read(listing: &Value) -> Result<Annotations, FileError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("any.json");
    std::fs::write(&path, listing.to_string()).unwrap();
    Annotations::read(&path, &ClassMap::default())
}

/// The place in `file_names` of the picture that `photo` is taken for.
fn taken_for(photo: &str, file_names: &[&str]) -> Result<u64, String> {
    let found = read(&listing(file_names)).unwrap().of(photo.as_ref(), SIZE_PX);
    found.map(|(objects, _)| objects[0].id).map_err(|error| error.problem)
}

/// The pixels of the one object, once it has these keys.
fn pixels(keys: &Value) -> Result<Vec<UVec2>, String> {
    let mut listing = listing(&["a.png"]);
    listing["annotations"][0].as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    let found = read(&listing).unwrap().of("a.png".as_ref(), SIZE_PX);
    let (objects, _) = found.map_err(|error| error.problem)?;
    Ok(objects.iter().flat_map(|object| object.pixels(SIZE_PX)).collect())
}

fn block(columns: std::ops::Range<u32>, rows: std::ops::Range<u32>) -> Vec<UVec2> {
    rows.cartesian_product(columns).map(|(y, x)| uvec2(x, y)).collect()
}

#[test]
fn a_photo_is_found_under_the_names_that_tools_give_it() {
    for listed in [
        "street/My photo (1).png",
        "images\\1/90fbb0c7-My_photo_1.png",
        "..\\..\\media\\upload\\4\\12345678-My_photo_1.png",
        "images/0a1b2c3d__90fbb0c7-My_photo_1.png",
        "/data/local-files/?d=My%20photo%20%281%29.png",
        "/data/local-files/?d=street%5CMy%20photo%20%281%29.png",
        "My-photo-1-_png.rf.12041255cb6e02ee6ff549040f721be9.jpg",
    ] {
        assert_eq!(taken_for("My photo (1).png", &["other.png", listed]), Ok(1), "{listed}");
    }
    let exported = "90fbb0c7-a.png";
    assert_eq!(taken_for(exported, &["a.png", &format!("images\\{exported}")]), Ok(1));
}

#[test]
fn a_photo_is_never_taken_for_another() {
    assert_eq!(taken_for("a.png", &["90fbb0c7-a.png", "a.png"]), Ok(1));
    assert_eq!(taken_for("night/a.png", &["day/a.png", "night/a.png"]), Ok(1));
    for listed in ["20240131-a.png", "my-a.png", "a.jpg"] {
        assert!(taken_for("a.png", &[listed]).unwrap_err().starts_with("does not list a.png"));
    }
    // Roboflow's augmented copies are flipped or cropped, so neither is the original.
    for listed in [["a_png.rf.1f.jpg", "a_png.rf.2e.jpg"], ["day/a.png", "night/a.png"]] {
        assert!(taken_for("a.png", &listed).unwrap_err().contains("more than once"));
    }
}

#[test]
fn every_form_of_a_mask_covers_the_same_pixels() {
    // The columns 2 and 3 of the rows 3 and 4, which is the left half of the box.
    let runs = json!({"size": [10, 20], "counts": [23, 2, 8, 2, 165]});
    for keys in [
        json!({"segmentation": [[2, 3, 4, 3, 4, 5, 2, 5]]}),
        json!({"segmentation": [2, 3, 4, 3, 4, 5, 2, 5]}),
        json!({"segmentation": runs}),
        json!({"segmentation": runs, "iscrowd": 1, "attributes": {"occluded": false}}),
        // As pycocotools packs those runs.
        json!({"segmentation": {"size": [10, 20], "counts": "g0280m4"}}),
    ] {
        assert_eq!(pixels(&keys), Ok(block(2..4, 3..5)), "{keys}");
    }
}

#[test]
fn without_a_mask_the_box_serves() {
    for keys in [
        json!({"segmentation": []}),
        json!({"segmentation": [[]]}),
        json!({"segmentation": {}}),
        json!({"segmentation": null}),
        json!({"bbox": ["2.0", "3", "4", "2"], "image_id": "0"}),
        json!({"bbox": [6, 5, -4, -2]}),
        json!({"attributes": {"rotation": 0.0}}),
    ] {
        assert_eq!(pixels(&keys), Ok(block(2..6, 3..5)), "{keys}");
    }
}

#[test]
fn a_box_that_cvat_has_turned_is_turned_clockwise_about_its_centre() {
    let turned = |bbox: [u32; 4], deg: f64| {
        pixels(&json!({"bbox": bbox, "segmentation": [], "attributes": {"rotation": deg}})).unwrap()
    };
    assert_eq!(turned([2, 3, 4, 2], 90.0), block(3..5, 2..6));
    // The right end of a bar around (10, 5) goes down.
    let bar = turned([5, 4, 10, 2], 45.0);
    assert!(bar.contains(&uvec2(12, 7)) && !bar.contains(&uvec2(12, 2)));
}

#[test]
fn run_lengths_that_do_not_fit_their_picture_are_refused() {
    for (runs, part) in [
        (json!({"size": [20, 10], "counts": [23, 2, 175]}), "[height, width]"),
        (json!({"size": [10, 20], "counts": [23, 2]}), "for 25 pixels, but a mask of 200"),
    ] {
        assert!(pixels(&json!({"segmentation": runs})).unwrap_err().contains(part), "{runs}");
    }
}

#[test]
fn what_is_left_out_is_counted() {
    let mut listing = listing(&["a.png", "b.png", "c.png"]);
    listing["annotations"][0]["bbox"] = json!([30, 0, 5, 5]);
    for crowd in [1, 2] {
        listing["annotations"][crowd]["iscrowd"] = 1.into();
        listing["annotations"][crowd]["segmentation"] =
            json!({"size": [10, 20], "counts": [0, 200]});
    }
    let annotations = read(&listing).unwrap();
    let (objects, left_out) = annotations.of("a.png".as_ref(), SIZE_PX).unwrap();
    assert!(objects.is_empty() && left_out == 1);
    assert!(annotations.of("b.png".as_ref(), SIZE_PX).unwrap().0.is_empty());
    assert!(annotations.warnings()[0].ends_with("left out: 2"));
}

#[test]
fn a_picture_without_a_size_has_that_of_its_photo() {
    for unknown in [Value::Null, 0.into()] {
        let mut listing = listing(&["a.png"]);
        listing["images"][0]["width"] = unknown.clone();
        listing["images"][0]["height"] = unknown;
        let (objects, _) = read(&listing).unwrap().of("a.png".as_ref(), SIZE_PX).unwrap();
        assert_eq!(Vec::from_iter(objects[0].pixels(SIZE_PX)), block(2..6, 3..5));
    }
}

#[test]
fn roboflows_project_is_no_class() {
    let mut listing = listing(&["a.png"]);
    listing["annotations"][0]["category_id"] = 1.into();
    listing["categories"] = json!([
        {"id": 0, "name": "street-things", "supercategory": "none"},
        {"id": 1, "name": "car", "supercategory": "street-things"},
    ]);
    let annotations = read(&listing).unwrap();
    assert_eq!(Vec::from_iter(&annotations.classes), ["car"]);
    assert!(annotations.warnings().is_empty());
}

#[test]
fn files_that_were_pasted_together_without_new_ids_are_refused() {
    let mut twice = listing(&["a.png", "b.png"]);
    twice["images"][1]["id"] = 0.into();
    assert!(read(&twice).is_err_and(|error| error.problem.contains("two images have the id 0")));
    let mut twice = listing(&["a.png"]);
    twice["categories"] = json!([{"id": 0, "name": "car"}, {"id": 0, "name": "cup"}]);
    assert!(read(&twice).is_err_and(|error| error.problem.contains("two categories")));
}

#[test]
fn the_annotations_are_found_in_each_tools_folder() {
    for files in [
        &["annotations/instances_default.json"][..],
        &["train/_annotations.coco.json", "valid/_annotations.coco.json"],
        &["result.json"],
        &["result_coco.json"],
    ] {
        let folder = tempfile::tempdir().unwrap();
        let read = || Annotations::read(folder.path(), &ClassMap::default());
        assert!(read().is_err_and(|error| error.problem.contains("name the file")));
        for file in files {
            let text = listing(&["a.png"]).to_string();
            crate::files::write_atomically(&folder.path().join(file), text.as_bytes()).unwrap();
        }
        let photo = folder.path().join("valid/a.png");
        assert_eq!(read().unwrap().of(&photo, SIZE_PX).unwrap().0.len(), 1, "{files:?}");
    }
}
