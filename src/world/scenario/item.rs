//! The things of a scenario that have a place, and what may be wrong with them.

use geo::{Area, BooleanOps, Intersects};
use glam::DVec2;
use rstar::RTreeObject;

use super::route::Clearance;
use super::{CourseError, Kind, Scenario, Street, StreetError};

/// Footprints that share less than this only touch.
const OVERLAP_M2: f64 = 0.002;
/// A list of more would help nobody.
const MAX_WARNINGS: usize = 100;

/// Something in a scenario, by its place in its list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    /// The start.
    Start,
    /// A goal.
    Goal(usize),
    /// A structure.
    Structure(usize),
    /// An object.
    Object(usize),
    /// One of an object's waypoints.
    Waypoint(usize, usize),
    /// An object's trigger.
    Trigger(usize),
}

impl Item {
    /// The object that it is, or belongs to.
    pub fn object(self) -> Option<usize> {
        match self {
            Self::Object(index) | Self::Waypoint(index, _) | Self::Trigger(index) => Some(index),
            _ => None,
        }
    }

    /// Where the item stands in a scenario file, such as `objects[3]`.
    pub(super) fn key(self) -> String {
        match self {
            Self::Start => "start".into(),
            Self::Goal(index) => format!("goals[{index}]"),
            Self::Structure(index) => format!("structures[{index}]"),
            Self::Object(index) => format!("objects[{index}]"),
            Self::Waypoint(index, place) => format!("objects[{index}].movement.waypoints[{place}]"),
            Self::Trigger(index) => format!("objects[{index}].movement.trigger"),
        }
    }

    /// Whether it is only a place, with nothing solid to it.
    pub fn is_marker(self) -> bool {
        !matches!(self, Self::Structure(_) | Self::Object(_))
    }
}

/// Something that is wrong, or looks unintended.
#[derive(Debug, Clone, PartialEq)]
pub struct Problem {
    /// Whether it keeps the scenario from being walked.
    pub is_error: bool,
    /// What it is.
    pub message: String,
    /// What to move.
    pub culprit: Option<Item>,
}

impl Scenario {
    /// The start, the goals, the structures, the objects, and their waypoints and triggers.
    pub fn items(&self) -> impl Iterator<Item = Item> + use<> {
        let (structures, objects) = (
            (0..self.structures.len()).map(Item::Structure),
            (0..self.objects.len()).map(Item::Object),
        );
        [Item::Start]
            .into_iter()
            .chain((0..self.goals.len()).map(Item::Goal))
            .chain(structures)
            .chain(objects)
            .chain(self.movement_items())
    }

    fn movement_items(&self) -> Vec<Item> {
        let movements = self
            .objects
            .iter()
            .enumerate()
            .filter_map(|(index, object)| Some((index, object.movement.as_ref()?)));
        let items = |(index, movement): (usize, &super::Movement)| {
            let trigger = movement.trigger.as_ref().map(|_| Item::Trigger(index));
            (0..movement.waypoints.len())
                .map(move |place| Item::Waypoint(index, place))
                .chain(trigger)
        };
        movements.flat_map(items).collect()
    }

    /// Their names, in the same order.
    pub fn item_names(&self) -> Vec<String> {
        let things = self.thing_names();
        let of_movement = |item: Item| {
            let owner = &things[self.structures.len() + item.object().unwrap_or_default()];
            if let Item::Waypoint(_, place) = item {
                format!("{owner}, waypoint {}", place + 1)
            } else {
                format!("{owner}, trigger")
            }
        };
        let of_movements = Vec::from_iter(self.movement_items().into_iter().map(of_movement));
        ["start".into()]
            .into_iter()
            .chain((0..self.goals.len()).map(|index| self.goal_name(index)))
            .chain(things)
            .chain(of_movements)
            .collect()
    }

    /// An error as a problem, with the item that it is about.
    pub fn blame(&self, error: &CourseError) -> Problem {
        let message = error.to_string();
        let culprit = match error {
            CourseError::Street(StreetError::Item { item, .. }) => Some(*item),
            _ => self.first_named_in(&message),
        };
        Problem { is_error: true, message, culprit }
    }

    /// The item whose name comes first in a message. Names are in quotes, apart from the start's.
    fn first_named_in(&self, message: &str) -> Option<Item> {
        let mentions = self.items().zip(self.item_names()).filter_map(|(item, name)| {
            let offset = message.find(&format!("{name:?}"))?;
            Some((offset, item))
        });
        match mentions.min() {
            Some((_, item)) => Some(item),
            None => message.contains("start").then_some(Item::Start),
        }
    }
}

impl Street {
    /// The item that a thing was built from. The ground has none.
    pub fn item_of(&self, thing: usize) -> Option<Item> {
        let (structures, objects) = (self.scenario.structures.len(), self.scenario.objects.len());
        match self.things[thing].kind {
            Kind::Structure(_) => Some(Item::Structure(thing)),
            Kind::Object(_) => Some(Item::Object(thing - structures)),
            Kind::Arrow => Some(Item::Goal(thing - structures - objects - 1)),
            Kind::Ground => None,
        }
    }

    /// What can be walked but is probably a slip: things in each other, or off the ground.
    pub fn warnings(&self) -> Vec<Problem> {
        let warning = |message, culprit| Problem { is_error: false, message, culprit };
        let clearance = Clearance::new(self);
        let goals = self
            .scenario
            .goals
            .iter()
            .enumerate()
            .filter(|(_, goal)| clearance.blocking([goal.position_m(); 2]).next().is_some());
        let goals = goals.map(|(index, _)| {
            warning(
                format!("an obstacle stands at the centre of {:?}", self.scenario.goal_name(index)),
                Some(Item::Goal(index)),
            )
        });

        let (footprints, (min_m, max_m)) =
            (self.footprint_tree(), self.scenario.ground.corners_m(0.0));
        let objects = self
            .things
            .iter()
            .enumerate()
            .skip(self.scenario.structures.len())
            .zip(&self.scenario.objects);
        let objects = objects.filter_map(|((index, thing), object)| {
            if let Some(way) = object.way() {
                // The buildings at a road's ends are where cars come from and go to.
                let is_object = |other: &usize| matches!(self.things[*other].kind, Kind::Object(_));
                let other = way
                    .legs()
                    .flat_map(|leg| clearance.blocking(leg))
                    .map(|footprint| footprint.thing)
                    .find(is_object)?;
                return Some(warning(
                    format!("{:?} passes through {:?}", thing.name, self.things[other].name),
                    self.item_of(index),
                ));
            }
            let at_m = DVec2::new(object.x_m, object.z_m);
            let overlapped = thing.footprints.iter().find_map(|outline| {
                let mut near = footprints.locate_in_envelope_intersecting(outline.envelope());
                near.find(|other| {
                    other.data < index
                        && other.geom().intersects(outline)
                        && other.geom().intersection(outline).unsigned_area() > OVERLAP_M2
                })
            });
            let message = match overlapped {
                Some(other) => {
                    format!("{:?} overlaps {:?}", thing.name, self.things[other.data].name)
                }
                None if at_m != at_m.clamp(min_m, max_m) => {
                    format!("{:?} is off the ground", thing.name)
                }
                None => return None,
            };
            Some(warning(message, self.item_of(index)))
        });
        goals.chain(objects).take(MAX_WARNINGS).collect()
    }
}
