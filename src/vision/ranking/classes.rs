//! The classes that the ranker knows.

/// COCO's classes and the street's, by what they mean to a walker: vehicles, hazards, obstacles,
/// signs, people, food and its tools, things to read, and the rest.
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

/// COCO's classes and the street's.
pub(crate) fn known_classes<'a>() -> Vec<&'a str> {
    GROUPS.iter().flat_map(|group| group.split(' ')).collect()
}

/// The index of a known class's group. A class that is not known belongs to the rest.
pub(super) fn group_of(known: Option<&str>) -> usize {
    let has_it = |group: &&str| group.split(' ').any(|name| Some(name) == known);
    GROUPS.iter().position(has_it).unwrap_or(GROUPS.len() - 1)
}
