//! What the wearer is doing and where, and how much each kind of object matters for that.
//!
//! The paper names these scores but does not give their values, so the tables are ours.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::known_class;
use crate::files::{keyword, plain_keyword, suggestion};

/// Declares a list of keywords, in the order of a ranker's embeddings.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident: $($variant:ident),+) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[allow(missing_docs)]
        pub enum $name { $($variant),+ }
    };
}
pub(crate) use keywords;

keywords!(
    /// The kind of place.
    Environment: Indoor, Outdoor, SemiOutdoor, Unknown
);
keywords!(
    /// The place.
    Place: Roadside, Kitchen, Office, Corridor, Classroom, Market, Stairs, General
);
keywords!(
    /// The activity.
    Mode: Walking, RoadNavigation, IndoorNavigation, Kitchen, ObjectSearch, Social, Reading
);

/// What the wearer is doing, and where.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Context {
    /// The kind of place.
    #[serde(deserialize_with = "keyword")]
    pub environment: Environment,
    /// The place.
    #[serde(deserialize_with = "keyword")]
    pub scene: Place,
    /// The activity.
    #[serde(deserialize_with = "keyword")]
    pub mode: Mode,
    /// The class that is looked for, in the mode "object_search".
    pub target: Option<String>,
}

impl Default for Context {
    fn default() -> Self {
        Self {
            environment: Environment::Outdoor,
            scene: Place::Roadside,
            mode: Mode::Walking,
            target: None,
        }
    }
}

/// COCO's classes and the street's, by what they mean to a walker.
const GROUPS: [&str; 8] = [
    "car bus truck train motorcycle bicycle boat airplane",
    "knife scissors oven toaster bear elephant horse cow zebra giraffe",
    "chair dining_table bench couch bed potted_plant fire_hydrant parking_meter suitcase toilet dog sheep pole garbage tree_trunk bus_station",
    "traffic_light stop_sign door stairs crossway",
    "person",
    "bottle wine_glass cup fork spoon bowl banana apple sandwich orange broccoli carrot hot_dog pizza donut cake microwave sink refrigerator",
    "book laptop cell_phone tv keyboard mouse remote clock",
    "bird cat backpack umbrella handbag tie frisbee skis snowboard sports_ball kite baseball_bat baseball_glove skateboard surfboard tennis_racket vase teddy_bear hair_drier toothbrush",
];

// In tenths, for vehicles, hazards, obstacles, signs, people, food and its tools, things to read, and the rest.
const SAFETY: [u8; 8] = [10, 8, 6, 5, 5, 1, 1, 1];
const BY_MODE: [[u8; 8]; 7] = [
    [9, 7, 9, 6, 7, 1, 1, 2],
    [10, 5, 6, 9, 6, 1, 1, 1],
    [3, 5, 10, 8, 6, 2, 2, 2],
    [1, 10, 4, 1, 3, 9, 2, 1],
    [1, 1, 1, 1, 1, 1, 1, 1],
    [2, 2, 2, 1, 10, 2, 2, 2],
    [1, 1, 1, 4, 2, 1, 10, 1],
];
const BY_PLACE: [[u8; 8]; 8] = [
    [10, 5, 7, 9, 7, 1, 1, 2],
    [1, 10, 5, 2, 5, 9, 2, 2],
    [1, 3, 7, 4, 6, 3, 9, 2],
    [2, 3, 9, 9, 8, 1, 2, 2],
    [1, 3, 7, 4, 8, 2, 9, 2],
    [5, 4, 6, 4, 8, 8, 2, 4],
    [1, 3, 8, 10, 8, 1, 1, 3],
    [5, 5, 5, 5, 5, 5, 5, 5],
];

/// COCO's classes and the street's.
pub fn known_classes<'a>() -> Vec<&'a str> {
    GROUPS.iter().flat_map(|group| group.split(' ')).collect()
}

impl Context {
    /// Checks that there is a target exactly when one is looked for.
    pub fn validate(&self) -> Result<(), String> {
        match (&self.target, self.mode == Mode::ObjectSearch) {
            (None, true) => Err("the mode object_search needs a target, such as \"cup\"".into()),
            (Some(_), false) => {
                Err("target has no effect outside the mode object_search; unset it".into())
            }
            _ => Ok(()),
        }
    }

    /// Checks that its target, if it has one, is one of the classes that can be found.
    pub fn require_target_among(&self, classes: Vec<&str>) -> anyhow::Result<()> {
        match &self.target {
            Some(target) if !classes.iter().any(|class| self.is_target(class)) => {
                anyhow::bail!(
                    "the target {target:?} is none of the classes that can be found here{}",
                    suggestion(target, classes)
                )
            }
            _ => Ok(()),
        }
    }

    pub(super) fn is_target(&self, class: &str) -> bool {
        // A search for a person finds a pedestrian, but one for a taxi does not find every car.
        let target = self.target.as_deref().map(plain_keyword);
        target.is_some_and(|target| {
            target == plain_keyword(class) || known_class(class) == Some(&target)
        })
    }

    /// A class's danger, and its relevance to the activity and to the place, from 0 to 1.
    pub(super) fn scores(&self, class: &str) -> [f32; 3] {
        let known = known_class(class);
        let group = GROUPS
            .iter()
            .position(|group| group.split(' ').any(|name| Some(name) == known))
            .unwrap_or(GROUPS.len() - 1);
        let for_mode = if self.is_target(class) { 10 } else { BY_MODE[self.mode as usize][group] };
        [SAFETY[group], for_mode, BY_PLACE[self.scene as usize][group]]
            .map(|tenths| f32::from(tenths) / 10.0)
    }
}
