//! Other names for the classes that the ranker knows.

use super::classes::known_classes;

/// Each known class, with what people and the common street and household datasets call it or its
/// close kin. Plurals, letter case and separators need no entry.
const SYNONYMS: [(&str, &str); 31] = [
    (
        "person",
        "pedestrian people human man men woman women child children kid boy girl adult rider person_sitting",
    ),
    ("car", "vehicle automobile auto taxi cab van minivan suv sedan jeep"),
    ("truck", "lorry pickup pickup_truck trailer caravan"),
    ("bus", "minibus school_bus"),
    ("train", "tram streetcar on_rails"),
    ("motorcycle", "motorbike moped scooter e_scooter motorcyclist"),
    ("bicycle", "bike cycle cyclist bicyclist"),
    ("boat", "ship"),
    ("airplane", "aeroplane plane aircraft"),
    ("knife", "knives"),
    ("oven", "stove cooker"),
    ("chair", "seat stool armchair"),
    ("dining_table", "table desk"),
    ("couch", "sofa"),
    ("potted_plant", "plant houseplant planter flowerpot"),
    ("fire_hydrant", "hydrant"),
    ("suitcase", "luggage"),
    ("pole", "post bollard lamp_post street_lamp street_light utility_pole"),
    (
        "garbage",
        "bin dustbin trash trash_can trash_bin garbage_can garbage_bin rubbish_bin litter_bin waste_bin waste_container dumpster",
    ),
    ("tree_trunk", "tree"),
    ("bus_station", "bus_stop bus_shelter"),
    ("traffic_light", "traffic_signal stoplight pedestrian_light"),
    ("stop_sign", "sign traffic_sign road_sign street_sign"),
    ("door", "doorway entrance"),
    ("stairs", "stair staircase stairway step"),
    ("crossway", "crosswalk crossing zebra_crossing pedestrian_crossing"),
    ("cup", "mug coffee_cup"),
    ("refrigerator", "fridge"),
    ("cell_phone", "phone mobile_phone smartphone"),
    ("tv", "television monitor tv_monitor"),
    ("hair_drier", "hair_dryer"),
];

/// The known class that a name means, if any: "Pedestrians" is `person`.
pub(crate) fn known_class(name: &str) -> Option<&'static str> {
    let classes = known_classes();
    // A street's own classes come this way in every frame.
    if let Some(class) = classes.iter().find(|class| **class == name) {
        return Some(class);
    }
    let own_names = classes.iter().map(|&class| (class, class));
    let other_names =
        SYNONYMS.iter().flat_map(|&(class, names)| names.split(' ').map(move |name| (class, name)));
    let names = own_names.chain(other_names);
    let typed = letters(name);
    ["", "s", "es"].into_iter().find_map(|plural| {
        let singular = typed.strip_suffix(plural)?;
        let (class, _) = names.clone().find(|(_, name)| letters(name) == singular)?;
        Some(class)
    })
}

fn letters(name: &str) -> String {
    name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_datasets_names_are_known() {
        for (name, class) in [
            ("Pedestrian", "person"),
            ("diningtable", "dining_table"),
            ("Traffic Lights", "traffic_light"),
            ("buses", "bus"),
            ("trash-can", "garbage"),
            ("skis", "skis"),
        ] {
            assert_eq!(known_class(name), Some(class), "{name}");
        }
        assert_eq!(["rollator", "carpet", ""].map(known_class), [None; 3]);
    }

    #[test]
    fn each_synonym_means_one_known_class() {
        for (class, names) in SYNONYMS {
            assert!(known_classes().contains(&class), "{class}");
            for name in names.split(' ') {
                assert_eq!(known_class(name), Some(class), "{name}");
            }
        }
    }
}
