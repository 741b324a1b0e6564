//! The walker's body: it slides along obstacles, steps up kerbs, and knows what it touches.

use glam::{DVec2, Vec3, Vec3Swizzles};
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::parry::query::ShapeCastOptions;
use rapier3d::prelude::{Ball, Collider, ColliderBuilder, PhysicsWorld, Pose};

use super::contacts::{REARM_M, Surroundings};
use crate::world::scenario::{BODY_RADIUS_M, Street};

const RADIUS_M: f32 = BODY_RADIUS_M as f32;
/// The body gives this much before an obstacle stops it, so that the optimal path, which grazes
/// obstacles, can be walked without a collision.
const GIVE_M: f32 = 0.005;
/// It counts as touching from this far in.
const TOUCH_M: f32 = 0.002;
/// The gap that Rapier's controller keeps, to stay clear of rounding.
const SKIN_M: f32 = 0.01;
/// Moving things matter within this distance of its centre.
pub(super) const NEAR_M: f64 = BODY_RADIUS_M + REARM_M;
/// A step pushes against the edge of the ground if that takes more than this off it.
const EDGE_PUSH_M: f64 = 1e-4;
/// The eye follows a kerb at this speed, rather than in one jolt.
const CLIMB_MPS: f64 = 0.8;

/// An upright cylinder among a street's footprints. Since those hold all that reaches the body's
/// height, Rapier sees the cylinder as a ball among tall prisms.
pub struct Body {
    world: PhysicsWorld,
    /// Its centre (x, z).
    pub position_m: DVec2,
    /// The height of its feet.
    pub floor_m: f64,
    /// Over its last step.
    pub velocity_mps: DVec2,
}

impl Body {
    /// A body at the street's start.
    pub fn new(street: &Street) -> Self {
        let mut world = PhysicsWorld::new();
        for (thing, outline) in street.footprints() {
            // Each prism has its own origin, which keeps single precision exact far from the street's.
            let origin_m = DVec2::from(outline.exterior()[0].x_y());
            let corners = outline
                .exterior()
                .coords()
                .map(|corner| level(DVec2::from(corner.x_y()) - origin_m));
            let corners: Vec<_> =
                corners.flat_map(|corner| [corner - Vec3::Y, corner + Vec3::Y]).collect();
            let prism = ColliderBuilder::convex_hull(&corners).expect("a footprint has an area");
            world
                .insert_collider(prism.translation(level(origin_m)).user_data(thing as u128), None);
        }
        // The first step builds the index that queries use.
        world.step();
        let position_m = street.scenario.start.position_m();
        Self {
            world,
            position_m,
            floor_m: street.floor_height_m(position_m),
            velocity_mps: DVec2::ZERO,
        }
    }

    /// Takes a short step that lasts `duration_s`, and returns what is then around it.
    /// The edge of the ground stops it too, but is no obstacle.
    ///
    /// `movers` are the moving things within [`NEAR_M`], and the way to each. They stop its steps
    /// but never push it, which would be movement that the participant did not make.
    pub(super) fn step(
        &mut self,
        street: &Street,
        mut wanted_m: DVec2,
        duration_s: f64,
        movers: &[(usize, DVec2)],
    ) -> Surroundings {
        for (toward, distance_m) in movers
            .iter()
            .filter(|(_, offset_m)| *offset_m != DVec2::ZERO)
            .map(|(_, offset_m)| offset_m.normalize_and_length())
        {
            let room_m = (distance_m - f64::from(RADIUS_M - GIVE_M)).max(0.0);
            wanted_m -= toward * (wanted_m.dot(toward) - room_m).max(0.0);
        }
        let from_m = self.position_m;
        let (min_m, max_m) = street.scenario.ground.corners_m(BODY_RADIUS_M);
        let on_ground_m = (from_m + wanted_m).clamp(min_m, max_m);
        let is_pushing_edge = on_ground_m.distance(from_m + wanted_m) > EDGE_PUSH_M;
        let wanted_m = on_ground_m - from_m;
        let to_m = self.slide(wanted_m);
        // A true slide gains ground. In a wide corner Rapier shuttles from side to side, which
        // would count as walking.
        let gains_ground =
            (to_m - self.position_m).dot(wanted_m) > 0.5 * to_m.distance_squared(self.position_m);
        // An obstacle may turn the step outward, where obstacle and edge make a corner.
        if gains_ground && to_m.distance(to_m.clamp(min_m, max_m)) < 1e-3 {
            self.position_m = to_m;
        }
        let climb_m = CLIMB_MPS * duration_s;
        self.floor_m +=
            (street.floor_height_m(self.position_m) - self.floor_m).clamp(-climb_m, climb_m);

        self.velocity_mps = (self.position_m - from_m) / duration_s.max(1e-6);

        let within = |radius_m: f32| {
            let moving = movers.iter().filter(|(_, offset_m)| offset_m.length() < radius_m.into());
            let mut things = self.things_within(radius_m);
            things.extend(moving.map(|(thing, _)| thing));
            things
        };
        let from_edge_m = (self.position_m - min_m).min(max_m - self.position_m).min_element();
        Surroundings {
            touching: within(RADIUS_M - TOUCH_M),
            near: within(NEAR_M as f32),
            is_pushing_edge,
            is_near_edge: from_edge_m < REARM_M,
        }
    }

    /// The fixed thing within `reach_m` of a point, and its distance.
    pub fn nearest_thing(&self, point_m: DVec2, reach_m: f64) -> Option<(usize, f64)> {
        let (handle, nearest) =
            self.world.query_pipeline().project_point(level(point_m), reach_m as f32, true)?;
        Some((
            self.world.colliders[handle].user_data as usize,
            nearest.point.distance(level(point_m)).into(),
        ))
    }

    /// The fixed thing that it would touch first if it kept on for `within_s`, and when.
    pub fn first_in_the_way(&self, within_s: f64) -> Option<(usize, f64)> {
        let (shape, pose) =
            (Ball::new(RADIUS_M - TOUCH_M), Pose::from_translation(level(self.position_m)));
        let options = ShapeCastOptions::with_max_time_of_impact(within_s as f32);
        let (handle, hit) = self.world.query_pipeline().cast_shape(
            &pose,
            level(self.velocity_mps),
            &shape,
            options,
        )?;
        Some((self.world.colliders[handle].user_data as usize, hit.time_of_impact.into()))
    }

    fn slide(&self, wanted_m: DVec2) -> DVec2 {
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(SKIN_M),
            snap_to_ground: None,
            // The default nudge makes a body that leans on a wall tremble, which would add to its path.
            normal_nudge_factor: 1e-5,
            ..Default::default()
        };
        let (shape, pose) =
            (Ball::new(RADIUS_M - GIVE_M - SKIN_M), Pose::from_translation(level(self.position_m)));
        let moved = controller.move_shape(
            1.0,
            &self.world.query_pipeline(),
            &shape,
            &pose,
            level(wanted_m),
            |_| {},
        );
        self.position_m + moved.translation.xz().as_dvec2()
    }

    fn things_within(&self, radius_m: f32) -> Vec<usize> {
        let (queries, reach) = (self.world.query_pipeline(), Ball::new(radius_m));
        let found = queries.intersect_shape(Pose::from_translation(level(self.position_m)), &reach);
        let mut things: Vec<_> =
            found.map(|(_, collider): (_, &Collider)| collider.user_data as usize).collect();
        things.sort_unstable();
        things.dedup();
        things
    }
}

fn level(point_m: DVec2) -> Vec3 {
    Vec3::new(point_m.x as f32, 0.0, point_m.y as f32)
}
