//! The kinds of object in a street.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The eight classes of the published detector, in the order of their ids.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// A person on foot.
    Person,
    /// A zebra crossing: detected, but never an obstacle.
    Crossway,
    /// A shrub in a pot or a planter.
    PottedPlant,
    /// A lamp post or a sign post. Its detection box is the shaft.
    Pole,
    /// A litter bin or a wheeled bin.
    Garbage,
    /// A bus shelter, open toward its heading.
    BusStation,
    /// A parked car.
    Car,
    /// A tree, or a stump if under 2 m tall. Its detection box is the trunk.
    TreeTrunk,
}

impl Class {
    /// Every class, in the order of their ids.
    pub const ALL: [Self; 8] = [
        Self::Person,
        Self::Crossway,
        Self::PottedPlant,
        Self::Pole,
        Self::Garbage,
        Self::BusStation,
        Self::Car,
        Self::TreeTrunk,
    ];

    /// The class's name in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Person => "person",
            Self::Crossway => "crossway",
            Self::PottedPlant => "potted_plant",
            Self::Pole => "pole",
            Self::Garbage => "garbage",
            Self::BusStation => "bus_station",
            Self::Car => "car",
            Self::TreeTrunk => "tree_trunk",
        }
    }

    /// Whether a walker can collide with objects of this class.
    pub fn is_obstacle(self) -> bool {
        self != Self::Crossway
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn class_names_are_those_that_files_use() {
        for (id, class) in Class::ALL.into_iter().enumerate() {
            assert_eq!(serde_json::to_value(class).unwrap(), class.name());
            assert_eq!(class as usize, id);
        }
    }
}
