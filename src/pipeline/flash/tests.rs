use glam::{Vec2, Vec3, vec2};
use image::Rgba;
use rand::RngExt;

use super::*;

const SIDE_PX: u32 = 96;
const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];

/// Where a pixel's centre lies on a screen at unit distance.
fn on_screen(x: u32, y: u32, field_deg: f32) -> Vec2 {
    ((vec2(x as f32, y as f32) + 0.5) / SIDE_PX as f32 * 2.0 - 1.0)
        * (field_deg / 2.0).to_radians().tan()
}

/// Three seconds at 30 Hz of a colour for each frame and direction in degrees: as wanted, and as shown.
fn film(field_deg: f32, colour: impl Fn(u32, Vec2) -> [u8; 3]) -> [Vec<RgbaImage>; 2] {
    let picture = |frame| {
        RgbaImage::from_fn(SIDE_PX, SIDE_PX, |x, y| {
            let at_deg = on_screen(x, y, field_deg).map(|tangent| tangent.atan().to_degrees());
            let [red, green, blue] = colour(frame, at_deg);
            Rgba([red, green, blue, 255])
        })
    };
    let wanted = Vec::from_iter((0..90).map(picture));
    let mut shown = wanted.clone();
    let mut limiter = FlashLimiter::new(field_deg);
    for (frame, picture) in shown.iter_mut().enumerate() {
        let has_acted = limiter.limit(picture, frame as f64 / 30.0);
        assert_eq!(has_acted, *picture != wanted[frame]);
    }
    [wanted, shown]
}

/// WCAG's formulas, for light and relative luminance.
fn light(pixel: Rgba<u8>) -> Vec3 {
    let linear = |code: f32| match code {
        ..=0.04045 => code / 12.92,
        _ => ((code + 0.055) / 1.055).powf(2.4),
    };
    Vec3::from([0, 1, 2].map(|channel| linear(f32::from(pixel.0[channel]) / 255.0)))
}

fn luminance(pixel: Rgba<u8>) -> f32 {
    light(pixel).dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// The frames at which a series ends a change of `size` or more, from a peak or a valley.
fn transitions(levels: impl Iterator<Item = f32>, size: f32) -> Vec<usize> {
    let mut found = Vec::new();
    let mut range = [0.0_f32; 2];
    for (frame, level) in levels.enumerate() {
        range = [range[0].min(level), range[1].max(level)];
        let last_was_a_rise = found.len() % 2 == 1;
        if (if last_was_a_rise { range[1] - level } else { level - range[0] }) >= size {
            found.push(frame);
            range = [level; 2];
        }
    }
    found
}

/// The largest solid angle, in any second and 10 degree field, of pixels with over six transitions.
fn worst_sr(film: &[RgbaImage], field_deg: f32, level: fn(Rgba<u8>) -> f32, size: f32) -> f32 {
    let pixel_area = (2.0 * (field_deg / 2.0).to_radians().tan() / SIDE_PX as f32).powi(2);
    let pixels = Vec::from_iter(itertools::iproduct!(0..SIDE_PX, 0..SIDE_PX).map(|(x, y)| {
        let (direction, distance) = on_screen(x, y, field_deg).extend(1.0).normalize_and_length();
        let frames = transitions(film.iter().map(|picture| level(picture[(x, y)])), size);
        (direction, pixel_area / distance.powi(3), frames)
    }));
    let mut worst_sr = 0.0_f32;
    for first in (0..film.len()).step_by(7) {
        let in_second = |frame: &&usize| (first..first + 30).contains(frame);
        let flashing = Vec::from_iter(
            pixels.iter().filter(|(.., all)| all.iter().filter(in_second).count() > 6),
        );
        for (centre, ..) in flashing.iter().step_by(53) {
            let in_field = flashing.iter().filter(|(at, ..)| at.angle_between(*centre) < 0.0873);
            worst_sr = worst_sr.max(in_field.map(|(_, area_sr, _)| area_sr).sum());
        }
    }
    worst_sr
}

/// Checks that a film breaks the general threshold, and that what is shown of it does not.
fn assert_tamed(field_deg: f32, colour: impl Fn(u32, Vec2) -> [u8; 3]) -> [Vec<RgbaImage>; 2] {
    let films = film(field_deg, colour);
    let [before_sr, after_sr] =
        films.each_ref().map(|film| worst_sr(film, field_deg, luminance, 0.1));
    assert!(before_sr > 0.006 && after_sr <= 0.006, "{before_sr} sr became {after_sr}");
    films
}

fn assert_untouched(field_deg: f32, colour: impl Fn(u32, Vec2) -> [u8; 3]) {
    let [wanted, shown] = film(field_deg, colour);
    assert!(wanted == shown);
}

fn white_if(is_white: bool) -> [u8; 3] {
    if is_white { WHITE } else { BLACK }
}

#[test]
fn a_strobe_keeps_three_full_flashes_a_second_and_no_more_even_in_antiphase() {
    for period in [2, 4, 8] {
        let is_on = move |frame| frame % period < period / 2;
        let [_, shown] = assert_tamed(17.0, |frame, _| white_if(is_on(frame)));
        let full_swings = transitions(shown.iter().map(|picture| luminance(picture[(9, 9)])), 0.85);
        assert!(full_swings.len() >= 16, "{full_swings:?}");
        assert_tamed(17.0, |frame, at_deg| white_if(is_on(frame) == (at_deg.x.sin() > 0.0)));
    }
}

#[test]
fn half_the_view_swinging_by_15_percent_is_limited_and_the_other_half_is_not() {
    // The luminances are 0.30 and 0.45. The right half drifts, and swings twice a second.
    let [wanted, shown] = assert_tamed(17.0, |frame, at_deg| match at_deg.x < 0.0 {
        true => [[149, 179][frame as usize % 2]; 3],
        false => [(frame % 15 * 17) as u8; 3],
    });
    for (wanted, shown) in wanted.iter().zip(&shown) {
        assert_eq!(wanted[(48, 48)], shown[(48, 48)]);
    }
}

#[test]
fn a_patch_is_judged_by_its_visual_angle_wherever_it_lies() {
    // A disc of 0.006 sr is 5 degrees wide.
    let disc = |centre_deg: Vec2, width_deg: f32| {
        move |frame, at_deg: Vec2| {
            white_if(frame % 2 == 0 && at_deg.distance(centre_deg) < width_deg / 2.0)
        }
    };
    for (field_deg, centre_deg) in [(17.0, vec2(3.0, -2.0)), (60.0, vec2(-20.0, 4.0))] {
        assert_tamed(field_deg, disc(centre_deg, 5.6));
        assert_untouched(field_deg, disc(centre_deg, 4.5));
    }
}

#[test]
fn small_patches_add_up_only_within_one_field() {
    let pair = |apart_deg: f32| {
        move |frame, at_deg: Vec2| {
            let from_nearer_deg = at_deg.abs().distance(vec2(apart_deg / 2.0, 0.0));
            white_if(frame % 2 == 0 && from_nearer_deg < 2.0)
        }
    };
    assert_tamed(30.0, pair(4.5));
    assert_untouched(30.0, pair(15.0));
}

#[test]
fn slow_faint_and_bright_flicker_pass_untouched() {
    assert_untouched(17.0, |frame, _| white_if(frame % 10 < 5));
    // Luminances of 0.30 and 0.39, and of 0.83 and 1.
    assert_untouched(17.0, |frame, _| [[149, 168][frame as usize % 2]; 3]);
    assert_untouched(17.0, |frame, _| [[235, 255][frame as usize % 2]; 3]);
}

#[test]
fn red_flicker_is_limited_though_its_luminance_is_steady() {
    let red_share = |pixel| light(pixel).x / light(pixel).element_sum().max(1e-6);
    // Each pair differs in luminance by under 0.06.
    for pair in [[[255, 0, 0], [127; 3]], [[140, 0, 0], BLACK], [[50, 0, 0], [0, 0, 60]]] {
        let films = film(17.0, |frame, _| pair[frame as usize % 2]);
        let [before_sr, after_sr] = films.map(|film| worst_sr(&film, 17.0, red_share, 0.5));
        assert!(before_sr > 0.006 && after_sr == 0.0, "{pair:?}: {after_sr}");
    }
    assert_untouched(17.0, |frame, _| [[0, 0, 255], [75; 3]][frame as usize % 2]);
}

#[test]
fn no_random_flicker_of_tiles_gets_through() {
    for seed in 0..3 {
        let mut rng = crate::frame::seed::rng(seed, "test", 0);
        let levels: Vec<u8> = (0..90 * 64).map(|_| rng.random_range(0..225)).collect();
        assert_tamed(17.0, |frame, at_deg| {
            let tile = ((at_deg + 8.5) / 2.2).as_uvec2();
            [levels[(frame * 64 + tile.y * 8 + tile.x) as usize]; 3]
        });
    }
}
