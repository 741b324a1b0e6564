//! Tables, pictures and videos as other programs write them.

use std::path::Path;
use std::process::Command;

use image::{Rgb, RgbImage};
use phosnav::files::video::VideoReader;

use crate::support::{Lab, in_project};

/// A lab that holds a copy of one folder of `tests/fixtures/field`.
pub fn lab_with_case(case: &str) -> Lab {
    let lab = Lab::new();
    let mut copy = Command::new("cp");
    copy.arg("-r").arg(in_project("tests/fixtures/field").join(case).join(".")).arg(lab.path(""));
    assert!(copy.status().unwrap().success());
    lab
}

/// Runs a command that must succeed, and returns what it said on standard error.
pub fn messages(lab: &Lab, arguments: &str) -> String {
    let output = lab.command(arguments).output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{arguments}: {said}");
    said
}

#[test]
fn rows_between_two_stray_quotes_do_not_vanish() {
    let lab = lab_with_case("csv-stray-quotes");
    // The marks are on lines 4 and 15.
    lab.refuses("analyze trials.csv --out report", &["line 4:", "swallows the next 11 rows"]);
}

#[test]
fn a_workbook_is_to_be_saved_as_csv() {
    let lab = lab_with_case("xlsx-message");
    for command in
        ["analyze trials.xlsx --out report", "percept --amplitudes trials.xlsx --out out.png"]
    {
        lab.refuses(command, &["trials.xlsx", "workbook", "CSV"]);
    }
}

#[test]
fn a_row_of_totals_is_no_electrode() {
    let lab = lab_with_case("implant-total-row");
    let percept = "percept --implant implant.csv --amplitudes amplitudes.csv --out out.png";
    let table = lab.read("implant.csv");
    for name in ["Total", "Grand total:", "MEAN", "Summe"] {
        lab.write("implant.csv", table.replace("Total", name));
        lab.refuses(percept, &["line 6:", name, "no electrode"]);
    }
    lab.write("implant.csv", table.replace("Total", "NA"));
    lab.write("amplitudes.csv", "electrode,amplitude\nNA,1\n");
    lab.run(percept);
}

#[test]
fn every_command_names_the_pictures_that_it_skips() {
    let lab = lab_with_case("folder-skips-heic");
    for name in ["three.CR3", "four.gif", "notes.txt"] {
        lab.write(&format!("photos/{name}"), "");
    }
    // The depth of a picture that is skipped is no photograph.
    image::GrayImage::new(4, 4).save(lab.path("photos/two_depth.png")).unwrap();
    let skipped = "skipped four.gif, two.heic, three.CR3.";
    for (command, out) in [
        ("render photos --condition direct", "percepts"),
        ("saliency maps photos --model centre", "maps"),
        ("saliency retina photos", "retina"),
    ] {
        let said = messages(&lab, &format!("{command} --out {out}"));
        assert!(said.contains(skipped) && said.contains("as JPEG"), "{command}: {said}");
        assert_eq!(std::fs::read_dir(lab.path(out)).unwrap().count(), 1, "{command}");
    }
    // These two go on to fail, for want of fixations and of annotations.
    lab.refuses("saliency score photos --fixations none.csv", &[skipped]);
    lab.refuses("label photos --annotations none.json --out labels.csv", &[skipped]);
    std::fs::copy(lab.path("photos/two.heic"), lab.path("renamed.jpg")).unwrap();
    for picture in ["photos/two.heic", "renamed.jpg"] {
        let render = format!("render {picture} --condition direct --out two.png");
        lab.refuses(&render, &[picture, "as JPEG"]);
    }
}

#[test]
fn half_a_jpeg_is_refused_and_data_after_a_whole_one_are_not() {
    let lab = Lab::new();
    let picture = RgbImage::from_fn(128, 128, |x, y| Rgb([(x * y) as u8; 3]));
    picture.save(lab.path("a.jpg")).unwrap();
    let whole = std::fs::read(lab.path("a.jpg")).unwrap();
    let render = "render a.jpg --condition direct --out out.png";
    // A comment of four bytes, which holds an end-of-image marker as a thumbnail would.
    let comment = b"\xFF\xFE\0\x04\xFF\xD9";
    let half = [&whole[..2], comment, &whole[2..whole.len() / 2]].concat();
    std::fs::write(lab.path("a.jpg"), half).unwrap();
    lab.refuses(render, &["a.jpg", "cut short"]);
    // A phone's motion photo has a video after the picture.
    std::fs::write(lab.path("a.jpg"), [&whole[..], b"ftyp\xFF\xDA"].concat()).unwrap();
    lab.run(render);
}

fn first_frame(path: &Path, side_px: u32) -> RgbImage {
    VideoReader::open(path, 30.0, side_px).unwrap().read().unwrap().unwrap().into_rgb8()
}

fn ffmpeg(lab: &Lab, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-y"]).args(arguments.split_whitespace());
    assert!(command.current_dir(lab.path("")).status().unwrap().success(), "{arguments}");
}

fn mean_difference(first: &RgbImage, second: &RgbImage) -> f64 {
    assert_eq!(first.dimensions(), second.dimensions());
    let differences = first.iter().zip(second.iter()).map(|(a, b)| f64::from(a.abs_diff(*b)));
    differences.sum::<f64>() / first.len() as f64
}

#[test]
fn hdr_videos_show_what_their_ordinary_twin_shows() {
    let lab = lab_with_case("video-hdr");
    // An odd size, which subsampled colour cannot have.
    let ordinary = first_frame(&lab.path("sdr.mp4"), 101);
    for name in ["sdr", "hlg", "pq"] {
        let frame = first_frame(&lab.path(&format!("{name}.mp4")), 101);
        assert!(mean_difference(&frame, &ordinary) < 2.0, "{name}");
        lab.run(&format!("render {name}.mp4 --condition edges --out out.mp4"));
        let percept = first_frame(&lab.path("out.mp4"), 100);
        let lit = percept.pixels().filter(|pixel| pixel.0[0] > 100).count();
        assert!(lit > 500, "{name}: {lit}");
    }
}

#[test]
fn hdr_highlights_keep_their_order_up_to_a_thousand_nits() {
    let lab = Lab::new();
    // PQ's levels for 100, 203, 400 and 1,000 cd/m², in a video that states nothing else.
    let signals = [0.508, 0.581, 0.653, 0.752];
    RgbImage::from_fn(
        64,
        16,
        |x, _| Rgb([(255.0_f32 * signals[x as usize / 16]).round() as u8; 3]),
    )
    .save(lab.path("a.png"))
    .unwrap();
    ffmpeg(&lab, "-i a.png -pix_fmt yuv420p10le -color_trc smpte2084 -c:v ffv1 a.mkv");
    let frame = first_frame(&lab.path("a.mkv"), 64);
    let levels = [8, 24, 40, 56].map(|x| frame[(x, 8)].0[1]);
    // 255 times (100 / 203) to the power of 1 / 2.4 is 190.
    assert!(levels[0].abs_diff(190) <= 3 && levels[3] >= 252, "{levels:?}");
    assert!(levels.is_sorted_by(|a, b| a + 5 < *b), "{levels:?}");
}

#[test]
fn a_videos_depth_range_matrix_and_rotation_do_not_change_its_picture() {
    let lab = Lab::new();
    let colours = [[10, 10, 10], [245, 245, 245], [200, 40, 40], [40, 200, 40]];
    let picture = RgbImage::from_fn(128, 64, |x, y| Rgb(colours[(x / 64 + y / 32 * 2) as usize]));
    picture.save(lab.path("a.png")).unwrap();
    for (format, range, matrix) in [
        ("yuv444p", "tv", "bt709"),
        ("yuv444p", "pc", "smpte170m"),
        ("yuv444p10le", "tv", "bt709"),
        ("yuv444p10le", "pc", "bt709"),
    ] {
        let stored =
            format!("-vf scale=out_range={range}:out_color_matrix={matrix},format={format}");
        let tags = format!("-color_range {range} -colorspace {matrix}");
        ffmpeg(&lab, &format!("-i a.png {stored} {tags} -c:v ffv1 a.mkv"));
        let difference = mean_difference(&first_frame(&lab.path("a.mkv"), 128), &picture);
        assert!(difference < 1.5, "{format} {range} {matrix}: {difference}");
    }
    // A phone that is held upright stores its video on its side, and notes a quarter turn clockwise in
    // the matrix of its track's header.
    image::imageops::rotate270(&picture).save(lab.path("a.png")).unwrap();
    ffmpeg(&lab, "-i a.png -c:v png a.mov");
    let mut file = std::fs::read(lab.path("a.mov")).unwrap();
    let matrix_at = file.windows(4).rposition(|name| name == b"tkhd").unwrap() + 44;
    let turn = [0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes);
    file[matrix_at..][..20].copy_from_slice(turn.as_flattened());
    std::fs::write(lab.path("a.mov"), file).unwrap();
    assert!(mean_difference(&first_frame(&lab.path("a.mov"), 128), &picture) < 1.5);
}
