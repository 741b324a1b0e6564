//! The manual's gallery shows what its pages say. Expected values come from the input pictures'
//! geometry and from the models' equations.

use std::path::Path;
use std::process::Command;

use glam::{Vec2, vec2};
use image::RgbImage;

use crate::support::{Lab, in_project, path_with_program};

const TILE_PX: u32 = 256;

/// A part of a tile: left, top, right and bottom, in pixels.
type Area = [u32; 4];

const WHOLE: Area = [0, 0, TILE_PX, TILE_PX];
// `scripts/gallery` draws a white F, and a half-grey disc beside it.
const LETTER: Area = [60, 40, 201, 217];
const IN_STEM: Area = [74, 60, 86, 190];
const IN_DISC: Area = [177, 187, 193, 203];
// Parts of the street that the script takes from a dataset.
const SKY: Area = [60, 20, 170, 50];
const PAVING: Area = [20, 200, 80, 240];
const NEAR_BIN: Area = [125, 180, 160, 230];
const NEAR_CAR: Area = [15, 105, 70, 145];
const FAR_CAR: Area = [205, 95, 240, 108];

/// One picture of a sheet.
struct Tile(RgbImage);

impl Tile {
    /// The levels of green in an area, from 0 to 1.
    fn levels(&self, [left, top, right, bottom]: Area) -> Vec<f32> {
        let pixels = itertools::iproduct!(top..bottom, left..right);
        pixels.map(|(y, x)| f32::from(self.0[(x, y)].0[1]) / 255.0).collect()
    }

    fn mean(&self, area: Area) -> f32 {
        mean(&self.levels(area))
    }

    /// The tile's light, as a share of another's.
    fn light_against(&self, other: &Tile) -> f32 {
        self.mean(WHOLE) / other.mean(WHOLE)
    }

    /// The opposite corners of the box around all that is brighter than `level`.
    fn bounds_px(&self, level: u8) -> (Vec2, Vec2) {
        let mut min = Vec2::INFINITY;
        let mut max = Vec2::NEG_INFINITY;
        for (x, y, pixel) in self.0.enumerate_pixels() {
            if pixel.0[1] > level {
                min = min.min(vec2(x as f32, y as f32));
                max = max.max(vec2(x as f32, y as f32) + 1.0);
            }
        }
        (min, max)
    }

    fn correlation(&self, other: &Tile) -> f32 {
        let centred = |tile: &Tile| -> Vec<f32> {
            let mean = tile.mean(WHOLE);
            tile.levels(WHOLE).iter().map(|level| level - mean).collect()
        };
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        let ours = centred(self);
        let theirs = centred(other);
        dot(&ours, &theirs) / (dot(&ours, &ours) * dot(&theirs, &theirs)).sqrt()
    }

    /// Whether the tile is more like the input than like either of the input's mirror images.
    fn is_upright(&self, input: &Tile) -> bool {
        let mirrored = Tile(image::imageops::flip_horizontal(&input.0));
        let upside_down = Tile(image::imageops::flip_vertical(&input.0));
        self.correlation(input) > self.correlation(&mirrored).max(self.correlation(&upside_down))
    }
}

fn mean(values: &[f32]) -> f32 {
    values.iter().sum::<f32>() / values.len() as f32
}

#[track_caller]
fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected}");
}

fn sheet(folder: &Path, name: &str) -> RgbImage {
    image::open(folder.join(format!("gallery-{name}.png"))).unwrap().into_rgb8()
}

/// A sheet's tiles, row after row. Each has a gap of 4 pixels before it and a caption of 26 above.
fn tiles(folder: &Path, name: &str) -> Vec<Tile> {
    let sheet = sheet(folder, name);
    let cells = itertools::iproduct!(0..sheet.height() / 282, 0..sheet.width() / 260);
    let tile = |(row, column): (u32, u32)| {
        let view =
            image::imageops::crop_imm(&sheet, 4 + 260 * column, 26 + 282 * row, TILE_PX, TILE_PX);
        Tile(view.to_image())
    };
    cells.map(tile).collect()
}

#[test]
fn the_script_makes_pictures_that_show_what_the_manual_says() {
    let lab = Lab::new();
    let made = lab.path("");
    let mut script = Command::new(in_project("scripts/gallery"));
    let output = script.arg(&made).env("PATH", path_with_program()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    check_gallery(&made);

    // This says only that the manual's copies are up to date.
    for name in ["implants", "models", "time", "gaze", "ranking"] {
        let new = sheet(&made, name);
        let kept = sheet(&in_project("docs/images"), name);
        let gaps: Vec<_> =
            new.iter().zip(kept.iter()).map(|(a, b)| f32::from(a.abs_diff(*b))).collect();
        let is_same = new.dimensions() == kept.dimensions() && mean(&gaps) < 2.0;
        assert!(is_same, "gallery-{name}.png has changed; run scripts/gallery");
    }
}

#[test]
fn the_manuals_own_copies_show_what_it_says() {
    check_gallery(&in_project("docs/images"));
}

fn check_gallery(folder: &Path) {
    check_implants(&tiles(folder, "implants"));
    let models = tiles(folder, "models");
    check_spatial_models(&models);
    check_time(&tiles(folder, "time"), &models[1]);
    check_gaze(&tiles(folder, "gaze"));
    check_ranking(&tiles(folder, "ranking"));
}

fn check_implants(tiles: &[Tile]) {
    let [input, prima, pv40, pv55, _, alpha_ims, alpha_ams, argus1, argus2, imie, _, _] = tiles
    else {
        panic!("{} tiles", tiles.len());
    };
    for (index, tile) in tiles.iter().enumerate() {
        assert!(tile.is_upright(input), "tile {index}");
        // The gain is fixed, so an implant spreads the light and adds none.
        assert_near(tile.light_against(input), 0.9, 0.15);
    }
    // With 250 electrodes or more, the letter keeps its size and both greys keep their level.
    let [left, top, right, bottom] = LETTER.map(|px| px as f32);
    for tile in [prima, pv40, pv55, alpha_ims, alpha_ams, imie] {
        let (min_px, max_px) = tile.bounds_px(140);
        assert!(min_px.abs_diff_eq(vec2(left, top), 4.0), "{min_px}");
        assert!(max_px.abs_diff_eq(vec2(right, bottom), 4.0), "{max_px}");
        assert_near(tile.mean(IN_STEM), 1.0, 0.07);
        assert_near(tile.mean(IN_DISC), 0.5, 0.04);
    }
    // These have 16, 60, 378 and 1,600 electrodes.
    let likeness = [argus1, argus2, prima, alpha_ams].map(|tile| tile.correlation(input));
    assert!(likeness.is_sorted_by(|fewer, more| fewer < more), "{likeness:?}");
}

fn check_spatial_models(tiles: &[Tile]) {
    let [input, scoreboard, axon_map, blobs, smooth, sigmoid, dropout, thresholds] = tiles else {
        panic!("{} tiles", tiles.len());
    };
    assert!(tiles.iter().all(|tile| tile.is_upright(input)));
    // Streaks run along the fibres, far past where a round phosphene ends.
    let left_px = |tile: &Tile| tile.bounds_px(20).0.x;
    assert!(left_px(axon_map) < left_px(scoreboard) - 25.0);
    // A Gaussian whose deviation is a quarter of its cell fills 2 pi / 16 of that cell.
    assert_near(blobs.mean(IN_STEM), std::f32::consts::TAU / 16.0, 0.05);
    // A low-pass keeps the mean, and a steep tone curve then restores the edges.
    assert_near(smooth.light_against(input), 1.0, 0.03);
    assert!(sigmoid.correlation(input) > smooth.correlation(input));
    // Three electrodes in ten are dead.
    assert_near(dropout.light_against(scoreboard), 0.7, 0.1);
    // With thresholds around 0.3, white stays white and 0.5 shows as (0.5 - 0.3) / (1 - 0.3).
    assert_near(thresholds.mean(IN_STEM), 1.0, 0.07);
    assert_near(thresholds.mean(IN_DISC), 0.2 / 0.7, 0.1);
}

/// `steady` is the same implant with no model of time.
fn check_time(tiles: &[Tile], steady: &Tile) {
    let [_, persistence, transient, adaptation, rows, columns, checkerboard, random] = tiles else {
        panic!("{} tiles", tiles.len());
    };
    // The middle of the frame that begins at 0.2 s, under time constants of 0.3 s.
    let decayed = (-(0.2 + 1.0 / 60.0) / 0.3_f32).exp();
    assert_near(persistence.light_against(steady), 1.0 - decayed, 0.02);
    // Adaptation leaves a floor of 0.1.
    assert_near(adaptation.light_against(steady), 0.1 + 0.9 * decayed, 0.02);
    // The transient is long past its peak.
    assert!((0.01..0.25).contains(&transient.light_against(steady)));

    // One group in five is on. A band is true to one electrode, of which PRIMA has 20 across.
    let size_px = |tile: &Tile| {
        let (min_px, max_px) = tile.bounds_px(128);
        max_px - min_px
    };
    assert_near(size_px(rows).y, 256.0 / 5.0, 256.0 / 20.0);
    assert_near(size_px(columns).x, 256.0 / 5.0, 256.0 / 20.0);
    assert_near(checkerboard.light_against(steady), 0.2, 0.04);
    assert_near(random.light_against(steady), 0.2, 0.08);
}

fn check_gaze(tiles: &[Tile]) {
    let [input, stretched, true_size, zoom, periphery] = tiles else {
        panic!("{} tiles", tiles.len());
    };
    let off_axis_px = |angle_deg: f32, field_deg: f32| {
        128.0 * angle_deg.to_radians().tan() / (field_deg / 2.0).to_radians().tan()
    };
    // The eye looks 3 degrees to the left and 2 up.
    let gaze_px =
        |field_deg: f32| 128.0 - vec2(off_axis_px(3.0, field_deg), off_axis_px(2.0, field_deg));

    let (min_px, max_px) = stretched.bounds_px(40);
    assert!((max_px - min_px).min_element() > 250.0);
    // PRIMA is 7 degrees wide, in a window of 17.
    let (min_px, max_px) = true_size.bounds_px(40);
    assert!(min_px.midpoint(max_px).abs_diff_eq(gaze_px(17.0), 3.0), "{min_px} to {max_px}");
    assert_near(max_px.x - min_px.x, 2.0 * off_axis_px(3.5, 17.0), 8.0);
    // Zoom changes what the implant shows, and not where it is.
    let (zoom_min_px, zoom_max_px) = zoom.bounds_px(40);
    assert!(zoom_min_px.cmpge(min_px - 3.0).all() && zoom_max_px.cmple(max_px + 3.0).all());
    assert!(zoom.correlation(true_size) < 0.9);

    // In the camera's 60 degrees, the scotoma is dark between the implant's edge and its own.
    let below_gaze = |angle_deg: f32| {
        let at_px = gaze_px(60.0) + Vec2::Y * off_axis_px(angle_deg, 60.0);
        periphery.0[(at_px.x as u32, at_px.y as u32)].0[1]
    };
    assert!(below_gaze(1.5) > 100 && below_gaze(5.5) < 10);
    for area in [SKY, PAVING, NEAR_BIN] {
        assert_near(periphery.mean(area), input.mean(area), 0.02);
    }
}

fn check_ranking(tiles: &[Tile]) {
    let [input, direct, edges, priority, canny_priority] = tiles else {
        panic!("{} tiles", tiles.len());
    };
    for area in [SKY, PAVING, NEAR_BIN, NEAR_CAR] {
        assert_near(direct.mean(area), input.mean(area), 0.06);
    }
    for tile in [edges, priority, canny_priority] {
        assert!(tile.mean(SKY) < 0.02 && tile.mean(PAVING) < 0.02);
    }
    // Edges leave the bin hollow, and light the cars' windows and wheels.
    assert!(edges.mean(NEAR_BIN) < 0.1 && edges.mean(NEAR_CAR) > 0.4);
    // What is nearest and in the way comes first, and is brightest.
    let levels = [SKY, FAR_CAR, NEAR_CAR, NEAR_BIN].map(|area| priority.mean(area));
    assert!(levels.is_sorted_by(|dimmer, brighter| dimmer + 0.1 < *brighter), "{levels:?}");
    for area in [NEAR_BIN, NEAR_CAR, FAR_CAR] {
        assert!(canny_priority.mean(area) > 0.3);
    }
}
