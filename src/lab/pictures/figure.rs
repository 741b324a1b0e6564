//! Drawing with SVG, in a font that is the same on every machine.

use std::sync::LazyLock;

use glam::UVec2;
use image::RgbaImage;
use resvg::{tiny_skia, usvg};
use svg::Document;
use svg::node::element::{Rectangle, Text};

/// The colour that marks simulated data.
pub(crate) const ORANGE: &str = "#d55e00";

/// An SVG of `size_px`, filled with a colour.
pub(crate) fn canvas(size_px: UVec2, colour: &str) -> Document {
    let backdrop = Rectangle::new().set("width", "100%").set("height", "100%").set("fill", colour);
    let document = Document::new().set("width", size_px.x).set("height", size_px.y);
    document
        .set("viewBox", (0, 0, size_px.x, size_px.y))
        .set("font-family", "Ubuntu, sans-serif")
        .add(backdrop)
}

/// A line of text whose baseline begins at (x, y).
pub(crate) fn text(content: &str, [x, y]: [f32; 2], size_px: f32, colour: &str) -> Text {
    let is_barred_from_xml =
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let content = content.replace(is_barred_from_xml, " ");
    Text::new(content).set("x", x).set("y", y).set("font-size", size_px).set("fill", colour)
}

/// Draws an SVG that has an opaque background.
pub(crate) fn rasterise(document: &Document) -> RgbaImage {
    let tree = parse(document);
    let size = tree.size().to_int_size();
    let mut picture = RgbaImage::new(size.width(), size.height());
    draw(&tree, &mut picture);
    picture
}

/// Draws an SVG on an opaque picture.
pub(crate) fn rasterise_over(document: &Document, picture: &mut RgbaImage) {
    draw(&parse(document), picture);
}

fn draw(tree: &usvg::Tree, picture: &mut RgbaImage) {
    let (width, height) = picture.dimensions();
    let mut pixmap =
        tiny_skia::PixmapMut::from_bytes(picture, width, height).expect("it has an area");
    resvg::render(tree, tiny_skia::Transform::identity(), &mut pixmap);
}

fn parse(document: &Document) -> usvg::Tree {
    static FONTS: LazyLock<usvg::FontdbResolver> = LazyLock::new(|| {
        usvg::FontdbResolver::new(|| {
            let mut fonts = usvg::fontdb::Database::new();
            fonts.load_font_data(epaint_default_fonts::UBUNTU_LIGHT.to_vec());
            fonts
        })
    });
    let resolvers = usvg::Resolvers { font: &*FONTS, ..Default::default() };
    usvg::Tree::from_str(&document.to_string(), &Default::default(), &resolvers)
        .expect("we wrote this SVG")
}

/// One line of white text on black.
pub fn caption(line: &str, size_px: UVec2) -> RgbaImage {
    let height_px = size_px.y as f32;
    let words = text(line, [8.0, 0.7 * height_px], 0.6 * height_px, "white");
    rasterise(&canvas(size_px, "black").add(words))
}

/// The first letter of `content` that the font cannot draw.
pub fn first_missing_glyph(content: &str) -> Option<char> {
    let face =
        ttf_parser::Face::parse(epaint_default_fonts::UBUNTU_LIGHT, 0).expect("it is a font");
    // An accent that is typed apart is joined to its letter when it is drawn.
    content.chars().find(|&letter| {
        !letter.is_whitespace()
            && !('\u{300}'..='\u{32f}').contains(&letter)
            && face.glyph_index(letter).is_none()
    })
}
