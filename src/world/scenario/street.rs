//! A scenario built into solids at their real size.

use std::collections::HashMap;

use geo::{Contains, Distance, Euclidean, Intersects, Point, Polygon};
use glam::{Affine3A, DVec2, Vec3};
use rapier3d::parry::query::{Ray, RayCast};
use rapier3d::parry::shape::Triangle;
use rstar::primitives::GeomWithData;
use rstar::{RTree, RTreeObject};

use super::limits::{MAX_MODEL_M, MAX_STEP_M};
use super::part::bounds_m;
use super::{
    Item, ItemError, Models, Part, Role, Scenario, StreetError, StructureKind, model, shapes,
};
use crate::frame::seed;
use crate::frame::{Attitude, Class};

/// The body is an upright cylinder of this radius.
pub const BODY_RADIUS_M: f64 = 0.25;
/// The top of the head. Whatever hangs lower is an obstacle.
pub const BODY_HEIGHT_M: f64 = 1.8;

/// What a thing is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// The ground and the land around it.
    Ground,
    /// The arrow above a goal.
    Arrow,
    /// A piece of the street itself.
    Structure(StructureKind),
    /// Something that the detector knows.
    Object(Class),
}

/// One named piece of a street.
#[derive(Debug, Clone)]
pub struct Thing {
    /// Its name in results.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// Places its parts in the world.
    pub world_from_thing: Affine3A,
    /// Its solids and trims.
    pub parts: Vec<Part>,
    /// Convex outlines (x, z) of what blocks the body. Routes and colliders both use these.
    pub footprints: Vec<Polygon>,
    /// The opposite corners of the box around its parts, in its own space.
    pub bounds_m: (Vec3, Vec3),
}

impl Thing {
    fn new(name: String, kind: Kind, base_m: Vec3, heading_deg: f64, parts: Vec<Part>) -> Self {
        let rotation = Attitude::level(heading_deg as f32).rotation();
        let world_from_thing = Affine3A::from_rotation_translation(rotation, base_m);
        Self {
            name,
            kind,
            world_from_thing,
            bounds_m: bounds_m(&parts),
            parts,
            footprints: Vec::new(),
        }
    }

    /// Finds what would block a body that stands on the highest floor beside it.
    fn outlined(mut self, street: &Street) -> Self {
        if self.parts.iter().any(|part| part.skin.is_some() && part.role == Role::Solid) {
            // A model often stands on a plate of its own, which is stepped onto.
            let band_m = [(MAX_STEP_M as f32).min(self.bounds_m.1.y / 2.0), BODY_HEIGHT_M as f32];
            self.footprints = model::outlines(&self.parts, self.world_from_thing, band_m);
            return self;
        }
        let blocking = |part: &&Part| matches!(part.role, Role::Solid | Role::Overhead);
        for part in self.parts.iter().filter(blocking) {
            let slice = |floor_m: f64| {
                part.footprint(self.world_from_thing, [0.01, (floor_m + BODY_HEIGHT_M) as f32])
            };
            let Some(outline) =
                slice(MAX_STEP_M).and_then(|widest| slice(street.highest_floor_beside_m(&widest)))
            else {
                continue;
            };
            let holds = |outer: &Polygon, inner: &Polygon| {
                inner.exterior().coords().all(|corner| outer.intersects(corner))
            };
            if !self.footprints.iter().any(|other| holds(other, &outline)) {
                self.footprints.retain(|other| !holds(&outline, other));
                self.footprints.push(outline);
            }
        }
        self
    }

    /// The centre and radius of a sphere, in the world, that holds all of it.
    pub fn bounding_sphere_m(&self) -> (Vec3, f32) {
        let (min, max) = self.bounds_m;
        (self.world_from_thing.transform_point3(min.midpoint(max)), min.distance(max) / 2.0)
    }

    /// How far along a ray it is first hit, if at all.
    pub fn hit_m(&self, origin_m: Vec3, direction: Vec3) -> Option<f32> {
        let (centre_m, radius_m) = self.bounding_sphere_m();
        if (centre_m - origin_m).reject_from(direction).length() > radius_m {
            return None;
        }
        let thing_from_world = self.world_from_thing.inverse();
        let ray = Ray::new(
            thing_from_world.transform_point3(origin_m),
            thing_from_world.transform_vector3(direction),
        );
        let corners = self.parts.iter().flat_map(|part| {
            part.triangles
                .iter()
                .map(|triangle| triangle.map(|index| part.vertices_m[index as usize]))
        });
        // Faces that point away are not drawn, so a view from inside a building sees through it.
        let facing = corners.filter(|[a, b, c]| (b - a).cross(c - a).dot(ray.dir) < 0.0);
        facing
            .filter_map(|[a, b, c]| Triangle::new(a, b, c).cast_local_ray(&ray, f32::MAX, false))
            .min_by(f32::total_cmp)
    }

    /// The outlines (x, z) of its walkable parts, seen from above, for maps.
    pub fn floor_outlines(&self) -> impl Iterator<Item = (&Part, Polygon)> {
        let floors = self.parts.iter().filter(|part| part.role == Role::Floor);
        floors.filter_map(|part| Some((part, part.footprint(self.world_from_thing, [-1.0, 1.0])?)))
    }
}

/// A scenario and the things that it describes.
#[derive(Debug, Clone)]
pub struct Street {
    /// The file's contents.
    pub scenario: Scenario,
    /// The structures and then the objects, in the file's order; then the ground and the arrows.
    pub things: Vec<Thing>,
    /// The models that it names.
    pub models: Models,
    raised_floors: RTree<GeomWithData<Polygon, f64>>,
}

impl Street {
    /// Builds every thing. The error names a number or name that is out of bounds.
    pub fn build(scenario: Scenario, models: Models) -> Result<Self, StreetError> {
        scenario.validate()?;
        let raised_floors = scenario.structures.iter().filter_map(|structure| {
            let height_m = structure.step_height_m()?;
            let half = DVec2::new(structure.width_m, structure.length_m) / 2.0;
            let turn = DVec2::from_angle(structure.heading_deg.to_radians());
            let centre = DVec2::new(structure.x_m, structure.z_m);
            let corners = [half, half.with_x(-half.x), -half, half.with_y(-half.y)]
                .map(|corner| (centre + turn.rotate(corner)).to_array());
            Some(GeomWithData::new(Polygon::new(corners.to_vec().into(), Vec::new()), height_m))
        });
        let raised_floors = RTree::bulk_load(raised_floors.collect());
        let mut street = Self { scenario, things: Vec::new(), models, raised_floors };
        street.things = street.build_things()?;
        Ok(street)
    }

    fn build_things(&self) -> Result<Vec<Thing>, StreetError> {
        let scenario = &self.scenario;
        let mut names = scenario.thing_names().into_iter();
        let floor_m = |x_m, z_m| self.floor_height_m(DVec2::new(x_m, z_m)) as f32;
        let mut things = Vec::new();
        for ((index, item), name) in (0..).zip(&scenario.structures).zip(&mut names) {
            let mut rng = seed::rng(scenario.seed, "structure", item.seed.unwrap_or(index));
            let parts = shapes::structure(item, &mut rng);
            // A wall stands on the floor under its centre.
            // Floors of one height often overlap. A hair's lift makes the later one the visible one.
            let lift_m = if item.kind.is_floor() {
                (index % 32) as f64 * 1e-4
            } else {
                floor_m(item.x_m, item.z_m).into()
            };
            let base_m = glam::dvec3(item.x_m, item.elevation_m + lift_m, item.z_m).as_vec3();
            let thing =
                Thing::new(name, Kind::Structure(item.kind), base_m, item.heading_deg, parts);
            things.push(thing.outlined(self));
        }
        for ((index, item), name) in (0..).zip(&scenario.objects).zip(names) {
            let mut rng = seed::rng(scenario.seed, "object", item.seed.unwrap_or(index));
            let parts = match &item.model {
                Some(path) => self.models.sized(path, item).ok_or_else(|| {
                    ItemError::ModelNotLoaded { path: path.clone() }
                        .of(Item::Object(index as usize))
                })?,
                None => shapes::object(item, &mut rng),
            };
            let (min_m, max_m) = bounds_m(&parts);
            let size_m = max_m - min_m;
            if size_m.max_element() > MAX_MODEL_M {
                return Err(ItemError::ModelTooLarge { size_m }.of(Item::Object(index as usize)));
            }
            let base_m = Vec3::new(item.x_m as f32, floor_m(item.x_m, item.z_m), item.z_m as f32);
            let thing = Thing::new(name, Kind::Object(item.class), base_m, item.heading_deg, parts);
            things.push(thing.outlined(self));
        }
        let ground = shapes::ground(&scenario.ground);
        things.push(Thing::new("ground".into(), Kind::Ground, Vec3::ZERO, 0.0, ground));
        for (index, goal) in scenario.goals.iter().enumerate() {
            let base_m = Vec3::new(goal.x_m as f32, 0.0, goal.z_m as f32);
            let name = scenario.goal_name(index);
            things.push(Thing::new(name, Kind::Arrow, base_m, 0.0, shapes::arrow()));
        }
        Ok(things)
    }

    /// The height of the pavement or kerb under a point (x, z), or 0.
    pub fn floor_height_m(&self, point_m: DVec2) -> f64 {
        let point = Point::new(point_m.x, point_m.y);
        let near =
            self.raised_floors.locate_in_envelope_intersecting(rstar::AABB::from_point(point));
        near.filter(|floor| floor.geom().contains(&point))
            .map(|floor| floor.data)
            .fold(0.0, f64::max)
    }

    fn highest_floor_beside_m(&self, outline: &Polygon) -> f64 {
        let (min, max) = (outline.envelope().lower(), outline.envelope().upper());
        let reach = Point::new(BODY_RADIUS_M, BODY_RADIUS_M);
        let near = self
            .raised_floors
            .locate_in_envelope_intersecting(rstar::AABB::from_corners(min - reach, max + reach));
        near.filter(|floor| Euclidean.distance(floor.geom(), outline) < BODY_RADIUS_M)
            .map(|floor| floor.data)
            .fold(0.0, f64::max)
    }

    /// Every footprint and the index of its thing, by place.
    pub(super) fn footprint_tree(&self) -> RTree<GeomWithData<Polygon, usize>> {
        RTree::bulk_load(
            self.footprints()
                .map(|(thing, outline)| GeomWithData::new(outline.clone(), thing))
                .collect(),
        )
    }

    /// Every footprint of what does not move, with the index of its thing.
    pub fn footprints(&self) -> impl Iterator<Item = (usize, &Polygon)> {
        let things = self.things.iter().enumerate().filter(|(index, _)| !self.moves(*index));
        things
            .flat_map(|(index, thing)| thing.footprints.iter().map(move |outline| (index, outline)))
    }
}

impl Scenario {
    /// The names of the structures and then the objects. Those without one are numbered by kind.
    pub(super) fn thing_names(&self) -> Vec<String> {
        let structures = self.structures.iter().map(|item| (&item.name, item.kind.name()));
        let objects = self.objects.iter().map(|item| (&item.name, item.class.name()));
        let mut counts = HashMap::new();
        let named = |(name, kind): (&Option<String>, &'static str)| {
            let count = counts.entry(kind).and_modify(|count| *count += 1).or_insert(1);
            name.clone().unwrap_or_else(|| format!("{kind} {count}"))
        };
        structures.chain(objects).map(named).collect()
    }
}
