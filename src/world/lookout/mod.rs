//! Questions about what lies around the body, for the world's own systems and for measures.

mod survey;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_rapier3d::parry::query::distance;
use bevy_rapier3d::parry::shape::Shape;
use bevy_rapier3d::prelude::{Group, RapierContext, ReadRapierContext, ShapeCastOptions};
use bevy_rapier3d::rapier::math::Pose;
use glam::DVec2;

pub use self::survey::{Probe, Way};
use super::body::{Body, TOUCH_M, level};
use super::scenario::{BODY_RADIUS_M, Footing, Halt, Posture, Terrain};
use super::things::{FIXED, MOVING, ThingIndex, among};
use super::tick::{CurrentTick, Place};
use super::traffic::Traffic;

/// A view of the loaded street, from its body. Things are named by their index in the street.
#[derive(SystemParam)]
pub struct Lookout<'w, 's> {
    rapier: ReadRapierContext<'w, 's>,
    body: Single<'w, 's, &'static Body>,
    things: Query<'w, 's, &'static ThingIndex>,
    traffic: Query<'w, 's, (&'static Traffic, &'static Transform)>,
    place: Res<'w, Place>,
    tick: Res<'w, CurrentTick>,
}

impl Lookout<'_, '_> {
    /// The walker's body.
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// The posture of each thing that moves, or changes its pose.
    pub fn postures(&self) -> impl Iterator<Item = Posture> {
        let moving = self.traffic.iter().map(|(mover, transform)| Posture {
            thing: mover.thing,
            world_from_thing: transform.compute_affine(),
            pose: mover.pose,
        });
        moving.chain(self.place.course.street.fixed_postures(self.tick.time_s))
    }

    /// The things within `margin_m` of the body's side, in the street's order.
    pub(super) fn things_within(&self, margin_m: f64) -> Vec<usize> {
        let mut found = Vec::new();
        let note = |entity| {
            found.push(self.index_of(entity));
            true
        };
        let shape = Body::shape(margin_m);
        let middle_m = self.body.middle_m();
        self.rapier().intersect_shape(
            middle_m,
            Quat::IDENTITY,
            &shape,
            among(FIXED | MOVING),
            note,
        );
        if let Some(Halt::Struck(thing)) = self.body.halt {
            found.push(thing);
        }
        if margin_m > 0.0 {
            // Stairs count even where they could be climbed, since their side may just have been hit.
            let radius_m = BODY_RADIUS_M + margin_m;
            found.extend(self.terrain().things_against(&self.body.footing(), radius_m));
        }
        found.sort_unstable();
        found
    }

    /// The gap between the body and the nearest obstacle, if that is under `within_m`.
    pub(super) fn clearance_m(&self, within_m: f64) -> Option<f64> {
        let from_things_m = self.clearance_of_things_m(within_m);
        self.clearance_of_terrain_m(from_things_m.unwrap_or(within_m)).or(from_things_m)
    }

    fn clearance_of_terrain_m(&self, within_m: f64) -> Option<f64> {
        const FURTHEST_M: f64 = 5.0;
        if matches!(self.body.halt, Some(Halt::Struck(_))) {
            return Some(0.0);
        }
        self.terrain().gap_m(&self.body.footing(), within_m.min(FURTHEST_M))
    }

    /// Whether something fixed stands between the body's axis and a place that is `offset_m` (x, z)
    /// from it.
    pub(super) fn is_screened_from(&self, offset_m: DVec2) -> bool {
        const SIGHT_M: f64 = 0.03;
        let middle_m = self.body.middle_m();
        let hit = self.rapier().cast_ray(middle_m, level(offset_m), 1.0, true, among(FIXED));
        let from = self.body.footing();
        let mut between = self.terrain().follow(from, from.at_m + offset_m);
        hit.is_some()
            || between.any(|there| self.terrain().thing_against(&there, SIGHT_M).is_some())
    }

    fn clearance_of_things_m(&self, within_m: f64) -> Option<f64> {
        let middle_m = self.body.middle_m();
        let obstacles = FIXED | MOVING;
        // Whatever is nearest to the body's middle bounds the search, in a street of any size.
        let (_, nearest) =
            self.rapier().project_point(middle_m, f32::MAX, true, among(obstacles))?;
        let reach_m = within_m.min(nearest.point.distance(middle_m).into());
        Some(self.nearest(obstacles, &Body::shape(0.0), middle_m, reach_m)?.1)
    }

    /// The thing that was nearest to a point (x, z) at some moment, if any was within `reach_m`.
    pub fn thing_at(&self, point_m: DVec2, time_s: f64, reach_m: f64) -> Option<usize> {
        let axis = Body::shape(0.001 - BODY_RADIUS_M);
        let fixed =
            self.nearest(FIXED, &axis, level(point_m).with_y(self.body.middle_m().y), reach_m);
        let moving = self.traffic_near(time_s, point_m, reach_m);
        let moving = moving.map(|(thing, offset_m)| (thing, offset_m.length()));
        let nearest = moving.chain(fixed).min_by(|a, b| a.1.total_cmp(&b.1));
        let there = Footing { at_m: point_m, ..self.body.footing() };
        nearest
            .map(|(thing, _)| thing)
            .or_else(|| self.terrain().things_near(&there, reach_m).into_iter().min())
    }

    /// The first thing that the body would hit if everything kept on for `within_s`, and how soon.
    pub fn first_on_course(&self, within_s: f64) -> Option<(usize, f64)> {
        let velocity_mps = self.body.velocity_mps;
        let moving = self.first_mover_met(velocity_mps, BODY_RADIUS_M, within_s);
        let hit = self.rapier().cast_shape(
            self.body.middle_m(),
            Quat::IDENTITY,
            level(velocity_mps),
            &Body::shape(-TOUCH_M),
            ShapeCastOptions::with_max_time_of_impact(within_s as f32),
            among(FIXED),
        );
        let fixed = hit.map(|(entity, hit)| (self.index_of(entity), f64::from(hit.time_of_impact)));
        moving
            .into_iter()
            .chain(fixed)
            .chain(self.terrain_on_course(within_s))
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The first moving thing that would come within `radius_m` of the body's axis, if the body
    /// went at this velocity for `within_s`, and how soon.
    fn first_mover_met(
        &self,
        velocity_mps: DVec2,
        radius_m: f64,
        within_s: f64,
    ) -> Option<(usize, f64)> {
        const PROBES: u32 = 20;
        let mover_after = |ahead_s: f64| {
            let at_m = self.body.position_m + velocity_mps * ahead_s;
            let mut near = self.traffic_near(self.tick.time_s + ahead_s, at_m, radius_m);
            // What comes from behind is not on the walker's course.
            let (thing, _) = near.find(|(_, offset_m)| offset_m.dot(velocity_mps) >= 0.0)?;
            Some((thing, ahead_s))
        };
        let probes_s = (0..=PROBES).map(|probe| within_s * f64::from(probe) / f64::from(PROBES));
        probes_s.into_iter().find_map(mover_after)
    }

    /// The side of a floor or the part of an environment that the body would hit, and how soon.
    fn terrain_on_course(&self, within_s: f64) -> Option<(usize, f64)> {
        let Body { position_m, velocity_mps, .. } = **self.body;
        let terrain = self.terrain();
        let mut ahead =
            terrain.follow(self.body.footing(), position_m + velocity_mps * within_s).step_by(2);
        ahead.find_map(|footing| {
            let thing = terrain.thing_against(&footing, BODY_RADIUS_M - TOUCH_M)?;
            Some((thing, footing.at_m.distance(position_m) / velocity_mps.length().max(1e-6)))
        })
    }

    /// Rapier knows only where traffic is now, so its place at other times comes from its way.
    fn traffic_near(
        &self,
        time_s: f64,
        point_m: DVec2,
        reach_m: f64,
    ) -> impl Iterator<Item = (usize, DVec2)> {
        let street = &self.place.course.street;
        let movers = self.traffic.iter().map(|(mover, _)| mover);
        movers.filter(|mover| mover.is_level_with(street, self.body.floor_m)).filter_map(
            move |mover| {
                Some((mover.thing, mover.offset_within_m(street, time_s, point_m, reach_m)?))
            },
        )
    }

    /// The thing of some groups that is nearest to a shape, and the gap, if that is within `reach_m`.
    fn nearest(
        &self,
        groups: Group,
        shape: &dyn Shape,
        at_m: Vec3,
        reach_m: f64,
    ) -> Option<(usize, f64)> {
        use bevy_rapier3d::parry::bounding_volume::BoundingVolume;
        let pose = Pose::from_translation(at_m);
        let area = shape.compute_aabb(&pose).loosened(reach_m as f32);
        self.rapier().with_query_pipeline(among(groups), |queries| {
            let near = queries.query_pipeline.intersect_aabb_conservative(area);
            let gaps = near.filter_map(|(handle, other)| {
                let gap_m = distance(&pose, shape, other.position(), other.shape()).ok()?;
                Some((self.index_of(queries.collider_entity(handle)), f64::from(gap_m)))
            });
            gaps.filter(|(_, gap_m)| *gap_m <= reach_m).min_by(|a, b| a.1.total_cmp(&b.1))
        })
    }

    fn index_of(&self, obstacle: Entity) -> usize {
        self.things.get(obstacle).expect("every obstacle's collider is a thing's").0
    }

    fn terrain(&self) -> &Terrain {
        &self.place.course.street.terrain
    }

    fn rapier(&self) -> RapierContext<'_> {
        self.rapier.single().expect("the world's plugin makes one context")
    }
}
