//! The changes that the editor can make to a scenario.

use glam::{DVec2, DVec3, dvec2};

use crate::files::rounded;
use crate::frame::{Class, wrap_deg};
use crate::world::scenario::limits::{
    COORDINATE_M, GOAL_RADIUS_M, MAX_GOALS, MAX_STEP_M, MAX_WAYPOINTS, OBJECT_SIZE_M,
    STRUCTURE_HEIGHT_M, STRUCTURE_SIZE_M,
};
use crate::world::scenario::{
    Goal, Ground, Item, Movement, Object, Scenario, Start, Structure, StructureKind, Trigger,
    Waypoint,
};

/// What can be placed.
#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    /// The start. There is one, so this moves it.
    Start,
    /// A goal.
    Goal,
    /// A structure of this width and length.
    Structure(StructureKind, DVec2),
    /// An object of one of the eight classes.
    Object(Class),
    /// A glTF model, by its path from the scenario.
    Model(String),
    /// A waypoint of the selected object, after the selected waypoint or else its last.
    Waypoint,
    /// The trigger of the selected object, if that moves.
    Trigger,
}

/// A change to the selection, or the placing of something new.
#[derive(Debug, Clone, PartialEq)]
pub enum Edit {
    /// Places a piece at (x, z), and selects it.
    Place(Piece, DVec2),
    /// Moves the selection by (x, z).
    Move(DVec2),
    /// Turns it clockwise about its middle, by so many degrees.
    Turn(f64),
    /// Multiplies each item's width, height and length. Its present size is given beside it, since
    /// a scenario may leave that open.
    Scale(DVec3, Vec<(Item, DVec3)>),
    /// Selects a copy of it, a step aside.
    Duplicate,
    /// Removes it, apart from the start and the last goal.
    Delete,
}

/// Where an item stands.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pose2 {
    /// Its centre (x, z).
    pub at_m: DVec2,
    /// The way that it faces.
    pub heading_deg: f64,
}

/// A new scenario: bare ground, a start and a goal.
pub fn starter(name: &str) -> Scenario {
    let ground = Ground::between(dvec2(-12.0, -26.0), dvec2(12.0, 6.0));
    let mut scenario =
        Scenario::empty(name, ground, Start { x_m: 0.0, z_m: 0.0, heading_deg: 0.0 });
    scenario.goals.push(Goal::at(dvec2(0.0, -20.0)));
    scenario
}

impl Pose2 {
    /// The pose of an item.
    pub fn of(scenario: &Scenario, item: Item) -> Self {
        let (x_m, z_m, heading_deg) = match item {
            Item::Start => (scenario.start.x_m, scenario.start.z_m, scenario.start.heading_deg),
            Item::Goal(index) => (scenario.goals[index].x_m, scenario.goals[index].z_m, 0.0),
            Item::Structure(index) => {
                let Structure { x_m, z_m, heading_deg, .. } = scenario.structures[index];
                (x_m, z_m, heading_deg)
            }
            Item::Object(index) => {
                let Object { x_m, z_m, heading_deg, .. } = scenario.objects[index];
                (x_m, z_m, heading_deg)
            }
            Item::Waypoint(index, place) => {
                let waypoint = scenario.objects[index]
                    .movement
                    .as_ref()
                    .map(|movement| &movement.waypoints[place]);
                waypoint.map_or_else(Default::default, |at| (at.x_m, at.z_m, 0.0))
            }
            Item::Trigger(index) => {
                let trigger = scenario.objects[index]
                    .movement
                    .as_ref()
                    .and_then(|movement| movement.trigger.as_ref());
                trigger.map_or_else(Default::default, |at| (at.x_m, at.z_m, 0.0))
            }
        };
        Self { at_m: dvec2(x_m, z_m), heading_deg }
    }

    /// The mean place of some items.
    pub fn middle_m(scenario: &Scenario, items: &[Item]) -> DVec2 {
        items.iter().map(|&item| Self::of(scenario, item).at_m).sum::<DVec2>()
            / items.len().max(1) as f64
    }

    /// Puts an item here. What changes is rounded to the millimetre, so that files stay tidy.
    fn set(self, scenario: &mut Scenario, item: Item) {
        let (x_m, z_m, heading_deg) = match item {
            Item::Start => {
                (&mut scenario.start.x_m, &mut scenario.start.z_m, &mut scenario.start.heading_deg)
            }
            Item::Goal(index) => {
                let goal = &mut scenario.goals[index];
                (&mut goal.x_m, &mut goal.z_m, &mut 0.0)
            }
            Item::Structure(index) => {
                let structure = &mut scenario.structures[index];
                (&mut structure.x_m, &mut structure.z_m, &mut structure.heading_deg)
            }
            Item::Object(index) => {
                let object = &mut scenario.objects[index];
                (&mut object.x_m, &mut object.z_m, &mut object.heading_deg)
            }
            Item::Waypoint(index, place) => {
                let Some(movement) = &mut scenario.objects[index].movement else { return };
                let waypoint = &mut movement.waypoints[place];
                (&mut waypoint.x_m, &mut waypoint.z_m, &mut 0.0)
            }
            Item::Trigger(index) => {
                let Some(trigger) = trigger_of(scenario, index) else { return };
                (&mut trigger.x_m, &mut trigger.z_m, &mut 0.0)
            }
        };
        for (old_m, new_m) in [(x_m, self.at_m.x), (z_m, self.at_m.y)]
            .into_iter()
            .filter(|(old_m, new_m)| **old_m != *new_m)
        {
            *old_m = within(new_m, COORDINATE_M);
        }
        if *heading_deg != self.heading_deg {
            *heading_deg = rounded(wrap_deg(self.heading_deg), 2);
        }
    }
}

fn trigger_of(scenario: &mut Scenario, object: usize) -> Option<&mut Trigger> {
    scenario.objects[object].movement.as_mut()?.trigger.as_mut()
}

fn within(value_m: f64, range: std::ops::RangeInclusive<f64>) -> f64 {
    rounded(value_m, 3).clamp(*range.start(), *range.end())
}

impl Edit {
    /// Changes the scenario, and keeps the selection pointing at what is in it.
    pub fn apply(&self, scenario: &mut Scenario, selection: &mut Vec<Item>) {
        match self {
            Self::Place(piece, at_m) => {
                *selection = place(scenario, piece, *at_m, selection.last().copied())
                    .map_or(selection.clone(), |item| vec![item])
            }
            Self::Move(by_m) => {
                repose(scenario, selection, |pose| Pose2 { at_m: pose.at_m + by_m, ..pose })
            }
            Self::Turn(by_deg) => {
                let (middle_m, turn) =
                    (Pose2::middle_m(scenario, selection), DVec2::from_angle(by_deg.to_radians()));
                repose(scenario, selection, |pose| Pose2 {
                    at_m: middle_m + turn.rotate(pose.at_m - middle_m),
                    heading_deg: pose.heading_deg + by_deg,
                });
            }
            Self::Scale(factors, sizes_m) => {
                sizes_m.iter().for_each(|&(item, size_m)| scale(scenario, item, size_m, *factors))
            }
            Self::Duplicate => {
                *selection =
                    selection.iter().filter_map(|&item| duplicate(scenario, item)).collect();
                // A copy's way goes aside with it.
                let copies = Vec::from_iter(selection.iter().filter_map(|item| item.object()));
                selection.extend(scenario.items().filter(|item| {
                    item.is_marker() && item.object().is_some_and(|owner| copies.contains(&owner))
                }));
                Self::Move(DVec2::ONE).apply(scenario, selection);
            }
            Self::Delete => delete(scenario, &std::mem::take(selection)),
        }
    }
}

fn repose(scenario: &mut Scenario, items: &[Item], change: impl Fn(Pose2) -> Pose2) {
    items.iter().for_each(|&item| change(Pose2::of(scenario, item)).set(scenario, item));
}

fn place(
    scenario: &mut Scenario,
    piece: &Piece,
    at_m: DVec2,
    selected: Option<Item>,
) -> Option<Item> {
    let object = |class| Object::new(class, DVec2::ZERO, 0.0);
    let item = match piece {
        Piece::Start => Item::Start,
        Piece::Waypoint => {
            let index =
                selected?.object().filter(|&index| scenario.objects[index].class.is_obstacle())?;
            let Object { class, movement, .. } = &mut scenario.objects[index];
            let waypoints = &mut movement.get_or_insert_with(|| Movement::usual(*class)).waypoints;
            let place = if let Some(Item::Waypoint(_, before)) = selected {
                before + 1
            } else {
                waypoints.len()
            };
            (waypoints.len() < MAX_WAYPOINTS)
                .then(|| waypoints.insert(place, Waypoint { x_m: 0.0, z_m: 0.0 }))?;
            Item::Waypoint(index, place)
        }
        Piece::Trigger => {
            let index = selected?.object()?;
            scenario.objects[index].movement.as_mut()?.trigger.get_or_insert(Trigger {
                x_m: 0.0,
                z_m: 0.0,
                radius_m: 2.0,
            });
            Item::Trigger(index)
        }
        Piece::Goal => add_goal(scenario, Goal::at(DVec2::ZERO))?,
        Piece::Structure(kind, size_m) => {
            let structure =
                Structure::new(*kind, DVec2::ZERO, size_m.map(|m| within(m, STRUCTURE_SIZE_M)));
            Item::Structure(push(&mut scenario.structures, structure))
        }
        Piece::Object(class) => Item::Object(push(&mut scenario.objects, object(*class))),
        // Models come in any unit, so one starts at a size at which it can be seen.
        Piece::Model(path) => {
            let model = Object {
                model: Some(path.clone()),
                height_m: Some(2.0),
                ..object(Class::BusStation)
            };
            Item::Object(push(&mut scenario.objects, model))
        }
    };
    repose(scenario, &[item], |pose| Pose2 { at_m, ..pose });
    Some(item)
}

fn push<T>(list: &mut Vec<T>, new: T) -> usize {
    list.push(new);
    list.len() - 1
}

fn add_goal(scenario: &mut Scenario, goal: Goal) -> Option<Item> {
    (scenario.goals.len() < MAX_GOALS).then(|| Item::Goal(push(&mut scenario.goals, goal)))
}

/// A copy keeps the original's looks, but not its name.
fn duplicate(scenario: &mut Scenario, item: Item) -> Option<Item> {
    match item {
        Item::Start | Item::Waypoint(..) | Item::Trigger(_) => None,
        Item::Goal(index) => {
            add_goal(scenario, Goal { name: None, ..scenario.goals[index].clone() })
        }
        Item::Structure(index) => {
            let original = scenario.structures[index].clone();
            let copy =
                Structure { name: None, seed: original.seed.or(Some(index as u64)), ..original };
            Some(Item::Structure(push(&mut scenario.structures, copy)))
        }
        Item::Object(index) => {
            let original = scenario.objects[index].clone();
            let copy =
                Object { name: None, seed: original.seed.or(Some(index as u64)), ..original };
            Some(Item::Object(push(&mut scenario.objects, copy)))
        }
    }
}

fn delete(scenario: &mut Scenario, items: &[Item]) {
    let doomed = std::collections::BTreeSet::from_iter(items.iter().copied());
    for (object, movement) in
        scenario.objects.iter_mut().map(|object| &mut object.movement).enumerate()
    {
        if let Some(Movement { waypoints, trigger, .. }) = movement {
            remove(waypoints, |place| doomed.contains(&Item::Waypoint(object, place)), |_| None);
            trigger.take_if(|_| doomed.contains(&Item::Trigger(object)));
        }
        movement.take_if(|movement| movement.waypoints.is_empty());
    }
    let last_goal = scenario.goals[0].clone();
    remove(&mut scenario.goals, |index| doomed.contains(&Item::Goal(index)), |_| None);
    if scenario.goals.is_empty() {
        scenario.goals.push(last_goal);
    }
    remove(
        &mut scenario.structures,
        |index| doomed.contains(&Item::Structure(index)),
        |item| Some(&mut item.seed),
    );
    remove(
        &mut scenario.objects,
        |index| doomed.contains(&Item::Object(index)),
        |item| Some(&mut item.seed),
    );
}

/// Looks and natural sizes follow an item's place in its list, so those that move up are given
/// their old place as their seed.
fn remove<T>(
    list: &mut Vec<T>,
    is_doomed: impl Fn(usize) -> bool,
    seed: fn(&mut T) -> Option<&mut Option<u64>>,
) {
    for (index, mut item) in
        std::mem::take(list).into_iter().enumerate().filter(|(index, _)| !is_doomed(*index))
    {
        if let Some(seed) = seed(&mut item).filter(|_| index != list.len()) {
            seed.get_or_insert(index as u64);
        }
        list.push(item);
    }
}

fn scale(scenario: &mut Scenario, item: Item, size_m: DVec3, factors: DVec3) {
    let scaled = |axis: usize, range| {
        (factors[axis] != 1.0).then(|| within(size_m[axis] * factors[axis], range))
    };
    let widen = |radius_m: &mut f64| {
        *radius_m =
            within(*radius_m * if factors.x == 1.0 { factors.z } else { factors.x }, GOAL_RADIUS_M)
    };
    match item {
        Item::Start | Item::Waypoint(..) => {}
        Item::Goal(index) => widen(&mut scenario.goals[index].radius_m),
        Item::Trigger(index) => {
            trigger_of(scenario, index).into_iter().for_each(|trigger| widen(&mut trigger.radius_m))
        }
        Item::Structure(index) => {
            let structure = &mut scenario.structures[index];
            structure.width_m = scaled(0, STRUCTURE_SIZE_M).unwrap_or(structure.width_m);
            structure.length_m = scaled(2, STRUCTURE_SIZE_M).unwrap_or(structure.length_m);
            let heights_m =
                if structure.kind.is_floor() { 0.02..=MAX_STEP_M } else { STRUCTURE_HEIGHT_M };
            structure.height_m = scaled(1, heights_m)
                .filter(|_| structure.kind != StructureKind::Road)
                .or(structure.height_m);
        }
        Item::Object(index) => {
            let object = &mut scenario.objects[index];
            // A width would turn a lamp post into a bare shaft as thick as its arm is long.
            let is_lamp = object.class == Class::Pole
                && object.model.is_none()
                && object.width_m.or(object.length_m).is_none();
            let can_set = [!is_lamp, object.class.is_obstacle(), !is_lamp];
            for (axis, size) in [&mut object.width_m, &mut object.height_m, &mut object.length_m]
                .into_iter()
                .enumerate()
            {
                // All are set, since a model's open sizes would follow the one that changes.
                if can_set[axis] {
                    *size = Some(within(size_m[axis] * factors[axis], OBJECT_SIZE_M));
                }
            }
        }
    }
}
