//! Drawing with SVG, in a font that is the same on every machine.

use std::sync::LazyLock;

use glam::UVec2;
use image::RgbaImage;
use resvg::{tiny_skia, usvg};
use svg::Document;
use svg::node::element::{Rectangle, Text};

/// An SVG of `size_px`, filled with a colour.
pub(super) fn canvas(size_px: UVec2, colour: &str) -> Document {
    let backdrop = Rectangle::new().set("width", "100%").set("height", "100%").set("fill", colour);
    let document = Document::new().set("width", size_px.x).set("height", size_px.y);
    document
        .set("viewBox", (0, 0, size_px.x, size_px.y))
        .set("font-family", "Ubuntu, sans-serif")
        .add(backdrop)
}

/// A line of text whose baseline begins at (x, y).
pub(super) fn text(content: &str, [x, y]: [f32; 2], size_px: f32, colour: &str) -> Text {
    // XML has no way to write these.
    let content = content.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    Text::new(content).set("x", x).set("y", y).set("font-size", size_px).set("fill", colour)
}

/// Draws an SVG. Its colours come back multiplied by their opacity.
pub(super) fn rasterise(document: &Document) -> RgbaImage {
    static FONTS: LazyLock<usvg::FontdbResolver> = LazyLock::new(|| {
        usvg::FontdbResolver::new(|| {
            let mut fonts = usvg::fontdb::Database::new();
            fonts.load_font_data(epaint_default_fonts::UBUNTU_LIGHT.to_vec());
            fonts
        })
    });
    let resolvers = usvg::Resolvers { font: &*FONTS, ..Default::default() };
    let tree = usvg::Tree::from_str(&document.to_string(), &Default::default(), &resolvers)
        .expect("we wrote this SVG");
    let size = tree.size().to_int_size();
    let mut pixmap = tiny_skia::Pixmap::new(size.width(), size.height()).expect("it has an area");
    resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap.as_mut());
    RgbaImage::from_raw(size.width(), size.height(), pixmap.take()).expect("it has this size")
}

/// A square message for the participant: a title, and paragraphs that shrink until they fit.
pub fn card(title: &str, body: &str) -> RgbaImage {
    const SIDE_PX: f32 = 768.0;
    /// The font's mean advance as a share of its size, with room for wide words.
    const ADVANCE: f32 = 0.54;
    let layout = |size_px: f32| {
        let wrapped = |content, scale: f32| {
            let lines = textwrap::wrap(content, (SIDE_PX / (ADVANCE * size_px * scale)) as usize);
            lines.into_iter().map(move |line| (line, size_px * scale))
        };
        let lines: Vec<_> = wrapped(title, 1.4)
            .chain([("".into(), size_px / 2.0)])
            .chain(wrapped(body, 1.0))
            .collect();
        (lines.iter().map(|(_, size_px)| 1.35 * size_px).sum::<f32>(), lines)
    };
    let fitting = (8..=36_u8)
        .rev()
        .map(|size_px| layout(size_px.into()))
        .find(|(height_px, _)| *height_px < SIDE_PX - 20.0);
    let (height_px, lines) = fitting.unwrap_or_else(|| layout(8.0));
    let mut y_px = (SIDE_PX - height_px) / 2.0;
    let document = lines.iter().fold(
        canvas(UVec2::splat(SIDE_PX as u32), "black"),
        |document, (line, size_px)| {
            y_px += 1.35 * size_px;
            let line = text(line, [SIDE_PX / 2.0, y_px - 0.3 * size_px], *size_px, "#ddd");
            // The outline thickens a light face enough for a headset.
            document.add(
                line.set("text-anchor", "middle")
                    .set("stroke", "#ddd")
                    .set("stroke-width", size_px / 40.0),
            )
        },
    );
    rasterise(&document)
}
