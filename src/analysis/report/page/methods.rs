//! A methods section, from what the manifests recorded.

use itertools::Itertools;

use super::statistics;
use crate::analysis::report::words::{counted, listed, number};
use crate::analysis::stats::Description;
use crate::analysis::{Analysis, Dataset, Walk};
use crate::lab::record::Manifest;
use crate::pipeline::Gaze;

/// More scenarios than this are counted rather than named.
const MOST_SCENARIOS_NAMED: usize = 6;

/// The paragraphs of the methods section.
pub(super) fn methods(data: &Dataset, analysis: &Analysis) -> Vec<String> {
    let walks = &data.walks;
    let apparatus = match walks.len() {
        0 => "The trials' folders are not beside the table, so the apparatus is not described."
            .into(),
        _ => apparatus(data, walks),
    };
    let conditions = data
        .conditions
        .iter()
        .filter_map(|name| walks.iter().find(|walk| walk.trial.condition == *name));
    let conditions = conditions.map(|walk| condition(&walk.manifest)).join(" ");
    let paragraphs = [
        participants(data),
        apparatus,
        conditions,
        statistics::of_findings(data, analysis),
        statistics::of_papers_methods(data, analysis),
    ];
    paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).collect()
}

fn participants(data: &Dataset) -> String {
    let people = data
        .records
        .iter()
        .flat_map(|records| &records.people)
        .filter(|person| data.participants.contains(&person.id));
    let sexes = people.clone().filter_map(|person| person.sex.as_ref()).counts();
    let sexes = sexes.into_iter().sorted().map(|(sex, count)| format!("{count} {sex}"));
    let mut details = sexes.collect_vec();
    if let Some(age) = Description::of(people.filter_map(|person| person.age)) {
        details.push(format!("aged {} to {}, mean {}", age.min, age.max, number(age.mean)));
    }
    let noun = if data.simulated == Some(true) { "simulated participant" } else { "participant" };
    let mut who = counted(data.participants.len(), noun);
    if !details.is_empty() {
        who += &format!(" ({})", details.join(", "));
    }
    let conditions = listed(&data.conditions);
    let scenarios = if data.scenarios.len() > MOST_SCENARIOS_NAMED {
        counted(data.scenarios.len(), "scenario")
    } else {
        format!("the scenarios {}", listed(&data.scenarios))
    };
    let trials = counted(data.trials.len(), "trial");
    let excluded = data.excluded.len();
    let were = if excluded == 1 { "was" } else { "were" };
    format!(
        "{who} walked under {conditions}, on {scenarios}. {trials} counted, and {excluded} {were} \
         left out."
    )
}

/// Where the trials differ in something, every value is named.
fn apparatus(data: &Dataset, walks: &[Walk]) -> String {
    let each = |fact: fn(&Manifest) -> String| {
        walks.iter().map(|walk| fact(&walk.manifest)).unique().join(" or ")
    };
    let version = each(|manifest| manifest.program_version.clone());
    let dates = dates(walks);
    let display = each(display);
    let gpu = each(|manifest| manifest.equipment.gpu.clone());
    let mut text = format!(
        "Trials were recorded with phosnav {version} ({dates}), {display}, and drawn by {gpu}."
    );
    if data.simulated == Some(true) {
        let walker = each(|manifest| serde_json::json!(manifest.walker).to_string());
        text += &format!(" The simulated walker was {walker}.");
    }
    let window_deg = each(|manifest| manifest.settings.window_deg.to_string());
    let eye = each(|manifest| format!("{:?}", manifest.settings.eye).to_lowercase());
    let height_m = each(|manifest| manifest.settings.eye_height_m.to_string());
    let speed_mps = each(|manifest| manifest.settings.speed_mps.to_string());
    let limit_s = each(|manifest| manifest.settings.time_limit_s.to_string());
    let goal_cues = each(goal_cues);
    let bump_cues = each(bump_cues);
    let limiter =
        each(|manifest| if manifest.settings.flash_limiter { "on" } else { "off" }.into());
    text += &format!(
        " The street was seen through a head-locked window of {window_deg} degrees before the \
         {eye} eye, from a height of {height_m} m. The top speed was {speed_mps} m/s, and the time \
         limit {limit_s} s. The goal's bearing was shown by {goal_cues}, and a collision by \
         {bump_cues}. The flash limiter was {limiter}."
    );
    let folderless = data.trials.len() - walks.len();
    if folderless > 0 {
        text += &format!(" This leaves out {} without a folder.", counted(folderless, "trial"));
    }
    text
}

/// The day of the walks, or the first day and the last.
fn dates(walks: &[Walk]) -> String {
    let days = walks.iter().map(|walk| walk.manifest.started_utc.strftime("%Y-%m-%d").to_string());
    match days.minmax().into_option() {
        Some((first, last)) => [first, last].iter().dedup().join(" to "),
        None => String::new(),
    }
}

fn display(Manifest { equipment, .. }: &Manifest) -> String {
    match &equipment.headset {
        Some(headset) => format!("in a headset ({headset})"),
        None if equipment.headless => "without a display, in simulated time".into(),
        None => "on a monitor".into(),
    }
}

fn goal_cues(Manifest { settings, equipment, .. }: &Manifest) -> String {
    let has_sound = settings.goal_sound && equipment.audio.is_some();
    let cues = [(settings.goal_tick, "a tick at the window's rim"), (has_sound, "a sound")];
    given(cues).unwrap_or("nothing".into())
}

fn bump_cues(Manifest { settings, equipment, .. }: &Manifest) -> String {
    let has_sound = settings.bump_sound && equipment.audio.is_some();
    let has_pulse = settings.bump_pulse && equipment.headset.is_some();
    given([(has_sound, "a sound"), (has_pulse, "a pulse")]).unwrap_or("the halt alone".into())
}

/// The cues that were given, in words, if any was.
fn given(cues: [(bool, &str); 2]) -> Option<String> {
    let names = listed(cues.into_iter().filter(|(is_given, _)| *is_given).map(|(_, name)| name));
    (!names.is_empty()).then_some(names)
}

fn condition(Manifest { condition, equipment, .. }: &Manifest) -> String {
    let mut facts = Vec::new();
    let description = condition.description.trim().trim_end_matches('.');
    if !description.is_empty() {
        facts.push(description.to_owned());
    }
    if condition.uses_camera() {
        facts.push(format!(
            "a crop of {} degrees at {} Hz, shown after {} ms",
            condition.crop_deg, condition.update_rate_hz, condition.display_delay_ms
        ));
    }
    if condition.crop_centred {
        facts.push("centred on the camera's axis".into());
    }
    if condition.zoom != 1.0 {
        facts.push(format!("magnified {} times", condition.zoom));
    }
    if condition.retina {
        facts.push("through a parvocellular retina filter".into());
    }
    match &condition.gaze {
        Gaze::Fixed => {}
        Gaze::Live if equipment.headset.is_some() => {
            facts.push("gaze from the headset's eye tracker".into());
        }
        Gaze::Live => facts.push("gaze from the mouse".into()),
        Gaze::Recording(path) => facts.push(format!("gaze from the recording {path}")),
    }
    if let Some(periphery) = &condition.periphery {
        facts.push(format!("natural vision around a scotoma of {} degrees", periphery.scotoma_deg));
    }
    if let Some(prosthesis) = &condition.prosthesis {
        facts.push(prosthesis.to_string());
    }
    for network in &equipment.networks {
        facts.push(format!(
            "the network {} (SHA-256 {:.12}, on {})",
            network.name, network.sha256, network.provider
        ));
    }
    format!("{}: {}.", condition.name, facts.join("; "))
}
