//! Photographs, folders and videos through `render`, and implants of one's own.

use std::process::Command;

use image::{DynamicImage, GrayImage, ImageBuffer, ImageEncoder, Luma, Rgba, RgbaImage};
use serde_json::json;

use crate::support::Lab;

/// White in its top left quarter.
fn corner(width: u32, height: u32) -> GrayImage {
    GrayImage::from_fn(width, height, |x, y| {
        Luma([255 * u8::from(x < width / 2 && y < height / 2)])
    })
}

/// Which of four places near the middle are lit: top left, top right, bottom left, bottom right.
pub fn lit(lab: &Lab, name: &str) -> [bool; 4] {
    let picture = image::open(lab.path(name)).unwrap().into_luma8();
    [(2, 2), (3, 2), (2, 3), (3, 3)]
        .map(|(x, y)| picture[(picture.width() * x / 5, picture.height() * y / 5)].0[0] > 150)
}

/// A condition that shows the camera's picture through this prosthesis.
fn camera_through(prosthesis: serde_json::Value) -> serde_json::Value {
    json!({"version": 1, "name": "c", "scene": "camera", "prosthesis": prosthesis})
}

const TOP_LEFT: [bool; 4] = [true, false, false, false];

#[test]
fn ordinary_pictures_just_work_and_a_broken_one_stops_no_other() {
    let lab = Lab::new();
    std::fs::create_dir(lab.path("in")).unwrap();
    corner(1500, 700).save(lab.path("in/wide.JPG")).unwrap();
    corner(12, 20).save(lab.path("in/wide.bmp")).unwrap();
    DynamicImage::from(corner(300, 300)).to_rgb16().save(lab.path("in/deep.v2.tiff")).unwrap();
    RgbaImage::from_fn(64, 64, |x, y| Rgba([255, 255, 255, corner(64, 64)[(x, y)].0[0]]))
        .save(lab.path("in/clear.png"))
        .unwrap();
    // A camera that was held upright stores the picture on its side, with orientation 6.
    let stored = image::imageops::rotate270(&corner(200, 300));
    let file = std::fs::File::create(lab.path("in/turned.jpg")).unwrap();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(file);
    encoder
        .set_exif_metadata(
            b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".into(),
        )
        .unwrap();
    encoder.encode_image(&stored).unwrap();
    for (width, height) in [(1, 1), (4000, 1)] {
        corner(width, height).save(lab.path(&format!("in/{width}.png"))).unwrap();
    }
    lab.write("in/broken.png", "no picture");
    lab.write("in/notes.txt", "");
    lab.refuses(
        "render in --condition direct --out out",
        &["broken.png", "1 of 8 pictures failed"],
    );
    for name in ["wide.JPG", "wide.bmp", "deep.v2", "clear", "turned"] {
        assert_eq!(lit(&lab, &format!("out/{name}.png")), TOP_LEFT, "{name}");
    }
    lab.run(
        "render in/4000.png --condition edges,direct,saliency,direct \
         --implant argus2,32x32 --out sheet.jpg",
    );
    assert_eq!(image::image_dimensions(lab.path("sheet.jpg")).unwrap(), (5 * 260 + 4, 2 * 282 + 4));
    lab.write("c.json", camera_through(json!({"implant": "argus2", "geometry": "true"})));
    lab.refuses("render in/1.png --condition c.json --out o.png", &["--window-deg", "20 or more"]);
    lab.run("render in/1.png --condition c.json --window-deg 20 --out o.png");
    lab.refuses("render in --condition direct --out in", &["is also the input"]);
    lab.refuses("render in/1.png --condition direct --implant argos2 --out o.png", &["argus2"]);
}

#[test]
fn depth_is_found_beside_a_photo_and_nearer_is_brighter() {
    let lab = Lab::new();
    GrayImage::new(200, 200).save(lab.path("a.jpg")).unwrap();
    let depth_mm = ImageBuffer::<Luma<u16>, _>::from_fn(100, 100, |x, y| {
        Luma([if x < 50 && y < 50 { 900 } else { 5000 }])
    });
    depth_mm.save(lab.path("a_depth.png")).unwrap();
    corner(50, 50).save(lab.path("near.png")).unwrap();
    lab.run("render a.jpg --condition depth --out metric.png");
    lab.refuses(
        "render a.jpg --condition depth --depth near.png --out o.png",
        &["--relative-depth"],
    );
    lab.run("render a.jpg --condition depth --depth near.png --relative-depth --out relative.png");
    assert_eq!([lit(&lab, "metric.png"), lit(&lab, "relative.png")], [TOP_LEFT; 2]);
}

#[test]
fn a_video_keeps_its_length_and_a_steady_picture_fades_in_it() {
    let lab = Lab::new();
    let ffmpeg = |arguments: &str| {
        let mut command = Command::new("ffmpeg");
        command.args(["-v", "error"]).args(arguments.split(' ')).current_dir(lab.path("."));
        assert!(command.status().unwrap().success());
    };
    corner(320, 240).save(lab.path("a.png")).unwrap();
    ffmpeg("-loop 1 -i a.png -t 1 -r 25 in.mkv");
    lab.write("c.json", camera_through(json!({"time": {"adaptation": {"fade_s": 0.3}}})));
    lab.run("render in.mkv --condition c.json --out out.mp4");
    ffmpeg("-i out.mp4 %d.png");
    assert_eq!([lit(&lab, "1.png"), lit(&lab, "30.png")], [TOP_LEFT, [false; 4]]);
    assert!(!lab.path("31.png").exists());
    lab.run("render a.png --condition c.json --after-s 1 --out late.png");
    assert_eq!(lit(&lab, "late.png"), [false; 4]);
    lab.refuses("render c.json --condition direct --out o.mp4", &["neither a picture nor a video"]);
}

#[test]
fn a_trial_with_its_own_implant_and_gaze_logs_the_gaze_and_replays_without_their_files() {
    let lab = Lab::new();
    lab.write("s.json", crate::support::field(1.0));
    lab.write("mine.csv", "Electrode;X um;Y um\r\na;-100,5;0\r\nb;100,5;0\r\n");
    lab.write("gaze.csv", "time_s,gaze_x_deg,gaze_y_deg\n0,-4,0\n0.2,,\n0.5,4,0\n");
    let prosthesis =
        json!({"implant": {"csv": "mine.csv"}, "geometry": "true", "time": {"persistence_ms": 30}});
    let mut condition = camera_through(prosthesis);
    condition["gaze"] = json!({"recording": "gaze.csv"});
    lab.write("c.json", &condition);
    lab.run("walk s.json --condition c.json --out r --headless");
    let frames = lab.rows("r/simulated/trial-01/frames.csv");
    assert_eq!([14, 15].map(|index| frames[index]["gaze_x_deg"].as_str()), ["-4.0", "4.0"]);
    condition["gaze"] = "live".into();
    lab.write("c.json", &condition);
    lab.refuses("walk s.json --condition c.json --out r --headless", &["no eyes"]);
    for name in ["mine.csv", "gaze.csv"] {
        std::fs::remove_file(lab.path(name)).unwrap();
    }

    let walked = phosnav::lab::replay::Walked::read(&lab.path("r/simulated/trial-01")).unwrap();
    let renderer = phosnav::world::render::Renderer::headless().unwrap();
    let condition = walked.recording.manifest.condition.clone();
    let mut replayer = phosnav::lab::replay::Replayer::new(&renderer, &walked, condition).unwrap();
    for (time_s, side) in [(0.3, -1.0), (0.7, 1.0)] {
        let picture = &replayer.stages_at(time_s).unwrap().unwrap().percept.picture;
        let x_px = 256.0 + side * 256.0 * 4_f32.to_radians().tan() / 8.5_f32.to_radians().tan();
        assert!(
            picture[(x_px as u32, 256)].0[0] > 30 && picture[(512 - x_px as u32, 256)].0[0] == 0
        );
    }
}
