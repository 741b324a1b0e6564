//! Messages and questions for the participant, as pictures.

use glam::UVec2;
use image::RgbaImage;
use svg::Node;
use svg::node::element::{Line, Rectangle, Text};

use super::figure::{canvas, rasterise, text};

const SIDE_PX: f32 = 768.0;
/// The font's mean advance as a share of its size, with room for wide words.
const ADVANCE: f32 = 0.54;
const LEADING: f32 = 1.35;
const INK: &str = "#dddddd";
const CHOSEN: &str = "#ffb300";

/// The answers under a question.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Options {
    /// The answers, from left to right.
    pub labels: Vec<String>,
    /// The words at the two ends, if the answers are points on a scale.
    pub ends: Option<[String; 2]>,
    /// The index of the answer that is marked.
    pub chosen: Option<usize>,
    /// How to answer, in small print.
    pub hint: String,
}

/// A square card. Its text shrinks until it fits.
pub fn card(title: &str, body: &str, options: &Options) -> RgbaImage {
    let options_px = if options.labels.is_empty() { 0.0 } else { 190.0 };
    let lines_at = |size_px: f32| {
        let mut lines = wrapped(title, 1.4 * size_px, SIDE_PX);
        lines.push((String::new(), size_px / 2.0));
        lines.extend(wrapped(body, size_px, SIDE_PX));
        lines
    };
    let height_of = |lines: &[TextLine]| {
        lines.iter().map(|(_, size_px)| LEADING * size_px).sum::<f32>() + options_px
    };
    let largest_that_fit = (8..=36_u8)
        .rev()
        .map(|size_px| lines_at(size_px.into()))
        .find(|lines| height_of(lines) < SIDE_PX - 110.0);
    let lines = largest_that_fit.unwrap_or_else(|| lines_at(8.0));
    let height_px = height_of(&lines);
    let mut document = canvas(UVec2::splat(SIDE_PX as u32), "black");
    let top_px = (SIDE_PX - height_px) / 2.0 - 20.0;
    add_lines(&mut document, &lines, [SIDE_PX / 2.0, top_px], INK);
    let options_top_px = top_px + height_px - options_px + 30.0;
    match &options.ends {
        Some(ends) => add_scale(&mut document, options, ends, options_top_px),
        None => add_choices(&mut document, options, options_top_px),
    }
    let hint = wrapped(&options.hint, 24.0, SIDE_PX);
    add_lines(&mut document, &hint, [SIDE_PX / 2.0, SIDE_PX - 70.0], "#999999");
    rasterise(&document)
}

/// A line's words, and the size of its letters in pixels.
type TextLine = (String, f32);

fn wrapped(content: &str, size_px: f32, width_px: f32) -> Vec<TextLine> {
    let lines = textwrap::wrap(content, (width_px / (ADVANCE * size_px)) as usize);
    lines.into_iter().map(|line| (line.into_owned(), size_px)).collect()
}

/// The outline thickens a light face enough for a headset.
fn bold(line: &str, at_px: [f32; 2], size_px: f32, colour: &str, anchor: &str) -> Text {
    text(line, at_px, size_px, colour)
        .set("text-anchor", anchor)
        .set("stroke", colour)
        .set("stroke-width", size_px / 40.0)
}

fn add_lines(
    document: &mut svg::Document,
    lines: &[TextLine],
    [x_px, mut y_px]: [f32; 2],
    colour: &str,
) {
    for (line, size_px) in lines {
        y_px += LEADING * size_px;
        document.append(bold(line, [x_px, y_px - 0.35 * size_px], *size_px, colour, "middle"));
    }
}

fn add_choices(document: &mut svg::Document, options: &Options, top_px: f32) {
    const HEIGHT_PX: f32 = 130.0;
    let width_px = (SIDE_PX / options.labels.len() as f32).min(300.0);
    let left_px = (SIDE_PX - width_px * options.labels.len() as f32) / 2.0;
    let longest_word = options
        .labels
        .iter()
        .flat_map(|label| label.split(' '))
        .map(|word| word.chars().count())
        .max()
        .unwrap_or(1);
    let fits = |size_px: &f32| {
        options.labels.iter().all(|label| {
            wrapped(label, *size_px, width_px - 20.0).len() as f32 * LEADING * size_px < HEIGHT_PX
        })
    };
    let mut sizes_px = (10..=32_u8)
        .rev()
        .map(f32::from)
        .filter(|size_px| ADVANCE * size_px * (longest_word as f32) < width_px - 20.0);
    let size_px = sizes_px.find(fits).unwrap_or(10.0);
    for (index, label) in options.labels.iter().enumerate() {
        let is_chosen = options.chosen == Some(index);
        let fill = if is_chosen { CHOSEN } else { "#2a2a2a" };
        let ink = if is_chosen { "black" } else { INK };
        let x_px = left_px + width_px * index as f32;
        let button = Rectangle::new()
            .set("x", x_px + 6.0)
            .set("y", top_px)
            .set("width", width_px - 12.0)
            .set("height", HEIGHT_PX);
        document.append(button.set("rx", 12).set("fill", fill));
        let lines = wrapped(label, size_px, width_px - 20.0);
        let text_top_px = top_px + (HEIGHT_PX - LEADING * size_px * lines.len() as f32) / 2.0;
        add_lines(document, &lines, [x_px + width_px / 2.0, text_top_px], ink);
    }
}

fn add_scale(
    document: &mut svg::Document,
    options: &Options,
    [low, high]: &[String; 2],
    top_px: f32,
) {
    let left_px = 40.0;
    let right_px = SIDE_PX - 40.0;
    let axis_px = top_px + 80.0;
    let line = |[x1, y1, x2, y2]: [f32; 4]| {
        Line::new().set("x1", x1).set("y1", y1).set("x2", x2).set("y2", y2)
    };
    let axis = line([left_px, axis_px, right_px, axis_px]);
    document.append(axis.set("stroke", INK).set("stroke-width", 3));
    for (index, label) in options.labels.iter().enumerate() {
        let x_px =
            left_px + (right_px - left_px) * index as f32 / (options.labels.len() - 1) as f32;
        let is_chosen = options.chosen == Some(index);
        let colour = if is_chosen { CHOSEN } else { INK };
        let width_px = if is_chosen { 12 } else { 3 };
        let reach_px = if is_chosen { 26.0 } else { 14.0 };
        let tick = line([x_px, axis_px - reach_px, x_px, axis_px + reach_px]);
        document.append(tick.set("stroke", colour).set("stroke-width", width_px));
        if is_chosen || options.labels.len() <= 11 {
            document.append(bold(label, [x_px, axis_px - 38.0], 32.0, colour, "middle"));
        }
    }
    let letters = low.chars().count() + high.chars().count() + 6;
    let size_px = (SIDE_PX / ADVANCE / letters as f32).min(28.0);
    document.append(bold(low, [left_px - 20.0, axis_px + 62.0], size_px, INK, "start"));
    document.append(bold(high, [right_px + 20.0, axis_px + 62.0], size_px, INK, "end"));
}
