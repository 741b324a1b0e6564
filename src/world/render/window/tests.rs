use super::*;
use crate::frame::Frame;
use crate::pipeline::{Condition, Pipeline};

const VIEW_PX: UVec2 = UVec2::new(1100, 1200);

fn photograph(renderer: &Renderer, picture: &RgbaImage, area: WindowArea) -> RgbaImage {
    WindowPass::new(renderer).photograph(picture, &area, VIEW_PX).unwrap()
}

#[test]
fn fourteen_greys_reach_the_display_as_fourteen_distinct_levels() {
    let renderer = Renderer::headless().unwrap();
    let direct = Condition::load("direct").unwrap();
    let mut pipeline = Pipeline::new(&direct, &Default::default()).unwrap();
    let area = WindowArea::on_monitor(Vec2::splat(100.0), 200.0, VIEW_PX.as_vec2());
    for step in 1..=14 {
        let grey = (255 * step / 14) as u8;
        let percept = pipeline
            .step(Frame::of_picture(RgbaImage::from_pixel(256, 256, [grey; 4].into()), 60.0))
            .unwrap()
            .percept
            .picture;
        let shown = photograph(&renderer, &percept, area)[(100, 100)].0[0];
        // The steps are 18 apart, and phosphenes 2 rho apart ripple by just over a hundredth.
        assert!(shown.abs_diff(grey) <= 4, "{grey} shows as {shown}");
    }
}
