//! Which ground is road: that which lies a kerb's height below the highest floor that was walked.

use glam::{IVec2, Vec2, Vec3};

const CELL_M: f32 = 0.25;
/// The map wraps around after this many cells.
const SIDE: i32 = 128;
const KERB_M: std::ops::Range<f32> = 0.06..0.24;

#[derive(Debug)]
pub(super) struct Roads {
    /// The cell that each slot last held, and the height of its ground.
    ground_m: Vec<(IVec2, f32)>,
    pavement_m: f32,
}

impl Default for Roads {
    fn default() -> Self {
        Self { ground_m: vec![(IVec2::MAX, 0.0); (SIDE * SIDE) as usize], pavement_m: f32::MIN }
    }
}

fn cell_and_slot(at_m: Vec2) -> (IVec2, usize) {
    // The offset makes the cast round down, for any street within the limits.
    let cell = (at_m * (1.0 / CELL_M) + 16384.0).as_ivec2();
    (cell, ((cell.y & (SIDE - 1)) * SIDE + (cell.x & (SIDE - 1))) as usize)
}

impl Roads {
    pub fn note_floor(&mut self, floor_m: f32) {
        let is_kerb_below = KERB_M.contains(&(self.pavement_m - floor_m));
        self.pavement_m = if is_kerb_below { self.pavement_m } else { floor_m };
    }

    pub fn note_ground(&mut self, point_m: Vec3) {
        let (cell, slot) = cell_and_slot(Vec2::new(point_m.x, point_m.z));
        self.ground_m[slot] = (cell, point_m.y);
    }

    /// Nothing if that ground has not been seen.
    pub fn is_road(&self, at_m: Vec2) -> Option<bool> {
        let (cell, slot) = cell_and_slot(at_m);
        let (known, height_m) = self.ground_m[slot];
        (known == cell).then(|| KERB_M.contains(&(self.pavement_m - height_m)))
    }
}

#[test]
fn ground_a_kerb_below_the_pavement_stays_road_after_stepping_down() {
    let mut roads = Roads::default();
    [0.12, 0.0].into_iter().for_each(|floor_m| roads.note_floor(floor_m));
    [Vec3::new(-5.0, 0.12, 0.0), Vec3::ZERO]
        .into_iter()
        .for_each(|point_m| roads.note_ground(point_m));
    assert_eq!(
        [-5.0, 0.0, 32.0].map(|x_m| roads.is_road(Vec2::X * x_m)),
        [Some(false), Some(true), None]
    );
}
