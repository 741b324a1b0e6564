use glam::vec2;

use super::*;

/// Upright stripes of 20 pixels, each a class at a distance, before a wall at 4 m.
fn draw(settings: &Priority, stripes: &[(&str, f32)]) -> Vec<u8> {
    let depth_m = DepthImage::from_fn(120, 40, |x, _| {
        Luma([stripes.get(x as usize / 20).map_or(4.0, |stripe| stripe.1)])
    });
    let outline = |(place, (class, _)): (u8, &(&str, f32))| {
        Outline::of_box(
            (*class).into(),
            Rect {
                min: vec2(f32::from(place) / 6.0, 0.0),
                max: vec2(f32::from(place + 1) / 6.0, 1.0),
            },
        )
    };
    let frame = Frame::of_picture(image::RgbaImage::new(120, 40), 60.0);
    let mut ranker =
        Ranker::new(settings, Library { files: &Default::default(), provider: Default::default() })
            .unwrap();
    let drawing = ranker
        .draw(
            &Vec::from_iter((0..).zip(stripes).map(outline)),
            &frame,
            &depth_m,
            &Crop::whole(&frame.intrinsics),
        )
        .unwrap()
        .1;
    (0..6).map(|place| drawing[(20 * place + 10, 20)].0[0]).collect()
}

#[test]
fn the_top_four_have_the_papers_weights_times_their_depth() {
    let mut levels = draw(&Priority::default(), &[("chair", 1.0); 5]);
    levels.sort_unstable();
    assert_eq!(levels, [0, 0, 102, 140, 191, 255]);
    // 1.6 m lies halfway between 1 m and 4 m, in one over the distance.
    let both = Priority { weights: vec![1.0; 2], ..Priority::default() };
    assert_eq!(draw(&both, &[("car", 1.0), ("car", 1.6)])[..2], [255, 191]);
}

#[test]
fn the_context_decides_what_comes_first() {
    let first = |mode, target: Option<&str>| {
        let context = Context { mode, target: target.map(Into::into), ..Context::default() };
        draw(
            &Priority { weights: vec![1.0], context, ..Priority::default() },
            &[("", 4.0), ("", 4.0), ("car", 2.0), ("cell phone", 2.0)],
        )
        .iter()
        .position(|&level| level > 0)
    };
    assert_eq!(
        [first(Mode::RoadNavigation, None), first(Mode::ObjectSearch, Some("Cell phone"))],
        [Some(2), Some(3)]
    );
    let misspelt = Context { target: Some("botle".into()), ..Context::default() };
    assert!(
        misspelt.require_target_among(known_classes()).unwrap_err().to_string().contains("bottle")
    );
}

#[test]
fn a_mask_leaves_out_the_ground_and_what_lies_behind() {
    let depth_m =
        DepthImage::from_fn(40, 40, |x, _| Luma([if (15..25).contains(&x) { 2.0 } else { 9.0 }]));
    let walkable = GrayImage::from_fn(40, 40, |_, y| Luma([255 * u8::from(y >= 30)]));
    let detections = vec![Detection {
        class: Class::Person,
        score: 1.0,
        rect: Rect { min: vec2(10.0, 0.0), max: vec2(30.0, 40.0) },
    }];
    let pixels = Vec::from_iter(
        outlines(&Perception { detections, walkable }, &depth_m)[0].pixels(UVec2::splat(40)),
    );
    assert!(pixels.len() == 300 && pixels.iter().all(|at| (15..25).contains(&at.x) && at.y < 30));
}
