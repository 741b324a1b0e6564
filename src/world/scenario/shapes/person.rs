//! People standing, or caught in mid-stride.

use glam::{Affine3A, Vec3, vec3};
use rand::RngExt;

use super::paint;
use crate::frame::seed::Rng;
use crate::world::scenario::{Colour, Part};

const TOPS: &[u32] =
    &[0xc0392b, 0x2e6da4, 0xe6e2d8, 0x3d7a57, 0xe0a030, 0x34373d, 0x8a5a9e, 0xd9788a];

pub(super) fn person(colour: Option<Colour>, rng: &mut Rng) -> Vec<Part> {
    let top = paint(colour, TOPS, rng);
    let trousers = paint(None, &[0x2c3e5c, 0x2a2a2e, 0x77694f, 0x56606b], rng);
    let skin = paint(None, &[0xeac2a0, 0xd29e76, 0xa5714b, 0x6b4630], rng);
    let hair = paint(None, &[0x241b16, 0x5a3b22, 0xb58f4f, 0x9a9a98], rng);
    let forearm = if rng.random_bool(0.5) { skin } else { top };
    let stride_m = rng.random_range(-0.18..0.18);
    let hem_m = if rng.random_bool(0.3) { 0.68 } else { 0.88 };

    let torso = [(hem_m, 0.19), (1.36, 0.205), (1.44, 0.17), (1.48, 0.07)];
    let mut parts = vec![
        Part::turned(&torso, 8, top).moved(Affine3A::from_scale(vec3(1.0, 1.0, 0.62))),
        Part::rod(Vec3::Y * 1.46, Vec3::Y * 1.56, [0.05; 2], skin),
        Part::ball(vec3(0.0, 1.625, -0.01), vec3(0.085, 0.115, 0.1), skin),
        Part::ball(vec3(0.0, 1.655, 0.015), vec3(0.095, 0.095, 0.105), hair),
    ];
    for side in [-1.0, 1.0] {
        let swing_m = side * stride_m;
        let ankle = vec3(side * 0.1, 0.07, swing_m);
        let elbow = vec3(side * 0.25, 1.12, -0.4 * swing_m);
        let wrist = vec3(side * 0.25, 0.83, -swing_m - 0.05);
        let heel = ankle + vec3(-0.045, -0.07, 0.07);
        let toe = ankle + vec3(0.045, 0.01, -0.17);
        parts.extend([
            Part::rod(vec3(side * 0.085, 0.95, 0.0), ankle, [0.095, 0.055], trousers),
            Part::cuboid(heel, toe, Colour::hex(0x26221f)),
            Part::rod(vec3(side * 0.2, 1.42, 0.0), elbow, [0.055, 0.047], top),
            Part::rod(elbow, wrist, [0.045, 0.035], forearm),
        ]);
    }
    let stature = rng.random_range(0.89..1.08);
    let build = rng.random_range(0.92..1.12);
    let size = Affine3A::from_scale(vec3(build, 1.0, build) * stature);
    parts.into_iter().map(|part| part.moved(size)).collect()
}
