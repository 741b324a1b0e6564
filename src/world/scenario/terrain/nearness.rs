//! What of the terrain stands against a body, or near it.

use super::floor::{Floor, LIP_M};
use super::stepping::{KNEE_M, ways_around};
use super::{Footing, Terrain};
use crate::world::scenario::{BODY_HEIGHT_M, BODY_RADIUS_M, StructureKind};

/// Floors that rise around a body are sought in this many directions.
const DIRECTIONS: u32 = 24;
/// A gap is measured to within this.
const PRECISION_M: f64 = 5e-4;

impl Terrain {
    /// Each floor's side or underside, or part of the environment, within `radius_m` of a body's
    /// axis. What lies below the knee is for the feet to find.
    pub fn things_against(&self, footing: &Footing, radius_m: f64) -> impl Iterator<Item = usize> {
        self.things_above(footing, radius_m, KNEE_M)
    }

    /// The first of [`Self::things_against`].
    pub fn thing_against(&self, footing: &Footing, radius_m: f64) -> Option<usize> {
        self.things_against(footing, radius_m).min()
    }

    /// Each thing within `radius_m` of a body's axis. Stairs and ramps that the body could climb
    /// are no obstacles, so the search begins a knee above the highest of them.
    pub fn things_near(&self, footing: &Footing, radius_m: f64) -> Vec<usize> {
        if self.thing_against(footing, radius_m).is_none() {
            return Vec::new();
        }
        let from_m = KNEE_M + self.rise_within_m(footing, radius_m);
        self.things_above(footing, radius_m, from_m).collect()
    }

    /// The gap between a body's side and the nearest thing, if that is under `within_m`.
    pub fn gap_m(&self, footing: &Footing, within_m: f64) -> Option<f64> {
        let is_near = |gap_m: f64| !self.things_near(footing, BODY_RADIUS_M + gap_m).is_empty();
        let furthest_m = within_m - PRECISION_M;
        self.thing_against(footing, BODY_RADIUS_M + furthest_m)?;
        // Stairs far off would hide a low thing nearby, so the search goes outward.
        let mut clear_m = 0.0_f64;
        let mut touching_m = furthest_m.min(0.25);
        while !is_near(touching_m) {
            if touching_m >= furthest_m {
                return None;
            }
            clear_m = touching_m;
            touching_m = furthest_m.min(2.0 * touching_m);
        }
        while touching_m - clear_m > PRECISION_M {
            let between_m = clear_m.midpoint(touching_m);
            if is_near(between_m) { touching_m = between_m } else { clear_m = between_m }
        }
        Some(clear_m)
    }

    /// How far a body could climb by walking straight for `reach_m`.
    fn rise_within_m(&self, footing: &Footing, reach_m: f64) -> f64 {
        let ends_m = ways_around(DIRECTIONS).map(|way| footing.at_m + way * reach_m);
        let trodden = ends_m.flat_map(|end_m| self.follow(*footing, end_m));
        trodden.map(|there| there.floor_m - footing.floor_m).fold(0.0, f64::max)
    }

    /// The things that reach into a cylinder from `from_m` above a floor up to the top of the head.
    fn things_above(
        &self,
        footing: &Footing,
        radius_m: f64,
        from_m: f64,
    ) -> impl Iterator<Item = usize> {
        let Footing { at_m, floor_m, .. } = *footing;
        let low_m = floor_m + from_m;
        let high_m = floor_m + BODY_HEIGHT_M;
        let is_against = move |floor: &&Floor| {
            if floor.top_m <= low_m || floor.bottom_m >= high_m {
                return false;
            }
            let nearest_m = floor.nearest_m(at_m);
            let lip_m = if floor.kind == Some(StructureKind::Pit) { 0.0 } else { LIP_M };
            let gap_m = nearest_m.distance(at_m);
            (gap_m == 0.0 || gap_m + lip_m < radius_m) && floor.height_m(nearest_m) > low_m
        };
        let built_in = self.floors_within(at_m - radius_m, at_m + radius_m).filter(is_against);
        let scans = self.scans.iter().filter(move |(_, scan)| {
            low_m < high_m && scan.touches(at_m, radius_m, [low_m, high_m])
        });
        let built_in = built_in.filter(move |_| low_m < high_m).map(|floor| floor.thing);
        built_in.chain(scans.map(|(thing, _)| *thing))
    }
}
