//! The three layouts of the published study, which are not ours to ship.

use crate::support::{Lab, number};

#[test]
#[ignore = "PHOSNAV_DAWN_PILOT must name a folder with layout-a.json, layout-b.json and layout-c.json"]
fn each_imports_and_is_walked_to_its_goal_with_the_network_seeing() {
    let folder = std::path::PathBuf::from(std::env::var_os("PHOSNAV_DAWN_PILOT").unwrap());
    // Straight from the file's camera to its nearest Target, less the goal's radius.
    for (name, straight_m) in [("a", 23.27), ("b", 5.79), ("c", 27.47)] {
        let lab = Lab::new();
        std::fs::copy(folder.join(format!("layout-{name}.json")), lab.path("dawn.json")).unwrap();
        lab.refuses("check dawn.json", &["phosnav import"]);
        lab.run("import dawn.json --out s.json");
        lab.run("walk s.json --condition smart_k3 --out r --headless");
        let trial = &lab.rows("r/trials.csv")[0];
        assert_eq!([&trial["outcome"], &trial["collisions"]], ["completed", "0"]);
        assert!(
            (-0.02..0.5).contains(&(number(trial, "optimal_path_m") - straight_m)),
            "{trial:?}"
        );
        let frames = lab.rows("r/simulated/trial-01/frames.csv");
        let lit = frames.iter().filter(|row| number(row, "active_share") > 0.0).count();
        // The ball alone lights about ten electrodes.
        assert!(
            frames.iter().filter(|row| number(row, "active_share") > 0.06).count() > 5,
            "no obstacle was shown"
        );
        assert!(lit * 100 > frames.len() * 95, "{lit} of {} frames show something", frames.len());
    }
}
