//! Pictures of a frame's way through the pipeline.

use std::path::Path;

use glam::Vec2;
use image::{Pixel, Rgba, RgbaImage};

use super::Sheet;
use crate::files::{FileError, save_picture};
use crate::frame::{DepthImage, Rect};
use crate::pipeline::Stages;
use crate::vision::{Perception, Selection};

/// An album keeps between half this many frames and this many.
const MAX_MOMENTS: usize = 16;

/// A named picture of each stage that ran, in order.
pub fn stage_pictures(stages: &Stages) -> Vec<(&'static str, RgbaImage)> {
    let mut camera = stages.frame.colour.clone();
    stages.crop.inspect(|crop| outline(&mut camera, &crop.rect(), [255, 255, 255]));
    let detections =
        |(seen, chosen): &(Perception, Selection)| detections(camera.clone(), seen, chosen);
    let detections = stages.understanding.as_ref().map(detections);
    let pictures = [
        ("camera", Some(camera)),
        ("retina", stages.retina.clone()),
        ("depth", stages.frame.depth_m.as_ref().map(depth)),
        ("detections", detections),
        ("shapes", stages.shapes.as_ref().map(image::DynamicImage::to_rgba8)),
        ("percept", Some(stages.percept.picture.clone())),
    ];
    pictures.into_iter().filter_map(|(name, picture)| Some((name, picture?))).collect()
}

/// Nearer is brighter.
fn depth(depth_m: &DepthImage) -> RgbaImage {
    RgbaImage::from_fn(depth_m.width(), depth_m.height(), |x, y| {
        let level = (255.0 * 4.0 / (4.0 + depth_m[(x, y)].0[0])) as u8;
        Rgba([level, level, level, 255])
    })
}

/// Walkable ground in green, the centreline in yellow, shown obstacles in red and others in blue.
fn detections(mut picture: RgbaImage, seen: &Perception, chosen: &Selection) -> RgbaImage {
    for (pixel, _) in
        picture.pixels_mut().zip(seen.walkable.iter()).filter(|(_, level)| **level > 0)
    {
        pixel.blend(&Rgba([40, 220, 90, 80]));
        pixel.0[3] = 255;
    }
    seen.detections.iter().for_each(|found| outline(&mut picture, &found.rect, [70, 170, 255]));
    chosen.obstacles.iter().for_each(|rect| outline(&mut picture, rect, [255, 50, 40]));
    for on_line_px in chosen
        .centreline
        .iter()
        .flat_map(|line| (0..seen.walkable.height()).map(|y| line.at_row(y as f32 + 0.5)))
    {
        let [x, y] = on_line_px.as_uvec2().to_array();
        if on_line_px.x >= 0.0
            && seen.walkable.get_pixel_checked(x, y).is_some_and(|level| level.0 != [0])
        {
            picture[(x, y)] = Rgba([255, 230, 0, 255]);
        }
    }
    chosen.ball.inspect(|ball| {
        outline(&mut picture, &Rect::around(ball.centre_px, Vec2::splat(3.0)), [255, 255, 255])
    });
    picture
}

fn outline(picture: &mut RgbaImage, rect: &Rect, [red, green, blue]: [u8; 3]) {
    let (columns, rows) = rect.pixels(picture.dimensions().into());
    for (x, y) in rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y))) {
        if x == columns.start || x + 1 == columns.end || y == rows.start || y + 1 == rows.end {
            picture[(x as u32, y as u32)] = Rgba([red, green, blue, 255]);
        }
    }
}

/// Evenly spaced frames of a walk of any length.
#[derive(Default)]
pub struct Album {
    moments: Vec<Stages>,
    offered: usize,
    halvings: u32,
}

impl Album {
    /// Whether the next frame falls on the album's spacing.
    pub fn wants_next(&self) -> bool {
        self.offered.is_multiple_of(1 << self.halvings)
    }

    /// Keeps the frame if it does.
    pub fn offer(&mut self, stages: &Stages) {
        if self.wants_next() {
            self.moments.push(stages.clone());
        }
        self.offered += 1;
        if self.moments.len() > MAX_MOMENTS {
            self.moments = std::mem::take(&mut self.moments).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
    }

    /// Writes each stage of one frame, that frame's stages side by side, and a sheet of the walk.
    pub fn save(&self, folder: &Path) -> Result<(), FileError> {
        let obstacles = |stages: &&Stages| {
            stages.understanding.as_ref().map_or(0, |(_, chosen)| chosen.obstacles.len())
        };
        // The last of the fullest frames in the walk's first half.
        let Some(example) =
            self.moments.iter().take(self.moments.len() / 2 + 1).max_by_key(obstacles)
        else {
            return Ok(());
        };
        for (name, picture) in stage_pictures(example) {
            save_picture(&folder.join(format!("{name}.png")), picture)?;
        }
        save_picture(&folder.join("stages.png"), sheet(std::slice::from_ref(example)))?;
        save_picture(&folder.join("walk.png"), sheet(&self.moments))
    }
}

/// A row for each frame, and a column for each stage.
fn sheet(moments: &[Stages]) -> RgbaImage {
    let row = |stages: &Stages| {
        let mut tiles = Vec::from_iter(
            stage_pictures(stages).into_iter().map(|(name, picture)| (name.to_owned(), picture)),
        );
        tiles[0].0 += &format!(" at {:.1} s", stages.frame.stamp.time_s);
        tiles
    };
    let (columns, tiles) = (row(&moments[0]).len(), moments.iter().flat_map(row));
    let (captions, pictures): (Vec<_>, Vec<_>) = tiles.unzip();
    Sheet::new(&captions, columns).fill(pictures)
}
