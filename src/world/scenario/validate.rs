//! The checks that need only the file: sizes, limits and names.

use std::ops::RangeInclusive;

use super::limits::*;
use super::{Scenario, Structure, StructureKind};
use crate::files::{require_unique, require_within};

const HEADING_DEG: RangeInclusive<f64> = -3600.0..=3600.0;

impl Scenario {
    /// Finds the first number, count or name that is out of bounds, and says where it is.
    pub(super) fn validate(&self) -> Result<(), String> {
        if self.name.trim().is_empty() {
            return Err("name is empty; results need one".into());
        }
        require_within("the number of goals", self.goals.len() as f64, 1.0..=MAX_GOALS as f64)?;
        let things = (self.structures.len() + self.objects.len()) as f64;
        require_within("the number of structures and objects", things, 0.0..=MAX_THINGS as f64)?;

        let movers = self.objects.iter().filter(|object| object.movement.is_some()).count();
        require_within("the number of moving objects", movers as f64, 0.0..=MAX_MOVERS as f64)?;

        let (ground, light, start) = (&self.ground, &self.lighting, &self.start);
        within("ground", placed(ground.x_m, ground.z_m, 0.0))?;
        require_within("ground.width_m", ground.width_m, GROUND_SIZE_M)?;
        require_within("ground.length_m", ground.length_m, GROUND_SIZE_M)?;
        require_within("lighting.sun_heading_deg", light.sun_heading_deg, HEADING_DEG)?;
        require_within("lighting.sun_elevation_deg", light.sun_elevation_deg, 5.0..=90.0)?;
        require_within("lighting.sun", light.sun, 0.0..=2.0)?;
        require_within("lighting.ambient", light.ambient, 0.0..=2.0)?;
        within("start", placed(start.x_m, start.z_m, start.heading_deg))?;

        for (index, goal) in self.goals.iter().enumerate() {
            let radius = || require_within("radius_m", goal.radius_m, GOAL_RADIUS_M);
            within(&format!("goals[{index}]"), placed(goal.x_m, goal.z_m, 0.0).and(radius()))?;
        }
        for (index, structure) in self.structures.iter().enumerate() {
            within(&format!("structures[{index}]"), structure.validate())?;
        }
        for (index, object) in self.objects.iter().enumerate() {
            let place = format!("objects[{index}]");
            within(&place, placed(object.x_m, object.z_m, object.heading_deg))?;
            let sizes = [object.width_m, object.length_m, object.height_m];
            for (key, size_m) in ["width_m", "length_m", "height_m"].into_iter().zip(sizes) {
                within(&place, size_m.map_or(Ok(()), |m| require_within(key, m, OBJECT_SIZE_M)))?;
            }
            if let Some(movement) = &object.movement {
                within(&format!("{place}: movement"), movement.validate())?;
                if !object.class.is_obstacle() {
                    return Err(format!(
                        "{place}: a crossway is painted on the ground; remove movement"
                    ));
                }
            }
            if !object.class.is_obstacle() && object.height_m.is_some() {
                return Err(format!("{place}: a crossway is flat; remove height_m"));
            }
        }
        require_unique("goals", (0..self.goals.len()).map(|index| self.goal_name(index)))?;
        require_unique("things", self.thing_names())
    }
}

impl Structure {
    fn validate(&self) -> Result<(), String> {
        placed(self.x_m, self.z_m, self.heading_deg)?;
        require_within("width_m", self.width_m, STRUCTURE_SIZE_M)?;
        require_within("length_m", self.length_m, STRUCTURE_SIZE_M)?;
        if self.kind.is_floor() && self.elevation_m != 0.0 {
            return Err(format!("a {} lies on the ground; remove elevation_m", self.kind.name()));
        }
        require_within("elevation_m", self.elevation_m, 0.0..=200.0)?;
        match (self.kind, self.height_m) {
            (_, None) => Ok(()),
            (StructureKind::Road, Some(_)) => Err("a road is flat; remove height_m".into()),
            (kind, Some(height_m)) if kind.is_floor() => {
                require_within("height_m", height_m, 0.02..=MAX_STEP_M)
            }
            (_, Some(height_m)) => require_within("height_m", height_m, STRUCTURE_HEIGHT_M),
        }
    }
}

fn placed(x_m: f64, z_m: f64, heading_deg: f64) -> Result<(), String> {
    require_within("x_m", x_m, COORDINATE_M)?;
    require_within("z_m", z_m, COORDINATE_M)?;
    require_within("heading_deg", heading_deg, HEADING_DEG)
}

fn within(place: &str, result: Result<(), String>) -> Result<(), String> {
    result.map_err(|problem| format!("{place}: {problem}"))
}
