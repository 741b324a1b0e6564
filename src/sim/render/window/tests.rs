use bevy_mod_xr::camera::{Fov, calculate_projection};
use glam::vec2;
use image::Rgba;

use super::*;
use crate::frame::{Attitude, Frame, Rect};
use crate::pipeline::{Condition, Pipeline};

const VIEW_PX: UVec2 = UVec2::new(1100, 1200);

fn photograph(renderer: &Renderer, picture: &RgbaImage, placement: Placement) -> RgbaImage {
    WindowPass::new(renderer).photograph(picture, &placement, VIEW_PX).unwrap()
}

#[test]
fn asymmetric_and_canted_eyes_see_the_window_upright_ahead_and_17_degrees_wide() {
    let renderer = Renderer::headless().unwrap();
    let red_top_left = RgbaImage::from_fn(64, 64, |x, y| {
        Rgba([if x < 32 && y < 32 { 255 } else { 0 }, 0, 255, 255])
    });
    // Left, right, down and up; then the cant and the roll.
    for (fov_deg, heading_deg, roll_deg) in [
        ([-40.0, 54.0, -55.0, 44.0_f32], 0.0, 0.0),
        ([-54.0, 46.0, -55.0, 55.0], -5.0, 0.0),
        ([-43.0, 65.0, -50.0, 45.0], 10.0, 6.0),
    ] {
        let [angle_left, angle_right, angle_down, angle_up] = fov_deg.map(f32::to_radians);
        let projection =
            calculate_projection(0.1, Fov { angle_left, angle_right, angle_down, angle_up });
        let head_from_eye = Attitude { heading_deg, pitch_deg: 0.0, roll_deg }.rotation();
        let placement =
            Placement::before_eye(projection, head_from_eye, 17.0).with_tick(Some(90.0));
        let view = photograph(&renderer, &red_top_left, placement);

        // OpenXR's definition: pixels are evenly spaced between the tangents of the four angles.
        let (from, to) =
            (vec2(angle_left.tan(), angle_up.tan()), vec2(angle_right.tan(), angle_down.tan()));
        let bounds_deg = |is_wanted: fn([u8; 4]) -> bool| {
            Rect::bounding(view.enumerate_pixels().filter(|(.., pixel)| is_wanted(pixel.0)).map(
                |(x, y, _)| {
                    let in_eye =
                        from + (to - from) * (UVec2::new(x, y).as_vec2() + 0.5) / VIEW_PX.as_vec2();
                    let in_head = head_from_eye * in_eye.extend(-1.0);
                    (in_head.truncate() / -in_head.z).map(|tangent| tangent.atan().to_degrees())
                },
            ))
        };
        let is_near = |found: Rect, min, max| {
            found.min.abs_diff_eq(min, 0.15) && found.max.abs_diff_eq(max, 0.15)
        };
        let (window, red) =
            (bounds_deg(|pixel| pixel[2] > 0), bounds_deg(|pixel| pixel[0] > 187 && pixel[2] > 0));
        assert!(is_near(window, Vec2::splat(-8.5), Vec2::splat(8.5)), "{fov_deg:?}: {window:?}");
        assert!(is_near(red, vec2(-8.5, 0.0), vec2(0.0, 8.5)), "{fov_deg:?}: {red:?}");
        let tick = bounds_deg(|pixel| pixel[1] > 0);
        assert!(
            tick.min.x > 8.8 && tick.max.x < 11.0 && tick.centre().y.abs() < 0.15,
            "{fov_deg:?}: {tick:?}"
        );
    }
}

#[test]
fn fourteen_greys_reach_the_display_as_fourteen_distinct_levels() {
    let (renderer, direct) = (Renderer::headless().unwrap(), Condition::load("direct").unwrap());
    let mut pipeline = Pipeline::new(&direct, &Default::default()).unwrap();
    let placement = Placement::on_monitor(Vec2::splat(100.0), 200.0, VIEW_PX.as_vec2());
    for step in 1..=14 {
        let grey = (255 * step / 14) as u8;
        let percept = pipeline
            .step(Frame::of_picture(RgbaImage::from_pixel(256, 256, [grey; 4].into()), 60.0))
            .unwrap()
            .percept
            .picture;
        let shown = photograph(&renderer, &percept, placement)[(100, 100)].0[0];
        // The steps are 18 apart, and phosphenes 2 rho apart ripple by just over a hundredth.
        assert!(shown.abs_diff(grey) <= 4, "{grey} shows as {shown}");
    }
}
